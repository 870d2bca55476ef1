/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WAITS_H
#define __PERF_SCHED_WAITS_H

/* The outputs of 'perf sched waits'. */

#include <stdio.h>
#include "util/sched/query/summary.h"

/* For a summary with &sched_options.table. @max_lines is 0 to go by the options. */
void sched_waits__table(const struct sched_summary *sum, FILE *out, int max_lines);

/* The parts of that. The first returns the number of its lines. */
int sched_waits__heading(const struct sched_summary *sum, FILE *out);
void sched_waits__longest(const struct sched_summary *sum, FILE *out);

/* Returns how many had no room. @max_rows is 0 to go by the options. */
size_t sched_waits__objects(const struct sched_summary *sum, FILE *out, size_t max_rows);

void sched_waits__json(const struct sched_summary *sum, FILE *out);

#endif /* __PERF_SCHED_WAITS_H */
