/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WAITS_FOLDED_H
#define __PERF_SCHED_WAITS_FOLDED_H

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/summary.h"
#include "util/stacks/table.h"

/* Time by thread, cause and call chain. Start with it zeroed. */
struct sched_folded {
	struct stack_table stacks;
	struct stack_table runs;
	bool wakers;
	bool wall;
	const struct sched_store *store;
	struct sched_listener listener;
};

/*
 * Have @sum collect the stacks of waits when it is read; with @wakers, those of the
 * wakeups too, and with @wall, those of running time.
 */
void sched_folded__init(struct sched_folded *folded, struct sched_summary *sum, bool wakers,
			bool wall);
int sched_folded__write(struct sched_folded *folded, const struct sched_summary *sum, FILE *out);
void sched_folded__exit(struct sched_folded *folded);

#endif /* __PERF_SCHED_WAITS_FOLDED_H */
