/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_UNFINISHED_H
#define __PERF_SCHED_BATCHES_UNFINISHED_H

struct perf_data;
struct perf_file_header;
struct perf_header;

/*
 * A recorder that is killed writes neither the size of its data nor the features
 * that follow it, and tracepoints cannot be read without those. Batches can. If this
 * is such a file, make the two headers describe its whole records, and warn.
 */
void sched_batches__salvage(struct perf_data *data, struct perf_file_header *header,
			    struct perf_header *ph);

#endif /* __PERF_SCHED_BATCHES_UNFINISHED_H */
