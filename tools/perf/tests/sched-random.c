// SPDX-License-Identifier: GPL-2.0
/*
 * A random scheduler, which makes one event a step and notes the truth about
 * every thread and CPU. Some events are then withheld from the model, and what
 * it reports is compared with a plain count of the steps.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/sched/model/blame.h"
#include "util/sched/model/read.h"
#include "tests.h"

#define NR_SIM_CPUS	3
#define FEW_THREADS	10
#define MAX_THREADS	150
#define FIRST_TID	10
#define NR_STEPS	3000
#define NR_SEEDS	20
#define STEP		(2 * NSEC_PER_MSEC)
#define DEAD		SCHED_NR_STATES

/* By id. Two have a quota. The last has none, but its path begins like theirs. */
enum { ROOT = 1, PARENT, CHILD, NEIGHBOUR, NR_CGROUPS };

static const char * const paths[NR_CGROUPS] = { NULL, "/", "/a", "/a/b", "/ab" };

enum damage {
	INTACT,
	LOSSES,		/* runs of one CPU's events are lost, and that is announced */
	SWITCHES,	/* here and there, one switch is silently missing */
	PAIRS,		/* the same with a switch from idle, and the one back to it */
	CHAOS,		/* events are dropped, repeated and delayed at random */
};

/* All that is true between one step and the next. */
struct moment {
	int current[NR_SIM_CPUS];
	bool out_of_quota[NR_SIM_CPUS][NR_CGROUPS];
	u8 state[MAX_THREADS];
	u8 queue[MAX_THREADS];
	u8 cgroup[MAX_THREADS];
	u8 name[MAX_THREADS];
};

struct world {
	unsigned int seed;
	enum damage damage;
	int nr_threads;
	bool quotas;
	bool live;				/* with periods, and the dead are freed */
	struct sched_recording rec;
	struct sched_listener listener;
	int cpu;				/* whose turns are being checked */
	struct sched_event events[NR_STEPS];
	bool dropped[NR_STEPS];
	struct moment truth[NR_STEPS];		/* after each step */
	u64 end[MAX_THREADS];			/* of the latest interval */
	u64 ns[SCHED_NR_STATES];
	u64 delay_ns[SCHED_NR_DELAYS];
	u64 turn_ns, crowd_ns;
	int nr_deaths, nr_gone;
};

static int pick(unsigned int *seed, int nr)
{
	return rand_r(seed) / 16 % nr;
}

static u64 time_of(int step)
{
	return (step + 1) * STEP;
}

static const struct moment *moment_at(const struct world *w, u64 time)
{
	return &w->truth[time / STEP - 1];
}

static bool is_throttled(const struct moment *m, int i)
{
	const bool *out = m->out_of_quota[m->queue[i]];

	return out[m->cgroup[i]] || (m->cgroup[i] == CHILD && out[PARENT]);
}

static void set_name(struct sched_name *name, const struct moment *m, int tid)
{
	if (tid)
		name->text[0] = m->name[tid - FIRST_TID];
}

/* Run something that is queued on the event's CPU, if anything is. */
static void make_switch(struct world *w, struct moment *m, struct sched_event *e)
{
	int cpu = e->ctx.cpu, prev = e->ctx.tid, first = pick(&w->seed, w->nr_threads);

	e->tid = 0;
	for (int n = 0; n < w->nr_threads && !e->tid; n++) {
		int i = (first + n) % w->nr_threads;

		if (m->state[i] == SCHED_RUNNABLE && m->queue[i] == cpu && !is_throttled(m, i)) {
			m->state[i] = SCHED_RUNNING;
			e->tid = FIRST_TID + i;
		}
	}
	if (!prev && !e->tid)
		return;

	e->kind = SCHED_EV_SWITCH;
	e->sleep.state = 'R';
	m->current[cpu] = e->tid;
	if (!prev)
		return;

	prev -= FIRST_TID;
	if (is_throttled(m, prev) || (e->tid && !pick(&w->seed, 3))) {
		m->state[prev] = SCHED_RUNNABLE;
	} else if (!pick(&w->seed, 12)) {
		e->sleep.state = 'X';
		m->state[prev] = DEAD;
		w->nr_deaths++;
	} else {
		e->sleep.state = 'S';
		m->state[prev] = SCHED_BLOCKED;
	}
}

