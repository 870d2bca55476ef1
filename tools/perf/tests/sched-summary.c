// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/futex.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/model/lock-clues.h"
#include "util/sched/query/summary.h"
#include "tests.h"

static const struct sched_cgroup root = { .id = 1, .path = "/" };
static const struct sched_cgroup batch = { .id = 7, .path = "/batch" };
static const char a[] = "a", b[] = "b", c[] = "c", d[] = "d";

#define WHO(name, group, time, id) { .comm = name, .cgroup = &group, .ns = time, .tid = id }

/* Each is a wait of 100 ns. */
static const struct verdict_case {
	const char *what;
	struct sched_culprit holders[4];
	struct sched_verdict verdict;
} verdicts[] = {
	{
		"the first to take the CPU is not the one that held it",
		{ WHO(a, root, 1, 1), WHO(b, root, 99, 2) },
		{ .who = WHO(b, root, 99, 2), .nr_threads = 1, .clear = true },
	}, {
		"the only holder of a CPU that was mostly idle",
		{ WHO(a, root, 4, 1) },
		{ .clear = false },
	}, {
		"three of a name",
		{ WHO(a, batch, 30, 1), WHO(a, batch, 31, 2), WHO(a, batch, 29, 3) },
		{ .who = WHO(a, batch, 90, SCHED_CROWD), .nr_threads = 3, .clear = true },
	}, {
		"one that dwarfs its namesake",
		{ WHO(a, batch, 80, 1), WHO(a, batch, 10, 2) },
		{ .who = WHO(a, batch, 80, 1), .nr_threads = 1, .clear = true },
	}, {
		"three of a cgroup",
		{
			WHO(a, batch, 30, 1), WHO(b, batch, 30, 2), WHO(c, batch, 25, 3),
			WHO(d, root, 9, 4),
		},
		{ .who = WHO(NULL, batch, 85, SCHED_CROWD), .nr_threads = 3, .clear = true },
	}, {
		"three with nothing in common",
		{ WHO(a, root, 34, 1), WHO(b, root, 33, 2), WHO(c, root, 33, 3) },
		{ .clear = false },
	}, {
		"one that is far ahead of the rest",
		{ WHO(a, root, 40, 1), WHO(b, root, 15, 2), WHO(c, root, 15, 3) },
		{ .who = WHO(a, root, 40, 1), .nr_threads = 1, .clear = true },
	},
};

static bool is_same(const struct sched_verdict *x, const struct sched_verdict *y)
{
	return x->clear == y->clear &&
	       (!x->clear || (x->who.comm == y->who.comm && x->who.cgroup == y->who.cgroup &&
			      x->who.ns == y->who.ns && x->who.tid == y->who.tid &&
			      x->nr_threads == y->nr_threads));
}

static int test__verdicts(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(verdicts); i++) {
		struct sched_tally tally = {};
		struct sched_verdict verdict;

		for (size_t j = 0; j < ARRAY_SIZE(verdicts[i].holders); j++)
			TEST_ASSERT_VAL("add", !sched_tally__add(&tally, &verdicts[i].holders[j]));
		verdict = sched_tally__verdict(&tally, 100, /*cgroups=*/true);
		sched_tally__exit(&tally);
		TEST_ASSERT_VAL(verdicts[i].what, is_same(&verdict, &verdicts[i].verdict));
	}
	return TEST_OK;
}

/* 100,000 threads of one name; among the later half, one that comes again and again. */
static int test__storm(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct sched_tally tally = {};
	struct sched_verdict verdict;
	struct sched_culprit top[2];
	u32 size;
	int err = 0;

	for (int i = 0; i < 100000; i++) {
		err |= sched_tally__add(&tally, &(struct sched_culprit)WHO(a, batch, 10, 2 + i));
		if (i >= 50000)
			err |= sched_tally__add(&tally, &(struct sched_culprit)WHO(b, root, 10, 1));
	}
	verdict = sched_tally__verdict(&tally, 1500000, /*cgroups=*/true);
	sched_tally__top(&tally, top, ARRAY_SIZE(top));
	size = tally.size;
	sched_tally__exit(&tally);

	TEST_ASSERT_VAL("add", !err);
	TEST_ASSERT_VAL("memory grows", size <= 2 * SCHED_TALLY_EXACT);
	TEST_ASSERT_VAL("the crowd", verdict.clear && verdict.who.comm == a &&
			verdict.who.ns == 1000000 && !verdict.nr_threads);
	TEST_ASSERT_VAL("the latecomer", top[1].comm == b && top[1].tid == 1 &&
			top[1].ns > 200000 && top[1].ns <= 500000);
	return TEST_OK;
}

