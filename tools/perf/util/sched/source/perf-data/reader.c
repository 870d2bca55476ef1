// SPDX-License-Identifier: GPL-2.0
/*
 * perf.data as a source of events. Each record is decoded as it is read
 * (decode.c), waits in a queue (queue.c), and gets its ids and is delivered in
 * order of time (tasks.c). Holes (cpus.c) go ahead of the queue.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "perf.h"
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/compat.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sched/source/hang-record.h"
#include "util/session.h"
#include "util/stacks/frames.h"
#include "util/stacks/table.h"
#include "util/symbol.h"
#include "util/tool.h"
#include "cpus.h"
#include "decode.h"
#include "deferred.h"
#include "objects.h"
#include "plain.h"
#include "samples.h"
#include "spans.h"

#define SHORT_ROUND	256		/* events */
#define MAX_STALL	(250 * NSEC_PER_MSEC)
#define READ_AHEAD	2048		/* bytes */

struct reader {
	struct perf_tool tool;
	struct sched_source *src;
	struct perf_session *session;
	struct sched_layout *layouts;	/* set with the scope */
	struct evsel *found[NR_TRACEPOINTS];
	struct evsel *clock;	/* if samples are wanted */
	u64 last_round;		/* the highest time before the current round */
	u32 round_seq;		/* the number of events before it */
	u64 nr_switches;
	bool maps;		/* keep those of processes */
	bool held;		/* an event waits for deferred frames */
	bool some_tasks;	/* according to the thread map */
	bool explained;		/* the error has been printed, or is not ours to */
	struct perf_sample plain;
	struct sched_decoder dec;
	struct sched_deferred deferred;
	struct sched_queue queue;
	struct sched_cpu_logs logs;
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

static bool is_time(u64 time)
{
	return time && time <= INT64_MAX;
}

static bool is_quota(enum sched_event_kind kind)
{
	return kind == SCHED_EV_THROTTLE || kind == SCHED_EV_UNTHROTTLE;
}

/* An event that was recorded twice is read once, and so is what two events tell. */
static void choose_layouts(struct reader *r)
{
	struct sched_scope *scope = &r->src->scope;
	struct evsel **found = r->found;
	/* Any task on any CPU can be the one to end a throttle. */
	bool whole = !scope->some_tasks && !scope->some_cpus && !scope->switches_only;
	bool traced = whole && found[TP_THROTTLE] && found[TP_UNTHROTTLE];
	bool probed = whole && !traced && found[TP_MAY_STOP] && found[TP_MAY_FREE] &&
		      found[TP_STOPS] && found[TP_FREES];

	for (int tp = 0; tp < NR_TRACEPOINTS && !scope->switches_only; tp++) {
		struct sched_layout *layout = &r->layouts[tp];
		bool quota = is_quota(sched_tracepoints[tp].kind);

		/* sched_wakeup comes later, and often not from the waker. */
		if (!found[tp] || (tp == TP_WAKEUP && found[TP_WAKING]) ||
		    (quota && !(sched_tracepoints[tp].perf_only ? probed : traced)))
			continue;
		found[tp]->priv = layout;
		scope->quota_cgroups |= quota && sched_fields__has(&layout->raw.fields, F_CGROUP);
	}
	if (scope->sleeps && found[TP_SWITCH])
		found[TP_SWITCH]->priv = &r->layouts[TP_SWITCH];
	scope->quotas = traced || probed;
	scope->interrupts = found[TP_INTERRUPT] && found[TP_INTERRUPT]->priv;
	scope->disks = whole && found[TP_DISK];
	scope->objects = sched_fields__has(&r->layouts[TP_SWITCH].raw.fields, F_OBJECT_TYPE);
	scope->futexes = r->layouts[TP_SWITCH].futex_regs;
}

/* In a pipe, the events are only known once the first sample has come. */
static int start(struct reader *r)
{
	u16 e_machine = perf_session__e_machine(r->session, NULL);
	struct sched_scope *scope = &r->src->scope;
	struct evlist *evlist = r->session->evlist;
	struct evsel *evsel;

	r->layouts = calloc(NR_TRACEPOINTS, sizeof(*r->layouts));
	if (!r->layouts)
		return -ENOMEM;

	if (r->src->frames || r->src->waker_frames || r->dec.unwinds_futexes) {
		r->dec.chains.stacks = stack_frames__new(r->session);
		if (!r->dec.chains.stacks)
			return -ENOMEM;
	}

	evlist__for_each_entry(evlist, evsel) {
		struct sched_layout layout = {
			.plain		= sched_plain__fits(evsel),
			.futex_regs	= sched_layout__futex_regs(evsel, e_machine),
		};
		int ret = 0;

		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && evsel->tp_format)
			ret = sched_raw__init(&layout.raw, evsel->tp_format, /*ftrace=*/false);
		if (ret < 0) {
			r->explained = true;
			return ret;
		}
		if (ret && !r->found[layout.raw.id]) {
			r->found[layout.raw.id] = evsel;
			r->layouts[layout.raw.id] = layout;
		}
	}

