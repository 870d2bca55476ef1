/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SAMPLES_H
#define __PERF_SCHED_SAMPLES_H

/*
 * What threads did while they ran. Switches tell how long that was, and samples
 * only how it is shared. Each may stand for up to its &sched_sample.ns:
 *
 *   running   |======================|      |==========================|
 *   samples      f     f     g     f           f
 *   shared    |-------- f -------|-g-|      |-- f --|---- not known ----|
 */

#include "store.h"

struct sched_model;

/* For SCHED_EV_SAMPLE. */
void sched_samples__take(struct sched_model *m, const struct sched_event *e);

/* The stored samples within @iv, and in @nr their number. */
const struct sched_sample *sched_store__samples(const struct sched_store *store,
						const struct sched_interval *iv, size_t *nr);

/* The part of @running that goes to samples whose @ns add up to that, out of @all_ns. */
static inline u64 sched_samples__share(u64 ns, u64 all_ns, u64 running)
{
	return all_ns <= running ? ns : (u64)((long double)ns * running / all_ns);
}

#endif /* __PERF_SCHED_SAMPLES_H */
