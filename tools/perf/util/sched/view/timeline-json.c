// SPDX-License-Identifier: GPL-2.0
/* perf sched timeline: Trace Event JSON, for Perfetto and chrome://tracing. */
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "culprit.h"
#include "timeline.h"

/* Viewers keep one track an id, so later holders of an id get one above all real ones. */
#define SPARE_IDS	10000000

/* A thread's spans have a track of their own, as they cut across its states. */
#define SPANS_ID	1000000000

/* The processes of the tracks that are no thread's. Their tracks are numbered from there. */
#define CPUS_ID		2000000000
#define PATH_ID		2100000000

/* Viewers read microseconds as doubles. From here on, that can cost a nanosecond. */
#define MAX_EXACT_NS	(1ULL << 51)

struct trace {
	struct sched_timeline *tl;
	struct sched_json json;
	u64 origin;
	u64 nr_flows;
};

struct track {
	size_t pid;
	size_t tid;
};

static size_t track_tid(const struct sched_thread *t)
{
	return t->recycled ? SPARE_IDS + t->serial : (size_t)t->tid;
}

static size_t track_pid(const struct sched_process *p)
{
	const struct sched_thread *first = p->first;

	if (p->pid < 0 || first->tid == p->pid)
		return track_tid(first);
	return p->recycled ? SPARE_IDS + first->serial : (size_t)p->pid;
}

static struct track track_of(const struct sched_thread *t)
{
	const struct sched_totals *totals = t->priv;

	return (struct track){ track_pid(totals->process), track_tid(t) };
}

static struct track track_of_cpu(int cpu)
{
	return (struct track){ CPUS_ID, CPUS_ID + 1 + cpu };
}

static void begin_event(struct sched_json *json, const char *phase, struct track track)
{
	sched_json__break(json, "\n");
	sched_json__open(json, NULL, '{');
	sched_json__string(json, "ph", phase);
	sched_json__number(json, "pid", track.pid);
	if (track.tid)
		sched_json__number(json, "tid", track.tid);
}

static void end_args(struct sched_json *json)
{
	sched_json__close(json, '}');
	sched_json__close(json, '}');
}

static void put_time(struct sched_json *json, const char *key, u64 ns)
{
	sched_json__printf(json, key, "%" PRIu64 ".%03u", (u64)(ns / NSEC_PER_USEC),
			   (unsigned int)(ns % NSEC_PER_USEC));
}

/* These two leave the event's arguments open. @color may be NULL. */
static void begin_slice(struct trace *trace, struct track track, u64 start, u64 end,
			const char *category, const char *name, const char *color)
{
	struct sched_json *json = &trace->json;

	begin_event(json, "X", track);
	put_time(json, "ts", start - trace->origin);
	put_time(json, "dur", end - start);
	sched_json__string(json, "cat", category);
	sched_json__string(json, "name", name);
	sched_json__optional(json, "cname", color);
	sched_json__open(json, "args", '{');
}

static void begin_metadata(struct sched_json *json, struct track track, const char *name)
{
	begin_event(json, "M", track);
	sched_json__string(json, "name", name);
	sched_json__open(json, "args", '{');
}

/* @id goes after the name, unless it is -1. */
static void put_name(struct sched_json *json, bool process, struct track track, const char *name,
		     int id, long index)
{
	char label[SCHED_COMM_LEN + 16];

	snprintf(label, sizeof(label), "%s (%d)", name, id);
	begin_metadata(json, track, process ? "process_name" : "thread_name");
	sched_json__string(json, "name", id < 0 ? name : label);
	end_args(json);

	begin_metadata(json, track, process ? "process_sort_index" : "thread_sort_index");
	sched_json__int(json, "sort_index", index);
	end_args(json);
}

static void put_flow(struct trace *trace, bool start, const struct sched_thread *t, u64 time)
{
	struct sched_json *json = &trace->json;

	begin_event(json, start ? "s" : "f", track_of(t));
	put_time(json, "ts", time - trace->origin);
	sched_json__string(json, "cat", "wakeup");
	sched_json__string(json, "name", "wakeup");
	sched_json__number(json, "id", trace->nr_flows);
	sched_json__optional(json, "bp", start ? NULL : "e");
	sched_json__close(json, '}');
}

