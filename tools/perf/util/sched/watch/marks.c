// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/bpf_skel/sched_ring.h"
#include "util/id-hashmap.h"
#include "util/sched/model/lock-clues.h"
#include "util/strbuf.h"
#include "marks.h"

#define SWEEP_PERIOD	(NSEC_PER_SEC / 2)

/**
 * struct stream - one CPU's, or that of a state dump
 * @defined: what holds at @at
 * @cpu: its number
 * @records: those of this round
 * @at: how many bytes of them have been read
 * @lock: a note for the next event
 * @ended: in a copy, the rest is left out
 * @tasks: by slot
 * @stacks: by slot, the id in &sched_marks.stacks, or 0 until that is needed
 */
struct stream {
	struct sched_stream defined;
	u16 cpu;
	struct strbuf records;
	size_t at;
	bool lock;
	bool ended;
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
		strbuf_release(&s->records);
	}
	id_hashmap__free_values(&marks->streams);
	id_hashmap__free_values(&marks->threads);
	stack_table__exit(&marks->stacks);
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

static size_t size_of_records(const struct sched_batch_sample *sample)
{
	return sample->header.size - sizeof(*sample);
}

int sched_marks__add(struct sched_marks *marks, const struct sched_batch_sample *sample)
{
	struct stream *s = findnew_stream(marks, sample->batch.stream);

	return s ? strbuf_add(&s->records, sample->records, size_of_records(sample)) : -ENOMEM;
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

static struct sched_mark leaves(struct sched_marks *marks, struct stream *s, u64 time,
				struct sched_rec_sleep sleep)
{
	return (struct sched_mark){
		.time	= time,
		.stack	= sleep.state ? stack_id(marks, s, sleep.stack) : 0,
		.kind	= SCHED_MARK_LEAVES,
		.state	= sleep.state,
		.flags	= sleep.flags,
		.lock	= s->lock,
	};
}

static int take_event(struct sched_marks *marks, struct stream *s, const void *rec, u64 time)
{
	const struct sched_rec *head = rec;
	const struct sched_rec_task *task = task_in(s, head->slot);
	struct sched_mark mark = { .time = time, .kind = SCHED_MARK_RUNS }, out;
	const struct sched_rec_migrate *migrate = rec;
	const struct sched_rec_wakeup *wakeup = rec;
	const struct sched_rec_switch *change = rec;
	const struct sched_rec_dump *dump = rec;
	const struct sched_rec_lost *lost = rec;
	struct sched_marked *t;

	switch (head->kind) {
	case SCHED_REC_SWITCH:
		out = leaves(marks, s, time, change->sleep);
		return add_mark(marks, task_in(s, s->defined.current), &out, s->cpu) ?:
		       add_mark(marks, task, &mark, s->cpu);
	case SCHED_REC_WAKING:
	case SCHED_REC_WAKEUP_NEW:
		mark.kind = SCHED_MARK_WOKEN;
		mark.stack = marks->wakers ? stack_id(marks, s, wakeup->stack) : 0;
		return add_mark(marks, task, &mark, wakeup->where & SCHED_WAKEUP_CPU);
	case SCHED_REC_DUMP:
		if (dump->sleep.state)
			mark = leaves(marks, s, time, dump->sleep);
		return add_mark(marks, task, &mark, dump->cpu);
	case SCHED_REC_MIGRATE:
		t = findnew_thread(marks, task);
		if (t)
			place(t, time, migrate->to_cpu);
		return t ? 0 : -ENOMEM;
	case SCHED_REC_LOST:
		marks->nr_lost += lost->nr;
		marks->lost = max(marks->lost, time);
		return 0;
	default:
		return 0;
	}
}

/* Reads up to the first event at or after @end, and lowers @next to the time of that. */
static int read_slice(struct sched_marks *marks, struct stream *s, u64 end, u64 *next)
{
	int err = 0;

	while (!err && s->at < s->records.len) {
		const void *rec = s->records.buf + s->at;
		const struct sched_rec_futex *futex = rec;
		const struct sched_rec_event *event = rec;
		const struct sched_rec *head = rec;

		if (!head->words)
			return -EINVAL;

		if (head->kind >= SCHED_REC_FIRST_EVENT) {
			u64 time = s->defined.time | event->time;

			if (time >= end) {
				*next = min(*next, time);
				return 0;
			}
			err = take_event(marks, s, rec, time);
			s->lock = false;
		} else if (head->kind == SCHED_REC_FUTEX) {
			s->lock = sched_futex__may_be_lock(head->slot, futex->val);
		} else if (head->kind == SCHED_REC_TASK) {
			memcpy(&s->tasks[head->slot % SCHED_RING_TASKS], rec, sizeof(*s->tasks));
		} else if (head->kind == SCHED_REC_STACK) {
			s->stacks[head->slot] = 0;
		}
		err = err ?: sched_stream__follow(&s->defined, head);
		s->at += sched_rec__size(head);
	}
	s->records.len = 0;
	s->at = 0;
	return err;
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

	do {
		next = UINT64_MAX;
		hashmap__for_each_entry((&marks->streams), entry, bucket)
			err = err ?: read_slice(marks, entry->pvalue, end, &next);
		end_slice(marks);
		end = next + marks->over;
	} while (!err && next != UINT64_MAX);

	if (time >= marks->swept + SWEEP_PERIOD)
		sweep(marks, time);
	return err;
}

u64 sched_marks__first_time(const struct sched_marks *marks,
			    const struct sched_batch_sample *sample)
{
	const struct stream *s = find_stream(marks, sample->batch.stream);
	const void *at = sample->records, *end = at + size_of_records(sample);
	u64 high = s ? s->defined.time : 0;

	for (const struct sched_rec *rec = at; at < end; rec = at += sched_rec__size(rec)) {
		if (rec->kind == SCHED_REC_TIME)
			high = (u64)((const struct sched_rec_time *)at)->high << 32;
		if (rec->kind >= SCHED_REC_FIRST_EVENT)
			return high | ((const struct sched_rec_event *)at)->time;
	}
	return UINT64_MAX;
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

/* The size of the records up to the last event that is not after @until. */
static size_t size_until(struct stream *s, const struct sched_batch_sample *sample, u64 until)
{
	const void *first = sample->records, *at = first, *end = at + size_of_records(sample);
	u64 high = s->defined.time;
	size_t size = 0;

	for (const struct sched_rec *rec = at; at < end; rec = at += sched_rec__size(rec)) {
		if (rec->kind == SCHED_REC_TIME)
			high = (u64)((const struct sched_rec_time *)at)->high << 32;
		if (rec->kind < SCHED_REC_FIRST_EVENT)
			continue;
		s->ended = (high | ((const struct sched_rec_event *)at)->time) > until;
		if (s->ended)
			return size;
		size = at + sched_rec__size(rec) - first;
	}
	return end - first;
}

int sched_marks__copy(struct sched_marks *marks, const struct sched_batch_sample *sample,
		      u64 until, struct sched_batcher *b)
{
	struct stream *s = findnew_stream(marks, sample->batch.stream);
	size_t size;
	ssize_t ret;

	if (!s)
		return -ENOMEM;
	size = s->ended ? 0 : size_until(s, sample, until);
	if (!size)
		return 0;

	b->time = sample->time;
	ret = sched_batcher__begin(b, &s->defined, s->cpu) ?:
	      sched_batcher__add(b, sample->records, size);
	return ret < 0 ? ret : sched_batcher__end(b);
}
