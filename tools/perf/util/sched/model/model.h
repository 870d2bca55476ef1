/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_H
#define __PERF_SCHED_MODEL_H

/*
 * The inside of the model. Each file uses only those below it:
 *
 *   recording.c   hands each event to its part
 *   states.c      what switches, wakeups and births do to a thread
 *   cpus.c        who is on each CPU, and where its events are missing
 *   lives.c       a thread's open interval, from its first event until it is freed
 *   legs.c        where a runnable thread is queued, and who is to blame
 *   bandwidth.c   what the events of CPU quotas do
 *   holders.c     who has held a CPU
 *
 * An error sticks in &sched_model.err, after which nothing is reported.
 */

#include <linux/time64.h>
#include "holders.h"
#include "ranks.h"
#include "recording.h"
#include "throttles.h"

/* How far the clocks of two CPUs may disagree. */
#define SCHED_MAX_SKEW	(100 * NSEC_PER_USEC)

/* A zombie may still sleep and wake, so this many of the dead are kept. */
#define SCHED_MAX_GRAVES 1024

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
struct sched_life {
	struct sched_thread t;
	struct sched_interval open;	/* the interval that has not ended yet */
	struct sched_held *held;	/* or NULL */
	u64 unwoken;		/* start of a sleep whose wakeup may still turn up */
	u64 early;		/* time of a wakeup that came while it ran */
	struct sched_who waker;	/* who last woke it, how, when, and from where */
	enum sched_waker_kind waker_kind;
	int woken_on;
	u64 woken;
	int queue;		/* if runnable, the CPU that it waits for */
	struct sched_legs moves;	/* and those that it has waited for */
	struct list_head grave;	/* in the order of death */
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
};

struct sched_cpu {
	struct sched_life *curr;	/* NULL if idle or not known */
	bool known;			/* whether curr is */
	int moved;			/* the id of curr until it turned up elsewhere */
	u64 since;			/* start of the open slice */
	u64 last;			/* time of the latest event */
	u64 broken;			/* when a switch was last found missing */
	u64 idled;			/* when it last went idle */
	bool switched;			/* it has had a switch */
	bool mismatch;			/* one has been missing since the latest */
	struct sched_holders holders;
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
	int nr_cpus;			/* above the highest so far */
	bool throttled;			/* there has been a throttle */
	const char *interrupt;		/* the name of that waker */
	struct list_head holes;		/* announced, and not reached yet; by start */
	struct list_head graves;
	size_t nr_graves;
	struct sched_cgroups cgroups;
	struct sched_legs legs;		/* of the interval that is being reported */
	struct sched_cpu cpus[SCHED_MAX_CPUS];
};

static inline struct sched_life *sched_life__of(struct sched_thread *t)
{
	return t ? container_of(t, struct sched_life, t) : NULL;
}

static inline struct sched_life *sched_lives__find(struct sched_model *m, int tid)
{
	return sched_life__of(sched_threads__find(&m->rec->threads, tid));
}

/* A pointer to @life that a consumer may keep. */
static inline struct sched_thread *sched_life__lasting(const struct sched_model *m,
						       struct sched_life *life)
{
	return m->rec->gone ? NULL : &life->t;
}

static inline struct sched_who sched_life__who(const struct sched_model *m, struct sched_life *life)
{
	return (struct sched_who){
		.thread	= sched_life__lasting(m, life),
		.comm	= life->t.comm,
		.cgroup	= life->t.cgroup,
		.tid	= life->t.tid,
		.pid	= life->t.pid,
	};
}

static inline void sched_life__doubt(struct sched_life *life, enum sched_doubt why)
{
	life->open.state = SCHED_UNKNOWN;
	life->open.doubt = why;
}

/* What is on @c, as a slice that ends at @end. It must be known. */
static inline struct sched_slice sched_cpu__slice(const struct sched_model *m,
						  const struct sched_cpu *c, u64 end)
{
	struct sched_slice slice = { .start = c->since, .end = end };

	if (c->curr)
		slice.who = sched_life__who(m, c->curr);
	return slice;
}

/* bandwidth.c */
struct sched_cgroup *sched_bandwidth__cgroup(struct sched_model *m, u64 id);
void sched_bandwidth__throttle(struct sched_model *m, const struct sched_quota *quota);
void sched_bandwidth__unthrottle(struct sched_model *m, const struct sched_quota *quota);
void sched_bandwidth__forget(struct sched_model *m, u64 time);
void sched_bandwidth__preempted(struct sched_model *m, struct sched_life *life, int cpu);
void sched_bandwidth__judge(const struct sched_model *m, const struct sched_life *life,
			    struct sched_leg *leg);

/* Can @life have been in the queue of @cpu since @time, though that went idle? */
static inline bool sched_life__may_be_throttled(const struct sched_model *m,
						const struct sched_life *life, int cpu, u64 time)
{
	return life->rank || sched_throttles__since(&m->cpus[cpu].throttles, time);
}

