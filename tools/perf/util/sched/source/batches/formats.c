// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <traceevent/event-parse.h>
#include "util/sched/source/event.h"
#include "util/strbuf.h"
#include "formats.h"

#define FLAG_IRQS_OFF	0x01
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define TASK_REPORT_MAX	0x100

struct sched_batch_field {
	const char *type;
	const char *name;
	u8 offset;
	u8 size;
};

#define FIELD(raw, type, member) \
	{ #type, #member, offsetof(struct raw, member), sizeof(((struct raw *)0)->member) }
#define OBJECT_FIELD(raw, type, label, member) \
	{ type, label, offsetof(struct raw, object.member), sizeof(u32) }
#define FIELDS(...)	((const struct sched_batch_field []){ __VA_ARGS__, {} })

/* With its 32-bit size, raw data fills whole 64-bit words, so its own are not aligned. */
#define RAW_SIZE(raw)	(PERF_ALIGN(sizeof(struct raw) + sizeof(u32), sizeof(u64)) - sizeof(u32))

#pragma pack(push, 4)

struct raw_common {
	u16 common_type;
	u8 common_flags;
	u8 common_preempt_count;
	int common_pid;
};

/* No kernel's events have this. @name is a __data_loc. */
struct raw_object {
	u32 name, device, type;
};

struct raw_switch {
	struct raw_common common;
	char prev_comm[16];
	int prev_pid, prev_prio;
	s64 prev_state;
	char next_comm[16];
	int next_pid, next_prio;
	char prev_state_char[2];
	u8 prev_iowait, prev_memstall;
	struct raw_object object;
};

struct raw_wakeup {
	struct raw_common common;
	char comm[16];
	int pid, prio, target_cpu;
	u32 late;
	struct raw_object object;
};

struct raw_migrate {
	struct raw_common common;
	char comm[16];
	int pid, prio, orig_cpu, dest_cpu;
};

/* The call chain stands in for @wchan, which is empty. */
struct raw_dump {
	struct raw_common common;
	int pid, tgid, cpu;
	char wchan[4];
	char comm[16];
	char state_char[2];
	u8 iowait, memstall;
	u64 cgroup;
};

struct raw_disk {
	struct raw_common common;
	char comm[16];
	int tgid;
	u32 device, bytes;
	u64 cgroup;
};

struct raw_quota {
	struct raw_common common;
	u64 cgroup;
	int cpu;
};

struct raw_interrupt {
	struct raw_common common;
	u32 ns;
	int prio;
	u8 kind, in_call;
	char name[46];
};

#pragma pack(pop)

/* The kernel reports only the highest bit. */
static char state_letter(u8 state)
{
	return "RSDTtXZPI"[fls(state)];
}

/* A name can be read while it changes, without its NUL. */
static void copy_comm(char comm[16], const struct sched_rec_task *task)
{
	memcpy(comm, task->comm, sizeof(task->comm));
	comm[sizeof(task->comm) - 1] = '\0';
}

static void fill_switch(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_task *prev = e->current;
	const struct sched_rec_task *next = e->task;
	struct sched_rec_sleep sleep = ((const struct sched_rec_switch *)e->rec)->sleep;
	bool preempted = sleep.flags & SCHED_SLEEP_PREEMPTED;
	struct raw_switch *raw = data;

	copy_comm(raw->prev_comm, prev);
	raw->prev_pid = prev->tid;
	raw->prev_prio = prev->prio;
	raw->prev_state = preempted ? TASK_REPORT_MAX : 1 << fls(sleep.state) >> 1;
	copy_comm(raw->next_comm, next);
	raw->next_pid = next->tid;
	raw->next_prio = next->prio;
	raw->prev_state_char[0] = preempted ? 'p' : state_letter(sleep.state);
	raw->prev_iowait = !!(sleep.flags & SCHED_SLEEP_IOWAIT);
	raw->prev_memstall = !!(sleep.flags & SCHED_SLEEP_MEMSTALL);
}

static void fill_wakeup(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_task *task = e->task;
	u16 where = ((const struct sched_rec_wakeup *)e->rec)->where;
	struct raw_wakeup *raw = data;

	if (where & SCHED_WAKEUP_HARDIRQ)
		raw->common.common_flags |= FLAG_HARDIRQ;
	if (where & SCHED_WAKEUP_SOFTIRQ)
		raw->common.common_flags |= FLAG_SOFTIRQ;
	copy_comm(raw->comm, task);
	raw->pid = task->tid;
	raw->prio = task->prio;
	raw->target_cpu = where & SCHED_WAKEUP_CPU;
	raw->late = e->late;
}

static void fill_migrate(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_migrate *rec = (const struct sched_rec_migrate *)e->rec;
	const struct sched_rec_task *task = e->task;
	struct raw_migrate *raw = data;

	copy_comm(raw->comm, task);
	raw->pid = task->tid;
	raw->prio = task->prio;
	raw->orig_cpu = rec->from_cpu;
	raw->dest_cpu = rec->to_cpu;
}

static void fill_dump(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_dump *rec = (const struct sched_rec_dump *)e->rec;
	const struct sched_rec_task *task = e->task;
	struct raw_dump *raw = data;

	raw->common.common_flags = 0;
	raw->pid = task->tid;
	raw->tgid = task->pid;
	raw->cpu = rec->cpu;
	copy_comm(raw->comm, task);
	raw->state_char[0] = state_letter(rec->sleep.state);
	raw->iowait = !!(rec->sleep.flags & SCHED_SLEEP_IOWAIT);
	raw->memstall = !!(rec->sleep.flags & SCHED_SLEEP_MEMSTALL);
	raw->cgroup = task->cgroup;
}

static void fill_disk(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_disk *rec = (const struct sched_rec_disk *)e->rec;
	struct raw_disk *raw = data;

	raw->common.common_flags = 0;
	memcpy(raw->comm, &rec->user.comm, sizeof(raw->comm) - 1);
	raw->tgid = rec->user.pid;
	raw->device = rec->device;
	raw->bytes = rec->bytes;
	raw->cgroup = rec->user.cgroup;
}

static void fill_quota(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_quota *rec = (const struct sched_rec_quota *)e->rec;
	struct raw_quota *raw = data;

	raw->cgroup = rec->cgroup;
	raw->cpu = rec->cpu;
}

/* "NET_RX", or "TIMER+RCU" for some that ran in one go. */
static void name_softirqs(char *name, size_t size, u16 bits)
{
	static const char * const vectors[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};
	size_t len = 0;

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		if (bits & 1 << i)
			len += scnprintf(name + len, size - len, "%s%s", len ? "+" : "",
					 vectors[i]);
	}
	if (!len)
		scnprintf(name, size, bits & SCHED_SOFTIRQ_IN_CALL ? "in calls" : "unknown");
}

