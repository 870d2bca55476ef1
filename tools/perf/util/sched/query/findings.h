/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_FINDINGS_H
#define __PERF_SCHED_FINDINGS_H

/* What is plainly wrong in a summary, if anything. Sleeping of one's own accord is not. */

#include "summary.h"

#define SCHED_MAX_FINDINGS 3

enum sched_trouble {
	SCHED_TROUBLE_DEADLOCK,
	SCHED_TROUBLE_STUCK,		/* behind a holder that is known, to the end */
	SCHED_TROUBLE_HUNG,		/* in one uninterruptible sleep all along */
	SCHED_TROUBLE_THROTTLED,
	SCHED_TROUBLE_MEMORY,
	SCHED_TROUBLE_IDLE_CPU,		/* which looks like a quota that was not recorded */
	SCHED_TROUBLE_CPU,
	SCHED_TROUBLE_DISK,
	SCHED_TROUBLE_LOCK,		/* one futex or kernel lock */
	SCHED_TROUBLE_KERNEL_LOCKS,	/* several */
	SCHED_TROUBLE_FLOCK,
	SCHED_TROUBLE_IRQ,		/* running time went to interrupts */
	SCHED_TROUBLE_STEAL,		/* or to the host */
	SCHED_TROUBLE_LATE,		/* a real-time thread did not run in time */
	SCHED_TROUBLE_UNNAMED,		/* sleeps have no cause, for want of symbols */
	SCHED_NR_TROUBLES
};

/**
 * struct sched_finding - a finding
 * @trouble: what
 * @what: the waits that it is about: a cause, or SCHED_WAIT_CPU
 * @group: whom it befell; NULL with @waiter or @stuck, and for want of symbols
 * @namesakes: another group has its name
 * @ns: for how long
 * @func: the kernel function, where that says more
 * @quota: if throttled, whose quota accounts for most of that; else NULL
 * @lock: the lock
 * @object: the file that has a good part of the waits, or NULL
 * @disk: if @by is a neighbour on the disk, and so has bytes for time, all its users
 * @late: of a real-time thread, the worst time
 * @by: who had the CPU or the lock; it has no time if nobody stands out
 * @own: that is the group itself
 * @waiter: the first thread of a deadlock, or the one that was stuck longest, if the
 *	recorder looked up its holder
 * @nr_waiters: how many are in that deadlock, or stuck behind the same
 * @nr_more: how many deadlocks follow that there is no room for
 * @of_command: with @waiter, a thread of the recorded command is among or behind those
 * @stuck: of a deadlock that is only likely, the waits
 * @nr_stuck: their number
 */
struct sched_finding {
	enum sched_trouble trouble;
	int what;
	const struct sched_group *group;
	bool namesakes;
	u64 ns;
	const char *func;
	const struct sched_cgroup *quota;
	const struct sched_lock *lock;
	const struct sched_object_sum *object;
	const struct sched_competitors *disk;
	const struct sched_lateness *late;
	struct sched_verdict by;
	bool own;
	const struct sched_hang_thread *waiter;
	size_t nr_waiters;
	size_t nr_more;
	bool of_command;
	const struct sched_stuck *stuck;
	size_t nr_stuck;

	/* private: the order */
	int tier;
	u64 weight;
};

/**
 * struct sched_findings - those of a summary, into which they point
 * @list: the most important first
 * @nr: their number
 * @undecided: busy threads that mostly wait for each other on what may be a lock, or NULL
 */
struct sched_findings {
	struct sched_finding list[SCHED_MAX_FINDINGS];
	int nr;
	const struct sched_group *undecided;
};

/* For a summary with &sched_options.findings. */
void sched_summary__findings(const struct sched_summary *sum, struct sched_findings *found);

/* A cause, "cpu", "throttled", "irq", "steal" or "deadlock". */
const char *sched_finding__kind(const struct sched_finding *f);

static inline bool sched_finding__is_of_running(const struct sched_finding *f)
{
	return f->trouble == SCHED_TROUBLE_IRQ || f->trouble == SCHED_TROUBLE_STEAL;
}

#endif /* __PERF_SCHED_FINDINGS_H */
