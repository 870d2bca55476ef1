/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_LOCKS_H
#define __PERF_SCHED_MODEL_LOCKS_H

/*
 * Which waits are for one lock, and whether that is a lock at all.
 *
 * A wait has a key: its process and address, or a name where no address would do.
 * Keys that turn out to be one lock are joined, and the first stands for the rest:
 *
 *   (57, 0x4028) <-- (57, 0x402c)      the two words of a condition or an rwlock
 *   (57, 0x7000) <-- (58, 0x9000)      a wakeup went from one to the other
 *   (57, "LWLock in XLogFlush") <-- (58, "LWLock in XLogFlush")
 *
 * A futex is a lock if each wait on it is made as a mutex makes it, or if its
 * waiters hand it to each other, one at a time.
 */

#include "util/stacks/table.h"
#include "interval.h"

enum sched_lock_verdict {
	SCHED_LOCK_CONTENDED,
	SCHED_LOCK_UNDECIDED,	/* one thread's own word, which may be part of a lock */
	SCHED_LOCK_IDLE,	/* a condition, a barrier, a join */
};

/**
 * struct sched_lock_use - what has been seen of one lock
 * @key: the first of its keys
 * @name: its symbol, a runtime's name for it, or who takes a kernel lock; may be NULL
 * @address: the lowest that it has in its lowest process; 0 for a kernel lock
 * @released: when a thread last ended a wait for it
 * @handed_to: the thread that was woken then
 * @waiter: the only thread that has waited, or -1
 * @nr_like: waits that were made as for a lock
 * @nr_unlike: waits that were not
 * @nr_woken: waits that a thread ended
 * @nr_parked: of those, how many by one like the waiter, which woke just that
 * @nr_handed: of those, how many by a thread that waits for it too, and woke just one
 * @runtime: a runtime's functions showed it
 * @bitset: it is waited on as the words of glibc's conditions and rwlocks are
 */
struct sched_lock_use {
	struct sched_lock_key key;
	const char *name;
	u64 address;
	u64 released;
	int handed_to;
	int waiter;
	u64 nr_like, nr_unlike, nr_woken, nr_parked, nr_handed;
	bool runtime;
	bool bitset;
};

/* Start with it zeroed, and set @threads. */
struct sched_lock_uses {
	struct sched_threads *threads;
	bool bounded;			/* past SCHED_MAX_LOCKS, forget the least waited for */

	/* private: */
	struct stack_table by_key;
	struct stack_table by_frames;
};

#define SCHED_MAX_LOCKS 65536

/* What a thread has lately done with futexes that need not be locks. */
struct sched_lock_user {
	struct {
		u64 word;
		u32 nr_woken;		/* others, before it had waited itself */
		bool waited;
	} recent[4];
	unsigned int next;
	const char *runtime;		/* the lock of its latest wait, if a runtime's */
	u64 runtime_address;
};

/*
 * Take note of @iv, which is blocked on a futex or a kernel lock, and give it its
 * key. @waker is NULL unless a thread ended it. Returns the lock, until the next
 * call; or NULL, and then @err is 0 if which lock it was is not known.
 */
const struct sched_lock_use *sched_lock_uses__add(struct sched_lock_uses *uses,
						  struct sched_interval *iv,
						  struct sched_lock_user *sleeper,
						  struct sched_lock_user *waker, int *err);

/* NULL if it has been forgotten, or @key is none. */
const struct sched_lock_use *sched_lock_uses__find(const struct sched_lock_uses *uses,
						   const struct sched_lock_key *key);
void sched_lock_uses__exit(struct sched_lock_uses *uses);

enum sched_lock_verdict sched_lock_use__verdict(const struct sched_lock_use *use);

#endif /* __PERF_SCHED_MODEL_LOCKS_H */
