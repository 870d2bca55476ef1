// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/id-hashmap.h"
#include "stream.h"

#define KIND(type, ...) { .size = sizeof(struct type), __VA_ARGS__ }
#define WITH_OBJECT(type, ...) \
	{ .size = offsetof(struct type, object), .object = true, __VA_ARGS__ }
#define STACK_AT(type, member) .stack = offsetof(struct type, member)

/*
 * The least @size of each kind that is known, whether it has a @task, where its @stack is,
 * and whether the slot of an @object may follow.
 */
static const struct kind {
	u8 size;
	bool task;
	u8 stack;
	bool object;
} kinds[256] = {
	[SCHED_REC_TIME]	= KIND(sched_rec_time),
	[SCHED_REC_TASK]	= KIND(sched_rec_task),
	[SCHED_REC_OBJECT]	= KIND(sched_rec_object),
	[SCHED_REC_DISK]	= KIND(sched_rec_disk),
	[SCHED_REC_LOST]	= KIND(sched_rec_lost),
	[SCHED_REC_FUTEX]	= KIND(sched_rec_futex),
	[SCHED_REC_SWITCH]	= WITH_OBJECT(sched_rec_switch, .task = true,
					      STACK_AT(sched_rec_switch, sleep.stack)),
	[SCHED_REC_WAKING]	= WITH_OBJECT(sched_rec_wakeup, .task = true,
					      STACK_AT(sched_rec_wakeup, stack)),
	[SCHED_REC_WAKEUP_NEW]	= WITH_OBJECT(sched_rec_wakeup, .task = true),
	[SCHED_REC_MIGRATE]	= KIND(sched_rec_migrate, .task = true),
	[SCHED_REC_DUMP]	= KIND(sched_rec_dump, .task = true,
				       STACK_AT(sched_rec_dump, sleep.stack)),
	[SCHED_REC_THROTTLE]	= KIND(sched_rec_quota),
	[SCHED_REC_UNTHROTTLE]	= KIND(sched_rec_quota),
	[SCHED_REC_IRQ]		= KIND(sched_rec_irq),
	[SCHED_REC_LATE]	= KIND(sched_rec_late),
	[SCHED_REC_INTERRUPT]	= KIND(sched_rec_interrupt),
};

void sched_stream__init(struct sched_stream *stream)
{
	*stream = (struct sched_stream){ .current = -1 };
	id_hashmap__init(&stream->definitions);
}

void sched_stream__exit(struct sched_stream *stream)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&stream->definitions), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&stream->definitions);
	zfree(&stream->user_stack);
}

static long key_of(enum sched_rec_kind kind, u16 slot)
{
	return kind << 16 | slot;
}

static void *find(const struct sched_stream *stream, enum sched_rec_kind kind, u16 slot)
{
	void *found = NULL;

	hashmap__find(&stream->definitions, key_of(kind, slot), &found);
	return found;
}

const void *sched_stream__find(const struct sched_stream *stream, enum sched_rec_kind kind,
			       u16 slot)
{
	return find(stream, kind, slot);
}

int __sched_stream__define(struct sched_stream *stream, const struct sched_rec *rec)
{
	struct sched_rec *kept, *old;

	if (rec->kind == SCHED_REC_PAD)
		return 0;
	if (rec->kind == SCHED_REC_CURRENT) {
		stream->current = rec->slot;
		return 0;
	}
	if (rec->kind == SCHED_REC_TIME)
		stream->time = sched_rec__high_time(rec);

	kept = find(stream, rec->kind, rec->slot);
	if (!kept || kept->words != rec->words) {
		kept = malloc(sched_rec__size(rec));
		if (!kept || hashmap__set(&stream->definitions, key_of(rec->kind, rec->slot), kept,
					  NULL, &old)) {
			free(kept);
			return -ENOMEM;
		}
		free(old);
	}
	if (rec->kind == SCHED_REC_STACK && stream->new_stacks)
		stream->nr_new_stacks += !__test_and_set_bit(rec->slot, stream->new_stacks);
	memcpy(kept, rec, sched_rec__size(rec));
	return 0;
}

int sched_stream__repeat(const struct sched_stream *stream,
			 int (*fn)(const struct sched_rec *rec, void *arg), void *arg)
{
	const struct sched_rec current = { SCHED_REC_CURRENT, 1, stream->current };
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&stream->definitions), entry, bucket) {
		int err = fn(entry->pvalue, arg);

		if (err)
			return err;
	}
	return stream->current < 0 ? 0 : fn(&current, arg);
}

bool sched_batch_times__next(struct sched_batch_times *times)
{
	while (times->at < times->end) {
		const struct sched_rec_event *event = times->at;

		times->at += sched_rec__size(&event->head);
		if (event->head.kind == SCHED_REC_TIME) {
			times->time = sched_rec__high_time(&event->head);
		} else if (event->head.kind >= SCHED_REC_FIRST_EVENT) {
			times->time = times->time >> 32 << 32 | event->time;
			return true;
		}
	}
	return false;
}

static int refuse(const char **bad, const char *why)
{
	*bad = why;
	return -EINVAL;
}

