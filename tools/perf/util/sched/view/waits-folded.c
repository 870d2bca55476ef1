// SPDX-License-Identifier: GPL-2.0
/*
 * perf sched waits --folded: "comm;cause;root;...;leaf microseconds".
 *
 * With --wakers, the waker's stack stands on that, upside down, as in other
 * off-wake flame graphs: "comm;cause;root;...;leaf;--;leaf;...;root;waker".
 * With --wall, running time is there too, under the cause "running".
 */
#include <errno.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/sched/model/samples.h"
#include "util/stacks/lines.h"
#include "util/stacks/symbols.h"
#include "waits-folded.h"

#define RUNNING SCHED_NR_WAITS

/* Its bytes are compared, so it must have no padding. */
struct stack {
	const struct sched_thread *thread;
	const char *comm;
	const struct sched_frames *frames;
	const char *waker;
	const struct sched_frames *waker_frames;
	int what;
	int by_interrupt;		/* if running, @waker is what took that time */
};

/* A thread's running time under one name, less what interrupts took. */
struct run {
	u64 ns;
	u64 sampled;		/* the sum of its samples' &sched_sample.ns */
	u64 shared;		/* what has been given to those */
};

static struct run *findnew_run(struct sched_folded *folded, const struct sched_thread *thread,
			       const char *comm)
{
	struct stack key = { .thread = thread, .comm = comm, .what = RUNNING };
	struct stack_entry *entry = stack_table__findnew(&folded->runs, &key, sizeof(key));

	return entry ? stack_table__private(&folded->runs, entry) : NULL;
}

static int add_sample(struct sched_listener *listener, const struct sched_thread *thread,
		      const struct sched_sample *sample)
{
	struct sched_folded *folded = container_of(listener, struct sched_folded, listener);
	struct stack stack = {
		.thread	= thread,
		.comm	= thread->comm,
		.frames	= sample->frames,
		.what	= RUNNING,
	};
	struct run *run = findnew_run(folded, thread, thread->comm);

	if (!run || !stack_table__add(&folded->stacks, &stack, sizeof(stack), sample->ns))
		return -ENOMEM;
	run->sampled += sample->ns;
	return 0;
}

static int add_running(struct sched_folded *folded, const struct sched_interval *iv)
{
	struct run *run = findnew_run(folded, iv->thread, iv->comm);
	struct stack stack = {
		.thread = iv->thread, .comm = iv->comm, .what = RUNNING, .by_interrupt = true
	};
	struct sched_blame blame;

	if (!run)
		return -ENOMEM;
	run->ns += sched_interval__ns(iv);

	sched_store__blame(folded->store, iv, &blame, NULL, NULL);
	for (int i = 0; i < blame.taken.nr; i++) {
		stack.waker = blame.taken.list[i].comm;
		run->ns -= blame.taken.list[i].ns;
		if (!stack_table__add(&folded->stacks, &stack, sizeof(stack),
				      blame.taken.list[i].ns))
			return -ENOMEM;
	}
	return 0;
}

static int add_interval(struct sched_listener *listener, const struct sched_interval *iv)
{
	struct sched_folded *folded = container_of(listener, struct sched_folded, listener);
	struct stack stack = {
		.thread	= iv->thread,
		.comm	= iv->comm,
		.frames	= iv->frames,
		.what	= sched_wait__of(iv),
	};

	if (iv->state == SCHED_RUNNING && folded->wall)
		return add_running(folded, iv);
	if (iv->state != SCHED_BLOCKED && iv->state != SCHED_RUNNABLE)
		return 0;

	if (folded->wakers && iv->state == SCHED_BLOCKED && iv->waker.comm) {
		stack.waker = iv->waker.comm;
		stack.waker_frames = iv->waker_frames;
		stack.by_interrupt = !iv->waker.tid;
	}
	return stack_table__add(&folded->stacks, &stack, sizeof(stack), iv->end - iv->start) ?
	       0 : -ENOMEM;
}

void sched_folded__init(struct sched_folded *folded, struct sched_summary *sum, bool wakers,
			bool wall)
{
	folded->wakers = wakers;
	folded->wall = wall;
	folded->store = &sum->rec->store;
	folded->runs.nr_private = sizeof(struct run) / sizeof(u64);
	sum->rec->src.samples = wall;
	sched_summary__want_stacks(sum, wakers);
	folded->listener.interval = add_interval;
	folded->listener.sample = add_sample;
	sched_listeners__add(&sum->listeners, &folded->listener);
}