	sched_scope__of_evlist(scope, evlist);
	r->clock = r->src->samples ? sched_samples__clock(evlist) : NULL;
	scope->samples = r->clock;
	if (r->some_tasks) {
		scope->some_tasks = true;
		scope->some_cgroups = false;
		scope->some_cpus = false;
	}
	choose_layouts(r);
	return 0;
}

static int add_quota(struct reader *r, struct sched_payload *p)
{
	struct sched_record quota = { .e.ctx = { .time = p->sample->time, .cpu = p->sample->cpu } };
	int ret = sched_payload__quota(p, &quota);
	struct sched_record *record;

	if (ret <= 0)
		return ret;
	record = sched_queue__add(&r->queue, quota.e.ctx.cpu, quota.e.ctx.time);
	if (!record)
		return -ENOMEM;
	quota.seq = record->seq;
	*record = quota;
	r->logs.cpu[quota.e.ctx.cpu].redundant = false;
	return 0;
}

static int add_sample(struct reader *r, struct sched_payload *p)
{
	const struct perf_sample *sample = p->sample;
	struct sched_cpu_log *log = &r->logs.cpu[sample->cpu];
	int current = p->layout->raw.fields.value[F_CURRENT], err;
	bool same = log->last && log->last <= sample->time && log->current == current;
	struct sched_scope *scope = &r->src->scope;
	struct sched_record *record;
	struct sched_event *e;

	/* sched_stat_runtime only shows who runs, so the next event mostly replaces it. */
	if (same && log->redundant)
		sched_queue__drop_last(&r->queue, sample->cpu);

	record = sched_queue__add(&r->queue, sample->cpu, sample->time);
	if (!record)
		return -ENOMEM;
	e = &record->e;
	e->current.ns_pid = sample->pid;
	e->current.ns_tid = sample->tid;
	e->current.cgroup = sample->cgroup;
	err = sched_payload__decode(p, e) ?: sched_event__get_object(e, &p->layout->raw.fields);
	record->cookie = p->cookie;
	r->held |= p->cookie != 0;

	/* The idle task is in the root cgroup, so the -G was not one that leaves anything out. */
	if (scope->some_cgroups && e->kind == SCHED_EV_SWITCH && !current && !r->src->start) {
		int nr_cpus = sample->evsel->core.ids;

		scope->some_cgroups = false;
		scope->some_tasks = false;
		scope->some_cpus = nr_cpus &&
				   nr_cpus < perf_session__env(r->session)->nr_cpus_online;
		choose_layouts(r);
	}

	r->nr_switches += e->kind == SCHED_EV_SWITCH;
	sched_cpu_logs__add(&r->logs, e);
	log->redundant = same && e->kind == SCHED_EV_RUNNING;
	return err;
}

