/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_COVERAGE_H
#define __PERF_SCHED_COVERAGE_H

/*
 * Which times a scheduler recording can vouch for: what it was set up to hold,
 * less the holes in which some CPU's events are missing.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/source/scope.h"

/**
 * struct sched_gap - a time in which at least one CPU's events are missing
 * @from: the last event before it
 * @to: the first event after it, or UINT64_MAX
 * @calm: every CPU has been idle since the gap before, so no thread can have
 *	been waiting for one all the while
 * @untold: no loss was reported for it
 */
struct sched_gap {
	u64 from;
	u64 to;
	bool calm;
	bool untold;
};

/**
 * struct sched_coverage - what a recording covers; start with it zeroed
 * @scope: what it was set up to hold
 * @lost: the number of events that the kernel dropped
 * @late: the number that came out of order
 * @breaks: the number of switches that do not follow from the one before
 * @nr_stopped: the number of CPUs that ceased to record
 * @stopped_cpu: the first of those
 * @stopped_at: and when
 * @untold_at: the start of the first hole that was not reported, or 0
 * @whole_from: if buffers wrapped, the time from which all have their events
 * @dump_seen: it has a state dump
 * @dump_cut: it ended during that
 * @gaps: in order, and disjoint
 * @nr_gaps: their number
 */
struct sched_coverage {
	struct sched_scope scope;
	u64 lost;
	u64 late;
	u64 breaks;
	int nr_stopped;
	int stopped_cpu;
	u64 stopped_at;
	u64 untold_at;
	u64 whole_from;
	bool dump_seen;
	bool dump_cut;
	struct sched_gap *gaps;
	size_t nr_gaps;

	/* private: */
	size_t max_gaps;
};

void sched_coverage__exit(struct sched_coverage *cov);

/* Gaps come roughly in order: one is merged with all that end after its start. */
int sched_coverage__add_gap(struct sched_coverage *cov, struct sched_gap gap);

/* Has no gap ended after @time, so far? */
static inline bool sched_coverage__whole_since(const struct sched_coverage *cov, u64 time)
{
	return !cov->nr_gaps || cov->gaps[cov->nr_gaps - 1].to <= time;
}

/* The first gap that ends after @time, or NULL. */
const struct sched_gap *sched_coverage__gap_after(const struct sched_coverage *cov, u64 time);

static inline bool sched_coverage__has_cpu(const struct sched_coverage *cov, int cpu)
{
	return !cov->scope.some_cpus ||
	       ((u32)cpu < SCHED_SCOPE_MAX_CPUS && test_bit(cpu, cov->scope.cpus));
}

#endif /* __PERF_SCHED_COVERAGE_H */
