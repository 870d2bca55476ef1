/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_FTRACE_AUDIT_H
#define __PERF_SCHED_FTRACE_AUDIT_H

/*
 * ftrace leaves no mark where it was told not to record. But the events that it did
 * record then contradict each other, and how they do so tells what is missing:
 *
 *   Left out by            Shows as
 *   tracing_on             a CPU has another thread, after a silence on all of them
 *   a full buffer          a thread has run on a CPU that is silent meanwhile
 *   tracing_cpumask        the same, and that CPU has no event at all
 *   set_event_pid, grep    switches are missing, but never those of the chosen threads
 *
 * Silence alone proves nothing: a CPU may be idle, or stay with one thread.
 */

#include "util/sched/source/event.h"
#include "util/sched/source/scope.h"

struct sched_audit;

struct sched_audit *sched_audit__new(void);
void sched_audit__delete(struct sched_audit *audit);

/* Takes the events in order. Of the wakeups, give it one kind only. Returns 0 or -ENOMEM. */
int sched_audit__add(struct sched_audit *audit, const struct sched_event *e);

/*
 * Once it has had the first events, and they did not fit @scope, narrow that.
 * @nr_cpus is the number that the machine has, or 0.
 */
void sched_audit__scope(struct sched_audit *audit, struct sched_scope *scope, int nr_cpus);

/* Whether @tid is one of the threads that a trace of some tasks was made for. */
bool sched_audit__chosen(const struct sched_audit *audit, int tid);

/* Passes on the holes found since the last call. With @end, no more events will come. */
int sched_audit__holes(struct sched_audit *audit, const struct sched_scope *scope, bool end,
		       int (*fn)(struct sched_event *hole, void *arg), void *arg);

#endif /* __PERF_SCHED_FTRACE_AUDIT_H */
