/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_SPANS_H
#define __PERF_SCHED_VIEW_SPANS_H

/* The outputs of 'perf sched why --spans', for a question with a &sched_why.tail. */

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/tail.h"

/* A sentence, a table of the differences, and the tree of the slowest. Explains a failure. */
int sched_tail__text(const struct sched_why *why, bool all, FILE *out);
int sched_tail__json(const struct sched_why *why, FILE *out);

/* No span has the name that was asked for. */
void sched_tail__explain_none(const struct sched_why *why);

#endif /* __PERF_SCHED_VIEW_SPANS_H */
