/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WAITS_LOCKS_H
#define __PERF_SCHED_WAITS_LOCKS_H

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/locks.h"
#include "json.h"

/* Only the longest few, unless @all is set. */
void sched_locks__table(const struct sched_locks *locks, bool all, FILE *out);

/* The members "locks" and "idle_locks". */
void sched_locks__json(const struct sched_locks *locks, struct sched_json *json);

#endif /* __PERF_SCHED_WAITS_LOCKS_H */