static void make_event(struct world *w, struct moment *m, struct sched_event *e)
{
	int i = pick(&w->seed, w->nr_threads), cpu = pick(&w->seed, NR_SIM_CPUS);
	int dice = pick(&w->seed, 40), curr = e->ctx.tid - FIRST_TID;
	/* A missing switch cannot always be noticed if threads also move, or stop. */
	bool plain = w->damage == SWITCHES || w->damage == PAIRS;

	e->tid = FIRST_TID + i;
	if (dice < 2 && !plain && w->quotas) {
		bool *out = &m->out_of_quota[cpu][PARENT + dice];

		*out = !*out;
		e->kind = *out ? SCHED_EV_THROTTLE : SCHED_EV_UNTHROTTLE;
		e->quota = (struct sched_quota){ .cgroup = PARENT + dice, .cpu = cpu };
	} else if (dice == 2 && e->ctx.tid) {
		e->kind = SCHED_EV_RENAME;
		e->tid = e->ctx.tid;
		m->name[curr] = 'a' + pick(&w->seed, 3);
	} else if (m->state[i] == SCHED_RUNNABLE && dice < 10 && !plain && cpu != m->queue[i]) {
		e->kind = SCHED_EV_MIGRATE;
		e->migrate = (struct sched_migrate){ .from_cpu = m->queue[i], .to_cpu = cpu };
		m->queue[i] = cpu;
	} else if (dice >= 10 &&
		   (m->state[i] == SCHED_BLOCKED || (m->state[i] == DEAD && curr >= 0))) {
		e->kind = SCHED_EV_WAKEUP;
		e->wakeup.target_cpu = plain ? e->ctx.cpu : cpu;
		e->wakeup.new_thread = m->state[i] == DEAD;
		if (e->wakeup.new_thread) {
			m->cgroup[i] = m->cgroup[curr];
			m->name[i] = m->name[curr];
		}
		m->state[i] = SCHED_RUNNABLE;
		m->queue[i] = e->wakeup.target_cpu;
	} else {
		make_switch(w, m, e);
	}
}

static void simulate(struct world *w)
{
	struct moment m = {};

	for (int i = 0; i < w->nr_threads; i++) {
		m.state[i] = SCHED_BLOCKED;
		m.cgroup[i] = ROOT + i % (NR_CGROUPS - ROOT);
		m.name[i] = 'a' + i % 3;
	}

	for (int step = 0; step < NR_STEPS; step++) {
		int cpu = pick(&w->seed, NR_SIM_CPUS), tid = m.current[cpu];
		struct sched_event *e = &w->events[step];

		e->ctx = (struct sched_context){ time_of(step), cpu, tid };
		e->kind = SCHED_EV_RUNNING;
		e->current.cgroup = tid ? m.cgroup[tid - FIRST_TID] : 0;
		set_name(&e->current.name, &m, tid);
		make_event(w, &m, e);
		set_name(&e->name, &m, e->tid);
		w->truth[step] = m;
	}
}

/* The nearest step in direction @dir that tells who is on the same CPU, or the edge. */
static int neighbour(const struct world *w, int step, int dir)
{
	int cpu = w->events[step].ctx.cpu;

	do {
		step += dir;
	} while (step > 0 && step < NR_STEPS - 1 &&
		 (w->events[step].ctx.cpu != cpu || !sched_event__has_current(&w->events[step])));
	return step;
}

static void do_damage(struct world *w)
{
	for (int step = 200; step < NR_STEPS - 200; step += 1 + pick(&w->seed, 100)) {
		const struct sched_event *e = &w->events[step];
		int next = neighbour(w, step, 1);

		if (w->damage == LOSSES) {
			struct sched_event hole = { .kind = SCHED_EV_HOLE, .ctx.cpu = e->ctx.cpu };

			hole.hole.from = time_of(neighbour(w, step, -1));
			for (int nr = 1 + pick(&w->seed, 12); nr;
			     nr--, step = neighbour(w, step, 1))
				w->dropped[step] = true;
			hole.hole.to = time_of(step);
			sched_recording__add(&w->rec, &hole);
		} else if (e->kind != SCHED_EV_SWITCH || e->sleep.state == 'X') {
			continue;
		} else if (w->damage == SWITCHES) {
			w->dropped[step] = true;
			step += 50;
		} else if (w->damage == PAIRS && !e->ctx.tid && !w->events[next].tid &&
			   w->events[next].sleep.state == 'S') {
			w->dropped[step] = true;
			w->dropped[next] = true;
			step += 50;
		}
	}
}

