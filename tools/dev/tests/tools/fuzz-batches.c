// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-batches FIRST_SEED ROUNDS: for each seed, make up a stream of records, and have it
 * cut into batches and into files. Every event must be read back with what was defined
 * when it was made. Each batch must be refused with any one bit changed, and must do no
 * harm when it is damaged and then given a checksum that fits.
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/sched/record/batcher.h"
#include "util/sched/source/batches/formats.h"
#include "util/sched/source/batches/object.h"

#define NR_EVENTS	300
#define NR_SLOTS	8

#define CHECK(cond) do { if (!(cond)) errx(1, "seed %u: not true: %s", seed, #cond); } while (0)

/* What a reader must find for an event. */
struct expected {
	u64 time, first_ip, futex;
	u32 current, task;
	size_t nr_user;
	char object[SCHED_OBJECT_NAME_SIZE];
};

static unsigned int seed;
static struct expected expected[NR_EVENTS];
static int nr_made, nr_read;
static long nr_refused, nr_survived;
static struct sched_stream reader, damaged_reader;
static struct sched_batcher batcher;

static u32 pick(u32 below)
{
	return random() % below;
}

/* A later recorder may make any record longer that does not end in an array. */
static void add(void *record, u8 kind, size_t size, u16 slot)
{
	bool array = kind == SCHED_REC_STACK || kind == SCHED_REC_USER_STACK ||
		     kind == SCHED_REC_OBJECT;
	u32 words[SCHED_REC_MAX_SIZE / 4] = {};
	struct sched_rec head = { kind, size / 4 + (!array && !pick(4)), slot };

	memcpy(words, record, size);
	memcpy(words, &head, sizeof(head));
	CHECK(sched_batcher__add(&batcher, words, 1) == head.words * 4);
}

static u64 add_stack(u8 kind, u16 slot, size_t nr)
{
	u32 words[SCHED_REC_MAX_SIZE / 4];
	u64 first;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = random();
	add(words, kind, sizeof(struct sched_rec) + nr * sizeof(u64), slot);
	memcpy(&first, words + 1, sizeof(first));
	return first;
}

/* Puts the data of a path in @rec, and what that reads as in @name. */
static void make_path(struct sched_rec_object *rec, char *name)
{
	size_t room = pick(4) ? pick(64) : SCHED_OBJECT_MAX_DATA - pick(4), len;
	char path[SCHED_REC_MAX_SIZE], *start = path + sizeof(path) - 1;

	*start = '\0';
	while (room - rec->len >= 2) {
		len = 1 + pick(min_t(size_t, room - rec->len - 1, 255));
		start -= len;
		for (size_t i = 0; i < len; i++) {
			do
				start[i] = random();
			while (!start[i] || start[i] == '/');
		}
		memcpy(rec->data + rec->len, start, len);
		rec->len += len;
		rec->data[rec->len++] = '/';
		*--start = '/';
	}
	rec->form |= pick(2) * SCHED_OBJECT_CUT | pick(2) * SCHED_OBJECT_DELETED;
	sprintf(name, "%s%s%s", rec->form & SCHED_OBJECT_CUT ? "..." : "", *start ? start : "/",
		rec->form & SCHED_OBJECT_DELETED ? " (deleted)" : "");
}

/* Sets @name to what a reader must call it. A later recorder's form has no name. */
static void add_object(u16 slot, char *name)
{
	u32 words[SCHED_REC_MAX_SIZE / 4] = {}, number = random(), port = pick(65536);
	struct sched_rec_object *rec = (struct sched_rec_object *)words;
	u8 *bytes = (u8 *)rec->data;

	rec->form = 1 + pick(SCHED_OBJECT_DISK + 1);
	switch (rec->form) {
	case SCHED_OBJECT_FILE ... SCHED_OBJECT_FIFO:
		make_path(rec, name);
		break;
	case SCHED_OBJECT_PIPE:
	case SCHED_OBJECT_SOCKET:
		rec->len = sizeof(u64);
		memcpy(rec->data, &(u64){ (u64)number << 33 }, sizeof(u64));
		sprintf(name, "%s:[%llu]", rec->form == SCHED_OBJECT_PIPE ? "pipe" : "socket",
			(unsigned long long)number << 33);
		break;
	case SCHED_OBJECT_UNIX:
		rec->len = sprintf(rec->data, "%c%u", pick(2) ? '/' : '\0', number);
		sprintf(name, "%c%u", *rec->data ?: '@', number);
		break;
	case SCHED_OBJECT_TCP:
	case SCHED_OBJECT_UDP:
		rec->len = sizeof(struct sched_rec_peer);
		memcpy(bytes + 12, &number, sizeof(number));
		memcpy(bytes + 16, &port, sizeof(port));
		name = stpcpy(name, rec->form == SCHED_OBJECT_TCP ? "tcp " : "udp ");
		if (pick(2)) {
			memset(bytes + 10, 0xff, 2);
			sprintf(name, "%u.%u.%u.%u:%u", bytes[12], bytes[13], bytes[14], bytes[15], port);
		} else {
			bytes[0] = 0xfd;
			bytes[12] |= 1;
			sprintf(name, "[fd00::%x:%x]:%u", bytes[12] << 8 | bytes[13],
				bytes[14] << 8 | bytes[15], port);
		}
		break;
	case SCHED_OBJECT_DISK:
		rec->len = 32;
		sprintf(rec->data, "nvme%un1", number);
		sprintf(name, "/dev/nvme%un1", number);
		break;
	default:
		*name = '\0';
	}
	add(words, SCHED_REC_OBJECT, PERF_ALIGN(sizeof(*rec) + rec->len, 4), slot);
}

