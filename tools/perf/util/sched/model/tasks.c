// SPDX-License-Identifier: GPL-2.0
/* Keep each thread's open interval and report it, from its first event until it is freed. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "bandwidth.h"
#include "report.h"
#include "tasks.h"

/* A thread that had no event for this long between two gaps was not waiting for a CPU. */
#define LONG_SILENCE	NSEC_PER_SEC
/* Each thread is followed between this many gaps at a time, so that the cost stays linear. */
#define MAX_GAPS	256

static void begin(struct sched_task *task, u64 start)
{
	task->fresh = true;
	task->open = (struct sched_interval){
		.thread = &task->t, .start = start, .cpu = -1, .cut = true
	};
	task->queue = -1;
	INIT_LIST_HEAD(&task->dead_node);
}

static void set_name(struct sched_model *m, struct sched_task *task, const char *name, size_t len)
{
	if (sched_threads__rename(&m->rec->threads, &task->t, name, len))
		m->err = -ENOMEM;
}

void sched_task__rename(struct sched_model *m, struct sched_task *task,
			const struct sched_name *name)
{
	if (!name->longer)
		set_name(m, task, name->text, sizeof(name->text));
	else if (strcmp(name->longer, task->t.comm))
		set_name(m, task, name->longer, strlen(name->longer));
}

/* A new holder of @tid, of which nothing is known since @start. NULL after an error. */
struct sched_task *sched_task__add(struct sched_model *m, int tid, u64 start)
{
	struct sched_task *task = sched_task__of(sched_threads__add(&m->rec->threads, tid));
	struct sched_task_info info;

	if (!task) {
		m->err = -ENOMEM;
		return NULL;
	}
	begin(task, start);
	task->t.traced = !m->cov->scope.some_tasks || m->cov->scope.ftrace;

	if (sched_source__task(&m->rec->src, tid, &info)) {
		task->t.pid = info.pid ?: -1;
		task->t.kthread |= info.kthread;
		task->t.command = info.command;
		task->t.preexisting = info.preexisting;
		task->left_out = info.left_out;
		set_name(m, task, info.comm, strlen(info.comm));
	}
	/* These ids may be those of a container, where 2 is not kthreadd. */
	if (m->cov->scope.switches_only && m->cov->scope.some_tasks)
		task->t.kthread = false;
	return task;
}

/* @old has called exec, and goes on with its leader's id. */
struct sched_task *sched_task__take_over(struct sched_model *m, struct sched_task *old)
{
	struct sched_task *task;

	task = sched_task__of(sched_threads__take_over(&m->rec->threads, &old->t));
	if (!task) {
		m->err = -ENOMEM;
		return NULL;
	}
	begin(task, m->now);
	task->t.parent = sched_task__lasting(m, old);
	task->t.birth = m->now;
	sched_task__died(m, old);
	return task;
}

static void unlist_dead(struct sched_model *m, struct sched_task *task)
{
	m->nr_dead -= !list_empty(&task->dead_node);
	list_del_init(&task->dead_node);
}

/* An event speaks of @tid, whose latest holder @task is dead or NULL. */
struct sched_task *sched_task__findnew(struct sched_model *m, struct sched_task *task, int tid)
{
	const struct sched_coverage *cov = m->cov;
	const struct sched_gap *gap = cov->nr_gaps ? &cov->gaps[cov->nr_gaps - 1] : NULL;

	if (!task) {
		task = sched_task__add(m, tid, m->start);
		if (!task || task->t.preexisting)
			return task;

		/* Its birth may be among what is missing. */
		if (cov->scope.some_cpus)
			task->open.start = m->now;
		else if (gap)
			task->open.start = max(min(gap->to, m->now), m->start);
		return task;
	}
	if (cov->scope.some_cpus || !sched_coverage__whole_since(cov, task->open.start))
		return sched_task__add(m, tid, m->now);

	/* No birth can have been lost. A zombie may sleep before its last switch. */
	task->t.dead = false;
	unlist_dead(m, task);
	sched_task__doubt(task, SCHED_DOUBT_WAKEUP);
	return task;
}

static void close_open(struct sched_model *m, struct sched_task *task, u64 end)
{
	struct sched_interval *iv = &task->open;

	iv->end = max(iv->start, end);
	sched_report__interval(m, iv);
	iv->start = iv->end;
	iv->state = SCHED_UNKNOWN;
	iv->waker = (struct sched_who){};
	iv->waker_kind = SCHED_WAKER_THREAD;
	iv->waker_frames = NULL;
	iv->signalled = false;
	iv->expired = 0;
	iv->contended = false;
	iv->lock = (struct sched_lock_key){};
	iv->cut = true;
	task->moves.nr = 0;
	task->fresh = false;
}

/* Report the open interval, which an event has ended. What follows is unknown until told. */
void sched_task__end(struct sched_model *m, struct sched_task *task)
{
	close_open(m, task, m->now);
}

/* Likewise up to @end, though it may go on. */
void sched_task__cut(struct sched_model *m, struct sched_task *task, u64 end)
{
	task->open.cut = true;
	close_open(m, task, end);
}

/* The sleep @iv of @task has ended by @wakeup, whose waker is in @task. */
void sched_task__woken(const struct sched_task *task, struct sched_interval *iv,
		       const struct sched_wakeup *wakeup)
{
	iv->signalled = sched_cause__is_signal(wakeup->clue.cause);
	iv->cause = sched_cause__of_wait(iv->cause, wakeup->clue.cause);
	iv->waker = task->waker;
	iv->waker_kind = task->waker_kind;
	iv->waker_frames = wakeup->frames;
	iv->waker_futex = wakeup->futex;
}

/*
 * Report the sleep that preceded this run, which had no wakeup when it ended.
 * If that has come @late, its waker is in @task.
 */
