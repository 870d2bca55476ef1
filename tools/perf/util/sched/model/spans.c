// SPDX-License-Identifier: GPL-2.0
/*
 * Pair the beginnings and ends of spans.
 *
 * Each thread, or goroutine, has a stack of those that are open. An end takes the
 * latest that has its name and its frame. So a call that an exception or longjmp()
 * has left is never taken for another: it stays, until its frame is used again.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/id-hashmap.h"
#include "util/util.h"
#include "spans.h"
#include "tasks.h"

struct open_span {
	struct sched_span span;
	u64 frame;
};

struct open_spans {
	size_t nr;
	size_t max;
	struct open_span *list;
};

static long thread_key(const struct sched_task *task)
{
	return task->t.serial * 2 + 1;
}

/* A goroutine's address is even, and far below the bits of the process. */
static long key_of(const struct sched_task *task, const struct sched_event *e)
{
	if (!e->goroutine)
		return thread_key(task);
	return (e->goroutine & ~1ULL) ^ (u64)e->current.pid << 41;
}

static void keep(struct sched_model *m, const struct sched_span *span)
{
	struct sched_store *store = &m->rec->store;

	if (m->err || !m->rec->keep)
		return;
	if (realloc_array_as_needed(store->spans, store->max_spans, store->nr_spans, NULL))
		m->err = -ENOMEM;
	else
		store->spans[store->nr_spans++] = *span;
}

static void take(struct sched_model *m, struct open_spans *open, struct open_span *at)
{
	keep(m, &at->span);
	memmove(at, at + 1, (open->list + --open->nr - at) * sizeof(*at));
}

static void take_all(struct sched_model *m, struct open_spans *open)
{
	for (size_t i = 0; i < open->nr; i++)
		keep(m, &open->list[i].span);
	free(open->list);
	free(open);
}

static struct open_span *find(struct open_spans *open, const struct sched_event *e)
{
	for (size_t i = open->nr; i--; ) {
		struct open_span *at = &open->list[i];

		if (!e->span || (at->span.name == e->span && at->frame == e->frame))
			return at;
	}
	return NULL;
}

void sched_spans__begin(struct sched_model *m, struct sched_task *curr __maybe_unused,
			const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);
	struct open_spans *open;
	struct open_span *left;

	if (!task || task->t.dead)
		task = sched_task__findnew(m, task, e->tid);
	if (!task)
		return;
	if (!hashmap__find(&m->spans, key_of(task, e), &open))
		open = id_hashmap__add_copy(&m->spans, key_of(task, e), &(struct open_spans){},
					    sizeof(*open));
	if (!open || realloc_array_as_needed(open->list, open->max, open->nr, NULL)) {
		m->err = -ENOMEM;
		return;
	}

	left = e->frame ? find(open, e) : NULL;
	if (left || open->nr == SCHED_MAX_OPEN_SPANS)
		take(m, open, left ?: open->list);
	open->list[open->nr++] = (struct open_span){
		.span	= { .name = e->span, .start = m->now, .serial = task->t.serial },
		.frame	= e->frame,
	};
}

void sched_spans__end(struct sched_model *m, struct sched_task *curr __maybe_unused,
		      const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);
	struct open_spans *open;
	struct open_span *at;

	if (!task || !hashmap__find(&m->spans, key_of(task, e), &open))
		return;
	at = find(open, e);
	if (!at)
		return;

	/* Its own end, and the beginning of another, may be among what is missing. */
	if (sched_coverage__whole_since(m->cov, at->span.start)) {
		at->span.end = m->now;
		at->span.moved = at->span.serial != task->t.serial ||
				 (e->goroutine && task->yielded > at->span.start);
		for (struct sched_listener *l = m->rec->listeners; l && !m->err; l = l->next)
			m->err = l->span ? l->span(l, &at->span, &task->t) : 0;
	}
	take(m, open, at);

	/* Nothing tells when a goroutine is gone. */
	if (e->goroutine && !open->nr) {
		hashmap__delete(&m->spans, key_of(task, e), NULL, NULL);
		take_all(m, open);
	}
}

void sched_spans__yield(struct sched_model *m, struct sched_task *curr __maybe_unused,
			const struct sched_event *e)
{
	struct sched_task *task = sched_task__find(m, e->tid);

	if (task)
		task->yielded = m->now;
}

void sched_spans__abandon(struct sched_model *m, struct sched_task *task)
{
	struct open_spans *open;

	if (hashmap__delete(&m->spans, thread_key(task), NULL, &open))
		take_all(m, open);
}

static int cmp_spans(const void *pa, const void *pb)
{
	const struct sched_span *a = pa, *b = pb;

	if (a->serial != b->serial)
		return a->serial < b->serial ? -1 : 1;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	return strcmp(a->name, b->name);
}

void sched_spans__exit(struct sched_model *m)
{
	struct hashmap *spans = &m->spans;
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(spans, entry, bucket)
		take_all(m, entry->pvalue);
	hashmap__clear(spans);
}

void sched_spans__finish(struct sched_model *m)
{
	struct sched_store *store = &m->rec->store;

	sched_spans__exit(m);
	if (store->nr_spans)
		qsort(store->spans, store->nr_spans, sizeof(*store->spans), cmp_spans);
}

void sched_spans__init(struct sched_model *m)
{
	id_hashmap__init(&m->spans);
}
