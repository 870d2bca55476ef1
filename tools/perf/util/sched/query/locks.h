/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LOCKS_H
#define __PERF_SCHED_LOCKS_H

/* The selected threads' waits, by the lock that they were for: see model/locks.h. */

#include <stdbool.h>
#include <linux/time64.h>
#include <linux/types.h>
#include "util/sched/model/recording.h"

/**
 * struct sched_party - the threads of one name that waited in, or woke from, one function
 * @comm: their name
 * @cgroup: their cgroup, or NULL if they have several
 * @func: the caller of the locking code, or NULL
 * @tid: the lowest of their ids; 0 for interrupts, such as a timeout
 * @nr_threads: their number
 * @ns: the time of the waits
 * @count: the number of those
 */
struct sched_party {
	const char *comm;
	const struct sched_cgroup *cgroup;
	const char *func;
	int tid;
	u32 nr_threads;
	u64 ns;
	u64 count;
};

enum sched_role {
	SCHED_WAITERS,
	SCHED_RELEASERS,
	SCHED_NR_ROLES
};

/**
 * struct sched_lock - the waits for one lock
 * @use: which, and what it is called
 * @process: the name of its process, or NULL
 * @verdict: whether it is a lock at all
 * @ns: the time of the waits
 * @count: their number
 * @longest: the time of the longest
 * @longest_start: when that began
 * @parties: by role, the longest first
 * @nr_parties: their numbers
 */
struct sched_lock {
	const struct sched_lock_use *use;
	const char *process;
	enum sched_lock_verdict verdict;
	u64 ns;
	u64 count;
	u64 longest;
	u64 longest_start;
	struct sched_party *parties[SCHED_NR_ROLES];
	size_t nr_parties[SCHED_NR_ROLES];
};

#define SCHED_MIN_STUCK (500 * NSEC_PER_MSEC)

/**
 * struct sched_stuck - a long wait for a mutex, which nobody released
 * @who: the thread
 * @span: its time, up to the end of the recording or a signal
 * @key: the mutex
 * @use: likewise, once the locks are finished
 */
struct sched_stuck {
	struct sched_who who;
	struct sched_period span;
	struct sched_lock_key key;
	const struct sched_lock_use *use;
};

/**
 * struct sched_locks - all of them
 * @rec: the recording. If that frees threads, the least waited for are forgotten too.
 * @some_threads: only the waits of threads that get selected count
 * @listener: gets the intervals, after sched_locks__init()
 * @list: the longest first
 * @nr: their number
 * @stuck: in order of process and mutex
 * @nr_stuck: their number
 * @unplaced_ns: the time of futex waits whose address was not recorded
 */
struct sched_locks {
	struct sched_recording *rec;
	bool some_threads;
	struct sched_listener listener;

	struct sched_lock *list;
	size_t nr;
	struct sched_stuck *stuck;
	size_t nr_stuck;
	u64 unplaced_ns;

	/* private: */
	size_t max, max_stuck;
	struct stack_table waits;
	struct stack_table selected;	/* serials */
};

void sched_locks__init(struct sched_locks *locks, struct sched_recording *rec, bool some_threads);

/* These return 0 or -ENOMEM. */
int sched_locks__select(struct sched_locks *locks, const struct sched_thread *thread);
int sched_locks__finish(struct sched_locks *locks);

/* Frees all, and leaves it ready for more. */
void sched_locks__reset(struct sched_locks *locks);

#endif /* __PERF_SCHED_LOCKS_H */
