// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include "batcher.h"

int sched_batcher__end(struct sched_batcher *b)
{
	struct sched_batch_sample *sample = &b->sample;
	struct sched_stream *stream = b->stream;

	if (!b->size)
		return 0;

	sample->id = b->id;
	sample->time = b->time;
	sample->batch.flags = stream->begun ? 0 : SCHED_BATCH_FIRST;
	sample->batch.seq = stream->seq++;
	sched_batch__seal(sample, b->size);
	stream->begun = true;
	b->size = 0;
	return b->write(b->arg, sample, sample->header.size);
}

static void append(struct sched_batcher *b, const void *records, size_t size)
{
	memcpy(b->room + sizeof(b->sample) + b->size, records, size);
	b->size += size;
}

static int repeat(const struct sched_rec *rec, void *arg)
{
	struct sched_batcher *b = arg;

	append(b, rec, sched_rec__size(rec));
	return b->size < b->limit ? 0 : sched_batcher__end(b);
}

int sched_batcher__begin(struct sched_batcher *b, struct sched_stream *stream, u16 number)
{
	b->stream = stream;
	b->size = 0;
	b->sample.cpu = number == SCHED_STREAM_DUMP ? 0 : number;
	b->sample.batch.stream = number;
	return stream->begun ? 0 : sched_stream__repeat(stream, repeat, b);
}

ssize_t sched_batcher__add(struct sched_batcher *b, const void *records, size_t size)
{
	const size_t most = sizeof(b->room) - sizeof(b->sample) - SCHED_REC_MAX_SIZE - sizeof(u32);
	const void *from = records, *at = records, *end = records + size;
	int err = 0;

	while (at < end && !err) {
		/* The last event before the limit goes the long way, to end the batch. */
		ssize_t plain = b->limit - b->size - sizeof(struct sched_rec_switch);
		const struct sched_rec *rec;
		size_t full;

		at = sched_stream__skip(b->stream, at, plain < end - from ? from + plain : end);
		if (at >= end)
			break;
		rec = at;
		if (!rec->words)
			return -EINVAL;
		at += sched_rec__size(rec);
		err = sched_stream__follow(b->stream, rec);

		full = b->size + (at - from);
		if (!err && full >= b->limit &&
		    (rec->kind >= SCHED_REC_FIRST_EVENT || full >= most)) {
			append(b, from, at - from);
			from = at;
			err = sched_batcher__end(b);
		}
	}
	if (err)
		return err;
	append(b, from, at - from);
	return at - records;
}
