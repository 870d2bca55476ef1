// SPDX-License-Identifier: GPL-2.0
#include "util/sched/query/roots.h"
#include "hang.h"
#include "json.h"

#define VERSION 1

static void put_ids(struct sched_json *json, const struct sched_hang_thread *t)
{
	sched_json__int(json, "pid", t->pid);
	sched_json__int(json, "tid", t->tid);
	sched_json__string(json, "comm", t->comm);
}

static void put_thread(struct sched_json *json, const struct sched_hang_thread *t)
{
	const char state[] = { t->state, '\0' };

	sched_json__open_row(json);
	put_ids(json, t);
	sched_json__string(json, "state", state);
	sched_json__bool(json, "stuck", t->stuck);
	sched_json__string(json, "cause", t->state == 'R' ? NULL : sched_cause__name(t->cause));
	sched_json__string(json, "object", t->object);
	sched_json__optional(json, "on", sched_obstacle__name(t->on));
	sched_json__optional(json, "function", t->func);

	if (t->holder) {
		sched_json__open(json, "holder", '{');
		put_ids(json, t->holder);
		sched_json__number(json, "threads", t->nr_threads);
		sched_json__number(json, "processes", t->nr_processes);
		sched_json__close(json, '}');
	} else {
		sched_json__string(json, "holder", NULL);
	}
	if (t->lost_owner)
		sched_json__number(json, "lost_owner", t->lost_owner);
	if (t->denied || t->late)
		sched_json__string(json, "unread", t->late ? "blocked" : "denied");
	sched_json__close(json, '}');
}

static void put_deadlocks(struct sched_json *json, const struct sched_roots *roots)
{
	sched_json__break(json, "\n ");
	sched_json__open(json, "deadlocks", '[');
	for (size_t i = 0; i < roots->nr; i++) {
		const struct sched_link *link = roots->order[i];

		if (!sched_link__in_deadlock(link))
			continue;
		if (link == link->root)
			sched_json__open(json, NULL, '[');
		sched_json__int(json, NULL, link->thread->tid);
		if (link->thread->holder == link->root->thread)
			sched_json__close(json, ']');
	}
	sched_json__close(json, ']');
}

int sched_hang__json_lists(const struct sched_hang *hang, struct sched_json *json)
{
	struct sched_roots roots;
	int err = sched_roots__init(&roots, hang);

	if (!err) {
		put_deadlocks(json, &roots);
		sched_json__open_rows(json, "threads");
		for (size_t i = 0; i < roots.nr; i++)
			put_thread(json, roots.order[i]->thread);
		sched_json__close_rows(json);
	}
	sched_roots__exit(&roots);
	return err;
}

int sched_hang__json(const struct sched_hang *hang, FILE *out)
{
	struct sched_json json = { .out = out };
	int err;

	sched_json__begin(&json, VERSION);
	sched_json__number(&json, "over_ns", hang->ns);
	sched_json__number(&json, "examined", hang->nr_asked);
	sched_json__number(&json, "denied", hang->nr_denied);
	sched_json__number(&json, "blocked", hang->nr_late);
	err = sched_hang__json_lists(hang, &json);
	sched_json__end(&json);
	return err;
}
