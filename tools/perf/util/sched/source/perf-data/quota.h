/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERF_QUOTA_H
#define __PERF_SCHED_PERF_QUOTA_H

/*
 * Throttles, on a kernel that has no tracepoints for them.
 *
 * 'perf sched record --waits' then probes two functions for each direction. The
 * first knows whose quota it is, and on which CPU, but may find that there is
 * nothing to do. The second is called only if there is, once for that cgroup and
 * for each below it. Interrupts are off in between.
 *
 *   throttle_cfs_rq()    quota_may_stop       tg_throttle_down()   quota_stops
 *   unthrottle_cfs_rq()  quota_may_free       tg_unthrottle_up()   quota_frees
 *
 * Where probes cannot follow pointers by name, the first has only the address of
 * the run queue. Whose that is shows when it is throttled under a running thread.
 */

#include "util/hashmap.h"
#include "queue.h"

/**
 * struct sched_quota_call - a call of one of the first functions
 * @open: there was one, and the second function has not been called since
 * @known: whether @quota is
 * @quota: the CPU and cgroup
 * @queue: the address of the run queue, or 0
 */
struct sched_quota_call {
	bool open;
	bool known;
	struct sched_quota quota;
	u64 queue;
};

/* Start with it zeroed. */
struct sched_quotas {
	struct hashmap queues;		/* struct sched_quota, by address */
	u64 nr_unplaced;		/* throttles of queues that were not known */
	/* The latest on each CPU, in each direction, as an unthrottle can call a throttle. */
	struct sched_quota_call calls[SCHED_MAX_CPUS][2];
};

static inline struct sched_quota_call *sched_quotas__call(struct sched_quotas *quotas,
							  const struct sched_event *e)
{
	return &quotas->calls[e->ctx.cpu][e->kind == SCHED_EV_THROTTLE];
}

void sched_quotas__init(struct sched_quotas *quotas);
void sched_quotas__exit(struct sched_quotas *quotas);

/*
 * @record is from one of the second functions, in the order of its CPU. Fills it
 * in from the call of the first, or returns false if it says nothing new.
 */
bool sched_quotas__confirm(struct sched_quotas *quotas, struct sched_record *record);

/*
 * Find whose run queue @record is about. Call it in order of time, as one CPU can
 * refill the queue of another. Returns 1 if that is known, 0 if not, or -ENOMEM.
 */
int sched_quotas__place(struct sched_quotas *quotas, struct sched_record *record);

void sched_quotas__warn(const struct sched_quotas *quotas);

/* Was the call with these frames made to take the CPU from its current thread? */
bool sched_quota__stops_current(const struct sched_frames *frames);

#endif /* __PERF_SCHED_PERF_QUOTA_H */
