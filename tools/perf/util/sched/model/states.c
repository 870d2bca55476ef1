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
#include "bandwidth.h"
#include "cpus.h"
#include "legs.h"
#include "report.h"
#include "states.h"
#include "tasks.h"

/* How long a wakeup may precede the switch that puts its target to sleep. */
#define MAX_EARLY	(10 * NSEC_PER_MSEC)
/* How long a wakeup may take to choose a CPU. */
#define MAX_PLACING	NSEC_PER_MSEC

#define KTHREADD_TID	2

static bool is_whole(const struct sched_model *m, const struct sched_task *task)
{
	return sched_coverage__whole_since(m->cov, task->open.start);
}

static bool queued_on_broken_cpu(const struct sched_model *m, const struct sched_task *task)
{
	return task->open.cpu >= 0 && m->cpus[task->open.cpu].broken > task->open.start;
}

static void fall_asleep(struct sched_model *m, struct sched_task *task,
			const struct sched_sleep *sleep)
{
	task->open.state = SCHED_BLOCKED;
	sched_interval__sleep(&task->open, sleep->state, sleep);
	sched_report__note_object(m, task, sleep->object);
}

static void enqueue(struct sched_task *task, int cpu)
{
	task->open.state = SCHED_RUNNABLE;
	task->open.cpu = cpu;
	task->queue = cpu;
	task->placing = false;
}

static void switch_out(struct sched_model *m, struct sched_task *task,
		       const struct sched_sleep *sleep)
{
	bool runnable = sleep->preempted || sleep->state == 'R';

	task->rank = sleep->rank;
	if (runnable && m->throttled && !task->rank)
		sched_bandwidth__preempted(m, task, task->open.cpu);

	if (!runnable && task->t.key == m->dumper)
		m->dumper = 0;

	task->t.traced = true;
	sched_cpus__stop(m, task, m->now);
	task->may_wake = sleep->preempted;
	task->open.cut = false;

	if (runnable) {
		enqueue(task, task->open.cpu);
		task->open.frames = sleep->frames;
		task->waker.comm = NULL;
		if (!sleep->preempted)
			task->early = 0;
	} else if (sleep->state == 'X' || sleep->state == 'Z') {
		task->t.exiting = true;
		sched_task__died(m, task);
	} else {
		fall_asleep(m, task, sleep);
		if (task->held)
			sched_report__sleeps_again(m, task);
		if (m->now - task->early > MAX_EARLY)
			task->early = 0;
	}
}

/*
 * A thread gets another CPU than the one that it was known to wait for, and
 * moves were not recorded. If that CPU has been idle since the wakeup, the wakeup
 * put it there. Otherwise it may have waited anywhere, and nobody is blamed.
 */
static void find_queue(const struct sched_model *m, struct sched_task *task, int cpu, bool idle)
{
	task->queue = task->placing && idle && m->cpus[cpu].idled <= task->open.start ? cpu : -1;
}

/*
 * A thread that has had no wakeup since a gap has been waiting since then. But a CPU
 * does not idle beside such a thread: then its wakeup is missing too, and came later.
 */
static bool may_have_waited(const struct sched_model *m, const struct sched_task *task, int cpu,
			    bool idle)
{
	return m->cov->scope.wakeups && !m->cov->scope.some_tasks &&
	       ((!idle && m->cpus[cpu].idled <= task->open.start) ||
		sched_throttles__since(&m->cpus[cpu].throttles, task->open.start));
}

