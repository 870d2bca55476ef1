/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PATH_TREE_H
#define __PERF_SCHED_PATH_TREE_H

/*
 * Paths added up by chain of wakers, merged by name and cause:
 *
 *   root --- SUBJECT client --- WAKER network, server --- STATE blocked, disk --- FUNC
 *                  |                     `--------------- STATE running
 *                  `----------- STATE runnable --- HOLDER backup
 *
 * A tangle of wakeups has about as many chains as hops. So from some depth on, an
 * ELISION stands for all hops but the last, and once the tree is too large, for
 * the rest of any new chain. Each node that exists has all of its time.
 */

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>
#include "util/stacks/table.h"
#include "why.h"

enum sched_node_kind {
	SCHED_NODE_ROOT,
	SCHED_NODE_SUBJECT,	/* threads that were asked about */
	SCHED_NODE_WAKER,	/* those that ended waits for @cause */
	SCHED_NODE_PARENT,	/* those that had yet to fork */
	SCHED_NODE_ELISION,
	SCHED_NODE_STATE,	/* where the path ends */

	/* Details of a state, which need not add up to it. */
	SCHED_NODE_FUNC,	/* @name is the function that it slept or ran in */
	SCHED_NODE_HOLDER,	/* threads that had the CPU; no @name if it was idle */
	SCHED_NODE_INTERRUPT,	/* @name is what took the CPU */
	SCHED_NODE_QUOTA,	/* @name is the cgroup whose quota had run out */
	SCHED_NODE_LIMIT,	/* or the limit on its scheduling class */
};

/*
 * What tells a node from its siblings; the last four are as in &struct
 * sched_facts. A function has a @syscall, and so does a waker that is a kernel
 * worker: the call that it worked for. Both have the @lock that the wait was for.
 */
struct sched_label {
	const char *name;
	const char *syscall;
	const struct sched_lock_use *lock;
	u8 kind;
	u8 state;
	u8 cause;
	u8 doubt;
	bool throttled;
	bool late;		/* the state is the part of a sleep that is past its timer */
	u8 rank;		/* of the holders of a real-time thread's CPU */
};

/**
 * struct sched_node - the time of all intervals with one chain
 * @label: what it is
 * @ns: its time, with that of its children
 * @parent: NULL for a root
 * @child: the largest of those
 * @next: the next smaller of its siblings
 * @thread: the first of the threads that it stands for, if any
 * @nr_threads: their number
 * @objects: what the waits of a hop or a state were for, unless that is a lock
 * @waited: the time of those waits, whether or not they have an object
 * @nr_samples: of a running state, how many it has
 * @longest: the time of the longest
 * @facts: of that one
 * @depth: the number of its ancestors
 * @rank: its place in &sched_tree.nodes
 */
struct sched_node {
	struct sched_label label;
	u64 ns;
	struct sched_node *parent;
	struct sched_node *child;
	struct sched_node *next;
	const struct sched_thread *thread;
	u32 nr_threads;
	struct sched_object_sums objects;
	u64 waited;
	u64 longest;
	struct sched_facts facts;
	u32 nr_samples;
	u32 depth;
	u32 rank;

	/* private: */
	struct hlist_node hash;
	struct sched_node *latest[SCHED_NR_STATES];	/* children, by their label's state */
	u64 sampled;		/* the sum of their &sched_sample.ns */
	u64 taken;		/* the part of a running state that is not theirs to share */
	u32 serial;
};

/**
 * struct sched_tree - the sums of all subjects' paths; start with it zeroed
 * @max_hops: set by the caller: the length from which chains are elided
 * @merge: set by the caller: all subjects are one node, with no name unless they share
 *	one, and those whose names differ only in their numbers go by one name throughout
 * @root: its children are the subjects
 * @ends: its children are the same states again, each with its thread's name and
 *	summed over all chains, with their details
 * @states: likewise, summed over all threads
 * @nodes: all that are below those three, the largest first, and parents before children
 * @nr_nodes: their number
 * @disk_ns: the time of the states that are waits for a disk
 * @disk: who used the disks during those, or NULL
 */
struct sched_tree {
	u32 max_hops;
	bool merge;

	struct sched_node root;
	struct sched_node ends;
	struct sched_node states;
	struct sched_node **nodes;
	size_t nr_nodes;
	u64 disk_ns;
	struct sched_competitors *disk;

	/* private: */
	size_t max_nodes;
	struct hlist_head *buckets;
	struct stack_table members;
	struct stack_table masks;	/* to the one subject's name that fits, or NULL */
	struct stack_table pools;	/* the address of a name to what it goes by */
	const struct sched_why *why;
};

/* Explains any failure itself. Call sched_tree__exit() either way. */
int sched_tree__build(struct sched_tree *tree, const struct sched_why *why);
void sched_tree__exit(struct sched_tree *tree);

/* Who crowded the disk, if that has a quarter of the time, and is on no path; else NULL. */
const struct sched_competitor *sched_tree__neighbour(const struct sched_tree *tree);

static inline bool sched_node__is_detail(const struct sched_node *node)
{
	return node->label.kind > SCHED_NODE_STATE;
}

/* One word for a state or a hop: "running", a cause, and so on. */
const char *sched_node__word(const struct sched_node *node);

#endif /* __PERF_SCHED_PATH_TREE_H */
