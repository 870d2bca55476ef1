// SPDX-License-Identifier: GPL-2.0
/* Take two looks, and keep the threads that are worth telling of. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <linux/time64.h>
#include "util/sched/query/select.h"
#include "hang.h"
#include "look.h"

struct sched_census {
	struct proc_look look;
};

struct sched_census *sched_census__new(void)
{
	struct sched_census *census = calloc(1, sizeof(*census));

	if (!census)
		return NULL;
	census->look.worker = proc_worker__new();
	if (census->look.worker && !proc_look__take(&census->look, NULL))
		return census;
	sched_census__delete(census);
	return NULL;
}

void sched_census__delete(struct sched_census *census)
{
	if (!census)
		return;
	proc_look__exit(&census->look);
	proc_worker__delete(census->look.worker);
	free(census);
}

static bool is_dormant(const struct proc_task *t, const struct sched_census *census)
{
	const struct proc_task *old = census ? proc_look__task(&census->look, t->facts.tid) : NULL;

	return old && old->switches == t->switches && old->facts.state != 'R' && !t->moved;
}

static u64 now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * NSEC_PER_SEC + ts.tv_nsec;
}

static void sleep_until(u64 ns)
{
	const struct timespec ts = { .tv_sec = ns / NSEC_PER_SEC, .tv_nsec = ns % NSEC_PER_SEC };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &ts, NULL) == EINTR)
		;
}

/* A job in the background or a paused container is no news, unless somebody waits for it. */
static bool is_listed(const struct proc_task *t, const struct sched_selection *sel)
{
	return t->facts.stuck &&
	       (t->facts.cause != SCHED_CAUSE_STOPPED || sched_selection__by_thread(sel));
}

static void choose(struct sched_hang *hang, struct proc_look *look,
		   const struct sched_hang_query *query)
{
	proc_look__for_each_task(look, t) {
		t->facts.dormant = is_dormant(t, query->census);
		if (!t->asked)
			continue;
		hang->nr_asked++;
		hang->nr_denied += t->facts.denied;
		hang->nr_late += t->facts.late;
		if (!query->idle && !is_listed(t, query->sel))
			continue;
		for (struct proc_task *at = t; at && !at->number; at = at->holder)
			at->number = 1;
	}
	proc_look__for_each_task(look, t)
		t->number = t->number ? ++hang->nr : 0;
}

static void name_lock(void *arg, size_t i)
{
	const struct proc_look *look = arg;
	struct proc_task *t = &look->tasks[i];
	const char *name;

	if (!t->number || !t->address || t->process->late)
		return;
	name = proc_task__variable(t, t->address);
	if (name)
		t->facts.object = proc_worker__printf(look->worker, "%s", name);
}

static void give_up_names(void *arg, size_t i)
{
	const struct proc_look *look = arg;

	look->tasks[i].process->late++;
}

static int copy_threads(struct sched_hang *hang, const struct proc_look *look)
{
	hang->threads = calloc(hang->nr + 1, sizeof(*hang->threads));
	if (!hang->threads)
		return -ENOMEM;

	proc_look__for_each_task(look, t) {
		struct sched_hang_thread *copy;
		char address[64];

		if (!t->number)
			continue;
		copy = &hang->threads[t->number - 1];
		*copy = t->facts;
		copy->holder = t->holder ? &hang->threads[t->holder->number - 1] : NULL;
		if (t->address && !copy->object) {
			snprintf(address, sizeof(address), "futex %d:%#" PRIx64, copy->pid,
				 t->address);
			copy->object = address;
		}
		if (sched_hang__keep_strings(hang, copy))
			return -ENOMEM;
	}
	return 0;
}

int sched_hang__look(struct sched_hang *hang, const struct sched_hang_query *query)
{
	struct proc_look first = { .worker = proc_worker__new() };
	struct proc_look second = { .worker = first.worker, .before = &first };
	struct proc_jobs names = { .run = name_lock, .late = give_up_names, .arg = &second };
	u64 start = now();
	int err = first.worker ? proc_look__take(&first, query->sel) : -ENOMEM;

	if (!err) {
		sleep_until(start + query->ns);
		hang->ns = query->ns;
		err = proc_look__take(&second, query->sel) ?: proc_look__find_stuck(&second);
	}
	if (!err) {
		choose(hang, &second, query);
		names.nr = second.nr_tasks;
		err = proc_worker__run(second.worker, &names) ?: copy_threads(hang, &second);
	}

	proc_look__exit(&first);
	proc_look__exit(&second);
	proc_worker__delete(first.worker);
	return err;
}
