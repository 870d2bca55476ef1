// SPDX-License-Identifier: GPL-2.0
/* What the perf.data source infers from the order of records. */
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/sched/source/perf-data/cpus.h"
#include "util/sched/source/perf-data/quota.h"
#include "util/sched/source/perf-data/tasks.h"
#include "util/sched/source/tracepoints.h"
#include "tests.h"

static struct sched_event last;
static int nr_events;

static int keep(const struct sched_event *e, void *arg __maybe_unused)
{
	last = *e;
	nr_events++;
	return 0;
}

static int test_late(void)
{
	struct sched_source src = { .event = keep };
	static const u64 times[] = { 10, 30, 20, 30 };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		struct sched_event e = { .kind = SCHED_EV_RUNNING, .ctx.time = times[i] };

		sched_source__deliver(&src, &e);
		TEST_ASSERT_VAL("time goes back", last.ctx.time == (i ? 30 : 10));
	}
	TEST_ASSERT_VAL("count and span", src.late == 1 && src.start == 10 && src.end == 30);
	return TEST_OK;
}

static void call(struct sched_quotas *quotas, enum sched_event_kind kind, u64 cgroup, u64 queue)
{
	struct sched_event e = { .kind = kind };

	*sched_quotas__call(quotas, &e) = (struct sched_quota_call){
		.open = true, .known = cgroup, .quota = { .cgroup = cgroup }, .queue = queue,
	};
}

/* The cgroup of the event that this makes, or 0. */
static int confirm(struct sched_quotas *quotas, enum sched_event_kind kind)
{
	struct sched_record record = { .e.kind = kind };

	if (!sched_quotas__confirm(quotas, &record) || sched_quotas__place(quotas, &record) <= 0)
		return 0;
	return record.e.quota.cgroup;
}

static int check_probes(struct sched_quotas *q)
{
	const enum sched_event_kind stop = SCHED_EV_THROTTLE, go = SCHED_EV_UNTHROTTLE;
	struct sched_record early = { .e.kind = go };

	call(q, stop, 5, 0);
	call(q, stop, 6, 0);
	TEST_ASSERT_EQUAL("a refill is no throttle", confirm(q, stop), 6);
	TEST_ASSERT_EQUAL("a cgroup below has no event", confirm(q, stop), 0);

	call(q, go, 6, 0);
	call(q, stop, 5, 0);
	TEST_ASSERT_EQUAL("a throttle within an unthrottle", confirm(q, stop), 5);
	TEST_ASSERT_EQUAL("the unthrottle around it", confirm(q, go), 6);

	call(q, stop, 0, 0x1000);
	TEST_ASSERT_EQUAL("an unknown queue", confirm(q, stop), 0);
	TEST_ASSERT_VAL("it is not counted", q->nr_unplaced == 1);
	call(q, stop, 7, 0x1000);
	TEST_ASSERT_EQUAL("under its own thread", confirm(q, stop), 7);
	call(q, go, 0, 0x1000);
	TEST_ASSERT_EQUAL("known by its address", confirm(q, go), 7);

	call(q, go, 0, 0x2000);
	TEST_ASSERT_VAL("read ahead of its throttle", sched_quotas__confirm(q, &early));
	call(q, stop, 8, 0x2000);
	TEST_ASSERT_EQUAL("that throttle", confirm(q, stop), 8);
	TEST_ASSERT_VAL("placed after it",
			sched_quotas__place(q, &early) == 1 && early.e.quota.cgroup == 8);
	return TEST_OK;
}

static int test_probes(void)
{
	struct sched_quotas *quotas = calloc(1, sizeof(*quotas));
	int ret;

	TEST_ASSERT_VAL("no memory", quotas);
	sched_quotas__init(quotas);
	ret = check_probes(quotas);
	sched_quotas__exit(quotas);
	free(quotas);
	return ret;
}

static void switch_to(struct sched_cpu_logs *logs, u64 ms, const char *comm)
{
	struct sched_event e = { .ctx = { ms * NSEC_PER_MSEC, 1, 0 }, .kind = SCHED_EV_SWITCH };

	sched_name__set(&e.name, comm, strlen(comm));
	sched_cpu_logs__add(logs, &e);
}

/* Up to when events can be delivered once all up to @ms have been read. */
static int round_at(struct sched_cpu_logs *logs, u64 ms)
{
	u64 until = ms * NSEC_PER_MSEC;

	return sched_cpu_logs__round(logs, &until) ?: (int)(until / NSEC_PER_MSEC);
}