/* One of perf's own records. Those that it made up have no time, and count at once. */
static int add_own(struct reader *r, struct perf_sample *sample, struct sched_record *own)
{
	struct sched_record *record;
	u32 cpu = sample->cpu;

	if (!sched_is_id(own->pid) || !sched_is_id(own->e.tid))
		return 0;
	if (is_time(sample->time) && !r->layouts) {
		int err = start(r);

		if (err)
			return err;
	}
	if (r->src->scope.no_cpus)
		cpu = 0;
	if (!is_time(sample->time) || cpu >= SCHED_MAX_CPUS)
		return sched_tasks__deliver(own, &r->dec.tasks);

	record = sched_queue__add(&r->queue, cpu, sample->time);
	if (!record)
		return -ENOMEM;
	own->e.ctx = record->e.ctx;
	own->seq = record->seq;
	*record = *own;

	r->logs.cpu[cpu].redundant = false;
	if (r->src->scope.switches_only)
		sched_cpu_logs__add(&r->logs, &record->e);
	return 0;
}

/* It stands in for the PERF_RECORD_SWITCH that follows it. */
static int add_switch_out(struct reader *r, struct sched_payload *p)
{
	struct sched_event e = {};
	int err = sched_payload__decode(p, &e);
	struct sched_record own = {
		.e	= { .kind = SCHED_EV_SWITCH_OUT, .tid = p->sample->tid, .sleep = e.sleep },
		.pid	= p->sample->pid,
		.cookie	= p->cookie,
	};

	r->held |= p->cookie != 0;
	return err ?: add_own(r, p->sample, &own);
}

static int add_clock_sample(struct reader *r, struct sched_payload *p)
{
	const struct perf_sample *sample = p->sample;
	u32 cpu = r->src->scope.no_cpus ? 0 : sample->cpu;
	struct sched_record *record;
	int err;

	if (!p->machine || !is_time(sample->time) || cpu >= SCHED_MAX_CPUS ||
	    !sched_is_id(sample->pid) || !sched_is_id(sample->tid))
		return 0;
	record = sched_queue__add(&r->queue, cpu, sample->time);
	if (!record)
		return -ENOMEM;
	err = sched_payload__sample(p, &record->e);
	record->cookie = p->cookie;
	r->held |= p->cookie != 0;
	r->logs.cpu[cpu].redundant = false;
	return err;
}

static int add_span(struct reader *r, struct perf_sample *sample)
{
	struct sched_record own;
	int ret = r->src->spans ? sched_sample__span(r->src, sample, &own) : 0;

	return ret <= 0 ? ret : add_own(r, sample, &own);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine)
{
	struct reader *r = reader_of(tool);
	struct sched_payload p = { .dec = &r->dec, .sample = sample, .machine = machine };
	int err = r->layouts ? 0 : start(r);
	const struct sched_tracepoint *tp;
	struct sched_raw *raw;

	if (!err && sample->evsel == r->clock)
		return add_clock_sample(r, &p);
	p.layout = sample->evsel->priv;
	if (err || !p.layout)
		return err ?: add_span(r, sample);

	raw = &p.layout->raw;
	tp = &sched_tracepoints[raw->id];
	if (!is_time(sample->time))
		return refuse(r, tp->name, sample->time, "it has no valid timestamp");
	if (sample->cpu >= SCHED_MAX_CPUS)
		return refuse(r, tp->name, sample->time, SCHED_BAD_CPU);

	if (sched_raw__read(raw, sample->raw_data, sample->raw_data ? sample->raw_size : 0))
		err = -EINVAL;
	else if (is_quota(tp->kind))
		err = add_quota(r, &p);
	else if (r->src->scope.sleeps)
		err = add_switch_out(r, &p);
	else
		err = add_sample(r, &p);

	return raw->fields.bad ? refuse(r, tp->name, sample->time, raw->fields.bad) : err;
}
DEFINE_SAMPLE_OP(process_sample)

static int claim_sample(struct perf_session *session, union perf_event *event,
			u64 offset __maybe_unused, const char *path __maybe_unused)
{
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct reader *r = reader_of(session->tool);
	const struct sched_layout *layout;
	struct evsel *evsel;

	if (r->tool.ordered_events || cpumode != PERF_RECORD_MISC_KERNEL)
		return 0;

	evsel = evlist__event2evsel(session->evlist, event);
	layout = evsel ? evsel->priv : NULL;
	if (!layout || !layout->plain)
		return 0;

	stack_prefetch((void *)event + READ_AHEAD, event->header.size);
	/* The session has its own view of a CPU that the machine, or perf, cannot have. */
	if (!sched_plain__parse(evsel, event, &r->plain) || r->plain.cpu >= MAX_NR_CPUS ||
	    r->plain.cpu >= (u32)perf_session__env(session)->nr_cpus_avail)
		return 0;
	return process_sample(&r->tool, event, &r->plain, &session->machines.host) ?: 1;
}