/* One of a storm's own name comes again after every so many, 1,000 times. */
static int test__periodic(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (int period = 1; period <= 40; period++) {
		struct sched_tally tally = {};
		struct sched_culprit top[2];
		int err = 0;

		for (int i = 0; i < 20000 + 1000 * period; i++) {
			err |= sched_tally__add(&tally,
						&(struct sched_culprit)WHO(a, batch, 10, 2 + i));
			if (i >= 20000 && i % period == 0)
				err |= sched_tally__add(&tally, &(struct sched_culprit)
							WHO(a, batch, 10 * period, 1));
		}
		sched_tally__top(&tally, top, ARRAY_SIZE(top));
		sched_tally__exit(&tally);

		TEST_ASSERT_VAL("add", !err);
		TEST_ASSERT_VAL("it has most of its time",
				top[1].tid == 1 && top[1].ns > 5000ULL * period);
	}
	return TEST_OK;
}

/* The lengths are 1 to 1008, in an order that has no runs. */
static int test__longest(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct sched_longest parts[2] = {}, all = {};
	struct sched_thread thread = {};
	struct sched_interval iv = { .thread = &thread, .state = SCHED_BLOCKED };
	size_t right = 0;
	int err = 0;

	for (int i = 1; i < 1009; i++) {
		iv.end = i * 577 % 1009;
		err |= sched_longest__add(&parts[i % 2], 50, &iv, &(struct sched_blame){});
	}
	for (int i = 0; i < 2; i++) {
		err |= sched_longest__merge(&all, 50, &parts[i]);
		sched_longest__exit(&parts[i]);
	}
	sched_longest__sort(&all);
	while (right < all.nr && all.waits[right].iv.end == 1008 - right)
		right++;
	sched_longest__exit(&all);

	TEST_ASSERT_VAL("the longest fifty", !err && right == 50);
	return TEST_OK;
}

static bool selects(struct sched_selection sel, const struct sched_thread *t)
{
	bool result = !sched_selection__parse(&sel) && sched_selection__has_thread(&sel, t);

	sched_selection__exit(&sel);
	return result;
}

static int test__names(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *comms, *name;
		bool match;
	} cases[] = {
		{ "a,worker-*", "worker-12", true },
		{ "worker", "worker-12", false },
		{ "worker-123", "worker-12", false },
		{ "x\\,y,z", "x,y", true },
		{ "x\\,y,z", "y", false },
		{ "[odd]", "[odd]", true },
		{ "systemd-journald", "systemd-journal", true },
		{ "old", "new", true },
	};
	const char *old = "old";
	struct sched_thread t = {
		.tid = 500, .pid = 400, .ns_tid = 5, .ns_pid = 4,
		.old_names = &old, .nr_old_names = 1,
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		t.comm = cases[i].name;
		TEST_ASSERT_VAL(cases[i].comms, cases[i].match ==
				selects((struct sched_selection){ .comms = cases[i].comms }, &t));
	}

	TEST_ASSERT_VAL("inner ids",
			selects((struct sched_selection){ .pids = "ns:4", .tids = "9,ns:5" }, &t));
	TEST_ASSERT_VAL("an inner id as global",
			!selects((struct sched_selection){ .pids = "4" }, &t));
	TEST_ASSERT_VAL("a global id as inner",
			!selects((struct sched_selection){ .pids = "ns:400" }, &t));
	return TEST_OK;
}