static void put_culprit(struct sched_json *json, const struct sched_culprit *who, bool waker)
{
	char buf[SCHED_LABEL_LEN];

	sched_json__int(json, waker ? "waker_tid" : "preemptor_tid", who->tid);
	sched_json__string(json, waker ? "waker" : "preemptor", who->comm ?: "[several]");
	if (!who->tid)
		sched_json__string(json, "waker_kind", sched_waker_kind__name(who->kind));
	if (waker)
		return;

	sched_json__number(json, "preemptor_ns", who->ns);
	if (sched_cgroup__is_telling(who->cgroup))
		sched_json__string(json, "preemptor_cgroup", sched_cgroup__label(who->cgroup, buf));
}

static void put_interval(struct trace *trace, const struct sched_interval *bar,
			 const struct sched_verdict *by)
{
	/* The names that chrome://tracing has for green, yellow, dark red and grey. */
	static const char * const colors[SCHED_NR_STATES] = {
		[SCHED_RUNNING]		= "good",
		[SCHED_RUNNABLE]	= "yellow",
		[SCHED_BLOCKED]		= "terrible",
		[SCHED_UNKNOWN]		= "grey",
	};
	const struct sched_thread *waker = sched_timeline__arrow(trace->tl, bar);
	const char *state = sched_state__name(bar->state), *name = state;
	bool throttled = by->delay == SCHED_DELAY_THROTTLED;
	struct sched_json *json = &trace->json;
	char buf[SCHED_LABEL_LEN];

	if (bar->state == SCHED_BLOCKED)
		name = sched_cause__name(bar->cause);
	else if (throttled)
		name = sched_delay__name(by->delay);

	begin_slice(trace, track_of(bar->thread), bar->start, bar->end, state, name,
		    throttled ? "generic_work" : colors[bar->state]);
	sched_json__int(json, "cpu", bar->cpu);
	if (bar->comm != bar->thread->comm)
		sched_json__string(json, "comm", bar->comm);
	if (bar->state == SCHED_UNKNOWN)
		sched_json__string(json, "why", sched_doubt__name(bar->doubt));
	if (bar->state == SCHED_RUNNABLE)
		sched_json__string(json, "why", sched_delay__name(by->delay));
	sched_json__optional(json, "function", bar->func);
	sched_json__object(json, bar);
	if (by->quota)
		sched_json__string(json, "throttled_by", sched_cgroup__label(by->quota, buf));
	if (by->who.ns)
		put_culprit(json, &by->who, bar->state != SCHED_RUNNABLE);
	end_args(json);

	if (waker) {
		trace->nr_flows++;
		put_flow(trace, /*start=*/true, waker, bar->woken);
		put_flow(trace, /*start=*/false, bar->thread, bar->start);
	}
}

static void put_bar(const struct sched_interval *bar, const struct sched_verdict *by, void *arg)
{
	struct trace *trace = arg;

	if (by) {
		put_interval(trace, bar, by);
	} else if (bar->thread) {
		begin_slice(trace, track_of_cpu(bar->cpu), bar->start, bar->end, "cpu", bar->comm,
			    NULL);
		sched_json__int(&trace->json, "tid", bar->thread->tid);
		end_args(&trace->json);
	}
}

static void put_cpu_names(const struct sched_timeline *tl, struct sched_json *json)
{
	char name[16];

	put_name(json, /*process=*/true, (struct track){ CPUS_ID, CPUS_ID }, "CPUs", -1, -1);
	for (int cpu = 0; cpu < tl->sum->rec->store.nr_cpus; cpu++) {
		snprintf(name, sizeof(name), "CPU %d", cpu);
		if (tl->cpus[cpu].nr_turns)
			put_name(json, /*process=*/false, track_of_cpu(cpu), name, -1, cpu);
	}
}

static void put_thread_names(const struct sched_summary *sum, struct sched_json *json)
{
	for (size_t i = 0; i < sum->nr_processes; i++) {
		const struct sched_process *p = &sum->processes[i];

		put_name(json, /*process=*/true, track_of(p->first), p->name,
			 track_pid(p) == (size_t)p->pid ? -1 : p->pid, i);
		for (size_t j = 0; j < p->nr_threads; j++) {
			const struct sched_thread *t = p->threads[j]->thread;

			put_name(json, /*process=*/false, track_of(t), t->comm,
				 t->recycled ? t->tid : -1, j);
		}
	}
}

