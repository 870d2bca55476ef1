// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/header.h"
#include "batch.h"
#include "unfinished.h"

/* The size of the whole records from @start on. */
static u64 measure(struct perf_data *data, u64 start)
{
	u64 at = start, end = data->file.size;
	char window[4096];

	while (at < end) {
		ssize_t len = pread(perf_data__fd(data), window, sizeof(window), at), used = 0;
		struct perf_event_header record;

		if (len < (ssize_t)sizeof(record))
			break;
		while (used + (ssize_t)sizeof(record) <= len) {
			memcpy(&record, window + used, sizeof(record));
			if (record.size < sizeof(record) || record.size > end - at)
				return at - start;
			used += record.size;
			at += record.size;
		}
	}
	return at - start;
}

void sched_batches__salvage(struct perf_data *data, struct perf_file_header *header,
			    struct perf_header *ph)
{
	struct sched_batch_config config;
	struct perf_event_attr attr = {};

	if (header->data.size || ph->needs_swap || data->in_place_update ||
	    perf_header__has_feat(ph, HEADER_COMPRESSED) ||
	    perf_header__has_feat(ph, HEADER_TRACING_DATA) ||
	    pread(perf_data__fd(data), &attr, PERF_ATTR_SIZE_VER1,
		  header->attrs.offset) != PERF_ATTR_SIZE_VER1 ||
	    !sched_batch_config__get(&config, &attr))
		return;

	header->data.size = measure(data, header->data.offset);
	if (!header->data.size)
		return;

	bitmap_zero(ph->adds_features, HEADER_FEAT_BITS);
	ph->data_size = header->data.size;
	ph->feat_offset = data->file.size;
	ph->env.nr_cpus_online = config.nr_cpus_online;
	ph->env.nr_cpus_avail = config.nr_cpus_avail;
	if (config.e_machine == EM_X86_64 || config.e_machine == EM_AARCH64)
		ph->env.arch = strdup(config.e_machine == EM_X86_64 ? "x86_64" : "aarch64");

	pr_warning("Warning: %s is unfinished: its recorder was killed, failed or is still running.\n"
		   "         It is read as far as it was written.\n", data->file.path);
}
