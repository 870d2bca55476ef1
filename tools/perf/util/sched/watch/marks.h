/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_MARKS_H
#define __PERF_SCHED_WATCH_MARKS_H

/*
 * Each thread's latest switch or wakeup, from batches, and without the model.
 *
 * The CPUs' streams are not merged. They are read in slices of time that are no
 * longer than a wait of interest, so such a wait runs from a thread's last event
 * in one slice to its first in a later one, and the others are passed over:
 *
 *   CPU 0   |  x     x |          |     x  x |
 *   CPU 1   |    x     |          |  x       |
 *                    '---- wait -----'
 */

#include "util/sched/record/batcher.h"
#include "util/stacks/table.h"
#include "util/strbuf.h"

/* The name of the processes that serve the watch. */
#define SCHED_WATCH_COMM "perf-watch"

enum sched_mark_kind {
	SCHED_MARK_RUNS,
	SCHED_MARK_WOKEN,
	SCHED_MARK_LEAVES,
};

/**
 * struct sched_mark - an event, from the side of one thread
 * @time: when; 0 for none
 * @kind: what
 * @stack: the sleeper's or the waker's, in &sched_marks.stacks; or 0
 * @state: as in &struct sched_rec_sleep
 * @flags: likewise
 * @lock: it sleeps in futex(2) as it would for a lock
 */
struct sched_mark {
	u64 time;
	u32 stack;
	enum sched_mark_kind kind:8;
	u8 state;
	u8 flags;
	bool lock;
};

/**
 * struct sched_marked - a thread
 * @last: its latest event
 * @task: as of that
 * @position: &sched_marks.position then
 * @cpu: where it last ran, or was moved to
 * @overdue: for the user; cleared by each event
 */
struct sched_marked {
	struct sched_mark last;
	struct sched_rec_task task;
	u64 position;
	u16 cpu;
	bool overdue;

	/* private: */
	bool in_slice;
	u64 placed;
	struct sched_mark slice[2];
	struct sched_marked *next;
};

/**
 * struct sched_step - one of the few records of a round that still matter after it
 * @offset: from &sched_marks.base; or 0, and then @slot has become current
 * @stream: whose it is
 * @slot: of a switch, whose side is meant
 */
struct sched_step {
	u32 offset;
	u16 stream;
	u16 slot;
};

/**
 * struct sched_marks - set all up to @base, zero the rest, and call sched_marks__init()
 * @over: the least length of a wait of interest
 * @ended: optional; gets each such wait, from &sched_marked.last to @end
 * @wakers: keep the stacks of wakeups too
 * @position: any number that the user wants to have noted with each event
 * @base: lies before the batches of the round
 * @steps: those of the latest round, for sched_marks__replay()
 * @stacks: arrays of addresses; the values are the user's
 * @threads: by id
 * @nr_lost: how many events the recorder has dropped
 * @lost: the time of the latest loss. Threads have been forgotten up to there.
 */
struct sched_marks {
	u64 over;
	void (*ended)(struct sched_marks *marks, const struct sched_marked *t,
		      const struct sched_mark *end);
	bool wakers;
	u64 position;
	const void *base;

	struct strbuf steps;
	struct stack_table stacks;
	struct hashmap threads;
	u64 nr_lost;
	u64 lost;

	/* private: */
	struct hashmap streams;
	struct sched_marked *in_slice;
	struct sched_marked *recent[4096];
	u64 swept;
};

void sched_marks__init(struct sched_marks *marks);
void sched_marks__exit(struct sched_marks *marks);

/*
 * Give it all batches of a round, and keep them until that has been ended. Both return 0
 * or a negative error.
 */
int sched_marks__add(struct sched_marks *marks, const struct sched_batch_sample *sample);
int sched_marks__end_round(struct sched_marks *marks, u64 time);

/* Instead of those two: the same round, from the @nr @steps that other marks noted of it. */
int sched_marks__replay(struct sched_marks *marks, const struct sched_step *steps, size_t nr,
			u64 time);

/* Whether @t is off its CPU, and alive. */
bool sched_marks__waits(const struct sched_marks *marks, const struct sched_marked *t);

/*
 * Begin a new file with a state dump for @time, which precedes all later events. Each
 * batch that follows must then be given to sched_marks__copy(), and none added any more.
 * That ends its stream at the first event after @until.
 */
int sched_marks__dump(struct sched_marks *marks, u64 time, struct sched_batcher *b);
int sched_marks__copy(struct sched_marks *marks, const struct sched_batch_sample *sample,
		      u64 until, struct sched_batcher *b);

/* The time of the first event in a batch that would be added next, or UINT64_MAX. */
u64 sched_marks__first_time(const struct sched_marks *marks,
			    const struct sched_batch_sample *sample);

static inline char sched_mark__state(const struct sched_mark *mark)
{
	return "RSDTtXZPI"[mark->state ? 32 - __builtin_clz(mark->state) : 0];
}

#endif /* __PERF_SCHED_WATCH_MARKS_H */
