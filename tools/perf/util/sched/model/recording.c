// SPDX-License-Identifier: GPL-2.0
/* Hand a source's events to the parts of the model. See model.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "model.h"

const char *sched_state__name(enum sched_state state)
{
	static const char * const names[SCHED_NR_STATES] = {
		[SCHED_UNKNOWN]		= "unknown",
		[SCHED_RUNNING]		= "running",
		[SCHED_RUNNABLE]	= "runnable",
		[SCHED_BLOCKED]		= "blocked",
	};

	return names[state];
}

const char *sched_doubt__name(enum sched_doubt doubt)
{
	static const char * const names[SCHED_NR_DOUBTS] = {
		[SCHED_DOUBT_EDGE]	= "edge",
		[SCHED_DOUBT_LOST]	= "lost_events",
		[SCHED_DOUBT_SWITCH]	= "missing_switch",
		[SCHED_DOUBT_WAKEUP]	= "missing_wakeup",
		[SCHED_DOUBT_SCOPE]	= "not_recorded",
	};

	return names[doubt];
}

const char *sched_delay__name(enum sched_delay delay)
{
	static const char * const names[SCHED_NR_DELAYS] = {
		[SCHED_DELAY_CPU]	= "cpu",
		[SCHED_DELAY_THROTTLED]	= "throttled",
		[SCHED_DELAY_IDLE_CPU]	= "idle_cpu",
	};

	return names[delay];
}

static struct sched_model *new_model(struct sched_recording *rec)
{
	struct sched_model *m = zalloc(sizeof(*m));

	sched_threads__init(&rec->threads, sizeof(struct sched_life));
	if (!m)
		return NULL;

	m->rec = rec;
	m->cov = &rec->coverage;
	m->interrupt = "[interrupt]";
	INIT_LIST_HEAD(&m->holes);
	INIT_LIST_HEAD(&m->graves);
	rec->locks.threads = &rec->threads;
	rec->locks.bounded = rec->gone;
	rec->model = m;
	return m;
}

/* Take what an event says of the thread on its CPU. */
static void describe(struct sched_model *m, struct sched_life *life,
		     const struct sched_current *current)
{
	struct sched_thread *t = &life->t;

	if (current->pid)
		t->pid = current->pid;
	if (current->ns_tid) {
		t->ns_pid = current->ns_pid;
		t->ns_tid = current->ns_tid;
	}
	if (current->cgroup && (!t->cgroup || t->cgroup->id != current->cgroup))
		t->cgroup = sched_bandwidth__cgroup(m, current->cgroup);
	t->command |= current->command;
	sched_lives__maybe_name(m, life, &current->name);
}

static void add_on_cpu(struct sched_model *m, const struct sched_event *e)
{
	struct sched_life *curr = e->kind == SCHED_EV_SWITCH_IN ? sched_states__switch_in(m, e) :
								  sched_cpus__current(m, &e->ctx);

	if (curr)
		describe(m, curr, &e->current);

	switch (e->kind) {
	case SCHED_EV_SWITCH:
		sched_states__switch(m, curr, e);
		break;
	case SCHED_EV_SWITCH_OUT:
		sched_states__switch_out(m, curr, e);
		break;
	case SCHED_EV_WAKEUP:
		sched_states__wakeup(m, curr, e);
		break;
	case SCHED_EV_MIGRATE:
		sched_states__migrate(m, e);
		break;
	case SCHED_EV_FORK:
		sched_states__fork(m, curr, e);
		break;
	case SCHED_EV_RENAME:
		sched_states__rename(m, e);
		break;
	case SCHED_EV_EXIT:
		if (curr)
			curr->t.exiting = true;
		break;
	case SCHED_EV_DUMP:
		sched_states__dump(m, e);
		break;
	case SCHED_EV_BLOCKED:
		sched_states__blocked(m, e);
		break;
	case SCHED_EV_RUNNING:
	case SCHED_EV_SWITCH_IN:
	case SCHED_EV_THROTTLE:
	case SCHED_EV_UNTHROTTLE:
	case SCHED_EV_SPAN_BEGIN:
	case SCHED_EV_SPAN_END:
	case SCHED_EV_CGROUP:
	case SCHED_EV_HOLE:
	default:
		break;
	}
}

/* An event has come at @time, which is past the current period, if there is one yet. */
static void next_period(struct sched_model *m, u64 time)
{
	struct sched_recording *rec = m->rec;

	if (!m->start) {
		m->start = time;
		m->cov->scope = rec->src.scope;
		m->period_end = rec->tick ? time + rec->period : UINT64_MAX;
	}

	while (rec->tick && time >= m->period_end && !m->err) {
		m->now = m->period_end;
		m->period_end += rec->period;
		sched_cpus__reach_holes(m);
		sched_states__flush(m);
		sched_lives__reap(m, 0);
		m->start = m->now;
		if (!m->err)
			m->err = rec->tick(m->now - rec->period, m->now, rec->arg);
	}
}

int sched_recording__add(struct sched_recording *rec, const struct sched_event *e)
{
	struct sched_model *m = rec->model ?: new_model(rec);

	if (!m)
		return -ENOMEM;

	if (e->kind == SCHED_EV_HOLE) {
		sched_cpus__hole(m, e->ctx.cpu, &e->hole);
		return m->err;
	}
	if (e->kind == SCHED_EV_CGROUP)
		return sched_cgroups__set_path(&m->cgroups, e->cgroup, e->path);

	if (e->ctx.time >= m->period_end)
		next_period(m, e->ctx.time);
	m->now = max(m->now, e->ctx.time);
	if (!list_empty(&m->holes))
		sched_cpus__reach_holes(m);

	if (e->kind == SCHED_EV_THROTTLE)
		sched_bandwidth__throttle(m, &e->quota);
	else if (e->kind == SCHED_EV_UNTHROTTLE)
		sched_bandwidth__unthrottle(m, &e->quota);
	else
		add_on_cpu(m, e);

	if (m->nr_graves > SCHED_MAX_GRAVES)
		sched_lives__reap(m, SCHED_MAX_GRAVES);
	return m->err;
}

int sched_recording__finish(struct sched_recording *rec)
{
	struct sched_model *m = rec->model ?: new_model(rec);

	if (!m)
		return -ENOMEM;

	/* Those that lived to the end are not gone. */
	sched_lives__reap(m, 0);
	sched_cpus__reach_holes(m);
	sched_states__finish(m);
	return m->err;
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
	return err;
}

void sched_recording__exit(struct sched_recording *rec)
{
	struct sched_model *m = rec->model;

	if (m) {
		sched_lives__exit(m);
		sched_cpus__exit(m);
		sched_cgroups__exit(&m->cgroups);
		sched_threads__exit(&rec->threads);
		free(m->legs.leg);
		zfree(&rec->model);
	}
	sched_lock_uses__exit(&rec->locks);
	sched_coverage__exit(&rec->coverage);
	sched_source__exit(&rec->src);
}