/* @idle: @cpu is known to have been idle until now. */
static void switch_in(struct sched_model *m, struct sched_task *task, int cpu, bool idle)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_interval *iv = &task->open;
	/* A wakeup can still be under way after a preemption. */
	u64 early = iv->state == SCHED_RUNNABLE ? task->early : 0;
	bool woken = false;

	if (iv->state == SCHED_RUNNING)
		sched_cpus__leave(m, task);

	/* No second wakeup came, so the early one was meant for this sleep. */
	if (iv->state == SCHED_BLOCKED && task->early && is_whole(m, task) && !scope->some_cpus) {
		iv->state = SCHED_RUNNABLE;
		task->queue = cpu;
	}

	if (sched_task__skip_gaps(m, task, cpu, SCHED_CAUSE_OTHER)) {
		if (may_have_waited(m, task, cpu, idle))
			enqueue(task, cpu);
	} else if (task->fresh && task->ready) {
		if (scope->wakeups && !scope->some_tasks)
			enqueue(task, iv->cpu);
	} else if (scope->switches_only) {
		if (task->fresh && task->t.born)
			enqueue(task, -1);
	} else if (iv->state == SCHED_BLOCKED) {
		task->unwoken = iv->start;
		iv->start = m->now;
	} else if (iv->state == SCHED_RUNNABLE) {
		if (queued_on_broken_cpu(m, task) || m->cpus[cpu].broken > iv->start)
			sched_task__doubt(task, SCHED_DOUBT_SWITCH);
		else
			woken = task->waker.comm;
		if (task->queue != cpu && !scope->migrations)
			find_queue(m, task, cpu, idle);
	}

	iv->cpu = cpu;
	/* Who has the CPU now tells whether a quota still holds it back. */
	m->tracks[cpu].curr = &task->t;
	m->tracks[cpu].since = m->now;
	sched_task__end(m, task);
	sched_cpus__start(m, task, cpu);
	task->early = early;

	if (woken) {
		iv->waker = task->waker;
		iv->waker_kind = task->waker_kind;
		iv->woken = task->woken;
		iv->woken_on = task->woken_on;
	}
	task->waker.comm = NULL;
}

static void took_switch(struct sched_model *m, int cpu)
{
	struct sched_cpu *c = &m->cpus[cpu];

	/* Events are turned on and off one by one, so switches may be missing at the edges. */
	m->cov->breaks += c->mismatch;
	c->mismatch = false;
	c->switched = true;
	c->latest_switch = m->now;
	c->moved = 0;
	c->last = m->now;
	m->tracks[cpu].known = true;
	m->tracks[cpu].since = m->now;
}

void sched_states__switch(struct sched_model *m, struct sched_task *curr,
			  const struct sched_event *e)
{
	struct sched_task *next = e->tid ? sched_task__get(m, e->tid) : NULL;
	struct sched_cpu *c = &m->cpus[e->ctx.cpu];
	u8 rank = next ? e->sleep.next_rank : 0;

	if (curr && !m->cov->scope.migrations && e->sleep.state == 'R')
		curr->roams |= sched_name__moves_threads(&e->name);
	if (curr)
		switch_out(m, curr, &e->sleep);
	else
		sched_cpus__end_turn(m, e->ctx.cpu, m->now);

	if (next && !next->t.dead) {
		/* It may have been lent a priority while it waited. */
		next->rank = next->has_run ? min(next->rank, rank) : rank;
		sched_task__name(m, next, &e->name);
		switch_in(m, next, e->ctx.cpu, !curr);
	} else {
		c->idled = m->now;
	}

	/* The stopper outranks all, though it has the priority of a real-time thread. */
	if (rank && sched_name__moves_threads(&e->name))
		rank = SCHED_RANK_DEADLINE;
	if (sched_ranks__switch(&c->ranks, m->now, rank, !next))
		m->err = -ENOMEM;
	if (c->ranks.nr > 2 * c->ranks.nr_kept + sched_model__trim_every(m))
		sched_ranks__trim(&c->ranks, sched_bandwidth__oldest_wait(m));
	took_switch(m, e->ctx.cpu);
}

/* Half a switch, which does not say who comes next. */
void sched_states__switch_out(struct sched_model *m, struct sched_task *curr,
			      const struct sched_event *e)
{
	if (curr)
		switch_out(m, curr, &e->sleep);
	else
		sched_cpus__end_turn(m, e->ctx.cpu, m->now);
	m->tracks[e->ctx.cpu].known = false;
}

