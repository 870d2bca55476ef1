// SPDX-License-Identifier: GPL-2.0
/*
 * The state machine that splits each thread's life into intervals.
 *
 *                  switch in               switch out, asleep
 *   new --> RUNNABLE -------> RUNNING ---------------------> BLOCKED
 *             ^  ^              |                               |
 *             |  `--------------' switch out, still runnable    |
 *             `-------------------------------------------------' wakeup
 *
 * An interval is reported when it ends, and only if the event that ends it
 * agrees with the one that began it. Otherwise events are missing, and the time
 * is UNKNOWN.
 *
 * Where a CPU lost events, any thread that was not running elsewhere may have
 * run there. The events on either side of the gap still vouch for their side:
 *
 *   switch out        |<---- gap ----->|           wakeup
 *       |-- BLOCKED --|---- UNKNOWN ---|-- BLOCKED --|
 */
#include <errno.h>
#include <string.h>
#include <linux/string.h>
#include "model.h"

/* How long a wakeup may precede the switch that puts its target to sleep. */
#define MAX_EARLY	(10 * NSEC_PER_MSEC)
/* How long a wakeup may take to choose a CPU. */
#define MAX_PLACING	NSEC_PER_MSEC

#define KTHREADD_TID	2

static bool is_whole(const struct sched_model *m, const struct sched_life *life)
{
	return sched_coverage__whole_since(m->cov, life->open.start);
}

static bool queued_on_broken_cpu(const struct sched_model *m, const struct sched_life *life)
{
	return life->open.cpu >= 0 && m->cpus[life->open.cpu].broken > life->open.start;
}

static void describe_sleep(struct sched_interval *iv, char state, const struct sched_sleep *sleep)
{
	iv->cause = sched_cause__of_switch(state, sleep->iowait, iv->thread->kthread, &sleep->clue);
	iv->uninterruptible = state == 'D';
	iv->func = sleep->clue.func;
	iv->frames = sleep->frames;
	iv->futex = sleep->futex;
}

static void fall_asleep(struct sched_life *life, const struct sched_sleep *sleep)
{
	life->open.state = SCHED_BLOCKED;
	describe_sleep(&life->open, sleep->state, sleep);
}

static void enqueue(struct sched_life *life, int cpu)
{
	life->open.state = SCHED_RUNNABLE;
	life->open.cpu = cpu;
	life->queue = cpu;
	life->placing = false;
}

static void switch_out(struct sched_model *m, struct sched_life *life,
		       const struct sched_sleep *sleep)
{
	bool runnable = sleep->preempted || sleep->state == 'R';

	life->rank = sleep->rank;
	if (runnable && m->throttled && !life->rank)
		sched_bandwidth__preempted(m, life, life->open.cpu);

	if (!runnable && life->t.key == m->dumper)
		m->dumper = 0;

	life->t.traced = true;
	sched_cpus__stop(m, life, m->now);
	life->may_wake = sleep->preempted;
	life->open.cut = false;

	if (runnable) {
		enqueue(life, life->open.cpu);
		life->open.frames = sleep->frames;
		life->waker.comm = NULL;
		life->early = 0;
	} else if (sleep->state == 'X' || sleep->state == 'Z') {
		life->t.exiting = true;
		sched_lives__bury(m, life);
	} else {
		fall_asleep(life, sleep);
		if (life->held)
			sched_lives__sleeps_again(m, life);
		if (m->now - life->early > MAX_EARLY)
			life->early = 0;
	}
}

/*
 * A thread gets another CPU than the one that it was known to wait for, and
 * moves were not recorded. If that CPU has been idle since the wakeup, the wakeup
 * put it there. Otherwise it may have waited anywhere, and nobody is blamed.
 */
static void find_queue(const struct sched_model *m, struct sched_life *life, int cpu, bool idle)
{
	life->queue = life->placing && idle && m->cpus[cpu].idled <= life->open.start ? cpu : -1;
}

/*
 * A thread that has had no wakeup since a gap has been waiting since then. But a CPU
 * does not idle beside such a thread: then its wakeup is missing too, and came later.
 */
static bool may_have_waited(const struct sched_model *m, const struct sched_life *life, int cpu,
			    bool idle)
{
	return m->cov->scope.wakeups && !m->cov->scope.some_tasks &&
	       ((!idle && m->cpus[cpu].idled <= life->open.start) ||
		sched_throttles__since(&m->cpus[cpu].throttles, life->open.start));
}

