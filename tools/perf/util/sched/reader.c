// SPDX-License-Identifier: GPL-2.0
/*
 * Feed the state machine from a perf.data file.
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
#include <perf/cpumap.h>
#include <traceevent/event-parse.h>
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/cpumap.h"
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
#include "reader.h"

/* In common_flags. */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

#define KTHREADD_PID	2

enum kind { SWITCH, WAKING, WAKEUP, WAKEUP_NEW, FORK, STATEDUMP, RUNTIME, NR_KINDS };

enum field {
	F_FLAGS, F_CURRENT, F_TID, F_COMM, F_PREV_TID, F_PREV_COMM, F_CPU,
	F_TGID, F_STATE, F_IOWAIT, F_WCHAN, NR_FIELDS
};

/* The events that are read, and their names for the fields that are needed. */
static const struct {
	const char *name;
	const char *fields[NR_FIELDS];
} kinds[NR_KINDS] = {
#define COMMON		[F_FLAGS] = "common_flags", [F_CURRENT] = "common_pid"
#define TARGET		[F_TID] = "pid", [F_COMM] = "comm"
	[SWITCH] = { "sched_switch", {
		[F_PREV_TID] = "prev_pid", [F_PREV_COMM] = "prev_comm",
		[F_TID] = "next_pid", [F_COMM] = "next_comm", [F_STATE] = "prev_state" } },
	[WAKING] = { "sched_waking", { COMMON, TARGET, [F_CPU] = "target_cpu" } },
	[WAKEUP] = { "sched_wakeup", { COMMON, TARGET, [F_CPU] = "target_cpu" } },
	[WAKEUP_NEW] = { "sched_wakeup_new", { COMMON, TARGET, [F_CPU] = "target_cpu" } },
	[FORK] = { "sched_process_fork", {
		COMMON, [F_TID] = "child_pid", [F_COMM] = "child_comm" } },
	[STATEDUMP] = { "task_statedump", {
		COMMON, TARGET, [F_CPU] = "cpu", [F_TGID] = "tgid", [F_STATE] = "state_char",
		[F_IOWAIT] = "iowait", [F_WCHAN] = "wchan" } },
	[RUNTIME] = { "sched_stat_runtime", { COMMON } },
#undef COMMON
#undef TARGET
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
	char comm[16];
	bool kthread;
	bool command;
	bool elder;			/* it was there before the recording */
	u64 generation;			/* of its maps */
	struct sched_thread *thread;
};

struct cpu_log {
	u64 last;		/* time of the latest event delivered */
	u64 announced;		/* end of the latest loss told to the machine */
	u64 lost;		/* according to LOST records */
	u64 lost_in_all;	/* according to the totals at the end */

	/* While looking ahead: the two latest events, and where the latest is. */
	u64 ahead, before, offset;
};

