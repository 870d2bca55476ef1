// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/time64.h>
#include "util/sched/query/select.h"
#include "util/sched/record/kallsyms.h"
#include "stalls.h"

/* What the value of a stack's entry holds, once it has been needed. */
union stack_facts {
	u64 value;
	struct {
		bool known;
		bool kthread;
		bool sure;
		u8 sleep;
		u8 wakeup;
	};
};

static u64 length(struct sched_period period)
{
	return period.end - period.start;
}

static union stack_facts facts_of(struct sched_stalls *stalls, u32 stack)
{
	struct stack_entry *entry = stack ? stack_table__entry(&stalls->marks.stacks, stack) : NULL;
	union stack_facts facts = { .value = entry ? entry->value : 0 };
	const char *funcs[SCHED_REC_MAX_FRAMES];
	struct sched_clue clue;
	size_t nr;

	if (!entry || facts.known)
		return facts;

	nr = entry->len / sizeof(u64);
	stalls->kallsyms->stale = true;
	for (size_t i = 0; i < nr; i++) {
		sched_kallsyms__write(stalls->kallsyms, NULL, ((u64 *)entry->key)[i], &funcs[i]);
		facts.kthread |= !strcmp(funcs[i], "kthread");
		if (!*funcs[i])
			funcs[i] = NULL;
	}
	clue = sched_clue__of_sleep(funcs, nr);
	facts.known = true;
	facts.sure = clue.sure;
	facts.sleep = clue.cause;
	facts.wakeup = sched_clue__of_wakeup(funcs, nr).cause;
	entry->value = facts.value;
	return facts;
}

bool sched_stalls__counts(const struct sched_stalls *stalls, const struct sched_thread *t,
			  int cpu, int what, bool uninterruptible, bool lock)
{
	const struct sched_selection *sel = stalls->sel;

	if (sel->causes) {
		if (!sched_selection__has_wait(sel, what))
			return false;
	} else if (uninterruptible) {
		/* Drivers poll with msleep(). */
		if (what == SCHED_CAUSE_TIMER && t->kthread)
			return false;
	} else if (what != SCHED_WAIT_CPU && what != SCHED_CAUSE_MEMORY &&
		   what != SCHED_CAUSE_LOCK && what != SCHED_CAUSE_FLOCK &&
		   !(what == SCHED_CAUSE_FUTEX && lock)) {
		return false;
	}

	/* Or a snapshot that waits for the disk would cause the next. */
	return (t->ns_pid ?: t->pid) != stalls->self && strcmp(t->comm, SCHED_WATCH_COMM) &&
	       sched_selection__has_cpu(sel, cpu) && sched_selection__has_thread(sel, t);
}

static struct sched_thread thread_of(const struct sched_marked *marked)
{
	return (struct sched_thread){
		.tid	= marked->task.tid,
		.pid	= marked->task.pid,
		.ns_tid	= marked->task.ns_tid,
		.ns_pid	= marked->task.ns_pid,
		.comm	= marked->task.comm,
	};
}

/* @end is NULL if the wait goes on. */
static bool looks_bad(struct sched_stalls *stalls, const struct sched_marked *marked,
		      const struct sched_mark *end)
{
	const struct sched_mark *from = &marked->last;
	char state = sched_mark__state(from);
	struct sched_thread t = thread_of(marked);
	int what = SCHED_WAIT_CPU;

	/* A wakeup can come just before the switch, and then the rest is a wait for a CPU. */
	if (from->state && (!end || end->kind == SCHED_MARK_WOKEN)) {
		union stack_facts facts = facts_of(stalls, from->stack);
		struct sched_clue clue = { .cause = facts.sleep, .sure = facts.sure };

		if (from->flags & SCHED_SLEEP_MEMSTALL)
			sched_clue__memstall(&clue);
		t.kthread = facts.kthread;
		what = sched_cause__of_switch(state, from->flags & SCHED_SLEEP_IOWAIT, t.kthread,
					      &clue);
		if (end)
			what = sched_cause__of_wait(what, facts_of(stalls, end->stack).wakeup);
	}
	return sched_stalls__counts(stalls, &t, marked->cpu, what, state == 'D', from->lock);
}

