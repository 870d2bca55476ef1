/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_SPANS_H
#define __PERF_SCHED_WATCH_SPANS_H

/* Finds the long spans among the samples of source/span-probes.h, without the model. */

#include "util/stacks/pool.h"
#include "history.h"

/**
 * struct sched_long_span - a span
 * @name: lasts as long as the finder
 * @tid: where it began, in the recorder's pid namespace
 * @start: when
 * @end: when it ended
 * @position: &sched_marks.position at its start
 */
struct sched_long_span {
	const char *name;
	int tid;
	u64 start;
	u64 end;
	u64 position;
};

/* Set @over and @ended, which gets each that long; zero the rest, and call the next function. */
struct sched_span_finder {
	u64 over;
	void (*ended)(struct sched_span_finder *finder, const struct sched_long_span *span);

	/* private: */
	struct hashmap probes;
	struct hashmap open;
	struct string_pool names;
};

void sched_span_finder__init(struct sched_span_finder *finder);
void sched_span_finder__exit(struct sched_span_finder *finder);

/* For each round, as it arrives. Returns 0 or -ENOMEM. */
int sched_span_finder__add(struct sched_span_finder *finder, const struct sched_history *h,
			   const struct sched_round *round);

/* Whether a span has begun on that thread, and has not ended. */
bool sched_span_finder__has(const struct sched_span_finder *finder, int tid);

#endif /* __PERF_SCHED_WATCH_SPANS_H */
