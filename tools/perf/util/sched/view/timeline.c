// SPDX-License-Identifier: GPL-2.0
/* Turn the store into the bars of a timeline. See timeline.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/util.h"
#include "timeline.h"

/* The next bar of a thread's track or, without one, of a CPU. */
struct cursor {
	u64 end;
	u64 order;
	const struct sched_track *track;
	int cpu;
	size_t at;
};

static int no_memory(void)
{
	pr_err("Not enough memory for the timeline.\n");
	return -ENOMEM;
}

static int add_step(const struct sched_interval *iv, void *chain __maybe_unused, void *arg)
{
	struct sched_timeline *tl = arg;
	struct sched_step *last = tl->nr_steps ? &tl->steps[tl->nr_steps - 1] : NULL;

	if (last && last->thread == iv->thread && last->end == iv->start) {
		last->end = iv->end;
		return 0;
	}
	if (realloc_array_as_needed(tl->steps, tl->max_steps, tl->nr_steps, NULL))
		return -ENOMEM;
	tl->steps[tl->nr_steps++] = (struct sched_step){ iv->thread, iv->start, iv->end };
	__set_bit(iv->thread->serial, tl->on_path);
	return 0;
}

int sched_timeline__add_paths(struct sched_timeline *tl, const struct sched_why *why)
{
	struct sched_walk walk = { .interval = add_step, .arg = tl };
	int err = 0;

	tl->on_path = bitmap_zalloc(why->rec->threads.nr);
	if (!tl->on_path)
		return no_memory();
	tl->sum->chosen = tl->on_path;

	for (size_t i = 0; !err && i < why->nr_subjects; i++)
		err = sched_why__walk(why, &why->subjects[i], &walk, NULL);
	sched_walk__exit(&walk);
	return err;
}

/* A wait for a CPU is split wherever a throttle begins or ends. */
static int count_splits(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct sched_timeline *tl = container_of(listener, struct sched_timeline, listener);

	for (const struct sched_leg *leg = iv->legs; leg < iv->legs + iv->nr_legs; leg++) {
		u64 start = max(leg->start, iv->start), end = min(leg->end, iv->end);

		if (start >= end)
			continue;
		tl->nr_splits += sched_leg__nr_parts(leg, start, end) - 1;
		tl->nr_splits += start > iv->start && leg->throttled != leg[-1].throttled;
		tl->throttled |= leg->throttled || leg->on_and_off;
	}
	return 0;
}

/* The end of the bar that starts at @start, in @leg or after it. Moves @leg to there. */
static u64 end_of_bar(const struct sched_interval *iv, const struct sched_leg **leg, u64 start)
{
	bool throttled = false;

	for (u64 at = start; iv->nr_legs && at < iv->end; ) {
		struct sched_leg part;

		while ((*leg)->end <= at)
			++*leg;
		part = sched_leg__part(*leg, at);
		if (at > start && part.throttled != throttled)
			return at;
		throttled = part.throttled;
		at = part.end;
	}
	return iv->end;
}

static u64 end_of_turn(const struct sched_holders *h, size_t at)
{
	return at + 1 < h->nr ? sched_turn__start(&h->turns[at + 1]) : h->end;
}

/* Whether anything of a CPU's turn @at is known and selected, which is then in @bar. */
static bool get_turn(const struct sched_timeline *tl, int cpu, size_t at,
		     struct sched_interval *bar)
{
	const struct sched_summary *sum = tl->sum;
	const struct sched_store *store = &sum->rec->store;
	const struct sched_holders *h = &store->cpus[cpu].holders;
	const struct sched_culprit *turn = &h->turns[at];

	*bar = (struct sched_interval){
		.thread	= turn->tid > 0 ? store->threads[turn->serial].thread : NULL,
		.start	= max(sched_turn__start(turn), sum->start),
		.end	= min(end_of_turn(h, at), sum->end),
		.comm	= turn->comm,
		.cpu	= cpu,
	};
	return turn->tid != SCHED_CROWD && bar->start < bar->end &&
	       sched_selection__has_cpu(sum->sel, cpu);
}

static int add_up_cpus(struct sched_timeline *tl)
{
	const struct sched_store *store = &tl->sum->rec->store;
	struct sched_interval bar;
	int err = 0;

	tl->cpus = calloc(store->nr_cpus + 1, sizeof(*tl->cpus));
	for (int cpu = 0; tl->cpus && cpu < store->nr_cpus; cpu++) {
		for (size_t at = 0; !err && at < store->cpus[cpu].holders.nr; at++) {
			struct sched_culprit name = { .tid = SCHED_CROWD };

			if (!get_turn(tl, cpu, at, &bar))
				continue;
			name.comm = bar.comm;
			name.ns = bar.thread ? sched_interval__ns(&bar) : 0;
			tl->cpus[cpu].nr_turns++;
			tl->cpus[cpu].busy_ns += name.ns;
			err = sched_tally__add(&tl->names, &name);
		}
	}
	return tl->cpus && !err ? 0 : no_memory();
}

int sched_timeline__add_up(struct sched_timeline *tl)
{
	tl->listener.interval = count_splits;
	tl->sum->opts.by_birth = true;
	sched_listeners__add(&tl->sum->listeners, &tl->listener);
	return sched_summary__read(tl->sum) ?: add_up_cpus(tl);
}

