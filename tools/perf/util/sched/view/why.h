/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_WHY_H
#define __PERF_SCHED_VIEW_WHY_H

/* The outputs of 'perf sched why'. Each explains a failure, unless it is one to write. */

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/why.h"

#define SCHED_LATE_TIMER "waiting for a timer that was late"

/* Such as "waiting for the disk". */
const char *sched_why__doing(enum sched_state state, enum sched_cause cause, bool throttled);

/* A sentence, but for spans, and a tree, which is cut to a screen unless @all is set. */
int sched_why__text(const struct sched_why *why, bool all, FILE *out);

/* There need be no subject. */
int sched_why__json(const struct sched_why *why, FILE *out);

int sched_why__folded(const struct sched_why *why, FILE *out);

#endif /* __PERF_SCHED_VIEW_WHY_H */