/* The other half. Returns the thread that got the CPU, or NULL. */
struct sched_task *sched_states__switch_in(struct sched_model *m, const struct sched_event *e)
{
	struct sched_task *task = e->ctx.tid ? sched_task__get(m, e->ctx.tid) : NULL;
	const struct sched_thread *prev = m->tracks[e->ctx.cpu].curr;

	sched_model__use_cpu(m, e->ctx.cpu);
	/* A thread's events end with its exit, before its last switch. */
	sched_cpus__forget(m, e->ctx.cpu,
			   prev && prev->exiting ? SCHED_DOUBT_EDGE : SCHED_DOUBT_SWITCH);
	if (task) {
		task->t.traced = true;
		switch_in(m, task, e->ctx.cpu, /*idle=*/false);
	}
	took_switch(m, e->ctx.cpu);
	return task;
}

/* The end of a thread whose last switch was not seen, or of the recording. */
static void retire(struct sched_model *m, struct sched_task *task, int cpu)
{
	if (task->open.state == SCHED_RUNNING) {
		sched_cpus__stop(m, task, m->now);
	} else if (!task->t.exiting || task->open.state != SCHED_UNKNOWN) {
		sched_task__skip_gaps(m, task, cpu, SCHED_CAUSE_OTHER);
		sched_task__cut(m, task, m->now);
	}
	sched_task__died(m, task);
}

static void inherit(struct sched_model *m, struct sched_task *task, struct sched_task *parent)
{
	struct sched_thread *t = &task->t;

	/* Others that a kernel thread forks go on to run a program. */
	t->kthread = parent->t.kthread && parent->t.tid == KTHREADD_TID;
	t->command = parent->t.command;
	t->traced = true;
	t->parent = sched_task__lasting(m, parent);
	t->cgroup = parent->t.cgroup;
	t->comm = parent->t.comm;
	memcpy(t->raw, parent->t.raw, sizeof(t->raw));
}

/* Returns the new thread, or NULL after an error. */
struct sched_task *sched_states__fork(struct sched_model *m, struct sched_task *curr,
				      const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);

	/* Up to three events announce one birth, and a task's own events repeat the last. */
	if (task && task->t.born && !task->t.dead &&
	    (task->fresh || (m->cov->scope.some_tasks && !task->has_run))) {
		sched_task__maybe_name(m, task, &e->name);
		return task;
	}

	if (task && !task->t.dead) {
		if (task->open.state == SCHED_RUNNING)
			sched_cpus__leave(m, task);
		else if (task->open.state != SCHED_UNKNOWN && is_whole(m, task))
			sched_task__doubt(task, SCHED_DOUBT_SWITCH);
		retire(m, task, -1);
	}

	task = sched_task__add(m, e->tid, m->now);
	if (!task)
		return NULL;
	task->t.born = true;
	task->t.birth = m->now;
	task->open.doubt = SCHED_DOUBT_WAKEUP;
	if (curr)
		inherit(m, task, curr);
	sched_task__maybe_name(m, task, &e->name);
	return task;
}

static void note_waker(struct sched_model *m, struct sched_task *task, struct sched_task *curr,
		       const struct sched_event *e)
{
	task->waker_kind = e->wakeup.waker;
	task->woken = m->now;
	task->woken_on = e->ctx.cpu;

	if (e->wakeup.unknown_waker) {
		task->waker = (struct sched_who){};
		task->waker_kind = SCHED_WAKER_THREAD;
	} else if (!e->ctx.tid || e->wakeup.waker != SCHED_WAKER_THREAD) {
		task->waker = (struct sched_who){ .comm = sched_interrupt };
		task->waker_kind = e->wakeup.waker ?: SCHED_WAKER_IRQ;
	} else {
		task->waker = curr ? sched_task__who(curr) : (struct sched_who){};
	}
}

