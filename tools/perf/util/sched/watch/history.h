/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_HISTORY_H
#define __PERF_SCHED_WATCH_HISTORY_H

/*
 * The latest rounds of the BPF recorder's pipe, in a fixed amount of memory.
 *
 *   definitions, threads, maps  <--  | round | round | round | round |  <--  pipe
 *
 * A round that drops out is folded into the state at the left. So a recording that
 * stands alone can begin at any round, and knows what was asleep by then, and where.
 */

#include <stdio.h>
#include <linux/list.h>
#include "util/strbuf.h"
#include "marks.h"
#include "sideband.h"

/* It has all that happened from @start until @time, and a little more. Its steps follow. */
struct sched_round {
	struct list_head node;
	u64 start;
	u64 time;
	size_t size;
	size_t nr_steps;
	char records[];
};

#define sched_round__for_each_event(round, event)					\
	for (const union perf_event *event = (const void *)(round)->records;		\
	     (const char *)event < (round)->records + (round)->size;			\
	     event = (const void *)event + event->header.size)

/**
 * struct sched_history - set all up to @arg, zero the rest, and call sched_history__init()
 * @max_size: of all rounds together. The latest is kept in any case.
 * @newest: is told of each batch as it comes
 * @arrived: is called after each round, before older ones make room for it
 * @arg: passed to that
 * @rounds: the oldest first
 * @size: their size
 * @position: the size of all that there have been
 * @now: the time of the latest
 * @header: what precedes the first, but for threads, their maps and cgroups
 */
struct sched_history {
	size_t max_size;
	struct sched_marks *newest;
	int (*arrived)(const struct sched_round *round, void *arg);
	void *arg;

	struct list_head rounds;
	size_t size;
	u64 position;
	u64 now;
	struct strbuf header;

	/* private: */
	struct strbuf input;
	size_t parsed;
	bool initialized;
	u64 carrier;
	size_t time_from_end;
	struct sched_marks marks;
	struct sched_sideband sideband;
};

void sched_history__init(struct sched_history *h);
void sched_history__exit(struct sched_history *h);

/*
 * Takes what @fd has. Returns 0 at its end, 1 before that, -EOPNOTSUPP if it is not
 * from the BPF recorder, or another negative error.
 */
int sched_history__read(struct sched_history *h, int fd);

/* Where the oldest round begins; 0 if that is the first. There must be one. */
static inline u64 sched_history__start(const struct sched_history *h)
{
	return list_first_entry(&h->rounds, struct sched_round, node)->start;
}

/*
 * Writes the rounds from @start to @end as a piped recording. That uses @h up, so it is
 * for a child process. Returns 0 or a negative error; the caller checks @out for its own.
 */
int sched_history__write(struct sched_history *h, u64 start, u64 end, FILE *out);

#endif /* __PERF_SCHED_WATCH_HISTORY_H */