struct reader {
	struct perf_tool tool;
	struct sched_recording *rec;
	struct perf_session *session;
	struct sched_states_config config;
	struct layout *layouts;
	struct task *command;
	int nr_recorded_cpus;
	u32 nr_losses_seen;
	u64 nr_switches;
	u64 generation;
	u64 lost_in_all;
	bool overwrite;
	bool ids_checked;	/* whether rec->pid_ns is known */
	bool explained;		/* the error has been printed */
	int cpu_limit;		/* above the highest CPU in @cpus that is in use */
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

static void set_comm(struct payload *p, enum field which, struct sched_thread *t)
{
	const char *comm;
	size_t len = get_string(p, which, &comm);

	if (len >= SCHED_COMM_LEN) {
		p->bad = "a thread's name has " __stringify(SCHED_COMM_LEN) " bytes or more";
	} else if (t) {
		memcpy(t->comm, comm, len);
		t->comm[len] = '\0';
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
	strcpy(t->comm, task->comm);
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
	while (kind < NR_KINDS && strcmp(format->name, kinds[kind].name))
		kind++;
	if (kind == NR_KINDS)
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
	bool have[NR_KINDS] = {};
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
		r->config.some_tasks |= evsel->core.attr.enable_on_exec;
		r->overwrite |= evsel->core.attr.write_backward;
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

static int start_machine(struct reader *r, u64 time)
{
	r->config.some_cpus = r->nr_recorded_cpus &&
			      r->nr_recorded_cpus < r->session->header.env.nr_cpus_online;
	r->config.thread = seed_thread;
	r->config.interval = pass_interval;
	r->config.arg = r;

	r->rec->start = time;
	r->rec->states = sched_states__new(&r->config, time);
	return r->rec->states ? 0 : -ENOMEM;
}

static void announce_loss(struct reader *r, int cpu, u64 from, u64 to)
{
	if (to <= r->cpus[cpu].announced)
		return;
	r->cpus[cpu].announced = to;
	sched_states__lost(r->rec->states, cpu, from, to);
}

/*
 * A LOST record follows the hole that it reports, and other CPUs' events from
 * within the hole are delivered before it. It is in the sorting queue by then,
 * so look there whenever the session has read a new one.
 */
static void look_ahead(struct reader *r)
{
	struct evlist *evlist = r->session->evlist;
	struct ordered_event *queued;

	r->nr_losses_seen = evlist->stats.nr_events[PERF_RECORD_LOST];
	for (int cpu = 0; cpu < r->cpu_limit; cpu++) {
		r->cpus[cpu].ahead = r->cpus[cpu].last;
		r->cpus[cpu].offset = 0;
	}

	list_for_each_entry(queued, &r->session->ordered_events.events, list) {
		struct perf_sample sample;
		struct cpu_log *log;
		int err;

		perf_sample__init(&sample, /*all=*/false);
		err = evlist__parse_sample(evlist, queued->event, &sample);
		perf_sample__exit(&sample);
		if (err || sample.cpu >= SCHED_MAX_CPUS)
			continue;

		log = &r->cpus[sample.cpu];
		r->cpu_limit = max_t(int, r->cpu_limit, sample.cpu + 1);

		if (queued->event->header.type == PERF_RECORD_LOST) {
			/* It can be stamped later than the event that it precedes. */
			u64 from = log->offset > queued->file_offset ? log->before : log->ahead;

			announce_loss(r, sample.cpu, from, sample.time);
		} else if (queued->event->header.type == PERF_RECORD_SAMPLE) {
			/* A buffer that overwrites has silently lost what came before. */
			if (r->overwrite && !log->ahead)
				announce_loss(r, sample.cpu, 0, sample.time);
			log->before = log->ahead;
			log->ahead = sample.time;
			log->offset = queued->file_offset;
		}
	}
}

static int read_switch(struct reader *r, struct payload *p, const struct sched_context *ctx,
		       struct evsel *evsel, struct perf_sample *sample, struct machine *machine)
{
	struct task_state state = task_state__decode(&p->layout->decoder, evsel, sample);
	struct sched_recording *rec = r->rec;
	struct sched_sleep sleep = {
		.state		= task_state__exited(state) ? 'X' : state.letter,
		.preempted	= state.preempted,
		.iowait		= state.iowait == TASK_IOWAIT_YES,
	};
	int next = get_tid(p, F_TID, 0), err = 0;

	if (state.letter == '?')
		p->bad = "its task state cannot be decoded";
	if (p->bad)
		return 0;

	if (ctx->tid && sleep.state != 'X') {
		if (sleep.state != 'R')
			err = sched_chains__clue(&rec->chains, machine, sample, false, &sleep.clue);
		if (!err && rec->frames) {
			struct task *process = find_task(rec, sample->pid);

			err = sched_chains__frames(&rec->chains, machine, evsel, sample,
						   process ? process->generation : 0,
						   &sleep.frames);
		}
	}

	r->nr_switches++;
	set_comm(p, F_COMM, sched_states__switch(rec->states, ctx, &sleep, next));
	return err;
}

static int read_wakeup(struct reader *r, struct payload *p, const struct sched_context *ctx,
		       struct perf_sample *sample, struct machine *machine)
{
	u32 flags = get_number(p, F_FLAGS);
	struct sched_clue clue = {};
	struct sched_wakeup wakeup = {
		.tid		= get_tid(p, F_TID, 1),
		.target_cpu	= get_cpu(p),
		.new_thread	= p->layout->kind == WAKEUP_NEW,
	};

	if (p->bad)
		return 0;
	if (!wakeup.new_thread && sched_chains__clue(&r->rec->chains, machine, sample, true, &clue))
		return -ENOMEM;

	wakeup.cause = clue.cause;
	wakeup.interrupt = flags & (FLAG_HARDIRQ | FLAG_NMI) ||
			   (flags & FLAG_SOFTIRQ && !clue.own_softirq);
	set_comm(p, F_COMM, sched_states__wakeup(r->rec->states, ctx, &wakeup));
	return 0;
}

static int read_statedump(struct reader *r, struct payload *p)
{
	int tid = get_tid(p, F_TID, 0), pid = get_tid(p, F_TGID, 0), cpu = get_cpu(p);
	struct sched_sleep sleep = {
		.state	= get_number(p, F_STATE),
		.iowait	= get_number(p, F_IOWAIT),
	};
	struct sched_thread *t;
	const char *wchan;
	size_t len = get_string(p, F_WCHAN, &wchan);

	/* A task that is being reaped has no ids left. */
	if (p->bad || !tid || !pid || r->config.some_tasks)
		return 0;

	if (len) {
		char *copy = strndup(wchan, len);

		wchan = copy ? sched_chains__intern(&r->rec->chains, copy) : NULL;
		free(copy);
		if (!wchan)
			return -ENOMEM;
		sleep.clue = sched_clue__of_sleep(&wchan, 1);
	}

	t = sched_states__dump(r->rec->states, tid, cpu, &sleep);
	if (t)
		t->pid = pid;
	set_comm(p, F_COMM, t);
	return 0;
}

static int read_event(struct reader *r, struct payload *p, struct evsel *evsel,
		      struct perf_sample *sample, struct machine *machine)
{
	enum kind kind = p->layout->kind;
	struct sched_context ctx = {
		.time	= sample->time,
		.cpu	= sample->cpu,
		.tid	= get_tid(p, kind == SWITCH ? F_PREV_TID : F_CURRENT, 0),
	};
	struct sched_states *states = r->rec->states;
	struct sched_thread *current;
	int child;

	if (p->bad)
		return 0;

	/* A task outside the namespace has id 0, and one that is exiting has -1. */
	if (!r->ids_checked && ctx.tid && sample->tid != (u32)-1) {
		r->rec->pid_ns = (int)sample->tid != ctx.tid;
		r->ids_checked = true;
	}

	current = sched_states__current(states, &ctx);
	if (identify(r, current, sample->pid, sample->tid))
		return -ENOMEM;

	switch (kind) {
	case SWITCH:
		set_comm(p, F_PREV_COMM, current);
		return read_switch(r, p, &ctx, evsel, sample, machine);
	case WAKING:
	case WAKEUP:
	case WAKEUP_NEW:
		return read_wakeup(r, p, &ctx, sample, machine);
	case FORK:
		child = get_tid(p, F_TID, 1);
		if (child)
			set_comm(p, F_COMM, sched_states__fork(states, &ctx, child));
		return 0;
	case STATEDUMP:
		return read_statedump(r, p);
	case RUNTIME:
	case NR_KINDS:
	default:
		return 0;
	}
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct evsel *evsel, struct machine *machine)
{
	struct reader *r = reader_of(tool);
	struct payload p = { .data = sample->raw_data, .size = sample->raw_size };
	bool first = !r->rec->states;
	const char *name;
	int err = r->layouts ? 0 : find_layouts(r);

	p.layout = evsel->priv;
	if (err || !p.layout)
		return err;

	name = kinds[p.layout->kind].name;
	if (!sample->time || sample->time > INT64_MAX)
		return refuse(r, name, sample->time, "it has no valid timestamp");
	if (sample->cpu >= SCHED_MAX_CPUS)
		return refuse(r, name, sample->time, bad_cpu);
	if (!p.data || p.size < p.layout->size)
		return refuse(r, name, sample->time, "it is too short for its fields");

	if (first && start_machine(r, sample->time))
		return -ENOMEM;
	if (r->nr_losses_seen != r->session->evlist->stats.nr_events[PERF_RECORD_LOST] ||
	    (first && r->overwrite))
		look_ahead(r);

	r->rec->nr_cpus += !r->cpus[sample->cpu].last;
	r->cpus[sample->cpu].last = sample->time;
	r->cpu_limit = max_t(int, r->cpu_limit, sample->cpu + 1);

	err = read_event(r, &p, evsel, sample, machine);
	if (p.bad)
		return refuse(r, name, sample->time, p.bad);
	return err ?: sched_states__error(r->rec->states);
}

static int process_lost(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *r = reader_of(tool);

	if (sample->cpu >= SCHED_MAX_CPUS)
		return refuse(r, "LOST", sample->time, bad_cpu);

	r->rec->lost += event->lost.lost;
	r->cpus[sample->cpu].lost += event->lost.lost;
	if (r->rec->states)
		announce_loss(r, sample->cpu, r->cpus[sample->cpu].last, sample->time);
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

/*
 * The thread that wrote one of perf's own records. These are also written where
 * and when the tracepoints are off, so they count only if the two agree.
 */
static struct sched_thread *writer(struct reader *r, struct perf_sample *sample, int tid,
				   struct sched_context *ctx)
{
	struct sched_thread *t;

	if (!r->ids_checked || !sample->time || sample->time > INT64_MAX ||
	    sample->cpu >= SCHED_MAX_CPUS || !is_id(tid))
		return NULL;

	*ctx = (struct sched_context){ .time = sample->time, .cpu = sample->cpu, .tid = tid };
	t = sched_states__on_cpu(r->rec->states, ctx->cpu);

	if (r->rec->pid_ns) {
		if (!t || (t->ns_tid && t->ns_tid != tid))
			return NULL;
		ctx->tid = t->tid;
	} else if (!r->config.some_tasks && (!t || t->tid != tid)) {
		return NULL;
	}
	return sched_states__current(r->rec->states, ctx);
}

static int process_comm(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct perf_record_comm *comm = &event->comm;
	size_t offset = offsetof(struct perf_record_comm, comm);
	struct reader *r = reader_of(tool);
	struct sched_context ctx;
	struct sched_thread *t;
	struct task *task;

	if (event->header.size <= offset || !is_id(comm->pid) || !is_id(comm->tid))
		return 0;

	task = findnew_task(r->rec, comm->pid, comm->tid);
	if (!task)
		return -ENOMEM;
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm->comm, min(event->header.size - offset, sizeof(task->comm) - 1));

	/* perf record names its command this, and makes up a last record for it. */
	if (!sample->time && !strcmp(task->comm, "perf-exec")) {
		if (r->command)
			r->command->command = false;
		r->command = task;
		task->command = true;
	}

	t = sample->tid == comm->tid ? writer(r, sample, comm->tid, &ctx) : NULL;
	if (t)
		strcpy(t->comm, task->comm);
	return r->rec->frames ? perf_event__process_comm(tool, event, sample, machine) : 0;
}

static int process_fork(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct perf_record_fork *fork = &event->fork;
	struct reader *r = reader_of(tool);
	struct task *task, *parent;
	struct sched_context ctx;

	if (event->header.size < sizeof(*fork) || !is_id(fork->pid) || !is_id(fork->tid))
		return 0;

	task = findnew_task(r->rec, fork->pid, fork->tid);
	if (!task)
		return -ENOMEM;
	parent = find_task(r->rec, fork->ptid);

	task->kthread = fork->ppid == KTHREADD_PID && fork->pid != fork->ppid;
	task->command = parent && parent->command;
	task->generation = ++r->generation;
	task->elder = !sample->time;
	task->thread = NULL;
	if (parent && parent != task)
		strcpy(task->comm, parent->comm);

	if (!r->rec->pid_ns && writer(r, sample, fork->ptid, &ctx))
		sched_states__fork(r->rec->states, &ctx, fork->tid);
	return r->rec->frames ? perf_event__process_fork(tool, event, sample, machine) : 0;
}

static int process_exit(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct perf_record_fork *exit = &event->fork;
	struct reader *r = reader_of(tool);
	struct sched_context ctx;

	if (event->header.size < sizeof(*exit))
		return 0;

	if (writer(r, sample, exit->tid, &ctx) &&
	    identify(r, sched_states__exit(r->rec->states, &ctx), exit->pid, exit->tid))
		return -ENOMEM;
	return r->rec->frames ? perf_event__process_exit(tool, event, sample, machine) : 0;
}

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct reader *r = reader_of(tool);

	if (sample->cpumode != PERF_RECORD_MISC_KERNEL) {
		struct task *process = find_task(r->rec, event->mmap.pid);

		if (!r->rec->frames)
			return 0;
		if (process)
			process->generation = ++r->generation;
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

static int process_cpu_map(struct perf_session *session, union perf_event *event)
{
	struct perf_cpu_map *cpus = cpu_map__new_data(&event->cpu_map.data);

	if (cpus && !perf_cpu_map__has_any_cpu(cpus))
		reader_of(session->tool)->nr_recorded_cpus = perf_cpu_map__nr(cpus);
	perf_cpu_map__put(cpus);
	return 0;
}

static int process_feature(struct perf_session *session, union perf_event *event)
{
	/* The last one only marks the end. */
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(session, event);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->ordering_requires_timestamps = true;
	tool->sample		= process_sample;
	tool->lost		= process_lost;
	tool->lost_samples	= process_lost_samples;
	tool->comm		= process_comm;
	tool->fork		= process_fork;
	tool->exit		= process_exit;
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->thread_map	= process_thread_map;
	tool->cpu_map		= process_cpu_map;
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
		pr_warning("Warning: only some tasks were recorded, so it is mostly unknown when they got a CPU.\n"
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
		pr_warning("Warning: the kernel's symbols are hidden or do not match, so most causes show as 'other'.\n"
			   "         Check /proc/sys/kernel/kptr_restrict, or use --kallsyms or --vmlinux.\n");

	if (r->rec->lost)
		pr_warning("Warning: %" PRIu64 " events were lost, and the time around them is unknown.\n"
			   "         Record with larger buffers (-m).\n", r->rec->lost);
}

static int finish(struct reader *r)
{
	struct sched_recording *rec = r->rec;

	if (!r->nr_switches) {
		pr_err("The recording has no sched_switch events. Make one with 'perf sched record --waits'.\n");
		r->explained = true;
		return -ENODATA;
	}

	rec->end = sched_states__now(rec->states);
	rec->lost = max(rec->lost, r->lost_in_all);
	for (int cpu = 0; cpu < SCHED_MAX_CPUS; cpu++) {
		if (r->cpus[cpu].lost_in_all > r->cpus[cpu].lost)
			announce_loss(r, cpu, r->cpus[cpu].last, rec->end);
	}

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
	init_tool(&r->tool);
	r->session = perf_session__new(&data, &r->tool);
	if (IS_ERR(r->session)) {
		err = PTR_ERR(r->session);
	} else {
		rec->path = data.path;
		err = read_session(r);
		perf_session__delete(r->session);
	}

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
