/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SUMMARY_H
#define __PERF_SCHED_SUMMARY_H

/*
 * A recording's intervals, added up for the threads that the user selected. When a
 * thread has ended, its parts are settled:
 *
 *                   .--> names, groups, peers   each part under its own name or cgroup
 *   part -> part ---+--> sections               the command's totals, and the others'
 *                   `--> processes[] -> threads[]
 *
 * A table lists the threads of a section only if they are few. So for a table,
 * a thread that exits after that many is settled at once and forgotten.
 */

#include "groups.h"
#include "locks.h"
#include "processes.h"
#include "window.h"

/* The most threads that fit a screen. */
#define SCHED_FEW_THREADS 32

/* The selected threads of the recorded command, or the others; less those that are hidden. */
struct sched_section {
	size_t nr_threads;
	struct sched_sums sums;
};

enum sched_grouping {
	SCHED_BY_DEFAULT,
	SCHED_BY_THREAD,
	SCHED_BY_COMM,
	SCHED_BY_PROCESS,
	SCHED_BY_CGROUP,
	SCHED_BY_OBJECT,
	SCHED_NR_GROUPINGS
};

#define SCHED_SORT_HELP \
	"load, lost, running, runnable, throttled, blocked, unknown, longest, pid or a cause"

/* What the user asked for. The strings are as given, or NULL. */
struct sched_options {
	const char *sort;
	const char *by;
	const char *top;
	const char *min;
	bool all;		/* hide nothing */
	bool table;		/* for people: threads may be hidden, or forgotten */
	bool findings;		/* keep what sched_summary__findings() needs */
	bool locks;		/* keep all locks, and who waited in and woke from which function */
	bool by_birth;		/* SCHED_SORT_BIRTH is the default */
	bool no_ids;		/* groups are to be matched with another recording's, by names */
};

/* The totals of a recording. Start with it zeroed, and set what is wanted of the first part. */
struct sched_summary {
	const struct sched_selection *sel;
	struct sched_options opts;
	struct sched_recording *rec;
	/* They get each interval too, cut to the selected time and CPUs, and keep all threads. */
	struct sched_listener *listeners;
	/* The serials of the threads to select, in place of those of @sel. */
	const unsigned long *chosen;

	u64 start, end;			/* of the selected time */
	struct sched_process *processes;
	size_t nr_processes;
	struct sched_totals **threads;	/* the selected ones, which @processes point into */
	size_t nr_threads;
	size_t nr_selected;		/* with those that were forgotten; at least one */
	size_t nr_hidden;
	bool filtered;			/* threads were selected by id or name */
	enum sched_grouping by;
	struct sched_groups groups;	/* unless @by is a thread */
	struct sched_groups names;	/* for a table: by name in each section, pools merged */
	struct sched_groups peers;	/* for findings: by name and cgroup, pools merged */
	struct sched_locks locks;
	struct sched_section sections[2];	/* for a table; the command's is the second */
	size_t max_longest;		/* 0 if @longest was not asked for */
	u64 min_ns;			/* the least that a wait in it took */
	struct sched_longest longest;
	struct sched_window window;
	struct sched_listener listener;	/* which does the adding */

	/* private: */
	struct list_head totals;
	bool replays;			/* so all threads have ended */
	int sort_key;
	int err;
};

/*
 * All in one: read @sum->rec, or go through it again if it has been read and kept.
 * Explains any failure itself. Call sched_summary__exit() either way, and before
 * another summary of the same recording begins.
 */
int sched_summary__read(struct sched_summary *sum);
void sched_summary__exit(struct sched_summary *sum);

/*
 * For a caller that hands intervals to @sum->listener itself, and wants the totals of
 * one period after another. Finishing returns -ENODATA, silently, if no thread is selected.
 */
int sched_summary__begin(struct sched_summary *sum);
int sched_summary__finish(struct sched_summary *sum, u64 start, u64 end);
void sched_summary__reset(struct sched_summary *sum);

/* Have the recording give user frames, at least to the threads that may be selected. */
void sched_summary__want_stacks(struct sched_summary *sum, bool wakers);

/* Whether to leave a thread out of what is meant for people to look at. */
static inline bool sched_summary__hides(const struct sched_summary *sum,
					const struct sched_totals *totals)
{
	return totals->idle && !sum->opts.all && !sum->filtered;
}

#endif /* __PERF_SCHED_SUMMARY_H */
