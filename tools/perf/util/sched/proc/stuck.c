// SPDX-License-Identifier: GPL-2.0
/*
 * Tell from two looks who is stuck, and who will be for ever.
 *
 * Both are found by elimination. Some threads are plainly free. So is whoever waits
 * for a thread that is, or for a set with a process that has one. The rest are not.
 */
#include <errno.h>
#include <string.h>
#include "look.h"

/* These waits are trouble of themselves. The others are only if their holders are stuck. */
static bool is_trouble(const struct proc_task *t)
{
	enum sched_obstacle on = t->facts.on;

	if (t->facts.state == 'D')
		return !t->moved;
	return t->steady && on != SCHED_ON_EMPTY_PIPE && on != SCHED_ON_THREAD &&
	       on != SCHED_ON_CHILD;
}

static bool has_holder(const struct proc_task *t)
{
	return t->holder || t->holders;
}

static void count_threads(struct proc_set *set)
{
	for (const struct proc_member *m = set->members; m; m = m->next_in_set) {
		proc_process__for_each_task(m->process, t) {
			set->nr_threads += proc_task__is_alive(t);
			set->moved |= t->moved;
		}
	}
}

static void add_waiter(struct proc_task *t)
{
	struct proc_task **waiters = t->holder ? &t->holder->waiters : &t->holders->waiters;

	if (!t->holder && !*waiters)
		count_threads(t->holders);
	t->next_waiter = *waiters;
	*waiters = t;
}

/*
 * A wait is steady if both looks show it with the same holder, and nothing was released
 * in between. That is so if the holder has not run, or none who waited there was woken.
 */
static int find_steady(struct proc_look *look)
{
	struct stack_table woken = {};
	int err = 0;

	proc_look__for_each_task(look->before, old) {
		const struct proc_task *t = old->key ? proc_look__task(look, old->facts.tid) : NULL;

		if (t && t->moved && !stack_table__add(&woken, old->key, strlen(old->key), 0))
			err = -ENOMEM;
	}

	proc_look__for_each_task(look, t) {
		const struct proc_task *old = proc_look__task(look->before, t->facts.tid);
		bool still;

		if (has_holder(t))
			add_waiter(t);
		if (!t->key || !old || !old->key || strcmp(t->key, old->key))
			continue;

		still = t->holder ? !t->holder->moved : t->holders && !t->holders->moved;
		t->steady = still || !stack_table__find(&woken, t->key, strlen(t->key));
	}
	stack_table__exit(&woken);
	return err;
}

static bool is_passive(const struct proc_task *t)
{
	return (t->passive && !t->moved) || !proc_task__is_alive(t);
}

static void set_free(struct proc_task *t, struct proc_task **todo)
{
	if (t->free)
		return;
	t->free = true;
	t->next_free = *todo;
	*todo = t;
}

static void free_waiters(struct proc_task *first, bool (*stays)(const struct proc_task *),
			 struct proc_task **todo)
{
	for (struct proc_task *t = first; t; t = t->next_waiter) {
		if (!stays || !stays(t))
			set_free(t, todo);
	}
}

static void free_process(struct proc_process *process, bool (*stays)(const struct proc_task *),
			 struct proc_task **todo)
{
	for (struct proc_member *m = process->memberships; m && !process->free;
	     m = m->next_of_process) {
		if (m->set && !m->set->free) {
			m->set->free = true;
			free_waiters(m->set->waiters, stays, todo);
		}
	}
	process->free = true;
}

/* Sets @free. A thread that @stays is not, whatever its holder does; one that @leaves is. */
static void eliminate(struct proc_look *look, bool (*stays)(const struct proc_task *),
		      bool (*leaves)(const struct proc_task *))
{
	struct proc_task *todo = NULL;

	proc_look__for_each_task(look, t) {
		t->free = false;
		t->process->free = false;
		if (t->holders)
			t->holders->free = false;
	}

	for (size_t i = 0; i < look->nr_processes; i++) {
		struct proc_process *process = &look->processes[i];
		bool passive = true;

		proc_process__for_each_task(process, t) {
			passive &= is_passive(t);
			if (stays && stays(t))
				continue;
			if (!t->steady || !has_holder(t) || (leaves && leaves(t)))
				set_free(t, &todo);
		}
		if (passive)
			free_process(process, stays, &todo);
	}

	while (todo) {
		struct proc_task *t = todo;

		todo = t->next_free;
		free_waiters(t->waiters, stays, &todo);
		if (!is_passive(t))
			free_process(t->process, stays, &todo);
	}
}

/* A tracer may be waiting for its user too. */
static bool can_leave(const struct proc_task *t)
{
	return t->timed || t->facts.on == SCHED_ON_TRACER;
}

/* The threads of a set that best explain why it does nothing rank highest. */
static int rank(const struct proc_task *t, const struct proc_set *set)
{
	if (is_passive(t))
		return proc_task__is_alive(t);
	if (t->holders == set)
		return 2;
	if (is_trouble(t))
		return t->waiters ? 7 : 6;
	return t->facts.stuck ? 5 : t->moved ? 4 : 3;
}

static struct proc_task *speaker_of(struct proc_set *set)
{
	int best = 0;

	if (set->speaker)
		return set->speaker;
	for (const struct proc_member *m = set->members; m; m = m->next_in_set) {
		proc_process__for_each_task(m->process, t) {
			int own = rank(t, set);

			if (own > best || (own == best && t < set->speaker)) {
				best = own;
				set->speaker = t;
			}
		}
	}
	return set->speaker;
}

static void pick_holder(struct proc_task *t)
{
	struct proc_set *set = t->holders;

	if (!t->steady) {
		t->holder = NULL;
		t->facts.lost_owner = 0;
		return;
	}

	/* Of several children or writers, none is to blame for a wait that is only idle. */
	if (set && (t->facts.stuck || set->nr_processes == 1))
		t->holder = speaker_of(set);
	if (t->holder) {
		t->facts.nr_threads = set ? set->nr_threads : 1;
		t->facts.nr_processes = set ? set->nr_processes : 1;
	}
}

int proc_look__find_stuck(struct proc_look *look)
{
	int err = find_steady(look);

	if (err)
		return err;

	eliminate(look, is_trouble, NULL);
	proc_look__for_each_task(look, t)
		t->facts.stuck = !t->free;

	eliminate(look, NULL, can_leave);
	proc_look__for_each_task(look, t) {
		t->facts.forever = !t->free;
		pick_holder(t);
	}
	return 0;
}
