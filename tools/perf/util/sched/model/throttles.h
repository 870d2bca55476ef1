/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_THROTTLES_H
#define __PERF_SCHED_THROTTLES_H

/*
 * When the CPU quotas of cgroups had run out, on one CPU:
 *
 *   /a       |---|       |---|       |-----      each quota by itself, for the
 *   /b         |-----|           |-|             threads that are known to be under it
 *   any      |-------|   |---|   |-| |-----      all together, for those that may be
 *
 * A wait is held against them only when it ends. By then more is known: the
 * thread's cgroup, the paths, and a throttle that began before the recording.
 */

#include <linux/list.h>
#include "holders.h"

/* Those of one quota, or of several. */
struct sched_throttled {
	struct sched_throttle {
		u64 start, end;
		u64 before;		/* the time of all earlier ones */
	} *past;			/* in order, and disjoint */
	size_t nr, max;
	struct list_head open;		/* of several, those that are out now; by start */
};

/*
 * One quota. Once a wait has spanned many of its throttles, it keeps who held the CPU
 * between them, so that such a wait costs no more than any other; unless all is stored.
 */
struct sched_quota_log {
	struct sched_throttled throttled;
	struct sched_holders *holders;	/* or NULL */
	u64 logged_from, logged_to;
	u64 start;			/* of the throttle that goes on now, or 0 */
	bool named;
	struct list_head node[2];	/* in the open ones of &sched_throttles.any */
};

/* Start with it zeroed. */
struct sched_throttles {
	struct stack_table by_cgroup;
	struct sched_throttled any[2];	/* all, and those whose cgroup has no known path */
	u64 forgotten;			/* nothing is known before this */
	u64 latest;			/* the start of the latest */
	const struct sched_cgroup *latest_cgroup;
	size_t nr_past;			/* added since the last trim */
};

/* What is known of the quotas that a thread is under. */
struct sched_quota_user {
	const struct sched_cgroups *cgroups;
	const struct sched_cgroup *cgroup;	/* its own, or NULL */
	const struct sched_cgroup *stopped_by;	/* the quota that it was last stopped by */
	bool named;				/* a throttle's cgroup is that of its quota */
	bool exempt;				/* it is under none, but for evidence */
	bool has_cpu;				/* it has got the CPU by now */
	const struct sched_holders *holders;	/* the CPU's */
};

/* These return 0 or -ENOMEM. A throttle that is not @sure may have lost its end. */
int sched_throttles__begin(struct sched_throttles *all, const struct sched_cgroup *cgroup,
			   bool named, u64 time, bool sure);

/* If its beginning was not seen, that was before @seen. */
int sched_throttles__end(struct sched_throttles *all, const struct sched_cgroup *cgroup,
			 bool named, u64 time, u64 seen);
int sched_throttles__end_all(struct sched_throttles *all, u64 time);

/* Forget those that ended before @time. */
void sched_throttles__trim(struct sched_throttles *all, u64 time);
void sched_throttles__exit(struct sched_throttles *all);

bool sched_throttles__any_open(const struct sched_throttles *all);

/* Has any quota been out since @time? */
bool sched_throttles__since(const struct sched_throttles *all, u64 time);

/* Say in @leg whether a quota held @user back at its start, and end it where that changes. */
int sched_throttles__judge(struct sched_throttles *all, const struct sched_quota_user *user,
			   struct sched_leg *leg);

/* For how long it has been out between @start and @end, by its past throttles. */
u64 sched_quota_log__throttled(const struct sched_quota_log *quota, u64 start, u64 end);

/* The longest part of @leg from @start on that is throttled either throughout or not at all. */
struct sched_leg sched_leg__part(const struct sched_leg *leg, u64 start);

/* About how many of those it has between @start and @end. */
size_t sched_leg__nr_parts(const struct sched_leg *leg, u64 start, u64 end);

#endif /* __PERF_SCHED_THROTTLES_H */
