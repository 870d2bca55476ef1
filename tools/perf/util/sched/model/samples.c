// SPDX-License-Identifier: GPL-2.0
/* Give each sample to the thread that runs. See samples.h. */
#include <errno.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "model.h"
#include "samples.h"

static int keep(struct sched_store *store, const struct sched_thread *t,
		const struct sched_sample *sample)
{
	struct sched_track *track;

	if (realloc_array_as_needed(store->threads, store->nr_threads, t->serial, NULL))
		return -ENOMEM;
	track = &store->threads[t->serial];
	if (track->nr_samples && track->samples[track->nr_samples - 1].time > sample->time)
		return 0;
	if (realloc_array_as_needed(track->samples, track->max_samples, track->nr_samples, NULL))
		return -ENOMEM;
	track->samples[track->nr_samples++] = *sample;
	return 0;
}

/* The clock also runs while switches are not recorded, so a sample changes no state. */
void sched_samples__take(struct sched_model *m, const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);

	if (m->err || !task || task->open.state != SCHED_RUNNING)
		return;
	if (m->rec->keep)
		m->err = keep(&m->rec->store, &task->t, &e->sample);
	for (struct sched_listener *l = m->rec->listeners; l && !m->err; l = l->next)
		m->err = l->sample ? l->sample(l, &task->t, &e->sample) : 0;
}

static size_t nr_before(const struct sched_track *track, u64 time)
{
	return partition_point(i, 0, track->nr_samples, track->samples[i].time < time);
}

const struct sched_sample *sched_store__samples(const struct sched_store *store,
						const struct sched_interval *iv, size_t *nr)
{
	const struct sched_track *track = &store->threads[iv->thread->serial];
	size_t first = nr_before(track, iv->start);

	*nr = nr_before(track, iv->end) - first;
	return *nr ? track->samples + first : NULL;
}
