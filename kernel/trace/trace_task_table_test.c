// SPDX-License-Identifier: GPL-2.0
/*
 * KUnit tests for the task table.
 */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "trace_task_table.h"

KUNIT_DEFINE_ACTION_WRAPPER(destroy_table, task_table_destroy, struct task_table *);

static struct task_table *new_table(struct kunit *test, unsigned int size)
{
	struct task_table *table = kunit_kzalloc(test, sizeof(*table), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, table);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, destroy_table, table), 0);
	KUNIT_ASSERT_EQ(test, task_table_init(table, NUMA_NO_NODE), 0);
	task_table_set_size(table, size, size);
	return table;
}

/* Write as the tracer does: by the short path where that will have it. */
static void note_as(struct kunit *test, struct task_table *table, pid_t pid, pid_t tgid,
		    const char *comm, u64 ts)
{
	struct task_identity id = { .pid = pid, .tgid = tgid };
	struct task_struct *task = test->priv;

	task->pid = pid;
	task->tgid = tgid;
	strscpy_pad(task->comm, comm);
	strscpy_pad(id.comm, comm);

	guard(preempt)();
	if (!task_table_extend(table, task, ts))
		task_table_note(table, &id, ts);
}

static void write_as(struct kunit *test, struct task_table *table, pid_t pid, pid_t tgid,
		     const char *comm, u64 ts)
{
	note_as(test, table, pid, tgid, comm, ts);
	if (task_table_wants_refill(table))
		task_table_refill(table);
}

/* "tgid:comm", "unknown" or "unrecorded" */
static const char *who(struct kunit *test, struct task_table *table, pid_t pid, u64 ts)
{
	struct task_identity id;
	char *text;

	switch (task_table_find(table, pid, ts, &id)) {
	case TASK_TABLE_UNKNOWN:
		return "unknown";
	case TASK_TABLE_UNRECORDED:
		return "unrecorded";
	default:
		text = kunit_kmalloc(test, 32, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, text);
		snprintf(text, 32, "%d:%s", id.tgid, id.comm);
		return text;
	}
}

#define EXPECT_WHO(table, pid, ts, text) KUNIT_EXPECT_STREQ(test, who(test, table, pid, ts), text)

static void test_identities(struct kunit *test)
{
	struct task_table *table = new_table(test, 8);

	write_as(test, table, 7, 7, "fifteen-bytes-a", 10);
	write_as(test, table, 7, 7, "fifteen-bytes-b", 11);
	write_as(test, table, 7, 7, "fifteen-bytes-a", 12);
	write_as(test, table, 7, 9, "fifteen-bytes-a", 13);
	write_as(test, table, 7 + TASK_TABLE_CACHE_SIZE, 9, "same slot", 14);
	write_as(test, table, 7, 9, "fifteen-bytes-a", 20);

	EXPECT_WHO(table, 7, 9, "unrecorded");
	EXPECT_WHO(table, 7, 10, "7:fifteen-bytes-a");
	EXPECT_WHO(table, 7, 11, "7:fifteen-bytes-b");
	EXPECT_WHO(table, 7, 12, "7:fifteen-bytes-a");
	EXPECT_WHO(table, 7, 13, "9:fifteen-bytes-a");
	EXPECT_WHO(table, 7, 20, "9:fifteen-bytes-a");
	EXPECT_WHO(table, 7, 21, "unknown");
	EXPECT_WHO(table, 8, 12, "unknown");
	EXPECT_WHO(table, 7 + TASK_TABLE_CACHE_SIZE, 14, "9:same slot");
	KUNIT_EXPECT_EQ(test, table->used, 5);
}

static void test_nested_events(struct kunit *test)
{
	struct task_table *table = new_table(test, 8);

	/* The interrupt's event has the later stamp, and commits first. */
	write_as(test, table, 7, 7, "a", 12);
	write_as(test, table, 7, 7, "a", 10);
	EXPECT_WHO(table, 7, 10, "7:a");
	EXPECT_WHO(table, 7, 12, "7:a");

	/* An NMI in the middle of the note for stamp 20 */
	table->busy = true;
	write_as(test, table, 8, 8, "b", 25);
	table->busy = false;
	write_as(test, table, 8, 8, "b", 20);
	EXPECT_WHO(table, 8, 20, "8:b");
	EXPECT_WHO(table, 8, 25, "8:b");
}

