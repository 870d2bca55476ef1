/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERF_DATA_SAMPLES_H
#define __PERF_SCHED_PERF_DATA_SAMPLES_H

/* The samples of a clock, which show what threads do while they run. */

#include "decode.h"

/* The event whose samples are read, or NULL. */
struct evsel *sched_samples__clock(struct evlist *evlist);

/* Fill in @e, which has its time and CPU, from one of those. Returns 0 or -ENOMEM. */
int sched_payload__sample(struct sched_payload *p, struct sched_event *e);

#endif /* __PERF_SCHED_PERF_DATA_SAMPLES_H */
