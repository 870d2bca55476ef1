// SPDX-License-Identifier: GPL-2.0
/* Set the slowest spans beside the median ones. See tail.h. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/util.h"
#include "util/sched/model/blame.h"
#include "span-names.h"
#include "tail.h"

/* The keys of three tables. Their bytes are compared, so they have no padding. */
struct part_key {
	u32 object;		/* these two are ids of &sched_tail.names */
	u32 mask;
	u8 cause;
	u8 state;
	bool throttled;
	bool late;
};

struct detail_key {
	const void *what;
	u32 part;
	u32 kind;
};

/* What matters of a chain of hops. A chain is the id of one of these. */
struct chain_key {
	const struct sched_facts *served;	/* the wait that a kernel worker works for */
	const struct sched_lock_use *held;
};

struct adder {
	struct sched_tail *tail;
	const struct sched_why *why;
	struct sched_walk walk;
	struct stack_table parts;	/* to their places, from 1 */
	struct stack_table details;	/* to their time in the tail */
	struct stack_table chains;
	bool in_tail;
	u32 part;			/* that is being added to */
};

static int no_memory(void)
{
	pr_err("Not enough memory to compare the spans.\n");
	return -ENOMEM;
}

static void *chain_id(struct adder *a, struct chain_key key)
{
	return (void *)(unsigned long)stack_table__add(&a->chains, &key, sizeof(key), 0);
}

static struct chain_key chain_of(const struct adder *a, void *chain)
{
	return *(struct chain_key *)stack_table__entry(&a->chains, (unsigned long)chain)->key;
}

static void *add_hop(void *chain, const struct sched_hop *hop, void *arg)
{
	struct chain_key key = chain_of(arg, chain);
	struct adder *a = arg;

	key.served = hop->worker ? key.served ?: hop->wait : NULL;
	key.held = hop->wait ? sched_why__lock(a->why, hop->wait) : NULL;
	return chain_id(a, key);
}

/* Sets @a->part. Threads of a pool take turns, so they count as one. */
static int find_part(struct adder *a, const struct sched_facts *facts, bool throttled, bool late)
{
	struct part_key key = {
		.cause = facts->cause, .state = facts->state, .throttled = throttled, .late = late
	};
	const char *object = facts->object ? facts->object->name : NULL;
	struct sched_tail *tail = a->tail;
	char mask[SCHED_COMM_LEN] = "";
	struct stack_entry *entry;

	sched_name__mask(facts->comm, mask, sizeof(mask));
	key.mask = stack_table__add(&tail->names, mask, strnlen(mask, sizeof(mask)), 0);
	key.object = object ? stack_table__add(&tail->names, object, strlen(object), 0) : 0;
	if (!key.mask || (object && !key.object))
		return -ENOMEM;
	entry = stack_table__findnew(&a->parts, &key, sizeof(key));
	if (!entry || realloc_array_as_needed(tail->parts, tail->max_parts, tail->nr_parts, NULL))
		return -ENOMEM;

	if (!entry->value) {
		tail->parts[tail->nr_parts++] = (struct sched_tail_part){
			.comm = facts->comm, .object = object, .state = facts->state,
			.cause = facts->cause, .throttled = throttled, .late = late,
		};
		entry->value = tail->nr_parts;
	}
	a->part = entry->value - 1;
	if (tail->parts[a->part].comm != facts->comm)
		tail->parts[a->part].comm = NULL;
	return 0;
}

static int add_detail(struct adder *a, enum sched_tail_detail kind, const void *what, u64 ns)
{
	struct detail_key key = { what, a->part, kind };

	return !what || stack_table__add(&a->details, &key, sizeof(key), ns) ? 0 : -ENOMEM;
}

static int add_holder(u64 start __maybe_unused, const struct sched_culprit *who, void *arg)
{
	return add_detail(arg, SCHED_TAIL_HOLDER, who->tid ? who->comm : NULL, who->ns);
}

static int add_time(struct adder *a, const struct sched_facts *facts, bool throttled, bool late,
		    u64 ns)
{
	if (find_part(a, facts, throttled, late))
		return -ENOMEM;
	if (a->in_tail)
		a->tail->parts[a->part].tail_ns += ns;
	else
		a->tail->parts[a->part].median_ns += ns;
	return 0;
}