static bool matches(const struct sched_culprit *who, const struct moment *m, int tid)
{
	return (who->tid < 0 || who->tid == tid) &&
	       (!who->comm || who->comm[0] == m->name[tid - FIRST_TID]) &&
	       (!who->cgroup || who->cgroup->id == m->cgroup[tid - FIRST_TID]);
}

static int check_blame(struct world *w, const struct sched_interval *iv)
{
	u64 delay_ns[SCHED_NR_DELAYS] = {}, share_ns[SCHED_MAX_SHARES] = {}, shared = 0;
	int i = iv->thread->tid - FIRST_TID;
	struct sched_blame blame;

	sched_store__blame(&w->rec.store, iv, &blame, NULL, NULL);

	for (u64 time = iv->start; time < iv->end; time += STEP) {
		const struct moment *m = moment_at(w, time);
		int holder = m->current[m->queue[i]];
		enum sched_delay why = is_throttled(m, i) ? SCHED_DELAY_THROTTLED :
				       holder ? SCHED_DELAY_CPU : SCHED_DELAY_IDLE_CPU;

		delay_ns[why] += STEP;
		for (int n = 0; why == SCHED_DELAY_CPU && n < blame.shares.nr; n++)
			share_ns[n] += STEP * matches(&blame.shares.list[n], m, holder);
	}

	for (int why = 0; why < SCHED_NR_DELAYS; why++) {
		TEST_ASSERT_VAL("wrong reason", blame.ns[why] == delay_ns[why]);
		w->delay_ns[why] += delay_ns[why];
	}
	if (delay_ns[SCHED_DELAY_THROTTLED])
		TEST_ASSERT_VAL("wrong quota", blame.quota && (blame.quota->id == PARENT ||
							       blame.quota == iv->cgroup));

	/* If none has too much, and together they have all, then each has its own. */
	for (int n = 0; n < blame.shares.nr; n++) {
		TEST_ASSERT_VAL("an innocent is blamed", blame.shares.list[n].ns <= share_ns[n]);
		shared += blame.shares.list[n].ns;
		if (blame.shares.list[n].tid < 0)
			w->crowd_ns += blame.shares.list[n].ns;
	}
	TEST_ASSERT_VAL("too much blame", shared <= delay_ns[SCHED_DELAY_CPU]);
	if (w->nr_threads == FEW_THREADS && !w->crowd_ns)
		TEST_ASSERT_VAL("a holder is missing", shared == delay_ns[SCHED_DELAY_CPU]);
	return 0;
}

static int check_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct world *w = container_of(listener, struct world, listener);
	int i = iv->thread->tid - FIRST_TID;
	struct sched_interval part = *iv;

	TEST_ASSERT_VAL("empty interval", iv->end > iv->start);
	if (iv->thread->priv)
		TEST_ASSERT_VAL("gap or overlap", iv->start == w->end[i] || w->damage == CHAOS);
	iv->thread->priv = w;
	w->end[i] = iv->end;
	w->ns[iv->state] += iv->end - iv->start;

	if (iv->state == SCHED_UNKNOWN && w->damage == INTACT)
		TEST_ASSERT_VAL("needless doubt", iv->end == time_of(NR_STEPS - 1));
	if (iv->state == SCHED_UNKNOWN || w->damage == CHAOS)
		return 0;

	for (u64 time = iv->start; time < iv->end; time += STEP) {
		TEST_ASSERT_EQUAL("state", iv->state, moment_at(w, time)->state[i]);
		if (w->damage == INTACT)
			TEST_ASSERT_EQUAL("name", iv->comm[0], moment_at(w, time)->name[i]);
	}
	if (iv->state != SCHED_RUNNABLE || w->damage != INTACT)
		return 0;

	part.start += pick(&w->seed, (part.end - part.start) / STEP) * STEP;
	part.end -= pick(&w->seed, (part.end - part.start) / STEP) * STEP;
	return check_blame(w, iv) ?: check_blame(w, &part);
}

