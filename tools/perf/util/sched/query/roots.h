/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_QUERY_ROOTS_H
#define __PERF_SCHED_QUERY_ROOTS_H

/* The threads of a hang, grouped by the thread or the cycle that their holders lead to. */

#include "util/sched/source/hang.h"

/**
 * struct sched_link - a thread's place
 * @thread: the thread
 * @root: the link at the end of its chain; of a cycle, that of its first thread
 * @depth: how many holders it is from the end, or from the cycle
 * @turn: in a cycle, how many it is from @root
 * @nr_waiters: how many wait for it directly
 * @nr_links: of a root, how many links have it, with itself
 * @nr_stuck: and how many of those are stuck
 */
struct sched_link {
	const struct sched_hang_thread *thread;
	struct sched_link *root;
	u32 depth;
	u32 turn;
	u32 nr_waiters;
	u32 nr_links;
	u32 nr_stuck;
};

/**
 * struct sched_roots - they point into the hang
 * @links: one for each of its threads, in its order
 * @order: the same, each root followed by its links, outwards. Deadlocks come first, then
 *	the roots that hold up most. Neighbours that wait for the same are side by side.
 * @nr: their number
 */
struct sched_roots {
	struct sched_link *links;
	struct sched_link **order;
	size_t nr;
};

/* Returns 0 or -ENOMEM. Call sched_roots__exit() either way. */
int sched_roots__init(struct sched_roots *roots, const struct sched_hang *hang);
void sched_roots__exit(struct sched_roots *roots);

/* Zero if the two wait for the same thing in the same way. */
int sched_hang_thread__compare(const struct sched_hang_thread *a,
			       const struct sched_hang_thread *b);

static inline bool sched_link__in_cycle(const struct sched_link *link)
{
	return !link->depth && link->thread->holder;
}

static inline bool sched_link__in_deadlock(const struct sched_link *link)
{
	return !link->depth && link->thread->holder && link->thread->forever;
}

#endif /* __PERF_SCHED_QUERY_ROOTS_H */
