/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_STREAM_H
#define __PERF_SCHED_BATCHES_STREAM_H

/* Follows one stream of records, for a reader or for the recorder. */

#include <string.h>
#include "util/hashmap.h"
#include "batch.h"

/**
 * struct sched_stream - what holds after the records so far
 * @definitions: copies, by kind and slot
 * @time: the high half of the time, in its place
 * @current: the slot of the current task, or -1
 * @begun: it has had a batch
 * @seq: that of its next
 * @new_stacks: optional, and the caller's: a bit for each slot. If it is there, only those
 *	events are read that are the first to use a stack, or have a note. That is for the
 *	recorder, which has just written the batches, so their checksums are not checked.
 * @nr_new_stacks: how many of those bits are set
 * @futex: a note for the next event, if its size is not 0
 * @late: likewise, if it is not 0
 * @user_stack: likewise, or NULL
 */
struct sched_stream {
	struct hashmap definitions;
	u64 time;
	int current;
	bool begun;
	u32 seq;
	unsigned long *new_stacks;
	unsigned int nr_new_stacks;
	struct sched_rec_futex futex;
	u32 late;
	struct sched_rec_stack *user_stack;
};

/**
 * struct sched_stream_event - an event, with all that it refers to
 * @rec: it has at least the size of its kind's structure
 * @time: all of it
 * @current: the task on the CPU; NULL only in SCHED_REC_LOST
 * @task: the one that it is about, or NULL
 * @stack: its kernel stack, or NULL
 * @new_stack: with &sched_stream.new_stacks, no event has had that yet
 * @object: or NULL
 * @user_stack: or NULL
 * @futex: or NULL
 * @irq: of an interrupt, the definition with its slot, or NULL
 * @late: see &struct sched_rec_late; or 0
 */
struct sched_stream_event {
	const struct sched_rec_event *rec;
	u64 time;
	const struct sched_rec_task *current;
	const struct sched_rec_task *task;
	const struct sched_rec_stack *stack;
	bool new_stack;
	const struct sched_rec_object *object;
	const struct sched_rec_stack *user_stack;
	const struct sched_rec_futex *futex;
	const struct sched_rec_irq *irq;
	u32 late;
};

static inline size_t sched_rec__size(const struct sched_rec *rec)
{
	return rec->words * sizeof(u32);
}

static inline size_t sched_rec__nr_frames(const struct sched_rec_stack *stack)
{
	return (sched_rec__size(&stack->head) - sizeof(*stack)) / sizeof(u64);
}

/* The high half of the time that a SCHED_REC_TIME gives, in its place. */
static inline u64 sched_rec__high_time(const struct sched_rec *rec)
{
	return (u64)((const struct sched_rec_time *)rec)->high << 32;
}

/* Looks ahead at the events of a batch that is known to be sound. @at follows the one at @time. */
struct sched_batch_times {
	const void *at, *end;
	u64 time;
};

/* @high is &sched_stream.time before that batch. */
static inline struct sched_batch_times sched_batch__times(const struct sched_batch_sample *sample,
							  u64 high)
{
	return (struct sched_batch_times){ sample->records, sched_batch__end(sample), high };
}

/* Goes on to the next event, and returns false if there is none. */
bool sched_batch_times__next(struct sched_batch_times *times);

void sched_stream__init(struct sched_stream *stream);
void sched_stream__exit(struct sched_stream *stream);

/* The definition that holds, or NULL. */
const void *sched_stream__find(const struct sched_stream *stream, enum sched_rec_kind kind,
			       u16 slot);

int __sched_stream__define(struct sched_stream *stream, const struct sched_rec *rec);

/* Keeps what later records need of @rec, whose size must be right. Returns 0 or -ENOMEM. */
static inline int sched_stream__follow(struct sched_stream *stream, const struct sched_rec *rec)
{
	if (rec->kind == SCHED_REC_SWITCH)
		stream->current = rec->slot;
	else if (rec->kind < SCHED_REC_FIRST_NOTE)
		return __sched_stream__define(stream, rec);
	return 0;
}

/*
 * Follows the switches and wakeups that begin from @at to before @end, as far as they have
 * today's size, and returns what comes next. They are nearly all of a busy stream.
 */
static inline const void *sched_stream__skip(struct sched_stream *stream, const void *at,
					     const void *end)
{
	static const struct sched_rec heads[] = {
		{ SCHED_REC_SWITCH, sizeof(struct sched_rec_switch) / sizeof(u32), 0 },
		{ SCHED_REC_WAKING, sizeof(struct sched_rec_switch) / sizeof(u32), 0 },
	};
	const struct sched_rec *last = NULL;

	for (; at < end; at += sizeof(struct sched_rec_switch)) {
		if (!memcmp(at, &heads[0], offsetof(struct sched_rec, slot)))
			last = at;
		else if (memcmp(at, &heads[1], offsetof(struct sched_rec, slot)))
			break;
	}
	if (last)
		stream->current = last->slot;
	return at;
}

/* Gives @fn records that bring a new stream to the state of this one. Stops at an error. */
int sched_stream__repeat(const struct sched_stream *stream,
			 int (*fn)(const struct sched_rec *rec, void *arg), void *arg);

/*
 * Checks the stream's next batch, and gives @fn each event of a kind that is known.
 * Only the size in the header of @sample is trusted. Returns 0, an error of @fn's,
 * -ENOMEM, or -EINVAL with @bad set to what is wrong.
 */
int sched_stream__read(struct sched_stream *stream, const struct sched_batch_sample *sample,
		       int (*fn)(const struct sched_stream_event *event, void *arg), void *arg,
		       const char **bad);

#endif /* __PERF_SCHED_BATCHES_STREAM_H */
