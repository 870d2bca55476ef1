/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RECORDING_H
#define __PERF_SCHED_RECORDING_H

/* A source of events joined to the model: what queries read. See interval.h and read.h. */

#include <stdbool.h>
#include "util/sched/source/source.h"
#include "coverage.h"
#include "objects.h"
#include "store.h"

/* A thread, and the start of the wait that it ends in. Either is 0 if that is not known. */
struct sched_last_wait {
	const struct sched_thread *thread;
	u64 start;
};

/**
 * struct sched_recording - a recording, as a stream of intervals; start with it zeroed
 * @src: the caller sets its path and options, but for event and arg. It
 *	has the start, the end, the file and the number of CPUs.
 * @listeners: set by sched_listeners__add(); there may be none
 * @keep: the store is to keep all
 * @period: for &sched_listener.tick, in nanoseconds; or 0
 * @frees_threads: see &sched_listener.gone; this and all below is set by reading
 * @threads: all that have not been freed
 * @coverage: what the recording lacks
 * @locks: what the intervals' locks are
 * @objects: what the intervals point to
 * @store: what is kept
 * @last_waits: one for each thread of &sched_source.hang, or NULL if that has none
 */
struct sched_recording {
	struct sched_source src;
	struct sched_listener *listeners;
	bool keep;
	u64 period;

	bool frees_threads;
	struct sched_threads threads;
	struct sched_coverage coverage;
	struct sched_lock_uses locks;
	struct sched_objects objects;
	struct sched_store store;
	struct sched_last_wait *last_waits;

	/* private: */
	struct sched_model *model;
};

#define sched_recording__for_each_thread(rec, t) \
	list_for_each_entry(t, &(rec)->threads.list, node)

#endif /* __PERF_SCHED_RECORDING_H */