/* A journal's thread that comes straight from a disk passes on what that has done. */
static void note_object(struct sched_model *m, struct sched_task *task, struct sched_task *curr,
			const struct sched_wakeup *wakeup)
{
	bool passed_on = curr && curr->t.kthread && curr->disk && task->waker.tid > 0;
	u32 device = wakeup->device ?: passed_on ? curr->disk : 0;
	struct sched_interval *iv = &task->open;

	task->disk = 0;
	if (!wakeup->device)
		sched_report__note_object(m, task, wakeup->object);
	if (!device || iv->state != SCHED_BLOCKED || iv->cause != SCHED_CAUSE_DISK)
		return;

	iv->device = device;
	if (iv->object)
		return;
	sched_report__note_object(m, task, wakeup->device ? wakeup->object : curr->object_name);
	task->disk = device;
}

/* Whether a thread that is runnable already can be woken with no switch missing. */
static bool harmless_wakeup(const struct sched_model *m, const struct sched_task *task)
{
	const struct sched_interval *iv = &task->open;

	if (!is_whole(m, task) || m->cov->scope.some_cpus)
		return false;
	/* The event is recorded once for the waker, and once for its target. */
	if (m->cov->scope.some_tasks)
		return true;
	return task->may_wake &&
	       (m->cpus[iv->cpu].idled <= iv->start ||
		sched_task__may_be_throttled(m, task, iv->cpu, iv->start));
}

static void wake_running(struct sched_model *m, struct sched_task *task, struct sched_task *curr,
			 const struct sched_event *e)
{
	/* Only another CPU can race with a switch, or have a slower clock. */
	if (task->open.cpu == e->ctx.cpu)
		return;

	note_waker(m, task, curr, e);
	if (task->unwoken && m->now - task->open.start <= SCHED_MAX_SKEW) {
		sched_task__settle(m, task, &e->wakeup);
		task->waker.comm = NULL;
	} else {
		task->early = m->now;
	}
}

void sched_states__wakeup(struct sched_model *m, struct sched_task *curr,
			  const struct sched_event *e)
{
	const struct sched_wakeup *wakeup = &e->wakeup;
	struct sched_interval *iv;
	struct sched_task *task;

	task = wakeup->new_thread ? sched_states__fork(m, curr, e) : sched_task__get(m, e->tid);
	if (!task)
		return;
	sched_task__name(m, task, &e->name);
	iv = &task->open;
	if (iv->cpu < 0)
		iv->cpu = wakeup->target_cpu;

	if (iv->state == SCHED_RUNNING) {
		wake_running(m, task, curr, e);
		return;
	}
	if (iv->state == SCHED_RUNNABLE && harmless_wakeup(m, task)) {
		if (task->may_wake && iv->cpu != e->ctx.cpu)
			task->early = m->now;
		task->may_wake = false;
		return;
	}

	if (wakeup->new_thread) {
		iv->start = m->now;
	} else if (sched_task__skip_gaps(m, task, wakeup->target_cpu, wakeup->clue.cause) ||
		   (task->fresh && !task->t.born && !task->ready)) {
		/* It fell asleep unseen, so only the wakeup can tell why. */
		fall_asleep(m, task, &(struct sched_sleep){ .state = 'S' });
	} else if (iv->state == SCHED_RUNNABLE) {
		sched_task__doubt(task, SCHED_DOUBT_SWITCH);
	}

	note_waker(m, task, curr, e);
	sched_task__woken(task, iv, wakeup);
	note_object(m, task, curr, wakeup);
	if (wakeup->late && iv->state == SCHED_BLOCKED && iv->cause != SCHED_CAUSE_IDLE) {
		iv->expired = m->now - min(wakeup->late, m->now - iv->start);
		iv->timer_cpu = e->ctx.cpu;
	}
	sched_task__end(m, task);

	iv->cut = false;
	enqueue(task, wakeup->target_cpu);
	task->placing = !wakeup->new_thread && !wakeup->complete;
	task->may_wake = false;
	task->early = 0;
}

