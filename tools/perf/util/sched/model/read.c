// SPDX-License-Identifier: GPL-2.0
/* Hand a source's events to the parts of the model. See model.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "bandwidth.h"
#include "coverage-warn.h"
#include "cpus.h"
#include "hang.h"
#include "read.h"
#include "samples.h"
#include "spans.h"
#include "states.h"
#include "tasks.h"

static struct sched_model *new_model(struct sched_recording *rec)
{
	struct sched_model *m = zalloc(sizeof(*m));

	rec->store.cpus = m ? calloc(SCHED_MAX_CPUS, sizeof(*rec->store.cpus)) : NULL;
	if (!rec->store.cpus) {
		free(m);
		return NULL;
	}

	rec->frees_threads = !rec->keep;
	for (struct sched_listener *listener = rec->listeners; listener; listener = listener->next)
		rec->frees_threads &= !!listener->gone;

	sched_threads__init(&rec->threads, sizeof(struct sched_task));
	m->rec = rec;
	m->cov = &rec->coverage;
	m->tracks = rec->store.cpus;
	INIT_LIST_HEAD(&m->holes);
	INIT_LIST_HEAD(&m->dead);
	sched_spans__init(m);
	rec->locks.threads = &rec->threads;
	rec->locks.bounded = rec->frees_threads;
	rec->model = m;
	return m;
}

/* Take what an event says of the thread on its CPU. */
static void describe(struct sched_model *m, struct sched_task *task,
		     const struct sched_current *current)
{
	struct sched_thread *t = &task->t;

	if (current->pid)
		t->pid = current->pid;
	if (current->ns_tid) {
		t->ns_pid = current->ns_pid;
		t->ns_tid = current->ns_tid;
	}
	if (current->cgroup && (!t->cgroup || t->cgroup->id != current->cgroup))
		t->cgroup = sched_bandwidth__cgroup(m, current->cgroup);
	t->command |= current->command;
	sched_task__maybe_name(m, task, &current->name);
}

static void take_fork(struct sched_model *m, struct sched_task *curr, const struct sched_event *e)
{
	sched_states__fork(m, curr, e);
}

static void take_exit(struct sched_model *m, struct sched_task *curr,
		      const struct sched_event *e __maybe_unused)
{
	if (curr) {
		curr->t.exiting = true;
		sched_spans__abandon(m, curr);
	}
}

/* @curr is the thread on the event's CPU, or NULL. The other kinds only tell who that is. */
static void (* const handlers[SCHED_NR_EVENT_KINDS])(struct sched_model *m, struct sched_task *curr,
						     const struct sched_event *e) = {
	[SCHED_EV_SWITCH]	= sched_states__switch,
	[SCHED_EV_WAKEUP]	= sched_states__wakeup,
	[SCHED_EV_MIGRATE]	= sched_states__migrate,
	[SCHED_EV_FORK]		= take_fork,
	[SCHED_EV_RENAME]	= sched_states__rename,
	[SCHED_EV_EXIT]		= take_exit,
	[SCHED_EV_DUMP]		= sched_states__dump,
	[SCHED_EV_BLOCKED]	= sched_states__blocked,
	[SCHED_EV_INTERRUPT]	= sched_states__interrupt,
	[SCHED_EV_DISK]		= sched_disks__take,
	[SCHED_EV_SWITCH_OUT]	= sched_states__switch_out,
	[SCHED_EV_THROTTLE]	= sched_bandwidth__throttle,
	[SCHED_EV_UNTHROTTLE]	= sched_bandwidth__unthrottle,
	[SCHED_EV_SPAN_BEGIN]	= sched_spans__begin,
	[SCHED_EV_SPAN_END]	= sched_spans__end,
	[SCHED_EV_SPAN_YIELD]	= sched_spans__yield,
};

