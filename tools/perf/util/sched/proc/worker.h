/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PROC_WORKER_H
#define __PERF_SCHED_PROC_WORKER_H

/*
 * Reading a process's memory takes its mmap_lock, and most of its files in /proc take
 * its exec_update_lock. Only a fatal signal ends those waits, and nothing ends a fault
 * on a dead disk. So a child does the reading, into shared memory. If it stays blocked,
 * it is killed and left behind, and another goes on with the next job.
 */

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>

struct proc_worker;

/* Returns NULL if out of memory. */
struct proc_worker *proc_worker__new(void);
void proc_worker__delete(struct proc_worker *worker);

/* These give zeroed memory that both sides see, until @worker is deleted, or NULL. */
void *proc_worker__alloc(struct proc_worker *worker, size_t size);
const char *proc_worker__printf(struct proc_worker *worker, const char *fmt, ...) __printf(2, 3);

/**
 * struct proc_jobs - numbered jobs
 * @nr: how many
 * @run: does one, in the child. It has none of the caller's descriptors.
 * @late: tells the caller that one was given up, or NULL
 * @arg: for both
 */
struct proc_jobs {
	size_t nr;
	void (*run)(void *arg, size_t i);
	void (*late)(void *arg, size_t i);
	void *arg;
};

/* Returns 0 or a negative error: -ENOMEM if any allocation from @worker has failed. */
int proc_worker__run(struct proc_worker *worker, const struct proc_jobs *jobs);

#endif /* __PERF_SCHED_PROC_WORKER_H */
