/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_READ_H
#define __PERF_SCHED_MODEL_READ_H

#include "recording.h"

/* Explains any failure itself. Call sched_recording__exit() either way. */
int sched_recording__read(struct sched_recording *rec);
void sched_recording__exit(struct sched_recording *rec);

/* Events can also be fed without a source, once &sched_source.scope is set. */
int sched_recording__add(struct sched_recording *rec, const struct sched_event *event);
int sched_recording__finish(struct sched_recording *rec);

#endif /* __PERF_SCHED_MODEL_READ_H */