static const char *source_name(u16 type, u16 number)
{
	static const char * const vectors[] = {
		[0xec] = "local_timer", [0xf6] = "irq_work", [0xfb] = "call_function_single",
		[0xfc] = "call_function",
	};

	if (type == SCHED_SOURCE_VECTOR && number < ARRAY_SIZE(vectors) && vectors[number])
		return vectors[number];
	return type == SCHED_SOURCE_STEAL ? "steal" : "unknown";
}

static void fill_interrupt(void *data, const struct sched_stream_event *e)
{
	const struct sched_rec_interrupt *rec = (const struct sched_rec_interrupt *)e->rec;
	u16 type = e->rec->head.slot & SCHED_SOURCE_TYPE, number = e->rec->head.slot - type;
	struct raw_interrupt *raw = data;

	raw->ns = rec->ns;
	raw->prio = e->current->prio;
	raw->kind = type == SCHED_SOURCE_STEAL ? SCHED_TAKER_STEAL :
		    type == SCHED_SOURCE_SOFTIRQ ? SCHED_TAKER_SOFTIRQ : SCHED_TAKER_IRQ;
	raw->in_call = type == SCHED_SOURCE_SOFTIRQ && (number & SCHED_SOFTIRQ_IN_CALL);
	if (e->irq)
		scnprintf(raw->name, sizeof(raw->name), "%u %.*s", e->irq->number,
			  (int)sizeof(e->irq->name), e->irq->name);
	else if (type == SCHED_SOURCE_SOFTIRQ)
		name_softirqs(raw->name, sizeof(raw->name), number);
	else
		scnprintf(raw->name, sizeof(raw->name), "%s", source_name(type, number));
}

/* As TP_printk() is in a format file. */
#define PRINT(...) #__VA_ARGS__

#define WAKEUP											\
	.size = RAW_SIZE(raw_wakeup), .fill = fill_wakeup,					\
	.object = offsetof(struct raw_wakeup, object),						\
	.fields = FIELDS(FIELD(raw_wakeup, char, comm), FIELD(raw_wakeup, pid_t, pid),		\
			 OBJECT_FIELD(raw_wakeup, "__data_loc char[]", "object", name),		\
			 OBJECT_FIELD(raw_wakeup, "u32", "device", device),			\
			 OBJECT_FIELD(raw_wakeup, "u32", "object_type", type),			\
			 FIELD(raw_wakeup, int, prio), FIELD(raw_wakeup, int, target_cpu),	\
			 FIELD(raw_wakeup, u32, late)),						\
	.print = PRINT( \
		"comm=%s pid=%d prio=%d target_cpu=%03d", \
		REC->comm, REC->pid, REC->prio, REC->target_cpu)

