/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LONGEST_H
#define __PERF_SCHED_LONGEST_H

/* The longest single waits. */

#include <linux/types.h>
#include "sums.h"

/**
 * struct sched_long_wait - one wait
 * @start: when it began
 * @ns: how long it took
 * @comm: its thread's name then
 * @tid: its thread
 * @what: a cause, or SCHED_WAIT_CPU
 * @delay: for a CPU, the main reason
 * @cut: it was longer than is known
 * @func: the kernel function that it slept in, or NULL
 * @quota: if mainly throttled, whose quota that was, or NULL
 * @by: its waker, or the holder of the CPU if one stands out; else it has no time
 */
struct sched_long_wait {
	u64 start;
	u64 ns;
	const char *comm;
	int tid;
	int what;
	enum sched_delay delay;
	bool cut;
	const char *func;
	const struct sched_cgroup *quota;
	struct sched_verdict by;
};

/* Starts zeroed. Until it is sorted, @waits is a heap with the shortest on top. */
struct sched_longest {
	struct sched_long_wait *waits;
	size_t nr;
	size_t size;
};

/* Each keeps at most @max waits. @blame is for a runnable interval. */
int sched_longest__add(struct sched_longest *longest, size_t max, const struct sched_interval *iv,
		       const struct sched_blame *blame);
int sched_longest__merge(struct sched_longest *longest, size_t max,
			 const struct sched_longest *other);

void sched_longest__sort(struct sched_longest *longest);
void sched_longest__exit(struct sched_longest *longest);

int sched_long_wait__describe(struct sched_long_wait *wait, const struct sched_interval *iv,
			      const struct sched_blame *blame);

#endif /* __PERF_SCHED_LONGEST_H */
