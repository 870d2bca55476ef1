/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_INTERVAL_H
#define __PERF_SCHED_INTERVAL_H

/*
 * The one record of what a thread did, or waited for. Each thread's life is split
 * into intervals, and a wait for a CPU into legs:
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
#include <linux/stddef.h>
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

struct sched_period {
	u64 start;
	u64 end;
};

/* For sched_lock_uses__find(). It has an address, a name, or neither if it is none. */
struct sched_lock_key {
	u64 address;
	const char *name;
	long pid;		/* its bytes are compared, so it has no padding */
};

/*
 * A file, a peer, a pipe or a lock. Two have one name if they are words of one lock.
 * A lock's name can change until the recording, or its period, has ended.
 */
struct sched_object {
	const char *name;
	bool lock;
};

/* Stands for the small ones, where there are too many. */
extern const struct sched_object sched_other_objects;

/**
 * struct sched_who - a thread as it was at some moment
 * @comm: its name then; NULL for nobody
 * @cgroup: its cgroup then, or NULL
 * @tid: its id; 0 for an interrupt, whose name is sched_interrupt
 * @pid: its process, or -1
 * @serial: as in &struct sched_thread
 */
struct sched_who {
	const char *comm;
	const struct sched_cgroup *cgroup;
	int tid;
	int pid;
	size_t serial;
};

extern const char * const sched_interrupt;

/**
 * struct sched_leg - a part of a wait for a CPU
 * @start: its first nanosecond
 * @end: the first nanosecond after it
 * @cpu: the CPU that the thread was queued on, or -1 if that is not known
 * @throttled: a quota kept it from running, so whoever had the CPU is innocent
 * @doubtful: whoever had the CPU may be innocent, and nobody is to be blamed
 * @rank: the thread's; see sched_rank()
 * @holder_rank: if it has one, that of all who had the CPU, unless they differ or are innocent
 * @quota: if @throttled, whose quota; NULL if that is not known
 * @on_and_off: if set, the leg spans many throttles by @quota, which this tells.
 *	See sched_leg__part().
 */
struct sched_leg {
	u64 start;
	u64 end;
	int cpu;
	bool throttled;
	bool doubtful;
	u8 rank;
	u8 holder_rank;
	const struct sched_cgroup *quota;
	const struct sched_quota_log *on_and_off;
};

/* A stretch of one thread's life in one state. */
struct sched_interval {
	struct sched_thread *thread;
	u64 start;
	u64 end;		/* the first nanosecond after it */

	/*
	 * If blocked, who ended the wait; but if that released no lock, who is known
	 * to have held it. If running, whose wakeup led to it, when, and from which CPU.
	 */
	struct sched_who waker;
	u64 woken;
	int woken_on;

	/* If blocked until a timer fired late: when that expired, and on which CPU; else 0. */
	u64 expired;
	int timer_cpu;

	/* If runnable, at least one. They tile it, and last for the call that reports it. */
	u32 nr_legs;
	const struct sched_leg *legs;

	/* The evidence, if any, which the store does not keep. */
	const struct sched_frames *frames;	/* that it left the CPU with */
	const struct sched_frames *waker_frames;
	struct sched_futex futex;
	struct sched_futex waker_futex;

	/* What many intervals have in common. The store keeps each set of these once. */
	__struct_group(sched_facts, facts, /* no attributes */,
		const char *comm;	/* the thread's name; a rename ends a running interval */
		const struct sched_cgroup *cgroup;
		int cpu;		/* where it ran, got to run, or last ran; or -1 */
		enum sched_state state:8;
		enum sched_doubt doubt:8;		/* if unknown, why */
		enum sched_waker_kind waker_kind:8;
		bool cut;		/* a wait was longer than the recording shows */

		/* All zero unless it is blocked. */
		__struct_group(/* no tag */, asleep, /* no attributes */,
			const char *func;	/* the kernel function that it slept in */
			const char *syscall;	/* such as "fsync" */
			const struct sched_object *object;
			struct sched_lock_key lock;
			u32 device;		/* the disk, if that is known */
			enum sched_cause cause:8;
			bool uninterruptible;
			bool signalled;		/* a signal ended the wait */
			bool contended;		/* @lock is so far known to be one */
		);
	);
};

