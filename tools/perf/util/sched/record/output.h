/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RECORD_OUTPUT_H
#define __PERF_SCHED_RECORD_OUTPUT_H

#include <stdbool.h>

struct perf_data;

/* Whether perf record takes @path, which may be NULL, for a pipe. */
bool sched_record_output__is_pipe(const char *path);

/*
 * Makes ready for perf record to write to @path. The recording will get its own
 * names and its owner, and if it does not start, no file changes. This forks, so
 * call it before anything is opened that a child must not hold. Explains a failure.
 * One that is @system_wide also gets the threads that are stuck at its end.
 */
int sched_record_output__begin(const char *path, bool system_wide);

/* For &struct record_observer. */
void sched_record_output__started(struct perf_data *data);
void sched_record_output__finished(struct perf_data *data);

/* Waits until all is written. exit() does so too. Returns 0, or an error that is explained. */
int sched_record_output__end(void);

#endif /* __PERF_SCHED_RECORD_OUTPUT_H */
