// SPDX-License-Identifier: GPL-2.0
/* Keep intervals and slices in arrays. See store.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/util.h"
#include "store.h"

/* The bytes of &struct sched_traits up to its padding. */
#define TRAITS_SIZE (offsetof(struct sched_traits, lock) + SCHED_LOCK_KEY_SIZE)

/* Mostly, a CPU does what it did two pieces ago, and a thread what it did three ago. */
static u32 intern(struct sched_store *store, const struct sched_track *track,
		  const struct sched_traits *traits)
{
	for (size_t ago = 2; ago <= 3 && ago <= track->nr; ago++) {
		const struct sched_piece *piece = &track->pieces[track->nr - ago];

		if (!memcmp(sched_store__traits(store, piece), traits, TRAITS_SIZE))
			return piece->traits;
	}
	return stack_table__add(&store->traits, traits, TRAITS_SIZE, 0);
}

static int append(struct sched_store *store, struct sched_track *track, u64 start, u64 end,
		  const struct sched_traits *traits, int link)
{
	u32 id = intern(store, track, traits);

	if (!id)
		return -ENOMEM;

	/* These arrays are nearly all of the memory, so they grow in small steps. */
	if (track->nr == track->max) {
		size_t max = track->max + track->max / 4 + 4;
		struct sched_piece *pieces = realloc(track->pieces, max * sizeof(*pieces));

		if (!pieces)
			return -ENOMEM;
		track->pieces = pieces;
		track->max = max;
	}
	track->pieces[track->nr++] = (struct sched_piece){ start, id, link };
	track->end = end;
	store->nr_pieces++;
	return 0;
}

static int append_legs(struct sched_store *store, struct sched_track *track,
		       const struct sched_interval *iv)
{
	int err = 0;

	for (size_t i = 0; i < iv->nr_legs && !err; i++) {
		const struct sched_leg *leg = &iv->legs[i];
		struct sched_traits traits = {
			.comm		= iv->comm,
			.cgroup		= leg->throttled ? leg->quota : NULL,
			.state		= SCHED_RUNNABLE,
			.throttled	= leg->throttled,
			.doubtful	= leg->doubtful,
		};

		if (leg->start < leg->end)
			err = append(store, track, leg->start, leg->end, &traits, leg->cpu);
	}
	return err;
}

/* The outermost frame like __x64_sys_fsync or __do_sys_wait4, less that prefix. */
static const char *find_syscall(const struct sched_frames *frames)
{
	for (u32 i = frames->nr_kernel; i--; ) {
		const char *name = frames->name[i];
		const char *sys = name && strstarts(name, "__") ? strstr(name, "_sys_") : NULL;

		if (sys)
			return sys + strlen("_sys_");
	}
	return NULL;
}

static const char *syscall_of(struct sched_store *store, const struct sched_frames *frames)
{
	u32 slot = hash_ptr(frames, SCHED_STORE_RECENT_BITS);

	if (store->recent[slot].frames != frames) {
		store->recent[slot].frames = frames;
		store->recent[slot].syscall = frames ? find_syscall(frames) : NULL;
	}
	return store->recent[slot].syscall;
}

int sched_store__add(const struct sched_interval *iv, void *arg)
{
	struct sched_traits traits = { .comm = iv->comm, .state = iv->state };
	struct sched_store *store = arg;
	struct sched_track *track;
	int link = iv->cpu;

	if (realloc_array_as_needed(store->threads, store->nr_threads, iv->thread->serial, NULL))
		return -ENOMEM;
	track = &store->threads[iv->thread->serial];
	track->thread = iv->thread;
	track->worker |= iv->thread->kthread;

	if (iv->state == SCHED_RUNNABLE)
		return append_legs(store, track, iv);

	if (iv->state == SCHED_UNKNOWN)
		traits.doubt = iv->doubt;

	if (iv->state == SCHED_BLOCKED) {
		traits.cause = iv->cause;
		traits.func = iv->func;
		traits.lock = iv->lock;
		traits.syscall = syscall_of(store, iv->frames);
		link = iv->waker.comm && iv->waker.tid > 0 && iv->waker.thread ?
		       (int)iv->waker.thread->serial : -1;
		track->worker |= iv->cause == SCHED_CAUSE_IDLE;
	}
	return append(store, track, iv->start, iv->end, &traits, link);
}

int sched_store__add_slice(int cpu, const struct sched_slice *slice, void *arg)
{
	static const struct sched_traits unknown = { .state = SCHED_UNKNOWN };
	const struct sched_who *who = &slice->who;
	struct sched_traits traits = {
		.comm	= who->comm,
		.cgroup	= who->cgroup,
		.state	= SCHED_RUNNING,
	};
	struct sched_store *store = arg;
	struct sched_track *track;

	if (realloc_array_as_needed(store->cpus, store->nr_cpus, (size_t)cpu, NULL))
		return -ENOMEM;
	track = &store->cpus[cpu];

	if (slice->end <= max(slice->start, track->end))
		return 0;
	if (track->nr && track->end < slice->start &&
	    append(store, track, track->end, slice->start, &unknown, -1))
		return -ENOMEM;

	return append(store, track, max(slice->start, track->end), slice->end, &traits,
		      who->thread ? (int)who->thread->serial : -1);
}

void sched_store__exit(struct sched_store *store)
{
	for (size_t i = 0; i < store->nr_threads; i++)
		free(store->threads[i].pieces);
	for (size_t i = 0; i < store->nr_cpus; i++)
		free(store->cpus[i].pieces);
	free(store->threads);
	free(store->cpus);
	stack_table__exit(&store->traits);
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
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (pieces[middle].start <= time)
			low = middle;
		else
			high = middle;
	}

	((struct sched_track *)track)->found = low;
	return &pieces[low];
}

int sched_store__holders(const struct sched_store *store, int cpu, u64 start, u64 end,
			 bool only_idle, sched_holder_fn fn, void *arg)
{
	const struct sched_piece *piece;
	const struct sched_track *track;
	int err = 0;

	if ((size_t)cpu >= store->nr_cpus || store->cpus[cpu].end <= start)
		return 0;
	track = &store->cpus[cpu];

	for (piece = sched_track__find(track, start);
	     piece < track->pieces + track->nr && piece->start < end && !err; piece++) {
		const struct sched_traits *traits = sched_store__traits(store, piece);
		const struct sched_track *holder = sched_store__track(store, piece->link);
		u64 until = sched_track__end_of(track, piece);

		if (traits->state == SCHED_RUNNING && ((holder && !only_idle) || piece->link < 0))
			err = fn(holder ? holder->thread : NULL, traits,
				 min(until, end) - max(piece->start, start), arg);
	}
	return err;
}

size_t sched_store__nr_stays(const struct sched_store *store, int cpu, u64 start, u64 end)
{
	const struct sched_piece *first;

	if ((size_t)cpu >= store->nr_cpus || store->cpus[cpu].end <= start)
		return 0;
	first = sched_track__find(&store->cpus[cpu], start);
	return sched_track__find(&store->cpus[cpu], end - 1) - first;
}