static int take_note(struct sched_stream *stream, const struct sched_rec *rec)
{
	if (rec->kind == SCHED_REC_FUTEX) {
		memcpy(&stream->futex, rec, sizeof(stream->futex));
	} else if (rec->kind == SCHED_REC_LATE) {
		stream->late = ((const struct sched_rec_late *)rec)->ns;
	} else if (rec->kind == SCHED_REC_USER_STACK) {
		free(stream->user_stack);
		stream->user_stack = memdup(rec, sched_rec__size(rec));
		return stream->user_stack ? 0 : -ENOMEM;
	}
	return 0;
}

static u16 stack_of(const struct sched_rec *rec)
{
	u16 slot = 0;

	if (kinds[rec->kind].stack)
		memcpy(&slot, (const char *)rec + kinds[rec->kind].stack, sizeof(slot));
	return slot;
}

static u32 object_of(const struct sched_rec *rec)
{
	const struct kind *kind = &kinds[rec->kind];
	u32 slot = 0;

	if (kind->object && sched_rec__size(rec) > kind->size)
		memcpy(&slot, (const char *)rec + kind->size, sizeof(slot));
	return slot;
}

static bool is_wanted(const struct sched_stream *stream, const struct sched_rec *rec)
{
	if (stream->new_stacks && !stream->futex.head.words && !stream->user_stack)
		return test_bit(stack_of(rec), stream->new_stacks) && kinds[rec->kind].size;
	return kinds[rec->kind].size;
}

static int resolve(struct sched_stream *stream, const struct sched_rec *rec,
		   struct sched_stream_event *e, const char **bad)
{
	const struct kind *kind = &kinds[rec->kind];
	u16 stack = stack_of(rec);

	*e = (struct sched_stream_event){
		.rec		= (const struct sched_rec_event *)rec,
		.user_stack	= stream->user_stack,
		.late		= stream->late,
		.futex		= stream->futex.head.words ? &stream->futex : NULL,
	};
	e->time = stream->time | e->rec->time;
	if (!e->time || e->time > INT64_MAX)
		return refuse(bad, "an event has no valid time");
	if (rec->kind == SCHED_REC_LOST)
		return 0;

	e->current = stream->current < 0 ? NULL : find(stream, SCHED_REC_TASK, stream->current);
	e->task = kind->task ? find(stream, SCHED_REC_TASK, rec->slot) : NULL;
	if (!e->current || (kind->task && !e->task))
		return refuse(bad, "an event refers to an unknown task");

	e->object = object_of(rec) ? find(stream, SCHED_REC_OBJECT, object_of(rec)) : NULL;
	if (object_of(rec) && !e->object)
		return refuse(bad, "an event refers to an unknown object");

	if (stream->new_stacks) {
		e->new_stack = __test_and_clear_bit(stack, stream->new_stacks);
		stream->nr_new_stacks -= e->new_stack;
	}
	if (rec->kind == SCHED_REC_INTERRUPT)
		e->irq = find(stream, SCHED_REC_IRQ, rec->slot);
	e->stack = stack ? find(stream, SCHED_REC_STACK, stack) : NULL;
	return stack && !e->stack ? refuse(bad, "an event refers to an unknown stack") : 0;
}

static int begin_batch(struct sched_stream *stream, const struct sched_batch_sample *sample,
		       const char **bad)
{
	if (sample->header.size < sizeof(*sample) || sample->header.size % sizeof(u64) ||
	    sample->raw_size != sample->header.size - offsetof(struct sched_batch_sample, batch))
		return refuse(bad, "it is cut short");
	if (!stream->new_stacks && sample->batch.checksum != sched_batch__checksum(sample))
		return refuse(bad, "its checksum is wrong");

	if (sample->batch.flags & SCHED_BATCH_FIRST) {
		unsigned long *new_stacks = stream->new_stacks;

		sched_stream__exit(stream);
		sched_stream__init(stream);
		stream->new_stacks = new_stacks;
		if (new_stacks)
			bitmap_zero(new_stacks, UINT16_MAX + 1);
	} else if (!stream->begun || sample->batch.seq != stream->seq) {
		return refuse(bad, "the one before it is missing");
	}
	stream->begun = true;
	stream->seq = sample->batch.seq + 1;
	return 0;
}

int sched_stream__read(struct sched_stream *stream, const struct sched_batch_sample *sample,
		       int (*fn)(const struct sched_stream_event *event, void *arg), void *arg,
		       const char **bad)
{
	const char *at = (const char *)sample->records;
	const char *end = (const char *)sample + sample->header.size;
	int err = begin_batch(stream, sample, bad);

	while (!err && at < end) {
		const struct sched_rec *rec = (const struct sched_rec *)at;
		size_t size = sched_rec__size(rec);
		struct sched_stream_event e;

		if (!size || size < kinds[rec->kind].size || size > (size_t)(end - at))
			return refuse(bad, "a record has the wrong size");
		at += size;

		if (rec->kind < SCHED_REC_FIRST_NOTE) {
			err = __sched_stream__define(stream, rec);
		} else if (rec->kind < SCHED_REC_FIRST_EVENT) {
			err = take_note(stream, rec);
		} else {
			if (is_wanted(stream, rec))
				err = resolve(stream, rec, &e, bad) ?: fn(&e, arg);
			sched_stream__follow(stream, rec);
			stream->futex.head.words = 0;
			stream->late = 0;
			if (stream->user_stack)
				zfree(&stream->user_stack);
			/* Only those that are whole. */
			if (stream->new_stacks && !stream->nr_new_stacks)
				at = sched_stream__skip(stream, at,
							end - sizeof(struct sched_rec_switch) + 1);
		}
	}
	return err;
}