/* @idle: @cpu is known to have been idle until now. */
static void switch_in(struct sched_model *m, struct sched_life *life, int cpu, bool idle)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_interval *iv = &life->open;
	bool woken = false;

	if (iv->state == SCHED_RUNNING)
		sched_cpus__leave(m, life);

	/* No second wakeup came, so the early one was meant for this sleep. */
	if (iv->state == SCHED_BLOCKED && life->early && is_whole(m, life) && !scope->some_cpus) {
		iv->state = SCHED_RUNNABLE;
		life->queue = cpu;
	}

	if (sched_lives__skip_gaps(m, life, cpu, SCHED_CAUSE_OTHER)) {
		if (may_have_waited(m, life, cpu, idle))
			enqueue(life, cpu);
	} else if (life->fresh && life->ready) {
		if (scope->wakeups && !scope->some_tasks)
			enqueue(life, iv->cpu);
	} else if (scope->switches_only) {
		if (life->fresh && life->t.born)
			enqueue(life, -1);
	} else if (iv->state == SCHED_BLOCKED) {
		life->unwoken = iv->start;
		iv->start = m->now;
	} else if (iv->state == SCHED_RUNNABLE) {
		if (queued_on_broken_cpu(m, life) || m->cpus[cpu].broken > iv->start)
			sched_life__doubt(life, SCHED_DOUBT_SWITCH);
		else
			woken = life->waker.comm;
		if (life->queue != cpu && !scope->migrations)
			find_queue(m, life, cpu, idle);
	}

	iv->cpu = cpu;
	/* Who has the CPU now tells whether a quota still holds it back. */
	m->cpus[cpu].curr = life;
	m->cpus[cpu].since = m->now;
	sched_lives__end(m, life);
	sched_cpus__start(m, life, cpu);

	if (woken) {
		iv->waker = life->waker;
		iv->waker_kind = life->waker_kind;
		iv->woken = life->woken;
		iv->woken_on = life->woken_on;
	}
	life->waker.comm = NULL;
}

static void took_switch(struct sched_model *m, struct sched_cpu *c)
{
	/* Events are turned on and off one by one, so switches may be missing at the edges. */
	m->cov->breaks += c->mismatch;
	c->mismatch = false;
	c->switched = true;
	c->known = true;
	c->moved = 0;
	c->since = m->now;
	c->last = m->now;
}

void sched_states__switch(struct sched_model *m, struct sched_life *curr,
			  const struct sched_event *e)
{
	struct sched_life *next = e->tid ? sched_lives__get(m, e->tid) : NULL;
	struct sched_cpu *c = &m->cpus[e->ctx.cpu];
	u8 rank = next ? e->sleep.next_rank : 0;

	if (curr && !m->cov->scope.migrations && e->sleep.state == 'R')
		curr->roams |= sched_name__moves_threads(&e->name);
	if (curr)
		switch_out(m, curr, &e->sleep);
	else
		sched_cpus__end_slice(m, c, m->now);

	if (next && !next->t.dead) {
		/* It may have been lent a priority while it waited. */
		next->rank = next->has_run ? min(next->rank, rank) : rank;
		sched_lives__name(m, next, &e->name);
		switch_in(m, next, e->ctx.cpu, !curr);
	} else {
		c->idled = m->now;
	}

	/* The stopper outranks all, though it has the priority of a real-time thread. */
	if (rank && strstarts(next->t.comm, "migration/"))
		rank = SCHED_RANK_DEADLINE;
	if (sched_ranks__switch(&c->ranks, m->now, rank, !next))
		m->err = -ENOMEM;
	took_switch(m, c);
}

/* Half a switch, which does not say who comes next. */
void sched_states__switch_out(struct sched_model *m, struct sched_life *curr,
			      const struct sched_event *e)
{
	if (curr)
		switch_out(m, curr, &e->sleep);
	else
		sched_cpus__end_slice(m, &m->cpus[e->ctx.cpu], m->now);
	m->cpus[e->ctx.cpu].known = false;
}

/* The other half. Returns the thread that got the CPU, or NULL. */
struct sched_life *sched_states__switch_in(struct sched_model *m, const struct sched_event *e)
{
	struct sched_life *life = e->ctx.tid ? sched_lives__get(m, e->ctx.tid) : NULL;
	struct sched_cpu *c = &m->cpus[e->ctx.cpu];

