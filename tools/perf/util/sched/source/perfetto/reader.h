/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERFETTO_READER_H
#define __PERF_SCHED_PERFETTO_READER_H

struct sched_source;

/* Only with nanopb. */
int sched_perfetto__read(struct sched_source *src);

#endif /* __PERF_SCHED_PERFETTO_READER_H */