void sched_timeline__exit(struct sched_timeline *tl)
{
	sched_tally__exit(&tl->names);
	bitmap_free(tl->on_path);
	free(tl->steps);
	free(tl->cpus);
}

static bool is_selected(const struct sched_thread *t)
{
	const struct sched_totals *totals = t ? t->priv : NULL;

	return totals && totals->process;
}

const struct sched_thread *sched_timeline__arrow(const struct sched_timeline *tl,
						 const struct sched_interval *bar)
{
	const struct sched_totals *totals;
	const struct sched_thread *waker;

	if (bar->state != SCHED_RUNNING || !bar->waker.tid)
		return NULL;
	waker = tl->sum->rec->store.threads[bar->waker.serial].thread;
	if (!is_selected(waker))
		return NULL;

	totals = waker->priv;
	return bar->woken >= totals->start && bar->woken < totals->end &&
	       sched_selection__has_cpu(tl->sum->sel, bar->woken_on) ? waker : NULL;
}

const struct sched_thread *sched_timeline__span(const struct sched_timeline *tl,
						const struct sched_span *span,
						struct sched_period *part)
{
	const struct sched_track *track = sched_store__track(&tl->sum->rec->store, span->serial);

	part->start = max(span->start, tl->sum->start);
	part->end = min(span->end, tl->sum->end);
	if (part->start >= part->end || !track || !is_selected(track->thread))
		return NULL;
	return track->thread;
}

static int draw_interval(const struct sched_store *store, const struct sched_interval *iv,
			 sched_bar_fn draw, void *arg)
{
	const struct sched_leg *leg = iv->legs;
	struct sched_interval bar = *iv;
	struct sched_blame blame;
	struct sched_verdict by;

	while (bar.start < iv->end) {
		bar.end = end_of_bar(iv, &leg, bar.start);
		sched_store__blame(store, &bar, &blame, NULL, NULL);
		if (sched_blame__verdict(&blame, sched_interval__ns(&bar), &by))
			return no_memory();
		draw(&bar, &by, arg);
		bar.start = bar.end;
	}
	return 0;
}

/* Returns whether there is another bar. At a switch, a run ends first, and then the turn. */
static bool look_ahead(const struct sched_store *store, struct cursor *c)
{
	const struct sched_holders *h = &store->cpus[c->cpu].holders;
	const struct sched_piece *piece;

	if (c->at == (c->track ? c->track->nr : h->nr))
		return false;
	if (!c->track) {
		c->end = end_of_turn(h, c->at);
		c->order = 1ULL << 32 | c->cpu;
		return true;
	}

	piece = &c->track->pieces[c->at];
	while (sched_store__stored(store, piece)->goes_on)
		piece++;
	c->end = sched_track__end_of(c->track, piece);
	c->order = (sched_store__facts(store, piece)->state == SCHED_RUNNING ? 0 : 2ULL << 32) |
		   c->track->thread->serial;
	return true;
}

static int cmp_cursors(const void *pa, const void *pb)
{
	const struct cursor *a = pa, *b = pb;

	return SCHED_CMP(a->end, b->end) ?: SCHED_CMP(a->order, b->order);
}

static void sift_down(struct cursor *heap, size_t nr)
{
	struct cursor top = heap[0];
	size_t at = 0;

	for (size_t child = 1; child < nr; at = child, child = 2 * at + 1) {
		child += child + 1 < nr && cmp_cursors(&heap[child + 1], &heap[child]) < 0;
		if (cmp_cursors(&top, &heap[child]) < 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = top;
}

int sched_timeline__draw(const struct sched_timeline *tl, FILE *out, sched_bar_fn draw, void *arg)
{
	const struct sched_store *store = &tl->sum->rec->store;
	struct cursor *heap = calloc(store->nr_cpus + store->nr_threads + 1, sizeof(*heap));
	struct sched_interval iv, copy;
	size_t nr = 0;
	int err = 0;

	if (!heap)
		return no_memory();
	for (int cpu = 0; cpu < store->nr_cpus; cpu++) {
		heap[nr] = (struct cursor){ .cpu = cpu };
		nr += look_ahead(store, &heap[nr]);
	}
	for (size_t i = 0; i < store->nr_threads; i++) {
		heap[nr] = (struct cursor){ .track = &store->threads[i] };
		nr += is_selected(store->threads[i].thread) && look_ahead(store, &heap[nr]);
	}
	qsort(heap, nr, sizeof(*heap), cmp_cursors);

	while (nr && !err && !ferror(out)) {
		const struct sched_interval *bar;

		if (heap->track) {
			heap->at = sched_store__get(store, heap->track, heap->at, &iv);
			bar = sched_window__cut(&tl->sum->window, &iv, &copy);
			err = bar ? draw_interval(store, bar, draw, arg) : 0;
		} else if (get_turn(tl, heap->cpu, heap->at++, &iv)) {
			draw(&iv, NULL, arg);
		}
		if (!look_ahead(store, heap))
			*heap = heap[--nr];
		sift_down(heap, nr);
	}
	free(heap);
	return err;
}