static int add_interval(const struct sched_interval *iv, void *chain, void *arg)
{
	const struct sched_facts *facts = &iv->facts;
	struct chain_key by = chain_of(arg, chain);
	u64 late = sched_interval__late(iv), ns = sched_interval__ns(iv) - late;
	struct sched_blame blame = {};
	struct adder *a = arg;

	/* The journal's wait for the disk is a part of the fsync(), which has the file's name. */
	if (by.served && iv->state == SCHED_BLOCKED && iv->cause == by.served->cause)
		facts = by.served;

	if (late) {
		struct sched_facts timer = {
			.comm = iv->comm, .state = SCHED_BLOCKED, .cause = SCHED_CAUSE_TIMER
		};

		if (add_time(a, &timer, /*throttled=*/false, /*late=*/true, late))
			return -ENOMEM;
	}
	if (ns && add_time(a, facts, iv->nr_legs && iv->legs->throttled, /*late=*/false, ns))
		return -ENOMEM;
	if (!ns || !a->in_tail)
		return 0;

	if (iv->state == SCHED_RUNNABLE &&
	    sched_store__blame(&a->why->rec->store, iv, &blame, add_holder, a))
		return -ENOMEM;
	return add_detail(a, SCHED_TAIL_QUOTA, blame.quota ? blame.quota->path : NULL, ns) ?:
	       add_detail(a, SCHED_TAIL_SYSCALL, facts->syscall, ns) ?:
	       add_detail(a, SCHED_TAIL_WANTED, sched_why__lock(a->why, facts), ns) ?:
	       add_detail(a, SCHED_TAIL_HELD, by.held, ns);
}

static int add_span(struct adder *a, struct sched_why *why, const struct sched_span *span)
{
	const struct sched_store *store = &why->rec->store;
	struct sched_subject subject = {
		sched_store__track(store, span->serial), span->start, span->end
	};
	void *chain = chain_id(a, (struct chain_key){});

	if (!chain)
		return no_memory();
	if (span->start == span->end)
		return 0;

	/* What a thread did says nothing of a goroutine that has left it. */
	if (span->moved) {
		struct sched_interval iv = {
			.start = span->start, .end = span->end, .comm = subject.track->thread->comm
		};

		return add_interval(&iv, chain, a) ? no_memory() : 0;
	}

	if (a->in_tail) {
		why->start = why->nr_subjects ? min(why->start, span->start) : span->start;
		why->end = max(why->end, span->end);
		why->subjects[why->nr_subjects++] = subject;
	}
	return sched_why__walk(why, &subject, &a->walk, chain);
}

static int add_spans(struct adder *a, struct sched_why *why, size_t first, size_t nr, u64 *mean)
{
	int err = 0;

	for (size_t i = first; i < first + nr && !err; i++) {
		*mean += sched_span__ns(a->tail->spans[i]);
		err = add_span(a, why, a->tail->spans[i]);
	}
	*mean /= nr ?: 1;
	return err;
}

static int cmp_parts(const void *pa, const void *pb)
{
	const struct sched_tail_part *a = pa, *b = pb;

	return SCHED_CMP(sched_tail_part__excess(b), sched_tail_part__excess(a)) ?:
	       SCHED_CMP(b->tail_ns, a->tail_ns) ?: strcmp(a->comm, b->comm) ?:
	       strcmp(sched_tail_part__cause(a), sched_tail_part__cause(b)) ?:
	       strcmp(a->object ?: "", b->object ?: "");
}

static void finish_parts(const struct adder *a)
{
	struct sched_tail *tail = a->tail;

	stack_table__for_each_id(&a->details, id) {
		const struct stack_entry *entry = stack_table__entry(&a->details, id);
		const struct detail_key *key = (const void *)entry->key;

		if (entry->value > tail->parts[key->part].tail_ns / 2)
			tail->parts[key->part].details[key->kind] = key->what;
	}

	stack_table__for_each_id(&a->parts, id) {
		const struct stack_entry *entry = stack_table__entry(&a->parts, id);
		struct sched_tail_part *part = &tail->parts[entry->value - 1];
		const struct part_key *key = (const void *)entry->key;

		part->comm = part->comm ?: stack_table__entry(&tail->names, key->mask)->key;
		part->median_ns /= tail->nr_median ?: 1;
		part->tail_ns /= tail->nr_tail;
	}
	if (tail->nr_parts)
		qsort(tail->parts, tail->nr_parts, sizeof(*tail->parts), cmp_parts);
}

