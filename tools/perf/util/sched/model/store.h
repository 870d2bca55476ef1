/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_STORE_H
#define __PERF_SCHED_STORE_H

/*
 * A whole recording in memory, for questions that jump about in time.
 *
 * Each thread and each CPU has a track: an array of pieces, of which each ends
 * where the next one starts. What many pieces have in common is kept once.
 *
 *   threads[3]  | 100 blocked | 250 runnable | 270 running | ...
 *                     |  `--- link: the waker, threads[7]
 *                     `------ traits: "cat", blocked, pipe, pipe_read()
 *   cpus[1]     | 90 idle | 200 threads[7] | 270 threads[3] | ...
 *
 * A piece takes 16 bytes, and a switch adds at most three.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/stacks/table.h"
#include "interval.h"

/**
 * struct sched_traits - what a thread did; see &struct sched_interval
 * @comm: its name then
 * @cgroup: on a CPU's track, its cgroup; if @throttled, the quota's. May be NULL.
 * @func: if blocked, the kernel function that it slept in, or NULL
 * @syscall: if blocked, the system call that it was in, such as "fsync", or NULL
 * @state: an &enum sched_state; on a CPU's track, running or unknown
 * @cause: if blocked, an &enum sched_cause
 * @doubt: if unknown, an &enum sched_doubt
 * @throttled: if runnable, as in &struct sched_leg
 * @doubtful: likewise
 * @lock: if blocked, as in the interval
 */
struct sched_traits {
	const char *comm;
	const struct sched_cgroup *cgroup;
	const char *func;
	const char *syscall;
	u8 state;
	u8 cause;
	u8 doubt;
	bool throttled;
	bool doubtful;
	u8 unused[3];		/* the bytes are compared */
	struct sched_lock_key lock;
};

/**
 * struct sched_piece - an interval, a leg of one, or a CPU's slice
 * @start: its first nanosecond
 * @traits: for sched_store__traits()
 * @link: if blocked, the serial of the thread that ended the wait. On a CPU's
 *	track, that of the thread that ran. Otherwise the CPU. -1 for none.
 */
struct sched_piece {
	u64 start;
	u32 traits;
	s32 link;
};

/**
 * struct sched_track - the life of a thread, or the time of a CPU
 * @thread: whose life
 * @pieces: in order
 * @nr: their number
 * @end: where the last one ends
 * @worker: it is a kernel thread, or sleeps as one does when it has no work
 */
struct sched_track {
	const struct sched_thread *thread;
	struct sched_piece *pieces;
	size_t nr;
	u64 end;
	bool worker;

	/* private: */
	size_t max;
	size_t found;		/* a hint, which even a const track keeps */
};

#define SCHED_STORE_RECENT_BITS 8

/* Start with it zeroed. It points into the recording, which must outlast it. */
struct sched_store {
	struct sched_track *threads;	/* by serial; some are empty */
	size_t nr_threads;
	struct sched_track *cpus;
	size_t nr_cpus;
	size_t nr_pieces;
	struct stack_table traits;

	/* private: a cache */
	struct {
		const struct sched_frames *frames;
		const char *syscall;
	} recent[1 << SCHED_STORE_RECENT_BITS];
};

/*
 * For &sched_recording.interval and .slice, with the store as @arg. The slices
 * are needed only for sched_store__holders(). Threads must not be freed.
 */
int sched_store__add(const struct sched_interval *iv, void *arg);
int sched_store__add_slice(int cpu, const struct sched_slice *slice, void *arg);
void sched_store__exit(struct sched_store *store);

/* Pointers into the store hold until something is added. */
static inline const struct sched_traits *sched_store__traits(const struct sched_store *store,
							     const struct sched_piece *piece)
{
	return (const void *)stack_table__entry(&store->traits, piece->traits)->key;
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

/* The piece that covers @time, or else the nearest. It is quickest close to the last one. */
const struct sched_piece *sched_track__find(const struct sched_track *track, u64 time);

/*
 * Tell @fn of each stay on @cpu between @start and @end, with a NULL thread
 * while the CPU was idle. Unknown time is left out. Returns the first error.
 */
typedef int (*sched_holder_fn)(const struct sched_thread *thread, const struct sched_traits *traits,
			       u64 ns, void *arg);
int sched_store__holders(const struct sched_store *store, int cpu, u64 start, u64 end,
			 bool only_idle, sched_holder_fn fn, void *arg);

/* About how many stays that would go through. */
size_t sched_store__nr_stays(const struct sched_store *store, int cpu, u64 start, u64 end);

#endif /* __PERF_SCHED_STORE_H */
