// SPDX-License-Identifier: GPL-2.0
/* Keep each thread's open interval and report it, from its first event until it is freed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "lock-clues.h"
#include "model.h"

/* A thread that had no event for this long between two gaps was not waiting for a CPU. */
#define LONG_SILENCE	NSEC_PER_SEC
/* Each thread is followed between this many gaps at a time, so that the cost stays linear. */
#define MAX_GAPS	256

static void begin(struct sched_life *life, u64 start)
{
	life->fresh = true;
	life->open = (struct sched_interval){
		.thread = &life->t, .start = start, .cpu = -1, .cut = true
	};
	life->queue = -1;
	INIT_LIST_HEAD(&life->grave);
}

static void set_name(struct sched_model *m, struct sched_life *life, const char *name, size_t len)
{
	if (sched_threads__rename(&m->rec->threads, &life->t, name, len))
		m->err = -ENOMEM;
}

void sched_lives__rename(struct sched_model *m, struct sched_life *life,
			 const struct sched_name *name)
{
	if (!name->longer)
		set_name(m, life, name->text, sizeof(name->text));
	else if (strcmp(name->longer, life->t.comm))
		set_name(m, life, name->longer, strlen(name->longer));
}

/* A new holder of @tid, of which nothing is known since @start. NULL after an error. */
struct sched_life *sched_lives__add(struct sched_model *m, int tid, u64 start)
{
	struct sched_life *life = sched_life__of(sched_threads__add(&m->rec->threads, tid));
	struct sched_task_info info;

	if (!life) {
		m->err = -ENOMEM;
		return NULL;
	}
	begin(life, start);
	life->t.traced = !m->cov->scope.some_tasks || m->cov->scope.ftrace;

	if (sched_source__task(&m->rec->src, tid, &info)) {
		life->t.pid = info.pid ?: -1;
		life->t.kthread |= info.kthread;
		life->t.command = info.command;
		life->t.elder = info.elder;
		life->left_out = info.left_out;
		set_name(m, life, info.comm, strlen(info.comm));
	}
	/* These ids may be those of a container, where 2 is not kthreadd. */
	if (m->cov->scope.switches_only && m->cov->scope.some_tasks)
		life->t.kthread = false;
	return life;
}

/* @old has called exec, and goes on with its leader's id. */
struct sched_life *sched_lives__take_over(struct sched_model *m, struct sched_life *old)
{
	struct sched_life *life;

	life = sched_life__of(sched_threads__take_over(&m->rec->threads, &old->t));
	if (!life) {
		m->err = -ENOMEM;
		return NULL;
	}
	begin(life, m->now);
	life->t.parent = sched_life__lasting(m, old);
	life->t.birth = m->now;
	sched_lives__bury(m, old);
	return life;
}

static void dig_up(struct sched_model *m, struct sched_life *life)
{
	m->nr_graves -= !list_empty(&life->grave);
	list_del_init(&life->grave);
}

/* An event speaks of @tid, whose latest holder @life is dead or NULL. */
struct sched_life *sched_lives__revive(struct sched_model *m, struct sched_life *life, int tid)
{
	const struct sched_coverage *cov = m->cov;
	const struct sched_gap *gap = cov->nr_gaps ? &cov->gaps[cov->nr_gaps - 1] : NULL;

	if (!life) {
		life = sched_lives__add(m, tid, m->start);
		if (!life || life->t.elder)
			return life;

		/* Its birth may be among what is missing. */
		if (cov->scope.some_cpus)
			life->open.start = m->now;
		else if (gap)
			life->open.start = max(min(gap->to, m->now), m->start);
		return life;
	}
	if (cov->scope.some_cpus || !sched_coverage__whole_since(cov, life->open.start))
		return sched_lives__add(m, tid, m->now);

	/* No birth can have been lost. A zombie may sleep before its last switch. */
	life->t.dead = false;
	dig_up(m, life);
	sched_life__doubt(life, SCHED_DOUBT_WAKEUP);
	return life;
}

