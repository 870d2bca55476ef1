/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SAMPLER_H
#define __PERF_SCHED_SAMPLER_H

/* The clock that samples running time, beside whatever records the switches. */

#include <stdbool.h>
#include <linux/types.h>

struct evlist;
struct sched_ring_irqs;

/**
 * struct sched_sampling - what the user's options ask of it
 * @freq: the value of -F, or NULL
 * @cpus: that of -C, or NULL
 * @strict: refuse a rate that is too high, and do not lower it
 * @per_thread: events follow threads to any CPU
 * @chains: take call chains
 */
struct sched_sampling {
	const char *freq;
	const char *cpus;
	bool strict;
	bool per_thread;
	bool chains;
};

/*
 * Call this before cmd_record(), which will then ignore -F. Sets @event to what is to
 * be recorded, or to NULL. Explains any failure.
 */
int sched_sampler__begin(const struct sched_sampling *want, bool silent, const char **event);

/* For &record_observer.configured. */
int sched_sampler__configured(struct evlist *evlist);

/*
 * The clock would wake an idle CPU as often as a busy one. So stop that of @cpu once it
 * has found no thread for a second, and start it again when the tick has found one.
 * Call this whenever the rings are drained.
 */
void sched_sampler__follow(int cpu, struct sched_ring_irqs *irqs, u64 now);

#endif /* __PERF_SCHED_SAMPLER_H */