static void remove_stall(struct sched_stalls *stalls, size_t at)
{
	memmove(&stalls->queue[at], &stalls->queue[at + 1],
		(--stalls->nr - at) * sizeof(*stalls->queue));
}

static void add_stall(struct sched_stalls *stalls, struct sched_stall new)
{
	size_t shortest = 0;

	for (size_t i = stalls->nr; new.tid && i--; ) {
		const struct sched_stall *old = &stalls->queue[i];
		struct sched_period all = {
			min(old->all.start, new.all.start), max(old->all.end, new.all.end)
		};

		/* One that has ended is no part of one that goes on. */
		if (!old->tid || old->open != new.open || old->all.start > new.all.end ||
		    new.all.start > old->all.end)
			continue;
		if (length(old->longest) > length(new.longest))
			new = *old;
		new.all = all;
		remove_stall(stalls, i);
	}

	stalls->queue[stalls->nr++] = new;
	if (stalls->nr <= SCHED_MAX_STALLS)
		return;

	for (size_t i = 0; i < stalls->nr; i++) {
		if (length(stalls->queue[i].longest) < length(stalls->queue[shortest].longest))
			shortest = i;
	}
	remove_stall(stalls, shortest);
	stalls->nr_dropped++;
}

static void add_wait(struct sched_stalls *stalls, const struct sched_marked *t, u64 end, bool open)
{
	struct sched_period wait = { t->last.time, end };

	add_stall(stalls, (struct sched_stall){
		.all = wait, .longest = wait, .tid = t->task.tid, .position = t->position,
		.open = open,
	});
}

static void wait_ended(struct sched_marks *marks, const struct sched_marked *t,
		       const struct sched_mark *end)
{
	struct sched_stalls *stalls = container_of(marks, struct sched_stalls, marks);

	for (size_t i = 0; i < stalls->nr_hangs; i++) {
		if (stalls->hangs[i].tid == (int)t->task.tid &&
		    stalls->hangs[i].start == t->last.time)
			stalls->freed_at = end->time;
	}
	if (stalls->by_span || !looks_bad(stalls, t, end))
		return;
	add_wait(stalls, t, end->time, /*open=*/false);

	/* If it is overdue and still in the queue, the whole wait now takes its place. */
	for (size_t i = stalls->nr; t->overdue && i--; ) {
		if (stalls->queue[i].open && stalls->queue[i].tid == (int)t->task.tid)
			remove_stall(stalls, i);
	}
}

static void span_ended(struct sched_span_finder *finder, const struct sched_long_span *span)
{
	struct sched_stalls *stalls = container_of(finder, struct sched_stalls, spans);
	struct sched_period all = { span->start, span->end };
	struct sched_marked *marked;

	/* In a pid namespace, it is left to the model to tell whose it is. */
	if (hashmap__find(&stalls->marks.threads, span->tid, &marked) &&
	    (int)marked->task.ns_tid == span->tid) {
		struct sched_thread t = thread_of(marked);

		if (!sched_selection__has_thread(stalls->sel, &t))
			return;
	}
	if (span->start > stalls->marks.lost)
		add_stall(stalls, (struct sched_stall){
			.all = all, .longest = all, .tid = span->tid, .position = span->position,
			.span = span->name,
		});
}

void sched_stalls__init(struct sched_stalls *stalls)
{
	stalls->marks.over = stalls->over;
	stalls->marks.ended = wait_ended;
	stalls->marks.wakers = stalls->sel->causes;
	sched_marks__init(&stalls->marks);
	stalls->spans.over = stalls->over;
	stalls->spans.ended = span_ended;
	sched_span_finder__init(&stalls->spans);
}

