/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_STORE_H
#define __PERF_SCHED_STORE_H

/*
 * What is kept of a recording: who held each CPU lately, which blame needs; or all
 * of it, for questions that jump about in time.
 *
 * Each thread then has a track: an array of pieces, of which each ends where the
 * next one starts. What many have in common is kept once.
 *
 *   threads[3]  | 100 blocked | 250 runnable | 270 running | ...
 *                     |  `--- link: the waker, threads[7]
 *                     `------ facts: "cat", blocked, pipe, pipe_read()
 *
 * A piece takes 16 bytes, and a switch adds at most three, and a turn on its CPU.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/stacks/table.h"
#include "disks.h"
#include "interrupts.h"
#include "throttles.h"

/**
 * struct sched_piece - a stored interval, or a leg of one
 * @start: its first nanosecond
 * @facts: for sched_store__facts() and sched_store__leg()
 * @link: the serial of its waker, or a leg's CPU; -1 for none
 */
struct sched_piece {
	u64 start;
	u32 facts;
	s32 link;
};

/**
 * struct sched_track - the life of a thread
 * @thread: whose
 * @pieces: in order
 * @nr: their number
 * @end: where the last one ends
 * @samples: in order; see samples.h
 * @nr_samples: their number
 * @worker: it is a kernel thread, or sleeps as one does when it has no work
 * @holder: who could have ended its last wait, if that never ended; set by sched_why__ask()
 */
struct sched_track {
	struct sched_thread *thread;
	struct sched_piece *pieces;
	size_t nr;
	u64 end;
	struct sched_sample *samples;
	size_t nr_samples;
	bool worker;
	const struct sched_track *holder;

	/* private: */
	size_t max_samples;
	size_t max;
	size_t found;		/* a hint, which even a const track keeps */
};

/**
 * struct sched_cpu_track - the time of a CPU
 * @holders: up to @since
 * @interrupts: what took it from those, and from @curr
 * @curr: who has had it from then on; NULL if it is idle or that is not @known
 * @since: see @holders
 * @known: see @curr
 */
struct sched_cpu_track {
	struct sched_holders holders;
	struct sched_interrupts interrupts;
	struct sched_thread *curr;
	u64 since;
	bool known;
};

/**
 * struct sched_store - start with it zeroed
 * @cpus: SCHED_MAX_CPUS of them, from the model
 * @nr_cpus: one more than the highest that has had an event
 * @disks: who used them
 * @some_tasks: others than the recorded ones may have had a CPU since its last turn
 * @threads: by serial; some are empty. This and all below is only filled by
 *	sched_store__add(), and then threads must not be freed.
 * @nr_threads: their number
 * @nr_pieces: of all of those
 * @spans: by thread, then by start, the outer first; in that order once all is read
 * @nr_spans: their number
 */
struct sched_store {
	struct sched_cpu_track *cpus;
	int nr_cpus;
	struct sched_disks disks;
	bool some_tasks;
	struct sched_track *threads;
	size_t nr_threads;
	size_t nr_pieces;
	struct sched_span *spans;
	size_t nr_spans;

	/* private: */
	size_t max_spans;
	struct stack_table facts;
	struct sched_leg *legs;
	size_t max_legs;
};

/* How a piece's facts are kept. */
struct sched_stored_facts {
	struct sched_facts facts;
	const struct sched_cgroup *quota;
	const struct sched_quota_log *on_and_off;
	u64 woken_early;	/* of a run: by how long its wakeup preceded the wait for a CPU */
	u64 late;		/* of a sleep: see sched_interval__late() */
	u16 timer_cpu;
	u8 rank;
	u8 holder_rank;
	bool throttled;
	bool doubtful;
	bool goes_on;		/* the next piece is a leg of the same wait */
};

int sched_store__add(struct sched_store *store, const struct sched_interval *iv);
void sched_store__exit(struct sched_store *store);

/*
 * Set @iv to the interval of @track that begins with the piece @at, and return the
 * place of the next. Its legs last until the next call.
 */
size_t sched_store__get(const struct sched_store *store, const struct sched_track *track, size_t at,
			struct sched_interval *iv);

/* Tell @listeners of every interval again, a thread at a time. */
int sched_store__replay(const struct sched_store *store, struct sched_listener *listeners);

/* Pointers into the store hold until something is added. */
static inline const struct sched_stored_facts *sched_store__stored(const struct sched_store *store,
								   const struct sched_piece *piece)
{
	return (const void *)stack_table__entry(&store->facts, piece->facts)->key;
}

static inline const struct sched_facts *sched_store__facts(const struct sched_store *store,
							   const struct sched_piece *piece)
{
	return &sched_store__stored(store, piece)->facts;
}

/* Of a piece that is runnable, from @start to @end. */
static inline struct sched_leg sched_store__leg(const struct sched_store *store,
						const struct sched_piece *piece, u64 start, u64 end)
{
	const struct sched_stored_facts *stored = sched_store__stored(store, piece);

	return (struct sched_leg){
		start, end, piece->link, stored->throttled, stored->doubtful, stored->rank,
		stored->holder_rank, stored->quota, stored->on_and_off
	};
}

/* The track of the thread with this serial, or NULL if it has no pieces. */
static inline const struct sched_track *sched_store__track(const struct sched_store *store,
							   size_t serial)
{
	if (serial >= store->nr_threads || !store->threads[serial].nr)
		return NULL;
	return &store->threads[serial];
}

/* The rest are for tracks that have pieces. */
static inline u64 sched_track__start(const struct sched_track *track)
{
	return track->pieces[0].start;
}

static inline u64 sched_track__end_of(const struct sched_track *track,
				      const struct sched_piece *piece)
{
	return piece + 1 < track->pieces + track->nr ? piece[1].start : track->end;
}

/* Fill in the timer of @iv, which is @piece or a part of it. */
static inline void sched_store__timer(const struct sched_store *store,
				      const struct sched_track *track,
				      const struct sched_piece *piece, struct sched_interval *iv)
{
	const struct sched_stored_facts *stored = sched_store__stored(store, piece);

	iv->expired = stored->late ? sched_track__end_of(track, piece) - stored->late : 0;
	iv->timer_cpu = stored->timer_cpu;
}

/* The piece that covers @time, or else the nearest. It is quickest close to the last one. */
const struct sched_piece *sched_track__find(const struct sched_track *track, u64 time);

#endif /* __PERF_SCHED_STORE_H */
