/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TIDS_H
#define __PERF_SCHED_TIDS_H

/*
 * The model's table of threads, for timehist, latency and map.
 *
 * Those work on samples, and keep their figures in a struct thread.  So fill the
 * table from the fields of samples, and give each thread in it a struct thread.
 * That has no maps, and belongs to the table until sched_tids__exit().  The
 * machine only supplies the process and the parent, -1 where unknown.
 *
 * If perf ran in a pid namespace, samples and the machine have "local" ids,
 * while tracepoints have global ones.  Each sample pairs the two for the thread
 * that it was taken in.  All ids in its threads are global.
 */

#include <stdbool.h>
#include "util/hashmap.h"
#include "util/sched/model/threads.h"
#include "util/task-state.h"

struct machine;
struct perf_sample;
struct tep_event;
struct tep_format_field;
struct thread;

/* Where an event names a thread.  Looking that up by name is slow. */
struct sched_tids_fields {
	struct tep_event	*format;
	struct tep_format_field	*tid;
	struct tep_format_field	*comm;
};

struct sched_tids {
	struct sched_tids_fields prev, next, wakee, subject;
	struct machine		*machine;
	struct sched_threads	threads;
	struct hashmap		global_ids;	/* by local id; empty if they are equal */
};

void sched_tids__init(struct sched_tids *tids, struct machine *machine);
void sched_tids__exit(struct sched_tids *tids);

/* Learn ids from a tracepoint's sample, before any lookup for it. */
int sched_tids__sample(struct sched_tids *tids, struct perf_sample *sample);

static inline bool sched_tids__in_namespace(struct sched_tids *tids)
{
	return hashmap__size(&tids->global_ids);
}

/* The next five return NULL only if memory runs out. */

/* The thread that was on the CPU, for any tracepoint. */
struct thread *sched_tids__current(struct sched_tids *tids, struct perf_sample *sample);

/* The two sides of sched_switch, to be asked for in this order. */
struct thread *sched_tids__prev(struct sched_tids *tids, struct perf_sample *sample,
				struct task_state state);
struct thread *sched_tids__next(struct sched_tids *tids, struct perf_sample *sample);

/* The thread in the fields "pid" and "comm": of a wakeup, or of another event. */
struct thread *sched_tids__wakee(struct sched_tids *tids, struct perf_sample *sample);
struct thread *sched_tids__subject(struct sched_tids *tids, struct perf_sample *sample);

/* Take note of a PERF_RECORD_EXIT. */
void sched_tids__exiting(struct sched_tids *tids, pid_t local_tid);

/*
 * A thread that execs waits for its leader to exit, and then trades ids with
 * it while on a CPU.  Could these two have done so?
 */
bool sched_tids__traded_ids(struct sched_tids *tids, pid_t tid1, pid_t tid2);

/* Call @fn for each life, in order of appearance, until it returns non-zero. */
int sched_tids__for_each(struct sched_tids *tids,
			 int (*fn)(struct thread *thread, void *priv), void *priv);

#endif /* __PERF_SCHED_TIDS_H */
