// SPDX-License-Identifier: GPL-2.0
/* perf sched why --json: each path as its intervals, one to a line. */
#include <errno.h>
#include <stdlib.h>
#include "util/util.h"
#include "culprit.h"
#include "findings.h"
#include "losses.h"
#include "why-functions.h"
#include "why.h"

struct writer {
	const struct sched_store *store;
	struct sched_json json;

	/* Of the interval at hand. */
	struct sched_culprit *holders;
	size_t nr_holders, max_holders;
};

static int add_turn(u64 start __maybe_unused, const struct sched_culprit *who, void *arg)
{
	struct writer *w = arg;

	if (!who->tid)
		return 0;
	if (realloc_array_as_needed(w->holders, w->max_holders, w->nr_holders, NULL))
		return -ENOMEM;
	w->holders[w->nr_holders++] = *who;
	return 0;
}

static int cmp_identity(const void *pa, const void *pb)
{
	const struct sched_culprit *a = pa, *b = pb;

	return SCHED_CMP(a->serial, b->serial) ?:
	       (a->comm == b->comm ? 0 : strcmp(a->comm, b->comm)) ?:
	       sched_cgroup__cmp(a->cgroup, b->cgroup);
}

static int cmp_time(const void *pa, const void *pb)
{
	const struct sched_culprit *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: cmp_identity(a, b);
}

/* One entry for each thread under each of its names, the longest first. */
static void merge_holders(struct writer *w)
{
	size_t nr = 1;

	if (w->nr_holders < 2)
		return;

	qsort(w->holders, w->nr_holders, sizeof(*w->holders), cmp_identity);
	for (size_t i = 1; i < w->nr_holders; i++) {
		if (cmp_identity(&w->holders[nr - 1], &w->holders[i]))
			w->holders[nr++] = w->holders[i];
		else
			w->holders[nr - 1].ns += w->holders[i].ns;
	}
	w->nr_holders = nr;
	qsort(w->holders, nr, sizeof(*w->holders), cmp_time);
}

static int put_runnable(struct writer *w, const struct sched_interval *iv)
{
	struct sched_json *json = &w->json;
	struct sched_blame blame;

	w->nr_holders = 0;
	if (sched_store__blame(w->store, iv, &blame, add_turn, w))
		return -ENOMEM;
	merge_holders(w);

	sched_json__delays(json, blame.ns, blame.quota);
	sched_json__taken(json, iv, &blame);
	sched_json__open(json, "holders", '[');
	for (size_t i = 0; i < w->nr_holders && i < SCHED_MAX_SHARES; i++) {
		const struct sched_culprit *who = &w->holders[i];

		sched_json__open(json, NULL, '{');
		sched_json__thread(json, w->store->threads[who->serial].thread, who->comm);
		sched_json__cgroup(json, "cgroup", who->cgroup);
		sched_json__number(json, "ns", who->ns);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
	return 0;
}

static int put_interval(const struct sched_interval *iv, void *chain __maybe_unused, void *arg)
{
	struct writer *w = arg;
	struct sched_json *json = &w->json;
	struct sched_blame blame;
	int err = 0;

	sched_json__break(json, "\n");
	sched_json__open(json, NULL, '{');
	sched_json__number(json, "start_ns", iv->start);
	sched_json__number(json, "end_ns", iv->end);
	sched_json__thread(json, iv->thread, iv->comm);
	sched_json__string(json, "state", sched_state__name(iv->state));

	if (iv->cpu >= 0)
		sched_json__number(json, "cpu", iv->cpu);
	if (iv->state == SCHED_BLOCKED)
		sched_json__string(json, "cause", sched_cause__name(iv->cause));
	sched_json__optional(json, "function", iv->func);
	sched_json__optional(json, "syscall", iv->syscall);
	sched_json__object(json, iv);
	if (iv->state == SCHED_UNKNOWN)
		sched_json__string(json, "unknown_why", sched_doubt__name(iv->doubt));
	if (iv->state == SCHED_RUNNABLE)
		err = put_runnable(w, iv);
	else if (!sched_store__blame(w->store, iv, &blame, NULL, NULL))
		sched_json__taken(json, iv, &blame);
	if (iv->state == SCHED_RUNNING)
		err = sched_json__functions(json, w->store, iv, blame.taken.total);
	sched_json__close(json, '}');
	return err;
}

static void put_head(struct sched_json *json, const struct sched_why *why, u64 start, u64 end)
{
	sched_json__begin(json, 1);
	sched_json__number(json, "start_ns", start);
	sched_json__number(json, "end_ns", end);
	sched_json__bool(json, "critical", why->critical);
}

/* The brackets stay open after a failure, so that nobody takes the rest for whole. */
static int put_path(struct sched_json *json, const struct sched_why *why,
		    const struct sched_subject *subject, struct sched_walk *walk)
{
	const struct sched_thread *thread = subject->track->thread;
	int err;

	put_head(json, why, subject->start, subject->end);
	sched_json__thread(json, thread, thread->comm);
	sched_json__open(json, "path", '[');
	err = sched_why__walk(why, subject, walk, NULL);
	if (!err) {
		sched_json__break(json, "\n");
		sched_json__close(json, ']');
	}
	return err;
}

/* A refusal should not come after gigabytes of output. */
static int check_size(const struct sched_why *why)
{
	struct sched_walk walk = {};
	int err = 0;

	for (size_t i = 0; i < why->nr_subjects && !err; i++)
		err = sched_why__walk(why, &why->subjects[i], &walk, NULL);
	sched_walk__exit(&walk);
	return err;
}

static int put_paths(struct sched_json *json, const struct sched_why *why, struct sched_walk *walk)
{
	int err = check_size(why);

	if (err)
		return err;

	put_head(json, why, why->start, why->end);
	sched_json__open(json, "paths", '[');
	for (size_t i = 0; i < why->nr_subjects && !ferror(json->out); i++) {
		sched_json__break(json, "\n");
		err = put_path(json, why, &why->subjects[i], walk);
		if (err)
			return err;
		sched_json__close(json, '}');
	}
	sched_json__break(json, why->nr_subjects ? "\n" : "\n\n");
	sched_json__close(json, ']');
	return 0;
}

int sched_why__json(const struct sched_why *why, FILE *out)
{
	struct writer w = { .store = &why->rec->store, .json.out = out };
	struct sched_walk walk = { .interval = put_interval, .arg = &w };
	int err = why->nr_subjects == 1 ? put_path(&w.json, why, why->subjects, &walk) :
					  put_paths(&w.json, why, &walk);

	if (!err && why->summary.rec)
		sched_findings__json(&why->findings, &why->summary, &w.json);
	if (!err)
		sched_json__end(&w.json);

	sched_walk__exit(&walk);
	free(w.holders);
	return err;
}