#define QUOTA											\
	.size = RAW_SIZE(raw_quota), .fill = fill_quota,					\
	.fields = FIELDS(FIELD(raw_quota, u64, cgroup), FIELD(raw_quota, int, cpu)),		\
	.print = PRINT("cpu=%d cgroup=%llu", REC->cpu, REC->cgroup)

const struct sched_batch_format sched_batch_formats[SCHED_BATCH_NR_EVENTS] = {
	[SCHED_BATCH_SWITCH] = {
		"sched", "sched_switch", SCHED_REC_SWITCH, .stacks = true, .futexes = true,
		.size = RAW_SIZE(raw_switch), .fill = fill_switch,
		.object = offsetof(struct raw_switch, object),
		.fields = FIELDS(FIELD(raw_switch, char, prev_comm),
				 FIELD(raw_switch, pid_t, prev_pid),
				 FIELD(raw_switch, int, prev_prio),
				 FIELD(raw_switch, long, prev_state),
				 FIELD(raw_switch, char, next_comm),
				 FIELD(raw_switch, pid_t, next_pid),
				 FIELD(raw_switch, int, next_prio),
				 FIELD(raw_switch, char, prev_state_char),
				 FIELD(raw_switch, bool, prev_iowait),
				 FIELD(raw_switch, bool, prev_memstall),
				 OBJECT_FIELD(raw_switch, "__data_loc char[]", "object", name),
				 OBJECT_FIELD(raw_switch, "u32", "device", device),
				 OBJECT_FIELD(raw_switch, "u32", "object_type", type)),
		.print = PRINT(
			"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d next_prio=%d",
			REC->prev_comm, REC->prev_pid, REC->prev_prio,
			(REC->prev_state & 0xff) ? __print_flags(REC->prev_state & 0xff, "|",
			{ 0x01, "S" }, { 0x02, "D" }, { 0x04, "T" }, { 0x08, "t" },
			{ 0x10, "X" }, { 0x20, "Z" }, { 0x40, "P" }, { 0x80, "I" }) : "R",
			REC->prev_state & 0x100 ? "+" : "",
			REC->next_comm, REC->next_pid, REC->next_prio),
	},
	[SCHED_BATCH_WAKING] = {
		"sched", "sched_waking", SCHED_REC_WAKING, .stacks = true, .futexes = true, WAKEUP,
	},
	[SCHED_BATCH_WAKEUP_NEW] = { "sched", "sched_wakeup_new", SCHED_REC_WAKEUP_NEW, WAKEUP },
	[SCHED_BATCH_MIGRATE] = {
		"sched", "sched_migrate_task", SCHED_REC_MIGRATE,
		.size = RAW_SIZE(raw_migrate), .fill = fill_migrate,
		.fields = FIELDS(FIELD(raw_migrate, char, comm), FIELD(raw_migrate, pid_t, pid),
				 FIELD(raw_migrate, int, prio), FIELD(raw_migrate, int, orig_cpu),
				 FIELD(raw_migrate, int, dest_cpu)),
		.print = PRINT(
			"comm=%s pid=%d prio=%d orig_cpu=%d dest_cpu=%d",
			REC->comm, REC->pid, REC->prio, REC->orig_cpu, REC->dest_cpu),
	},
	[SCHED_BATCH_DUMP] = {
		"task", "task_statedump", SCHED_REC_DUMP, .stacks = true,
		.size = RAW_SIZE(raw_dump), .fill = fill_dump,
		.fields = FIELDS(FIELD(raw_dump, pid_t, pid), FIELD(raw_dump, pid_t, tgid),
				 FIELD(raw_dump, int, cpu), FIELD(raw_dump, char, wchan),
				 FIELD(raw_dump, char, comm), FIELD(raw_dump, char, state_char),
				 FIELD(raw_dump, bool, iowait), FIELD(raw_dump, bool, memstall),
				 FIELD(raw_dump, u64, cgroup)),
		.print = PRINT(
			"pid=%d tgid=%d comm=%s state=%s iowait=%d cpu=%d wchan=%s cgroup=%llu memstall=%d",
			REC->pid, REC->tgid, REC->comm, REC->state_char, REC->iowait, REC->cpu,
			REC->wchan, REC->cgroup, REC->memstall),
	},
	[SCHED_BATCH_DISK] = {
		"sched", "sched_disk_used", SCHED_REC_DISK,
		.size = RAW_SIZE(raw_disk), .fill = fill_disk,
		.fields = FIELDS(FIELD(raw_disk, char, comm), FIELD(raw_disk, pid_t, tgid),
				 FIELD(raw_disk, u32, device), FIELD(raw_disk, u32, bytes),
				 FIELD(raw_disk, u64, cgroup)),
		.print = PRINT("device=%x bytes=%u comm=%s tgid=%d cgroup=%llu",
			       REC->device, REC->bytes, REC->comm, REC->tgid, REC->cgroup),
	},
	[SCHED_BATCH_THROTTLE] = { "sched", "sched_cfs_throttle", SCHED_REC_THROTTLE, QUOTA },
	[SCHED_BATCH_UNTHROTTLE] = { "sched", "sched_cfs_unthrottle", SCHED_REC_UNTHROTTLE, QUOTA },
	/* No kernel has this one. */
	[SCHED_BATCH_INTERRUPT] = {
		"sched", "sched_interrupted", SCHED_REC_INTERRUPT,
		.size = RAW_SIZE(raw_interrupt), .fill = fill_interrupt,
		.fields = FIELDS(FIELD(raw_interrupt, u32, ns),
				 FIELD(raw_interrupt, int, prio), FIELD(raw_interrupt, u8, kind),
				 FIELD(raw_interrupt, bool, in_call),
				 FIELD(raw_interrupt, char, name)),
		.print = PRINT(
			"kind=%s ns=%u in_call=%d prio=%d name=%s",
			__print_symbolic(REC->kind, { 0, "irq" }, { 1, "softirq" }, { 2, "steal" }),
			REC->ns, REC->in_call, REC->prio, REC->name),
	},
};

