// SPDX-License-Identifier: GPL-2.0
/*
 * Feed the state machine from a perf.data file. Each record is checked and
 * decoded as it is read, waits in a queue, and is applied in order of time.
 *
 * A recording has two kinds of thread id. The tracepoints' fields are global,
 * and are what the machine goes by. Samples and perf's own COMM, FORK and EXIT
 * records have the ids of the recorder's pid namespace, and alone tell which
 * process a thread is in. A sample has both for the task on its CPU, which ties
 * the two together.
 */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <traceevent/event-parse.h>
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/task-state.h"
#include "util/tool.h"
#include "queue.h"
#include "reader.h"

/* In common_flags. */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

#define KTHREADD_PID	2

enum kind {
	SWITCH, WAKING, WAKEUP, WAKEUP_NEW, FORK, STATEDUMP, RUNTIME, NR_TRACEPOINTS,
	TASK_COMM, TASK_FORK, TASK_EXIT,
};

enum field {
	F_FLAGS, F_CURRENT, F_TID, F_COMM, F_PREV_COMM, F_CPU,
	F_TGID, F_STATE, F_IOWAIT, F_WCHAN, NR_FIELDS
};

/* The events that are read, and their names for the fields that are needed. */
static const struct {
	const char *name;
	const char *fields[NR_FIELDS];
} kinds[NR_TRACEPOINTS] = {
	[SWITCH] = { "sched_switch", {
		[F_CURRENT] = "prev_pid", [F_PREV_COMM] = "prev_comm", [F_STATE] = "prev_state",
		[F_TID] = "next_pid", [F_COMM] = "next_comm" } },
	[WAKING] = { "sched_waking", {
		[F_CURRENT] = "common_pid", [F_FLAGS] = "common_flags",
		[F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "target_cpu" } },
	[WAKEUP] = { "sched_wakeup", {
		[F_CURRENT] = "common_pid", [F_FLAGS] = "common_flags",
		[F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "target_cpu" } },
	[WAKEUP_NEW] = { "sched_wakeup_new", {
		[F_CURRENT] = "common_pid", [F_FLAGS] = "common_flags",
		[F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "target_cpu" } },
	[FORK] = { "sched_process_fork", {
		[F_CURRENT] = "common_pid", [F_TID] = "child_pid", [F_COMM] = "child_comm" } },
	[STATEDUMP] = { "task_statedump", {
		[F_CURRENT] = "common_pid", [F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "cpu",
		[F_TGID] = "tgid", [F_STATE] = "state_char", [F_IOWAIT] = "iowait",
		[F_WCHAN] = "wchan" } },
	[RUNTIME] = { "sched_stat_runtime", {
		[F_CURRENT] = "common_pid" } },
};

/* Where one evsel has those fields. */
struct layout {
	enum kind kind;
	u32 size;
	bool swap;
	struct tep_format_field *fields[NR_FIELDS];
	struct task_state_decoder decoder;
};

/* A task as perf's own records have it, under the recorder's id for it. */
struct task {
	int pid;
	char comm[SCHED_SHORT_NAME + 1];
	bool kthread;
	bool command;
	bool elder;			/* it was there before the recording */
	u64 generation;			/* of its maps */
	struct sched_thread *thread;
};

/* What has been read of one CPU. */
struct cpu_log {
	u64 first;		/* time of its earliest sample */
	u64 last;		/* time of its latest */
	int current;		/* who was on it after that */
	bool needless;		/* that sample said nothing new */
	u64 lost;		/* according to LOST records */
	u64 lost_in_all;	/* according to the totals at the end */
};

struct reader {
	struct perf_tool tool;
	struct sched_recording *rec;
	struct perf_session *session;
	struct sched_states_config config;
	struct layout *layouts;
	struct task *command;
	u64 last_round;		/* the highest time before the current round */
	u64 nr_switches;
	u64 lost_in_all;
	bool overwrite;
	bool ids_checked;	/* whether rec->pid_ns is known */
	bool explained;		/* the error has been printed */
	struct sched_queue queue;
	struct cpu_log cpus[SCHED_MAX_CPUS];
};

/* One sample's fields. Reading a bad one sets @bad, and gives a harmless value. */
struct payload {
	struct layout *layout;
	const char *data;
	u32 size;
	const char *bad;
};

static struct reader *reader_of(const struct perf_tool *tool)
{
	return container_of(tool, struct reader, tool);
}

static int refuse(struct reader *r, const char *what, u64 time, const char *why)
{
	pr_err("Cannot use the %s event at %" PRIu64 ".%09" PRIu64 ": %s.\n", what,
	       (u64)(time / NSEC_PER_SEC), (u64)(time % NSEC_PER_SEC), why);
	r->explained = true;
	return -EINVAL;
}

static u32 get_number(const struct payload *p, enum field which)
{
	const struct tep_format_field *field = p->layout->fields[which];
	const char *at = p->data + field->offset;
	u32 value;

	if (field->size < (int)sizeof(value))
		return (u8)*at;
	memcpy(&value, at, sizeof(value));
	return p->layout->swap ? bswap_32(value) : value;
}

static int get_tid(struct payload *p, enum field which, u32 least)
{
	u32 tid = get_number(p, which);

	if (tid >= least && tid <= SCHED_MAX_TID)
		return tid;
	p->bad = "a thread id is not in the range of 1 to " __stringify(SCHED_MAX_TID);
	return 0;
}

static const char bad_cpu[] = "a CPU is missing, or beyond the limit of "
			      __stringify(SCHED_MAX_CPUS) " CPUs";

static int get_cpu(struct payload *p)
{
	u32 cpu = get_number(p, F_CPU);

	if (cpu < SCHED_MAX_CPUS)
		return cpu;
	p->bad = bad_cpu;
	return 0;
}

/* Returns the length of a string field, which need not end in a NUL. */
static size_t get_string(struct payload *p, enum field which, const char **str)
{
	const struct tep_format_field *field = p->layout->fields[which];
	u32 offset = field->offset, size = field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 loc = get_number(p, which);

		offset = loc & 0xffff;
		size = loc >> 16;
		if (offset + size > p->size) {
			p->bad = "a string lies outside the event";
			offset = 0;
			size = 0;
		}
	}
	*str = p->data + offset;
	return strnlen(*str, size);
}

static const char *intern(struct reader *r, struct payload *p, const char *str, size_t len)
{
	char *copy = strndup(str, len);
	const char *kept = copy ? sched_chains__intern(&r->rec->chains, copy) : NULL;

	if (!kept)
		p->bad = "out of memory";
	free(copy);
	return kept;
}

static void short_name(struct sched_name *name, const char *str, size_t len)
{
	*name = (struct sched_name){};
	memcpy(name->text, str, min(len, sizeof(name->text)));
}

static void get_any_name(struct reader *r, struct payload *p, enum field which,
			 struct sched_name *name)
{
	const char *str;
	size_t len = get_string(p, which, &str);

	short_name(name, str, len);
	if (len >= SCHED_COMM_LEN)
		p->bad = "a thread's name has " __stringify(SCHED_COMM_LEN) " bytes or more";
	else if (len > sizeof(name->text))
		name->longer = intern(r, p, str, len);
}

static inline void get_name(struct reader *r, struct payload *p, enum field which,
			    struct sched_name *name)
{
	const struct tep_format_field *field = p->layout->fields[which];

	if (field->size == sizeof(name->text))
		short_name(name, p->data + field->offset, sizeof(name->text));
	else
		get_any_name(r, p, which, name);
}

static void set_name(struct sched_thread *t, const struct sched_name *name)
{
	if (t && name->longer) {
		snprintf(t->comm, sizeof(t->comm), "%s", name->longer);
	} else if (t) {
		memcpy(t->comm, name->text, sizeof(name->text));
		t->comm[sizeof(name->text)] = '\0';
	}
}

static struct task *find_task(const struct sched_recording *rec, int tid)
{
	struct task *task;

	return hashmap__find(&rec->tasks, tid, &task) ? task : NULL;
}

static struct task *findnew_task(struct sched_recording *rec, int pid, int tid)
{
	struct task *task = find_task(rec, tid);

	if (!task) {
		task = zalloc(sizeof(*task));
		if (!task || hashmap__add(&rec->tasks, tid, task)) {
			free(task);
			return NULL;
		}
	}
	task->pid = pid;
	return task;
}

static bool is_id(u32 id)
{
	return id && id <= SCHED_MAX_TID;
}

static void seed_thread(struct sched_thread *t, void *arg)
{
	struct reader *r = arg;
	struct task *task = r->rec->pid_ns ? NULL : find_task(r->rec, t->tid);

	if (!task)
		return;
	t->pid = task->pid;
	t->kthread |= task->kthread;
	t->command = task->command;
	t->elder = task->elder;
	memcpy(t->comm, task->comm, sizeof(task->comm));
}

/* Learn @t's process from the ids that the recorder's namespace has for it. */
static int identify(struct reader *r, struct sched_thread *t, u32 pid, u32 tid)
{
	struct task *task, *leader;

	if (!t || !is_id(pid) || !is_id(tid))
		return 0;
	if (r->rec->pid_ns ? t->ns_tid && t->pid >= 0 : t->pid == (int)pid)
		return 0;

	leader = find_task(r->rec, pid);
	t->command |= leader && leader->command;
	if (!r->rec->pid_ns) {
		t->pid = pid;
		return 0;
	}

	task = findnew_task(r->rec, pid, tid);
	if (!task)
		return -ENOMEM;
	task->thread = t;
	t->ns_pid = pid;
	t->ns_tid = tid;

	if (pid == tid)
		t->pid = t->tid;
	else if (leader && leader->thread)
		t->pid = leader->thread->tid;
	return 0;
}

const char *sched_recording__process_name(const struct sched_recording *rec,
					  const struct sched_thread *thread)
{
	struct task *leader = find_task(rec, rec->pid_ns ? thread->ns_pid : thread->pid);

	return leader && leader->comm[0] ? leader->comm : thread->comm;
}

/*
 * The thread that wrote one of perf's own records. These are also written where
 * and when the tracepoints are off, so they count only if the two agree.
 */
static struct sched_thread *writer(struct reader *r, const struct sched_event *e, u32 tid,
				   struct sched_context *ctx)
{
	struct sched_thread *t;

	if (!r->ids_checked || !e->ctx.time || !is_id(tid))
		return NULL;

	*ctx = (struct sched_context){ .time = e->ctx.time, .cpu = e->ctx.cpu, .tid = tid };
	t = sched_states__on_cpu(r->rec->states, ctx->cpu);

	if (r->rec->pid_ns) {
		if (!t || (t->ns_tid && t->ns_tid != (int)tid))
			return NULL;
		ctx->tid = t->tid;
	} else if (!r->config.some_tasks && (!t || t->tid != (int)tid)) {
		return NULL;
	}
	return sched_states__current(r->rec->states, ctx);
}

static int apply_comm(struct reader *r, const struct sched_event *e)
{
	struct task *task = findnew_task(r->rec, e->pid, e->tid);
	struct sched_context ctx;

	if (!task)
		return -ENOMEM;
	memcpy(task->comm, e->name.text, sizeof(e->name.text));

	/* perf record names its command this, and makes up a last record for it. */
	if (!e->ctx.time && !strcmp(task->comm, "perf-exec")) {
		if (r->command)
			r->command->command = false;
		r->command = task;
		task->command = true;
	}

	if ((int)e->ns_tid == e->tid)
		set_name(writer(r, e, e->tid, &ctx), &e->name);
	return 0;
}

static int apply_fork(struct reader *r, const struct sched_event *e)
{
	struct task *task = findnew_task(r->rec, e->pid, e->tid);
	struct task *parent = find_task(r->rec, e->ns_tid);
	struct sched_context ctx;

	if (!task)
		return -ENOMEM;

	task->kthread = e->ns_pid == KTHREADD_PID && e->pid != KTHREADD_PID;
	task->command = parent && parent->command;
	task->elder = !e->ctx.time;
	task->thread = NULL;
	if (parent && parent != task)
		memcpy(task->comm, parent->comm, sizeof(task->comm));

	if (!r->rec->pid_ns && writer(r, e, e->ns_tid, &ctx))
		sched_states__fork(r->rec->states, &ctx, e->tid);
	return 0;
}

static int apply_exit(struct reader *r, const struct sched_event *e)
{
	struct sched_context ctx;

	if (!writer(r, e, e->tid, &ctx))
		return 0;
	return identify(r, sched_states__exit(r->rec->states, &ctx), e->pid, e->tid);
}

static int apply_tracepoint(struct reader *r, const struct sched_event *e)
{
	struct sched_states *states = r->rec->states;
	struct sched_thread *t;

	if (!r->rec->start)
		r->rec->start = e->ctx.time;

	/* A task outside the namespace has id 0, and one that is exiting has -1. */
	if (!r->ids_checked && e->ctx.tid && e->ns_tid != (u32)-1) {
		r->rec->pid_ns = (int)e->ns_tid != e->ctx.tid;
		r->ids_checked = true;
	}

	t = sched_states__current(states, &e->ctx);
	if (identify(r, t, e->ns_pid, e->ns_tid))
		return -ENOMEM;

	switch (e->kind) {
	case SWITCH:
		set_name(t, &e->prev_name);
		t = sched_states__switch(states, &e->ctx, &e->sleep, e->tid);
		break;
	case WAKING:
	case WAKEUP:
	case WAKEUP_NEW:
		t = sched_states__wakeup(states, &e->ctx, &e->wakeup);
		break;
	case FORK:
		t = sched_states__fork(states, &e->ctx, e->tid);
		break;
	case STATEDUMP:
		/* A task that is being reaped has no ids left. */
		t = e->tid && e->pid && !r->config.some_tasks ?
		    sched_states__dump(states, e->tid, e->cpu, &e->sleep) : NULL;
		if (t)
			t->pid = e->pid;
		break;
	default:
		t = NULL;
	}
	set_name(t, &e->name);
	return sched_states__error(states);
}

static int apply(const struct sched_event *e, void *arg)
{
	switch (e->kind) {
	case TASK_COMM:
		return apply_comm(arg, e);
	case TASK_FORK:
		return apply_fork(arg, e);
	case TASK_EXIT:
		return apply_exit(arg, e);
	default:
		return apply_tracepoint(arg, e);
	}
}

static int pass_interval(const struct sched_interval *iv, void *arg)
{
	struct reader *r = arg;

	return r->rec->interval(iv, r->rec->arg);
}

static int find_layout(struct reader *r, struct evsel *evsel, struct layout *layout)
{
	struct tep_event *format = evsel->tp_format;
	enum kind kind = 0;

	if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !format)
		return 0;
	while (kind < NR_TRACEPOINTS && strcmp(format->name, kinds[kind].name))
		kind++;
	if (kind == NR_TRACEPOINTS)
		return 0;

	for (int i = 0; i < NR_FIELDS; i++) {
		const char *name = kinds[kind].fields[i];
		struct tep_format_field *field;

		if (!name)
			continue;
		field = tep_find_any_field(format, name);
		if (!field || field->offset < 0 || field->offset > UINT16_MAX ||
		    field->size <= 0 || field->size > UINT16_MAX) {
			pr_err("The recording's %s event has no usable %s field.\n",
			       format->name, name);
			r->explained = true;
			return -EINVAL;
		}
		layout->fields[i] = field;
		layout->size = max_t(u32, layout->size, field->offset + field->size);
	}
	layout->kind = kind;
	layout->swap = evsel->needs_swap;
	evsel->priv = layout;
	return 0;
}

/* In a pipe, the events are only known once the first sample has come. */
static int find_layouts(struct reader *r)
{
	struct evlist *evlist = r->session->evlist;
	bool have[NR_TRACEPOINTS] = {};
	struct layout *layout;
	struct evsel *evsel;

	r->layouts = calloc(evlist->core.nr_entries, sizeof(*r->layouts));
	if (!r->layouts)
		return -ENOMEM;

	layout = r->layouts;
	evlist__for_each_entry(evlist, evsel) {
		int err = find_layout(r, evsel, layout);

		if (err)
			return err;
		if (!evsel->priv)
			continue;

		/* An event that was recorded twice is read once. */
		if (have[layout->kind])
			evsel->priv = NULL;
		have[layout->kind] = true;
		r->overwrite |= evsel->core.attr.write_backward;
		r->config.some_tasks |= evsel->core.attr.enable_on_exec;

		/* A system-wide event has an id for each CPU that it was opened on. */
		if (layout->kind == SWITCH && evsel->core.ids)
			r->config.some_cpus = (int)evsel->core.ids <
					      r->session->header.env.nr_cpus_online;
		layout++;
	}

	/* sched_wakeup comes later, and often not from the waker. */
	evlist__for_each_entry(evlist, evsel) {
		layout = evsel->priv;
		if (layout && layout->kind == WAKEUP && have[WAKING])
			evsel->priv = NULL;
	}
	r->config.wakeups = have[WAKING] || have[WAKEUP];
	return 0;
}

static int start_machine(struct reader *r)
{
	int err = find_layouts(r);

	if (err)
		return err;

	r->config.some_cpus &= !r->config.some_tasks;
	r->config.thread = seed_thread;
	r->config.interval = pass_interval;
	r->config.arg = r;
	r->rec->states = sched_states__new(&r->config);
	return r->rec->states ? 0 : -ENOMEM;
}

static int decode_switch(struct reader *r, struct payload *p, struct sched_event *e,
			 struct evsel *evsel, struct perf_sample *sample, struct machine *machine)
{
	struct task_state state = task_state__decode(&p->layout->decoder, evsel, sample);
	struct sched_recording *rec = r->rec;
	struct task *process;
	int err = 0;

	r->nr_switches++;
	e->tid = get_tid(p, F_TID, 0);
	get_name(r, p, F_PREV_COMM, &e->prev_name);
	e->sleep = (struct sched_sleep){
		.state		= task_state__exited(state) ? 'X' : state.letter,
		.preempted	= state.preempted,
		.iowait		= state.iowait == TASK_IOWAIT_YES,
	};
	if (state.letter == '?')
		p->bad = "its task state cannot be decoded";
	if (!e->ctx.tid || e->sleep.state == 'X')
		return 0;

	if (e->sleep.state != 'R')
		err = sched_chains__clue(&rec->chains, machine, sample, false, &e->sleep.clue);
	if (err || !rec->frames)
		return err;

	process = find_task(rec, sample->pid);
	return sched_chains__frames(&rec->chains, machine, evsel, sample,
				    process ? process->generation : 0, &e->sleep.frames);
}

static int decode_wakeup(struct reader *r, struct payload *p, struct sched_event *e,
			 struct perf_sample *sample, struct machine *machine)
{
	u32 flags = get_number(p, F_FLAGS);
	struct sched_clue clue = {};
	int err = sched_chains__clue(&r->rec->chains, machine, sample, true, &clue);

	e->wakeup = (struct sched_wakeup){
		.tid		= get_tid(p, F_TID, 1),
		.target_cpu	= get_cpu(p),
		.new_thread	= e->kind == WAKEUP_NEW,
		.cause		= clue.cause,
		.interrupt	= flags & (FLAG_HARDIRQ | FLAG_NMI) ||
				  (flags & FLAG_SOFTIRQ && !clue.own_softirq),
	};
	return err;
}

static void decode_statedump(struct reader *r, struct payload *p, struct sched_event *e)
{
	const char *wchan;
	size_t len = get_string(p, F_WCHAN, &wchan);

	wchan = len ? intern(r, p, wchan, len) : NULL;
	e->tid = get_tid(p, F_TID, 0);
	e->pid = get_tid(p, F_TGID, 0);
	e->cpu = get_cpu(p);
	e->sleep = (struct sched_sleep){
		.state	= get_number(p, F_STATE),
		.iowait	= get_number(p, F_IOWAIT),
		.clue	= sched_clue__of_wchan(wchan, get_number(p, F_STATE)),
	};
}

static int decode(struct reader *r, struct payload *p, struct evsel *evsel,
		  struct perf_sample *sample, struct machine *machine)
{
	struct cpu_log *log = &r->cpus[sample->cpu];
	int current = get_tid(p, F_CURRENT, 0), err = 0;
	bool same = log->last && log->last <= sample->time && log->current == current;
	enum kind kind = p->layout->kind;
	struct sched_event *e;

	/* sched_stat_runtime only shows who runs, so the next event mostly replaces it. */
	if (same && log->needless)
		sched_queue__drop_last(&r->queue, sample->cpu);

	e = sched_queue__add(&r->queue, sample->cpu, sample->time);
	if (!e)
		return -ENOMEM;
	e->kind = kind;
	e->ctx.tid = current;
	e->ns_pid = sample->pid;
	e->ns_tid = sample->tid;
	if (kind != RUNTIME)
		get_name(r, p, F_COMM, &e->name);

	if (kind == SWITCH)
		err = decode_switch(r, p, e, evsel, sample, machine);
	else if (kind == WAKING || kind == WAKEUP || kind == WAKEUP_NEW)
		err = decode_wakeup(r, p, e, sample, machine);
	else if (kind == FORK)
		e->tid = get_tid(p, F_TID, 1);
	else if (kind == STATEDUMP)
		decode_statedump(r, p, e);

	log->first = min(log->first ?: sample->time, sample->time);
	log->last = max(log->last, sample->time);
	log->current = kind == SWITCH ? e->tid : current;
	log->needless = same && kind == RUNTIME;
	return err;
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct reader *r = reader_of(tool);
	struct payload p = { .data = sample->raw_data, .size = sample->raw_size };
	int err = r->rec->states ? 0 : start_machine(r);

	p.layout = evsel->priv;
	if (err || !p.layout)
		return err;

	if (!sample->time || sample->time > INT64_MAX)
		p.bad = "it has no valid timestamp";
	else if (sample->cpu >= SCHED_MAX_CPUS)
		p.bad = bad_cpu;
	else if (!p.data || p.size < p.layout->size)
		p.bad = "it is too short for its fields";
	else
		err = decode(r, &p, evsel, sample, machine);

	return p.bad ? refuse(r, kinds[p.layout->kind].name, sample->time, p.bad) : err;
}

/* The other CPUs' events from within the hole are normally still in the queue. */
static int process_lost(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *r = reader_of(tool);
	int err = r->rec->states ? 0 : start_machine(r);
	struct cpu_log *log;

	if (err)
		return err;
	if (sample->cpu >= SCHED_MAX_CPUS)
		return refuse(r, "LOST", sample->time, bad_cpu);

	log = &r->cpus[sample->cpu];
	log->needless = false;
	log->lost += event->lost.lost;
	r->rec->lost += event->lost.lost;
	sched_states__lost(r->rec->states, sample->cpu, log->last, sample->time);
	return 0;
}

/* These totals also count what was lost after a CPU's last event. */
static int process_lost_samples(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *r = reader_of(tool);
	struct perf_sample_id *sid = evlist__id2sid(r->session->evlist, sample->id);

	if (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)
		return 0;

	r->lost_in_all += event->lost_samples.lost;
	if (sid && sid->cpu.cpu >= 0 && sid->cpu.cpu < SCHED_MAX_CPUS)
		r->cpus[sid->cpu.cpu].lost_in_all += event->lost_samples.lost;
	return 0;
}

static int flush(struct reader *r, u64 until)
{
	/* A buffer that overwrites has silently lost what came before its first event. */
	if (r->overwrite && !r->rec->start && until) {
		for (int cpu = 0; cpu < r->queue.cpu_limit; cpu++)
			sched_states__lost(r->rec->states, cpu, 0, r->cpus[cpu].first);
	}
	return sched_queue__flush(&r->queue, until, apply, r);
}

/* All buffers have been drained since the last round, so nothing older can follow. */
static int process_round(const struct perf_tool *tool, union perf_event *event,
			 struct ordered_events *oe)
{
	struct reader *r = reader_of(tool);
	int err = tool->ordered_events ? perf_event__process_finished_round(tool, event, oe) : 0;

	if (!err)
		err = flush(r, r->last_round);
	r->last_round = r->queue.latest;
	return err;
}

/* One of perf's own records. Those that it made up have no time, and apply at once. */
static int add_task_event(struct reader *r, struct perf_sample *sample, struct sched_event *e)
{
	struct sched_event *queued;

	if (!is_id(e->pid) || !is_id(e->tid))
		return 0;
	if (!sample->time || sample->time > INT64_MAX || sample->cpu >= SCHED_MAX_CPUS)
		return apply(e, r);

	r->cpus[sample->cpu].needless = false;
	queued = sched_queue__add(&r->queue, sample->cpu, sample->time);
	if (!queued)
		return -ENOMEM;
	e->ctx = queued->ctx;
	e->seq = queued->seq;
	*queued = *e;
	return 0;
}

static int process_comm(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	size_t offset = offsetof(struct perf_record_comm, comm);
	struct sched_event e = { .kind = TASK_COMM, .ns_tid = sample->tid };
	struct reader *r = reader_of(tool);

	if (event->header.size <= offset)
		return 0;

	e.pid = event->comm.pid;
	e.tid = event->comm.tid;
	short_name(&e.name, event->comm.comm, event->header.size - offset);
	if (r->rec->frames && perf_event__process_comm(tool, event, sample, machine))
		return -EINVAL;
	return add_task_event(r, sample, &e);
}

static int maps_changed(struct reader *r, u32 pid)
{
	struct task *process = findnew_task(r->rec, pid, pid);

	if (!process)
		return -ENOMEM;
	process->generation++;
	return 0;
}

static int process_fork_or_exit(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine)
{
	bool fork = event->header.type == PERF_RECORD_FORK;
	struct sched_event e = { .kind = fork ? TASK_FORK : TASK_EXIT };
	struct reader *r = reader_of(tool);
	int err = 0;

	if (event->header.size < sizeof(event->fork))
		return 0;

	e.pid = event->fork.pid;
	e.tid = event->fork.tid;
	e.ns_pid = event->fork.ppid;
	e.ns_tid = event->fork.ptid;
	if (r->rec->frames && fork)
		err = maps_changed(r, e.pid) ?:
		      perf_event__process_fork(tool, event, sample, machine);
	else if (r->rec->frames)
		err = perf_event__process_exit(tool, event, sample, machine);
	return err ?: add_task_event(r, sample, &e);
}

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct reader *r = reader_of(tool);

	if (sample->cpumode != PERF_RECORD_MISC_KERNEL) {
		if (!r->rec->frames)
			return 0;
		if (maps_changed(r, event->mmap.pid))
			return -ENOMEM;
	}

	if (event->header.type == PERF_RECORD_MMAP)
		return perf_event__process_mmap(tool, event, sample, machine);
	return perf_event__process_mmap2(tool, event, sample, machine);
}

static int process_thread_map(struct perf_session *session, union perf_event *event)
{
	struct perf_record_thread_map *map = &event->thread_map;

	/* A system-wide recording has the one thread -1. */
	if (event->header.size >= sizeof(*map) + sizeof(map->entries[0]) && map->nr)
		reader_of(session->tool)->config.some_tasks |= (int)map->entries[0].pid != -1;
	return 0;
}

static int process_feature(struct perf_session *session, union perf_event *event)
{
	/* The last one only marks the end. */
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(session, event);
}

static void init_tool(struct perf_tool *tool, bool frames)
{
	/* User frames have to be resolved in step with the changes to their maps. */
	perf_tool__init(tool, /*ordered_events=*/frames);
	tool->ordering_requires_timestamps = true;
	tool->sample		= process_sample;
	tool->finished_round	= process_round;
	tool->lost		= process_lost;
	tool->lost_samples	= process_lost_samples;
	tool->comm		= process_comm;
	tool->fork		= process_fork_or_exit;
	tool->exit		= process_fork_or_exit;
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->thread_map	= process_thread_map;
	tool->attr		= perf_event__process_attr;
	tool->tracing_data	= perf_event__process_tracing_data;
	tool->build_id		= perf_event__process_build_id;
	tool->feature		= process_feature;
	tool->id_index		= perf_event__process_id_index;
}

static void warn_of_limits(const struct reader *r)
{
	const struct sched_chains *chains = &r->rec->chains;

	if (r->config.some_tasks)
		pr_warning("Warning: only some tasks were recorded, so when they got a CPU is unknown.\n"
			   "         Record all of them, with -a.\n");
	else if (r->config.some_cpus)
		pr_warning("Warning: only some CPUs were recorded, so what threads did off them is unknown.\n"
			   "         Record all of them, with -a.\n");

	if (!r->config.wakeups)
		pr_warning("Warning: no wakeups were recorded, so it is unknown when each sleep ended.\n"
			   "         Record with 'perf sched record --waits'.\n");

	if (!chains->nr_kernel)
		pr_warning("Warning: there are no kernel call chains, so most causes show as 'other'.\n"
			   "         Record with 'perf sched record --waits', or with -g.\n");
	else if (chains->nr_resolved * 2 < chains->nr_kernel)
		pr_warning("Warning: kernel symbols are hidden or do not match, so most causes show as 'other'.\n"
			   "         Check the sysctl kernel.kptr_restrict, or use --kallsyms or --vmlinux.\n");

	if (r->rec->lost)
		pr_warning("Warning: %" PRIu64 " events were lost.\n"
			   "         The time around them is unknown. Record with larger buffers (-m).\n",
			   r->rec->lost);
}

static int finish(struct reader *r)
{
	struct sched_recording *rec = r->rec;
	int err;

	if (!r->nr_switches) {
		pr_err("The recording has no sched_switch events. Make one with 'perf sched record --waits'.\n");
		r->explained = true;
		return -ENODATA;
	}

	rec->lost = max(rec->lost, r->lost_in_all);
	for (int cpu = 0; cpu < SCHED_MAX_CPUS; cpu++) {
		const struct cpu_log *log = &r->cpus[cpu];

		rec->nr_cpus += !!log->last;
		if (log->lost_in_all > log->lost)
			sched_states__lost(rec->states, cpu, log->last, UINT64_MAX);
	}

	err = flush(r, UINT64_MAX);
	if (err)
		return err;
	rec->end = sched_states__now(rec->states);

	warn_of_limits(r);
	return sched_states__finish(rec->states);
}

static size_t id_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool id_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static int read_session(struct reader *r)
{
	struct evsel *evsel;
	int err;

	if (r->rec->frames) {
		symbol_conf.use_callchain = true;
		callchain_param.order = ORDER_CALLER;
		/* Makes threads ready to unwind, should the samples have stacks. */
		dwarf_callchain_users = true;
	}
	if (symbol__init(&r->session->header.env) < 0)
		return -EINVAL;

	/* After buffers that overwrite come the kernel's maps, so samples must wait. */
	if (r->session->evlist) {
		evlist__for_each_entry(r->session->evlist, evsel)
			r->tool.ordered_events |= evsel->core.attr.write_backward;
	}

	err = perf_session__process_events(r->session) ?: finish(r);

	if (r->session->evlist) {
		evlist__for_each_entry(r->session->evlist, evsel)
			evsel->priv = NULL;
	}
	if (err && !r->explained)
		pr_err("Failed to process the recording%s.\n",
		       err == -ENOMEM ? ": out of memory" : "");
	return err;
}

int sched_recording__read(struct sched_recording *rec)
{
	struct perf_data data = {
		.path	= rec->path,
		.mode	= PERF_DATA_MODE_READ,
		.force	= rec->force,
	};
	struct reader *r = zalloc(sizeof(*r));
	int err;

	sched_chains__init(&rec->chains);
	hashmap__init(&rec->tasks, id_hash, id_equal, NULL);
	if (!r)
		return -ENOMEM;

	r->rec = rec;
	init_tool(&r->tool, rec->frames);
	r->session = perf_session__new(&data, &r->tool);
	if (IS_ERR(r->session)) {
		err = PTR_ERR(r->session);
	} else {
		rec->path = data.path;
		err = read_session(r);
		perf_session__delete(r->session);
	}

	sched_queue__exit(&r->queue);
	free(r->layouts);
	free(r);
	return err;
}

void sched_recording__exit(struct sched_recording *rec)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&rec->tasks), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&rec->tasks);
	sched_chains__exit(&rec->chains);
	sched_states__delete(rec->states);
}