static void test_coarse_clock(struct kunit *test)
{
	struct task_table *table = new_table(test, 8);

	write_as(test, table, 7, 7, "a", 0);
	write_as(test, table, 7, 7, "a", 1);
	write_as(test, table, 7, 7, "b", 1);
	write_as(test, table, 7, 7, "c", 1);
	write_as(test, table, 8, 8, "d", 1);
	write_as(test, table, 7, 7, "c", 2);

	EXPECT_WHO(table, 7, 0, "7:a");
	EXPECT_WHO(table, 7, 1, "unknown");
	EXPECT_WHO(table, 7, 2, "7:c");
	EXPECT_WHO(table, 8, 1, "8:d");

	/* The other identity at that stamp has been dropped already. */
	table = new_table(test, 1);
	write_as(test, table, 7, 7, "a", 1);
	write_as(test, table, 8, 8, "d", 1);
	write_as(test, table, 7, 7, "b", 1);
	EXPECT_WHO(table, 7, 1, "unknown");
}

static void test_least_recent_goes_first(struct kunit *test)
{
	struct task_table *table = new_table(test, 3);

	write_as(test, table, 1, 1, "a", 1);
	write_as(test, table, 2, 2, "b", 2);
	write_as(test, table, 3, 3, "c", 3);
	write_as(test, table, 1, 1, "a", 4);
	write_as(test, table, 2, 4, "d", 5);

	EXPECT_WHO(table, 1, 1, "1:a");
	EXPECT_WHO(table, 2, 2, "unknown");
	EXPECT_WHO(table, 3, 3, "3:c");
	KUNIT_EXPECT_EQ(test, table->dropped, 1);

	KUNIT_EXPECT_TRUE(test, task_table_set_size(table, 2, 2));
	task_table_shrink(table);
	EXPECT_WHO(table, 1, 1, "1:a");
	EXPECT_WHO(table, 2, 5, "4:d");
	EXPECT_WHO(table, 3, 3, "unknown");
	KUNIT_EXPECT_EQ(test, table->dropped, 2);
}

/* How many of the stamps from @first up to @end name the task whose number is the stamp */
static int count_named(struct task_table *table, int first, int end)
{
	struct task_identity id;
	int named = 0;

	for (int i = first; i < end; i++)
		named += task_table_find(table, i, i, &id) == TASK_TABLE_FOUND && id.tgid == i;
	return named;
}

/* A buffer of the last 100 events rolls on, beside a snapshot of the first 200. */
static void test_grows_with_need(struct kunit *test)
{
	const struct ring_buffer_span snapshot = { 1, 200 };
	struct task_table *table = new_table(test, 1);
	unsigned int used = 0;
	int i;

	task_table_set_size(table, 10, 10000);
	for (i = 1; i <= 2000; i++) {
		task_table_set_needed(table, max(i - 100, 0), &snapshot, 1);
		write_as(test, table, i, i, "task", i);
		if (i == 1000)
			used = table->used;
	}
	KUNIT_EXPECT_EQ(test, count_named(table, 1, 201), 200);
	KUNIT_EXPECT_EQ(test, count_named(table, 1900, 2001), 101);
	KUNIT_EXPECT_EQ(test, table->dropped, 0);
	KUNIT_EXPECT_LE(test, used, 310);
	KUNIT_EXPECT_EQ(test, table->used, used);
	KUNIT_EXPECT_EQ(test, table->expired, 2000 - used);

	/* Without the snapshot, its records serve before any new one. */
	task_table_set_needed(table, 1900, &snapshot, 0);
	for (; i <= 2200; i++)
		write_as(test, table, i, i, "task", i);
	KUNIT_EXPECT_EQ(test, count_named(table, 1900, 2201), 301);
	KUNIT_EXPECT_EQ(test, table->used, used);
}