	m->nr_cpus = max(m->nr_cpus, e->ctx.cpu + 1);
	/* A thread's events end with its exit, before its last switch. */
	sched_cpus__forget(m, c, c->curr && c->curr->t.exiting ? SCHED_DOUBT_EDGE :
								  SCHED_DOUBT_SWITCH);
	if (life) {
		life->t.traced = true;
		switch_in(m, life, e->ctx.cpu, /*idle=*/false);
	}
	took_switch(m, c);
	return life;
}

/* The end of a thread whose last switch was not seen, or of the recording. */
static void retire(struct sched_model *m, struct sched_life *life, int cpu)
{
	if (life->open.state == SCHED_RUNNING) {
		sched_cpus__stop(m, life, m->now);
	} else if (!life->t.exiting || life->open.state != SCHED_UNKNOWN) {
		sched_lives__skip_gaps(m, life, cpu, SCHED_CAUSE_OTHER);
		sched_lives__cut(m, life, m->now);
	}
	sched_lives__bury(m, life);
}

static void inherit(struct sched_model *m, struct sched_life *life, struct sched_life *parent)
{
	struct sched_thread *t = &life->t;

	/* Others that a kernel thread forks go on to run a program. */
	t->kthread = parent->t.kthread && parent->t.tid == KTHREADD_TID;
	t->command = parent->t.command;
	t->traced = true;
	t->parent = sched_life__lasting(m, parent);
	t->cgroup = parent->t.cgroup;
	t->comm = parent->t.comm;
	memcpy(t->raw, parent->t.raw, sizeof(t->raw));
}

/* Returns the new thread, or NULL after an error. */
struct sched_life *sched_states__fork(struct sched_model *m, struct sched_life *curr,
				      const struct sched_event *e)
{
	struct sched_life *life = sched_lives__find(m, e->tid);

	/* Up to three events announce one birth, and a task's own events repeat the last. */
	if (life && life->t.born && !life->t.dead &&
	    (life->fresh || (m->cov->scope.some_tasks && !life->has_run))) {
		sched_lives__maybe_name(m, life, &e->name);
		return life;
	}

	if (life && !life->t.dead) {
		if (life->open.state == SCHED_RUNNING)
			sched_cpus__leave(m, life);
		else if (life->open.state != SCHED_UNKNOWN && is_whole(m, life))
			sched_life__doubt(life, SCHED_DOUBT_SWITCH);
		retire(m, life, -1);
	}

	life = sched_lives__add(m, e->tid, m->now);
	if (!life)
		return NULL;
	life->t.born = true;
	life->t.birth = m->now;
	life->open.doubt = SCHED_DOUBT_WAKEUP;
	if (curr)
		inherit(m, life, curr);
	sched_lives__maybe_name(m, life, &e->name);
	return life;
}

static void note_waker(struct sched_model *m, struct sched_life *life, struct sched_life *curr,
		       const struct sched_event *e)
{
	life->waker_kind = e->wakeup.waker;
	life->woken = m->now;
	life->woken_on = e->ctx.cpu;

	if ((!m->cov->scope.wakers || e->wakeup.unknown_waker) && !e->wakeup.new_thread) {
		life->waker = (struct sched_who){};
		life->waker_kind = SCHED_WAKER_THREAD;
	} else if (!e->ctx.tid || e->wakeup.waker != SCHED_WAKER_THREAD) {
		life->waker = (struct sched_who){ .comm = m->interrupt };
		life->waker_kind = e->wakeup.waker ?: SCHED_WAKER_IRQ;
	} else {
		life->waker = curr ? sched_life__who(m, curr) : (struct sched_who){};
	}
}

/* Whether a thread that is runnable already can be woken with no switch missing. */
static bool harmless_wakeup(const struct sched_model *m, const struct sched_life *life)
{
	const struct sched_interval *iv = &life->open;

	if (!is_whole(m, life) || m->cov->scope.some_cpus)
		return false;
	/* The event is recorded once for the waker, and once for its target. */
	if (m->cov->scope.some_tasks)
		return true;
	return life->may_wake &&
	       (m->cpus[iv->cpu].idled <= iv->start ||
		sched_life__may_be_throttled(m, life, iv->cpu, iv->start));
}

