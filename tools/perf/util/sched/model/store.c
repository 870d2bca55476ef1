// SPDX-License-Identifier: GPL-2.0
/* Keep intervals in arrays, and give them back. See store.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "store.h"

/* Mostly, a thread does what it did two or three pieces ago. */
static u32 intern(struct sched_store *store, const struct sched_track *track,
		  const struct sched_stored_facts *facts)
{
	for (size_t ago = min_t(size_t, 3, track->nr); ago >= 2; ago--) {
		const struct sched_piece *piece = &track->pieces[track->nr - ago];

		if (!memcmp(sched_store__stored(store, piece), facts, sizeof(*facts)))
			return piece->facts;
	}
	return stack_table__add(&store->facts, facts, sizeof(*facts), 0);
}

static int append(struct sched_store *store, struct sched_track *track, u64 start,
		  const struct sched_stored_facts *facts, int link)
{
	u32 id = intern(store, track, facts);

	if (!id)
		return -ENOMEM;

	/* These arrays are most of the memory, so they grow in small steps. */
	if (track->nr == track->max) {
		size_t max = track->max + track->max / 4 + 4;
		struct sched_piece *pieces = realloc(track->pieces, max * sizeof(*pieces));

		if (!pieces)
			return -ENOMEM;
		track->pieces = pieces;
		track->max = max;
	}
	track->pieces[track->nr++] = (struct sched_piece){ start, id, link };
	store->nr_pieces++;
	return 0;
}

/* When the wait for a CPU began that ends at @end, with the piece @at. */
static u64 runnable_since(const struct sched_store *store, const struct sched_track *track,
			  size_t at, u64 end)
{
	while (at-- && sched_store__facts(store, &track->pieces[at])->state == SCHED_RUNNABLE)
		end = track->pieces[at].start;
	return end;
}

int sched_store__add(struct sched_store *store, const struct sched_interval *iv)
{
	struct sched_stored_facts stored;
	struct sched_track *track;
	int err = 0;

	if (realloc_array_as_needed(store->threads, store->nr_threads, iv->thread->serial, NULL) ||
	    realloc_array_as_needed(store->legs, store->max_legs, iv->nr_legs, NULL))
		return -ENOMEM;
	track = &store->threads[iv->thread->serial];
	track->thread = iv->thread;
	track->worker |= iv->thread->kthread || iv->cause == SCHED_CAUSE_IDLE;
	track->end = iv->end;

	/* The bytes are compared, padding and all. */
	memset(&stored, 0, sizeof(stored));
	memcpy(&stored.facts, &iv->facts, sizeof(stored.facts));
	if (iv->state != SCHED_UNKNOWN)
		stored.facts.doubt = 0;
	if (iv->state == SCHED_RUNNING && iv->waker.comm)
		stored.woken_early = runnable_since(store, track, track->nr, iv->start) - iv->woken;
	stored.late = sched_interval__late(iv);
	stored.timer_cpu = stored.late ? iv->timer_cpu : 0;
	if (iv->state != SCHED_RUNNABLE)
		return append(store, track, iv->start, &stored,
			      iv->waker.tid > 0 ? (int)iv->waker.serial : -1);

	for (u32 i = 0; i < iv->nr_legs && !err; i++) {
		stored.quota = iv->legs[i].quota;
		stored.on_and_off = iv->legs[i].on_and_off;
		stored.throttled = iv->legs[i].throttled;
		stored.doubtful = iv->legs[i].doubtful;
		stored.rank = iv->legs[i].rank;
		stored.holder_rank = iv->legs[i].holder_rank;
		stored.goes_on = i + 1 < iv->nr_legs;
		err = append(store, track, iv->legs[i].start, &stored, iv->legs[i].cpu);
	}
	return err;
}

/* The waker's own track has its name and CPU at the time. */
static void get_waker(const struct sched_store *store, const struct sched_track *track,
		      const struct sched_piece *piece, struct sched_interval *iv)
{
	const struct sched_track *waker = sched_store__track(store, piece->link);
	const struct sched_facts *then;

	iv->woken = iv->end;
	if (iv->state == SCHED_RUNNING)
		iv->woken = runnable_since(store, track, piece - track->pieces, iv->start) -
			    sched_store__stored(store, piece)->woken_early;

	if (iv->waker_kind != SCHED_WAKER_THREAD) {
		iv->waker.comm = sched_interrupt;
	} else if (waker) {
		then = sched_store__facts(store, sched_track__find(waker, iv->woken - 1));
		if (then->state != SCHED_RUNNING)
			then = sched_store__facts(store, sched_track__find(waker, iv->woken));
		iv->waker = (struct sched_who){ then->comm, then->cgroup, waker->thread->tid,
						waker->thread->pid, piece->link };
		iv->woken_on = then->cpu;
	}
}

size_t sched_store__get(const struct sched_store *store, const struct sched_track *track, size_t at,
			struct sched_interval *iv)
{
	const struct sched_piece *piece = &track->pieces[at];

	*iv = (struct sched_interval){
		.thread	= track->thread,
		.start	= piece->start,
		.end	= sched_track__end_of(track, piece),
		.legs	= store->legs,
		.facts	= *sched_store__facts(store, piece),
	};
	if (iv->state != SCHED_RUNNABLE) {
		get_waker(store, track, piece, iv);
		sched_store__timer(store, track, piece, iv);
		return at + 1;
	}

	do {
		iv->end = sched_track__end_of(track, piece);
		store->legs[iv->nr_legs++] = sched_store__leg(store, piece, piece->start, iv->end);
	} while (sched_store__stored(store, piece++)->goes_on);
	return at + iv->nr_legs;
}

int sched_store__replay(const struct sched_store *store, struct sched_listener *listeners)
{
	struct sched_interval iv;
	int err = 0;

	for (size_t i = 0; i < store->nr_threads; i++) {
		for (size_t at = 0; at < store->threads[i].nr && !err; ) {
			at = sched_store__get(store, &store->threads[i], at, &iv);
			err = sched_listeners__tell(listeners, &iv);
		}
	}
	return err;
}

void sched_store__exit(struct sched_store *store)
{
	for (size_t i = 0; i < store->nr_threads; i++) {
		free(store->threads[i].pieces);
		free(store->threads[i].samples);
	}
	for (int cpu = 0; cpu < store->nr_cpus; cpu++) {
		sched_holders__exit(&store->cpus[cpu].holders);
		sched_interrupts__exit(&store->cpus[cpu].interrupts);
	}
	sched_disks__exit(&store->disks);
	free(store->threads);
	free(store->cpus);
	free(store->legs);
	free(store->spans);
	stack_table__exit(&store->facts);
}

const struct sched_piece *sched_track__find(const struct sched_track *track, u64 time)
{
	const struct sched_piece *pieces = track->pieces;
	size_t low = track->found, high = low + 1;

	/* Widen the range around the last answer until it holds this one, and then halve it. */
	for (size_t step = 1; low && pieces[low].start > time; step *= 2) {
		high = low;
		low -= min(step, low);
	}
	for (size_t step = 1; high < track->nr && pieces[high].start <= time; step *= 2) {
		low = high;
		high = min(high + step, track->nr);
	}
	low = partition_point(i, low + 1, high, pieces[i].start <= time) - 1;

	((struct sched_track *)track)->found = low;
	return &pieces[low];
}