/* An event has come at @time, which is past the current period, if there is one yet. */
static void next_period(struct sched_model *m, u64 time)
{
	struct sched_recording *rec = m->rec;

	if (!m->start) {
		m->start = time;
		m->cov->scope = rec->src.scope;
		rec->store.some_tasks = m->cov->scope.some_tasks;
		m->period_end = rec->period ? time + rec->period : UINT64_MAX;
	}

	while (rec->period && time >= m->period_end && !m->err) {
		m->now = m->period_end;
		m->period_end += rec->period;
		sched_cpus__reach_holes(m);
		sched_states__flush(m);
		sched_task__reap(m, 0);
		m->start = m->now;
		m->err = m->err ?: sched_objects__name_locks(&rec->objects, &rec->locks);
		for (struct sched_listener *l = rec->listeners; l && !m->err; l = l->next)
			m->err = l->tick ? l->tick(l, m->now - rec->period, m->now) : 0;
	}
}

int sched_recording__add(struct sched_recording *rec, const struct sched_event *e)
{
	struct sched_model *m = rec->model ?: new_model(rec);
	struct sched_task *curr = NULL;

	if (!m)
		return -ENOMEM;

	if (e->kind == SCHED_EV_HOLE) {
		sched_cpus__hole(m, e->ctx.cpu, &e->hole);
		return m->err;
	}
	if (e->kind == SCHED_EV_SAMPLE) {
		sched_samples__take(m, e);
		return m->err;
	}
	if (e->kind == SCHED_EV_CGROUP)
		return sched_cgroups__set_path(&m->cgroups, e->cgroup, e->path);

	if (e->ctx.time >= m->period_end)
		next_period(m, e->ctx.time);
	m->now = max(m->now, e->ctx.time);
	if (!list_empty(&m->holes))
		sched_cpus__reach_holes(m);

	if (e->kind == SCHED_EV_SWITCH_IN)
		curr = sched_states__switch_in(m, e);
	else if (e->kind < SCHED_EV_SWITCH_IN)
		curr = sched_cpus__current(m, &e->ctx);
	if (curr)
		describe(m, curr, &e->current);
	if (handlers[e->kind])
		handlers[e->kind](m, curr, e);

	if (m->nr_dead > SCHED_MAX_DEAD)
		sched_task__reap(m, SCHED_MAX_DEAD);
	return m->err;
}

int sched_recording__finish(struct sched_recording *rec)
{
	struct sched_model *m = rec->model ?: new_model(rec);

	if (!m)
		return -ENOMEM;

	/* Those that lived to the end are not gone. */
	sched_task__reap(m, 0);
	sched_cpus__reach_holes(m);
	sched_model__take_hang(m);
	sched_states__finish(m);
	sched_spans__finish(m);
	return m->err ?: sched_objects__name_locks(&rec->objects, &rec->locks);
}

static int take_event(const struct sched_event *e, void *arg)
{
	return sched_recording__add(arg, e);
}

int sched_recording__read(struct sched_recording *rec)
{
	struct sched_coverage *cov = &rec->coverage;
	int err;

	rec->src.event = take_event;
	rec->src.arg = rec;
	INIT_LIST_HEAD(&rec->threads.list);

	err = sched_source__read(&rec->src) ?: sched_recording__finish(rec);
	cov->lost = rec->src.lost;
	cov->late = rec->src.late;
	if (cov->whole_from <= rec->src.start)
		cov->whole_from = 0;
	if (!err && !rec->src.quiet)
		sched_coverage__warn(cov);
	if (!err && !rec->src.quiet && rec->objects.full)
		pr_warning("Note: past %d files, peers or locks, the small ones are summed as %s.\n",
			   SCHED_MAX_OBJECTS, sched_other_objects.name);
	return err;
}

void sched_recording__exit(struct sched_recording *rec)
{
	struct sched_model *m = rec->model;

	if (m) {
		sched_task__free_all(m);
		sched_spans__exit(m);
		sched_cpus__exit(m);
		sched_cgroups__exit(&m->cgroups);
		sched_threads__exit(&rec->threads);
		free(m->legs.leg);
		zfree(&rec->model);
	}
	zfree(&rec->last_waits);
	sched_store__exit(&rec->store);
	sched_objects__exit(&rec->objects);
	sched_lock_uses__exit(&rec->locks);
	sched_coverage__exit(&rec->coverage);
	sched_source__exit(&rec->src);
}
