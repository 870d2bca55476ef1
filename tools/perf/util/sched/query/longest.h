/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LONGEST_H
#define __PERF_SCHED_LONGEST_H

/* The longest single waits. */

#include <linux/types.h>
#include "sums.h"

/* A wait, whose thread and legs are no longer there, with its thread's id and who stands out. */
struct sched_long_wait {
	struct sched_interval iv;
	int tid;
	struct sched_verdict by;
};

/* Starts zeroed. Until it is sorted, @waits is a heap with the shortest on top. */
struct sched_longest {
	struct sched_long_wait *waits;
	size_t nr;
	size_t size;
};

/* Each keeps at most @max waits. */
int sched_longest__add(struct sched_longest *longest, size_t max, const struct sched_interval *iv,
		       const struct sched_blame *blame);
int sched_longest__merge(struct sched_longest *longest, size_t max,
			 const struct sched_longest *other);

void sched_longest__sort(struct sched_longest *longest);
void sched_longest__exit(struct sched_longest *longest);

#endif /* __PERF_SCHED_LONGEST_H */