/* A pid goes from "a" to "b" and back, and only the first record is pinned. */
static void test_pinned_is_not_extended(struct kunit *test)
{
	const struct ring_buffer_span snapshot = { 1, 1 };
	struct task_table *table = new_table(test, 1);

	task_table_set_size(table, 2, 10);
	write_as(test, table, 7, 7, "a", 1);
	write_as(test, table, 7, 7, "b", 2);
	task_table_set_needed(table, 3, &snapshot, 1);
	write_as(test, table, 8, 8, "c", 3);
	write_as(test, table, 7, 7, "a", 4);

	EXPECT_WHO(table, 7, 1, "7:a");
	EXPECT_WHO(table, 7, 2, "unknown");
	EXPECT_WHO(table, 7, 4, "7:a");
}

/* As when memory is short, or in a run of NMIs */
static void test_without_refill(struct kunit *test)
{
	struct task_table *table = new_table(test, 1000);
	int i;

	for (i = 1; i <= 300; i++)
		note_as(test, table, i, i, "task", i);
	KUNIT_EXPECT_EQ(test, count_named(table, 1, 301), TASK_TABLE_FIRST_SPARES);
	KUNIT_EXPECT_EQ(test, table->dropped, 300 - TASK_TABLE_FIRST_SPARES);
	EXPECT_WHO(table, 1, 1, "unknown");

	/* A table with no spare still has a record to take once it is cleared. */
	task_table_clear(table);
	for (; i <= 400; i++)
		write_as(test, table, i, i, "task", i);
	KUNIT_EXPECT_EQ(test, count_named(table, 301, 401), 100);
}

static void test_next(struct kunit *test)
{
	struct task_table *table = new_table(test, 8);
	struct task_span span = {};
	char text[8] = "";
	int n = 0;

	write_as(test, table, 8, 8, "d", 1);
	write_as(test, table, 7, 7, "a", 1);
	write_as(test, table, 7, 7, "a", 2);
	write_as(test, table, 7, 7, "b", 2);
	write_as(test, table, 7, 7, "c", 2);
	write_as(test, table, 7, 7, "c", 3);

	while (n < sizeof(text) - 1 && task_table_next(table, &span))
		text[n++] = span.id.comm[0];
	KUNIT_EXPECT_STREQ(test, text, "acd");
}

static void test_pause_and_clear(struct kunit *test)
{
	struct task_table *table = new_table(test, 2);

	write_as(test, table, 8, 8, "b", 5);
	write_as(test, table, 7, 7, "a", 10);
	task_table_set_paused(table, true);
	EXPECT_WHO(table, 7, 10, "7:a");
	EXPECT_WHO(table, 7, 20, "unrecorded");
	task_table_set_paused(table, false);
	EXPECT_WHO(table, 7, 20, "unrecorded");
	write_as(test, table, 7, 7, "a", 30);

	EXPECT_WHO(table, 8, 5, "unknown");
	EXPECT_WHO(table, 7, 10, "7:a");
	EXPECT_WHO(table, 7, 20, "unrecorded");
	EXPECT_WHO(table, 7, 30, "7:a");

	task_table_clear(table);
	EXPECT_WHO(table, 7, 30, "unknown");
	write_as(test, table, 7, 7, "c", 1);
	EXPECT_WHO(table, 7, 1, "7:c");
	EXPECT_WHO(table, 7, 30, "unknown");
	KUNIT_EXPECT_EQ(test, table->dropped, 0);
}

static void test_oops_does_not_wait(struct kunit *test)
{
	struct task_table *table = new_table(test, 2);
	enum task_table_result result;
	struct task_identity id;

	write_as(test, table, 7, 7, "a", 10);
	raw_write_seqcount_begin(&table->seq);
	oops_in_progress++;
	result = task_table_find(table, 7, 10, &id);
	oops_in_progress--;
	KUNIT_EXPECT_EQ(test, result, TASK_TABLE_UNKNOWN);
}

#define NR_EVENTS	1000
#define NR_PIDS		12

