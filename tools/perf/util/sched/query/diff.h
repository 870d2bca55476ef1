/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DIFF_H
#define __PERF_SCHED_DIFF_H

/*
 * What changed between two recordings.
 *
 * Times are compared as they are. Shares would mislead: when a job gets nine
 * times as fast, all that stayed the same takes nine times the share. But a
 * longer recording also has more of whatever goes on all the time. So a change
 * "follows the length" if it goes the same way as that and no further, and the
 * single waits have not changed with it. It is then no evidence either way.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "summary.h"

/* What time is spent on: a cause, a reason for not getting a CPU, or one of two states. */
#define SCHED_USE_DELAY		SCHED_NR_CAUSES
#define SCHED_USE_RUNNING	(SCHED_USE_DELAY + SCHED_NR_DELAYS)
#define SCHED_USE_UNKNOWN	(SCHED_USE_RUNNING + 1)
#define SCHED_NR_USES		(SCHED_USE_UNKNOWN + 1)

/**
 * struct sched_change - one use of time; each pair is before and after
 * @group: whose, from either side; NULL for a total
 * @use: which
 * @follows_length: the recordings' lengths would explain it
 * @ns: the time
 * @count: the number of waits, or 0 where they are not counted
 * @nr_threads: in @group
 * @p50: the median wait, where they are counted
 * @p99: and the 99th percentile
 */
struct sched_change {
	const struct sched_group *group;
	int use;
	bool follows_length;
	u64 ns[2];
	u64 count[2];
	size_t nr_threads[2];
	u64 p50[2];
	u64 p99[2];
};

/* The waits for one object with one cause, of the threads that are compared. */
struct sched_object_change {
	const char *name;
	struct sched_change change;
};

/**
 * struct sched_diff - start with it zeroed
 * @sums: before and after, read by the caller with &sched_options.no_ids
 * @scale: scale what came after to the length of what came before
 * @all: set nothing aside
 * @changes: by group and use, the largest first
 * @nr_changes: their number
 * @totals: those added up by use, the largest first
 * @nr_totals: their number
 * @objects: likewise by object, the largest first
 * @nr_objects: their number
 * @nr_aside: how many changes outside the recorded command were left out of
 *	both, because they follow the length, or are of threads with nothing to do
 */
struct sched_diff {
	struct sched_summary *sums[2];
	bool scale;
	bool all;

	struct sched_change *changes;
	size_t nr_changes;
	struct sched_change totals[SCHED_NR_USES];
	size_t nr_totals;
	struct sched_object_change *objects;
	size_t nr_objects;
	size_t nr_aside;

	/* private: */
	size_t max_changes;
	/* By side and use. */
	struct sched_lengths lengths[2][SCHED_NR_USES];
	struct sched_object_sums by_object[2][SCHED_NR_USES];
};

int sched_diff__compare(struct sched_diff *diff);
void sched_diff__exit(struct sched_diff *diff);

const char *sched_use__name(int use);

static inline u64 sched_change__size(const struct sched_change *c)
{
	return c->ns[1] > c->ns[0] ? c->ns[1] - c->ns[0] : c->ns[0] - c->ns[1];
}

#endif /* __PERF_SCHED_DIFF_H */
