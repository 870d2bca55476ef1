/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SUMS_H
#define __PERF_SCHED_SUMS_H

/* Intervals added up, for a thread or for a group of them. */

#include <linux/time64.h>
#include <linux/types.h>
#include "competitors.h"
#include "lengths.h"
#include "losses.h"
#include "object-sums.h"
#include "tally.h"

/* No CPU takes this long to wake from idle. */
#define SCHED_STALL_NS	(10 * NSEC_PER_MSEC)

/**
 * struct sched_wait - all waits for one thing
 * @next: the next kind of wait; once sorted, the longest kind is first
 * @what: a cause, or SCHED_WAIT_CPU
 * @nr_threads: how many threads had any
 * @ns: their total time
 * @late_ns: the part of that which was past the expiry of a timer
 * @count: their number
 * @longest: the time of the longest
 * @longest_start: when that began
 * @longest_tid: the id of its thread
 * @by: the time by waker, or by holder of the CPU
 * @facts: of the longest
 * @detail: throttled time by quota; or for 'other', the time with functions as names
 * @objects: the time by object
 * @competitors: of the disk; or NULL
 * @lengths: for percentiles, if they were asked for
 */
struct sched_wait {
	struct sched_wait *next;
	int what;
	u32 nr_threads;
	u64 ns;
	u64 late_ns;
	u64 count;
	u64 longest;
	u64 longest_start;
	int longest_tid;
	struct sched_tally by;
	struct sched_facts facts;
	struct sched_tally detail;
	struct sched_object_sums objects;
	struct sched_competitors *competitors;
	struct sched_lengths lengths;

	/* private: */
	size_t counted;		/* one more than the serial of the last thread merged */
};

/**
 * struct sched_sums - start with it zeroed
 * @ns: time by state
 * @doubt_ns: unknown time by reason
 * @delay_ns: runnable time by reason
 * @delay_count: how many waits had any of each
 * @delay_longest: the most of each that one wait had
 * @delay_cut: whether that wait was longer than is known
 * @stalled_ns: time on an idle CPU's queue, in stretches of SCHED_STALL_NS or more
 * @load: time in state R or D, as in the load average
 * @lost: time waited against its will: for a CPU, for a lock, or in state D
 * @nr_intervals: how many were added
 * @losses: see losses.h; or NULL
 * @waits: runnable and blocked time by what was waited for
 */
struct sched_sums {
	u64 ns[SCHED_NR_STATES];
	u64 doubt_ns[SCHED_NR_DOUBTS];
	u64 delay_ns[SCHED_NR_DELAYS];
	u64 delay_count[SCHED_NR_DELAYS];
	u64 delay_longest[SCHED_NR_DELAYS];
	bool delay_cut[SCHED_NR_DELAYS];
	u64 stalled_ns;
	u64 load;
	u64 lost;
	u64 nr_intervals;
	struct sched_losses *losses;
	struct sched_wait *waits;
};

/* Without a @blame, @iv only counts for its state. */
int sched_sums__add(struct sched_sums *sums, const struct sched_interval *iv,
		    const struct sched_blame *blame, bool percentiles);

/* @thread is whose @other is, if it is one thread's. That counts once if merged in a row. */
int sched_sums__merge(struct sched_sums *sums, const struct sched_sums *other,
		      const struct sched_thread *thread);
void sched_sums__sort(struct sched_sums *sums);
void sched_sums__exit(struct sched_sums *sums);

/* Returns a wait that is all zero if there was none. */
const struct sched_wait *sched_sums__wait(const struct sched_sums *sums, int what);
u64 sched_sums__total(const struct sched_sums *sums);

/* The function that has the most of a wait for 'other', else that of the longest; or NULL. */
const char *sched_wait__function(const struct sched_wait *wait);

/* Any wait is a key to sort by too, under its own number. */
enum sched_sort_key {
	SCHED_SORT_LOAD = SCHED_NR_WAITS,
	SCHED_SORT_LOST,
	SCHED_SORT_RUNNING,
	SCHED_SORT_RUNNABLE,
	SCHED_SORT_THROTTLED,
	SCHED_SORT_BLOCKED,
	SCHED_SORT_UNKNOWN,
	SCHED_SORT_LONGEST,
	SCHED_SORT_PID,
	SCHED_NR_SORT_KEYS,
	SCHED_SORT_BIRTH	/* as by load, but new processes come last, in order of birth */
};

/* Returns -1 if there is no such key. */
int sched_sort_key__parse(const char *name);

/* The largest goes first. */
u64 sched_sums__rank(const struct sched_sums *sums, int key);

#endif /* __PERF_SCHED_SUMS_H */
