// SPDX-License-Identifier: GPL-2.0
/*
 * The walks of util/sched/query/path.c. A script has the state of each thread in
 * each nanosecond, so that a naive walk can work out each nanosecond on its own.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/query/path.h"
#include "tests.h"

#define NR_THREADS	10
#define FIRST		1
#define LAST		300

struct moment {
	int thread;
	enum sched_state state;
	enum sched_cause cause;		/* if blocked */
	bool lost;			/* if unknown */
};

struct cell {
	struct moment is;
	bool begins;			/* an interval */
	int waker;			/* if blocked, or -1 */
	int woken;
};

struct script {
	struct sched_thread threads[NR_THREADS];
	int born[NR_THREADS];
	struct cell cells[NR_THREADS][LAST];
	int nr_threads;
	unsigned int seed;

	/* What the walk under test has found so far. */
	struct moment path[LAST];
	u64 reached;
};

static bool one_in(struct script *s, int n)
{
	return rand_r(&s->seed) % n == 0;
}

static void add_thread(struct script *s, int time, int parent, bool kthread)
{
	int id = s->nr_threads++;

	s->threads[id] = (struct sched_thread){
		.serial		= id,
		.tid		= 100 + id,
		.parent		= parent < 0 ? NULL : &s->threads[parent],
		.kthread	= kthread,
		.traced		= true,
	};
	s->born[id] = time;
	s->cells[id][time] = (struct cell){
		.is	= { .thread = id, .state = SCHED_RUNNABLE },
		.begins	= true,
		.waker	= -1,
	};
}

/* A thread that ran just before @time, or -1. If the script @lies, any thread. */
static int pick_waker(struct script *s, int time, bool lies)
{
	int id = rand_r(&s->seed) % s->nr_threads;

	return lies || s->cells[id][time - 1].is.state == SCHED_RUNNING ? id : -1;
}

static void end_wait(struct script *s, int id, int time, int waker)
{
	for (struct cell *cell = &s->cells[id][time - 1]; ; cell--) {
		cell->waker = waker;
		cell->woken = time;
		if (cell->begins)
			break;
	}
}

static void advance(struct script *s, int id, int time, bool hole, bool lies)
{
	struct moment was = s->cells[id][time - 1].is, is = { .thread = id };

	if (hole && was.state != SCHED_RUNNING) {
		is.lost = true;
	} else if (!one_in(s, was.state == SCHED_BLOCKED ? 12 : 3) && !was.lost) {
		is = was;
	} else if (was.state == SCHED_BLOCKED) {
		end_wait(s, id, time, pick_waker(s, time, lies));
		is.state = SCHED_RUNNABLE;
	} else if (was.state != SCHED_RUNNING && !(was.lost && one_in(s, 2))) {
		is.state = SCHED_RUNNING;
	} else if (!one_in(s, 30)) {
		is.state = one_in(s, 2) ? SCHED_RUNNABLE : SCHED_BLOCKED;
		if (is.state == SCHED_BLOCKED)
			is.cause = s->threads[id].kthread && one_in(s, 2) ? SCHED_CAUSE_IDLE :
				   one_in(s, 2) ? SCHED_CAUSE_DISK : SCHED_CAUSE_PIPE;
	}

	s->cells[id][time] = (struct cell){
		.is	= is,
		.begins	= is.state != was.state || is.lost != was.lost,
		.waker	= -1,
	};
}

static void write_script(struct script *s, unsigned int seed, bool lies)
{
	int hole = 0;

	memset(s, 0, sizeof(*s));
	s->seed = seed;
	for (int i = 0; i < 4; i++)
		add_thread(s, FIRST, -1, i == 3);

	for (int time = FIRST + 1; time < LAST; time++) {
		int parent = pick_waker(s, time, lies);

		hole = hole ? hole - 1 : one_in(s, 500) ? 4 : 0;
		for (int id = 0; id < s->nr_threads; id++)
			advance(s, id, time, hole, lies);

		/* Now and then, a birth is not seen. */
		if (parent >= 0 && s->nr_threads < NR_THREADS && one_in(s, 8))
			add_thread(s, time, one_in(s, 8) ? -1 : parent, one_in(s, 5));
	}
}