static int process_deferred(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			    struct perf_sample *sample, struct machine *machine)
{
	struct reader *r = reader_of(tool);
	struct sched_chains *chains = &r->dec.chains;
	const struct sched_frames *user = NULL;
	int err;

	if (machine && chains->stacks)
		err = sched_chains__whole(chains, machine, sample,
					  sched_tasks__generation(&r->dec.tasks, sample->pid),
					  &user);
	else if (machine && r->src->own_names && (chains->names.flags & NAMES_USER))
		err = sched_chains__own(chains, machine, sample, &user);
	else
		return 0;
	return err ?: sched_deferred__add(&r->deferred, sample->deferred_cookie, user);
}
DEFINE_SAMPLE_OP(process_deferred)

/* Whoever refuses an event explains why. */
static int delivered(struct reader *r, int err)
{
	r->explained |= err != 0;
	return err;
}

static int process_lost(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *r = reader_of(tool);
	int err = r->layouts ? 0 : start(r);

	if (err)
		return err;
	if (r->src->scope.no_cpus)
		return delivered(r, sched_cpu_logs__lost_somewhere(&r->logs, sample->time,
								   event->lost.lost));
	if (sample->cpu >= SCHED_MAX_CPUS)
		return refuse(r, "LOST", sample->time, SCHED_BAD_CPU);

	/* The call that the next probe confirms may be among them. */
	memset(r->dec.quotas.calls[sample->cpu], 0, sizeof(r->dec.quotas.calls[0]));
	return delivered(r, sched_cpu_logs__lost(&r->logs, sample->cpu, sample->time,
						 event->lost.lost));
}

static int process_lost_samples(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *r = reader_of(tool);
	struct perf_sample_id *sid = evlist__id2sid(r->session->evlist, sample->id);

	if (event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)
		return 0;

	r->logs.lost_in_all += event->lost_samples.lost;
	if (sid && sid->cpu.cpu >= 0 && sid->cpu.cpu < SCHED_MAX_CPUS)
		r->logs.cpu[sid->cpu.cpu].lost_in_all += event->lost_samples.lost;
	return 0;
}

static int deliver_record(struct sched_record *record, void *arg)
{
	struct sched_event *e = &record->e;
	struct reader *r = arg;

	if (is_quota(e->kind)) {
		int ret = sched_quotas__place(&r->dec.quotas, record);

		return ret <= 0 ? ret : sched_source__deliver(r->src, e);
	}
	if (record->cookie &&
	    sched_deferred__join(&r->deferred, r->src, record->cookie,
				 e->kind == SCHED_EV_SAMPLE ? &e->sample.frames :
				 e->kind == SCHED_EV_WAKEUP ? &e->wakeup.frames : &e->sleep.frames))
		return -ENOMEM;
	return sched_tasks__deliver(record, &r->dec.tasks);
}

static int deliver(struct sched_record *record, void *arg)
{
	int err = deliver_record(record, arg);

	sched_event__put_object(&record->e);
	return err;
}

static int flush(struct reader *r, u64 until)
{
	int err = sched_cpu_logs__round(&r->logs, &until) ?:
		  sched_queue__flush(&r->queue, until, deliver, r);

	return delivered(r, err);
}

/*
 * All buffers have been drained since the last round, so nothing older can follow,
 * but for a sample that a stalled CPU was still writing. Two rounds can pass in the
 * meantime only if they are short, and then it costs little to wait for it.
 */
static int process_round(const struct perf_tool *tool, union perf_event *event,
			 struct ordered_events *oe)
{
	struct reader *r = reader_of(tool);
	int err = tool->ordered_events ? perf_event__process_finished_round(tool, event, oe) : 0;
	u64 until = r->last_round;

