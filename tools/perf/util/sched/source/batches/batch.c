// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "batch.h"

bool sched_batch_config__get(struct sched_batch_config *config, const struct perf_event_attr *attr)
{
	*config = (struct sched_batch_config){
		.event		= attr->config1,
		.version	= attr->config1 >> 16,
		.flags		= attr->config2,
		.e_machine	= attr->config2 >> 16,
		.nr_cpus_online	= attr->config2 >> 32,
		.nr_cpus_avail	= attr->config2 >> 48,
	};
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT &&
	       attr->config1 >> 32 == SCHED_BATCH_MAGIC;
}

void sched_batch_config__set(const struct sched_batch_config *config, struct perf_event_attr *attr)
{
	attr->config1 = (u64)SCHED_BATCH_MAGIC << 32 | (u64)config->version << 16 | config->event;
	attr->config2 = (u64)config->nr_cpus_avail << 48 | (u64)config->nr_cpus_online << 32 |
			(u64)config->e_machine << 16 | config->flags;
}

/* A change to any one word changes the result, and so does a new order. */
u32 sched_batch__checksum(const struct sched_batch_sample *sample)
{
	const char *at = (const char *)&sample->batch.stream;
	const char *end = (const char *)sample + sample->header.size;
	u32 sum = SCHED_BATCH_MAGIC, word;

#pragma GCC unroll 8
	for (; at + sizeof(word) <= end; at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		sum = (sum ^ word) * 16777619;
	}
	return sum;
}

void sched_batch__seal(struct sched_batch_sample *sample, size_t size)
{
	const struct sched_rec pad = { .kind = SCHED_REC_PAD, .words = 1 };

	if (size % sizeof(u64)) {
		memcpy((char *)sample->records + size, &pad, sizeof(pad));
		size += sizeof(pad);
	}
	sample->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_KERNEL,
		.size = sizeof(*sample) + size,
	};
	sample->period = 1;
	sample->raw_size = sizeof(sample->batch) + size;
	sample->batch.checksum = sched_batch__checksum(sample);
}