/* Hand over the intervals that were held back, if there are any. */
void sched_lives__release(struct sched_model *m, struct sched_life *life)
{
	for (size_t i = 0; life->held && i < life->held->nr; i++) {
		if (!m->err)
			m->err = m->rec->interval(&life->held->iv[i], m->rec->arg);
		free((void *)life->held->iv[i].legs);
	}
	zfree(&life->held);
}

static void hold(struct sched_model *m, struct sched_life *life, const struct sched_interval *iv)
{
	struct sched_leg *legs = iv->nr_legs ? memdup(iv->legs, iv->nr_legs * sizeof(*legs)) : NULL;

	life->held = life->held ?: zalloc(sizeof(*life->held));
	if (!life->held || (iv->nr_legs && !legs)) {
		free(legs);
		m->err = -ENOMEM;
		return;
	}
	life->held->iv[life->held->nr] = *iv;
	life->held->iv[life->held->nr++].legs = legs;
}

/* A timer ended a sleep whose start was not seen, so it may have been any wait's timeout. */
static bool is_bare_timeout(const struct sched_interval *iv)
{
	return iv->state == SCHED_BLOCKED && iv->cause == SCHED_CAUSE_TIMER && iv->cut && !iv->func;
}

/* A thread that goes straight back to a condition has come from there. */
void sched_lives__sleeps_again(struct sched_model *m, struct sched_life *life)
{
	const struct sched_interval *next = &life->open;
	struct sched_interval *first = life->held->iv;

	/* It has to take the condition's mutex in between. */
	if (next->uninterruptible ||
	    (next->futex.address && sched_futex__may_be_lock(next->futex.op, next->futex.val)))
		return;

	if (is_bare_timeout(first) && next->cause == SCHED_CAUSE_FUTEX) {
		first->cause = next->cause;
		first->func = next->func;
		first->futex = next->futex;
		sched_lives__find_lock(m, life, first);
	}
	sched_lives__release(m, life);
}

/* Is @life asleep on @lock? */
static bool waits_for(struct sched_model *m, struct sched_life *life,
		      const struct sched_lock_use *lock)
{
	struct sched_lock_key key = { .address = life->open.futex.address, .pid = life->t.pid };

	return life->open.state == SCHED_BLOCKED &&
	       sched_lock_uses__find(&m->rec->locks, &key) == lock;
}

/* A timeout or a signal ends a wait for a lock, and releases nothing. */
void sched_lives__find_lock(struct sched_model *m, struct sched_life *life,
			    struct sched_interval *iv)
{
	bool released = iv->waker.comm && iv->waker.tid > 0 && !iv->signalled;
	struct sched_life *other = released ? sched_lives__find(m, iv->waker.tid) : NULL;
	const struct sched_lock_use *lock = NULL;

	if (iv->cause != SCHED_CAUSE_FLOCK)
		lock = sched_lock_uses__add(&m->rec->locks, iv, &life->locks,
					    other ? &other->locks : NULL, &m->err);
	iv->contended = iv->cause == SCHED_CAUSE_FLOCK ||
			(lock && sched_lock_use__verdict(lock) == SCHED_LOCK_CONTENDED);

	/* An interrupt can well release a kernel lock, as when I/O ends. */
	if (!iv->contended || released || !iv->waker.comm ||
	    (!iv->signalled && iv->waker_kind != SCHED_WAKER_TIMER))
		return;

	iv->waker = (struct sched_who){};
	iv->waker_kind = SCHED_WAKER_THREAD;
	iv->waker_frames = NULL;

	/* Its waiters hand it on, so it is with the last that got it and has not come back. */
	other = lock && lock->nr_handed && !lock->runtime ? sched_lives__find(m, lock->handed_to) :
							    NULL;
	if (other && other != life && !other->t.dead && !waits_for(m, other, lock))
		iv->waker = sched_life__who(m, other);
}

