/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TALLY_H
#define __PERF_SCHED_TALLY_H

/*
 * Time by culprit, in bounded memory, and the question of who stands out.
 *
 * A tally is exact for up to SCHED_TALLY_EXACT culprits. Past that, as under a
 * storm of forks, small ones are counted in a crowd:
 *
 *   thread (tid, name, cgroup)  ->  crowd (name, cgroup)  ->  crowd (cgroup)
 *
 * So a culprit may get less than its time, but never time that was not its own.
 */

#include <stdbool.h>
#include <linux/types.h>
#include "util/sched/model/blame.h"

#define SCHED_TALLY_EXACT	128

/**
 * struct sched_tally - start with it zeroed
 * @culprits: in no order. After them comes an open hash table, with two slots for each.
 * @size: how many there is room for
 * @nr: how many there are
 * @nr_strangers: how many came that were not there, since it ceased to be exact
 * @ns: the time that was counted in
 */
struct sched_tally {
	struct sched_culprit *culprits;
	u16 size;
	u16 nr;
	u32 nr_strangers;
	u64 ns;
};

int sched_tally__add(struct sched_tally *tally, const struct sched_culprit *culprit);
int sched_tally__merge(struct sched_tally *tally, const struct sched_tally *other);
void sched_tally__exit(struct sched_tally *tally);

/* Add to @tally those of @other that @wanted returns true for. */
int sched_tally__merge_some(struct sched_tally *tally, const struct sched_tally *other,
			    bool (*wanted)(const struct sched_culprit *culprit, const void *arg),
			    const void *arg);

/* Fills @top with up to @max named culprits, largest first. Returns their number. */
int sched_tally__top(const struct sched_tally *tally, struct sched_culprit *top, int max);

/* The cgroup with the most time, or NULL. */
const struct sched_cgroup *sched_tally__main_cgroup(const struct sched_tally *tally, u64 *ns);

/**
 * struct sched_verdict - who accounts for the most of a tally
 * @who: a thread; or if others like it add half as much again, the crowd of its
 *	name, or of its cgroup. Its time is zero if the tally is empty.
 * @nr_threads: how many threads that is, or 0 if they were too many to count
 * @clear: it has half of all the time, or a quarter and twice that of any other
 * @delay: of a single wait for a CPU, its main reason
 * @quota: if that is SCHED_DELAY_THROTTLED, whose quota it was, or NULL
 */
struct sched_verdict {
	struct sched_culprit who;
	u32 nr_threads;
	bool clear;
	enum sched_delay delay:8;
	const struct sched_cgroup *quota;
};

/* @ns is all the time, of which the tally may explain only a part. */
struct sched_verdict sched_tally__verdict(const struct sched_tally *tally, u64 ns, bool cgroups);

/* Likewise for the @ns of a single wait, but nobody is named unless that is clear. */
int sched_blame__verdict(const struct sched_blame *blame, u64 ns, struct sched_verdict *verdict);

/* Naming the root would explain nothing. */
static inline bool sched_cgroup__is_telling(const struct sched_cgroup *cgroup)
{
	return cgroup && cgroup->id != 1 && !sched_cgroup__is_root(cgroup);
}

#define SCHED_CMP(a, b) (((a) > (b)) - ((a) < (b)))

static inline int sched_cgroup__cmp(const struct sched_cgroup *a, const struct sched_cgroup *b)
{
	return SCHED_CMP(a ? a->id : 0, b ? b->id : 0);
}

#endif /* __PERF_SCHED_TALLY_H */
