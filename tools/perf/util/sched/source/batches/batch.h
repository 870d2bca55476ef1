/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_BATCH_H
#define __PERF_SCHED_BATCHES_BATCH_H

/* How the batches of bpf_skel/sched_batch.h lie in a perf.data. */

#include <stdbool.h>
#include <stddef.h>
#include <linux/perf_event.h>
#include "util/bpf_skel/sched_batch.h"

#define SCHED_BATCH_SAMPLE_TYPE							\
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |		\
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW)

/* A sample of that type, whose raw data is a batch. @time is when perf took it. */
struct sched_batch_sample {
	struct perf_event_header header;
	u64 id;
	u64 ip;
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 period;
	u32 raw_size;
	struct sched_batch batch;
	u32 records[];
};

static inline const void *sched_batch__end(const struct sched_batch_sample *sample)
{
	return (const char *)sample + sample->header.size;
}

/* What the attributes of each of the recording's bpf-output events say. */
struct sched_batch_config {
	u16 event;
	u16 version;
	u16 flags;
	u16 e_machine;
	u16 nr_cpus_online;
	u16 nr_cpus_avail;
};

/* Returns false if the event has nothing to do with batches. */
bool sched_batch_config__get(struct sched_batch_config *config, const struct perf_event_attr *attr);
void sched_batch_config__set(const struct sched_batch_config *config, struct perf_event_attr *attr);

/* Of all that follows &sched_batch.checksum in the sample. */
u32 sched_batch__checksum(const struct sched_batch_sample *sample);

/* Pads the @size bytes of records, and sets the sizes and the checksum. */
void sched_batch__seal(struct sched_batch_sample *sample, size_t size);

#endif /* __PERF_SCHED_BATCHES_BATCH_H */
