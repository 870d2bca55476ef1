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
		   const struct sched_selection *sel, bool all)
{
	proc_look__for_each_task(look, t) {
		if (!t->asked)
			continue;
		hang->nr_asked++;
		hang->nr_denied += t->facts.denied;
		hang->nr_late += t->facts.late;
		if (!all && !is_listed(t, sel))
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
			snprintf(address, sizeof(address), "%#" PRIx64 " in process %d", t->address,
				 copy->pid);
			copy->object = address;
		}
		if (sched_hang__keep_strings(hang, copy))
			return -ENOMEM;
	}
	return 0;
}

int sched_hang__look(struct sched_hang *hang, const struct sched_selection *sel, u64 ns, bool all)
{
	struct proc_look first = { .worker = proc_worker__new() };
	struct proc_look second = { .worker = first.worker, .before = &first };
	struct proc_jobs names = { .run = name_lock, .late = give_up_names, .arg = &second };
	u64 start = now();
	int err = first.worker ? proc_look__take(&first, sel) : -ENOMEM;

	if (!err) {
		sleep_until(start + ns);
		hang->ns = ns;
		err = proc_look__take(&second, sel) ?: proc_look__find_stuck(&second);
	}
	if (!err) {
		choose(hang, &second, sel, all);
		names.nr = second.nr_tasks;
		err = proc_worker__run(second.worker, &names) ?: copy_threads(hang, &second);
	}

	proc_look__exit(&first);
	proc_look__exit(&second);
	proc_worker__delete(first.worker);
	return err;
}
