/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERF_DATA_OBJECTS_H
#define __PERF_SCHED_PERF_DATA_OBJECTS_H

/*
 * The recorder tells what a thread's system call is about, which need not be what it
 * sleeps for: a read of a pipe can wait for memory, and a poll can time out.
 */

#include "util/sched/source/tracepoints.h"

/*
 * Gives @e, which has its clue and frames, the object in @f if that fits them. The name
 * is a copy, which lasts while the event is queued. Returns 0 or -ENOMEM.
 */
int sched_event__get_object(struct sched_event *e, const struct sched_fields *f);
void sched_event__put_object(struct sched_event *e);

#endif /* __PERF_SCHED_PERF_DATA_OBJECTS_H */
