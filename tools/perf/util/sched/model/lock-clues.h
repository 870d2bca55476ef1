/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_LOCK_CLUES_H
#define __PERF_SCHED_LOCK_CLUES_H

/* What is known of how the kernel, thread libraries and runtimes implement locks. */

#include <stdbool.h>
#include <linux/types.h>

struct sched_frames;
struct sched_futex;

/* Whether a lock would wait with this operation of futex(2), expecting this value. */
bool sched_futex__may_be_lock(u32 op, u32 value);

/* Of a waker's call: whether it wakes the waiters of its own address, and only one of them. */
bool sched_futex__wakes(const struct sched_futex *call);
bool sched_futex__wakes_one(const struct sched_futex *call);

/* The function that called the locking code, or NULL. @frames may be NULL. */
const char *sched_frames__kernel_locker(const struct sched_frames *frames);
const char *sched_frames__user_locker(const struct sched_frames *frames);

/* Whether the kernel lock that @locker takes is the mmap_lock of its own process. */
bool sched_locker__takes_mmap_lock(const char *locker);

/**
 * struct sched_runtime - a function in a lock whose waiters each sleep on a word of their own
 * @func: a pattern for its name
 * @lock: what such a lock is called, or NULL if the function shows that this is none
 * @by_caller: the locks are told apart by who calls it
 * @sure: it serves nothing but the lock
 */
struct sched_runtime {
	const char *func;
	const char *lock;
	bool by_caller;
	bool sure;
};

/* The one that the user frames of a sleeper or waker show, or NULL. Sets @caller, to NULL too. */
const struct sched_runtime *sched_frames__runtime(const struct sched_frames *frames,
						  const char **caller);

#endif /* __PERF_SCHED_LOCK_CLUES_H */
