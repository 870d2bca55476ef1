// SPDX-License-Identifier: GPL-2.0
/* Hold a real-time or deadline thread's wait against the ranks of those who ran. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/time64.h>
#include "util/partition-point.h"
#include "util/sched/source/scope.h"
#include "util/util.h"
#include "ranks.h"

/* A wakeup is recorded this long at most before its thread is in the queue. */
#define MAX_ENQUEUE	NSEC_PER_MSEC

/* The kernel that began to run ordinary tasks through a deadline server. */
#define FAIR_SERVER	SCHED_KERNEL(6, 12)

#define LIMIT(nr, name, words) { .id = UINT64_MAX - (nr), .path = name, .limit = words }

static const struct sched_cgroup
	budget = LIMIT(0, "SCHED_DEADLINE", "the end of its SCHED_DEADLINE runtime"),
	rt_runtime = LIMIT(1, "sched_rt_runtime_us", "the sysctl kernel.sched_rt_runtime_us"),
	fair_server = LIMIT(2, "fair_server", "the fair server (debugfs sched/fair_server)"),
	either = LIMIT(3, "rt_limit", "the fair server or kernel.sched_rt_runtime_us");

static struct sched_rank_run *last_run(const struct sched_ranks *ranks)
{
	return &ranks->runs[ranks->nr - 1];
}

/* How many began at or before @time. */
static size_t nr_until(const struct sched_ranks *ranks, u64 time)
{
	return partition_point(i, 0, ranks->nr, ranks->runs[i].start <= time);
}

int sched_ranks__switch(struct sched_ranks *ranks, u64 time, u8 rank, bool idle)
{
	struct sched_rank_run *run;

	if (!ranks->nr || last_run(ranks)->rank != rank) {
		if (realloc_array_as_needed(ranks->runs, ranks->max, ranks->nr, NULL))
			return -ENOMEM;
		ranks->runs[ranks->nr++] = (struct sched_rank_run){ .start = time, .rank = rank };
	}
	run = last_run(ranks);
	run->switched = time;
	run->idled |= idle;
	return 0;
}

int sched_ranks__see(struct sched_ranks *ranks, u64 time, u8 rank)
{
	u8 last = ranks->nr ? last_run(ranks)->rank : rank;

	/* The stopper's rank is not that of its priority. */
	if (rank == last || (last == SCHED_RANK_DEADLINE && rank == last - 1))
		return 0;
	if (sched_ranks__switch(ranks, time, rank, /*idle=*/false))
		return -ENOMEM;
	last_run(ranks)->switched = 0;
	return 0;
}

void sched_ranks__trim(struct sched_ranks *ranks, u64 time)
{
	size_t gone = (nr_until(ranks, time) ?: 1) - 1;

	ranks->nr -= gone;
	ranks->nr_kept = ranks->nr;
	memmove(ranks->runs, ranks->runs + gone, ranks->nr * sizeof(*ranks->runs));
}

void sched_ranks__exit(struct sched_ranks *ranks)
{
	free(ranks->runs);
}

/* The fair server stops no real-time thread for the sake of an idle CPU. */
static const struct sched_cgroup *limit_of(u8 rank, const struct sched_rank_run *run, u32 kernel)
{
	if (rank == SCHED_RANK_DEADLINE)
		return &budget;
	if (run->idled || run->rank || (kernel && kernel < FAIR_SERVER))
		return &rt_runtime;
	return kernel ? &fair_server : &either;
}

void sched_ranks__judge(const struct sched_ranks *ranks, u8 rank, u32 kernel, bool merge,
			struct sched_leg *leg)
{
	size_t nr = nr_until(ranks, leg->start);
	const struct sched_rank_run *run = nr ? &ranks->runs[nr - 1] : NULL;

	leg->rank = rank;
	leg->holder_rank = run && run->rank >= rank ? run->rank : 0;
	while (merge && run && run->rank >= rank && nr < ranks->nr &&
	       ranks->runs[nr].rank >= rank && ranks->runs[nr].start < leg->end) {
		leg->holder_rank = 0;
		nr++;
	}
	if (nr < ranks->nr)
		leg->end = min(leg->end, ranks->runs[nr].start);
	if (run && run->rank >= rank)
		return;

	leg->throttled = run && leg->end - leg->start >= MAX_ENQUEUE &&
			 run->switched &&
			 (run->start == leg->start || run->switched >= leg->start + MAX_ENQUEUE);
	leg->quota = leg->throttled ? limit_of(rank, run, kernel) : NULL;
	leg->doubtful = !leg->throttled;
}