static void make_events(struct sched_stream *stream)
{
	u32 tids[NR_SLOTS] = {}, current = 0, zeros[8] = {};
	char objects[NR_SLOTS][SCHED_OBJECT_NAME_SIZE] = {};
	u64 ips[NR_SLOTS] = {}, time = 1;

	for (nr_made = 0; nr_made < NR_EVENTS; ) {
		u16 task = nr_made ? pick(NR_SLOTS) : 0, stack = pick(NR_SLOTS);
		u8 kind = pick(2) ? SCHED_REC_SWITCH : SCHED_REC_WAKING;
		struct expected *e = &expected[nr_made];
		struct sched_rec_wakeup rec = { .stack = stack, .where = random() };

		if (!pick(50)) {
			CHECK(!sched_batcher__end(&batcher));
			stream->begun = false;
			CHECK(!sched_batcher__begin(&batcher, stream, 0));
		}
		*e = (struct expected){ .time = time + (random() << pick(3)) };
		if (e->time >> 32 != time >> 32)
			add(&(struct sched_rec_time){ .high = e->time >> 32 }, SCHED_REC_TIME, 8, 0);
		time = e->time;

		if (!tids[task] || !pick(4)) {
			tids[task] = 1 + pick(1000);
			add(&(struct sched_rec_task){ .tid = tids[task] }, SCHED_REC_TASK,
			    sizeof(struct sched_rec_task), task);
		}
		if (!nr_made || !pick(10)) {
			current = task;
			add(zeros, SCHED_REC_CURRENT, 4, current);
		}
		if (stack && (!ips[stack] || !pick(8)))
			ips[stack] = add_stack(SCHED_REC_STACK, stack, 1 + pick(SCHED_REC_MAX_FRAMES));

		rec.object = pick(NR_SLOTS);
		if (rec.object && (!*objects[rec.object] || !pick(4)))
			add_object(rec.object, objects[rec.object]);
		memcpy(e->object, objects[rec.object], sizeof(e->object));

		/* Kinds of a later recorder. Its event takes the notes before it. */
		if (!pick(8)) {
			add(zeros, SCHED_REC_FIRST_NOTE - 1, 4 + 4 * pick(8), task);
			add_stack(SCHED_REC_USER_STACK, 0, 2);
			add(zeros, SCHED_REC_FIRST_EVENT - 1, 4 + 4 * pick(8), task);
			add(zeros, 0xff, 8, task);
		}
		if (!pick(4)) {
			e->futex = 1 + random();
			add(&(struct sched_rec_futex){ .address = e->futex }, SCHED_REC_FUTEX,
			    sizeof(struct sched_rec_futex), 0);
		}
		if (!pick(8)) {
			e->nr_user = 1 + pick(SCHED_REC_MAX_FRAMES);
			add_stack(SCHED_REC_USER_STACK, 0, e->nr_user);
		}

		e->current = tids[current];
		e->task = tids[task];
		e->first_ip = ips[stack];
		nr_made++;
		/* The two kinds have their stacks and objects in the same places. */
		rec.event.time = time;
		add(&rec, kind, sizeof(rec), task);
		if (kind == SCHED_REC_SWITCH)
			current = task;
	}
}

static int compare(const struct sched_stream_event *e, void *arg)
{
	const struct expected *want = &expected[nr_read++];
	char object[SCHED_OBJECT_NAME_SIZE] = "";
	enum sched_object_type type;
	u64 ip = 0;

	if (e->object)
		sched_rec_object__name(e->object, object, &type);
	if (e->stack)
		memcpy(&ip, e->stack->ips, sizeof(ip));
	CHECK(nr_read <= nr_made && e->time == want->time && ip == want->first_ip);
	CHECK(e->current->tid == want->current);
	CHECK(e->task->tid == want->task);
	CHECK((e->futex ? e->futex->address : 0) == want->futex);
	CHECK((e->user_stack ? sched_rec__nr_frames(e->user_stack) : 0) == want->nr_user);
	CHECK(!strcmp(object, want->object));
	return 0;
}

