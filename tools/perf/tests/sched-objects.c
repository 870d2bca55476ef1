// SPDX-License-Identifier: GPL-2.0
/* One thread waits for a million files, and for one of them again and again. */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/model/read.h"
#include "util/sched/query/summary.h"
#include "tests.h"

#define NR_FILES	1000000
#define NR_HOT		5000
#define WAIT_NS		1000
#define TID		10

static int wait_for(struct sched_recording *rec, u64 *time, const char *object)
{
	struct sched_event events[] = {
		{
			.ctx = { .time = *time, .tid = TID },
			.kind = SCHED_EV_SWITCH,
			.sleep = { .state = 'D', .iowait = true, .object = object },
		},
		{ .ctx.time = *time + WAIT_NS, .kind = SCHED_EV_WAKEUP, .tid = TID },
		{ .ctx.time = *time + WAIT_NS,
		  .kind = SCHED_EV_SWITCH,
		  .tid = TID,
		  .sleep.state = 'R' },
	};
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(events) && !err; i++)
		err = sched_recording__add(rec, &events[i]);
	*time += 2 * WAIT_NS;
	return err;
}

static int check(const struct sched_summary *sum)
{
	const struct sched_wait *wait = sched_sums__wait(&sum->threads[0]->sums, SCHED_CAUSE_DISK);
	const struct sched_object_sums *objects = &wait->objects;
	u64 count = 0;

	TEST_ASSERT_VAL("too many are kept",
			sum->rec->objects.by_name.nr_entries < SCHED_MAX_OBJECTS + 1000);
	TEST_ASSERT_VAL("the report would not say so", sum->rec->objects.full);
	TEST_ASSERT_VAL("the hot file is not first",
			objects->nr && !strcmp(objects->list->object->name, "/hot"));
	TEST_ASSERT_VAL("it has too much, or lacks over 5%",
			objects->list->count <= NR_HOT && objects->list->count > NR_HOT * 95 / 100);

	for (int i = 0; i < objects->nr; i++) {
		const struct sched_object_sum *on = &objects->list[i];

		count += on->count;
		TEST_ASSERT_VAL("wrong time", on->ns == on->count * WAIT_NS);
		if (i && on->object != &sched_other_objects)
			TEST_ASSERT_VAL("a file has another's waits", on->count == 1);
	}
	TEST_ASSERT_VAL("waits are missing", count == NR_FILES + NR_HOT);
	return TEST_OK;
}

static int test__sched_objects(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct sched_recording rec = { .src.scope = { .wakeups = true, .wakers = true } };
	struct sched_selection sel = {};
	struct sched_summary sum = { .sel = &sel, .rec = &rec };
	int err = sched_summary__begin(&sum);
	u64 time = 1;

	sched_listeners__add(&rec.listeners, &sum.listener);
	for (int i = 0; i < NR_FILES && !err; i++) {
		char path[32];

		snprintf(path, sizeof(path), "/cold/%d", i);
		err = wait_for(&rec, &time, path);

		/* It comes only once the tables are long full. */
		if (!err && i >= NR_FILES - 20 * NR_HOT && !(i % 20))
			err = wait_for(&rec, &time, "/hot");
	}
	err = err ?: sched_recording__finish(&rec) ?: sched_summary__finish(&sum, 1, time) ?:
	      check(&sum);
	sched_summary__exit(&sum);
	sched_recording__exit(&rec);
	return err ? TEST_FAIL : TEST_OK;
}

DEFINE_SUITE("Sched objects: a million files", sched_objects);
