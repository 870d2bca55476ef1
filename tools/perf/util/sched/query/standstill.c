// SPDX-License-Identifier: GPL-2.0
#include "roots.h"
#include "standstill.h"

static const struct sched_last_wait *wait_of(const struct sched_recording *rec,
					     const struct sched_hang_thread *t)
{
	return &rec->last_waits[t - rec->src.hang.threads];
}

/* How much of the selected time is known to be in that wait. */
static u64 time_in(const struct sched_summary *sum, const struct sched_hang_thread *t)
{
	u64 start = wait_of(sum->rec, t)->start;

	return start && start < sum->end ? sum->end - max(start, sum->start) : 0;
}

static bool is_selected(const struct sched_summary *sum, const struct sched_hang_thread *t)
{
	const struct sched_thread *thread = wait_of(sum->rec, t)->thread;

	return !sched_selection__by_thread(sum->sel) ||
	       (thread && sched_selection__has_thread(sum->sel, thread));
}

/* A pager leaves a pipe full for as long as its user reads, so that must be asked about. */
static bool is_telling(const struct sched_summary *sum, const struct sched_hang_thread *t)
{
	if (!t->stuck || !is_selected(sum, t))
		return false;
	if (t->on == SCHED_ON_FROZEN_FS || t->lost_owner)
		return true;
	return t->holder && (t->on == SCHED_ON_MUTEX || t->on == SCHED_ON_RWLOCK ||
			     t->on == SCHED_ON_FILE_LOCK || sched_selection__by_thread(sum->sel));
}

/* It began when the last of the cycle began to wait. */
static bool find_deadlock(const struct sched_summary *sum, struct sched_link **links, size_t nr,
			  struct sched_finding *f)
{
	bool selected = false;

	f->trouble = SCHED_TROUBLE_DEADLOCK;
	f->waiter = links[0]->thread;
	f->ns = UINT64_MAX;
	for (size_t i = 0; i < nr; i++) {
		selected |= is_selected(sum, links[i]->thread);
		if (!links[i]->depth) {
			f->ns = min(f->ns, time_in(sum, links[i]->thread));
			f->nr_waiters++;
		}
	}
	return selected && (f->ns || sum->end == sum->rec->src.end);
}

static bool find_stuck(const struct sched_summary *sum, struct sched_link **links, size_t nr,
		       struct sched_finding *f)
{
	f->trouble = SCHED_TROUBLE_STUCK;
	for (size_t i = 0; i < nr; i++) {
		const struct sched_hang_thread *t = links[i]->thread;

		if (!is_telling(sum, t))
			continue;
		f->nr_waiters++;
		if (time_in(sum, t) > f->ns) {
			f->ns = time_in(sum, t);
			f->waiter = t;
		}
	}
	return f->ns >= SCHED_MIN_STUCK && f->ns >= (sum->end - sum->start) / 2;
}

static bool has_command(const struct sched_summary *sum, struct sched_link **links, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		const struct sched_thread *thread = wait_of(sum->rec, links[i]->thread)->thread;

		if (thread && thread->command && links[i]->thread->stuck)
			return true;
	}
	return false;
}

void sched_standstill__find(const struct sched_summary *sum, struct sched_findings *found, int max)
{
	struct sched_roots roots = {};
	size_t nr;

	if (!sum->rec->last_waits || sum->sel->cpus ||
	    sched_roots__init(&roots, &sum->rec->src.hang))
		roots.nr = 0;

	for (size_t i = 0; i < roots.nr; i += nr) {
		struct sched_link **links = roots.order + i;
		struct sched_finding f = {};

		nr = links[0]->nr_links;
		if (sched_link__in_deadlock(links[0]) ? !find_deadlock(sum, links, nr, &f) :
							!find_stuck(sum, links, nr, &f))
			continue;
		f.what = f.waiter->cause;
		f.of_command = has_command(sum, links, nr);
		if (found->nr < max)
			found->list[found->nr++] = f;
		else
			found->list[max - 1].nr_more += f.trouble == SCHED_TROUBLE_DEADLOCK;
	}
	sched_roots__exit(&roots);
}

/* Those of a deadlock are its cycle. */
const struct sched_last_wait *sched_standstill__wait(const struct sched_recording *rec,
						     const struct sched_finding *f,
						     const struct sched_thread *thread)
{
	const struct sched_hang_thread *t = f->waiter;

	do {
		if (wait_of(rec, t)->thread == thread && wait_of(rec, t)->start)
			return wait_of(rec, t);
		t = t->holder;
	} while (f->trouble == SCHED_TROUBLE_DEADLOCK && t != f->waiter);
	return NULL;
}

void sched_standstill__link(struct sched_recording *rec)
{
	for (size_t i = 0; i < rec->src.hang.nr; i++) {
		const struct sched_hang_thread *t = &rec->src.hang.threads[i];
		const struct sched_thread *waiter = wait_of(rec, t)->thread, *holder;

		if (!t->holder || t->nr_threads > 1 || !wait_of(rec, t)->start ||
		    !sched_store__track(&rec->store, waiter->serial))
			continue;
		holder = wait_of(rec, t->holder)->thread;
		if (holder && holder->traced)
			rec->store.threads[waiter->serial].holder =
				sched_store__track(&rec->store, holder->serial);
	}
}

bool sched_standstill__covers(const struct sched_recording *rec,
			      const struct sched_finding *standstill, const struct sched_finding *f)
{
	const struct sched_hang_thread *first = standstill->waiter;

	for (size_t i = 0; first && i < rec->src.hang.nr; i++) {
		const struct sched_hang_thread *t = &rec->src.hang.threads[i];
		const struct sched_thread *thread = wait_of(rec, t)->thread;
		bool behind = t->forever ? first->forever :
					   t->holder == first->holder && t->on == first->on;

		if (thread && behind && f->what == (int)t->cause &&
		    sched_group__has(f->group, thread->comm, thread->cgroup))
			return true;
	}
	return false;
}

bool sched_standstill__explains(const struct sched_recording *rec, int tid)
{
	for (size_t i = 0; i < rec->src.hang.nr; i++) {
		const struct sched_hang_thread *t = &rec->src.hang.threads[i];

		if (t->tid == tid)
			return t->holder || t->lost_owner;
	}
	return false;
}