void sched_states__migrate(struct sched_model *m, struct sched_task *curr __maybe_unused,
			   const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);
	int cpu = e->migrate.to_cpu;

	if (!task || task->t.dead || task->open.state == SCHED_RUNNING)
		return;

	/* With no wakeup since a gap, it has been in that queue. sched_wakeup may yet come. */
	if (!is_whole(m, task) && m->cov->scope.wakers && !m->cov->scope.some_tasks) {
		int from = e->migrate.from_cpu;

		sched_task__skip_gaps(m, task, from, SCHED_CAUSE_OTHER);
		if (may_have_waited(m, task, from, sched_cpus__runs(m, from, 0)))
			enqueue(task, from);
		task->waker.comm = NULL;
	}
	if (task->open.state != SCHED_RUNNABLE)
		return;
	task->roams |= task->has_run;

	/* If this is its wakeup choosing a CPU, it has not waited for the other. */
	if (task->placing && e->ctx.cpu == task->woken_on &&
	    m->tracks[e->ctx.cpu].since <= task->woken && m->now - task->woken <= MAX_PLACING)
		task->queue = cpu;
	else
		sched_legs__move(m, task, cpu);
	task->open.cpu = cpu;
	task->placing = false;
}

/* Report the open interval so far, and keep it open. */
void sched_states__split(struct sched_model *m, struct sched_task *task)
{
	enum sched_state state = task->open.state;

	if (task->unwoken)
		sched_task__settle(m, task, NULL);
	sched_task__cut(m, task, m->now);
	task->open.state = state;
	if (state == SCHED_RUNNING)
		sched_cpus__end_turn(m, task->open.cpu, m->now);
}

/* A CPU's interrupts, unless all are kept. */
#define MAX_INTERRUPTS	8192

void sched_states__interrupt(struct sched_model *m, struct sched_task *curr,
			     const struct sched_event *e)
{
	struct sched_interrupts *log = &m->tracks[e->ctx.cpu].interrupts;
	struct sched_cpu *c = &m->cpus[e->ctx.cpu];
	struct sched_interrupt irq = e->interrupt;

	if (irq.taker == SCHED_TAKER_STEAL)
		irq.name = sched_steal;

	/* Steal is told at a tick, and may reach back to intervals that have been reported. */
	if (sched_interrupts__place(log, irq, c->latest_switch) ||
	    (curr && sched_ranks__see(&c->ranks, m->now, irq.rank)))
		m->err = -ENOMEM;
	if (m->rec->keep || log->nr < MAX_INTERRUPTS)
		return;

	/* The thread that runs gets its share first. */
	if (curr && curr->open.start < log->list[log->nr / 2].end)
		sched_states__split(m, curr);
	if (curr)
		sched_report__release(m, curr);
	sched_interrupts__forget_half(log);
}

void sched_states__rename(struct sched_model *m, struct sched_task *curr __maybe_unused,
			  const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);

	if (!task || task->t.dead)
		return;
	if (task->open.state == SCHED_RUNNING && *task->t.comm && e->tid == e->ctx.tid)
		sched_states__split(m, task);
	sched_task__name(m, task, &e->name);
}

/* A thread that has had no event yet has been in this state from the start. */
struct sched_task *sched_states__add_dumped(struct sched_model *m, int tid,
					    const struct sched_dump *dump)
{
	struct sched_task *task = sched_task__add(m, tid, m->start);

	if (!task)
		return NULL;
	task->open.cpu = dump->cpu;
	sched_task__skip_gaps(m, task, dump->cpu, SCHED_CAUSE_OTHER);

	if (dump->sleep.state != 'R') {
		fall_asleep(m, task, &dump->sleep);
		task->fresh = false;
	} else if (m->tracks[dump->cpu].known) {
		enqueue(task, dump->cpu);
		task->may_wake = true;
		task->fresh = false;
	} else {
		/* Running or runnable: the first event of its CPU will tell. */
		task->ready = true;
	}
	return task;
}

