// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "sample.h"
#include "sched-coverage.h"
#include "sched-threads.h"

/* PERF_RECORD_ID_INDEX says for which CPUs and tasks an event was opened. */
static void find_targets(struct sched_coverage *cov, struct evsel *evsel)
{
	bool indexed = false;
	int nr_watched = 0;

	for (u32 i = 0; i < evsel->core.ids; i++) {
		struct perf_sample_id *sid = evlist__id2sid(evsel->evlist, evsel->core.id[i]);

		if (!sid || !sid->tid)
			continue;

		indexed = true;
		if (sid->tid != -1)
			cov->per_task = true;
		else if ((u32)sid->cpu.cpu < SCHED_COVERAGE_MAX_CPUS)
			cov->cpus[sid->cpu.cpu].watched = true;
	}

	for (int cpu = 0; cpu < SCHED_COVERAGE_MAX_CPUS; cpu++) {
		cov->cpus[cpu].watched |= !indexed;
		nr_watched += cov->cpus[cpu].watched;
	}
	cov->some_cpus = !cov->per_task && nr_watched < evsel__env(evsel)->nr_cpus_online;
}

static void start(struct sched_coverage *cov, struct evlist *evlist)
{
	struct evsel *switches = evlist__find_tracepoint_by_name(evlist, "sched:sched_switch");

	cov->started = true;
	cov->has_runtime = evlist__find_tracepoint_by_name(evlist, "sched:sched_stat_runtime");
	cov->has_wakeups = evlist__find_tracepoint_by_name(evlist, "sched:sched_waking") ||
			   evlist__find_tracepoint_by_name(evlist, "sched:sched_wakeup");
	if (switches)
		find_targets(cov, switches);
}

void sched_coverage__lost(struct sched_coverage *cov, struct perf_sample *sample)
{
	cov->lost_at = sample->time;
	if (sample->cpu < SCHED_COVERAGE_MAX_CPUS) {
		cov->cpus[sample->cpu].switched_at = 0;
		cov->cpus[sample->cpu].broken = true;
	}
}

void sched_coverage__sample(struct sched_coverage *cov, struct evsel *evsel,
			    struct perf_sample *sample)
{
	struct sched_cpu_chain *chain = &cov->cpus[sample->cpu];

	if (!cov->started)
		start(cov, evsel->evlist);

	/* The kernel reports a loss right before the next sample that fits. */
	if (cov->nr_lost != evsel->evlist->stats.total_lost) {
		cov->nr_lost = evsel->evlist->stats.total_lost;
		sched_coverage__lost(cov, sample);
	}

	if (!chain->saw_task)
		chain->saw_task = evsel__intval_common(evsel, sample, "common_pid");
}

u64 sched_coverage__switch(struct sched_coverage *cov, struct sched_threads *threads,
			   struct evsel *evsel, struct perf_sample *sample)
{
	struct sched_cpu_chain *chain = &cov->cpus[sample->cpu];
	pid_t prev = evsel__intval(evsel, sample, "prev_pid");
	u64 since = chain->switched_at;
	bool follows = chain->tid == prev ||
		       (!cov->per_task && sched_threads__traded_ids(threads, chain->tid, prev));

	cov->nr_switches++;
	if (since && (!follows || since > sample->time)) {
		cov->nr_breaks++;
		chain->broken = true;
		since = 0;
	}

	chain->switched_at = sample->time;
	chain->tid = evsel__intval(evsel, sample, "next_pid");
	chain->saw_task = true;
	if (!prev || !chain->tid)
		chain->saw_idle = true;
	return since;
}

void sched_trail__switch_out(struct sched_trail *trail)
{
	trail->switched_out = true;
	trail->running = false;
	trail->woken = false;
}

void sched_trail__switch_in(struct sched_trail *trail, u64 time)
{
	if (trail->running)
		trail->broken_at = time;
	trail->running = true;
	trail->woken = false;
}

void sched_trail__wakeup(struct sched_trail *trail, const struct sched_coverage *cov, u64 time)
{
	/* A task can be woken any number of times before it gets to block. */
	if (trail->running)
		return;

	/* If both the waker and the wakee are followed, each records the wakeup. */
	if (trail->woken && !cov->per_task)
		trail->broken_at = time;
	trail->woken = true;
}

bool sched_coverage__whole_since(const struct sched_coverage *cov,
				 const struct sched_trail *trail, u64 time)
{
	/* Its wait may have begun unseen, or it is not a task that is followed. */
	if (sched_coverage__partial(cov) && !trail->switched_out)
		return false;

	return time >= trail->broken_at && time >= cov->lost_at;
}

static const struct sched_cpu_chain *whole_chain(const struct sched_coverage *cov, int cpu)
{
	if (cpu >= SCHED_COVERAGE_MAX_CPUS || !cov->cpus[cpu].watched || cov->cpus[cpu].broken)
		return NULL;

	return &cov->cpus[cpu];
}

bool sched_coverage__always_idle(const struct sched_coverage *cov, int cpu)
{
	const struct sched_cpu_chain *chain = whole_chain(cov, cpu);

	/* A task that has a CPU to itself shows only in sched_stat_runtime. */
	return chain && cov->has_runtime && !chain->saw_task;
}

bool sched_coverage__never_idle(const struct sched_coverage *cov, int cpu)
{
	const struct sched_cpu_chain *chain = whole_chain(cov, cpu);

	return chain && chain->switched_at && !chain->saw_idle;
}

void sched_coverage__warn(const struct sched_coverage *cov)
{
	if (cov->per_task) {
		pr_warning("Warning: only some tasks were recorded, so most switches to them are missing.\n"
			   "Times that depend on those are left out, or shown as 0.\n"
			   "Record with -a, as 'perf sched record' does.\n");
	} else if (cov->lost_at) {
		pr_warning("Warning: events were lost.  Times that span a loss are left out, or shown as 0.\n"
			   "Record with a larger buffer (-m).\n");
	} else if (cov->nr_breaks) {
		pr_warning("Warning: %" PRIu64 " switches do not follow from the one before.\n"
			   "Times that depend on a missing switch are left out, or shown as 0.\n"
			   "Record with -a and without a filter, as 'perf sched record' does.\n",
			   cov->nr_breaks);
	}

	if (cov->some_cpus) {
		pr_warning("Warning: only some CPUs were recorded, so a wait may include runs on the others.\n"
			   "Record without -C, unless the tasks are bound to those CPUs.\n");
	}

	if (!cov->has_wakeups) {
		pr_warning("Warning: wakeups were not recorded, so delays cover preemption only.\n"
			   "Record sched:sched_waking too, as 'perf sched record' does.\n");
	}
}