static void touch_stack(const struct sched_rec_stack *stack)
{
	u64 ips[SCHED_REC_MAX_FRAMES];

	memcpy(ips, stack->ips, sched_rec__nr_frames(stack) * sizeof(u64));
	asm volatile("" :: "r"(ips) : "memory");
}

/* Reads all that a sample would be made of. */
static int touch(const struct sched_stream_event *e, void *arg)
{
	for (int event = 1; event < SCHED_BATCH_NR_EVENTS; event++) {
		u32 raw[SCHED_FORMAT_MAX_SIZE / 4];

		if (sched_batch_formats[event].kind == e->rec->head.kind)
			sched_batch_format__fill(event, raw, e);
	}
	if (e->stack)
		touch_stack(e->stack);
	if (e->user_stack)
		touch_stack(e->user_stack);
	return 0;
}

/* In a buffer of its own size, for the sanitizer. */
static struct sched_batch_sample *copy_of(const void *sample, size_t size)
{
	struct sched_batch_sample *copy = malloc(size);

	CHECK(copy);
	return memcpy(copy, sample, size);
}

/* Changes the form or the length of one, and a byte of its data, if there is any. */
static void damage_object(struct sched_batch_sample *sample, size_t len)
{
	for (size_t at = 0, size; at < len; at += size) {
		struct sched_rec_object *rec = (struct sched_rec_object *)&sample->records[at / 4];

		size = ((u8 *)rec)[offsetof(struct sched_rec, words)] * 4;
		if (!size || size > len - at)
			return;
		if (size <= sizeof(*rec) || rec->head.kind != SCHED_REC_OBJECT || pick(2))
			continue;
		rec->data[pick(size - sizeof(*rec))] = pick(2) ? '/' : random();
		if (pick(2))
			rec->form = pick(4) << 8 | pick(SCHED_OBJECT_DISK + 1);
		else
			rec->len = pick(size);
	}
}

static void damage(const struct sched_batch_sample *sample, size_t size)
{
	size_t head = offsetof(struct sched_batch_sample, raw_size), len = size - sizeof(*sample);
	struct sched_batch_sample *copy = copy_of(sample, size);
	const char *bad = NULL;
	int err;

	((u8 *)copy)[head + pick(size - head)] ^= 1 << pick(8);
	CHECK(sched_stream__read(&damaged_reader, copy, touch, NULL, &bad) == -EINVAL && bad);
	free(copy);

	if (!pick(4))
		len = 8 * pick(len / 8 + 1);
	copy = copy_of(sample, sizeof(*sample) + len);
	for (int n = len ? pick(4) : 0; n; n--) {
		u8 *word = (u8 *)&copy->records[pick(len / 4)];

		if (!pick(4))
			damage_object(copy, len);
		else if (pick(2))
			word[pick(4)] = random();
		else
			word[0] = (pick(3) << 6) + pick(9);
	}
	sched_batch__seal(copy, len);
	bad = NULL;
	err = sched_stream__read(&damaged_reader, copy, touch, NULL, &bad);
	CHECK(!err == !bad);
	nr_refused += !!err;
	nr_survived += !err;
	free(copy);
}

static int take_batch(void *arg, void *buf, size_t size)
{
	struct sched_batch_sample *copy = copy_of(buf, size);
	struct sched_stream fresh;
	const char *bad = NULL;

	CHECK(!sched_stream__read(&reader, copy, compare, NULL, &bad));

	/* Without the batches before it */
	sched_stream__init(&fresh);
	CHECK(!sched_stream__read(&fresh, copy, touch, NULL, &bad) ==
	      !!(copy->batch.flags & SCHED_BATCH_FIRST));
	sched_stream__exit(&fresh);

	damage(copy, size);
	free(copy);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: fuzz-batches FIRST_SEED ROUNDS");

	seed = atoi(argv[1]);
	for (int rounds = atoi(argv[2]); rounds > 0; rounds--, seed++) {
		struct sched_stream stream;

		srandom(seed);
		sched_stream__init(&stream);
		sched_stream__init(&reader);
		sched_stream__init(&damaged_reader);
		batcher.limit = SCHED_BATCHER_LIMIT >> pick(10);
		batcher.write = take_batch;
		nr_read = 0;

		CHECK(!sched_batcher__begin(&batcher, &stream, 0));
		make_events(&stream);
		CHECK(!sched_batcher__end(&batcher) && nr_read == NR_EVENTS);

		sched_stream__exit(&stream);
		sched_stream__exit(&reader);
		sched_stream__exit(&damaged_reader);
	}
	printf("# of the damaged batches, %ld were refused and %ld read\n", nr_refused, nr_survived);
	return !nr_refused || !nr_survived;
}
