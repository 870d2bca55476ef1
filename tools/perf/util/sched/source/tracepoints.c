// SPDX-License-Identifier: GPL-2.0
/* The table of events, and their handlers. See tracepoints.h. */
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include "tracepoints.h"

static int refuse(struct sched_fields *f, const char *why)
{
	f->bad = why;
	return -EINVAL;
}

static int set_sleep(struct sched_fields *f, struct sched_sleep *sleep)
{
	char state = f->value[F_STATE];

	sleep->preempted = state == 'p';
	sleep->state = state == 'p' ? 'R' : state == 'x' || state == 'Z' ? 'X' : state;
	sleep->iowait = f->value[F_IOWAIT];
	if (f->value[F_MEMSTALL] && sleep->state != 'R' && sleep->state != 'X')
		sched_clue__memstall(&sleep->clue);
	return state && state != '?' ? 1 : refuse(f, "its task state cannot be decoded");
}

static int set_wchan(struct sched_source *src, struct sched_fields *f, struct sched_sleep *sleep,
		     char state)
{
	const char *wchan;

	if (!f->value[F_FUNCTION])
		return 1;
	wchan = sched_source__intern(src, f->text[F_FUNCTION], f->value[F_FUNCTION]);
	sleep->frames = wchan ? sched_source__frames(src, &wchan, 1, 1) : NULL;
	sched_clue__update(&sleep->clue, sched_clue__of_wchan(wchan, state));
	return sleep->frames ? 1 : -ENOMEM;
}

static int handle_switch(struct sched_source *src __maybe_unused, struct sched_fields *f,
			 struct sched_event *e)
{
	e->sleep.rank = sched_rank(f->value[F_CURRENT_PRIO]);
	e->sleep.next_rank = sched_rank(f->value[F_PRIO]);
	return set_sleep(f, &e->sleep);
}

static int handle_wakeup(struct sched_source *src __maybe_unused, struct sched_fields *f,
			 struct sched_event *e)
{
	e->wakeup.target_cpu = f->value[F_CPU];
	e->wakeup.late = f->value[F_AGO];
	return e->tid && (f->value[F_SUCCESS] || !sched_fields__has(f, F_SUCCESS));
}

static int handle_completion(struct sched_source *src, struct sched_fields *f,
			     struct sched_event *e)
{
	e->wakeup.complete = true;
	return handle_wakeup(src, f, e);
}

static int handle_wakeup_new(struct sched_source *src, struct sched_fields *f,
			     struct sched_event *e)
{
	e->wakeup.new_thread = true;
	return handle_wakeup(src, f, e);
}

static int handle_migrate(struct sched_source *src __maybe_unused, struct sched_fields *f,
			  struct sched_event *e)
{
	e->migrate.from_cpu = f->value[F_FROM_CPU];
	e->migrate.to_cpu = f->value[F_CPU];
	return !!e->tid;
}

static int handle_blocked(struct sched_source *src, struct sched_fields *f, struct sched_event *e)
{
	e->sleep.iowait = f->value[F_IOWAIT];
	return e->tid ? set_wchan(src, f, &e->sleep, 'D') : 0;
}

static int handle_task(struct sched_source *src __maybe_unused,
		       struct sched_fields *f __maybe_unused, struct sched_event *e)
{
	return !!e->tid;
}

static int handle_quota(struct sched_source *src __maybe_unused, struct sched_fields *f,
			struct sched_event *e)
{
	e->quota.cpu = sched_fields__has(f, F_CPU) ? (int)f->value[F_CPU] : e->ctx.cpu;
	e->quota.cgroup = f->value[F_CGROUP];
	return 1;
}

static int handle_dump(struct sched_source *src, struct sched_fields *f, struct sched_event *e)
{
	struct sched_sleep *sleep = &e->dump.sleep;

	e->dump.pid = f->value[F_TGID];
	e->dump.cpu = f->value[F_CPU];
	e->dump.cgroup = f->value[F_CGROUP];
	if (!e->tid)
		return 0;
	return set_sleep(f, sleep) < 0 ? -EINVAL : set_wchan(src, f, sleep, sleep->state);
}

static int handle_interrupt(struct sched_source *src, struct sched_fields *f, struct sched_event *e)
{
	struct sched_interrupt *irq = &e->interrupt;
	size_t len = min_t(u64, f->value[F_TEXT], SCHED_COMM_LEN);
	char name[2 * SCHED_COMM_LEN] = "[", *at;

	if (f->value[F_TAKER] >= SCHED_NR_TAKERS)
		return 0;
	irq->end = e->ctx.time;
	irq->ns = min_t(u64, f->value[F_NS], UINT32_MAX);
	irq->taker = f->value[F_TAKER];
	irq->in_call = f->value[F_IN_CALL];
	irq->rank = sched_rank(f->value[F_CURRENT_PRIO]);

	at = stpcpy(name + 1, sched_taker__name(irq->taker));
	*at++ = ' ';
	at = mempcpy(at, f->text[F_TEXT], len);
	*at++ = ']';
	irq->name = sched_source__intern(src, name, at - name);
	return irq->name ? 1 : -ENOMEM;
}