/* The innermost @nr of @frames, in that order. */
static int push_frames(struct stack_lines *lines, const struct sched_frames *frames, size_t nr)
{
	int err = 0;

	for (size_t i = 0; i < nr && !err; i++)
		err = stack_lines__push(lines, frames->name[i] ?: STACK_UNKNOWN, true);
	return err;
}

static int push_waker(struct stack_lines *lines, const struct stack *stack)
{
	const struct sched_frames *frames = stack->waker_frames;
	size_t nr = frames ? frames->nr : 0;

	/* What an interrupt landed on had no part in the wakeup. */
	if (nr && stack->by_interrupt)
		nr = sched_clue__interrupt_depth(frames->name, frames->nr_kernel);

	return stack_lines__push(lines, "--", true) ?: push_frames(lines, frames, nr) ?:
	       stack_lines__push(lines, stack->waker, true);
}

static int add_line(struct stack_lines *lines, const struct stack *stack, u64 ns)
{
	const char *cause = stack->what == RUNNING ? sched_state__name(SCHED_RUNNING) :
			    stack->what == SCHED_WAIT_CPU ? sched_state__name(SCHED_RUNNABLE) :
							    sched_cause__name(stack->what);

	if (stack_lines__push(lines, stack->comm, false) || stack_lines__push(lines, cause, true) ||
	    push_frames(lines, stack->frames, stack->frames ? stack->frames->nr : 0))
		return -ENOMEM;
	stack_lines__reverse(lines, 2);

	if (stack->waker && (stack->what == RUNNING ? stack_lines__push(lines, stack->waker, true) :
						      push_waker(lines, stack)))
		return -ENOMEM;
	return stack_lines__end(lines, ns);
}

static bool is_shown(const struct sched_summary *sum, const struct stack *stack)
{
	const struct sched_totals *totals = stack->thread->priv;

	return totals && totals->process && !sched_summary__hides(sum, totals) &&
	       (stack->what != SCHED_CAUSE_IDLE || sum->opts.all || sum->filtered);
}

static int add_sampled_line(struct sched_folded *folded, struct stack_lines *lines,
			    const struct stack *stack, u64 ns)
{
	struct run *run = findnew_run(folded, stack->thread, stack->comm);

	if (!run)
		return -ENOMEM;
	ns = sched_samples__share(ns, run->sampled, run->ns);
	run->shared += ns;
	return add_line(lines, stack, ns);
}

/* Running time that no sample stands for has no frames. */
static int add_unsampled_lines(struct sched_folded *folded, struct stack_lines *lines,
			       const struct sched_summary *sum)
{
	int err = 0;

	stack_table__for_each_id(&folded->runs, id) {
		struct stack_entry *entry = stack_table__entry(&folded->runs, id);
		const struct run *run = stack_table__private(&folded->runs, entry);
		const struct stack *stack = (const void *)entry->key;

		if (!err && run->ns > run->shared && is_shown(sum, stack))
			err = add_line(lines, stack, run->ns - run->shared);
	}
	return err;
}

int sched_folded__write(struct sched_folded *folded, const struct sched_summary *sum, FILE *out)
{
	struct stack_lines lines;
	int err = 0;

	stack_lines__init(&lines, ";");
	stack_table__for_each_id(&folded->stacks, id) {
		const struct stack_entry *entry = stack_table__entry(&folded->stacks, id);
		const struct stack *stack = (const void *)entry->key;

		if (!err && is_shown(sum, stack))
			err = stack->what == RUNNING && !stack->by_interrupt ?
			      add_sampled_line(folded, &lines, stack, entry->value) :
			      add_line(&lines, stack, entry->value);
	}
	if (folded->wall && !sum->rec->coverage.scope.samples)
		pr_warning("Warning: the recording has no samples, so running time has no stacks.\n"
			   "         Record with 'perf sched record --waits -g'.\n");
	err = err ?: add_unsampled_lines(folded, &lines, sum);
	if (!err)
		err = stack_lines__print(&lines, &(struct stack_format){ .unit = NSEC_PER_USEC },
					 out);
	stack_lines__exit(&lines);

	if (err == -ENODATA)
		pr_err("None of the selected threads is known to have waited.\n");
	else if (err == -ENOMEM)
		pr_err("Not enough memory for the stacks.\n");

	/* Whoever closes the output reports a failure to write. */
	return err == -EIO ? 0 : err;
}

void sched_folded__exit(struct sched_folded *folded)
{
	stack_table__exit(&folded->stacks);
	stack_table__exit(&folded->runs);
}