void sched_lives__report(struct sched_model *m, struct sched_interval *iv)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_life *life = sched_life__of(iv->thread);

	if (iv->end <= iv->start)
		return;
	if (life->held &&
	    (life->held->nr == ARRAY_SIZE(life->held->iv) || !is_bare_timeout(life->held->iv)))
		sched_lives__release(m, life);

	/* A task that was not recorded shows only where it meets one that was. */
	if (!life->t.traced || life->left_out) {
		iv->state = SCHED_UNKNOWN;
		iv->doubt = SCHED_DOUBT_SCOPE;
	}
	iv->comm = life->t.comm;
	iv->cgroup = life->t.cgroup;
	iv->nr_legs = 0;
	iv->lock = (struct sched_lock_key){};
	iv->contended = false;

	if (iv->state == SCHED_UNKNOWN) {
		if ((scope->some_tasks || scope->some_cpus) && iv->doubt != SCHED_DOUBT_LOST)
			iv->doubt = SCHED_DOUBT_SCOPE;
		iv->waker = (struct sched_who){};
	} else if (iv->state == SCHED_RUNNABLE) {
		sched_legs__attach(m, life, iv);
	} else if (iv->state == SCHED_BLOCKED && sched_cause__is_lock(iv->cause)) {
		sched_lives__find_lock(m, life, iv);
	}

	/* Android's sched_blocked_reason comes after the wakeup. */
	if (life->held || is_bare_timeout(iv) ||
	    (iv->state == SCHED_BLOCKED && iv->uninterruptible && !iv->func))
		hold(m, life, iv);
	else if (!m->err)
		m->err = m->rec->interval(iv, m->rec->arg);
}

static void close_open(struct sched_model *m, struct sched_life *life, u64 end)
{
	struct sched_interval *iv = &life->open;

	iv->end = max(iv->start, end);
	sched_lives__report(m, iv);
	iv->start = iv->end;
	iv->state = SCHED_UNKNOWN;
	iv->waker = (struct sched_who){};
	iv->waker_kind = SCHED_WAKER_THREAD;
	iv->waker_frames = NULL;
	iv->signalled = false;
	iv->cut = true;
	life->moves.nr = 0;
	life->fresh = false;
}

/* Report the open interval, which an event has ended. What follows is unknown until told. */
void sched_lives__end(struct sched_model *m, struct sched_life *life)
{
	close_open(m, life, m->now);
}

/* Likewise up to @end, though it may go on. */
void sched_lives__cut(struct sched_model *m, struct sched_life *life, u64 end)
{
	life->open.cut = true;
	close_open(m, life, end);
}

/* The sleep @iv of @life has ended by @wakeup, whose waker is in @life. */
void sched_life__woken(const struct sched_life *life, struct sched_interval *iv,
		       const struct sched_wakeup *wakeup)
{
	iv->signalled = sched_cause__is_signal(wakeup->clue.cause);
	iv->cause = sched_cause__of_wait(iv->cause, wakeup->clue.cause);
	iv->waker = life->waker;
	iv->waker_kind = life->waker_kind;
	iv->waker_frames = wakeup->frames;
	iv->waker_futex = wakeup->futex;
}

/*
 * Report the sleep that preceded this run, which had no wakeup when it ended.
 * If that has come @late, its waker is in @life.
 */
void sched_lives__settle(struct sched_model *m, struct sched_life *life,
			 const struct sched_wakeup *late)
{
	struct sched_interval iv = life->open;

	iv.start = life->unwoken;
	iv.end = life->open.start;
	iv.state = late ? SCHED_BLOCKED : SCHED_UNKNOWN;
	iv.doubt = SCHED_DOUBT_WAKEUP;
	iv.cut = false;
	if (late)
		sched_life__woken(life, &iv, late);
	sched_lives__report(m, &iv);
	life->unwoken = 0;
}

/* With only some CPUs recorded: is there no sign that it has been anywhere but on @cpu? */
static bool stayed(const struct sched_model *m, struct sched_life *life, int cpu)
{
	const struct sched_interval *iv = &life->open;

	if (cpu < 0 || life->fresh)
		return false;
	life->roams |= life->has_run && cpu != iv->cpu;
	if (life->roams || cpu != iv->cpu || !sched_coverage__has_cpu(m->cov, cpu))
		return false;

	return iv->state != SCHED_RUNNABLE || m->cpus[cpu].idled <= iv->start ||
	       sched_life__may_be_throttled(m, life, cpu, iv->start);
}

static void forget_sleep(struct sched_interval *iv)
{
	iv->cause = SCHED_CAUSE_OTHER;
	iv->uninterruptible = false;
	iv->func = NULL;
	iv->frames = NULL;
	iv->futex = (struct sched_futex){};
}

