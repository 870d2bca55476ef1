// SPDX-License-Identifier: GPL-2.0
/* Put a summary's threads into their processes, and both in order. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include "processes.h"
#include "summary.h"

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
static void add_to_process(struct sched_summary *sum, struct sched_totals **slot)
{
	struct sched_process *p = sum->nr_processes ? &sum->processes[sum->nr_processes - 1] : NULL;
	const struct sched_thread *t = (*slot)->thread;
	bool same_pid = p && p->pid == t->pid && t->pid >= 0;

	if (!same_pid || (t->born && t->tid == t->pid)) {
		p = &sum->processes[sum->nr_processes++];
		p->pid = t->pid;
		p->recycled = same_pid;
		p->name = t->process ?: t->comm;
		p->first = t;
		p->threads = slot;
		if (sum->opts.by_birth && !sum->opts.sort && t->born)
			p->birth = t->birth;
	}

	if (t->tid == t->pid)
		p->name = t->comm;
	p->command |= t->command;
	p->subject |= sched_thread__is_subject(t);
	p->rank = sum->sort_key == SCHED_SORT_LONGEST ? max(p->rank, (*slot)->rank) :
							p->rank + (*slot)->rank;
	p->nr_threads++;
}

int sched_summary__sort_processes(struct sched_summary *sum)
{
	sum->processes = calloc(sum->nr_threads, sizeof(*sum->processes));
	if (!sum->processes)
		return -ENOMEM;

	qsort(sum->threads, sum->nr_threads, sizeof(*sum->threads), cmp_by_pid);
	for (size_t i = 0; i < sum->nr_threads; i++)
		add_to_process(sum, &sum->threads[i]);

	for (size_t i = 0; i < sum->nr_processes; i++) {
		struct sched_process *p = &sum->processes[i];

		qsort(p->threads, p->nr_threads, sizeof(*p->threads), cmp_threads);
	}
	qsort(sum->processes, sum->nr_processes, sizeof(*sum->processes), cmp_processes);

	for (size_t i = 0; i < sum->nr_processes; i++) {
		for (size_t j = 0; j < sum->processes[i].nr_threads; j++)
			sum->processes[i].threads[j]->process = &sum->processes[i];
	}
	return 0;
}
