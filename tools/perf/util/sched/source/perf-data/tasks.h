/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TASKS_H
#define __PERF_SCHED_TASKS_H

#include "util/hashmap.h"
#include "util/sched/source/source.h"
#include "queue.h"

/* A task is remembered until this many more have exited. */
#define SCHED_TASKS_KEPT 8192

struct sched_task;

/* The tasks of a perf.data file, under the recorder's ids for them. */
struct sched_tasks {
	struct sched_source *src;
	struct hashmap by_tid;
	struct sched_task *recent[1024];	/* a cache in front of that */
	int exited[SCHED_TASKS_KEPT];		/* a ring of ids */
	size_t nr_exited;
	int command;				/* the one that perf record started */
	bool ids_checked;			/* whether &sched_source.pid_ns is known */
	u64 generation;				/* the highest of any process */
	struct sched_on_cpu {
		int tid;			/* global; 0 if idle or not known */
		int ns_tid;			/* 0 if not known */
		bool mover;			/* it is the thread that moves others */
	} cpus[SCHED_MAX_CPUS];
};

void sched_tasks__init(struct sched_tasks *tasks, struct sched_source *src);
void sched_tasks__exit(struct sched_tasks *tasks);

/* Give a record its global ids, and deliver it. They come in order of time. */
int sched_tasks__deliver(struct sched_record *record, struct sched_tasks *tasks);

bool sched_tasks__info(struct sched_tasks *tasks, int tid, struct sched_task_info *info);
const char *sched_tasks__name(struct sched_tasks *tasks, int ns_tid);

int sched_tasks__maps_changed(struct sched_tasks *tasks, u32 pid);
u64 sched_tasks__generation(struct sched_tasks *tasks, u32 pid);

#endif /* __PERF_SCHED_TASKS_H */
