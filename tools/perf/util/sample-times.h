/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SAMPLE_TIMES_H
#define __PERF_SAMPLE_TIMES_H

struct perf_session;

/* If the header lacks the times of the first and last sample, read the file for them. */
void perf_session__find_sample_times(struct perf_session *session);

#endif /* __PERF_SAMPLE_TIMES_H */
