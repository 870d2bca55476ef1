/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RECORDING_H
#define __PERF_SCHED_RECORDING_H

/* A source of events joined to the model: what queries read. See interval.h. */

#include <stdbool.h>
#include "util/sched/source/source.h"
#include "coverage.h"
#include "interval.h"
#include "locks.h"

struct sched_model;

/**
 * struct sched_recording - a recording, as a stream of intervals
 * @src: the caller sets its path and options, but for event and arg. It
 *	has the start, the end, the file and the number of CPUs.
 * @interval: gets each interval. A thread's come in order, are never empty, and
 *	each starts where the one before ended. An error stops the reading.
 * @slice: optional; gets each CPU's slices, in order
 * @gone: optional; called some time after the last interval of a thread that has
 *	died. If it returns true, the thread is freed, so that memory follows the
 *	threads alive. Without it, threads last until sched_recording__exit().
 * @tick: optional; called at the end of each @period, once all intervals have been
 *	cut there and reported
 * @arg: passed to those four
 * @period: for @tick, in nanoseconds
 * @threads: all that have not been freed; this and all below is set by reading
 * @coverage: what the recording lacks
 * @locks: what the intervals' locks are
 *
 * Start with it zeroed.
 */
struct sched_recording {
	struct sched_source src;
	int (*interval)(const struct sched_interval *interval, void *arg);
	int (*slice)(int cpu, const struct sched_slice *slice, void *arg);
	bool (*gone)(struct sched_thread *thread, void *arg);
	int (*tick)(u64 start, u64 end, void *arg);
	void *arg;
	u64 period;

	struct sched_threads threads;
	struct sched_coverage coverage;
	struct sched_lock_uses locks;

	/* private: */
	struct sched_model *model;
};

/* Explains any failure itself. Call sched_recording__exit() either way. */
int sched_recording__read(struct sched_recording *rec);
void sched_recording__exit(struct sched_recording *rec);

#define sched_recording__for_each_thread(rec, t) \
	list_for_each_entry(t, &(rec)->threads.list, node)

/*
 * Share out a runnable interval, during the call that reports it. @iv may be a
 * copy with a later start or an earlier end. The cost grows with the logarithm
 * of the number of slices in the wait.
 */
void sched_recording__blame(struct sched_recording *rec, const struct sched_interval *iv,
			    struct sched_blame *blame);

/* Events can also be fed without a source, once &sched_source.scope is set. */
int sched_recording__add(struct sched_recording *rec, const struct sched_event *event);
int sched_recording__finish(struct sched_recording *rec);

#endif /* __PERF_SCHED_RECORDING_H */