static int handle_disk(struct sched_source *src, struct sched_fields *f, struct sched_event *e)
{
	e->disk = (struct sched_disk_use){
		.comm	= sched_source__intern(src, f->text[F_TEXT], f->value[F_TEXT]),
		.cgroup	= f->value[F_CGROUP],
		.pid	= f->value[F_TGID],
		.device	= f->value[F_DEVICE],
		.bytes	= f->value[F_BYTES],
	};
	return e->disk.comm ? 1 : -ENOMEM;
}

/* What Android's atrace writes to trace_marker: "B|PID|NAME", and "E|PID" or just "E". */
static int handle_marker(struct sched_source *src, struct sched_fields *f, struct sched_event *e)
{
	const char *text = f->text[F_TEXT], *name;
	size_t len = f->value[F_TEXT];

	while (len && (text[len - 1] == '\n' || text[len - 1] == ' '))
		len--;
	if (!src->spans || !e->ctx.tid || !len || (len > 1 && text[1] != '|'))
		return 0;

	e->tid = e->ctx.tid;
	if (*text == 'E') {
		e->kind = SCHED_EV_SPAN_END;
		return 1;
	}
	name = *text == 'B' && len > 2 ? memchr(text + 2, '|', len - 2) : NULL;
	if (!name++)
		return 0;
	e->span = sched_source__intern(src, name, text + len - name);
	return e->span ? 1 : -ENOMEM;
}

#define FORMS(...) ((const char *const []){ __VA_ARGS__, NULL })

#define PERFETTO(nr, ...) .perfetto = nr, .perfetto_fields = { __VA_ARGS__ }

/* The last form has a word of trace-cmd's that spelling checkers must not mend. */
#define WAKEUP(nr)									\
	PERFETTO(nr, [F_COMM] = 1, [F_TID] = 2, [F_CPU] = 5),				\
	.fields = { [F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "target_cpu",		\
		    [F_SUCCESS] = "?success", [F_AGO] = "?late", [F_TEXT] = "?object",	\
		    [F_OBJECT_TYPE] = "?object_type", [F_DEVICE] = "?device" },		\
	.forms = FORMS("comm=%N pid=%t prio=%d target_cpu=%c",				\
		       "comm=%N pid=%t prio=%d success=%k target_cpu=%c",		\
		       "%N:%t [%d] CPU:%c$", "%N:%t [%d] success=%k CPU:%c$",		\
		       "%N:%t [%d]<CA\116T FIND FIELD success> CPU:%c$")

#define QUOTA										\
	.fields = { [F_CPU] = "cpu", [F_CGROUP] = "cgroup" },				\
	.forms = FORMS("cpu=%c cgroup=%g"), .need = SCHED_NEED_QUOTAS

#define PROBE(name, kind) {								\
	SCHED_QUOTA_GROUP, name, kind, handle_quota, .perf_only = true,			\
	.fields = { [F_CPU] = "?cpu", [F_CGROUP] = "?cgroup", [F_QUEUE] = "?queue" },	\
}

/* It can take 33 frames to tell a loopback sender from an interrupt. */
#define WAKEUP_FRAMES 48

#define PREV_FORM "prev_comm=%P prev_pid=%p prev_prio=%r prev_state=%s"
#define NEXT_FORM "next_comm=%N next_pid=%t next_prio=%q"
#define DUMP_FORM "pid=%t tgid=%l comm=%N state=%s iowait=%i cpu=%c wchan=%w"

