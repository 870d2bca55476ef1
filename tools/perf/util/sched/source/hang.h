/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SOURCE_HANG_H
#define __PERF_SCHED_SOURCE_HANG_H

/*
 * Who is stuck at one moment, on what, and who holds that. It comes from /proc, or
 * from the end of a recording. A thread has at most one holder, so each chain ends
 * in a thread that has none, or in a cycle:
 *
 *   sh --child--> db --file lock--> backup          a --mutex--> b <--mutex-- c
 *                                                   ^            |
 *                                                   '--full pipe-'
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/stacks/pool.h"
#include "clue.h"

/* What a thread waits on, and so the evidence for its holder. Recordings keep the numbers. */
enum sched_obstacle {
	SCHED_ON_UNKNOWN,	/* nothing more than its cause says */
	SCHED_ON_MUTEX,		/* its owner field, or its futex word */
	SCHED_ON_RWLOCK,	/* its writer field */
	SCHED_ON_FILE_LOCK,	/* /proc/locks, and whose descriptors have that lock */
	SCHED_ON_FULL_PIPE,	/* who has its other end */
	SCHED_ON_EMPTY_PIPE,
	SCHED_ON_THREAD,	/* the id that pthread_join() waits on */
	SCHED_ON_CHILD,		/* parentage, and the id that wait() was given */
	SCHED_ON_SIGCONT,
	SCHED_ON_TRACER,	/* TracerPid */
	SCHED_ON_FROZEN_CGROUP,
	SCHED_ON_FROZEN_FS,
	SCHED_NR_OBSTACLES
};

/**
 * struct sched_hang_thread - a thread that is stuck, or that another waits for
 * @pid: its process, in the pid namespace of whoever looked
 * @tid: likewise, itself
 * @comm: its name
 * @state: a procfs letter
 * @cpu: where it last ran, or -1
 * @cause: if it is blocked, why
 * @on: on what
 * @object: the name of that, or NULL
 * @func: the kernel function that it sleeps in, or NULL
 * @futex: the address of the futex that it sleeps on, or 0
 * @holder: who can end the wait, or NULL
 * @nr_threads: how many threads could; if more than one, @holder stands for them
 * @nr_processes: how many processes those are in
 * @lost_owner: the id in a mutex, if no thread that could hold it has that id
 * @stuck: its wait lasted through two looks, and is not for lack of work
 * @forever: it has no timeout, and this is so for all who could end its wait
 * @denied: it may not be examined
 * @late: it could not be examined in time
 * @dormant: it has not run since an earlier census
 */
struct sched_hang_thread {
	int pid;
	int tid;
	const char *comm;
	char state;
	int cpu;
	enum sched_cause cause;
	enum sched_obstacle on;
	const char *object;
	const char *func;
	u64 futex;
	const struct sched_hang_thread *holder;
	u32 nr_threads;
	u32 nr_processes;
	u32 lost_owner;
	bool stuck;
	bool forever;
	bool denied;
	bool late;
	bool dormant;
};

/**
 * struct sched_hang - the threads of one moment; starts zeroed
 * @threads: those asked about that are stuck, and their holders, by process and id
 * @nr: their number
 * @nr_asked: how many threads were asked about
 * @nr_denied: how many of those may not be examined
 * @nr_late: how many could not be in time
 * @ns: the time between the two looks
 * @strings: what @threads point to
 */
struct sched_hang {
	struct sched_hang_thread *threads;
	size_t nr;
	size_t nr_asked;
	size_t nr_denied;
	size_t nr_late;
	u64 ns;
	struct string_pool strings;

	/* private: */
	size_t nr_decoded;
};

const char *sched_obstacle__name(enum sched_obstacle on);

/* Makes the strings of @t those of @hang. Returns 0 or -ENOMEM. */
int sched_hang__keep_strings(struct sched_hang *hang, struct sched_hang_thread *t);
void sched_hang__exit(struct sched_hang *hang);

#endif /* __PERF_SCHED_SOURCE_HANG_H */
