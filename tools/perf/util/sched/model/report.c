// SPDX-License-Identifier: GPL-2.0
/* Complete an interval that has ended, and tell the listeners once nothing more can be learnt. */
#include <errno.h>
#include <stdlib.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "legs.h"
#include "lock-clues.h"
#include "report.h"

/* Whether an object is worth keeping is only known with the length of its wait. */
static const struct sched_object noted;

void sched_report__note_object(struct sched_model *m, struct sched_task *task, const char *name)
{
	if (!name)
		return;
	if (!task->object_name || strcmp(task->object_name, name)) {
		free(task->object_name);
		task->object_name = strdup(name);
	}
	task->open.object = task->object_name ? &noted : NULL;
	if (!task->object_name)
		m->err = -ENOMEM;
}

static void set_object(struct sched_model *m, struct sched_interval *iv,
		       const struct sched_object *object)
{
	iv->object = object;
	if (!object)
		m->err = -ENOMEM;
}

static void tell(struct sched_model *m, const struct sched_interval *iv)
{
	if (!m->err && m->rec->keep)
		m->err = sched_store__add(&m->rec->store, iv);
	if (!m->err)
		m->err = sched_listeners__tell(m->rec->listeners, iv);
}

/* Hand over the intervals that were held back, if there are any. */
void sched_report__release(struct sched_model *m, struct sched_task *task)
{
	for (size_t i = 0; task->held && i < task->held->nr; i++) {
		tell(m, &task->held->iv[i]);
		free((void *)task->held->iv[i].legs);
	}
	zfree(&task->held);
}

static void hold(struct sched_model *m, struct sched_task *task, const struct sched_interval *iv)
{
	struct sched_leg *legs = iv->nr_legs ? memdup(iv->legs, iv->nr_legs * sizeof(*legs)) : NULL;

	task->held = task->held ?: zalloc(sizeof(*task->held));
	if (!task->held || (iv->nr_legs && !legs)) {
		free(legs);
		m->err = -ENOMEM;
		return;
	}
	task->held->iv[task->held->nr] = *iv;
	task->held->iv[task->held->nr++].legs = legs;
}

/* A timer ended a sleep whose start was not seen, so it may have been any wait's timeout. */
static bool is_bare_timeout(const struct sched_interval *iv)
{
	return iv->state == SCHED_BLOCKED && iv->cause == SCHED_CAUSE_TIMER && iv->cut && !iv->func;
}

/* Is @task asleep on @lock? */
static bool waits_for(struct sched_model *m, struct sched_task *task,
		      const struct sched_lock_use *lock)
{
	struct sched_lock_key key = { .address = task->open.futex.address, .pid = task->t.pid };

	return task->open.state == SCHED_BLOCKED &&
	       sched_lock_uses__find(&m->rec->locks, &key) == lock;
}

/* A timeout or a signal ends a wait for a lock, and releases nothing. */
static void find_lock(struct sched_model *m, struct sched_task *task,
		      struct sched_interval *iv)
{
	bool released = iv->waker.comm && iv->waker.tid > 0 && !iv->signalled;
	struct sched_task *other = released ? sched_task__find(m, iv->waker.tid) : NULL;
	const struct sched_lock_use *lock = NULL;

	if (iv->cause != SCHED_CAUSE_FLOCK)
		lock = sched_lock_uses__add(&m->rec->locks, iv, &task->locks,
					    other ? &other->locks : NULL, &m->err);
	if (lock)
		set_object(m, iv,
			   sched_objects__lock(&m->rec->objects, lock, sched_interval__ns(iv)));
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
	other = lock && lock->nr_handed && !lock->runtime ? sched_task__find(m, lock->handed_to) :
							    NULL;
	if (other && other != task && !other->t.dead && !waits_for(m, other, lock))
		iv->waker = sched_task__who(other);
}

/* A thread that goes straight back to a condition has come from there. */
void sched_report__sleeps_again(struct sched_model *m, struct sched_task *task)
{
	const struct sched_interval *next = &task->open;
	struct sched_interval *first = task->held->iv;

	/* It has to take the condition's mutex in between. */
	if (next->uninterruptible ||
	    (next->futex.address && sched_futex__may_be_lock(next->futex.op, next->futex.val)))
		return;

	if (is_bare_timeout(first) && next->cause == SCHED_CAUSE_FUTEX) {
		first->cause = next->cause;
		first->func = next->func;
		first->syscall = next->syscall;
		first->futex = next->futex;
		find_lock(m, task, first);
	}
	sched_report__release(m, task);
}

void sched_report__interval(struct sched_model *m, struct sched_interval *iv)
{
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_task *task = sched_task__of(iv->thread);

	if (iv->end <= iv->start)
		return;
	if (task->held &&
	    (task->held->nr == ARRAY_SIZE(task->held->iv) || !is_bare_timeout(task->held->iv)))
		sched_report__release(m, task);

	/* A task that was not recorded shows only where it meets one that was. */
	if (!task->t.traced || task->left_out) {
		iv->state = SCHED_UNKNOWN;
		iv->doubt = SCHED_DOUBT_SCOPE;
	}
	iv->comm = task->t.comm;
	iv->cgroup = task->t.cgroup;
	iv->nr_legs = 0;
	if (iv->state != SCHED_BLOCKED)
		memset(&iv->asleep, 0, sizeof(iv->asleep));

	if (iv->object == &noted)
		set_object(m, iv, sched_objects__named(&m->rec->objects, task->object_name,
						       sched_interval__ns(iv)));

	if (iv->state == SCHED_UNKNOWN) {
		if ((scope->some_tasks || scope->some_cpus) && iv->doubt != SCHED_DOUBT_LOST)
			iv->doubt = SCHED_DOUBT_SCOPE;
		iv->waker = (struct sched_who){};
		iv->waker_kind = SCHED_WAKER_THREAD;
		iv->expired = 0;
	} else if (iv->state == SCHED_RUNNABLE) {
		sched_legs__attach(m, task, iv);
	} else if (iv->state == SCHED_BLOCKED && sched_cause__is_lock(iv->cause)) {
		find_lock(m, task, iv);
	}

	/* Android's sched_blocked_reason comes after the wakeup. */
	if (task->held || is_bare_timeout(iv) ||
	    (iv->state == SCHED_BLOCKED && iv->uninterruptible && !iv->func))
		hold(m, task, iv);
	else
		tell(m, iv);
}
