// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <linux/build_bug.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/sched_ring.h"
#include "util/id-hashmap.h"
#include "util/sched/model/lock-clues.h"
#include "util/util.h"
#include "marks.h"

#define SWEEP_PERIOD	(NSEC_PER_SEC / 2)

/**
 * struct stream - one CPU's, or that of a state dump
 * @defined: what holds at @at
 * @cpu: its number
 * @batches: those of this round
 * @nr_batches: their number
 * @max_batches: the room for them
 * @nr_read: how many have been read
 * @at: the place in the next, or NULL at its start
 * @ended: in a copy, the rest is left out
 * @first: by slot, the task's earliest event that has yet to become a mark
 * @last: likewise its latest, or NULL
 * @slots: those that have any
 * @nr_slots: their number
 * @locked: by slot, when the task last called futex(2) as it would for a lock
 * @tasks: by slot
 * @stacks: by slot, the id in &sched_marks.stacks, or 0 until that is needed
 */
struct stream {
	struct sched_stream defined;
	u16 cpu;
	const struct sched_batch_sample **batches;
	size_t nr_batches, max_batches, nr_read;
	const struct sched_rec_event *at;
	bool ended;
	const struct sched_rec_event *first[SCHED_RING_TASKS], *last[SCHED_RING_TASKS];
	size_t slots[SCHED_RING_TASKS];
	size_t nr_slots;
	u64 locked[SCHED_RING_TASKS];
	struct sched_rec_task tasks[SCHED_RING_TASKS];
	u32 stacks[UINT16_MAX + 1];
};

void sched_marks__init(struct sched_marks *marks)
{
	id_hashmap__init(&marks->threads);
	id_hashmap__init(&marks->streams);
}

void sched_marks__exit(struct sched_marks *marks)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&marks->streams), entry, bucket) {
		struct stream *s = entry->pvalue;

		sched_stream__exit(&s->defined);
		free(s->batches);
	}
	id_hashmap__free_values(&marks->streams);
	id_hashmap__free_values(&marks->threads);
	stack_table__exit(&marks->stacks);
	strbuf_release(&marks->steps);
}

static struct stream *find_stream(const struct sched_marks *marks, u16 cpu)
{
	struct stream *s = NULL;

	hashmap__find(&marks->streams, cpu, &s);
	return s;
}

static struct stream *findnew_stream(struct sched_marks *marks, u16 cpu)
{
	struct stream *s = find_stream(marks, cpu);

	if (s)
		return s;
	s = zalloc(sizeof(*s));
	if (!s || hashmap__add(&marks->streams, cpu, s)) {
		free(s);
		return NULL;
	}
	sched_stream__init(&s->defined);
	s->cpu = cpu;
	return s;
}

int sched_marks__add(struct sched_marks *marks, const struct sched_batch_sample *sample)
{
	struct stream *s = findnew_stream(marks, sample->batch.stream);

	if (!s || realloc_array_as_needed(s->batches, s->max_batches, s->nr_batches, NULL))
		return -ENOMEM;
	s->batches[s->nr_batches++] = sample;
	return 0;
}

static const struct sched_rec_task *task_in(const struct stream *s, int slot)
{
	return &s->tasks[(u32)slot % SCHED_RING_TASKS];
}

static struct sched_marked *findnew_thread(struct sched_marks *marks,
					   const struct sched_rec_task *task)
{
	struct sched_marked **t = &marks->recent[task->tid % ARRAY_SIZE(marks->recent)];

	if ((!*t || (*t)->task.tid != task->tid) && !hashmap__find(&marks->threads, task->tid, t))
		*t = id_hashmap__add_copy(&marks->threads, task->tid,
					  &(struct sched_marked){ .task = *task }, sizeof(**t));
	return *t;
}

static void place(struct sched_marked *t, u64 time, u16 cpu)
{
	if (time >= t->placed) {
		t->placed = time;
		t->cpu = cpu;
	}
}

