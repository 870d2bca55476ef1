// SPDX-License-Identifier: GPL-2.0
/* Make an event of a clock's sample. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/compat.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "samples.h"

/*
 * Chance, and a clock that is held up, give a thread fewer samples than its time
 * should. But if they are this much too few, it ran where there was no clock.
 */
#define MAX_PERIODS 3

static bool is_clock(const struct perf_event_attr *attr)
{
	u64 needed = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	return attr->type == PERF_TYPE_SOFTWARE && attr->sample_period &&
	       (attr->sample_type & needed) == needed &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
		attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* One that the user added comes after the recorder's. */
struct evsel *sched_samples__clock(struct evlist *evlist)
{
	struct evsel *evsel, *clock = NULL;

	evlist__for_each_entry(evlist, evsel) {
		if (is_clock(&evsel->core.attr))
			clock = evsel;
	}
	return clock;
}

static u32 sample_ns(const struct perf_event_attr *attr)
{
	u64 period = attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period;

	period = min_t(u64, period, UINT32_MAX / MAX_PERIODS);
	/* The time in a mode that is not sampled must not go to the other. */
	return attr->exclude_kernel || attr->exclude_user ? period : period * MAX_PERIODS;
}

/* Distributions strip their programs, and the file says more than no name. */
static int name_leaf(struct sched_payload *p, const struct sched_frames **frames)
{
	const struct sched_frames *chain = *frames, *leaf;
	int err = sched_chains__leaf(&p->dec->chains, p->machine, p->sample, &leaf);
	const char **names;

	if (err || !leaf->name[0])
		return err;
	names = memdup(chain->name, chain->nr * sizeof(*names));
	if (!names)
		return -ENOMEM;
	names[0] = leaf->name[0];
	*frames = sched_source__frames(p->dec->src, names, chain->nr, chain->nr_kernel);
	free(names);
	return *frames ? 0 : -ENOMEM;
}

int sched_payload__sample(struct sched_payload *p, struct sched_event *e)
{
	struct sched_chains *chains = &p->dec->chains;
	const struct sched_frames **frames = &e->sample.frames;
	struct perf_sample *sample = p->sample;

	e->kind = SCHED_EV_SAMPLE;
	e->tid = sample->tid;
	e->sample = (struct sched_sample){
		.time	= e->ctx.time,
		.ns	= sample_ns(&sample->evsel->core.attr),
		.cpu	= e->ctx.cpu,
	};

	if (p->dec->src->frames) {
		u64 generation = sched_tasks__generation(&p->dec->tasks, sample->pid);
		int err = sched_chains__whole(chains, p->machine, sample, generation, frames);

		if (sample->deferred_callchain)
			p->cookie = sample->deferred_cookie;
		if (!err && *frames && !(*frames)->name[0])
			return name_leaf(p, frames);
		if (err || *frames || p->cookie)
			return err;
	}
	return sched_chains__leaf(chains, p->machine, sample, frames);
}
