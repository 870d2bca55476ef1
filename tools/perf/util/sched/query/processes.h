/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PROCESSES_H
#define __PERF_SCHED_PROCESSES_H

#include "totals.h"

struct sched_process {
	int pid;			/* -1 for a thread whose process is unknown */
	const char *name;
	bool command;
	bool subject;			/* see sched_thread__is_subject() */
	bool recycled;			/* an earlier process had the same pid */
	const struct sched_thread *first;
	u64 birth;			/* if that is the order, and it was seen */
	u64 rank;
	struct sched_totals **threads;
	size_t nr_threads;
};

/*
 * The processes of @threads, into which they point: the recorded command's first, and
 * then by the sort @key. Counts them in @nr. Returns NULL if out of memory.
 */
struct sched_process *sched_processes__sort(struct sched_totals **threads, size_t nr_threads,
					    int key, size_t *nr);

/* A process that has only its main thread takes one line, not two. */
static inline bool sched_process__needs_heading(const struct sched_process *p)
{
	return p->nr_threads > 1 || (p->pid >= 0 && p->pid != p->first->tid);
}

#endif /* __PERF_SCHED_PROCESSES_H */
