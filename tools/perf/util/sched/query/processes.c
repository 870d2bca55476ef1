// SPDX-License-Identifier: GPL-2.0
/* Put threads into their processes, and both in order. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "processes.h"

static int cmp_by_pid(const void *pa, const void *pb)
{
	const struct sched_thread *a = (*(struct sched_totals * const *)pa)->thread;
	const struct sched_thread *b = (*(struct sched_totals * const *)pb)->thread;

	return SCHED_CMP(a->pid, b->pid) ?: SCHED_CMP(a->serial, b->serial);
}

static int cmp_threads(const void *pa, const void *pb)
{
	const struct sched_totals *a = *(struct sched_totals * const *)pa;
	const struct sched_totals *b = *(struct sched_totals * const *)pb;

	return SCHED_CMP(b->rank, a->rank) ?: SCHED_CMP(a->thread->tid, b->thread->tid) ?:
	       SCHED_CMP(a->start, b->start);
}

static int cmp_processes(const void *pa, const void *pb)
{
	const struct sched_process *a = pa, *b = pb;

	return SCHED_CMP(b->subject, a->subject) ?: SCHED_CMP(a->birth, b->birth) ?:
	       SCHED_CMP(b->rank, a->rank) ?: SCHED_CMP(a->pid, b->pid) ?:
	       cmp_threads(a->threads, b->threads);
}

/* The threads of a process are next to each other, in order of appearance. */
static void add_to_process(struct sched_process *list, size_t *nr, struct sched_totals **slot,
			   int key)
{
	struct sched_process *p = *nr ? &list[*nr - 1] : NULL;
	const struct sched_thread *t = (*slot)->thread;
	bool same_pid = p && p->pid == t->pid && t->pid >= 0;

	if (!same_pid || (t->born && t->tid == t->pid)) {
		p = &list[(*nr)++];
		p->pid = t->pid;
		p->recycled = same_pid;
		p->name = t->process ?: t->comm;
		p->first = t;
		p->threads = slot;
		if (key == SCHED_SORT_BIRTH && t->born)
			p->birth = t->birth;
	}

	if (t->tid == t->pid)
		p->name = t->comm;
	p->command |= t->command;
	p->subject |= sched_thread__is_subject(t);
	p->rank = key == SCHED_SORT_LONGEST ? max(p->rank, (*slot)->rank) : p->rank + (*slot)->rank;
	p->nr_threads++;
}

struct sched_process *sched_processes__sort(struct sched_totals **threads, size_t nr_threads,
					    int key, size_t *nr)
{
	struct sched_process *list = calloc(nr_threads, sizeof(*list)), *p;

	if (!list)
		return NULL;

	qsort(threads, nr_threads, sizeof(*threads), cmp_by_pid);
	for (size_t i = 0; i < nr_threads; i++) {
		threads[i]->rank = sched_sums__rank(&threads[i]->sums, key);
		add_to_process(list, nr, &threads[i], key);
	}

	for (p = list; p < list + *nr; p++)
		qsort(p->threads, p->nr_threads, sizeof(*p->threads), cmp_threads);
	qsort(list, *nr, sizeof(*list), cmp_processes);

	for (p = list; p < list + *nr; p++) {
		for (size_t i = 0; i < p->nr_threads; i++)
			p->threads[i]->process = p;
	}
	return list;
}