static int add_mark(struct sched_marks *marks, const struct sched_rec_task *task,
		    const struct sched_mark *mark, u16 cpu)
{
	struct sched_marked *t = task->tid ? findnew_thread(marks, task) : NULL;

	if (!t)
		return task->tid ? -ENOMEM : 0;
	/* Its CPU was drained before the one that had the next. */
	if (mark->time < t->last.time)
		return 0;

	if (!t->in_slice || mark->time < t->slice[0].time)
		t->slice[0] = *mark;
	if (!t->in_slice || mark->time >= t->slice[1].time) {
		t->slice[1] = *mark;
		t->task = *task;
	}
	if (!t->in_slice) {
		t->in_slice = true;
		t->next = marks->in_slice;
		marks->in_slice = t;
	}
	place(t, mark->time, cpu);
	return 0;
}

static u32 stack_id(struct sched_marks *marks, struct stream *s, u16 slot)
{
	const struct sched_rec_stack *stack;

	if (!slot || s->stacks[slot])
		return s->stacks[slot];

	stack = sched_stream__find(&s->defined, SCHED_REC_STACK, slot);
	if (stack)
		s->stacks[slot] = stack_table__add(&marks->stacks, stack->ips,
						   sched_rec__nr_frames(stack) * sizeof(u64), 0);
	return s->stacks[slot];
}

/* @event from the side of the task in @slot. */
static int mark_event(struct sched_marks *marks, struct stream *s, u16 slot,
		      const struct sched_rec_event *event)
{
	struct sched_mark mark = { .time = s->defined.time | event->time, .kind = SCHED_MARK_RUNS };
	const struct sched_rec_wakeup *wakeup = (const void *)event;
	const struct sched_rec_switch *change = (const void *)event;
	const struct sched_rec_dump *dump = (const void *)event;
	const struct sched_rec_sleep *sleep = NULL;
	u16 cpu = s->cpu;

	if (event->head.kind == SCHED_REC_SWITCH) {
		sleep = slot == event->head.slot ? NULL : &change->sleep;
	} else if (event->head.kind == SCHED_REC_DUMP) {
		sleep = dump->sleep.state ? &dump->sleep : NULL;
		cpu = dump->cpu;
	} else {
		mark.kind = SCHED_MARK_WOKEN;
		mark.stack = marks->wakers ? stack_id(marks, s, wakeup->stack) : 0;
		cpu = wakeup->where & SCHED_WAKEUP_CPU;
	}

	if (sleep) {
		mark.kind = SCHED_MARK_LEAVES;
		mark.stack = sleep->state ? stack_id(marks, s, sleep->stack) : 0;
		mark.state = sleep->state;
		mark.flags = sleep->flags;
		mark.lock = s->locked[slot] == mark.time;
	}
	return add_mark(marks, &s->tasks[slot], &mark, cpu);
}

static int add_step(struct sched_marks *marks, const struct stream *s, const void *rec, u16 slot)
{
	struct sched_step step = { rec - marks->base, s->cpu, slot };

	return strbuf_add(&marks->steps, &step, sizeof(step));
}

/* Before a slice ends, or anything that the events refer to changes. */
static int mark_ends(struct sched_marks *marks, struct stream *s)
{
	int err = 0;

	while (!err && s->nr_slots) {
		u16 slot = s->slots[--s->nr_slots];

		if (s->first[slot] != s->last[slot])
			err = mark_event(marks, s, slot, s->first[slot]);
		err = err ?: mark_event(marks, s, slot, s->last[slot]) ?:
		      add_step(marks, s, s->last[slot], slot);
		s->last[slot] = NULL;
	}
	return err;
}

static void add_end(struct stream *s, size_t slot, const struct sched_rec_event *event)
{
	if (unlikely(!s->last[slot])) {
		s->first[slot] = event;
		s->slots[s->nr_slots++] = slot;
	}
	s->last[slot] = event;
}

/* The recorder is of this build, so these are their sizes. */
static_assert(sizeof(struct sched_rec_wakeup) == sizeof(struct sched_rec_switch));

/*
 * Goes through switches and wakeups, as long as the low half of their time is at most
 * @until. This is all that most events cost.
 */
static noinline const void *skim(struct stream *s, const void *at, const void *stop, u32 until)
{
	size_t current = (u32)s->defined.current % SCHED_RING_TASKS;

	for (; at < stop; at += sizeof(struct sched_rec_switch)) {
		const struct sched_rec_event *event = at;

		if (event->head.kind == SCHED_REC_WAKING && event->time <= until) {
			add_end(s, event->head.slot % SCHED_RING_TASKS, event);
		} else if (event->head.kind == SCHED_REC_SWITCH && event->time <= until) {
			add_end(s, current, event);
			current = event->head.slot % SCHED_RING_TASKS;
			add_end(s, current, event);
		} else {
			break;
		}
	}
	s->defined.current = current;
	return at;
}