const struct sched_tracepoint sched_tracepoints[NR_TRACEPOINTS] = {
	[TP_SWITCH] = {
		"sched", "sched_switch", SCHED_EV_SWITCH, handle_switch,
		PERFETTO(4, [F_CURRENT_COMM] = 1, [F_CURRENT] = 2, [F_CURRENT_PRIO] = 3,
			 [F_STATE] = 4, [F_COMM] = 5, [F_TID] = 6, [F_PRIO] = 7),
		.fields = { [F_CURRENT] = "prev_pid", [F_CURRENT_COMM] = "prev_comm",
			    [F_CURRENT_PRIO] = "prev_prio", [F_STATE] = "prev_state",
			    [F_TID] = "next_pid", [F_COMM] = "next_comm", [F_PRIO] = "next_prio",
			    [F_MEMSTALL] = "?prev_memstall", [F_TEXT] = "?object",
			    [F_OBJECT_TYPE] = "?object_type", [F_DEVICE] = "?device" },
		.forms = FORMS(PREV_FORM " ==> " NEXT_FORM, PREV_FORM " " NEXT_FORM,
			       "%P:%p [%r] %s ==> %N:%t [%q]$"),
		.need = SCHED_NEED_ALWAYS, .frames = SCHED_SLEEP_FRAMES,
	},
	[TP_WAKING] = {
		"sched", "sched_waking", SCHED_EV_WAKEUP, handle_wakeup, WAKEUP(20),
		.need = SCHED_NEED_ALWAYS, .frames = WAKEUP_FRAMES,
	},
	[TP_WAKEUP] = {
		"sched", "sched_wakeup", SCHED_EV_WAKEUP, handle_completion, WAKEUP(17),
		.need = SCHED_NEED_NO_WAKING, .frames = WAKEUP_FRAMES,
	},
	[TP_WAKEUP_NEW] = {
		"sched", "sched_wakeup_new", SCHED_EV_WAKEUP, handle_wakeup_new, WAKEUP(114),
		.need = SCHED_NEED_ALWAYS,
	},
	[TP_MIGRATE] = {
		"sched", "sched_migrate_task", SCHED_EV_MIGRATE, handle_migrate,
		PERFETTO(491, [F_COMM] = 1, [F_TID] = 2, [F_FROM_CPU] = 4, [F_CPU] = 5),
		.fields = { [F_TID] = "pid", [F_COMM] = "comm", [F_FROM_CPU] = "orig_cpu",
			    [F_CPU] = "dest_cpu" },
		.forms = FORMS("comm=%N pid=%t prio=%d orig_cpu=%f dest_cpu=%c",
			       "comm=%N pid=%t prio=%d load=%d orig_cpu=%f dest_cpu=%c"),
		.need = SCHED_NEED_ALWAYS,
	},
	[TP_RUNTIME] = { "sched", "sched_stat_runtime", SCHED_EV_RUNNING, .forms = FORMS("") },
	[TP_BLOCKED] = {
		"sched", "sched_blocked_reason", SCHED_EV_BLOCKED, handle_blocked,
		PERFETTO(18, [F_TID] = 1, [F_CALLER] = 2, [F_IOWAIT] = 3),
		.fields = { [F_TID] = "pid", [F_IOWAIT] = "?io_wait", [F_CALLER] = "?caller" },
		.forms = FORMS("pid=%t iowait=%i caller=%w", "pid=%t caller=%w io_wait=%i"),
		.ftrace_only = true,
	},
	[TP_FORK] = {
		"sched", "sched_process_fork", SCHED_EV_FORK, handle_task,
		PERFETTO(239, [F_CURRENT_COMM] = 1, [F_COMM] = 3, [F_TID] = 4),
		.fields = { [F_TID] = "child_pid", [F_COMM] = "child_comm",
			    [F_CURRENT_COMM] = "?parent_comm" },
		.forms = FORMS("comm=%P pid=%p child_comm=%N child_pid=%t",
			       "parent_comm=%P parent_pid=%p child_comm=%N child_pid=%t"),
	},
	[TP_NEWTASK] = {
		"task", "task_newtask", SCHED_EV_FORK, handle_task,
		PERFETTO(235, [F_TID] = 1, [F_COMM] = 2),
		.fields = { [F_TID] = "pid", [F_COMM] = "comm" },
		.forms = FORMS("pid=%t comm=%N clone_flags="),
		.ftrace_only = true,
	},
	/* Some kernels do not say who is renamed. */
	[TP_RENAME] = {
		"task", "task_rename", SCHED_EV_RENAME, handle_task,
		PERFETTO(236, [F_TID] = 1, [F_COMM] = 3),
		.fields = { [F_TID] = "?pid", [F_COMM] = "newcomm" },
		.forms = FORMS("pid=%t oldcomm=%O newcomm=%N oom_score_adj=", "oldcomm="),
		.ftrace_only = true,
	},
	[TP_EXIT] = {
		"sched", "sched_process_exit", SCHED_EV_EXIT,
		PERFETTO(238, [F_CURRENT_COMM] = 1),
		.fields = { [F_CURRENT_COMM] = "comm" },
		.forms = FORMS("comm=%P pid=%p prio=%d$", "comm=%P pid=%p prio=%d group_dead="),
		.ftrace_only = true,
	},
	[TP_THROTTLE] = { "sched", "sched_cfs_throttle", SCHED_EV_THROTTLE, handle_quota, QUOTA },
	[TP_UNTHROTTLE] = {
		"sched", "sched_cfs_unthrottle", SCHED_EV_UNTHROTTLE, handle_quota, QUOTA,
	},
	[TP_DUMP] = {
		"task", "task_statedump", SCHED_EV_DUMP, handle_dump,
		.fields = { [F_TID] = "pid", [F_TGID] = "tgid", [F_COMM] = "comm", [F_CPU] = "cpu",
			    [F_STATE] = "state_char", [F_IOWAIT] = "iowait", [F_FUNCTION] = "wchan",
			    [F_MEMSTALL] = "?memstall", [F_CGROUP] = "?cgroup" },
		.forms = FORMS(DUMP_FORM " cgroup=%g memstall=%m", DUMP_FORM),
		.need = SCHED_NEED_DUMP,
	},
	[TP_MAY_STOP] = PROBE(SCHED_QUOTA_MAY_STOP, SCHED_EV_THROTTLE),
	[TP_MAY_FREE] = PROBE(SCHED_QUOTA_MAY_FREE, SCHED_EV_UNTHROTTLE),
	[TP_STOPS] = PROBE(SCHED_QUOTA_STOPS, SCHED_EV_THROTTLE),
	[TP_FREES] = PROBE(SCHED_QUOTA_FREES, SCHED_EV_UNTHROTTLE),
	[TP_INTERRUPT] = {
		"sched", "sched_interrupted", SCHED_EV_INTERRUPT, handle_interrupt,
		.fields = { [F_NS] = "ns", [F_TAKER] = "kind",
			    [F_IN_CALL] = "in_call", [F_CURRENT_PRIO] = "prio", [F_TEXT] = "name" },
		.perf_only = true,
	},
	[TP_DISK] = {
		"sched", "sched_disk_used", SCHED_EV_DISK, handle_disk,
		.fields = { [F_TEXT] = "comm", [F_TGID] = "tgid", [F_CGROUP] = "cgroup",
			    [F_DEVICE] = "device", [F_BYTES] = "bytes" },
		.perf_only = true,
	},
	/* A write to trace_marker. The kernel prints it under the name of its function. */
	[TP_PRINT] = {
		"ftrace", "print", SCHED_EV_SPAN_BEGIN, handle_marker,
		PERFETTO(3, [F_TEXT] = 2),
		.fields = { [F_TEXT] = "buf" },
		.forms = FORMS("tracing_mark_write: %x", "ip=%w buf=%x", "%x"),
		.ftrace_only = true,
	},
	[TP_MARK] = {
		"ftrace", "tracing_mark_write", SCHED_EV_SPAN_BEGIN, handle_marker,
		.forms = FORMS("%x"), .ftrace_only = true,
	},
};

