/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SEEN_H
#define __PERF_SCHED_SEEN_H

/*
 * Which times timehist and latency can support: the model's coverage of a
 * recording, filled in from samples.
 *
 * A run or a wait is the time between two events, provided that none is missing
 * in between.  Events get lost, and a recording may follow only some tasks.
 * That shows as a break in the chain of a CPU's switches,
 *
 *	A ==> B     B ==> C     ...     E ==> F
 *
 * or in the events of a thread, which is woken or switched in twice in a row.
 */

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>
#include "util/sched/model/coverage.h"

struct perf_sample;
struct sched_tids;

#define SCHED_SEEN_MAX_CPUS 4096

/* What has been seen of one thread.  Start with it zeroed. */
struct sched_thread_seen {
	u64	broken_at;
	bool	switched_out;	/* ever */
	bool	running;
	bool	woken;
};

struct sched_cpu_chain {
	u64	switched_at;	/* 0 if not known */
	pid_t	tid;
	bool	broken;
	bool	saw_task;
	bool	saw_idle;
};

/* Start with it zeroed. */
struct sched_seen {
	struct sched_coverage	coverage;
	u64			nr_switches;
	bool			started;
	struct sched_cpu_chain	cpus[SCHED_SEEN_MAX_CPUS];
};

static inline void sched_seen__exit(struct sched_seen *seen)
{
	sched_coverage__exit(&seen->coverage);
}

/* Call this first for each sample.  Its CPU must be below the maximum. */
int sched_seen__sample(struct sched_seen *seen, struct perf_sample *sample);

/* Only for a tool that does not use perf_event__process_lost(). */
int sched_seen__lost(struct sched_seen *seen, struct perf_sample *sample);

/* Returns when the task that leaves the CPU got it, or 0 if that is not known. */
u64 sched_seen__switch(struct sched_seen *seen, struct sched_tids *tids,
		       struct perf_sample *sample);

void sched_thread_seen__switch_out(struct sched_thread_seen *thread);
void sched_thread_seen__switch_in(struct sched_thread_seen *thread, u64 time);
void sched_thread_seen__wakeup(struct sched_thread_seen *thread, const struct sched_seen *seen,
			       u64 time);

/* Has all that happened to a thread since @time been recorded, as far as one can tell? */
bool sched_seen__whole_since(const struct sched_seen *seen,
			     const struct sched_thread_seen *thread, u64 time);

/* Does the recording lack whole kinds of events, rather than a few? */
static inline bool sched_seen__partial(const struct sched_seen *seen)
{
	return seen->coverage.scope.some_tasks || !seen->coverage.scope.wakeups;
}

/* Is nothing known to be missing? */
static inline bool sched_seen__whole(const struct sched_seen *seen)
{
	return !sched_seen__partial(seen) && !seen->coverage.nr_gaps &&
	       !seen->coverage.breaks;
}

bool sched_seen__always_idle(const struct sched_seen *seen, int cpu);
bool sched_seen__never_idle(const struct sched_seen *seen, int cpu);

/* Tell the user what is missing, and how to record it. */
void sched_seen__warn(const struct sched_seen *seen);

#endif /* __PERF_SCHED_SEEN_H */
