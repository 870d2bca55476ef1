/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_SIDEBAND_H
#define __PERF_SCHED_WATCH_SIDEBAND_H

/*
 * The threads, maps and cgroups that perf's own records have told of, and that
 * still exist. /proc could not tell: it knows nothing of a process that has since
 * exited, and blocks on one whose mmap_lock is stuck.
 */

#include <stdio.h>
#include "util/hashmap.h"

union perf_event;

/* Each table is pruned when it reaches its limit. */
struct sched_sideband {
	struct hashmap threads;
	struct hashmap cgroups;
	size_t max_threads;
	size_t max_cgroups;
};

void sched_sideband__init(struct sched_sideband *sb);
void sched_sideband__exit(struct sched_sideband *sb);

bool sched_sideband__wants(const union perf_event *event);

/* Takes one of those, in order of time. Returns 0 or -ENOMEM. */
int sched_sideband__add(struct sched_sideband *sb, const union perf_event *event);

/* Writes the records that perf record would make up at its start. */
void sched_sideband__write(const struct sched_sideband *sb, FILE *out);

#endif /* __PERF_SCHED_WATCH_SIDEBAND_H */
