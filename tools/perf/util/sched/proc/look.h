/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PROC_LOOK_H
#define __PERF_SCHED_PROC_LOOK_H

/*
 * One look at the threads in /proc; private to this folder.
 *
 * A mutex is held by a thread. A file lock or a pipe's end belongs to processes, and
 * any thread of any of them can end the wait. Such processes are a set, which has a
 * key, and which its waiters share:
 *
 *   task --holder--> owner
 *   task --holders--> set --> member --> process --> tasks
 *
 * All of it is in the worker's shared memory.
 */

#include <stdio.h>
#include "util/sched/source/hang.h"
#include "util/stacks/table.h"
#include "worker.h"

struct sched_selection;

/* The keys of sets. Those of a lock are the end of its line in /proc/locks. */
#define KEY_PROCESS	"process %d"
#define KEY_CHILDREN	"children %d"
#define KEY_PIPE	"pipe %c %u:%u:%" PRIu64	/* 'r' or 'w', device, inode */

struct proc_process {
	int pid;
	struct proc_task *tasks;
	size_t nr_tasks;
	struct proc_member *memberships;
	bool wanted;		/* it holds something */
	bool free;
	/* How often reading has blocked. After once its memory is left alone, then all. */
	int late;
};

struct proc_member {
	const char *key;
	struct proc_process *process;
	struct proc_set *set;
	struct proc_member *next_of_process, *next_in_set;
};

struct proc_set {
	struct proc_member *members;
	struct proc_task *waiters;
	struct proc_task *speaker;	/* the thread that stands for them all */
	u32 nr_threads, nr_processes;
	bool wanted, moved, free;
};

/**
 * struct proc_task - a thread
 * @facts: what is reported of it, less the holder
 * @process: its process
 * @inner_tid: its id in its own pid namespace
 * @ppid: its parent process
 * @tracer: the thread that traces it, or 0
 * @switches: how often it has left a CPU
 * @kthread: it is a kernel thread
 * @asked: the selection has it
 * @examined: the members from @syscall on are set
 * @moved: it may have run since the look before
 * @syscall: the system call that it sleeps in, or -1
 * @args: the arguments of that
 * @sp: its user stack
 * @key: the same for all who wait for the same from the same holder, and the key of @holders
 * @other_key: the set to take if none has @key
 * @address: of the lock that it waits for
 * @holder: the one thread that can end its wait
 * @holders: or the processes that can
 * @timed: something else can too, such as a timeout
 * @passive: only another thread of its process, or a signal, can
 * @inherits: it waits for a mutex that inherits priority
 * @refused: it sleeps as if the kernel had refused it such a wait
 */
struct proc_task {
	struct sched_hang_thread facts;
	struct proc_process *process;
	int inner_tid;
	int ppid;
	int tracer;
	u64 switches;
	bool kthread;
	bool asked;
	bool examined;
	bool moved;

	long syscall;
	u64 args[6];
	u64 sp;
	const char *key;
	const char *other_key;
	u64 address;
	struct proc_task *holder;
	struct proc_set *holders;
	bool timed;
	bool passive;
	bool inherits;
	bool refused;

	/* private: */
	struct proc_task *namesake;	/* the next with this @inner_tid */
	struct proc_task *waiters, *next_waiter, *next_free;
	bool boosted, steady, free;
	size_t number;			/* in the result, from 1 */
};

struct proc_look {
	struct proc_worker *worker;
	const struct proc_look *before;
	struct proc_task *tasks;
	size_t nr_tasks;
	struct proc_process *processes;
	size_t nr_processes;
	struct stack_table by_tid, by_inner_tid, sets;
	bool files_listed;
};

/* look.c. Set @look->worker and @look->before, which may be NULL, as may @sel. */
int proc_look__take(struct proc_look *look, const struct sched_selection *sel);
void proc_look__exit(struct proc_look *look);

/* stuck.c: sets @stuck and @forever, and for a set picks a @holder, in the second look. */
int proc_look__find_stuck(struct proc_look *look);

/* The rest can block, and is for the worker. */

/* task.c */
int proc_task__open(const struct proc_task *t, const char *name);
FILE *proc_task__fopen(const struct proc_task *t, const char *name);
bool proc_task__peek(const struct proc_task *t, u64 address, void *buf, size_t size);
void proc_task__read_status(const struct proc_look *look, struct proc_task *t, bool cpu);
void proc_task__examine(const struct proc_look *look, struct proc_task *t);

/* futex.c */
void proc_task__examine_futex(const struct proc_look *look, struct proc_task *t);
void proc_task__find_refused(const struct proc_look *look, struct proc_task *t);

/* files.c */
void proc_task__examine_pipe(const struct proc_look *look, struct proc_task *t);
void proc_task__examine_file_lock(const struct proc_look *look, struct proc_task *t);
void proc_task__examine_file(const struct proc_look *look, struct proc_task *t);
void proc_process__list_files(const struct proc_look *look, struct proc_process *process);
void proc_process__join(const struct proc_look *look, struct proc_process *process,
			const char *key);

/* maps.c */
bool proc_task__shares(const struct proc_task *t, u64 address, const struct proc_task *other);
void proc_task__scan(const struct proc_task *t,
		     void (*func)(void *arg, u64 at, const void *data, size_t size), void *arg);
const char *proc_task__variable(const struct proc_task *t, u64 address);

static inline struct proc_task *proc_look__task(const struct proc_look *look, int tid)
{
	return stack_table__lookup(&look->by_tid, &tid, sizeof(tid));
}

static inline struct proc_task *proc_look__namesakes(const struct proc_look *look, int inner_tid)
{
	return stack_table__lookup(&look->by_inner_tid, &inner_tid, sizeof(inner_tid));
}

static inline bool proc_task__is_alive(const struct proc_task *t)
{
	return t->facts.state != 'Z' && t->facts.state != 'X';
}

#define proc_look__for_each_task(look, t) \
	for (struct proc_task *t = (look)->tasks; t < (look)->tasks + (look)->nr_tasks; t++)

#define proc_process__for_each_task(p, t) \
	for (struct proc_task *t = (p)->tasks; t < (p)->tasks + (p)->nr_tasks; t++)

#endif /* __PERF_SCHED_PROC_LOOK_H */
