// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
#include <linux/bitops.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/event.h"
#include "util/header.h"
#include "util/util.h"
#include "history.h"

#define READ_SIZE (256 * 1024)

struct timed_event {
	u64 time;
	const union perf_event *event;
};

void sched_history__init(struct sched_history *h)
{
	INIT_LIST_HEAD(&h->rounds);
	sched_marks__init(&h->marks);
	sched_sideband__init(&h->sideband);
}

void sched_history__exit(struct sched_history *h)
{
	struct sched_round *round, *next;

	list_for_each_entry_safe(round, next, &h->rounds, node)
		free(round);
	strbuf_release(&h->input);
	strbuf_release(&h->header);
	sched_marks__exit(&h->marks);
	sched_sideband__exit(&h->sideband);
}

static const struct sched_batch_sample *as_batch(const struct sched_history *h,
						 const union perf_event *event)
{
	const struct sched_batch_sample *sample = (const void *)event;

	return event->header.type == PERF_RECORD_SAMPLE && sample->id == h->carrier ? sample : NULL;
}

static int compare_times(const void *left, const void *right)
{
	const struct timed_event *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->event < b->event ? -1 : 1;
}

/* A process's fork, exec and exit may each be in the buffer of another CPU. */
static int fold_sideband(struct sched_history *h, const struct sched_round *round)
{
	struct timed_event *events = NULL;
	size_t nr = 0, max = 0;
	int err = 0;

	sched_round__for_each_event(round, event) {
		const void *end = (const void *)event + event->header.size;

		if (err || !sched_sideband__wants(event))
			continue;
		err = realloc_array_as_needed(events, max, nr, NULL);
		if (!err)
			events[nr++] = (struct timed_event){
				*(const u64 *)(end - h->time_from_end), event
			};
	}
	if (nr)
		qsort(events, nr, sizeof(*events), compare_times);
	for (size_t i = 0; i < nr && !err; i++)
		err = sched_sideband__add(&h->sideband, events[i].event);
	free(events);
	return err;
}

static struct sched_round *oldest(const struct sched_history *h)
{
	return list_first_entry(&h->rounds, struct sched_round, node);
}

static struct sched_step *steps_of(struct sched_round *round)
{
	return (struct sched_step *)(round->records + round->size);
}

static size_t size_of(const struct sched_round *round)
{
	return sizeof(*round) + round->size + round->nr_steps * sizeof(struct sched_step);
}

static int drop_oldest(struct sched_history *h)
{
	struct sched_round *round = oldest(h);
	int err;

	h->marks.base = round->records;
	err = sched_marks__replay(&h->marks, steps_of(round), round->nr_steps, round->time) ?:
	      fold_sideband(h, round);

	h->size -= size_of(round);
	list_del(&round->node);
	free(round);
	return err;
}

static int mark_round(struct sched_history *h, const char *records, size_t size)
{
	const union perf_event *event;
	int err = 0;

	h->newest->position = h->position;
	h->newest->base = records;
	for (size_t at = 0; !err && at < size; at += event->header.size) {
		event = (const void *)(records + at);
		if (as_batch(h, event)) {
			h->now = as_batch(h, event)->time;
			err = sched_marks__add(h->newest, as_batch(h, event));
		}
	}
	return err ?: sched_marks__end_round(h->newest, h->now);
}

static int add_round(struct sched_history *h, const char *records, size_t size)
{
	const struct strbuf *steps = &h->newest->steps;
	struct sched_round *round;
	u64 start = h->now;
	int err = size > UINT32_MAX ? -E2BIG : mark_round(h, records, size);

	round = err ? NULL : malloc(sizeof(*round) + size + steps->len);
	if (!round)
		return err ?: -ENOMEM;

	*round = (struct sched_round){
		.start = start, .time = h->now, .size = size,
		.nr_steps = steps->len / sizeof(struct sched_step),
	};
	memcpy(round->records, records, size);
	if (steps->len)
		memcpy(steps_of(round), steps->buf, steps->len);
	list_add_tail(&round->node, &h->rounds);
	h->position += size_of(round);
	h->size += size_of(round);

	err = h->arrived(round, h->arg);
	while (!err && h->size > h->max_size && oldest(h) != round)
		err = drop_oldest(h);
	return err;
}

static int add_attr(struct sched_history *h, const struct perf_record_header_attr *event)
{
	const u64 after_time = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
			       PERF_SAMPLE_IDENTIFIER;
	struct sched_batch_config config;

	if (event->attr.task || event->attr.mmap)
		h->time_from_end = (1 + hweight64(event->attr.sample_type & after_time)) *
				   sizeof(u64);
	if (h->carrier)
		return 0;
	if (!sched_batch_config__get(&config, &event->attr))
		return -EOPNOTSUPP;
	memcpy(&h->carrier, (const char *)&event->attr + event->attr.size, sizeof(h->carrier));
	return 0;
}