void sched_stalls__exit(struct sched_stalls *stalls)
{
	sched_marks__exit(&stalls->marks);
	sched_span_finder__exit(&stalls->spans);
}

static bool is_open(struct sched_stalls *stalls, const struct sched_marked *t)
{
	return !t->overdue && sched_marks__waits(&stalls->marks, t) && looks_bad(stalls, t, NULL) &&
	       (!stalls->by_span || sched_span_finder__has(&stalls->spans, t->task.ns_tid));
}

static void forget_ended_hangs(struct sched_stalls *stalls)
{
	for (size_t i = stalls->nr_hangs; i--; ) {
		struct sched_told_hang *hang = &stalls->hangs[i];
		struct sched_marked *t;

		if (hashmap__find(&stalls->marks.threads, hang->tid, &t) &&
		    t->last.time == hang->start)
			continue;
		*hang = stalls->hangs[--stalls->nr_hangs];
	}
}

void sched_stalls__scan(struct sched_stalls *stalls, u64 now)
{
	struct hashmap_entry *entry;
	size_t bucket;

	forget_ended_hangs(stalls);
	if (now - stalls->scanned < min_t(u64, stalls->over, NSEC_PER_SEC / 2))
		return;
	stalls->scanned = now;

	hashmap__for_each_entry((&stalls->marks.threads), entry, bucket) {
		struct sched_marked *t = entry->pvalue;

		if (t->overdue || t->last.time + SCHED_OVERDUE * stalls->over > now)
			continue;
		if (is_open(stalls, t))
			add_wait(stalls, t, now, /*open=*/true);
		t->overdue = true;
	}
}

void sched_stalls__ask(struct sched_stalls *stalls, struct sched_period period)
{
	add_stall(stalls, (struct sched_stall){ .all = period, .longest = period });
}

static bool is_ripe(struct sched_stalls *stalls, const struct sched_stall *stall, u64 now,
		    u64 hurry)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (stall->open || hurry > now)
		return true;
	if (stall->all.end > now)
		return false;
	if (!stall->tid || stall->all.start < hurry ||
	    now - stall->all.start >= SCHED_OVERDUE * stalls->over)
		return true;

	hashmap__for_each_entry((&stalls->marks.threads), entry, bucket) {
		const struct sched_marked *t = entry->pvalue;

		if (t->last.time < stall->all.end && is_open(stalls, t))
			return false;
	}
	return true;
}

/* It was under way at the report of a hang, or was freed with one. */
static bool was_told(const struct sched_stalls *stalls, const struct sched_stall *stall)
{
	return stall->tid &&
	       ((stall->longest.start + stalls->over <= stalls->told_at &&
		 stall->longest.end >= stalls->told_at) ||
		(!stall->open && stall->longest.start < stalls->freed_at &&
		 stall->longest.end + stalls->over > stalls->freed_at &&
		 stall->longest.end < stalls->freed_at + stalls->over));
}

bool sched_stalls__take(struct sched_stalls *stalls, u64 now, u64 hurry, struct sched_stall *stall)
{
	for (size_t i = 0; i < stalls->nr; ) {
		*stall = stalls->queue[i];
		if (was_told(stalls, stall)) {
			remove_stall(stalls, i);
			continue;
		}
		if (is_ripe(stalls, stall, now, hurry)) {
			remove_stall(stalls, i);
			return true;
		}
		i++;
	}
	return false;
}

void sched_stalls__told(struct sched_stalls *stalls, const struct sched_stall *stall, int root)
{
	stalls->told_at = stall->all.end;
	if (stalls->nr_hangs < SCHED_MAX_HANGS && !sched_stalls__knows(stalls, root))
		stalls->hangs[stalls->nr_hangs++] = (struct sched_told_hang){
			stall->tid, stall->longest.start, root
		};
}

bool sched_stalls__knows(const struct sched_stalls *stalls, int root)
{
	for (size_t i = 0; root && i < stalls->nr_hangs; i++) {
		if (stalls->hangs[i].root == root)
			return true;
	}
	return false;
}