/* legs.c */
void sched_legs__move(struct sched_model *m, struct sched_life *life, int cpu);
void sched_legs__attach(struct sched_model *m, struct sched_life *life, struct sched_interval *iv);

/* lives.c */
struct sched_life *sched_lives__add(struct sched_model *m, int tid, u64 start);
struct sched_life *sched_lives__take_over(struct sched_model *m, struct sched_life *old);
struct sched_life *sched_lives__revive(struct sched_model *m, struct sched_life *life, int tid);
void sched_lives__rename(struct sched_model *m, struct sched_life *life,
			 const struct sched_name *name);
void sched_lives__report(struct sched_model *m, struct sched_interval *iv);
void sched_lives__release(struct sched_model *m, struct sched_life *life);
void sched_lives__sleeps_again(struct sched_model *m, struct sched_life *life);
void sched_lives__find_lock(struct sched_model *m, struct sched_life *life,
			    struct sched_interval *iv);
void sched_lives__end(struct sched_model *m, struct sched_life *life);
void sched_lives__cut(struct sched_model *m, struct sched_life *life, u64 end);
void sched_life__woken(const struct sched_life *life, struct sched_interval *iv,
		       const struct sched_wakeup *wakeup);
void sched_lives__settle(struct sched_model *m, struct sched_life *life,
			 const struct sched_wakeup *late);
bool sched_lives__skip_gaps(struct sched_model *m, struct sched_life *life, int cpu,
			    enum sched_cause cause);
void sched_lives__bury(struct sched_model *m, struct sched_life *life);
void sched_lives__find_process(struct sched_model *m, struct sched_life *life);
void sched_lives__reap(struct sched_model *m, size_t keep);
void sched_lives__exit(struct sched_model *m);

/* The living holder of @tid, which is made if need be. NULL after an error. */
static inline struct sched_life *sched_lives__get(struct sched_model *m, int tid)
{
	struct sched_life *life = sched_lives__find(m, tid);

	return life && !life->t.dead ? life : sched_lives__revive(m, life, tid);
}

/* Take the name that an event has for @life, which may be empty. */
static inline void sched_lives__name(struct sched_model *m, struct sched_life *life,
				     const struct sched_name *name)
{
	if (name->longer || !sched_thread__is_called(&life->t, name->text))
		sched_lives__rename(m, life, name);
}

/* The same for an event that need not have one. */
static inline void sched_lives__maybe_name(struct sched_model *m, struct sched_life *life,
					   const struct sched_name *name)
{
	if (name->text[0] || name->longer)
		sched_lives__name(m, life, name);
}

/* cpus.c */
void sched_cpus__end_slice(struct sched_model *m, struct sched_cpu *c, u64 end);
void sched_cpus__start(struct sched_model *m, struct sched_life *life, int cpu);
void sched_cpus__stop(struct sched_model *m, struct sched_life *life, u64 end);
void sched_cpus__forget(struct sched_model *m, struct sched_cpu *c, enum sched_doubt why);
void sched_cpus__leave(struct sched_model *m, struct sched_life *life);
void sched_cpus__hole(struct sched_model *m, int cpu, const struct sched_hole *hole);
void sched_cpus__reach_holes(struct sched_model *m);
struct sched_life *sched_cpus__check(struct sched_model *m, const struct sched_context *ctx);
void sched_cpus__exit(struct sched_model *m);

static inline bool sched_cpu__runs(const struct sched_cpu *c, int tid)
{
	return c->known && tid == (c->curr ? c->curr->t.key : 0);
}

/* Any event tells which thread is on its CPU. Returns that, or NULL for the idle task. */
static inline struct sched_life *sched_cpus__current(struct sched_model *m,
						     const struct sched_context *ctx)
{
	struct sched_cpu *c = &m->cpus[ctx->cpu];

	if (!sched_cpu__runs(c, ctx->tid))
		return sched_cpus__check(m, ctx);
	c->last = m->now;
	return c->curr;
}

/* states.c; @curr is the thread on the event's CPU, or NULL */
void sched_states__switch(struct sched_model *m, struct sched_life *curr,
			  const struct sched_event *e);
void sched_states__switch_out(struct sched_model *m, struct sched_life *curr,
			      const struct sched_event *e);
struct sched_life *sched_states__switch_in(struct sched_model *m, const struct sched_event *e);
void sched_states__wakeup(struct sched_model *m, struct sched_life *curr,
			  const struct sched_event *e);
void sched_states__migrate(struct sched_model *m, const struct sched_event *e);
struct sched_life *sched_states__fork(struct sched_model *m, struct sched_life *curr,
				      const struct sched_event *e);
void sched_states__rename(struct sched_model *m, const struct sched_event *e);
void sched_states__dump(struct sched_model *m, const struct sched_event *e);
void sched_states__blocked(struct sched_model *m, const struct sched_event *e);
void sched_states__flush(struct sched_model *m);
void sched_states__finish(struct sched_model *m);

#endif /* __PERF_SCHED_MODEL_H */