/* A life is one identity of one pid; its number serves as the tgid. */
struct event {
	pid_t	pid;
	int	life;
	u64	ts;
};

struct random_case {
	unsigned int	size;
	unsigned int	events_per_tick;
};

static const struct random_case random_cases[] = {
	{ NR_EVENTS, 1 }, { 40, 1 }, { 1, 1 }, { NR_EVENTS, 16 }, { 40, 16 }, { 3, 16 },
};

static void random_case_name(const struct random_case *c, char *name)
{
	snprintf(name, KUNIT_PARAM_DESC_SIZE, "%u records, %u events a tick",
		 c->size, c->events_per_tick);
}

KUNIT_ARRAY_PARAM(random, random_cases, random_case_name);

/* Did another life of the same pid write at the same stamp? */
static bool is_ambiguous(const struct event *events, const struct event *e)
{
	int i;

	for (i = 0; i < NR_EVENTS; i++) {
		if (events[i].pid == e->pid && events[i].ts == e->ts && events[i].life != e->life)
			return true;
	}
	return false;
}

/* The events are kept in a plain list, which the table must agree with. */
static void test_random(struct kunit *test)
{
	const struct random_case *c = test->param_value;
	struct task_table *table = new_table(test, c->size);
	struct event *events = kunit_kcalloc(test, NR_EVENTS, sizeof(*events), GFP_KERNEL);
	bool *recent = kunit_kcalloc(test, NR_EVENTS + 1, sizeof(*recent), GFP_KERNEL);
	int life[NR_PIDS] = {}, lives = 0, nr_recent = 0, i;
	/* The order of those that last wrote in the same epoch is open. */
	int sure = max((int)c->size - NR_PIDS, 1);
	struct rnd_state rnd;

	KUNIT_ASSERT_TRUE(test, events && recent);
	prandom_seed_state(&rnd, c->size + c->events_per_tick);

	for (i = 0; i < NR_EVENTS; i++) {
		int task = prandom_u32_state(&rnd) % NR_PIDS;

		if (!life[task] || prandom_u32_state(&rnd) % 4 == 0)
			life[task] = ++lives;
		events[i] = (struct event){
			.pid = 1 + task * TASK_TABLE_CACHE_SIZE / 4,
			.life = life[task],
			.ts = i / c->events_per_tick,
		};
		write_as(test, table, events[i].pid, events[i].life, "task", events[i].ts);
	}

	for (i = NR_EVENTS - 1; i >= 0; i--) {
		const struct event *e = &events[i];
		struct task_identity id;
		bool found = task_table_find(table, e->pid, e->ts, &id) == TASK_TABLE_FOUND;

		if (!recent[e->life]) {
			recent[e->life] = true;
			nr_recent++;
		}

		if (found)
			KUNIT_ASSERT_EQ_MSG(test, id.tgid, e->life, "event %d", i);
		if (c->size >= lives)
			KUNIT_ASSERT_EQ_MSG(test, found, !is_ambiguous(events, e), "event %d", i);
		else if (c->events_per_tick == 1 && nr_recent <= sure)
			KUNIT_ASSERT_TRUE_MSG(test, found, "event %d", i);
	}
}

static int task_table_test_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct task_struct), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static struct kunit_case task_table_cases[] = {
	KUNIT_CASE(test_identities),
	KUNIT_CASE(test_nested_events),
	KUNIT_CASE(test_coarse_clock),
	KUNIT_CASE(test_least_recent_goes_first),
	KUNIT_CASE(test_grows_with_need),
	KUNIT_CASE(test_pinned_is_not_extended),
	KUNIT_CASE(test_without_refill),
	KUNIT_CASE(test_next),
	KUNIT_CASE(test_pause_and_clear),
	KUNIT_CASE(test_oops_does_not_wait),
	KUNIT_CASE_PARAM(test_random, random_gen_params),
	{}
};

static struct kunit_suite task_table_suite = {
	.name = "trace_task_table",
	.init = task_table_test_init,
	.test_cases = task_table_cases,
};

kunit_test_suite(task_table_suite);