static int add_interval(struct sched_store *store, struct sched_thread *thread, u64 start, u64 end,
			struct moment is, struct sched_thread *waker)
{
	struct sched_leg leg = { .start = start, .end = end };
	struct sched_interval iv = {
		.thread		= thread,
		.start		= start,
		.end		= end,
		.comm		= "",
		.state		= is.state,
		.cause		= is.cause,
		.doubt		= is.lost ? SCHED_DOUBT_LOST : SCHED_DOUBT_SWITCH,
		.nr_legs	= 1,
		.legs		= &leg,
	};

	if (waker)
		iv.waker = (struct sched_who){ .comm = "", .tid = 1, .serial = waker->serial };
	return sched_store__add(store, &iv);
}

static int fill_store(struct script *s, struct sched_store *store)
{
	int err = 0;

	for (int id = 0; id < s->nr_threads; id++) {
		for (int start = s->born[id], end; start < LAST && !err; start = end) {
			const struct cell *cell = &s->cells[id][start];

			for (end = start + 1; end < LAST && !s->cells[id][end].begins; )
				end++;
			err = add_interval(store, &s->threads[id], start, end, cell->is,
					   cell->waker < 0 ? NULL : &s->threads[cell->waker]);
		}
	}
	return err;
}

static bool has_work(const struct script *s, int id, int time)
{
	const struct moment *is = &s->cells[id][time].is;

	return time >= s->born[id] && is->state != SCHED_UNKNOWN && is->cause != SCHED_CAUSE_IDLE;
}

static struct moment naive_waits(const struct script *s, int id, int time)
{
	const struct sched_thread *parent = s->threads[id].parent;
	const struct cell *cell = &s->cells[id][time];

	if (time < s->born[id])
		return parent ? naive_waits(s, parent->serial, time) :
				(struct moment){ .thread = id };
	if (cell->waker < 0 || cell->is.cause == SCHED_CAUSE_IDLE)
		return cell->is;

	for (int t = time; s->threads[cell->waker].kthread && t < cell->woken; t++) {
		if (!has_work(s, cell->waker, t))
			return cell->is;
	}
	return naive_waits(s, cell->waker, time);
}

static void naive_critical(const struct script *s, int id, int start, int end, struct moment *path)
{
	bool lost = false;

	for (int time = end - 1; time >= start; ) {
		const struct cell *cell = &s->cells[id][time];

		lost |= cell->is.lost;
		if (lost) {
			path[time--] = (struct moment){ .thread = id, .lost = true };
		} else if (time < s->born[id] && s->threads[id].parent) {
			id = s->threads[id].parent->serial;
		} else if (cell->is.state == SCHED_BLOCKED && cell->is.cause != SCHED_CAUSE_IDLE &&
			   cell->waker >= 0 && !s->threads[cell->waker].kthread) {
			id = cell->waker;
		} else {
			path[time] = naive_waits(s, id, time);
			time--;
		}
	}
}

static int note_interval(const struct sched_interval *iv, void *chain __maybe_unused, void *arg)
{
	struct script *s = arg;

	if (iv->start != s->reached || iv->end <= iv->start || iv->end > LAST)
		return -1;

	while (s->reached < iv->end) {
		s->path[s->reached++] = (struct moment){
			.thread	= iv->thread->serial,
			.state	= iv->state,
			.cause	= iv->cause,
			.lost	= iv->doubt == SCHED_DOUBT_LOST,
		};
	}
	return 0;
}

/* Returns how many nanoseconds of the path are another thread's, or -1 if it is wrong. */
static int check_path(struct script *s, struct sched_walk *walk, int id, bool critical, bool lies)
{
	const struct sched_track *track = sched_store__track(walk->store, id);
	int start = s->born[id], end = LAST, others = 0;
	struct moment want[LAST];

	if (one_in(s, 2)) {
		start += rand_r(&s->seed) % (end - start);
		end -= rand_r(&s->seed) % (end - start);
	}

	s->reached = start;
	if ((critical ? sched_walk__critical : sched_walk__waits)(walk, track, start, end, NULL) ||
	    s->reached != (u64)end) {
		pr_debug("%d to %d is tiled only up to %d\n", start, end, (int)s->reached);
		return -1;
	}
	if (critical && !lies)
		naive_critical(s, id, start, end, want);

	for (int time = start; time < end; time++) {
		struct moment got = s->path[time];
		struct moment is = lies ? got : critical ? want[time] : naive_waits(s, id, time);

		if (got.thread != is.thread || got.state != is.state || got.cause != is.cause ||
		    got.lost != is.lost) {
			pr_debug("at %d: thread %d %s, not thread %d %s\n", time, got.thread,
				 sched_state__name(got.state), is.thread,
				 sched_state__name(is.state));
			return -1;
		}
		others += got.thread != id;
	}
	return others;
}

