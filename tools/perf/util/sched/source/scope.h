/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SCOPE_H
#define __PERF_SCHED_SCOPE_H

#include <stdbool.h>
#include <linux/bitmap.h>
#include <linux/types.h>

#define SCHED_SCOPE_MAX_CPUS 16384

#define SCHED_KERNEL(major, minor) ((major) << 16 | (minor))

/**
 * struct sched_scope - what a scheduler recording was set up to hold
 * @ftrace: it is from an ftrace buffer, and not from perf
 * @perfetto: and was saved by Perfetto
 * @some_tasks: only events of chosen tasks or cgroups
 * @some_cgroups: of those two, cgroups
 * @some_cpus: all tasks, but only on @cpus
 * @overwrite: its buffers kept only the latest events
 * @switches_only: threads are known only to get and leave a CPU, and not to whom
 * @sleeps: with that, sched_switch tells how they leave it
 * @no_cpus: with that, their CPUs are not known; the numbers only tell them apart
 * @wakeups: wakeups
 * @wakers: they are sched_waking, which the waker writes, and before any migration
 * @migrations: every move to another CPU
 * @runtime: sched_stat_runtime, which shows a thread that never switches
 * @quotas: every throttle by a CPU quota
 * @quota_cgroups: and whose quota it is
 * @cgroups: the cgroup of the current thread
 * @futexes: &sched_sleep.futex
 * @objects: &sched_sleep.object
 * @interrupts: SCHED_EV_INTERRUPT, and &sched_wakeup.late
 * @disks: SCHED_EV_DISK
 * @samples: samples of running time
 * @kernel: its version as by SCHED_KERNEL(), or 0
 * @cpus: the CPUs that were recorded, if @some_cpus
 */
struct sched_scope {
	bool ftrace;
	bool perfetto;
	bool some_tasks;
	bool some_cgroups;
	bool some_cpus;
	bool overwrite;
	bool switches_only;
	bool sleeps;
	bool no_cpus;
	bool wakeups;
	bool wakers;
	bool migrations;
	bool runtime;
	bool quotas;
	bool quota_cgroups;
	bool cgroups;
	bool futexes;
	bool objects;
	bool interrupts;
	bool disks;
	bool samples;
	u32 kernel;
	DECLARE_BITMAP(cpus, SCHED_SCOPE_MAX_CPUS);
};

struct evlist;
struct machine;
struct perf_sample;
struct perf_tool;
union perf_event;

/*
 * perf record lists each event's CPUs and tasks, but not its cgroup. So that follows
 * as a kind of PERF_RECORD_EVENT_UPDATE, which an older perf skips. It is laid out
 * as PERF_EVENT_UPDATE__NAME is, and the name is empty if there was no -G.
 */
#define PERF_EVENT_UPDATE__CGROUP 0x70756f726763ULL	/* "cgroup" */

/* For the recorder: one for each event that is a tracepoint, or has switches. */
int sched_scope__synthesize(const struct perf_tool *tool, struct evlist *evlist,
			    int (*process)(const struct perf_tool *tool, union perf_event *event,
					   struct perf_sample *sample, struct machine *machine));

/* For &perf_tool.event_update. */
int sched_scope__process_update(const struct perf_tool *tool, union perf_event *event,
				struct evlist **evlist);

/* Sets all that a perf.data's list of events tells. Call it at the first sample. */
void sched_scope__of_evlist(struct sched_scope *scope, struct evlist *evlist);

#endif /* __PERF_SCHED_SCOPE_H */