static int add_to_header(struct sched_history *h, const union perf_event *event, size_t size)
{
	if (event->header.type == PERF_RECORD_FINISHED_INIT) {
		h->initialized = true;
		return h->carrier && h->time_from_end ? 0 : -EOPNOTSUPP;
	}
	if (sched_sideband__wants(event))
		return sched_sideband__add(&h->sideband, event);
	return strbuf_add(&h->header, event, size) ?:
	       event->header.type == PERF_RECORD_HEADER_ATTR ? add_attr(h, &event->attr) : 0;
}

/* Returns how many bytes of the input are done with, or an error. */
static ssize_t parse(struct sched_history *h)
{
	size_t done = 0;
	int err = 0;

	if (!h->header.len && h->input.len >= sizeof(struct perf_pipe_file_header)) {
		done = sizeof(struct perf_pipe_file_header);
		h->parsed = done;
		err = strbuf_add(&h->header, h->input.buf, done);
	}

	while (!err && h->header.len &&
	       h->input.len - h->parsed >= sizeof(struct perf_event_header)) {
		const union perf_event *event = (void *)(h->input.buf + h->parsed);
		size_t size = event->header.size, left = h->input.len - h->parsed;

		if (size < sizeof(event->header))
			return -EINVAL;
		if (size <= left && event->header.type == PERF_RECORD_HEADER_TRACING_DATA)
			size += event->tracing_data.size;
		if (size > left)
			break;

		h->parsed += size;
		if (!h->initialized)
			err = add_to_header(h, event, size);
		else if (event->header.type == PERF_RECORD_FINISHED_ROUND)
			err = add_round(h, h->input.buf + done, h->parsed - done);
		else
			continue;
		done = h->parsed;
	}
	return err ?: (ssize_t)done;
}

int sched_history__read(struct sched_history *h, int fd)
{
	ssize_t len;

	if (strbuf_grow(&h->input, READ_SIZE))
		return -ENOMEM;
	len = read(fd, h->input.buf + h->input.len, READ_SIZE);
	if (len <= 0)
		return len ? -errno : 0;
	h->input.len += len;

	len = parse(h);
	if (len > 0) {
		h->input.len -= len;
		h->parsed -= len;
		memmove(h->input.buf, h->input.buf + len, h->input.len);
	}
	return len < 0 ? len : 1;
}

static int write_sample(void *out, void *buf, size_t size)
{
	fwrite(buf, size, 1, out);
	return 0;
}

static int write_start(struct sched_history *h, struct sched_batcher *b, FILE *out)
{
	const struct perf_event_header init = { PERF_RECORD_FINISHED_INIT, 0, sizeof(init) };
	u64 time = oldest(h)->start;

	fwrite(h->header.buf, h->header.len, 1, out);
	sched_sideband__write(&h->sideband, out);
	fwrite(&init, sizeof(init), 1, out);

	/* An event may have been under way when its ring was drained. */
	sched_round__for_each_event(oldest(h), event) {
		const struct sched_batch_sample *sample = as_batch(h, event);

		if (sample && sample->batch.stream < SCHED_STREAM_DUMP) {
			u64 first = sched_marks__first_time(&h->marks, sample);

			if (first + NSEC_PER_SEC > time)
				time = min(time, first - 1);
		}
	}
	b->time = time;
	return sched_marks__dump(&h->marks, time, b);
}

int sched_history__write(struct sched_history *h, u64 start, u64 end, FILE *out)
{
	struct sched_batcher *b = zalloc(sizeof(*b));
	struct sched_round *round;
	u64 until = end;
	int err = 0;

	if (!b)
		return -ENOMEM;
	b->id = h->carrier;
	b->limit = SCHED_BATCHER_LIMIT;
	b->write = write_sample;
	b->arg = out;

	while (!err && oldest(h)->time <= start && !list_is_last(&oldest(h)->node, &h->rounds))
		err = drop_oldest(h);
	err = err ?: write_start(h, b, out);

	/* Rings are drained one after another, so past a round's time only some CPUs are in it. */
	list_for_each_entry(round, &h->rounds, node) {
		if (round->start <= end || round == oldest(h))
			until = max(until, round->time);
	}

	list_for_each_entry(round, &h->rounds, node) {
		if (round->start > end && round != oldest(h))
			break;
		sched_round__for_each_event(round, event) {
			if (as_batch(h, event))
				err = err ?: sched_marks__copy(&h->marks, as_batch(h, event), until,
							       b);
			else
				fwrite(event, event->header.size, 1, out);
		}
	}
	free(b);
	return err;
}