/* A path that begins before the last one ended gets another track. */
static void put_paths(struct trace *trace)
{
	const struct sched_timeline *tl = trace->tl;
	struct track track = { PATH_ID, PATH_ID };
	struct sched_json *json = &trace->json;

	if (tl->nr_steps)
		put_name(json, /*process=*/true, track, "Why", -1, -2);

	for (size_t i = 0; i < tl->nr_steps; i++) {
		const struct sched_step *step = &tl->steps[i];

		if (!i || step->start < step[-1].end) {
			track.tid++;
			put_name(json, /*process=*/false, track, "path", -1, track.tid - PATH_ID);
		}
		begin_slice(trace, track, step->start, step->end, "path", step->thread->comm, NULL);
		sched_json__int(json, "tid", step->thread->tid);
		end_args(json);
	}
}

static void put_async(struct trace *trace, const char *phase, struct track track, u64 time,
		      const struct sched_span *span)
{
	struct sched_json *json = &trace->json;

	begin_event(json, phase, track);
	put_time(json, "ts", time - trace->origin);
	sched_json__string(json, "cat", "span");
	sched_json__string(json, "name", span->name);
	sched_json__number(json, "id", span - trace->tl->sum->rec->store.spans);
	sched_json__close(json, '}');
}

/* The slices of a track must nest. Viewers find other room for those that are asynchronous. */
static void put_spans(struct trace *trace)
{
	const struct sched_store *store = &trace->tl->sum->rec->store;
	const struct sched_thread *last = NULL;
	u64 ends[SCHED_MAX_OPEN_SPANS];
	char name[SCHED_COMM_LEN + 8];
	size_t depth = 0;

	for (size_t i = 0; i < store->nr_spans && !ferror(trace->json.out); i++) {
		const struct sched_span *span = &store->spans[i];
		struct sched_period part;
		const struct sched_thread *t = sched_timeline__span(trace->tl, span, &part);
		struct track track;

		if (!t)
			continue;
		track = (struct track){ track_of(t).pid, SPANS_ID + track_tid(t) };
		if (t != last) {
			snprintf(name, sizeof(name), "%s spans", t->comm);
			put_name(&trace->json, /*process=*/false, track, name, t->tid, -1);
			last = t;
			depth = 0;
		}

		while (depth && ends[depth - 1] <= part.start)
			depth--;
		if (depth == ARRAY_SIZE(ends) || (depth && ends[depth - 1] < part.end)) {
			put_async(trace, "b", track, part.start, span);
			put_async(trace, "e", track, part.end, span);
			continue;
		}
		ends[depth++] = part.end;
		begin_slice(trace, track, part.start, part.end, "span", span->name, NULL);
		sched_json__int(&trace->json, "tid", t->tid);
		end_args(&trace->json);
	}
}

int sched_timeline__json(struct sched_timeline *tl, FILE *out)
{
	struct trace trace = { .tl = tl, .json = { .out = out, .tight = true } };
	const struct sched_summary *sum = tl->sum;
	struct sched_json *json = &trace.json;
	int err;

	if (sum->end >= MAX_EXACT_NS) {
		trace.origin = sum->start - sum->start % NSEC_PER_SEC;
		pr_info("Times count from %" PRIu64 " s, as viewers would round larger ones.\n",
			(u64)(trace.origin / NSEC_PER_SEC));
	}

	sched_json__open(json, NULL, '{');
	sched_json__open(json, "traceEvents", '[');
	begin_metadata(json, (struct track){ track_pid(&sum->processes[0]), 0 }, "num_cpus");
	sched_json__int(json, "number", sum->rec->src.nr_cpus);
	end_args(json);

	put_thread_names(sum, json);
	put_cpu_names(tl, json);
	put_paths(&trace);
	put_spans(&trace);
	err = sched_timeline__draw(tl, out, put_bar, &trace);

	sched_json__break(json, "\n");
	sched_json__close(json, ']');
	sched_json__open(json, "otherData", '{');
	sched_json__number(json, "origin_s", trace.origin / NSEC_PER_SEC);
	sched_json__close(json, '}');
	sched_json__end(json);
	return err;
}
