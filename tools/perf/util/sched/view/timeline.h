/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TIMELINE_H
#define __PERF_SCHED_TIMELINE_H

/*
 * The outputs of 'perf sched timeline'. A thread's name, its process, and whether it is
 * to be shown at all, are only known at the end of a recording, so they draw from the store.
 */

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/why.h"

#define SCHED_SVG_MAX_ROWS 1000

/* A stretch of a path of 'perf sched why' that is on one thread. */
struct sched_step {
	const struct sched_thread *thread;
	u64 start;
	u64 end;
};

struct sched_cpu_use {
	u64 nr_turns;
	u64 busy_ns;
};

/**
 * struct sched_timeline - start with it zeroed, and set @sum
 * @sum: the threads, of a recording that has been read and kept
 * @cpus: what each of the store's CPUs did
 * @names: time on a CPU by name
 * @nr_splits: how many more bars there are than intervals
 * @throttled: some bar is
 * @steps: the paths to draw, one after another
 * @nr_steps: their number
 */
struct sched_timeline {
	struct sched_summary *sum;
	struct sched_cpu_use *cpus;
	struct sched_tally names;
	u64 nr_splits;
	bool throttled;
	struct sched_step *steps;
	size_t nr_steps;

	/* private: */
	struct sched_listener listener;
	size_t max_steps;
	unsigned long *on_path;		/* by serial */
};

/* Draw the paths of @why, and only the threads on them. These two explain any failure. */
int sched_timeline__add_paths(struct sched_timeline *tl, const struct sched_why *why);
int sched_timeline__add_up(struct sched_timeline *tl);
void sched_timeline__exit(struct sched_timeline *tl);

/*
 * A bar is an interval of a selected thread, and @by is who stands out in its blame.
 * Throttled time has bars of its own. Without @by, it is a turn on the CPU, and has no
 * thread if that was idle.
 */
typedef void (*sched_bar_fn)(const struct sched_interval *bar, const struct sched_verdict *by,
			     void *arg);

/* Call @draw for each bar, in the order of their ends, until @out fails. */
int sched_timeline__draw(const struct sched_timeline *tl, FILE *out, sched_bar_fn draw, void *arg);

/* If @bar is a run that was set off by a thread in the picture, that thread; else NULL. */
const struct sched_thread *sched_timeline__arrow(const struct sched_timeline *tl,
						 const struct sched_interval *bar);

/* If anything of @span is selected, set @part to that and return its thread; else NULL. */
const struct sched_thread *sched_timeline__span(const struct sched_timeline *tl,
						const struct sched_span *span,
						struct sched_period *part);

int sched_timeline__json(struct sched_timeline *tl, FILE *out);

/* @max_rows is 0 to leave that to the picture. */
int sched_timeline__svg(struct sched_timeline *tl, FILE *out, unsigned int max_rows);

#endif /* __PERF_SCHED_TIMELINE_H */