void sched_task__settle(struct sched_model *m, struct sched_task *task,
			const struct sched_wakeup *late)
{
	struct sched_interval iv = task->open;

	iv.start = task->unwoken;
	iv.end = task->open.start;
	iv.state = late ? SCHED_BLOCKED : SCHED_UNKNOWN;
	iv.doubt = SCHED_DOUBT_WAKEUP;
	iv.cut = false;
	if (late)
		sched_task__woken(task, &iv, late);
	sched_report__interval(m, &iv);
	task->unwoken = 0;
}

/* With only some CPUs recorded: is there no sign that it has been anywhere but on @cpu? */
static bool stayed(const struct sched_model *m, struct sched_task *task, int cpu)
{
	const struct sched_interval *iv = &task->open;

	if (cpu < 0 || task->fresh)
		return false;
	task->roams |= task->has_run && cpu != iv->cpu;
	if (task->roams || cpu != iv->cpu || !sched_coverage__has_cpu(m->cov, cpu))
		return false;

	return iv->state != SCHED_RUNNABLE || m->cpus[cpu].idled <= iv->start ||
	       sched_task__may_be_throttled(m, task, cpu, iv->start);
}

static void forget_sleep(struct sched_interval *iv)
{
	memset(&iv->asleep, 0, sizeof(iv->asleep));
	iv->frames = NULL;
	iv->futex = (struct sched_futex){};
}

static void doubt_until(struct sched_model *m, struct sched_task *task,
			const struct sched_gap *gap)
{
	sched_task__doubt(task, gap->untold ? SCHED_DOUBT_SWITCH : SCHED_DOUBT_LOST);
	sched_task__cut(m, task, min(gap->to, m->now));
}

static void cross_gaps(struct sched_model *m, struct sched_task *task, bool alive,
		       enum sched_cause cause)
{
	const struct sched_gap *last = &m->cov->gaps[m->cov->nr_gaps - 1];
	struct sched_interval *iv = &task->open;
	const struct sched_gap *gap = sched_coverage__gap_after(m->cov, iv->start);
	bool was_runnable = iv->state == SCHED_RUNNABLE;

	if (iv->state != SCHED_BLOCKED || iv->cause != cause)
		cause = SCHED_CAUSE_OTHER;
	sched_task__cut(m, task, gap->from);
	forget_sleep(iv);

	if (last - gap > MAX_GAPS)
		gap = last - MAX_GAPS;

	/* Between two gaps it had no event, so it slept or else waited for a CPU throughout. */
	for (; alive && gap < last; gap++) {
		if (!gap[1].calm && (was_runnable || gap[1].from - gap->to < LONG_SILENCE))
			continue;
		doubt_until(m, task, gap);
		iv->state = SCHED_BLOCKED;
		iv->cause = cause;
		sched_task__cut(m, task, gap[1].from);
	}

	iv->cause = SCHED_CAUSE_OTHER;
	doubt_until(m, task, last);
}

/**
 * sched_task__skip_gaps - report the part of a time off the CPU that is in doubt
 * @m: the model
 * @task: the thread
 * @cpu: where an event has it now, or -1 if nothing shows that it still lives
 * @cause: what that event says of its sleep
 *
 * Return: whether there was any. What remains open is then unknown, and up to the caller.
 */
bool sched_task__skip_gaps(struct sched_model *m, struct sched_task *task, int cpu,
			   enum sched_cause cause)
{
	if (m->cov->scope.some_cpus && !stayed(m, task, cpu)) {
		sched_task__doubt(task, SCHED_DOUBT_SCOPE);
		sched_task__cut(m, task, m->now);
		forget_sleep(&task->open);
		return true;
	}
	if (sched_coverage__whole_since(m->cov, task->open.start))
		return false;

	cross_gaps(m, task, cpu >= 0, cause);
	return true;
}

/* @task has had its last interval. */
void sched_task__died(struct sched_model *m, struct sched_task *task)
{
	sched_report__release(m, task);
	sched_task__find_process(m, task);
	task->t.dead = true;
	free(task->moves.leg);
	task->moves = (struct sched_legs){};
	zfree(&task->object_name);
	task->open.object = NULL;

	if (m->rec->frees_threads) {
		list_add_tail(&task->dead_node, &m->dead);
		m->nr_dead++;
	}
}

void sched_task__find_process(struct sched_model *m, struct sched_task *task)
{
	struct sched_thread *t = &task->t;
	const char *name = NULL;

	if (t->pid != t->tid)
		name = sched_source__process_name(&m->rec->src, max(t->pid, 0), t->ns_pid);
	t->process = name ? sched_threads__intern(&m->rec->threads, name, strlen(name)) : t->comm;
	if (!t->process)
		m->err = -ENOMEM;
}

/* Offer the dead threads to be freed, but for the latest @keep. */
void sched_task__reap(struct sched_model *m, size_t keep)
{
	struct sched_task *task, *next;

	list_for_each_entry_safe(task, next, &m->dead, dead_node) {
		bool unneeded = true;

		if (m->err || m->nr_dead <= keep)
			break;
		unlist_dead(m, task);
		for (struct sched_listener *l = m->rec->listeners; l; l = l->next)
			unneeded &= l->gone(l, &task->t);
		if (unneeded)
			sched_threads__remove(&m->rec->threads, &task->t);
	}
}

void sched_task__free_all(struct sched_model *m)
{
	struct sched_thread *t;

	sched_recording__for_each_thread(m->rec, t) {
		m->err = m->err ?: -ECANCELED;
		sched_report__release(m, sched_task__of(t));
		free(sched_task__of(t)->moves.leg);
		free(sched_task__of(t)->object_name);
	}
}
