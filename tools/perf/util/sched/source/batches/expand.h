/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_EXPAND_H
#define __PERF_SCHED_BATCHES_EXPAND_H

/*
 * Makes a recording of batches look like one of tracepoints, to every tool.
 *
 * The events that keep the places of tracepoints become those. Each batch is
 * replaced, before anything is queued, by the samples that they would have had.
 * &perf_tool.sched_batches can ask for less.
 */

#include <linux/compiler.h>
#include <linux/types.h>

struct perf_session;
union perf_event;

typedef s64 (*sched_batches_op)(struct perf_session *session, union perf_event *event,
				u64 file_offset, const char *file_path);

#ifdef HAVE_LIBTRACEEVENT

/* For a file whose header has been read. Explains a failure. */
int sched_batches__open(struct perf_session *session);

/*
 * For each record, in the order of the input. Returns 0 to have it processed as it
 * is, 1 if @process has been given others in its place, or an error.
 */
int sched_batches__process(struct perf_session *session, union perf_event *event,
			   u64 file_offset, const char *file_path, sched_batches_op process);

void sched_batches__delete(struct perf_session *session);

#else

static inline int sched_batches__open(struct perf_session *session __maybe_unused)
{
	return 0;
}

static inline int sched_batches__process(struct perf_session *session __maybe_unused,
					 union perf_event *event __maybe_unused,
					 u64 file_offset __maybe_unused,
					 const char *file_path __maybe_unused,
					 sched_batches_op process __maybe_unused)
{
	return 0;
}

static inline void sched_batches__delete(struct perf_session *session __maybe_unused)
{
}

#endif /* HAVE_LIBTRACEEVENT */
#endif /* __PERF_SCHED_BATCHES_EXPAND_H */
