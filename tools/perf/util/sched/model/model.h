/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_H
#define __PERF_SCHED_MODEL_H

/*
 * The state that the model keeps while it reads. Each file uses only those below it:
 *
 *   read.c        hands each event to its part
 *   states.c      what switches, wakeups and births do to a thread
 *   spans.c       pairs the beginnings and ends of spans
 *   cpus.c        who is on each CPU, and where its events are missing
 *   tasks.c       a thread's open interval, from its first event until it is freed
 *   report.c      completes an interval that has ended, and tells the listeners
 *   legs.c        where a runnable thread was queued
 *   bandwidth.c   what the events of CPU quotas do
 *
 * An error sticks in &sched_model.err, after which nothing is reported.
 */

#include <linux/time64.h>
#include "ranks.h"
#include "recording.h"
#include "throttles.h"

/* How far the clocks of two CPUs may disagree. */
#define SCHED_MAX_SKEW	(100 * NSEC_PER_USEC)

/* A zombie may still sleep and wake, so this many of the dead are kept. */
#define SCHED_MAX_DEAD 1024

struct sched_legs {
	struct sched_leg *leg;
	size_t nr, size;
};

/* Intervals that are held back, as the cause of the first may yet be told. */
struct sched_held {
	size_t nr;
	struct sched_interval iv[8];
};

/* A thread, and what is being worked out about it. */
struct sched_task {
	struct sched_thread t;
	struct sched_interval open;	/* the interval that has not ended yet */
	struct sched_held *held;	/* or NULL */
	u64 unwoken;		/* start of a sleep whose wakeup may still turn up */
	u64 yielded;		/* when it last gave up a goroutine */
	u64 early;		/* time of a wakeup that came before it slept */
	struct sched_who waker;	/* who last woke it, how, when, and from where */
	enum sched_waker_kind waker_kind;
	int woken_on;
	u64 woken;
	int queue;		/* if runnable, the CPU that it waits for */
	struct sched_legs moves;	/* and those that it has waited for */
	struct list_head dead_node;	/* in the order of death */
	bool fresh;		/* no event has told its state yet */
	bool ready;		/* a dump found it running or runnable */
	bool may_wake;		/* preempted, perhaps on its way to sleep */
	bool placing;		/* woken, and @queue is only where it last ran */
	bool has_run;
	bool left_out;		/* as in &struct sched_task_info */
	bool roams;		/* it is not bound to one CPU */
	u8 rank;		/* when it last left a CPU */
	const struct sched_cgroup *stopped_by;	/* the quota that it was last stopped by */
	struct sched_lock_user locks;
	u32 disk;		/* if one ended its last sleep; @object_name is its name */
	char *object_name;	/* see sched_report__note_object() */
};

struct sched_cpu {
	int moved;			/* the id of its thread until that turned up elsewhere */
	u64 last;			/* time of the latest event */
	u64 latest_switch;
	u64 broken;			/* when a switch was last found missing */
	u64 idled;			/* when it last went idle */
	bool switched;			/* it has had a switch */
	bool mismatch;			/* one has been missing since the latest */
	struct sched_throttles throttles;
	struct sched_ranks ranks;
};

struct sched_model {
	struct sched_recording *rec;
	struct sched_coverage *cov;
	u64 start;			/* of the recording, or of the period */
	u64 now;
	u64 period_end;
	int err;
	int dumper;			/* has written a state dump, and not slept since */
	bool throttled;			/* there has been a throttle */
	struct list_head holes;		/* announced, and not reached yet; by start */
	struct list_head dead;
	size_t nr_dead;
	struct sched_cgroups cgroups;
	struct hashmap spans;		/* that are open, by thread or goroutine */
	struct sched_legs legs;		/* of the interval that is being reported */
	struct sched_cpu_track *tracks;	/* the store's */
	struct sched_cpu cpus[SCHED_MAX_CPUS];
};

static inline struct sched_task *sched_task__of(struct sched_thread *t)
{
	return t ? container_of(t, struct sched_task, t) : NULL;
}

static inline struct sched_task *sched_task__find(struct sched_model *m, int tid)
{
	return sched_task__of(sched_threads__find(&m->rec->threads, tid));
}

/* A pointer to @task that a consumer may keep. */
static inline struct sched_thread *sched_task__lasting(const struct sched_model *m,
						       struct sched_task *task)
{
	return m->rec->frees_threads ? NULL : &task->t;
}

static inline struct sched_who sched_task__who(const struct sched_task *task)
{
	const struct sched_thread *t = &task->t;

	return (struct sched_who){ t->comm, t->cgroup, t->tid, t->pid, t->serial };
}

static inline void sched_task__doubt(struct sched_task *task, enum sched_doubt why)
{
	task->open.state = SCHED_UNKNOWN;
	task->open.doubt = why;
}

/* Who is on @cpu; NULL if it is idle, or that is not known. */
static inline struct sched_task *sched_model__curr(const struct sched_model *m, int cpu)
{
	return sched_task__of(m->tracks[cpu].curr);
}

/* So many entries of a CPU's past pay for a look at all threads, to see which can go. */
static inline size_t sched_model__trim_every(const struct sched_model *m)
{
	return 4096 + m->rec->threads.nr / 16;
}

static inline void sched_model__use_cpu(struct sched_model *m, int cpu)
{
	m->rec->store.nr_cpus = max(m->rec->store.nr_cpus, cpu + 1);
}

#endif /* __PERF_SCHED_MODEL_H */
