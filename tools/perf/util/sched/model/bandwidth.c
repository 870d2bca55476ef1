// SPDX-License-Identifier: GPL-2.0
/* Take the events of CPU quotas, and say what a quota or a class's limit did to a wait. */
#include <errno.h>
#include "bandwidth.h"

/* How soon after a throttle the thread that used up the quota leaves the CPU. */
#define MAX_STOP_DELAY	NSEC_PER_MSEC

/* Returns NULL after an error. */
struct sched_cgroup *sched_bandwidth__cgroup(struct sched_model *m, u64 id)
{
	struct sched_cgroup *cgroup = sched_cgroups__findnew(&m->cgroups, id);

	if (!cgroup)
		m->err = -ENOMEM;
	return cgroup;
}

static struct sched_throttles *throttles_of(struct sched_model *m, int cpu)
{
	m->throttled = true;
	sched_model__use_cpu(m, cpu);
	return &m->cpus[cpu].throttles;
}

static bool is_named(const struct sched_model *m, const struct sched_cgroup *cgroup)
{
	return m->cov->scope.quota_cgroups && cgroup->path;
}

void sched_bandwidth__throttle(struct sched_model *m, struct sched_task *curr __maybe_unused,
			       const struct sched_event *e)
{
	const struct sched_quota *quota = &e->quota;
	const struct sched_cgroup *cgroup = sched_bandwidth__cgroup(m, quota->cgroup);

	/* In a gap, its end may be lost. If it is not, that end will tell of it. */
	if (cgroup &&
	    sched_throttles__begin(throttles_of(m, quota->cpu), cgroup, is_named(m, cgroup), m->now,
				   sched_coverage__whole_since(m->cov, m->now)))
		m->err = -ENOMEM;
}

/* Nothing that ended before this time will be held against a wait. */
u64 sched_bandwidth__oldest_wait(const struct sched_model *m)
{
	struct sched_thread *t;
	u64 start = m->now;

	sched_recording__for_each_thread(m->rec, t) {
		const struct sched_task *task = sched_task__of(t);

		if (!t->dead &&
		    (task->open.state == SCHED_RUNNABLE || (task->fresh && task->ready)))
			start = min(start, task->open.start);
	}
	return start;
}

void sched_bandwidth__unthrottle(struct sched_model *m, struct sched_task *curr __maybe_unused,
				 const struct sched_event *e)
{
	const struct sched_quota *quota = &e->quota;
	const struct sched_cgroup *cgroup = sched_bandwidth__cgroup(m, quota->cgroup);
	struct sched_throttles *all = throttles_of(m, quota->cpu);
	const struct sched_coverage *cov = m->cov;
	u64 seen = cov->nr_gaps ? cov->gaps[cov->nr_gaps - 1].to : m->start;

	if (cgroup && sched_throttles__end(all, cgroup, is_named(m, cgroup), m->now, seen))
		m->err = -ENOMEM;
	if (!m->rec->keep && all->nr_past > sched_model__trim_every(m) + all->by_cgroup.nr_entries)
		sched_throttles__trim(all, sched_bandwidth__oldest_wait(m));
}

/* Events are missing from @time on. Any CPU may have written those of any other. */
void sched_bandwidth__forget(struct sched_model *m, u64 time)
{
	for (int cpu = 0; m->throttled && cpu < m->rec->store.nr_cpus; cpu++) {
		if (sched_throttles__end_all(&m->cpus[cpu].throttles, time))
			m->err = -ENOMEM;
	}
}

static bool is_exempt(const struct sched_task *task)
{
	return task->t.kthread || (task->t.cgroup && sched_cgroup__is_root(task->t.cgroup));
}

/*
 * @task leaves @cpu while runnable. If a throttle has just come, it is under
 * that quota, which is all there is to go by where throttles name no cgroup.
 */
void sched_bandwidth__preempted(struct sched_model *m, struct sched_task *task, int cpu)
{
	const struct sched_throttles *all = &m->cpus[cpu].throttles;
	struct sched_cgroup *own;

	if (!sched_throttles__any_open(all) || all->latest < task->open.start ||
	    m->now - all->latest > MAX_STOP_DELAY || is_exempt(task))
		return;

	task->stopped_by = all->latest_cgroup;
	own = task->t.cgroup ? sched_bandwidth__cgroup(m, task->t.cgroup->id) : NULL;
	if (own)
		own->stopped_by = all->latest_cgroup;
}

/* Say in @leg what held @task back at its start, if anything, and end it where that changes. */
void sched_bandwidth__judge(struct sched_model *m, const struct sched_task *task,
			    struct sched_leg *leg)
{
	const struct sched_cpu_track *track = &m->tracks[leg->cpu];
	struct sched_cpu *c = &m->cpus[leg->cpu];

	if (task->rank) {
		/* Old turns are only kept in blocks, which short legs would miss. */
		sched_ranks__judge(&c->ranks, task->rank, m->cov->scope.kernel, !m->rec->keep, leg);
	} else if (sched_throttles__since(&c->throttles, leg->start)) {
		struct sched_quota_user user = {
			.cgroups	= &m->cgroups,
			.cgroup		= task->t.cgroup,
			.stopped_by	= task->stopped_by,
			.named		= m->cov->scope.quota_cgroups,
			.exempt		= is_exempt(task),
			.has_cpu	= track->curr == &task->t,
			.holders	= &track->holders,
		};

		if (sched_throttles__judge(&c->throttles, &user, leg))
			m->err = -ENOMEM;
	}
}