static int add_fields(struct strbuf *text, const struct sched_batch_field *field)
{
	int err = 0;

	for (; field->name && !err; field++) {
		bool is_signed = !strchr("ub_", field->type[0]);
		char array[8] = "";

		if (!strcmp(field->type, "char"))
			snprintf(array, sizeof(array), "[%d]", field->size);
		err = strbuf_addf(text, "\tfield:%s %s%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n",
				  field->type, field->name, array, field->offset, field->size,
				  is_signed && !*array);
	}
	return err ?: strbuf_addch(text, '\n');
}

struct tep_event *sched_batch_format__parse(enum sched_batch_event event, struct tep_handle *tep)
{
	const struct sched_batch_format *format = &sched_batch_formats[event];
	struct strbuf text = STRBUF_INIT;
	struct tep_event *parsed = NULL;

	if (strbuf_addf(&text, "name: %s\nID: %d\nformat:\n", format->name,
			SCHED_FORMAT_ID(event)) ||
	    add_fields(&text, FIELDS(FIELD(raw_common, unsigned short, common_type),
				     FIELD(raw_common, unsigned char, common_flags),
				     FIELD(raw_common, unsigned char, common_preempt_count),
				     FIELD(raw_common, int, common_pid))) ||
	    add_fields(&text, format->fields) ||
	    strbuf_addf(&text, "print fmt: %s\n", format->print) ||
	    tep_parse_format(tep, &parsed, text.buf, text.len, format->system))
		parsed = NULL;
	strbuf_release(&text);
	return parsed;
}

/* Returns the size of the raw data, which had @size. */
static u32 add_object(void *raw, u32 size, struct raw_object *object,
		      const struct sched_rec_object *rec)
{
	enum sched_object_type type;
	u32 len = sched_rec_object__name(rec, raw + size, &type) + 1;

	*object = (struct raw_object){ len << 16 | size, rec->device, type };
	memset(raw + size + len, 0, sizeof(u64));
	return size + PERF_ALIGN(len, sizeof(u64));
}

u32 sched_batch_format__fill(enum sched_batch_event event, void *raw,
			     const struct sched_stream_event *e)
{
	const struct sched_batch_format *format = &sched_batch_formats[event];

	memset(raw, 0, format->size);
	*(struct raw_common *)raw = (struct raw_common){
		.common_type	= SCHED_FORMAT_ID(event),
		.common_flags	= FLAG_IRQS_OFF,
		.common_pid	= e->current->tid,
	};
	format->fill(raw, e);
	if (!e->object || !format->object)
		return format->size;
	return add_object(raw, format->size, raw + format->object, e->object);
}
