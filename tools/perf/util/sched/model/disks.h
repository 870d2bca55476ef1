/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DISKS_H
#define __PERF_SCHED_DISKS_H

/*
 * Who used each disk between any two times.
 *
 * A disk has holders as a CPU has, but along its bytes in place of time. Marks lead
 * from the one to the other:
 *
 *   time     |    |  |        |   |
 *             \    \  \      /   /
 *   bytes      [fio][db][fio][fio]
 *
 * Unless all are kept, older marks are thinned out. A wait that began among those lacks
 * the bytes up to the next, which are a few percent of it at most.
 */

#include "holders.h"

struct sched_model;
struct sched_task;

/* Start with it zeroed. */
struct sched_disks {
	struct stack_table by_device;
};

/**
 * struct sched_disk_users - what a disk did during a wait
 * @bytes: for anybody, the waiter too
 * @others: for whom else; these have bytes in place of time, and a process as their id
 */
struct sched_disk_users {
	u64 bytes;
	struct sched_shares others;
};

/* For SCHED_EV_DISK. */
void sched_disks__take(struct sched_model *m, struct sched_task *curr, const struct sched_event *e);
void sched_disks__exit(struct sched_disks *disks);

/* For any interval. @users->others is only set if there are @users->bytes. */
void sched_disks__count(const struct sched_disks *disks, const struct sched_interval *iv,
			struct sched_disk_users *users);

#endif /* __PERF_SCHED_DISKS_H */
