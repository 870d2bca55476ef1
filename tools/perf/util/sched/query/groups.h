/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_GROUPS_H
#define __PERF_SCHED_GROUPS_H

/* The sums of threads that have something in common. */

#include <stdbool.h>
#include <linux/types.h>
#include "util/hashmap.h"
#include "sums.h"

/* This many names that differ only in their numbers are a pool. */
#define SCHED_POOL_MIN	4

/**
 * struct sched_group_key - what a group's threads share; the rest is zero
 * @name: their name, or their process's
 * @process: beside their name, that of their process, if it is another
 * @cgroup: their cgroup
 * @serial: tells processes apart, since a pid can be used again
 * @pid: their process
 * @command: they are the recorded command's, where that keeps them apart
 */
struct sched_group_key {
	const char *name;
	const char *process;
	const struct sched_cgroup *cgroup;
	size_t serial;
	int pid;
	bool command;
};

/**
 * struct sched_group - a group
 * @key: which
 * @sums: of the time that its threads spent in it
 * @nr_threads: how many those are
 * @tid: the lowest of their ids
 * @pid: their process, or -1 if there are several or it is not known
 * @command: some of them are the recorded command's
 * @subject: see sched_thread__is_subject()
 * @rank: the value of the sort key
 * @side: in a comparison, which recording it is from
 * @pool: its name with '*' for each number, once it is found to be one of a pool
 */
struct sched_group {
	struct sched_group_key key;
	struct sched_sums sums;
	size_t nr_threads;
	int tid;
	int pid;
	bool command;
	bool subject;
	u64 rank;
	int side;
	char pool[SCHED_COMM_LEN];

	/* private: */
	size_t counted;		/* one more than the serial of the last thread added */
};

/* Starts zeroed. */
struct sched_groups {
	struct sched_group **all;
	size_t nr;

	/* private: */
	struct hashmap *by_key;
	size_t max;
};

/* Add some of @thread's time. If there is more, add it before another thread's. */
int sched_groups__add(struct sched_groups *groups, const struct sched_group_key *key,
		      const struct sched_thread *thread, const struct sched_sums *sums);

/* After the last addition: make one group of each pool of @least names, such as "worker-*". */
int sched_groups__merge_pools(struct sched_groups *groups, size_t least);

/* The recorded command's come first. */
void sched_groups__sort(struct sched_groups *groups, int key);
void sched_groups__exit(struct sched_groups *groups);

/* Give the groups of each pool its name, and sort all by sched_group__cmp(). */
void sched_groups__name_pools(struct sched_group **all, size_t nr, size_t least);

/* Of a group by name and cgroup: whether a thread with these is one of it. */
bool sched_group__has(const struct sched_group *group, const char *comm,
		      const struct sched_cgroup *cgroup);

/* By name, then by process, by cgroup and by whether it is the command's. */
int sched_group__cmp(const struct sched_group *a, const struct sched_group *b);

static inline const char *sched_group__name(const struct sched_group *group)
{
	return group->pool[0] ? group->pool : group->key.name ?: "";
}

#endif /* __PERF_SCHED_GROUPS_H */
