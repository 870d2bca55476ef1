/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SUMMARY_H
#define __PERF_SCHED_SUMMARY_H

/*
 * A recording's intervals, added up for the threads that the user selected.
 *
 * Whether a thread is selected is only certain at its end. Until then it has a
 * part for each name and cgroup that it has had. Then it is settled:
 *
 *                   .--> names, groups     each part under its own name or cgroup
 *   part -> part ---+--> sections          the command's totals, and the others'
 *                   `--> processes[] -> threads[]
 *
 * A table lists the threads of a section only if they are few. So for a table,
 * a thread that exits after that many is settled at once and forgotten.
 */

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>
#include "util/sched/model/recording.h"
#include "groups.h"
#include "locks.h"
#include "longest.h"
#include "select.h"

/* The most threads that fit a screen. */
#define SCHED_FEW_THREADS 32

/* One thread within the selected time and CPUs. &sched_thread.priv points here. */
struct sched_totals {
	struct sched_thread *thread;
	struct sched_process *process;	/* NULL if the thread is not selected */
	u64 start;
	u64 end;
	struct sched_sums sums;
	u64 rank;			/* value of the sort key; largest first */
	bool idle;			/* a kernel thread that did next to nothing */
	void *priv;			/* for a view */

	/* private: */
	struct list_head node;
	struct sched_part *parts;	/* the latest first; NULL once it is settled */
	struct sched_longest longest;
	bool selected;
	bool owns_thread;		/* @thread is a copy of one that the model has freed */
};

struct sched_process {
	int pid;			/* -1 for a thread whose process is unknown */
	const char *name;
	bool command;
	bool subject;			/* see sched_thread__is_subject() */
	bool recycled;			/* an earlier process had the same pid */
	const struct sched_thread *first;
	u64 birth;			/* if that is the order, and it was seen */
	u64 rank;
	struct sched_totals **threads;
	size_t nr_threads;
};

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
	SCHED_NR_GROUPINGS
};

#define SCHED_SORT_HELP \
	"load, lost, running, runnable, throttled, blocked, unknown, longest, pid or a cause"

/**
 * struct sched_options - what the user asked for; the strings are as given, or NULL
 * @sort: the key to sort by
 * @by: what to group by
 * @top: how many of the longest waits to keep
 * @min: the least that those must have taken
 * @all: hide nothing
 * @table: it is for people, so hidden threads stay out of the groups and the
 *	longest waits, and &sched_summary.threads need not be whole
 * @findings: keep what sched_summary__findings() needs
 * @locks: keep all locks, and who waited in and woke from which function
 * @by_birth: without @sort, processes that were born come last, in that order
 * @no_ids: groups are to be matched with another recording's. Those by name are
 *	also by the name of the process, and those by process by that alone.
 */
struct sched_options {
	const char *sort;
	const char *by;
	const char *top;
	const char *min;
	bool all;
	bool table;
	bool findings;
	bool locks;
	bool by_birth;
	bool no_ids;
};

/**
 * struct sched_summary - the totals of a recording; start with it zeroed
 * @sel: set by the caller, and parsed
 * @opts: set by the caller
 * @rec: the caller sets what to read, in its source
 * @interval: if set, also gets each interval, cut to the selected time and CPUs
 * @slice: if set, gets each slice, cut likewise
 * @choose: if set, it says at the end which threads are selected, in place of @sel
 * @arg: passed to those three
 * @raw: if set, gets each interval as it is. With this or @interval, no thread is freed.
 * @raw_slice: likewise, each slice
 * @raw_arg: passed to those two
 * @start: start of the selected time; this and all below is set by reading
 * @end: its end
 * @processes: the recorded command's first, then by rank
 * @nr_processes: their number
 * @threads: the selected threads, which @processes point into
 * @nr_threads: their number
 * @nr_selected: the same with those that were forgotten; at least one
 * @nr_hidden: how many of those are hidden
 * @filtered: threads were selected by id or name
 * @by: what @groups are by
 * @groups: if @by is a name, a process or a cgroup
 * @names: for a table, the groups by name in each section, with pools merged
 * @peers: for findings, the groups by name and cgroup, with pools merged
 * @locks: for findings, or if asked for
 * @sections: for a table; the recorded command's is the second
 * @max_longest: the most that @longest may have, or 0 if it was not asked for
 * @min_ns: the least that a wait in it took
 * @longest: longest first
 */
struct sched_summary {
	const struct sched_selection *sel;
	struct sched_options opts;
	struct sched_recording rec;
	int (*interval)(const struct sched_interval *interval, void *arg);
	int (*slice)(int cpu, const struct sched_slice *slice, void *arg);
	bool (*choose)(const struct sched_thread *thread, void *arg);
	void *arg;
	int (*raw)(const struct sched_interval *interval, void *arg);
	int (*raw_slice)(int cpu, const struct sched_slice *slice, void *arg);
	void *raw_arg;

	u64 start;
	u64 end;
	struct sched_process *processes;
	size_t nr_processes;
	struct sched_totals **threads;
	size_t nr_threads;
	size_t nr_selected;
	size_t nr_hidden;
	bool filtered;
	enum sched_grouping by;
	struct sched_groups groups;
	struct sched_groups names;
	struct sched_groups peers;
	struct sched_locks locks;
	struct sched_section sections[2];
	size_t max_longest;
	u64 min_ns;
	struct sched_longest longest;

	/* private: */
	struct list_head totals;
	u64 from, to;		/* --time, once @has_window */
	bool has_window;
	int sort_key;
	int err;
};

/* All in one. Explains any failure itself. Call sched_summary__exit() either way. */
int sched_summary__read(struct sched_summary *sum);
void sched_summary__exit(struct sched_summary *sum);

/* The same in two steps, between which the caller may make up its mind what to choose. */
int sched_summary__load(struct sched_summary *sum);
int sched_summary__conclude(struct sched_summary *sum);

/*
 * For a caller that reads @sum->rec itself, and wants the totals of one period
 * after another. Finishing returns -ENODATA, silently, if no thread is selected.
 */
int sched_summary__begin(struct sched_summary *sum);
int sched_summary__finish(struct sched_summary *sum, u64 start, u64 end);
void sched_summary__reset(struct sched_summary *sum);

/* A process that has only its main thread takes one line, not two. */
static inline bool sched_process__needs_heading(const struct sched_process *p)
{
	return p->nr_threads > 1 || (p->pid >= 0 && p->pid != p->first->tid);
}

/* Whether to leave a thread out of what is meant for people to look at. */
static inline bool sched_summary__hides(const struct sched_summary *sum,
					const struct sched_totals *totals)
{
	return totals->idle && !sum->opts.all && !sum->filtered;
}

#endif /* __PERF_SCHED_SUMMARY_H */