/* A record that is no mark, and is not a note. */
static int take_record(struct sched_marks *marks, struct stream *s, const struct sched_rec *rec)
{
	const struct sched_rec_migrate *migrate = (const void *)rec;
	const struct sched_rec_lost *lost = (const void *)rec;
	struct sched_marked *t;

	switch (rec->kind) {
	case SCHED_REC_MIGRATE:
		t = findnew_thread(marks, task_in(s, rec->slot));
		if (t)
			place(t, s->defined.time | migrate->event.time, migrate->to_cpu);
		return t ? 0 : -ENOMEM;
	case SCHED_REC_LOST:
		marks->nr_lost += lost->nr;
		marks->lost = max(marks->lost, s->defined.time | lost->event.time);
		return 0;
	case SCHED_REC_TASK:
		memcpy(&s->tasks[rec->slot % SCHED_RING_TASKS], rec, sizeof(*s->tasks));
		break;
	case SCHED_REC_STACK:
		s->stacks[rec->slot] = 0;
		break;
	default:
		break;
	}
	return sched_stream__follow(&s->defined, rec);
}

static bool is_mark(u8 kind)
{
	return kind == SCHED_REC_SWITCH || kind == SCHED_REC_WAKING ||
	       kind == SCHED_REC_WAKEUP_NEW || kind == SCHED_REC_DUMP;
}

static void note_futex(struct stream *s, const struct sched_rec_futex *futex, const void *stop)
{
	struct sched_batch_times times = { futex, stop, s->defined.time };

	if (sched_futex__may_be_lock(futex->head.slot, futex->val) &&
	    sched_batch_times__next(&times))
		s->locked[(u32)s->defined.current % SCHED_RING_TASKS] = times.time;
}

/* Moves &stream.at to the first event at or after @end, or else sets it to NULL. */
static int read_batch(struct sched_marks *marks, struct stream *s,
		      const struct sched_batch_sample *sample, u64 end)
{
	const void *at = (const void *)s->at ?: sample->records, *stop = sched_batch__end(sample);
	int err = 0;

	while (!err && at < stop) {
		const struct sched_rec_event *event = at;
		u8 kind = event->head.kind;

		if (kind >= SCHED_REC_FIRST_EVENT && (s->defined.time | event->time) >= end)
			break;
		if (kind == SCHED_REC_SWITCH || kind == SCHED_REC_WAKING) {
			at = skim(s, at, stop, min_t(u64, end - 1 - s->defined.time, UINT32_MAX));
			continue;
		}

		if (is_mark(kind))
			add_end(s, event->head.slot % SCHED_RING_TASKS, event);
		else if (kind == SCHED_REC_FUTEX)
			note_futex(s, at, stop);
		else if (kind == SCHED_REC_MIGRATE || kind == SCHED_REC_LOST)
			err = take_record(marks, s, at) ?: add_step(marks, s, at, 0);
		else if (kind != SCHED_REC_PAD && kind < SCHED_REC_FIRST_NOTE)
			err = mark_ends(marks, s) ?: take_record(marks, s, at) ?:
			      add_step(marks, s, at, 0);
		at += sched_rec__size(at);
	}
	s->at = at < stop ? at : NULL;
	return err;
}

/* Reads up to the first event at or after @end, and lowers @next to the time of that. */
static int read_slice(struct sched_marks *marks, struct stream *s, u64 end, u64 *next)
{
	for (; s->nr_read < s->nr_batches; s->nr_read++) {
		int err = read_batch(marks, s, s->batches[s->nr_read], end);

		if (err)
			return err;
		if (s->at) {
			*next = min(*next, s->defined.time | s->at->time);
			return mark_ends(marks, s);
		}
	}
	if (!s->nr_batches)
		return 0;
	s->nr_batches = 0;
	s->nr_read = 0;
	return mark_ends(marks, s) ?: add_step(marks, s, marks->base, s->defined.current);
}

