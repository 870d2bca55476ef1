/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RANKS_H
#define __PERF_SCHED_RANKS_H

/*
 * A real-time or deadline thread takes the CPU from any of lower rank at once. So
 * while it waits and one of those has its CPU, that one is not the reason:
 *
 *   rank on the CPU    60       0 (busy task)          60
 *   rank 60          =======|.......................|=======     passed over: throttled
 *   rank 60            asleep     |.................|=======     no switch: nobody's fault
 *
 * The second is an interrupt, or the kernel not yielding, and events do not tell which.
 */

#include "interval.h"

/* A stretch of a CPU's time in which all had one rank. */
struct sched_rank_run {
	u64 start;
	u64 switched;		/* its latest switch, or 0 if a priority only changed */
	u8 rank;
	bool idled;
};

/* The runs of a CPU. Start with it zeroed. */
struct sched_ranks {
	struct sched_rank_run *runs;
	size_t nr, max;
	size_t nr_kept;		/* by the last trim */
};

/* At @time, the CPU switches to a thread of @rank, or goes @idle. Returns 0 or -ENOMEM. */
int sched_ranks__switch(struct sched_ranks *ranks, u64 time, u8 rank, bool idle);

/* Likewise, the thread that is on the CPU is seen to have @rank. */
int sched_ranks__see(struct sched_ranks *ranks, u64 time, u8 rank);

/* Forget the runs that ended before @time. */
void sched_ranks__trim(struct sched_ranks *ranks, u64 time);
void sched_ranks__exit(struct sched_ranks *ranks);

/*
 * Say in @leg how a thread of @rank fared at its start, and end it where that changes.
 * @kernel is as in &struct sched_scope. With @merge, holders of several ranks share a leg.
 */
void sched_ranks__judge(const struct sched_ranks *ranks, u8 rank, u32 kernel, bool merge,
			struct sched_leg *leg);

#endif /* __PERF_SCHED_RANKS_H */