	if (r->queue.seq - r->round_seq < SHORT_ROUND)
		until -= min_t(u64, until, MAX_STALL);
	if (!err && !r->held)
		err = flush(r, until);
	r->round_seq = r->queue.seq;
	r->last_round = r->queue.latest;
	return err;
}

static int process_switch(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	bool preempted = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	struct sched_record own = { .e.tid = sample->tid, .pid = sample->pid };
	struct reader *r = reader_of(tool);
	int err = r->layouts ? 0 : start(r);

	if (err || !r->src->scope.switches_only)
		return err;
	if (!is_time(sample->time))
		return refuse(r, "SWITCH", sample->time, "it has no valid timestamp");
	if (sample->cpu >= SCHED_MAX_CPUS && !r->src->scope.no_cpus)
		return refuse(r, "SWITCH", sample->time, SCHED_BAD_CPU);

	own.e.kind = SCHED_EV_SWITCH_IN;
	if (event->header.misc & PERF_RECORD_MISC_SWITCH_OUT) {
		own.e.kind = SCHED_EV_SWITCH_OUT;
		own.e.sleep.state = preempted ? 'R' : 'S';
		own.e.sleep.preempted = preempted;
	}
	r->nr_switches++;
	return add_own(r, sample, &own);
}

static int process_comm(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	size_t offset = offsetof(struct perf_record_comm, comm);
	struct sched_record own = { .e.kind = SCHED_EV_RENAME };
	struct reader *r = reader_of(tool);

	if (event->header.size <= offset)
		return 0;

	own.pid = event->comm.pid;
	own.e.tid = event->comm.tid;
	own.e.current.ns_tid = sample->tid;
	own.e.exec = event->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	sched_name__set(&own.e.name, event->comm.comm,
			strnlen(event->comm.comm, event->header.size - offset));
	if (r->maps && perf_event__process_comm(tool, event, sample, machine))
		return -EINVAL;
	return add_own(r, sample, &own);
}

static int process_fork_or_exit(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine)
{
	bool fork = event->header.type == PERF_RECORD_FORK;
	struct sched_record own = { .e.kind = fork ? SCHED_EV_FORK : SCHED_EV_EXIT };
	struct reader *r = reader_of(tool);
	int err = 0;

	if (event->header.size < sizeof(event->fork))
		return 0;

	own.pid = event->fork.pid;
	own.e.tid = event->fork.tid;
	own.e.current.ns_pid = event->fork.ppid;
	own.e.current.ns_tid = event->fork.ptid;
	if (r->maps && fork)
		err = sched_tasks__maps_changed(&r->dec.tasks, own.pid) ?:
		      perf_event__process_fork(tool, event, sample, machine);
	else if (r->maps)
		err = perf_event__process_exit(tool, event, sample, machine);
	return err ?: add_own(r, sample, &own);
}

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct reader *r = reader_of(tool);
	int err;

	if (names_reader__replaces(&r->dec.chains.names, event))
		return 0;
	if (sample->cpumode != PERF_RECORD_MISC_KERNEL) {
		if (!r->maps)
			return 0;
		if (sched_tasks__maps_changed(&r->dec.tasks, event->mmap.pid))
			return -ENOMEM;
	}

	if (event->header.type == PERF_RECORD_MMAP)
		err = perf_event__process_mmap(tool, event, sample, machine);
	else
		err = perf_event__process_mmap2(tool, event, sample, machine);
	return err ?: names_reader__mapped(&r->dec.chains.names, event);
}

static int process_event_update(const struct perf_tool *tool, union perf_event *event,
				struct evlist **evlist)
{
	struct reader *r = reader_of(tool);

	return sched_scope__process_update(tool, event, evlist) ?:
	       delivered(r, sched_hang__decode(&r->src->hang, event)) ?:
	       delivered(r, names_reader__process(&r->dec.chains.names, event));
}

