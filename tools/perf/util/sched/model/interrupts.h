/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_INTERRUPTS_H
#define __PERF_SCHED_INTERRUPTS_H

/*
 * When a CPU served an interrupt, or its host had taken it away.
 *
 * An event tells how much time that was, and when it ended. It gets the latest time
 * before then that is still free, so no nanosecond counts twice:
 *
 *   told       an irq of 2 ms, and then a softirq of 5 ms that it had interrupted
 *   the CPU    |------ softirq ------|--- irq ---|-- softirq --|
 *
 * Unless all are kept, a CPU has only its latest few thousand.
 */

#include "holders.h"

/* Start with it zeroed. */
struct sched_interrupts {
	struct sched_interrupt *list;	/* in order, and none overlaps another */
	size_t nr, max;
};

/**
 * struct sched_taken - what was taken from a CPU in some time
 * @total: all of it
 * @ns: that by kind, if it is not zero
 * @imposed: likewise, that which is neither steal nor the thread's own doing
 * @nr: how many names it has
 * @list: its time by name. The kind of a culprit is SCHED_WAKER_THREAD with
 *	&sched_interrupt.in_call, and else SCHED_WAKER_IRQ. If the names do not fit, each
 *	lacks at most a sixteenth of @total.
 * @head_start: the time of those whose place each has taken
 */
struct sched_taken {
	u64 total;
	u64 ns[SCHED_NR_TAKERS];
	u64 imposed;
	int nr;
	struct sched_culprit list[SCHED_MAX_SHARES];
	u64 head_start[SCHED_MAX_SHARES];
};

/* The name of a culprit of the kind SCHED_TAKER_STEAL. */
extern const char * const sched_steal;

/* None of @irq goes before @since. Returns 0 or -ENOMEM. */
int sched_interrupts__place(struct sched_interrupts *log, struct sched_interrupt irq, u64 since);
/* Drop the older half. */
void sched_interrupts__forget_half(struct sched_interrupts *log);
void sched_interrupts__exit(struct sched_interrupts *log);

static inline void sched_taken__init(struct sched_taken *taken)
{
	taken->total = 0;
	taken->nr = 0;
}

/* Add the time from @from to @to to @taken, and return how much that was. */
u64 sched_interrupts__count(const struct sched_interrupts *log, u64 from, u64 to,
			    struct sched_taken *taken);

#endif /* __PERF_SCHED_INTERRUPTS_H */