static int check_turn(u64 start, const struct sched_culprit *who, void *arg)
{
	struct world *w = arg;

	w->turn_ns += who->ns;
	for (u64 time = start; w->damage <= LOSSES && time < start + who->ns; time += STEP)
		TEST_ASSERT_EQUAL("holder", who->tid, moment_at(w, time)->current[w->cpu]);
	return 0;
}

static bool count_gone(struct sched_listener *listener, struct sched_thread *t __maybe_unused)
{
	container_of(listener, struct world, listener)->nr_gone++;
	return true;
}

static int check_tick(struct sched_listener *listener, u64 start, u64 end)
{
	struct world *w = container_of(listener, struct world, listener);

	TEST_ASSERT_VAL("wrong period", end - start == w->rec.period);
	for (int i = 0; w->damage == INTACT && i < w->nr_threads; i++) {
		if (moment_at(w, end - STEP)->state[i] != DEAD)
			TEST_ASSERT_VAL("an interval is still open", w->end[i] == end);
	}
	return 0;
}

/* The cgroups' paths, who is on each CPU, and a state dump. */
static void introduce(struct world *w)
{
	struct sched_event e = { .kind = SCHED_EV_CGROUP };

	for (e.cgroup = ROOT; e.cgroup < NR_CGROUPS; e.cgroup++) {
		e.path = paths[e.cgroup];
		sched_recording__add(&w->rec, &e);
	}
	for (int i = 0; i < w->nr_threads; i++) {
		e = (struct sched_event){
			.ctx	= { .time = time_of(0), .cpu = i % NR_SIM_CPUS },
			.kind	= SCHED_EV_DUMP,
			.tid	= FIRST_TID + i,
			.dump	= { .sleep.state = 'S', .cgroup = w->truth[0].cgroup[i], .pid = 1 },
		};
		set_name(&e.name, &w->truth[0], e.tid);
		sched_recording__add(&w->rec, &e);
	}
}

static int run_world(struct world *w)
{
	u64 alive = 0, told = 0;
	int err;

	w->rec = (struct sched_recording){
		.src.scope = {
			.wakeups = true, .wakers = true, .migrations = true,
			.quotas = true, .quota_cgroups = true, .cgroups = true,
		},
		.listeners	= &w->listener,
		.period		= w->live ? 250 * STEP : 0,
	};
	w->listener.interval = check_interval;
	w->listener.gone = w->live ? count_gone : NULL;
	w->listener.tick = check_tick;
	simulate(w);
	do_damage(w);
	introduce(w);

	for (int step = 0; step < NR_STEPS; step++) {
		if (w->damage == CHAOS && step > 10 && step < NR_STEPS - 1 && !pick(&w->seed, 4))
			sched_recording__add(&w->rec, &w->events[step - pick(&w->seed, 10)]);
		else if (!w->dropped[step])
			sched_recording__add(&w->rec, &w->events[step]);
		for (int i = 0; step && i < w->nr_threads; i++)
			alive += STEP * (w->truth[step - 1].state[i] != DEAD);
	}
	err = sched_recording__finish(&w->rec);
	for (w->cpu = 0; !err && w->cpu < NR_SIM_CPUS; w->cpu++)
		err = sched_holders__each(&w->rec.store.cpus[w->cpu].holders, 0, UINT64_MAX,
					  check_turn, w);
	sched_recording__exit(&w->rec);
	if (err || w->damage == CHAOS)
		return err ? TEST_FAIL : TEST_OK;

	for (int state = SCHED_RUNNING; state < SCHED_NR_STATES; state++)
		told += w->ns[state];
	/*
	 * Calling everything unknown would pass all of the above. These CPUs often idle beside
	 * a queued thread, which after a loss cannot be told from a wakeup that is missing.
	 */
	TEST_ASSERT_VAL("too much is unknown",
			told >= alive * (w->damage == LOSSES ? 40 : 90) / 100);
	if (w->damage != INTACT)
		return TEST_OK;

	TEST_ASSERT_VAL("the states do not add up", told + w->ns[SCHED_UNKNOWN] == alive);
	TEST_ASSERT_VAL("the turns do not add up",
			w->turn_ns == NR_SIM_CPUS * (time_of(NR_STEPS - 1) - time_of(0)));
	for (int why = 0; why < SCHED_NR_DELAYS; why++)
		TEST_ASSERT_VAL("a reason never came up", w->delay_ns[why]);
	TEST_ASSERT_VAL("no crowd", w->crowd_ns || w->nr_threads == FEW_THREADS);
	TEST_ASSERT_EQUAL("threads freed", w->nr_gone, w->live * w->nr_deaths);
	return TEST_OK;
}

