/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BLAME_H
#define __PERF_SCHED_BLAME_H

/* Who or what is to blame for a wait. Every view asks here. */

#include "store.h"

/**
 * struct sched_blame - what a wait is down to
 * @ns: of a wait for a CPU, its time by reason; these add up to it
 * @quota: the cgroup whose quota accounts for the most throttled time, or NULL
 * @shares: the waker, or those who held the CPU, in no order. These have at most the
 *	time under SCHED_DELAY_CPU, and nobody is to be blamed for the rest.
 * @taken: the interrupts in a run, in the late part of a sleep, or in a real-time thread's
 *	wait for a CPU that it had the right to. The last are among @shares too.
 * @disk: of a wait for one, who used it meanwhile
 * @rank: of a wait for a CPU, the thread's
 * @holder_rank: if it has one, that of the holders, unless they differ
 */
struct sched_blame {
	u64 ns[SCHED_NR_DELAYS];
	const struct sched_cgroup *quota;
	struct sched_shares shares;
	struct sched_taken taken;
	struct sched_disk_users disk;
	u8 rank;
	u8 holder_rank;
};

/*
 * @iv is being reported, or comes from the store; it may be a copy with a later start
 * or an earlier end. The cost grows with the logarithm of the number of turns in it.
 *
 * With @fn, that gets every turn of a holder, or of the idle CPU, in place of the
 * shares. Its error is returned.
 */
int sched_store__blame(const struct sched_store *store, const struct sched_interval *iv,
		       struct sched_blame *blame, sched_turn_fn fn, void *arg);

/* The turn of whoever is on @cpu, from &sched_cpu_track.since up to @end. */
static inline struct sched_culprit sched_cpu_track__turn(const struct sched_cpu_track *cpu, u64 end)
{
	const struct sched_thread *t = cpu->curr;

	if (!t)
		return (struct sched_culprit){ .ns = end - cpu->since };
	return (struct sched_culprit){
		t->comm, t->cgroup, end - cpu->since, t->tid, t->serial, SCHED_WAKER_THREAD
	};
}

#endif /* __PERF_SCHED_BLAME_H */
