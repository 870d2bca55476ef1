// SPDX-License-Identifier: GPL-2.0
/* Hold a real-time or deadline thread's wait against the ranks of those who ran. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/time64.h>
#include "util/partition-point.h"
#include "util/sched/source/scope.h"
#include "ranks.h"

#define MAX_RUNS	4096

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

static struct sched_rank_run *run_at(const struct sched_ranks *ranks, u64 nr)
{
	return &ranks->ring[nr % MAX_RUNS];
}

int sched_ranks__switch(struct sched_ranks *ranks, u64 time, u8 rank, bool idle)
{
	struct sched_rank_run *run;

	if (!ranks->ring)
		ranks->ring = malloc(MAX_RUNS * sizeof(*ranks->ring));
	if (!ranks->ring)
		return -ENOMEM;

	if (!ranks->nr || run_at(ranks, ranks->nr - 1)->rank != rank)
		*run_at(ranks, ranks->nr++) =
			(struct sched_rank_run){ .start = time, .rank = rank };
	run = run_at(ranks, ranks->nr - 1);
	run->switched = time;
	run->idled |= idle;
	return 0;
}

int sched_ranks__see(struct sched_ranks *ranks, u64 time, u8 rank)
{
	u8 last = ranks->nr ? run_at(ranks, ranks->nr - 1)->rank : rank;

	/* The stopper's rank is not that of its priority. */
	if (rank == last || (last == SCHED_RANK_DEADLINE && rank == last - 1))
		return 0;
	if (sched_ranks__switch(ranks, time, rank, /*idle=*/false))
		return -ENOMEM;
	run_at(ranks, ranks->nr - 1)->switched = 0;
	return 0;
}

void sched_ranks__exit(struct sched_ranks *ranks)
{
	free(ranks->ring);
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

void sched_ranks__judge(const struct sched_ranks *ranks, u8 rank, u32 kernel,
			struct sched_leg *leg)
{
	u64 oldest = ranks->nr - min_t(u64, ranks->nr, MAX_RUNS);
	u64 low = partition_point(i, oldest, ranks->nr, run_at(ranks, i)->start <= leg->start);
	const struct sched_rank_run *run;

	if (low < ranks->nr)
		leg->end = min(leg->end, run_at(ranks, low)->start);

	run = low > oldest ? run_at(ranks, low - 1) : NULL;
	leg->rank = rank;
	if (run && run->rank >= rank) {
		leg->holder_rank = run->rank;
		return;
	}

	leg->throttled = run && leg->end - leg->start >= MAX_ENQUEUE &&
			 run->switched &&
			 (run->start == leg->start || run->switched >= leg->start + MAX_ENQUEUE);
	leg->quota = leg->throttled ? limit_of(rank, run, kernel) : NULL;
	leg->doubtful = !leg->throttled;
}
