/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_THREADS_H
#define __PERF_SCHED_THREADS_H

/*
 * The threads that scheduler tracepoints speak of.
 *
 * A machine's threads will not do for that.  They end at PERF_RECORD_EXIT,
 * which comes before a thread's last switch, and they go by a sample's tid,
 * which is -1 in that switch.  So these go by the ids and names inside the
 * tracepoints, one struct thread for each life of a tid:
 *
 *   by_tid:    57 ---------------------------.      58
 *                                            v      v
 *   lives:     [57 "make", exited]  ->  [57 "cc"] -> [58 "ld"]
 *
 * They have no maps, and belong to the table until sched_threads__exit().
 * The machine only supplies the process and the parent, -1 where unknown.
 *
 * If perf ran in a pid namespace, samples and the machine have "local" ids,
 * while tracepoints have global ones.  Each sample pairs the two for the thread
 * that it was taken in.  All ids in this table's threads are global.
 */

#include <stdbool.h>
#include <linux/list.h>
#include "hashmap.h"
#include "task-state.h"

struct evsel;
struct machine;
struct perf_sample;
struct tep_event;
struct tep_format_field;
struct thread;

/* Where an event names a thread.  Looking that up by name is slow. */
struct sched_thread_fields {
	struct tep_event	*format;
	struct tep_format_field	*tid;
	struct tep_format_field	*comm;
};

struct sched_threads {
	struct sched_thread_fields prev, next, wakee, subject;
	struct machine		*machine;
	struct hashmap		by_tid;
	struct list_head	lives;
	struct hashmap		global_ids;	/* by local id; empty if they are equal */
};

void sched_threads__init(struct sched_threads *threads, struct machine *machine);
void sched_threads__exit(struct sched_threads *threads);

/* Learn ids from a tracepoint's sample, before any lookup for it. */
int sched_threads__sample(struct sched_threads *threads, struct evsel *evsel,
			  struct perf_sample *sample);

static inline bool sched_threads__in_namespace(struct sched_threads *threads)
{
	return hashmap__size(&threads->global_ids);
}

/* The next five return NULL only if memory runs out. */

/* The thread that was on the CPU, for any tracepoint. */
struct thread *sched_threads__current(struct sched_threads *threads, struct evsel *evsel,
				      struct perf_sample *sample);

/* The two sides of sched_switch, to be asked for in this order. */
struct thread *sched_threads__prev(struct sched_threads *threads, struct evsel *evsel,
				   struct perf_sample *sample, struct task_state state);
struct thread *sched_threads__next(struct sched_threads *threads, struct evsel *evsel,
				   struct perf_sample *sample);

/* The thread in the fields "pid" and "comm": of a wakeup, or of another event. */
struct thread *sched_threads__wakee(struct sched_threads *threads, struct evsel *evsel,
				    struct perf_sample *sample);
struct thread *sched_threads__subject(struct sched_threads *threads, struct evsel *evsel,
				      struct perf_sample *sample);

/* Take note of a PERF_RECORD_EXIT. */
void sched_threads__exiting(struct sched_threads *threads, pid_t local_tid);

/*
 * A thread that execs waits for its leader to exit, and then trades ids with
 * it while on a CPU.  Could these two have done so?
 */
bool sched_threads__traded_ids(struct sched_threads *threads, pid_t tid1, pid_t tid2);

/* Call @fn for each life, in order of appearance, until it returns non-zero. */
int sched_threads__for_each(struct sched_threads *threads,
			    int (*fn)(struct thread *thread, void *priv), void *priv);

/* Put '?' for each control character, lest a name break the line that it is in. */
void sched_threads__mask_controls(char *str);

#endif /* __PERF_SCHED_THREADS_H */