/* Give @iv the facts that the start of a sleep in @state tells. */
static inline void sched_interval__sleep(struct sched_interval *iv, char state,
					 const struct sched_sleep *sleep)
{
	iv->cause = sched_cause__of_switch(state, sleep->iowait, iv->thread->kthread, &sleep->clue);
	iv->uninterruptible = state == 'D';
	iv->func = sleep->clue.func;
	iv->syscall = sleep->clue.syscall;
	iv->object = NULL;
	iv->device = sleep->device;
	iv->frames = sleep->frames;
	iv->futex = sleep->futex;
}

static inline u64 sched_interval__ns(const struct sched_interval *iv)
{
	return iv->end - iv->start;
}

/* Whether a wait for a program's lock was ended by a signal, or by the recording's edge. */
static inline bool sched_facts__missed_mutex(const struct sched_facts *wait)
{
	return wait->contended && wait->lock.address && (wait->cut || wait->signalled);
}

/* The part of a sleep that is past its timer's expiry. */
static inline u64 sched_interval__late(const struct sched_interval *iv)
{
	return iv->expired && iv->expired < iv->end ? iv->end - max(iv->expired, iv->start) : 0;
}

/* Threads wait for one of the causes or, being runnable, for a CPU. */
#define SCHED_WAIT_CPU	SCHED_NR_CAUSES
#define SCHED_NR_WAITS	(SCHED_NR_CAUSES + 1)

static inline int sched_wait__of(const struct sched_interval *iv)
{
	return iv->state == SCHED_BLOCKED ? (int)iv->cause : SCHED_WAIT_CPU;
}

/* Of one thread. Past this, the oldest is taken never to end. */
#define SCHED_MAX_OPEN_SPANS 4096

/**
 * struct sched_span - a program's own unit of work, such as a request or a frame
 * @name: interned by the source
 * @start: when it began
 * @end: when it ended, or 0 if that was not seen
 * @serial: that of the thread on which it began
 * @moved: it is a goroutine's, which did not stay on that thread throughout
 */
struct sched_span {
	const char *name;
	u64 start;
	u64 end;
	u32 serial;
	bool moved;
};

static inline u64 sched_span__ns(const struct sched_span *span)
{
	return span->end - span->start;
}

/**
 * struct sched_listener - whoever is told of intervals; mostly part of a larger struct
 * @interval: gets each. A thread's come in order, are never empty, and each starts
 *	where the one before ended. An error stops the reading.
 * @gone: optional; called some time after the last interval of a thread that has
 *	died. If every listener has this and returns true, the thread is freed, so
 *	that memory follows the threads alive. Else it lasts as long as the recording.
 * @tick: optional; called at the end of each &sched_recording.period, once all
 *	intervals have been cut there and reported
 * @sample: optional; gets each sample of a thread that runs, before that interval
 * @span: optional; with &sched_source.spans, gets each as it ends on @thread. That is
 *	before the last of its intervals.
 * @next: the next one that is told
 */
struct sched_listener {
	int (*interval)(struct sched_listener *listener, const struct sched_interval *iv);
	bool (*gone)(struct sched_listener *listener, struct sched_thread *thread);
	int (*tick)(struct sched_listener *listener, u64 start, u64 end);
	int (*sample)(struct sched_listener *listener, const struct sched_thread *thread,
		      const struct sched_sample *sample);
	int (*span)(struct sched_listener *listener, const struct sched_span *span,
		    struct sched_thread *thread);
	struct sched_listener *next;
};

static inline void sched_listeners__add(struct sched_listener **list, struct sched_listener *new)
{
	while (*list)
		list = &(*list)->next;
	*list = new;
}

static inline int sched_listeners__tell(struct sched_listener *list,
					const struct sched_interval *iv)
{
	int err = 0;

	for (; list && !err; list = list->next)
		err = list->interval(list, iv);
	return err;
}

const char *sched_wait__name(int what);
const char *sched_state__name(enum sched_state state);
const char *sched_doubt__name(enum sched_doubt doubt);
const char *sched_delay__name(enum sched_delay delay);

#endif /* __PERF_SCHED_INTERVAL_H */