static void doubt_until(struct sched_model *m, struct sched_life *life,
			const struct sched_gap *gap)
{
	sched_life__doubt(life, gap->untold ? SCHED_DOUBT_SWITCH : SCHED_DOUBT_LOST);
	sched_lives__cut(m, life, min(gap->to, m->now));
}

static void cross_gaps(struct sched_model *m, struct sched_life *life, bool alive,
		       enum sched_cause cause)
{
	const struct sched_gap *last = &m->cov->gaps[m->cov->nr_gaps - 1];
	struct sched_interval *iv = &life->open;
	const struct sched_gap *gap = sched_coverage__gap_after(m->cov, iv->start);
	bool was_runnable = iv->state == SCHED_RUNNABLE;

	if (iv->state != SCHED_BLOCKED || iv->cause != cause)
		cause = SCHED_CAUSE_OTHER;
	sched_lives__cut(m, life, gap->from);
	forget_sleep(iv);

	if (last - gap > MAX_GAPS)
		gap = last - MAX_GAPS;

	/* Between two gaps it had no event, so it slept or else waited for a CPU throughout. */
	for (; alive && gap < last; gap++) {
		if (!gap[1].calm && (was_runnable || gap[1].from - gap->to < LONG_SILENCE))
			continue;
		doubt_until(m, life, gap);
		iv->state = SCHED_BLOCKED;
		iv->cause = cause;
		sched_lives__cut(m, life, gap[1].from);
	}

	iv->cause = SCHED_CAUSE_OTHER;
	doubt_until(m, life, last);
}

/**
 * sched_lives__skip_gaps - report the part of a time off the CPU that is in doubt
 * @m: the model
 * @life: the thread
 * @cpu: where an event has it now, or -1 if nothing shows that it still lives
 * @cause: what that event says of its sleep
 *
 * Return: whether there was any. What remains open is then unknown, and up to the caller.
 */
bool sched_lives__skip_gaps(struct sched_model *m, struct sched_life *life, int cpu,
			    enum sched_cause cause)
{
	if (m->cov->scope.some_cpus && !stayed(m, life, cpu)) {
		sched_life__doubt(life, SCHED_DOUBT_SCOPE);
		sched_lives__cut(m, life, m->now);
		forget_sleep(&life->open);
		return true;
	}
	if (sched_coverage__whole_since(m->cov, life->open.start))
		return false;

	cross_gaps(m, life, cpu >= 0, cause);
	return true;
}

/* @life has had its last interval. */
void sched_lives__bury(struct sched_model *m, struct sched_life *life)
{
	sched_lives__release(m, life);
	sched_lives__find_process(m, life);
	life->t.dead = true;
	free(life->moves.leg);
	life->moves = (struct sched_legs){};

	if (m->rec->gone) {
		list_add_tail(&life->grave, &m->graves);
		m->nr_graves++;
	}
}

void sched_lives__find_process(struct sched_model *m, struct sched_life *life)
{
	struct sched_thread *t = &life->t;
	const char *name = NULL;

	if (t->pid != t->tid)
		name = sched_source__process_name(&m->rec->src, max(t->pid, 0), t->ns_pid);
	t->process = name ? sched_threads__intern(&m->rec->threads, name, strlen(name)) : t->comm;
	if (!t->process)
		m->err = -ENOMEM;
}

/* Offer the dead threads to be freed, but for the latest @keep. */
void sched_lives__reap(struct sched_model *m, size_t keep)
{
	struct sched_life *life, *next;

	list_for_each_entry_safe(life, next, &m->graves, grave) {
		if (m->err || m->nr_graves <= keep)
			break;
		dig_up(m, life);
		if (m->rec->gone(&life->t, m->rec->arg))
			sched_threads__remove(&m->rec->threads, &life->t);
	}
}

void sched_lives__exit(struct sched_model *m)
{
	struct sched_thread *t;

	sched_recording__for_each_thread(m->rec, t) {
		m->err = m->err ?: -ECANCELED;
		sched_lives__release(m, sched_life__of(t));
		free(sched_life__of(t)->moves.leg);
	}
}
