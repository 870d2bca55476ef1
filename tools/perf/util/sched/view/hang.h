/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_HANG_H
#define __PERF_SCHED_VIEW_HANG_H

#include <stdio.h>
#include "util/sched/source/hang.h"

struct sched_json;

/* These return 0 or -ENOMEM. Without @all, the text has only the start of a long list. */
int sched_hang__text(const struct sched_hang *hang, bool all, FILE *out);
int sched_hang__json(const struct sched_hang *hang, FILE *out);

/* Only the members "deadlocks" and "threads". */
int sched_hang__json_lists(const struct sched_hang *hang, struct sched_json *json);

/* Such as "db:12 waits for the mutex log_lock, held by db:13". */
void sched_hang_thread__print(const struct sched_hang_thread *t, FILE *out);

#endif /* __PERF_SCHED_VIEW_HANG_H */