/* In a recording from 100 to 110 seconds. An end of 0 means that it is refused. */
static int test__times(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *time;
		u64 start_ms, end_ms;
	} cases[] = {
		{ "101.5,102", 101500, 102000 },
		{ "105", 105000, 110000 },
		{ ",+.25", 100000, 100250 },
		{ "-2,-0.5", 108000, 109500 },
		{ "25%,-1", 102500, 109000 },
		{ "10%/3", 102000, 103000 },
		{ "50%-100%", 105000, 110000 },
		{ "1,2", 0, 0 },
		{ "+2,+1", 0, 0 },
		{ "101%,", 0, 0 },
		{ "1e9,", 0, 0 },
		{ "99999999999999999999,", 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sched_selection sel = { .time = cases[i].time };
		u64 start, end;
		int err = sched_selection__parse(&sel) ?:
			  sched_selection__span(&sel, 100 * NSEC_PER_SEC, 110 * NSEC_PER_SEC,
						&start, &end);

		sched_selection__exit(&sel);
		TEST_ASSERT_VAL(cases[i].time, !err == !!cases[i].end_ms);
		TEST_ASSERT_VAL(cases[i].time, err || start == cases[i].start_ms * NSEC_PER_MSEC);
		TEST_ASSERT_VAL(cases[i].time, err || end == cases[i].end_ms * NSEC_PER_MSEC);
	}
	return TEST_OK;
}

static int test__futexes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		const char *what;
		u32 op, value;
		bool lock;
	} cases[] = {
		{ "a mutex", FUTEX_WAIT_PRIVATE, 2, true },
		{ "a robust mutex", FUTEX_WAIT, FUTEX_WAITERS | 4711, true },
		{ "a mutex with a timeout", FUTEX_WAIT_BITSET_PRIVATE, 2, true },
		{ "a mutex that lends priority", FUTEX_LOCK_PI_PRIVATE, 0, true },
		{ "a condition", FUTEX_WAIT_BITSET_PRIVATE, 0, false },
		{ "a join", FUTEX_WAIT_BITSET, 4711, false },
		{ "a barrier in a later round", FUTEX_WAIT_PRIVATE, 64, false },
		{ "a parked thread", FUTEX_WAIT_BITSET_PRIVATE, UINT32_MAX, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		bool lock = sched_futex__may_be_lock(cases[i].op, cases[i].value);

		TEST_ASSERT_VAL(cases[i].what, lock == cases[i].lock);
	}
	return TEST_OK;
}

/* Whether names make a pool that are @prefix and one character, from @first on. */
static bool is_pool(const char *prefix, char first)
{
	struct sched_group groups[SCHED_POOL_MIN] = {}, *all[SCHED_POOL_MIN];
	char paths[SCHED_POOL_MIN][128];

	for (int i = 0; i < SCHED_POOL_MIN; i++) {
		snprintf(paths[i], sizeof(paths[i]), "%s%c", prefix, first + i);
		groups[i].key.name = paths[i];
		all[i] = &groups[i];
	}
	sched_groups__name_pools(all, SCHED_POOL_MIN, SCHED_POOL_MIN);
	return !sched_group__cmp(all[0], all[1]);
}

static int test__pools(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	const char *pods = "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod-";

	TEST_ASSERT_VAL("numbered names", is_pool("worker-", '0'));
	TEST_ASSERT_VAL("lettered names", !is_pool("worker-", 'a'));
	TEST_ASSERT_VAL("long paths that begin alike", !is_pool(pods, 'a'));
	return TEST_OK;
}

static struct test_case tests__sched_summary[] = {
	TEST_CASE("Sched summary: who stands out", verdicts),
	TEST_CASE("Sched summary: a storm of culprits", storm),
	TEST_CASE("Sched summary: one who keeps coming", periodic),
	TEST_CASE("Sched summary: the longest waits", longest),
	TEST_CASE("Sched summary: selecting threads", names),
	TEST_CASE("Sched summary: selecting time", times),
	TEST_CASE("Sched summary: pools of names", pools),
	TEST_CASE("Sched summary: which futexes are locks", futexes),
	{ .name = NULL, }
};

struct test_suite suite__sched_summary = {
	.desc = "Sched summary",
	.test_cases = tests__sched_summary,
};