static bool is_dead(const struct sched_mark *mark)
{
	return sched_mark__state(mark) == 'X' || sched_mark__state(mark) == 'Z';
}

static bool is_wait(const struct sched_marks *marks, const struct sched_mark *from)
{
	return from->time > marks->lost && from->kind != SCHED_MARK_RUNS && !is_dead(from);
}

static void end_slice(struct sched_marks *marks)
{
	for (struct sched_marked *t = marks->in_slice; t; t = t->next) {
		/* A thread can be woken just before it would sleep, and go on running. */
		if (marks->ended && t->slice[0].time - t->last.time >= marks->over &&
		    is_wait(marks, &t->last) && t->slice[0].kind != SCHED_MARK_LEAVES)
			marks->ended(marks, t, &t->slice[0]);
		t->last = t->slice[1];
		t->position = marks->position;
		t->overdue = false;
		t->in_slice = false;
	}
	marks->in_slice = NULL;
}

static bool may_be_current(const struct sched_marks *marks, const struct sched_marked *t)
{
	const struct stream *s = find_stream(marks, t->cpu);

	return !s || task_in(s, s->defined.current)->tid == t->task.tid;
}

bool sched_marks__waits(const struct sched_marks *marks, const struct sched_marked *t)
{
	return is_wait(marks, &t->last) && (t->last.state || !may_be_current(marks, t));
}

/* Those that are gone stay for a round, lest a late wakeup bring them back. */
static void sweep(struct sched_marks *marks, u64 time)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	if (time < marks->swept + SWEEP_PERIOD)
		return;

	hashmap__for_each_entry_safe((&marks->threads), entry, next, bucket) {
		struct sched_marked *t = entry->pvalue;

		if (t->last.time >= marks->swept || is_wait(marks, &t->last) ||
		    (t->last.kind != SCHED_MARK_LEAVES && may_be_current(marks, t)))
			continue;
		marks->recent[t->task.tid % ARRAY_SIZE(marks->recent)] = NULL;
		hashmap__delete(&marks->threads, t->task.tid, NULL, NULL);
		free(t);
	}
	marks->swept = time;
}

int sched_marks__end_round(struct sched_marks *marks, u64 time)
{
	struct hashmap_entry *entry;
	u64 end = 0, next;
	size_t bucket;
	int err = 0;

	marks->steps.len = 0;
	do {
		next = UINT64_MAX;
		hashmap__for_each_entry((&marks->streams), entry, bucket)
			err = err ?: read_slice(marks, entry->pvalue, end, &next);
		end_slice(marks);
		end = next + marks->over;
	} while (!err && next != UINT64_MAX);

	sweep(marks, time);
	return err;
}

int sched_marks__replay(struct sched_marks *marks, const struct sched_step *steps, size_t nr,
			u64 time)
{
	int err = 0;

	for (const struct sched_step *step = steps; !err && step < steps + nr; step++) {
		const struct sched_rec_event *event = marks->base + step->offset;
		struct stream *s = findnew_stream(marks, step->stream);

		if (!s)
			err = -ENOMEM;
		else if (!step->offset)
			s->defined.current = step->slot;
		else if (is_mark(event->head.kind))
			err = mark_event(marks, s, step->slot, event);
		else
			err = take_record(marks, s, &event->head);
	}
	end_slice(marks);
	sweep(marks, time);
	return err;
}

u64 sched_marks__first_time(const struct sched_marks *marks,
			    const struct sched_batch_sample *sample)
{
	const struct stream *s = find_stream(marks, sample->batch.stream);
	struct sched_batch_times times = sched_batch__times(sample, s ? s->defined.time : 0);

	return sched_batch_times__next(&times) ? times.time : UINT64_MAX;
}

enum { DUMPER, DUMPED };

#define HEAD(kind, size, slot) ((struct sched_rec){ kind, (size) / sizeof(u32), slot })

static int put(struct sched_batcher *b, const void *rec)
{
	return min_t(ssize_t, sched_batcher__add(b, rec, sched_rec__size(rec)), 0);
}

static int put_task(struct sched_batcher *b, struct sched_rec_task task, u16 slot)
{
	task.head = HEAD(SCHED_REC_TASK, sizeof(task), slot);
	return put(b, &task);
}

