/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LOSSES_H
#define __PERF_SCHED_LOSSES_H

/*
 * Time that no state shows: what was taken from threads as they ran, and how late
 * a real-time thread got to run.
 *
 *                    expiry        wakeup          switch
 *   |---- asleep ------|---- late ---|-- runnable ---|---- running ----|
 *                      |<------- its lateness ------>|
 */

#include "tally.h"

/**
 * struct sched_lateness - one time that a real-time thread should have run, and did not
 * @span: from its timer's expiry, or else from when it became runnable
 * @timer_ns: the part before its wakeup
 * @explained: the part that interrupts and other threads account for
 * @by: the one of those with most, or all zero
 * @serial: of the thread
 * @tid: its id
 * @rank: its rank
 * @holder_rank: that of @by, if that is a thread and it is known
 */
struct sched_lateness {
	struct sched_period span;
	u64 timer_ns;
	u64 explained;
	struct sched_culprit by;
	size_t serial;
	int tid;
	u8 rank;
	u8 holder_rank;
};

static inline u64 sched_lateness__ns(const struct sched_lateness *late)
{
	return late->span.end - late->span.start;
}

/**
 * struct sched_losses - of a thread or a group
 * @ns: running time that was taken, by kind
 * @imposed: the part of that in interrupts which the threads' own calls did not bring on
 * @interrupts: the part in any interrupts, by name; see &sched_taken.list
 * @worst: the longest lateness, or all zero
 */
struct sched_losses {
	u64 ns[SCHED_NR_TAKERS];
	u64 imposed;
	struct sched_tally interrupts;
	struct sched_lateness worst;

	/* private: */
	struct sched_lateness timer;	/* the latest that was late */
};

/* *@losses is NULL until there are any. These return 0 or -ENOMEM. */
int __sched_losses__add(struct sched_losses **losses, const struct sched_interval *iv,
			const struct sched_blame *blame);
int sched_losses__merge(struct sched_losses **losses, const struct sched_losses *other);
void sched_losses__delete(struct sched_losses *losses);

static inline int sched_losses__add(struct sched_losses **losses, const struct sched_interval *iv,
				    const struct sched_blame *blame)
{
	if (!blame->taken.total && !blame->rank && !sched_interval__late(iv))
		return 0;
	return __sched_losses__add(losses, iv, blame);
}

/* The interrupt with the most of @imposed, or all zero. */
struct sched_culprit sched_losses__main_interrupt(const struct sched_losses *losses);

#endif /* __PERF_SCHED_LOSSES_H */
