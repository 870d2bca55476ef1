/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_THREADS_H
#define __PERF_SCHED_THREADS_H

/*
 * The threads that scheduler events speak of.
 *
 * A machine's threads will not do for that. They end at PERF_RECORD_EXIT, which
 * comes before a thread's last switch, and they go by the ids of the recorder's
 * pid namespace. These go by the global ids and the names inside the events,
 * and there is one for each life of an id:
 *
 *   by_tid:    57 -------------------------.       58
 *                                          v       v
 *   list:      [57 "make", dead]  ->  [57 "cc"] -> [58 "ld"]
 *
 * Names are interned: equal ones have equal pointers, and outlive their threads.
 */

#include <stdbool.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/types.h>
#include "util/hashmap.h"

#define SCHED_TASK_COMM_LEN 16

struct sched_cgroup;

/**
 * struct sched_thread - one holder of a thread id
 * @node: in the order of first appearance
 * @serial: its place in that order
 * @tid: its id
 * @pid: its process, or -1
 * @ns_tid: its id in the recorder's pid namespace, or 0
 * @ns_pid: likewise, its process
 * @comm: its latest name, or ""
 * @old_names: the other names that it has had, oldest first
 * @nr_old_names: their number
 * @process: the name of its process; set when it dies, or a period ends
 * @cgroup: its latest cgroup, or NULL
 * @parent: who created it, or the thread that it was before an exec gave it its
 *	leader's id. NULL if that was not seen, or if threads are being freed.
 * @birth: if @born, when
 * @born: it was created during the recording
 * @preexisting: it is known to be older than the recording
 * @recycled: an earlier thread in the table had the same id
 * @kthread: it is known to be a kernel thread
 * @command: it belongs to the recorded command; its children inherit this
 * @traced: its own switches were recorded
 * @exiting: it has begun to exit
 * @dead: it has made its last switch
 * @priv: for the consumer
 */
struct sched_thread {
	struct list_head node;
	size_t serial;
	int tid;
	int pid;
	int ns_tid;
	int ns_pid;
	const char *comm;
	const char **old_names;
	u32 nr_old_names;
	const char *process;
	const struct sched_cgroup *cgroup;
	struct sched_thread *parent;
	u64 birth;
	bool born;
	bool preexisting;
	bool recycled;
	bool kthread;
	bool command;
	bool traced;
	bool exiting;
	bool dead;
	void *priv;

	/* private: */
	int key;			/* the id that events use for it now */
	char raw[SCHED_TASK_COMM_LEN];	/* the bytes that @comm came from */
};

struct sched_threads {
	struct list_head list;
	size_t nr;			/* ever added */

	/* private: */
	size_t size;
	struct hashmap names;
	struct hashmap by_tid;			/* the latest holder of each id */
	struct sched_thread *recent[4096];	/* a cache in front of that */
};

/* Each thread is the start of @size zeroed bytes, so that a user can extend it. */
void sched_threads__init(struct sched_threads *threads, size_t size);
void sched_threads__exit(struct sched_threads *threads);

/* The latest holder of @tid, which may be dead, or NULL. */
static inline struct sched_thread *sched_threads__find(struct sched_threads *threads, int tid)
{
	struct sched_thread **slot = &threads->recent[(u32)tid % ARRAY_SIZE(threads->recent)];

	if ((!*slot || (*slot)->key != tid) && !hashmap__find(&threads->by_tid, tid, slot))
		return NULL;
	return *slot;
}

/* Begin a new life of @tid. Returns NULL if out of memory. */
struct sched_thread *sched_threads__add(struct sched_threads *threads, int tid);
void sched_threads__remove(struct sched_threads *threads, struct sched_thread *t);

/*
 * A thread that calls exec waits for its leader to exit, and then trades ids
 * with it, while on a CPU. Can @t have done so, now that @tid is in its place?
 */
bool sched_threads__took_over(struct sched_threads *threads, const struct sched_thread *t, int tid);

/* It has: end its life, and return the one that it goes on with, or NULL. */
struct sched_thread *sched_threads__take_over(struct sched_threads *threads,
					      struct sched_thread *t);

/* A lasting copy of @name, up to a NUL or @len bytes, or NULL if out of memory. */
const char *sched_threads__intern(struct sched_threads *threads, const char *name, size_t len);

/* The same limits hold for @name. Returns 0 or -ENOMEM. */
int sched_threads__rename(struct sched_threads *threads, struct sched_thread *t,
			  const char *name, size_t len);

/* Whether @t is the recorded command's, and that is not a mere "sleep 10" to set the length. */
static inline bool sched_thread__is_subject(const struct sched_thread *t)
{
	return t->command && (t->born || strcmp(t->comm, "sleep"));
}

/* Writes @name with a '*' for each number. Returns false if that does not fit @size. */
bool sched_name__mask(const char *name, char *mask, size_t size);

/* A quick way to tell that an event's field has the name that @t last got. */
static inline bool sched_thread__is_called(const struct sched_thread *t,
					   const char raw[SCHED_TASK_COMM_LEN])
{
	return !memcmp(t->raw, raw, sizeof(t->raw));
}

#endif /* __PERF_SCHED_THREADS_H */