static int dump_thread(struct sched_marks *marks, const struct sched_marked *t,
		       struct sched_rec_dump dump, struct sched_batcher *b)
{
	u32 words[SCHED_REC_MAX_SIZE / sizeof(u32)];
	struct sched_rec_stack *stack = (void *)words;
	int err = put_task(b, t->task, DUMPED);

	dump.cpu = t->cpu;
	dump.sleep.state = t->last.state;
	dump.sleep.flags = t->last.state ? t->last.flags : 0;
	if (!err && t->last.state && t->last.stack) {
		const struct stack_entry *ips = stack_table__entry(&marks->stacks, t->last.stack);

		dump.sleep.stack = 1;
		stack->head = HEAD(SCHED_REC_STACK, sizeof(*stack) + ips->len, dump.sleep.stack);
		memcpy(stack->ips, ips->key, ips->len);
		err = put(b, stack);
	}
	return err ?: put(b, &dump);
}

/* The task on a CPU tells of itself, so that a CPU without a switch is not unknown. */
static int dump_cpu(const struct stream *s, struct sched_rec_dump *dump, struct sched_batcher *b)
{
	const struct sched_rec_task *current = task_in(s, s->defined.current);

	dump->cpu = s->cpu;
	dump->dumper_cpu = s->cpu;
	return put_task(b, *current, DUMPER) ?: put_task(b, *current, DUMPED) ?:
	       put(b, &HEAD(SCHED_REC_CURRENT, sizeof(struct sched_rec), DUMPER)) ?: put(b, dump);
}

int sched_marks__dump(struct sched_marks *marks, u64 time, struct sched_batcher *b)
{
	struct sched_rec_time high = { HEAD(SCHED_REC_TIME, sizeof(high), 0), time >> 32 };
	struct sched_rec_dump dump = {
		.event = { HEAD(SCHED_REC_DUMP, sizeof(dump), DUMPED), time },
	};
	const struct stream *dumper = NULL;
	struct hashmap_entry *entry;
	struct sched_stream stream;
	size_t bucket;
	int err;

	if (!hashmap__size(&marks->streams))
		return 0;

	sched_stream__init(&stream);
	err = sched_batcher__begin(b, &stream, SCHED_STREAM_DUMP) ?: put(b, &high);
	hashmap__for_each_entry((&marks->streams), entry, bucket) {
		const struct stream *s = entry->pvalue;
		const struct sched_rec_task *current = task_in(s, s->defined.current);

		if (s->cpu == SCHED_STREAM_DUMP)
			continue;
		err = err ?: dump_cpu(s, &dump, b);
		/* A dump is complete once its maker sleeps, as the recorder soon does. */
		if (!dumper || !current->tid || !strcmp(current->comm, SCHED_WATCH_COMM))
			dumper = s;
	}
	if (dumper)
		err = err ?: dump_cpu(dumper, &dump, b);

	hashmap__for_each_entry((&marks->threads), entry, bucket) {
		if (!err && dumper && sched_marks__waits(marks, entry->pvalue))
			err = dump_thread(marks, entry->pvalue, dump, b);
	}
	err = err ?: sched_batcher__end(b);
	sched_stream__exit(&stream);
	return err;
}

/* Where its records end, or else the last event that is not after @until. */
static const void *end_until(struct stream *s, const struct sched_batch_sample *sample, u64 until)
{
	struct sched_batch_times times = sched_batch__times(sample, s->defined.time);

	for (const void *end = times.at; sched_batch_times__next(&times); end = times.at) {
		s->ended = times.time > until;
		if (s->ended)
			return end;
	}
	return times.at;
}

int sched_marks__copy(struct sched_marks *marks, const struct sched_batch_sample *sample,
		      u64 until, struct sched_batcher *b)
{
	struct stream *s = findnew_stream(marks, sample->batch.stream);
	size_t size;
	ssize_t ret;

	if (!s)
		return -ENOMEM;
	size = s->ended ? 0 : end_until(s, sample, until) - (const void *)sample->records;
	if (!size)
		return 0;

	b->time = sample->time;
	ret = sched_batcher__begin(b, &s->defined, s->cpu) ?:
	      sched_batcher__add(b, sample->records, size);
	return ret < 0 ? ret : sched_batcher__end(b);
}