static void wake_running(struct sched_model *m, struct sched_life *life, struct sched_life *curr,
			 const struct sched_event *e)
{
	/* Only another CPU can race with a switch, or have a slower clock. */
	if (life->open.cpu == e->ctx.cpu)
		return;

	note_waker(m, life, curr, e);
	if (life->unwoken && m->now - life->open.start <= SCHED_MAX_SKEW) {
		sched_lives__settle(m, life, &e->wakeup);
		life->waker.comm = NULL;
	} else {
		life->early = m->now;
	}
}

void sched_states__wakeup(struct sched_model *m, struct sched_life *curr,
			  const struct sched_event *e)
{
	const struct sched_wakeup *wakeup = &e->wakeup;
	struct sched_interval *iv;
	struct sched_life *life;

	life = wakeup->new_thread ? sched_states__fork(m, curr, e) : sched_lives__get(m, e->tid);
	if (!life)
		return;
	sched_lives__name(m, life, &e->name);
	iv = &life->open;
	if (iv->cpu < 0)
		iv->cpu = wakeup->target_cpu;

	if (iv->state == SCHED_RUNNING) {
		wake_running(m, life, curr, e);
		return;
	}
	if (iv->state == SCHED_RUNNABLE && harmless_wakeup(m, life)) {
		life->may_wake = false;
		return;
	}

	if (wakeup->new_thread) {
		iv->start = m->now;
	} else if (sched_lives__skip_gaps(m, life, wakeup->target_cpu, wakeup->clue.cause) ||
		   (life->fresh && !life->t.born && !life->ready)) {
		/* It fell asleep unseen, so only the wakeup can tell why. */
		fall_asleep(life, &(struct sched_sleep){ .state = 'S' });
	} else if (iv->state == SCHED_RUNNABLE) {
		sched_life__doubt(life, SCHED_DOUBT_SWITCH);
	}

	note_waker(m, life, curr, e);
	sched_life__woken(life, iv, wakeup);
	sched_lives__end(m, life);

	iv->cut = false;
	enqueue(life, wakeup->target_cpu);
	life->placing = !wakeup->new_thread && m->cov->scope.wakers;
	life->may_wake = false;
	life->early = 0;
}

void sched_states__migrate(struct sched_model *m, const struct sched_event *e)
{
	struct sched_life *life = sched_lives__find(m, e->tid);
	int cpu = e->migrate.to_cpu;

	if (!life || life->t.dead || life->open.state == SCHED_RUNNING)
		return;

	/* With no wakeup since a gap, it has been in that queue. sched_wakeup may yet come. */
	if (!is_whole(m, life) && m->cov->scope.wakers && !m->cov->scope.some_tasks) {
		int from = e->migrate.from_cpu;

		sched_lives__skip_gaps(m, life, from, SCHED_CAUSE_OTHER);
		if (may_have_waited(m, life, from, sched_cpu__runs(&m->cpus[from], 0)))
			enqueue(life, from);
		life->waker.comm = NULL;
	}
	if (life->open.state != SCHED_RUNNABLE)
		return;
	life->roams |= life->has_run;

	/* If this is its wakeup choosing a CPU, it has not waited for the other. */
	if (life->placing && e->ctx.cpu == life->woken_on &&
	    m->cpus[e->ctx.cpu].since <= life->woken && m->now - life->woken <= MAX_PLACING)
		life->queue = cpu;
	else
		sched_legs__move(m, life, cpu);
	life->open.cpu = cpu;
	life->placing = false;
}

/* Report the open interval so far, and keep it open. */
static void split(struct sched_model *m, struct sched_life *life)
{
	enum sched_state state = life->open.state;

	if (life->unwoken)
		sched_lives__settle(m, life, NULL);
	sched_lives__cut(m, life, m->now);
	life->open.state = state;
	if (state == SCHED_RUNNING)
		sched_cpus__end_slice(m, &m->cpus[life->open.cpu], m->now);
}

void sched_states__rename(struct sched_model *m, const struct sched_event *e)
{
	struct sched_life *life = sched_lives__find(m, e->tid);

	if (!life || life->t.dead)
		return;
	if (life->open.state == SCHED_RUNNING && *life->t.comm && e->tid == e->ctx.tid)
		split(m, life);
	sched_lives__name(m, life, &e->name);
}

/* A thread that has had no event yet has been in this state from the start. */
static struct sched_life *add_dumped(struct sched_model *m, int tid, const struct sched_dump *dump)
{
	struct sched_life *life = sched_lives__add(m, tid, m->start);