void sched_states__dump(struct sched_model *m, struct sched_task *curr __maybe_unused,
			const struct sched_event *e)
{
	const struct sched_dump *dump = &e->dump;
	struct sched_task *task;

	m->cov->dump_seen = true;
	m->dumper = e->ctx.tid;
	/* A task that is being reaped has no ids left. */
	if (!e->tid || !dump->pid || m->cov->scope.some_tasks ||
	    dump->sleep.state == 'X' || dump->sleep.state == 'Z')
		return;

	task = sched_task__find(m, e->tid) ?: sched_states__add_dumped(m, e->tid, dump);
	if (!task || task->t.dead)
		return;
	task->t.pid = dump->pid;
	if (dump->cgroup)
		task->t.cgroup = sched_bandwidth__cgroup(m, dump->cgroup);
	sched_task__name(m, task, &e->name);
}

/* An event of its own tells where a thread sleeps, or has just slept. */
void sched_states__blocked(struct sched_model *m, struct sched_task *curr __maybe_unused,
			   const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);
	struct sched_interval *iv;
	enum sched_cause known;

	if (!task)
		return;
	iv = task->open.state != SCHED_BLOCKED && task->held ? &task->held->iv[task->held->nr - 1] :
							       &task->open;
	if (iv->state != SCHED_BLOCKED || iv->func)
		return;

	known = iv->cause;
	sched_interval__sleep(iv, iv->uninterruptible ? 'D' : 'S', &e->sleep);
	iv->cause = iv->cause ?: known;
}

/* Report all open intervals up to now, and go on. */
void sched_states__flush(struct sched_model *m)
{
	struct sched_thread *t;

	sched_recording__for_each_thread(m->rec, t) {
		struct sched_task *task = sched_task__of(t);

		if (t->dead || task->fresh || (t->exiting && task->open.state == SCHED_UNKNOWN)) {
			task->open.start = m->now;
			continue;
		}
		if (task->open.state != SCHED_RUNNING)
			sched_task__skip_gaps(m, task, -1, SCHED_CAUSE_OTHER);
		sched_states__split(m, task);
		sched_report__release(m, task);
		sched_task__find_process(m, task);
	}
}

/* Had it stayed on that CPU's queue, the CPU would not be idle, but for a quota. */
static bool still_queued(const struct sched_model *m, const struct sched_task *task)
{
	int cpu = task->open.cpu;

	if (m->cov->scope.switches_only)
		return true;
	if (m->cov->scope.some_tasks || cpu < 0 || queued_on_broken_cpu(m, task))
		return false;
	return m->tracks[cpu].curr || sched_task__may_be_throttled(m, task, cpu, task->open.start);
}

/* Report the intervals that are still open. */
void sched_states__finish(struct sched_model *m)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_thread *t;

	m->cov->dump_cut = m->dumper;

	sched_recording__for_each_thread(m->rec, t) {
		struct sched_task *task = sched_task__of(t);

		/* A task's own events stop before its last switch. */
		if (task->open.state == SCHED_RUNNING && t->exiting &&
		    (scope->some_tasks || scope->switches_only))
			sched_cpus__forget(m, task->open.cpu, SCHED_DOUBT_EDGE);

		if (task->open.state == SCHED_RUNNABLE && is_whole(m, task) &&
		    !still_queued(m, task))
			sched_task__doubt(task, SCHED_DOUBT_EDGE);
	}

	for (int cpu = 0; cpu < m->rec->store.nr_cpus; cpu++) {
		if (m->tracks[cpu].curr || !scope->some_tasks)
			sched_cpus__end_turn(m, cpu, m->now);
	}

	sched_recording__for_each_thread(m->rec, t) {
		if (!t->dead)
			retire(m, sched_task__of(t), -1);
	}
}
