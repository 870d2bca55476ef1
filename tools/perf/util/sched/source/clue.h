/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CLUE_H
#define __PERF_SCHED_CLUE_H

/*
 * What a kernel call chain says about one end of a wait. A source boils each
 * distinct chain down to a clue as it reads. The model then weighs the clues of
 * both ends, and the thread's state: see model/cause.h.
 */

#include <stdbool.h>
#include <stddef.h>

/* What a blocked thread waits for. Zero means that nothing explains it. */
enum sched_cause {
	SCHED_CAUSE_OTHER,
	SCHED_CAUSE_DISK,
	SCHED_CAUSE_NETWORK,
	SCHED_CAUSE_PIPE,
	SCHED_CAUSE_UNIX,
	SCHED_CAUSE_EVENTFD,
	SCHED_CAUSE_TTY,
	SCHED_CAUSE_CHILD,
	SCHED_CAUSE_FUTEX,
	SCHED_CAUSE_FLOCK,
	SCHED_CAUSE_LOCK,
	SCHED_CAUSE_TIMER,
	SCHED_CAUSE_SIGNAL,
	SCHED_CAUSE_STOPPED,
	SCHED_CAUSE_IDLE,
	SCHED_CAUSE_POLL,
	SCHED_CAUSE_MEMORY,
	SCHED_CAUSE_IPC,
	SCHED_NR_CAUSES
};

/* Who made a wakeup: the thread on the CPU, or an interrupt of some kind. */
enum sched_waker_kind {
	SCHED_WAKER_THREAD,
	SCHED_WAKER_TIMER,
	SCHED_WAKER_DISK,
	SCHED_WAKER_NETWORK,
	SCHED_WAKER_IRQ,		/* any other hard interrupt */
	SCHED_WAKER_SOFTIRQ,		/* any other soft one */
	SCHED_NR_WAKER_KINDS
};

/**
 * struct sched_clue - what a kernel call chain says about one end of a wait
 * @func: the function that gave the cause away, else the first one outside
 *	the scheduler, else NULL
 * @syscall: of a sleep, the system call that it is in, such as "fsync", or NULL
 * @cause: the cause that the chain points to
 * @waker: of a wakeup, the interrupt that the chain shows, if any
 * @sure: a rule gave @cause, be it SCHED_CAUSE_OTHER
 * @own_softirq: the chain is a softirq that the current task raised and ran
 *	itself, as the sender on a loopback socket does
 *
 * All zero is the clue of an event without a chain.
 */
struct sched_clue {
	const char *func;
	const char *syscall;
	enum sched_cause cause:8;
	enum sched_waker_kind waker:8;
	bool sure;
	bool own_softirq;
};

const char *sched_cause__name(enum sched_cause cause);
const char *sched_waker_kind__name(enum sched_waker_kind kind);

/* @funcs has the innermost function first, and NULL where one has no name. */
struct sched_clue sched_clue__of_sleep(const char *const *funcs, size_t nr);
struct sched_clue sched_clue__of_wakeup(const char *const *funcs, size_t nr);
struct sched_clue sched_clue__of_wchan(const char *wchan, char state);

size_t sched_clue__interrupt_depth(const char *const *funcs, size_t nr);
enum sched_waker_kind sched_clue__waker(const struct sched_clue *clue, bool hardirq, bool softirq);

/* The kernel flagged the sleep as a memory stall, which beats any chain. */
static inline void sched_clue__memstall(struct sched_clue *clue)
{
	clue->cause = SCHED_CAUSE_MEMORY;
	clue->sure = true;
}

/* Replace what an event's own fields told by what its frames do, but for that flag. */
static inline void sched_clue__update(struct sched_clue *clue, struct sched_clue of_frames)
{
	bool memstall = clue->cause == SCHED_CAUSE_MEMORY;

	*clue = of_frames;
	if (memstall)
		sched_clue__memstall(clue);
}

#endif /* __PERF_SCHED_CLUE_H */
