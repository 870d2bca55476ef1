// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "util/compat.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "tids.h"
#include "seen.h"

int sched_seen__lost(struct sched_seen *seen, struct perf_sample *sample)
{
	struct sched_gap gap = { .to = sample->time };

	if (sample->cpu < SCHED_SEEN_MAX_CPUS) {
		gap.from = seen->cpus[sample->cpu].switched_at;
		seen->cpus[sample->cpu].switched_at = 0;
		seen->cpus[sample->cpu].broken = true;
	}
	return sched_coverage__add_gap(&seen->coverage, gap);
}

int sched_seen__sample(struct sched_seen *seen, struct perf_sample *sample)
{
	struct sched_cpu_chain *chain = &seen->cpus[sample->cpu];
	struct evlist *evlist = sample->evsel->evlist;

	if (!seen->started)
		sched_scope__of_evlist(&seen->coverage.scope, evlist);
	seen->started = true;

	if (!chain->saw_task)
		chain->saw_task = perf_sample__intval_common(sample, "common_pid");

	/* The kernel reports a loss right before the next sample that fits. */
	if (seen->coverage.lost == evlist__stats(evlist)->total_lost)
		return 0;
	seen->coverage.lost = evlist__stats(evlist)->total_lost;
	return sched_seen__lost(seen, sample);
}

u64 sched_seen__switch(struct sched_seen *seen, struct sched_tids *tids,
		       struct perf_sample *sample)
{
	struct sched_cpu_chain *chain = &seen->cpus[sample->cpu];
	pid_t prev = perf_sample__intval(sample, "prev_pid");
	u64 since = chain->switched_at;
	bool follows = chain->tid == prev ||
		       (!seen->coverage.scope.some_tasks &&
			sched_tids__traded_ids(tids, chain->tid, prev));

	seen->nr_switches++;
	if (since && (!follows || since > sample->time)) {
		seen->coverage.breaks++;
		chain->broken = true;
		since = 0;
	}

	chain->switched_at = sample->time;
	chain->tid = perf_sample__intval(sample, "next_pid");
	chain->saw_task = true;
	if (!prev || !chain->tid)
		chain->saw_idle = true;
	return since;
}

void sched_thread_seen__switch_out(struct sched_thread_seen *thread)
{
	thread->switched_out = true;
	thread->running = false;
	thread->woken = false;
}

void sched_thread_seen__switch_in(struct sched_thread_seen *thread, u64 time)
{
	if (thread->running)
		thread->broken_at = time;
	thread->running = true;
	thread->woken = false;
}

void sched_thread_seen__wakeup(struct sched_thread_seen *thread, const struct sched_seen *seen,
			       u64 time)
{
	/* A task can be woken any number of times before it gets to block. */
	if (thread->running)
		return;

	/* If both the waker and the wakee are followed, each records the wakeup. */
	if (thread->woken && !seen->coverage.scope.some_tasks)
		thread->broken_at = time;
	thread->woken = true;
}

bool sched_seen__whole_since(const struct sched_seen *seen,
			     const struct sched_thread_seen *thread, u64 time)
{
	/* Its wait may have begun unseen, or it is not a task that is followed. */
	if (sched_seen__partial(seen) && !thread->switched_out)
		return false;

	return time >= thread->broken_at && sched_coverage__whole_since(&seen->coverage, time);
}

static const struct sched_cpu_chain *whole_chain(const struct sched_seen *seen, int cpu)
{
	if (cpu >= SCHED_SEEN_MAX_CPUS || seen->coverage.scope.some_tasks ||
	    !sched_coverage__has_cpu(&seen->coverage, cpu) || seen->cpus[cpu].broken)
		return NULL;

	return &seen->cpus[cpu];
}

bool sched_seen__always_idle(const struct sched_seen *seen, int cpu)
{
	const struct sched_cpu_chain *chain = whole_chain(seen, cpu);

	/* A task that has a CPU to itself shows only in sched_stat_runtime. */
	return chain && seen->coverage.scope.runtime && !chain->saw_task;
}

bool sched_seen__never_idle(const struct sched_seen *seen, int cpu)
{
	const struct sched_cpu_chain *chain = whole_chain(seen, cpu);

	return chain && chain->switched_at && !chain->saw_idle;
}

void sched_seen__warn(const struct sched_seen *seen)
{
	if (seen->coverage.scope.some_tasks) {
		pr_warning("Warning: only some tasks were recorded, so most switches to them are missing.\n"
			   "Times that depend on those are left out, or shown as 0.\n"
			   "Record with -a%s, as 'perf sched record' does.\n",
			   seen->coverage.scope.some_cgroups ? " and without -G" : "");
	} else if (seen->coverage.nr_gaps) {
		pr_warning("Warning: events were lost.  Times that span a loss are left out, or shown as 0.\n"
			   "Record with a larger buffer (-m).\n");
	} else if (seen->coverage.breaks) {
		pr_warning("Warning: %" PRIu64 " switches do not follow from the one before.\n"
			   "Times that depend on a missing switch are left out, or shown as 0.\n"
			   "Record with -a and without a filter, as 'perf sched record' does.\n",
			   seen->coverage.breaks);
	}

	if (seen->coverage.scope.some_cpus) {
		pr_warning("Warning: only some CPUs were recorded, so a wait may include runs on the others.\n"
			   "Record without -C, unless the tasks are bound to those CPUs.\n");
	}

	if (!seen->coverage.scope.wakeups) {
		pr_warning("Warning: wakeups were not recorded, so delays cover preemption only.\n"
			   "Record sched:sched_waking too, as 'perf sched record' does.\n");
	}
}
