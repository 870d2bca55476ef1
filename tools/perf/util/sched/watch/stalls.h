/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_STALLS_H
#define __PERF_SCHED_WATCH_STALLS_H

/*
 * Long waits that look as if they count, joined into stalls where they overlap.
 * The model has the last word on each; see snapshot.h.
 *
 *   thread A     |------ lock -------|
 *   thread B   |---- disk ----|
 *   thread C                 |- lock -----|            |----- CPU -----|
 *   stalls     |--------------------------|            |---------------|
 */

#include "util/sched/model/interval.h"
#include "spans.h"

struct sched_kallsyms;
struct sched_selection;

/* A wait that has lasted so many times the threshold is not left to end. */
#define SCHED_OVERDUE		10
#define SCHED_MAX_STALLS	8
#define SCHED_MAX_HANGS		64

/**
 * struct sched_stall - a stall
 * @all: from the start of its first wait to the end of its last
 * @longest: the longest of those
 * @tid: whose that is; 0 if the user has asked for a snapshot
 * @position: &sched_marks.position at the start of that
 * @open: that had not ended
 * @span: if it is a span, its name; @tid is then of the recorder's pid namespace
 */
struct sched_stall {
	struct sched_period all;
	struct sched_period longest;
	int tid;
	u64 position;
	bool open;
	const char *span;
};

/* A stall that was reported while the wait of @tid since @start went on. */
struct sched_told_hang {
	int tid;
	u64 start;
	int root;
};

/**
 * struct sched_stalls - set all up to @kallsyms, zero the rest, and call sched_stalls__init()
 * @over: the threshold
 * @sel: the threads, CPUs and causes that count
 * @by_span: spans count in place of waits, unless a wait in one is overdue
 * @self: this process, whose waits do not
 * @kallsyms: names the stacks of long waits
 * @marks: to be given the batches
 * @spans: to be given the rounds, if @by_span
 * @nr_dropped: how many stalls found no room, for the user to tell of and clear
 */
struct sched_stalls {
	u64 over;
	const struct sched_selection *sel;
	bool by_span;
	int self;
	struct sched_kallsyms *kallsyms;

	struct sched_marks marks;
	struct sched_span_finder spans;
	size_t nr_dropped;

	/* private: */
	struct sched_stall queue[SCHED_MAX_STALLS + 1];
	size_t nr;
	struct sched_told_hang hangs[SCHED_MAX_HANGS];
	size_t nr_hangs;
	u64 told_at;
	u64 freed_at;
	u64 scanned;
};

void sched_stalls__init(struct sched_stalls *stalls);
void sched_stalls__exit(struct sched_stalls *stalls);

/* Whether a wait of @t for @what, a cause or SCHED_WAIT_CPU, counts if it is long. */
bool sched_stalls__counts(const struct sched_stalls *stalls, const struct sched_thread *t,
			  int cpu, int what, bool uninterruptible, bool lock);

/* After each round: look for waits that are overdue. */
void sched_stalls__scan(struct sched_stalls *stalls, u64 now);

/* Have @period saved, whatever it holds. */
void sched_stalls__ask(struct sched_stalls *stalls, struct sched_period period);

/*
 * Takes the oldest stall that is ripe at @now: no wait that overlaps it goes on, or it
 * began before @hurry. Returns false if there is none.
 */
bool sched_stalls__take(struct sched_stalls *stalls, u64 now, u64 hurry, struct sched_stall *stall);

/* An open @stall has been reported. @root stands for its cause, and is 0 if that is unknown. */
void sched_stalls__told(struct sched_stalls *stalls, const struct sched_stall *stall, int root);

/* Whether a stall with this @root has been reported, and goes on. */
bool sched_stalls__knows(const struct sched_stalls *stalls, int root);

#endif /* __PERF_SCHED_WATCH_STALLS_H */
