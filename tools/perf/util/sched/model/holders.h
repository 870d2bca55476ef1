/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_HOLDERS_H
#define __PERF_SCHED_HOLDERS_H

/*
 * Who held one CPU between any two times.
 *
 * With a thousand threads in the queue, each wait spans a thousand of their turns,
 * and adding those up for every wait would take quadratic time. So they are added
 * up once, in blocks, and a wait takes the largest blocks that fit into it:
 *
 *   level 1    [===============][===============]
 *   level 0    [==][==][==][==] [==][==][==][==] [==][==]
 *   turns      |||||||||||||||| |||||||||||||||| ||||||||||
 *   a wait           |[==][==]  [===============][==]|||
 *
 * Unless all are kept, each level has only its latest entries. A wait that began
 * before the oldest turn then lacks a part of one block at its start, which is a
 * few percent of it at most.
 */

#include "interval.h"

#define SCHED_HOLDERS_LEVELS	12
#define SCHED_MAX_SHARES	16
#define SCHED_CROWD		-1

/**
 * struct sched_culprit - a thread, an interrupt or a crowd, with its time
 * @comm: its name; NULL for a crowd of several names
 * @cgroup: its cgroup; NULL if that is unknown, or for a crowd from several
 * @ns: the time
 * @tid: its id, SCHED_CROWD, or 0 for an interrupt or an idle CPU
 * @serial: a thread's, if intervals are stored
 * @kind: a thread, or which kind of interrupt
 */
struct sched_culprit {
	const char *comm;
	const struct sched_cgroup *cgroup;
	u64 ns;
	int tid;
	u32 serial:28;
	enum sched_waker_kind kind:4;
};

/* A holder's time, with its start in place of its length. A crowd stands for unknown time. */
#define sched_turn__start(turn) ((turn)->ns)

/*
 * Time by holder. If they fit, each has its exact time. Otherwise those with less
 * than a tenth are merged into crowds of one name and cgroup, or of one cgroup.
 * No thread or crowd ever gets time that was not its own.
 */
struct sched_shares {
	u64 idle;
	bool crowded;		/* some have been merged */
	int nr;
	struct sched_culprit list[SCHED_MAX_SHARES];
};

/* Start with it zeroed. */
struct sched_holders {
	bool keep_all;
	u64 nr;			/* turns ever added */
	u64 end;		/* of the last */
	struct sched_culprit *turns;

	/* private: */
	struct sched_block **blocks[SCHED_HOLDERS_LEVELS];
	u64 found;		/* a hint, which even a const one keeps */
};

/* @who has held the CPU from @start, for its time. They come in order. Returns 0 or -ENOMEM. */
int sched_holders__add(struct sched_holders *h, u64 start, const struct sched_culprit *who);
void sched_holders__exit(struct sched_holders *h);

/* Add the time from @from to @to to @shares. */
void sched_holders__count(const struct sched_holders *h, u64 from, u64 to,
			  struct sched_shares *shares);

/* Or tell @fn of each known turn that is still there, cut to that time, until it fails. */
typedef int (*sched_turn_fn)(u64 start, const struct sched_culprit *who, void *arg);
int sched_holders__each(const struct sched_holders *h, u64 from, u64 to, sched_turn_fn fn,
			void *arg);

/* The number of turns that began before @time, and when the oldest that is still there did. */
u64 sched_holders__position(const struct sched_holders *h, u64 time);
u64 sched_holders__since(const struct sched_holders *h);

static inline void sched_shares__init(struct sched_shares *shares)
{
	shares->idle = 0;
	shares->crowded = false;
	shares->nr = 0;
}

void sched_shares__add(struct sched_shares *shares, const struct sched_culprit *who);

/* If it is crowded, leave only those that matter. */
void sched_shares__finish(struct sched_shares *shares);

#endif /* __PERF_SCHED_HOLDERS_H */