static int process_cgroup(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample __maybe_unused,
			  struct machine *machine __maybe_unused)
{
	size_t offset = offsetof(struct perf_record_cgroup, path);
	struct sched_event e = { .kind = SCHED_EV_CGROUP };
	struct reader *r = reader_of(tool);
	int err = r->layouts ? 0 : start(r);

	if (err || event->header.size <= offset)
		return err;

	e.cgroup = event->cgroup.id;
	e.path = sched_source__intern(r->src, event->cgroup.path, event->header.size - offset);
	return e.path ? delivered(r, sched_source__deliver(r->src, &e)) : -ENOMEM;
}

static int process_thread_map(const struct perf_tool *tool,
			      struct perf_session *session __maybe_unused, union perf_event *event)
{
	struct perf_record_thread_map *map = &event->thread_map;

	/* A system-wide recording has the one thread -1. */
	if (event->header.size >= sizeof(*map) + sizeof(map->entries[0]) && map->nr)
		reader_of(tool)->some_tasks |= (int)map->entries[0].pid != -1;
	return 0;
}
DEFINE_SESSION_OP(process_thread_map)

static int process_feature(const struct perf_tool *tool, struct perf_session *session,
			   union perf_event *event)
{
	/* The last one only marks the end. */
	if (event->feat.feat_id >= HEADER_LAST_FEATURE || event->header.size == sizeof(event->feat))
		return 0;
	return perf_event__process_feature(tool, session, event);
}
DEFINE_SESSION_OP(process_feature)

static void init_tool(struct perf_tool *tool, bool maps)
{
	/* User addresses have to be resolved in step with the changes to their maps. */
	perf_tool__init(tool, /*ordered_events=*/maps);
	tool->ordering_requires_timestamps = true;
	tool->merge_deferred_callchains = false;
	tool->sample		= TOOL_OP(process_sample);
	tool->claim_sample	= maps ? NULL : claim_sample;
	tool->callchain_deferred = TOOL_OP(process_deferred);
	tool->context_switch	= process_switch;
	tool->finished_round	= process_round;
	tool->lost		= process_lost;
	tool->lost_samples	= process_lost_samples;
	tool->comm		= process_comm;
	tool->fork		= process_fork_or_exit;
	tool->exit		= process_fork_or_exit;
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->cgroup		= process_cgroup;
	tool->thread_map	= TOOL_OP(process_thread_map);
	tool->event_update	= process_event_update;
	tool->attr		= perf_event__process_attr;
	tool->tracing_data	= perf_event__process_tracing_data;
	tool->build_id		= perf_event__process_build_id;
	tool->feature		= TOOL_OP(process_feature);
	tool->id_index		= perf_event__process_id_index;
}

static int finish(struct reader *r)
{
	int err;

	if (!r->nr_switches && !(r->src->scope.switches_only && r->queue.latest)) {
		pr_err("The recording has no sched_switch events. Make one with 'perf sched record --waits',\n"
		       "and without -p or -t: those record nothing of a task that stays asleep.\n");
		r->explained = true;
		return -ENODATA;
	}

	err = delivered(r, sched_cpu_logs__finish(&r->logs)) ?: flush(r, UINT64_MAX);
	r->src->unnamed = sched_chains__unnamed(&r->dec.chains);
	if (!err && !r->src->quiet && (!r->src->scope.switches_only || r->src->scope.sleeps)) {
		if (r->src->scope.wakeups && !r->src->scope.wakers)
			pr_warning(SCHED_ONLY_WAKEUP);
		sched_chains__warn(&r->dec.chains);
		sched_quotas__warn(&r->dec.quotas);
	}
	return err;
}

