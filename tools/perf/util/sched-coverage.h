/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_COVERAGE_H
#define __PERF_SCHED_COVERAGE_H

/*
 * Which times a scheduler recording can support.
 *
 * A run or a wait is the time between two events, provided that none is missing
 * in between.  Events get lost, and a recording may follow only some tasks.
 * That shows as a break in the chain of a CPU's switches,
 *
 *	A ==> B     B ==> C     ...     E ==> F
 *
 * or in the trail of a thread, which is woken or switched in twice in a row.
 */

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

struct evsel;
struct perf_sample;
struct sched_threads;

#define SCHED_COVERAGE_MAX_CPUS 4096

/* What has been seen of one thread.  Start with it zeroed. */
struct sched_trail {
	u64	broken_at;
	bool	switched_out;	/* ever */
	bool	running;
	bool	woken;
};

struct sched_cpu_chain {
	u64	switched_at;	/* 0 if not known */
	pid_t	tid;
	bool	watched;	/* for all tasks */
	bool	broken;
	bool	saw_task;
	bool	saw_idle;
};

/* Start with it zeroed.  There is nothing to release. */
struct sched_coverage {
	u64			nr_switches;
	u64			nr_breaks;
	u64			nr_lost;
	u64			lost_at;
	bool			started;
	bool			per_task;
	bool			some_cpus;
	bool			has_wakeups;
	bool			has_runtime;	/* sched_stat_runtime */
	struct sched_cpu_chain	cpus[SCHED_COVERAGE_MAX_CPUS];
};

/* Call this first for each sample.  Its CPU must be below the maximum. */
void sched_coverage__sample(struct sched_coverage *cov, struct evsel *evsel,
			    struct perf_sample *sample);

/* Only for a tool that does not use perf_event__process_lost(). */
void sched_coverage__lost(struct sched_coverage *cov, struct perf_sample *sample);

/* Returns when the task that leaves the CPU got it, or 0 if that is not known. */
u64 sched_coverage__switch(struct sched_coverage *cov, struct sched_threads *threads,
			   struct evsel *evsel, struct perf_sample *sample);

void sched_trail__switch_out(struct sched_trail *trail);
void sched_trail__switch_in(struct sched_trail *trail, u64 time);
void sched_trail__wakeup(struct sched_trail *trail, const struct sched_coverage *cov, u64 time);

/* Has all that happened to a thread since @time been recorded, as far as one can tell? */
bool sched_coverage__whole_since(const struct sched_coverage *cov,
				 const struct sched_trail *trail, u64 time);

/* Does the recording lack whole kinds of events, rather than a few? */
static inline bool sched_coverage__partial(const struct sched_coverage *cov)
{
	return cov->per_task || !cov->has_wakeups;
}

/* Is nothing known to be missing? */
static inline bool sched_coverage__whole(const struct sched_coverage *cov)
{
	return !sched_coverage__partial(cov) && !cov->lost_at && !cov->nr_breaks;
}

bool sched_coverage__always_idle(const struct sched_coverage *cov, int cpu);
bool sched_coverage__never_idle(const struct sched_coverage *cov, int cpu);

/* Tell the user what is missing, and how to record it. */
void sched_coverage__warn(const struct sched_coverage *cov);

#endif /* __PERF_SCHED_COVERAGE_H */