static int check_hotplug(struct sched_cpu_logs *logs)
{
	nr_events = 0;
	switch_to(logs, 100, "cpuhp/1");
	TEST_ASSERT_EQUAL("events wait while in doubt", round_at(logs, 300), 100);
	switch_to(logs, 400, "spinner");
	TEST_ASSERT_EQUAL("a busy CPU is silent too", round_at(logs, 9000), 9000);
	TEST_ASSERT_EQUAL("holes", nr_events, 0);

	switch_to(logs, 10000, "cpuhp/1");
	TEST_ASSERT_EQUAL("no more doubt", round_at(logs, 12000), 12000);
	round_at(logs, 13000);
	TEST_ASSERT_EQUAL("holes", nr_events, 1);
	TEST_ASSERT_VAL("the hole", last.ctx.cpu == 1 && last.hole.kind == SCHED_HOLE_STOPPED &&
			last.hole.from == 10 * NSEC_PER_SEC && last.hole.to == UINT64_MAX);
	return TEST_OK;
}

static int test_hotplug(void)
{
	struct sched_cpu_logs *logs = calloc(1, sizeof(*logs));
	struct sched_source src = { .event = keep };
	int ret;

	TEST_ASSERT_VAL("no memory", logs);
	logs->src = &src;
	ret = check_hotplug(logs);
	free(logs);
	return ret;
}

static void own(struct sched_tasks *tasks, enum sched_event_kind kind, int pid, int tid)
{
	struct sched_record record = { .e = { .kind = kind, .tid = tid }, .pid = pid };

	sched_name__set(&record.e.name, "leader", strlen("leader"));
	sched_tasks__deliver(&record, tasks);
}

static void fork_storm(struct sched_tasks *tasks, int first)
{
	for (int tid = first; tid < first + 3 * SCHED_TASKS_KEPT; tid++) {
		own(tasks, SCHED_EV_FORK, tid, tid);
		own(tasks, SCHED_EV_EXIT, tid, tid);
	}
}

static int check_exits(struct sched_tasks *tasks)
{
	own(tasks, SCHED_EV_RENAME, 10, 10);
	own(tasks, SCHED_EV_FORK, 10, 11);
	own(tasks, SCHED_EV_EXIT, 10, 10);
	fork_storm(tasks, 100);
	TEST_ASSERT_VAL("a living process lost its name", sched_tasks__name(tasks, 10));

	own(tasks, SCHED_EV_EXIT, 10, 11);
	fork_storm(tasks, 100000);
	TEST_ASSERT_VAL("a dead process is kept", !sched_tasks__name(tasks, 10));
	TEST_ASSERT_EQUAL("tasks kept", (int)hashmap__size(&tasks->by_tid), SCHED_TASKS_KEPT);
	return TEST_OK;
}

static int test_exits(void)
{
	struct sched_tasks *tasks = calloc(1, sizeof(*tasks));
	struct sched_source src = { .event = keep };
	int ret;

	TEST_ASSERT_VAL("no memory", tasks);
	sched_tasks__init(tasks, &src);
	ret = check_exits(tasks);
	sched_tasks__exit(tasks);
	free(tasks);
	return ret;
}

/* The name of the span that @text begins, or "end", or "none". */
static const char *mark(struct sched_source *src, const char *text)
{
	struct sched_event e = { .ctx.tid = 11 };
	struct sched_fields f = {};

	sched_fields__set(&f, F_TEXT, strlen(text), text);
	if (sched_tracepoint__decode(TP_PRINT, src, &f, &e) != 1 || e.tid != 11)
		return "none";
	return e.kind == SCHED_EV_SPAN_END ? "end" : e.span;
}

static int test_spans(void)
{
	static const char *const cases[][2] = {
		{ "B|10|draw a|b\n", "draw a|b" }, { "E|10\n", "end" }, { "E", "end" },
		{ "B|10", "none" }, { "C|10|count|1", "none" }, { "S|10|async|1", "none" },
		{ "Error", "none" }, { "\n", "none" },
	};
	struct sched_source src = {};

	TEST_ASSERT_VAL("a span that is not asked for", !strcmp(mark(&src, "E"), "none"));
	src.spans = true;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		TEST_ASSERT_VAL(cases[i][0], !strcmp(mark(&src, cases[i][0]), cases[i][1]));
	sched_source__exit(&src);
	return TEST_OK;
}

static int test__sched_source(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return test_late() ?: test_probes() ?: test_hotplug() ?: test_exits() ?: test_spans();
}

DEFINE_SUITE("Sched event source", sched_source);