static int read_session(struct reader *r)
{
	struct evsel *evsel;
	int err;

	/* Some runtimes' locks show only in frames, which are worth unwinding for that. */
	if (r->src->own_names && r->session->evlist &&
	    evlist__combined_sample_type(r->session->evlist) & PERF_SAMPLE_STACK_USER) {
		r->dec.unwinds_futexes = true;
		r->maps = true;
		init_tool(&r->tool, r->maps);
	}
	if (r->src->frames || r->src->waker_frames || r->dec.unwinds_futexes) {
		symbol_conf.use_callchain = true;
		/* Makes threads ready to unwind, should the samples have stacks. */
		dwarf_callchain_users = true;
	}
	if (symbol__init(perf_session__env(r->session)) < 0)
		return -EINVAL;
	err = names_reader__init(&r->dec.chains.names, r->session) ?:
	      sched_hang__read_file(&r->src->hang, r->session);
	if (err)
		return err;

	/* After buffers that overwrite come the kernel's maps, so samples must wait. */
	if (r->session->evlist) {
		evlist__for_each_entry(r->session->evlist, evsel)
			r->tool.ordered_events |= evsel->core.attr.write_backward;
	}

	/* Where the recording does not name them, samples are named from the maps. */
	if (r->src->samples && !(r->dec.chains.names.flags & NAMES_USER) && r->session->evlist &&
	    sched_samples__clock(r->session->evlist)) {
		r->maps = true;
		r->tool.ordered_events = true;
	}

	err = perf_session__process_events(r->session) ?: finish(r);

	if (r->session->evlist) {
		evlist__for_each_entry(r->session->evlist, evsel)
			evsel->priv = NULL;
	}
	if (err && err != -ENOMEM && !r->explained)
		pr_err("Failed to process the recording.\n");
	return err;
}

static int perf_data_read(struct sched_source *src)
{
	struct perf_data data = {
		.path	= src->path,
		.mode	= PERF_DATA_MODE_READ,
		.force	= src->force,
	};
	struct reader *r = zalloc(sizeof(*r));
	int err;

	if (!r)
		return -ENOMEM;
	src->priv = r;
	r->src = src;
	r->logs.src = src;
	r->dec.src = src;
	r->maps = src->frames || src->waker_frames || src->futex_names;
	sched_tasks__init(&r->dec.tasks, src);
	sched_quotas__init(&r->dec.quotas);
	init_tool(&r->tool, r->maps);

	/* perf takes "-" for a pipe. A pipe cannot be opened twice, even if it has a name. */
	if (!src->fd && S_ISREG(src->file.st_mode) && !lseek(src->fd, 0, SEEK_CUR) &&
	    !access("/proc/self/fd/0", R_OK)) {
		data.path = "/proc/self/fd/0";
		data.force = true;
	} else if (S_ISFIFO(src->file.st_mode) || !src->fd) {
		data.path = "-";
		data.file.fd = fcntl(src->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	}

	r->session = perf_session__new(&data, &r->tool);
	if (IS_ERR(r->session)) {
		err = PTR_ERR(r->session);
	} else {
		fstat(perf_data__fd(&data), &src->file);
		sched_chains__init(&r->dec.chains, src);
		err = read_session(r);
		sched_chains__exit(&r->dec.chains);
		perf_session__delete(r->session);
	}

	r->plain.evsel = NULL;	/* it holds no reference */
	perf_sample__exit(&r->plain);
	sched_queue__exit(&r->queue);
	sched_deferred__exit(&r->deferred);
	sched_quotas__exit(&r->dec.quotas);
	free(r->layouts);
	return err;
}

static void perf_data_exit(struct sched_source *src)
{
	struct reader *r = src->priv;

	if (r)
		sched_tasks__exit(&r->dec.tasks);
	zfree(&src->priv);
}

static bool perf_data_task(const struct sched_source *src, int tid, struct sched_task_info *info)
{
	struct reader *r = src->priv;

	return sched_tasks__info(&r->dec.tasks, tid, info);
}

static const char *perf_data_process_name(const struct sched_source *src, int pid, int ns_pid)
{
	struct reader *r = src->priv;

	return sched_tasks__name(&r->dec.tasks, src->pid_ns ? ns_pid : pid);
}

static bool perf_data_matches(const char *head, size_t len)
{
	u64 magic = 0;

	memcpy(&magic, head, min(len, sizeof(magic)));
	return is_perf_magic(magic);
}

const struct sched_format sched_format_perf_data = {
	.matches	= perf_data_matches,
	.read		= perf_data_read,
	.task		= perf_data_task,
	.process_name	= perf_data_process_name,
	.exit		= perf_data_exit,
};
