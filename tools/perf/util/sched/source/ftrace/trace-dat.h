/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TRACE_DAT_H
#define __PERF_SCHED_TRACE_DAT_H

struct sched_source;

int sched_trace_dat__read(struct sched_source *src);

#endif /* __PERF_SCHED_TRACE_DAT_H */
