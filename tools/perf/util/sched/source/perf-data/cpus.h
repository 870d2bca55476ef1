/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERF_CPUS_H
#define __PERF_SCHED_PERF_CPUS_H

#include "util/sched/source/source.h"

/* What has been read of one CPU, in the order of the file. */
struct sched_cpu_log {
	u64 first;		/* time of its earliest event */
	u64 last;		/* time of its latest */
	int current;		/* who was on it after that */
	bool redundant;		/* that event said nothing new */
	bool unplugging;	/* that thread is the one that takes it offline */
	u64 lost;		/* according to LOST records */
	u64 lost_in_all;	/* according to the totals at the end */
};

/* Start with it zeroed, and set @src. */
struct sched_cpu_logs {
	struct sched_source *src;
	int limit;		/* above the highest CPU so far */
	u64 known;		/* all events up to this time have been read */
	u64 lost_in_all;
	struct sched_cpu_log cpu[SCHED_MAX_CPUS];
};

void sched_cpu_logs__add(struct sched_cpu_logs *logs, const struct sched_event *e);

/* The others deliver the holes that they find. */
int sched_cpu_logs__lost(struct sched_cpu_logs *logs, int cpu, u64 time, u64 nr);
int sched_cpu_logs__lost_somewhere(struct sched_cpu_logs *logs, u64 time, u64 nr);

/* All events up to @until have been read. Lowers it to where they can be delivered. */
int sched_cpu_logs__round(struct sched_cpu_logs *logs, u64 *until);
int sched_cpu_logs__finish(struct sched_cpu_logs *logs);

#endif /* __PERF_SCHED_PERF_CPUS_H */