	if (!life)
		return NULL;
	life->open.cpu = dump->cpu;
	sched_lives__skip_gaps(m, life, dump->cpu, SCHED_CAUSE_OTHER);

	if (dump->sleep.state != 'R') {
		fall_asleep(life, &dump->sleep);
		life->fresh = false;
	} else if (m->cpus[dump->cpu].known) {
		enqueue(life, dump->cpu);
		life->may_wake = true;
		life->fresh = false;
	} else {
		/* Running or runnable: the first event of its CPU will tell. */
		life->ready = true;
	}
	return life;
}

void sched_states__dump(struct sched_model *m, const struct sched_event *e)
{
	const struct sched_dump *dump = &e->dump;
	struct sched_life *life;

	m->cov->dump_seen = true;
	m->dumper = e->ctx.tid;
	/* A task that is being reaped has no ids left. */
	if (!e->tid || !dump->pid || m->cov->scope.some_tasks ||
	    dump->sleep.state == 'X' || dump->sleep.state == 'Z')
		return;

	life = sched_lives__find(m, e->tid) ?: add_dumped(m, e->tid, dump);
	if (!life || life->t.dead)
		return;
	life->t.pid = dump->pid;
	if (dump->cgroup)
		life->t.cgroup = sched_bandwidth__cgroup(m, dump->cgroup);
	sched_lives__name(m, life, &e->name);
}

/* An event of its own tells where a thread sleeps, or has just slept. */
void sched_states__blocked(struct sched_model *m, const struct sched_event *e)
{
	struct sched_life *life = sched_lives__find(m, e->tid);
	struct sched_interval *iv;
	enum sched_cause known;

	if (!life)
		return;
	iv = life->open.state != SCHED_BLOCKED && life->held ? &life->held->iv[life->held->nr - 1] :
							       &life->open;
	if (iv->state != SCHED_BLOCKED || iv->func)
		return;

	known = iv->cause;
	describe_sleep(iv, iv->uninterruptible ? 'D' : 'S', &e->sleep);
	iv->cause = iv->cause ?: known;
}

/* Report all open intervals up to now, and go on. */
void sched_states__flush(struct sched_model *m)
{
	struct sched_thread *t;

	sched_recording__for_each_thread(m->rec, t) {
		struct sched_life *life = sched_life__of(t);

		if (t->dead || life->fresh || (t->exiting && life->open.state == SCHED_UNKNOWN)) {
			life->open.start = m->now;
			continue;
		}
		if (life->open.state != SCHED_RUNNING)
			sched_lives__skip_gaps(m, life, -1, SCHED_CAUSE_OTHER);
		split(m, life);
		sched_lives__release(m, life);
		sched_lives__find_process(m, life);
	}
}

/* Had it stayed on that CPU's queue, the CPU would not be idle, but for a quota. */
static bool still_queued(const struct sched_model *m, const struct sched_life *life)
{
	int cpu = life->open.cpu;

	if (m->cov->scope.switches_only)
		return true;
	if (m->cov->scope.some_tasks || cpu < 0 || queued_on_broken_cpu(m, life))
		return false;
	return m->cpus[cpu].curr || sched_life__may_be_throttled(m, life, cpu, life->open.start);
}

/* Report the intervals that are still open. */
void sched_states__finish(struct sched_model *m)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_thread *t;

	m->cov->dump_cut = m->dumper;

	sched_recording__for_each_thread(m->rec, t) {
		struct sched_life *life = sched_life__of(t);

		/* A task's own events stop before its last switch. */
		if (life->open.state == SCHED_RUNNING && t->exiting &&
		    (scope->some_tasks || scope->switches_only))
			sched_cpus__forget(m, &m->cpus[life->open.cpu], SCHED_DOUBT_EDGE);

		if (life->open.state == SCHED_RUNNABLE && is_whole(m, life) &&
		    !still_queued(m, life))
			sched_life__doubt(life, SCHED_DOUBT_EDGE);
	}

	for (int cpu = 0; cpu < m->nr_cpus; cpu++) {
		struct sched_cpu *c = &m->cpus[cpu];

		if (c->curr || !scope->some_tasks)
			sched_cpus__end_slice(m, c, m->now);
	}

	sched_recording__for_each_thread(m->rec, t) {
		if (!t->dead)
			retire(m, sched_life__of(t), -1);
	}
}
