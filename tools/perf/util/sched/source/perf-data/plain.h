/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PLAIN_H
#define __PERF_SCHED_PLAIN_H

/*
 * The samples of "perf sched record" have few fields. evsel__parse_sample() clears
 * and tests for all that there are, and allocates room for the registers, which
 * costs as much as the model does. This fills in only what decode.c reads when no
 * maps are kept, in a sample that is used again.
 */

#include <stdbool.h>

struct evsel;
struct perf_sample;
union perf_event;

bool sched_plain__fits(const struct evsel *evsel);

/* @evsel must fit. Returns false if @event is malformed, which the session will report. */
bool sched_plain__parse(struct evsel *evsel, union perf_event *event, struct perf_sample *sample);

#endif /* __PERF_SCHED_PLAIN_H */
