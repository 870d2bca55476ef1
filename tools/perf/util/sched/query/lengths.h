/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LENGTHS_H
#define __PERF_SCHED_LENGTHS_H

/*
 * How long single waits were, for percentiles. Each power of two has 16 buckets, whose
 * middle is within 3.2% of all in them. Only those from the least to the greatest exist.
 */

#include <linux/types.h>

/* Start with it zeroed. */
struct sched_lengths {
	u64 *counts;
	u64 longest;
	u16 first;
	u16 nr;
};

/* These two return 0 or -ENOMEM. */
int sched_lengths__add(struct sched_lengths *lengths, u64 ns);
int sched_lengths__merge(struct sched_lengths *lengths, const struct sched_lengths *other);

/* The least length that @percent of the waits did not exceed; 0 if there were none. */
u64 sched_lengths__percentile(const struct sched_lengths *lengths, int percent);
void sched_lengths__exit(struct sched_lengths *lengths);

#endif /* __PERF_SCHED_LENGTHS_H */
