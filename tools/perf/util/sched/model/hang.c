// SPDX-License-Identifier: GPL-2.0
/*
 * Join what /proc showed just after the recording to the waits that were open at its end.
 * A thread may have gone on in between, so a wait is only the same if all that is known agrees.
 */
#include <errno.h>
#include <stdlib.h>
#include "hang.h"
#include "report.h"
#include "states.h"
#include "tasks.h"

/* It has had no event, and has not run since. */
static struct sched_task *add_dormant(struct sched_model *m, const struct sched_hang_thread *t)
{
	const struct sched_dump dump = {
		.sleep = {
			.state	= t->state,
			.clue	= { .func = t->func, .cause = t->cause, .sure = t->cause },
		},
		.cpu = -1,
	};
	struct sched_task *task = sched_states__add_dumped(m, t->tid, &dump);
	struct sched_name name;

	if (task) {
		sched_name__set(&name, t->comm, strlen(t->comm));
		sched_task__name(m, task, &name);
		task->t.pid = t->pid;
	}
	return task;
}

static bool is_same_wait(const struct sched_interval *iv, const struct sched_hang_thread *t)
{
	if (iv->state != SCHED_BLOCKED)
		return false;
	return t->dormant || (iv->cause == t->cause &&
			      (!iv->futex.address || iv->futex.address == t->futex));
}

void sched_model__take_hang(struct sched_model *m)
{
	struct sched_recording *rec = m->rec;
	struct sched_hang *hang = &rec->src.hang;

	/* Its ids would not be those of the events. */
	if (rec->src.pid_ns)
		hang->nr = 0;
	if (!hang->nr)
		return;

	rec->last_waits = calloc(hang->nr, sizeof(*rec->last_waits));
	if (!rec->last_waits) {
		m->err = -ENOMEM;
		return;
	}

	for (size_t i = 0; i < hang->nr; i++) {
		const struct sched_hang_thread *t = &hang->threads[i];
		struct sched_task *task = sched_task__find(m, t->tid);

		if (!task && t->dormant && t->state != 'R' && !m->cov->scope.some_tasks)
			task = add_dormant(m, t);
		if (!task || task->t.dead)
			continue;

		rec->last_waits[i].thread = &task->t;
		if (!is_same_wait(&task->open, t))
			continue;
		rec->last_waits[i].start = task->open.start;
		if (!task->open.object && !task->open.futex.address)
			sched_report__note_object(m, task, t->object);
	}
}
