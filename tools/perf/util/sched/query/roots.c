// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "roots.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static struct sched_link *holder_of(const struct sched_roots *roots, const struct sched_link *link)
{
	const struct sched_hang_thread *t = link->thread;

	return t->holder ? roots->links + (t->holder - roots->links->thread) : NULL;
}

static void mark_cycle(const struct sched_roots *roots, struct sched_link *any)
{
	struct sched_link *first = any, *link;
	u32 turn = 0;

	for (link = holder_of(roots, any); link != any; link = holder_of(roots, link))
		first = min(link, first);
	for (link = first; !link->root; link = holder_of(roots, link)) {
		link->root = first;
		link->depth = 0;
		link->turn = turn++;
	}
}

/* Follows the holders until it meets a link that has a root, or one of its own way. */
static void find_root(const struct sched_roots *roots, struct sched_link *link)
{
	struct sched_link **way = roots->order;
	size_t nr = 0;

	for (; !link->root && !link->depth && link->thread->holder; link = holder_of(roots, link)) {
		link->depth = 1;
		way[nr++] = link;
	}
	if (!link->root && link->thread->holder)
		mark_cycle(roots, link);
	link->root = link->root ?: link;

	while (nr--) {
		if (way[nr]->root)
			continue;
		link = holder_of(roots, way[nr]);
		way[nr]->root = link->root;
		way[nr]->depth = link->depth + 1;
	}
}

int sched_hang_thread__compare(const struct sched_hang_thread *a, const struct sched_hang_thread *b)
{
	return ORDER(a->holder, b->holder) ?: ORDER(a->on, b->on) ?: ORDER(a->cause, b->cause) ?:
	       ORDER(a->state, b->state) ?: ORDER(a->lost_owner, b->lost_owner) ?:
	       ORDER(a->late, b->late) ?: ORDER(a->denied, b->denied) ?:
	       strcmp(a->object ?: "", b->object ?: "") ?: strcmp(a->func ?: "", b->func ?: "");
}

static int compare_roots(const struct sched_link *a, const struct sched_link *b)
{
	return ORDER(sched_link__in_deadlock(b), sched_link__in_deadlock(a)) ?:
	       ORDER(b->nr_stuck, a->nr_stuck) ?: ORDER(b->nr_links, a->nr_links) ?:
	       (a->nr_links == 1 ? sched_hang_thread__compare(a->thread, b->thread) : 0) ?:
	       ORDER(a, b);
}

static int compare_links(const void *left, const void *right)
{
	const struct sched_link *a = *(struct sched_link * const *)left;
	const struct sched_link *b = *(struct sched_link * const *)right;

	return compare_roots(a->root, b->root) ?: ORDER(a->depth, b->depth) ?:
	       ORDER(a->turn, b->turn) ?: sched_hang_thread__compare(a->thread, b->thread) ?:
	       ORDER(b->nr_waiters, a->nr_waiters) ?: ORDER(a, b);
}

int sched_roots__init(struct sched_roots *roots, const struct sched_hang *hang)
{
	roots->nr = hang->nr;
	roots->links = calloc(hang->nr + 1, sizeof(*roots->links));
	roots->order = calloc(hang->nr + 1, sizeof(*roots->order));
	if (!roots->links || !roots->order)
		return -ENOMEM;

	for (size_t i = 0; i < hang->nr; i++)
		roots->links[i].thread = &hang->threads[i];
	for (size_t i = 0; i < hang->nr; i++)
		find_root(roots, &roots->links[i]);

	for (size_t i = 0; i < hang->nr; i++) {
		struct sched_link *link = &roots->links[i];

		if (link->thread->holder)
			holder_of(roots, link)->nr_waiters++;
		link->root->nr_links++;
		link->root->nr_stuck += link->thread->stuck;
		roots->order[i] = link;
	}
	qsort(roots->order, roots->nr, sizeof(*roots->order), compare_links);
	return 0;
}

void sched_roots__exit(struct sched_roots *roots)
{
	free(roots->links);
	free(roots->order);
	*roots = (struct sched_roots){};
}