enum sched_tracepoint_id sched_tracepoint__find(const char *name, size_t len)
{
	enum sched_tracepoint_id id = 0;

	while (id < NR_TRACEPOINTS && (strncmp(sched_tracepoints[id].name, name, len) ||
				       sched_tracepoints[id].name[len]))
		id++;
	return id;
}

static inline int set_name(struct sched_source *src, struct sched_fields *f, enum sched_field which,
			   struct sched_name *name)
{
	size_t len = f->value[which];

	if (!sched_fields__has(f, which))
		return 0;
	if (len == sizeof(name->text)) {
		sched_name__set(name, f->text[which], sizeof(name->text));
		return 0;
	}
	if (len >= SCHED_COMM_LEN)
		return refuse(f,
			      "a thread's name has " __stringify(SCHED_COMM_LEN) " bytes or more");

	sched_name__set(name, f->text[which], len);
	if (len < sizeof(name->text))
		return 0;
	name->longer = sched_source__intern(src, f->text[which], len);
	return name->longer ? 0 : -ENOMEM;
}

int sched_tracepoint__decode(enum sched_tracepoint_id id, struct sched_source *src,
			     struct sched_fields *f, struct sched_event *e)
{
	const struct sched_tracepoint *tp = &sched_tracepoints[id];
	const u64 *value = f->value;
	int err;

	if (value[F_CURRENT] > SCHED_MAX_TID || value[F_TID] > SCHED_MAX_TID ||
	    value[F_TGID] > SCHED_MAX_TID)
		return refuse(f, SCHED_BAD_TID);
	if (value[F_CPU] >= SCHED_MAX_CPUS || value[F_FROM_CPU] >= SCHED_MAX_CPUS)
		return refuse(f, SCHED_BAD_CPU);

	e->kind = tp->kind;
	e->tid = value[F_TID];
	if (sched_fields__has(f, F_CURRENT))
		e->ctx.tid = value[F_CURRENT];
	err = set_name(src, f, F_CURRENT_COMM, &e->current.name) ?:
	      set_name(src, f, F_COMM, &e->name);
	return err ?: tp->handler ? tp->handler(src, f, e) : 1;
}
