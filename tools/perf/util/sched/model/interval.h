/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_INTERVAL_H
#define __PERF_SCHED_INTERVAL_H

/*
 * What the model tells of a recording. Each thread's life is split into
 * intervals, and each CPU's time into slices:
 *
 *   thread A  |-- blocked --|------ runnable ------|-- running --|
 *      legs                 |- CPU 0 -|--- CPU 1 --|
 *   CPU 0     |-------- B --------|--- C ---|------- idle -------|
 *   CPU 1     |----- idle -----|------ D ----------|----- A -----|
 *
 * A's wait for a CPU is blamed on B, C and D, by their time under its legs.
 *
 * Strings and cgroups are interned, and last until sched_recording__exit().
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/source/event.h"
#include "cause.h"
#include "cgroups.h"
#include "threads.h"

enum sched_state {
	SCHED_UNKNOWN,
	SCHED_RUNNING,
	SCHED_RUNNABLE,
	SCHED_BLOCKED,
	SCHED_NR_STATES
};

/* Why a state is unknown. */
enum sched_doubt {
	SCHED_DOUBT_EDGE,	/* before a thread's first event, or after its last */
	SCHED_DOUBT_LOST,	/* events were dropped or overwritten */
	SCHED_DOUBT_SWITCH,	/* a switch is missing, with no loss reported */
	SCHED_DOUBT_WAKEUP,	/* a sleep ended without a wakeup */
	SCHED_DOUBT_SCOPE,	/* only some tasks or CPUs were recorded */
	SCHED_NR_DOUBTS
};

/* Why a runnable thread did not run. */
enum sched_delay {
	SCHED_DELAY_CPU,	/* others had its CPU, or nothing is known of that */
	SCHED_DELAY_THROTTLED,	/* a CPU quota, or its class's, had run out */
	SCHED_DELAY_IDLE_CPU,	/* its CPU was idle, and nothing says why */
	SCHED_NR_DELAYS
};

struct sched_span {
	u64 start;
	u64 end;
};

/* For sched_lock_uses__find(). It has an address, a name, or neither if it is none. */
struct sched_lock_key {
	u64 address;
	const char *name;
	int pid;
};

#define SCHED_LOCK_KEY_SIZE (offsetof(struct sched_lock_key, pid) + sizeof(int))

/**
 * struct sched_who - a thread as it was at some moment, or a crowd of threads
 * @thread: NULL for a crowd, and whenever &sched_recording.gone is set
 * @comm: its name then; NULL for nobody, or a crowd of several names
 * @cgroup: its cgroup then; NULL if unknown, or for a crowd from several
 * @tid: its id; 0 for an interrupt, whose name is "[interrupt]"; -1 for a crowd
 * @pid: its process, or -1
 */
struct sched_who {
	struct sched_thread *thread;
	const char *comm;
	const struct sched_cgroup *cgroup;
	int tid;
	int pid;
};

/**
 * struct sched_leg - a part of a wait for a CPU
 * @start: its first nanosecond
 * @end: the first nanosecond after it
 * @cpu: the CPU that the thread was queued on, or -1 if that is not known
 * @throttled: a quota kept it from running, so whoever had the CPU is innocent
 * @doubtful: whoever had the CPU may be innocent, and nobody is to be blamed
 * @quota: if @throttled, whose quota; NULL if that is not known
 */
struct sched_leg {
	u64 start;
	u64 end;
	int cpu;
	bool throttled;
	bool doubtful;
	const struct sched_cgroup *quota;
};

/**
 * struct sched_interval - a stretch of one thread's life in one state
 * @thread: whose it is
 * @start: its first nanosecond
 * @end: the first nanosecond after it
 * @comm: the thread's name then. A rename ends a running interval.
 * @cgroup: its cgroup then, or NULL
 * @state: what the thread did
 * @cause: if blocked, what it waited for
 * @doubt: if unknown, why
 * @cpu: where it ran, waited to run, or last ran; -1 if that is not known
 * @uninterruptible: if blocked, it was in state D
 * @cut: if a wait, it began earlier or ended later, where the recording does not show
 * @signalled: if blocked, a signal ended the wait
 * @contended: if blocked, on what is so far known to be a lock
 * @waker: if blocked, who ended the wait; but if that released no lock, who is known
 *	to have held it. If running, whose wakeup led to it. Its name is NULL for nobody.
 * @waker_kind: with @waker, a thread or which kind of interrupt
 * @woken: if running, the time of the wakeup by @waker
 * @woken_on: if running, the CPU that the wakeup came from
 * @func: if blocked, the kernel function that it slept in, or NULL
 * @frames: if blocked or runnable, the call chain it left the CPU with, or NULL
 * @waker_frames: if blocked, the call chain of the wakeup, or NULL
 * @futex: if blocked, what it waited on
 * @waker_futex: if blocked, the waker's call
 * @lock: if blocked on a futex or a kernel lock, which
 * @nr_legs: if runnable, at least one
 * @legs: they tile the interval, and last only for the call that reports it
 */
struct sched_interval {
	struct sched_thread *thread;
	u64 start;
	u64 end;
	const char *comm;
	const struct sched_cgroup *cgroup;
	enum sched_state state;
	enum sched_cause cause;
	enum sched_doubt doubt;
	int cpu;
	bool uninterruptible;
	bool cut;
	bool signalled;
	bool contended;
	enum sched_waker_kind waker_kind;
	struct sched_who waker;
	u64 woken;
	int woken_on;
	const char *func;
	const struct sched_frames *frames;
	const struct sched_frames *waker_frames;
	struct sched_futex futex;
	struct sched_futex waker_futex;
	struct sched_lock_key lock;
	size_t nr_legs;
	const struct sched_leg *legs;
};

/**
 * struct sched_slice - a stretch of one CPU's time; what none covers is unknown
 * @start: its first nanosecond
 * @end: the first nanosecond after it
 * @who: who ran; tid 0, with no name, if the CPU was idle
 */
struct sched_slice {
	u64 start;
	u64 end;
	struct sched_who who;
};

#define SCHED_MAX_SHARES 16

struct sched_share {
	struct sched_who who;
	u64 ns;
};

/**
 * struct sched_blame - what a wait for a CPU is down to
 * @ns: its time by reason; these add up to the wait
 * @quota: the cgroup whose quota accounts for the most throttled time, or NULL
 * @nr_shares: the length of @shares
 * @shares: who held the CPU, in no order. They add up to at most the time under
 *	SCHED_DELAY_CPU, and nobody is to be blamed for the rest.
 *
 * If the holders fit @shares, each has its exact time. Otherwise those with less
 * than a tenth are merged into crowds of one name and cgroup, or of one cgroup.
 * No thread or crowd ever gets time that was not its own.
 */
struct sched_blame {
	u64 ns[SCHED_NR_DELAYS];
	const struct sched_cgroup *quota;
	int nr_shares;
	struct sched_share shares[SCHED_MAX_SHARES];
};

const char *sched_state__name(enum sched_state state);
const char *sched_doubt__name(enum sched_doubt doubt);
const char *sched_delay__name(enum sched_delay delay);

#endif /* __PERF_SCHED_INTERVAL_H */