static int check_scripts(bool lies)
{
	static struct script s;
	long others = 0;
	int ret = 0;

	for (unsigned int seed = 1; seed <= 300 && ret >= 0; seed++) {
		struct sched_store store = {};
		struct sched_walk walk = { .store = &store, .interval = note_interval, .arg = &s };

		write_script(&s, seed, lies);
		ret = fill_store(&s, &store);
		for (int i = 0; i < 2 * s.nr_threads && ret >= 0; i++) {
			ret = check_path(&s, &walk, i / 2, /*critical=*/i % 2, lies);
			if (ret < 0)
				pr_debug("seed %u, thread %d, critical %d\n", seed, i / 2, i % 2);
			others += ret;
		}
		sched_walk__exit(&walk);
		sched_store__exit(&store);
	}

	TEST_ASSERT_VAL("a path is wrong", ret >= 0);
	TEST_ASSERT_VAL("the paths hardly leave their threads", others > 50000);
	return TEST_OK;
}

static int test__random(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_scripts(/*lies=*/false);
}

static int test__contradictions(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_scripts(/*lies=*/true);
}

static int count_running(const struct sched_interval *iv, void *chain __maybe_unused, void *arg)
{
	if (iv->state == SCHED_RUNNING)
		*(u64 *)arg += iv->end - iv->start;
	return 0;
}

/* @nr threads pass one token round, so that every path is running throughout. */
static int check_relay(size_t nr, u64 passes)
{
	const struct moment running = { .state = SCHED_RUNNING };
	const struct moment blocked = { .state = SCHED_BLOCKED, .cause = SCHED_CAUSE_PIPE };
	struct sched_thread *threads = calloc(nr, sizeof(*threads));
	struct sched_store store = {};
	u64 ns = 0;
	struct sched_walk walk = { .store = &store, .interval = count_running, .arg = &ns };
	int err = !threads;

	for (u64 i = 0; i < passes && !err; i++) {
		struct sched_thread *t = &threads[i % nr];

		*t = (struct sched_thread){ .serial = i % nr, .tid = 1 + i % nr, .traced = true };
		if (i)
			err = add_interval(&store, t, FIRST + (i < nr ? 0 : i + 1 - nr), FIRST + i,
					   blocked, &threads[(i - 1) % nr]);
		err = err ?: add_interval(&store, t, FIRST + i, FIRST + i + 1, running, NULL);
	}

	if (!err) {
		const struct sched_track *last = sched_store__track(&store, (passes - 1) % nr);

		err = sched_walk__waits(&walk, last, FIRST, last->end, NULL) ?:
		      sched_walk__critical(&walk, last, FIRST, last->end, NULL);
	}
	sched_walk__exit(&walk);
	sched_store__exit(&store);
	free(threads);

	TEST_ASSERT_VAL("a walk failed", !err);
	TEST_ASSERT_VAL("the token was lost", ns == 2 * passes);
	TEST_ASSERT_VAL("too many steps", walk.steps <= 5 * passes);
	return TEST_OK;
}

static int test__deep(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_relay(200000, 200000);
}

static int test__ping_pong(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return check_relay(2, 200000);
}

static struct test_case tests__sched_path[] = {
	TEST_CASE("Scheduler paths: random traces, against a naive walk", random),
	TEST_CASE("Scheduler paths: wakeups that contradict each other", contradictions),
	TEST_CASE("Scheduler paths: a deep chain", deep),
	TEST_CASE("Scheduler paths: ping-pong", ping_pong),
	{ .name = NULL, }
};

struct test_suite suite__sched_path = {
	.desc = "Scheduler paths",
	.test_cases = tests__sched_path,
};
