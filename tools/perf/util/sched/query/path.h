/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PATH_H
#define __PERF_SCHED_PATH_H

/*
 * Two ways to follow wakeups from thread to thread. Say P starts jobs A and B,
 * and waits first for B, which is the shorter, and then for A:
 *
 *   P    ==-------------=--------==          = running
 *   A     =======================            - blocked
 *   B      =============
 *
 *   waits     PPBBBBBBBBBBBBBPAAAAAAAAPP
 *   critical  PAAAAAAAAAAAAAAAAAAAAAAAPP
 *
 * The first replaces each wait that a thread ended by what that thread did
 * during the wait, and so on down. The second goes back from the end, crosses to
 * the waker at each wakeup, and stays with it. Before a thread's birth, both go
 * to its parent. Either gives intervals that tile the span, in order, at a cost
 * that is at most the size of the store times a binary search.
 *
 * A kernel worker serves everybody, so it is followed only within the wait that
 * it ended, and only since it last had nothing to do. The rest of the wait keeps
 * its own thread and cause.
 *
 * A wait that never ended has no waker. Where its holder is known, that stands in.
 *
 * Lost events may hide a wakeup, so a critical path is unknown before them.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/model/store.h"

/**
 * struct sched_hop - a step from one thread to another
 * @thread: the waker, or the parent
 * @comm: its name at the wakeup or the birth
 * @worker: it is a kernel worker
 * @wait: the wait that it ended, or NULL if it is the parent
 * @ns: the length of that
 */
struct sched_hop {
	const struct sched_thread *thread;
	const char *comm;
	bool worker;
	const struct sched_facts *wait;
	u64 ns;
};

/**
 * struct sched_walk - what walks have in common; start with it zeroed
 * @store: the recording
 * @hop: optional. A chain is the caller's name for a series of hops. This returns
 *	the one that is @hop longer than @chain, or NULL if out of memory. When a
 *	critical path returns to a thread in its chain, so does the chain.
 * @interval: optional. Gets each with its chain; an error ends the walk. It has its
 *	thread, its span and its facts, but a CPU only if it runs or waits for a known
 *	one. A wait for a CPU has one leg.
 * @arg: passed to both
 * @steps: the work done by all walks so far, counting the turns under their legs
 */
struct sched_walk {
	const struct sched_store *store;
	void *(*hop)(void *chain, const struct sched_hop *hop, void *arg);
	int (*interval)(const struct sched_interval *iv, void *chain, void *arg);
	void *arg;
	u64 steps;

	/* private: */
	struct sched_visit *stack;
	size_t depth;
	struct sched_mark *marks;
	u64 now;
	struct sched_interval iv;
	struct sched_leg leg;
};

/* @chain is the empty one, and not NULL if there is a &sched_walk.hop. */
int sched_walk__waits(struct sched_walk *walk, const struct sched_track *track,
		      u64 start, u64 end, void *chain);
int sched_walk__critical(struct sched_walk *walk, const struct sched_track *track,
			 u64 start, u64 end, void *chain);
void sched_walk__exit(struct sched_walk *walk);

#endif /* __PERF_SCHED_PATH_H */
