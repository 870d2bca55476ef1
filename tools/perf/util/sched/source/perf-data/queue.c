// SPDX-License-Identifier: GPL-2.0
/* Merge the events of all CPUs in order of time. See queue.h. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "objects.h"
#include "queue.h"

static_assert(offsetof(struct sched_event, dump) + sizeof(struct sched_dump) ==
	      sizeof(struct sched_event), "the dump is the largest of the details");

/* Returns a blank record for the caller to fill in, or NULL if out of memory. */
struct sched_record *sched_queue__add(struct sched_queue *queue, int cpu, u64 time)
{
	struct sched_cpu_queue *q = &queue->cpus[cpu];
	struct sched_record *event;

	if (q->nr == q->size) {
		size_t size = q->size + q->size / 2 + 4;

		event = realloc(q->events, size * sizeof(*event));
		if (!event)
			return NULL;
		q->events = event;
		q->size = size;
		queue->cpu_limit = max(queue->cpu_limit, cpu + 1);
	}

	event = &q->events[q->nr++];
	if (event > q->events + q->head && event[-1].e.ctx.time > time) {
		q->unsorted = q->sorted;
		q->sorted = q->sorted ?: q->nr - 1;
	}
	/* For all of it at once, the compiler would use a slow string instruction. */
	memset(&event->e, 0, offsetof(struct sched_event, name));
	memset(&event->e.name, 0, sizeof(event->e.name));
	memset(&event->e.dump, 0, sizeof(event->e.dump));
	event->e.ctx.time = time;
	event->e.ctx.cpu = cpu;
	event->pid = 0;
	event->cookie = 0;
	event->seq = queue->seq++;
	queue->latest = max(queue->latest, time);
	return event;
}

/* Take back the latest event of @cpu, unless it has been delivered. */
void sched_queue__drop_last(struct sched_queue *queue, int cpu)
{
	struct sched_cpu_queue *q = &queue->cpus[cpu];

	if (q->nr > q->head)
		q->nr--;
	if (q->sorted >= q->nr)
		q->sorted = 0;
}

static int cmp_events(const void *pa, const void *pb)
{
	const struct sched_record *a = pa, *b = pb;

	if (a->e.ctx.time != b->e.ctx.time)
		return a->e.ctx.time < b->e.ctx.time ? -1 : 1;
	return (int)(a->seq - b->seq);
}

/* Mostly there are two runs: a few of perf's own records, and then a batch of the same time. */
static void sort(struct sched_cpu_queue *q)
{
	struct sched_record *next = q->events + q->sorted, *end = q->events + q->nr;
	struct sched_record *to = next, *early;
	size_t nr;

	if (next >= end)
		return;
	if (q->unsorted)
		qsort(next, end - next, sizeof(*next), cmp_events);
	while (to > q->events + q->head && cmp_events(to - 1, next) > 0)
		to--;

	nr = next - to;
	early = memdup(to, nr * sizeof(*to));
	if (!early) {
		qsort(to, end - to, sizeof(*to), cmp_events);
		return;
	}
	for (size_t i = 0; i < nr; to++)
		*to = next < end && cmp_events(next, &early[i]) < 0 ? *next++ : early[i++];
	free(early);
}

static bool is_before(const struct sched_cpu_queue *a, const struct sched_cpu_queue *b)
{
	return cmp_events(&a->events[a->head], &b->events[b->head]) < 0;
}

static bool is_due(const struct sched_cpu_queue *q, u64 until)
{
	return q->head < q->nr && q->events[q->head].e.ctx.time <= until;
}

static void sift_down(struct sched_cpu_queue **heap, size_t nr, size_t at)
{
	struct sched_cpu_queue *q = heap[at];

	for (size_t child; (child = 2 * at + 1) < nr; at = child) {
		child += child + 1 < nr && is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], q))
			break;
		heap[at] = heap[child];
	}
	heap[at] = q;
}

/* Move no more events than have been delivered, or short rounds would take quadratic time. */
static void compact(struct sched_cpu_queue *q)
{
	if (q->head < q->nr - q->head)
		return;
	q->nr -= q->head;
	memmove(q->events, q->events + q->head, q->nr * sizeof(*q->events));
	q->head = 0;
}

/* Deliver the events up to the time @until. Stops at an error, and returns it. */
int sched_queue__flush(struct sched_queue *queue, u64 until,
		       int (*deliver)(struct sched_record *record, void *arg), void *arg)
{
	struct sched_cpu_queue **heap = queue->heap, *q;
	size_t nr = 0;

	for (q = queue->cpus; q < queue->cpus + queue->cpu_limit; q++) {
		if (q->sorted)
			sort(q);
		q->sorted = 0;
		q->unsorted = false;
		if (is_due(q, until))
			heap[nr++] = q;
	}
	for (size_t at = nr / 2; at--;)
		sift_down(heap, nr, at);

	while (nr) {
		int err;

		q = heap[0];
		err = deliver(&q->events[q->head++], arg);
		if (err)
			return err;

		if (!is_due(q, until)) {
			compact(q);
			heap[0] = heap[--nr];
		}
		sift_down(heap, nr, 0);
	}
	return 0;
}

void sched_queue__exit(struct sched_queue *queue)
{
	for (struct sched_cpu_queue *q = queue->cpus; q < queue->cpus + queue->cpu_limit; q++) {
		while (q->head < q->nr)
			sched_event__put_object(&q->events[q->head++].e);
		free(q->events);
	}
}
