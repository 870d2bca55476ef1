/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_QUEUE_H
#define __PERF_SCHED_QUEUE_H

/*
 * Decoded events, on their way from the order of the file to the order of time.
 *
 * perf record writes each CPU's buffer in turn, so the events wait in an array
 * for each CPU, and the arrays are merged through a heap. The session's own
 * queue would do, but it walks a list once for each CPU and has each sample
 * read twice, which costs as much as all the rest of the analysis.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/source/event.h"

/**
 * struct sched_record - an event, before it is known whose it is
 * @e: has the recorder's ids for the task that wrote it in @e.current.ns_pid and
 *	@e.current.ns_tid, whatever they are. Unless it is from a tracepoint, @e.tid is
 *	the recorder's too, and @e.ctx.tid is not set.
 * @seq: the place in the file, to break ties
 * @pid: in one of perf's own records, the process of @e.tid; else 0
 * @cookie: that of its deferred user frames, if they are wanted; else 0
 * @queue: instead, in a throttle or unthrottle, the address of the run queue, or 0
 * @known: in those, whether @e.quota is; if not, @queue may tell
 */
struct sched_record {
	struct sched_event e;
	u32 seq;
	union {
		int pid;
		bool known;
	};
	union {
		u64 cookie;
		u64 queue;
	};
};

struct sched_cpu_queue {
	struct sched_record *events;
	size_t head, nr, size;
	size_t sorted;		/* where the order first breaks, or 0 */
	bool unsorted;		/* it breaks again after that */
};

/* Start with it zeroed. */
struct sched_queue {
	u32 seq;
	u64 latest;		/* the highest time so far */
	int cpu_limit;		/* above the highest CPU so far */
	struct sched_cpu_queue cpus[SCHED_MAX_CPUS];
	struct sched_cpu_queue *heap[SCHED_MAX_CPUS];
};

struct sched_record *sched_queue__add(struct sched_queue *queue, int cpu, u64 time);
void sched_queue__drop_last(struct sched_queue *queue, int cpu);
int sched_queue__flush(struct sched_queue *queue, u64 until,
		       int (*deliver)(struct sched_record *record, void *arg), void *arg);
void sched_queue__exit(struct sched_queue *queue);

#endif /* __PERF_SCHED_QUEUE_H */
