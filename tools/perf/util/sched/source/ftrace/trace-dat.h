/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TRACE_DAT_H
#define __PERF_SCHED_TRACE_DAT_H

struct sched_source;
struct tracecmd_input;

/* Only with libtracecmd. */
int sched_trace_dat__read(struct sched_source *src);

/* The library exports these, but its header lacks them. The feature test links them. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle);
const char *tracecmd_get_cpustats(struct tracecmd_input *handle);

#endif /* __PERF_SCHED_TRACE_DAT_H */