/* The place of the span that @percent of them are no longer than. */
static size_t rank(const struct sched_tail *tail, unsigned int percent)
{
	return tail->count - DIV_ROUND_UP(tail->count * percent, 100);
}

static int compare(struct sched_tail *tail, struct sched_why *why)
{
	struct adder a = { .tail = tail, .why = why, .in_tail = true };
	int err;

	tail->p50_ns = sched_span__ns(tail->spans[rank(tail, 50)]);
	tail->p99_ns = sched_span__ns(tail->spans[rank(tail, 99)]);
	tail->nr_tail = why->longest ? 1 : DIV_ROUND_UP(tail->count, 100);
	tail->nr_median = tail->count > 1 ? DIV_ROUND_UP(tail->count, 10) : 0;

	why->subjects = calloc(tail->nr_tail, sizeof(*why->subjects));
	if (!why->subjects)
		return no_memory();

	a.walk = (struct sched_walk){ .hop = add_hop, .interval = add_interval, .arg = &a };
	err = add_spans(&a, why, 0, tail->nr_tail, &tail->tail_ns);
	a.in_tail = false;
	err = err ?: add_spans(&a, why, rank(tail, 50) - tail->nr_median / 2, tail->nr_median,
			       &tail->median_ns);
	if (!err)
		finish_parts(&a);

	sched_walk__exit(&a.walk);
	stack_table__exit(&a.parts);
	stack_table__exit(&a.details);
	stack_table__exit(&a.chains);
	return err;
}

static int cmp_spans(const void *pa, const void *pb)
{
	const struct sched_span *a = *(const struct sched_span * const *)pa;
	const struct sched_span *b = *(const struct sched_span * const *)pb;

	return SCHED_CMP(sched_span__ns(b), sched_span__ns(a)) ?: SCHED_CMP(a->start, b->start) ?:
	       SCHED_CMP(a, b);
}

int sched_tail__ask(struct sched_tail *tail, struct sched_why *why,
		    const struct sched_selection *sel)
{
	const struct sched_store *store = &why->rec->store;
	struct sched_span_name name = { .wanted = tail->name };
	const struct sched_track *track = NULL;
	bool selected = false;
	u64 start, end;
	int err = sched_why__window(why, sel, &start, &end);

	why->tail = tail;
	if (err)
		return err;
	if (!sched_span_name__find(&name, store))
		return -ENOENT;
	tail->spans = calloc(store->nr_spans, sizeof(*tail->spans));
	if (!tail->spans)
		return no_memory();

	for (size_t i = 0; i < store->nr_spans; i++) {
		const struct sched_span *span = &store->spans[i];

		if (!i || span->serial != span[-1].serial) {
			track = sched_store__track(store, span->serial);
			selected = track && (!sched_selection__by_thread(sel) ||
					     sched_selection__has_thread(sel, track->thread));
		}
		if (!selected || !sched_span_name__fits(&name, span) ||
		    (sel->time && (span->start >= end || (span->end ?: span->start) <= start)))
			continue;
		if (span->end)
			tail->spans[tail->count++] = span;
		else
			tail->nr_unfinished++;
	}

	if (!tail->count) {
		if (tail->nr_unfinished)
			pr_err("No span called '%s' is whole: %zu began, and no end was seen.\n",
			       tail->name, tail->nr_unfinished);
		else
			pr_err("No span called '%s' is in the selected threads and time.\n",
			       tail->name);
		return -ENODATA;
	}
	qsort(tail->spans, tail->count, sizeof(*tail->spans), cmp_spans);
	return compare(tail, why);
}

void sched_tail__exit(struct sched_tail *tail)
{
	free(tail->spans);
	free(tail->parts);
	stack_table__exit(&tail->names);
}

const char *sched_tail_part__cause(const struct sched_tail_part *part)
{
	if (part->late)
		return "late";
	if (part->state == SCHED_BLOCKED)
		return sched_cause__name(part->cause);
	if (part->state == SCHED_RUNNABLE)
		return sched_delay__name(part->throttled ? SCHED_DELAY_THROTTLED : SCHED_DELAY_CPU);
	return sched_state__name(part->state);
}
