/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERF_DATA_SPANS_H
#define __PERF_SCHED_PERF_DATA_SPANS_H

struct perf_sample;
struct sched_record;
struct sched_source;

/* If @sample marks a span, fill in @own and return 1. Else return 0, or -ENOMEM. */
int sched_sample__span(struct sched_source *src, struct perf_sample *sample,
		       struct sched_record *own);

#endif /* __PERF_SCHED_PERF_DATA_SPANS_H */
