/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_COMPETITORS_H
#define __PERF_SCHED_COMPETITORS_H

/*
 * Who else used a disk during some waits for it, by name and cgroup. With more than fit,
 * the smallest gives way, so none gets bytes that were not its own.
 */

#include "util/sched/model/disks.h"

#define SCHED_MAX_COMPETITORS 16

/* @comm is NULL for many small ones of one cgroup. */
struct sched_competitor {
	const char *comm;
	const struct sched_cgroup *cgroup;
	u64 bytes;
};

/**
 * struct sched_competitors - NULL stands for none
 * @bytes: all that the disk did for anybody, the waiters too
 * @crowded_ns: the time of the waits in which it served another
 * @nr: their number
 * @list: the largest first
 */
struct sched_competitors {
	u64 bytes;
	u64 crowded_ns;
	int nr;
	struct sched_competitor list[SCHED_MAX_COMPETITORS];
};

/* For a wait of @ns. These return 0 or -ENOMEM, and the caller frees *@sum. */
int sched_competitors__add(struct sched_competitors **sum, const struct sched_disk_users *users,
			   u64 ns);
int sched_competitors__merge(struct sched_competitors **sum, const struct sched_competitors *other);

/*
 * One who has a third of what the disk did, if that served others in a good part of the @ns
 * of the waits; else NULL. Those that @is_own returns true for do not count.
 */
const struct sched_competitor *
sched_competitors__neighbour(const struct sched_competitors *sum, u64 ns,
			     bool (*is_own)(const struct sched_competitor *who, const void *arg),
			     const void *arg);

#endif /* __PERF_SCHED_COMPETITORS_H */
