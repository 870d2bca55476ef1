/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_FINDINGS_H
#define __PERF_SCHED_VIEW_FINDINGS_H

/* Findings in plain words. */

#include <stdio.h>
#include "util/sched/query/findings.h"
#include "json.h"

/* As items of a list, or one that says that there are none. Returns the number of lines. */
int sched_findings__text(const struct sched_findings *found, const struct sched_summary *sum,
			 FILE *out);

/* One of those items, without the command that shows more. */
void sched_finding__text(const struct sched_finding *f, const struct sched_summary *sum, FILE *out);

/* The member "findings". */
void sched_findings__json(const struct sched_findings *found, const struct sched_summary *sum,
			  struct sched_json *json);

/* A sentence without its full stop. */
void sched_competitor__print(const struct sched_competitor *who, u64 all_bytes, FILE *out);

#endif /* __PERF_SCHED_VIEW_FINDINGS_H */