static int run_worlds(enum damage damage, int nr_threads)
{
	for (unsigned int seed = 1; seed <= NR_SEEDS; seed++) {
		struct world *w = zalloc(sizeof(*w));
		int ret;

		TEST_ASSERT_VAL("out of memory", w);
		w->seed = seed;
		w->damage = damage;
		w->nr_threads = nr_threads;
		w->quotas = damage != LOSSES || seed % 2;
		w->live = seed % 2 && (damage == INTACT || damage == CHAOS);
		ret = run_world(w);
		free(w);
		if (ret) {
			pr_debug("with seed %u\n", seed);
			return ret;
		}
	}
	return TEST_OK;
}

static int test__intact(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return run_worlds(INTACT, FEW_THREADS) ?: run_worlds(INTACT, MAX_THREADS);
}

static int test__losses(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return run_worlds(LOSSES, FEW_THREADS);
}

static int test__missing(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return run_worlds(SWITCHES, FEW_THREADS) ?: run_worlds(PAIRS, FEW_THREADS);
}

static int test__chaos(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	return run_worlds(CHAOS, FEW_THREADS);
}

#define NR_TURNS	100000
#define HOG		1

/* A thousand threads take turns, and a hog has every fourth. Turn n is at time n. */
static int check_crowd(struct sched_holders *holders, u64 from, u64 to, bool recent)
{
	u64 hog = 0, all = 0, true_hog = (to + 3) / 4 - (from + 3) / 4;
	struct sched_shares shares;

	sched_shares__init(&shares);
	sched_holders__count(holders, from, to, &shares);
	for (int n = 0; n < shares.nr; n++) {
		all += shares.list[n].ns;
		if (shares.list[n].tid == HOG)
			hog += shares.list[n].ns;
	}

	TEST_ASSERT_VAL("too much blame", all <= to - from && hog <= true_hog);
	if (recent)
		TEST_ASSERT_VAL("time is missing", all == to - from);
	if (to == holders->nr)
		TEST_ASSERT_VAL("the hog is hidden", hog + 2 >= true_hog * 9 / 10);
	return 0;
}

static int test__crowd(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct sched_holders holders = {};
	unsigned int seed = 1;
	int err = 0;

	for (u64 now = 1; now <= NR_TURNS && !err; now++) {
		struct sched_culprit who = {
			.comm = "worker", .ns = 1, .tid = now % 4 == 1 ? HOG : 2 + now % 1000
		};
		u64 from = now - 1 - pick(&seed, now % 2 ? now : min_t(u64, now, 2000));

		err = sched_holders__add(&holders, now - 1, &who);
		if (!err && !(now % 7))
			err = check_crowd(&holders, from, now, now - from < 4000) ?:
			      check_crowd(&holders, from, from + pick(&seed, now - from),
					  now - from < 4000);
	}
	sched_holders__exit(&holders);
	return err ? TEST_FAIL : TEST_OK;
}

static struct test_case tests__sched_random[] = {
	TEST_CASE("Sched random schedules: states, names and blame", intact),
	TEST_CASE("Sched random schedules: with lost events", losses),
	TEST_CASE("Sched random schedules: with missing switches", missing),
	TEST_CASE("Sched random schedules: in disorder", chaos),
	TEST_CASE("Sched random schedules: a hog in a crowd", crowd),
	{ .name = NULL, }
};

struct test_suite suite__sched_random = {
	.desc = "Sched random schedules",
	.test_cases = tests__sched_random,
};
