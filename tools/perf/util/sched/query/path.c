// SPDX-License-Identifier: GPL-2.0
/*
 * Follow wakeups through the store. See path.h.
 *
 * A waker runs when it wakes, so whatever it waited for ended earlier. That is
 * why no wait is followed twice, and no thread is on the stack twice. Events that
 * contradict each other could break both, so both are checked.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/util.h"
#include "path.h"

/* A thread on the stack, which the path is to follow up to @end. */
struct sched_visit {
	const struct sched_track *track;
	const struct sched_piece *piece;
	u64 end;
	u64 ran_at;		/* when it made the wakeup that led here */
	void *chain;
};

/* What is noted of each thread. */
struct sched_mark {
	bool on_stack;
	u64 left_at;		/* the last step of progress before a critical path left it */
};

/* A part of a critical path that stays with one thread, and starts where the next ends. */
struct path_span {
	const struct sched_track *track;
	u64 end;
	void *chain;
};

struct path_spans {
	struct path_span *list;
	size_t nr, max;
	bool lost;		/* what precedes them all is unknown */
};

static struct sched_mark *mark_of(const struct sched_walk *walk, const struct sched_track *track)
{
	return &walk->marks[track - walk->store->threads];
}

static int begin(struct sched_walk *walk, u64 start)
{
	walk->now = start;
	if (!walk->stack)
		walk->stack = calloc(walk->store->nr_threads, sizeof(*walk->stack));
	if (!walk->marks)
		walk->marks = calloc(walk->store->nr_threads, sizeof(*walk->marks));
	return walk->stack && walk->marks ? 0 : -ENOMEM;
}

void sched_walk__exit(struct sched_walk *walk)
{
	zfree(&walk->stack);
	zfree(&walk->marks);
}

static struct sched_visit *top(struct sched_walk *walk)
{
	return &walk->stack[walk->depth - 1];
}

static void push(struct sched_walk *walk, struct sched_visit visit)
{
	mark_of(walk, visit.track)->on_stack = true;
	walk->stack[walk->depth++] = visit;
}

static void pop(struct sched_walk *walk)
{
	mark_of(walk, top(walk)->track)->on_stack = false;
	walk->depth--;
}

/* A thread that was not recorded has nothing to add to what is known of a wait. */
static const struct sched_track *recorded(const struct sched_store *store, size_t serial)
{
	const struct sched_track *track = sched_store__track(store, serial);

	return track && track->thread->traced ? track : NULL;
}

static const struct sched_track *parent_of(const struct sched_store *store,
					   const struct sched_track *track)
{
	return track->thread->parent ? recorded(store, track->thread->parent->serial) : NULL;
}

static const struct sched_track *waker_of(const struct sched_store *store,
					  const struct sched_piece *piece)
{
	const struct sched_facts *facts = sched_store__facts(store, piece);

	/* An idle worker is not held up by whoever brings it work. */
	if (facts->state != SCHED_BLOCKED || facts->cause == SCHED_CAUSE_IDLE)
		return NULL;
	return recorded(store, piece->link);
}

/* Go from the top of the stack to @to, which ended @wait at @ran_at, or else forked then. */
static int hop(struct sched_walk *walk, const struct sched_track *to,
	       const struct sched_piece *wait, u64 ran_at, u64 end)
{
	struct sched_visit visit = {
		.track	= to,
		.piece	= sched_track__find(to, ran_at - 1),
		.end	= end,
		.ran_at	= ran_at,
	};
	struct sched_hop step = {
		.thread	= to->thread,
		.comm	= sched_store__facts(walk->store, visit.piece)->comm,
		.worker	= to->worker,
		.wait	= wait ? sched_store__facts(walk->store, wait) : NULL,
		.ns	= wait ? ran_at - min(wait->start, ran_at) : 0,
	};

	if (walk->hop) {
		visit.chain = walk->hop(top(walk)->chain, &step, walk->arg);
		if (!visit.chain)
			return -ENOMEM;
	}
	push(walk, visit);
	return 0;
}

/* Tell of the thread on top of the stack up to @end. The facts are in place. */
static int tell(struct sched_walk *walk, u64 end)
{
	walk->iv.thread = top(walk)->track->thread;
	walk->iv.start = walk->now;
	walk->iv.end = end;
	walk->now = end;
	return walk->interval ? walk->interval(&walk->iv, top(walk)->chain, walk->arg) : 0;
}

/* Of a wait for a CPU, only up to where a throttle begins or ends. */
static int emit(struct sched_walk *walk, const struct sched_piece *piece, u64 end)
{
	struct sched_interval *iv = &walk->iv;

	iv->facts = *sched_store__facts(walk->store, piece);
	sched_store__timer(walk->store, top(walk)->track, piece, iv);
	iv->nr_legs = iv->state == SCHED_RUNNABLE;
	if (iv->nr_legs) {
		walk->leg = sched_store__leg(walk->store, piece, walk->now, end);
		walk->leg = sched_leg__part(&walk->leg, walk->now);
		end = walk->leg.end;
		iv->legs = &walk->leg;
		iv->cpu = walk->leg.cpu;
	} else if (iv->state != SCHED_RUNNING) {
		iv->cpu = -1;
	}

	if (iv->nr_legs && iv->cpu >= 0 && iv->cpu < walk->store->nr_cpus && !walk->leg.throttled) {
		const struct sched_holders *holders = &walk->store->cpus[iv->cpu].holders;

		walk->steps += sched_holders__position(holders, end);
		walk->steps -= sched_holders__position(holders, walk->now + 1);
	}
	return tell(walk, end);
}

static int emit_unknown(struct sched_walk *walk, enum sched_doubt doubt, u64 end)
{
	const struct sched_piece *nearest = sched_track__find(top(walk)->track, end - 1);

	walk->iv.nr_legs = 0;
	walk->iv.expired = 0;
	walk->iv.facts = (struct sched_facts){
		.comm	= sched_store__facts(walk->store, nearest)->comm,
		.cpu	= -1,
		.state	= SCHED_UNKNOWN,
		.doubt	= doubt,
	};
	return tell(walk, end);
}

/* Since when @worker, which runs at @time, is known to have had work; at least @from. */
static u64 busy_since(const struct sched_store *store, const struct sched_track *worker,
		      u64 from, u64 time)
{
	const struct sched_piece *piece = sched_track__find(worker, time - 1);

	for (;; piece--) {
		const struct sched_facts *facts = sched_store__facts(store, piece);

		if (facts->state == SCHED_UNKNOWN ||
		    (facts->state == SCHED_BLOCKED && facts->cause == SCHED_CAUSE_IDLE))
			return max(from, sched_track__end_of(worker, piece));
		if (piece->start <= from || piece == worker->pieces)
			return max(from, piece->start);
	}
}

static int step_before_life(struct sched_walk *walk, const struct sched_visit *visit)
{
	const struct sched_track *parent = parent_of(walk->store, visit->track);
	u64 birth = sched_track__start(visit->track), end = min(birth, visit->end);

	if (!parent || mark_of(walk, parent)->on_stack || birth > visit->ran_at)
		return emit_unknown(walk, SCHED_DOUBT_EDGE, end);
	return hop(walk, parent, NULL, birth, end);
}

/* Emit the next interval of the thread on top of the stack, or hop to another. */
static int step_forward(struct sched_walk *walk, struct sched_visit *visit)
{
	const struct sched_track *track = visit->track, *waker;
	const struct sched_facts *facts;
	u64 woken, end, own_end;
	int err = 0;

	if (walk->now < sched_track__start(track))
		return step_before_life(walk, visit);
	if (walk->now >= track->end)
		return emit_unknown(walk, SCHED_DOUBT_EDGE, visit->end);

	/* A visit begins with the piece of the wakeup, which is its last. */
	if (visit->piece->start > walk->now)
		visit->piece = sched_track__find(track, walk->now);
	while ((woken = sched_track__end_of(track, visit->piece)) <= walk->now)
		visit->piece++;

	facts = sched_store__facts(walk->store, visit->piece);
	end = min(woken, visit->end);
	if (facts->state == SCHED_RUNNING || facts->state == SCHED_RUNNABLE)
		return emit(walk, visit->piece, end);

	waker = waker_of(walk->store, visit->piece);
	if (!waker && woken == track->end)
		waker = track->holder;
	if (!waker || mark_of(walk, waker)->on_stack || woken > visit->ran_at)
		return emit(walk, visit->piece, end);

	own_end = waker->worker ? busy_since(walk->store, waker, walk->now, woken) : walk->now;
	if (own_end > walk->now)
		err = emit(walk, visit->piece, min(own_end, end));
	if (!err && own_end < end)
		err = hop(walk, waker, visit->piece, woken, end);
	return err;
}

static void push_first(struct sched_walk *walk, const struct sched_track *track, u64 time,
		       u64 end, void *chain)
{
	push(walk, (struct sched_visit){
		.track	= track,
		.piece	= sched_track__find(track, time),
		.end	= end,
		.ran_at	= UINT64_MAX,
		.chain	= chain,
	});
}

static int forward(struct sched_walk *walk, const struct sched_track *track, u64 end, void *chain)
{
	int err = 0;

	push_first(walk, track, walk->now, end, chain);
	while (walk->depth) {
		if (err || walk->now >= top(walk)->end) {
			pop(walk);
		} else {
			err = step_forward(walk, top(walk));
			walk->steps++;
		}
	}
	return err;
}

int sched_walk__waits(struct sched_walk *walk, const struct sched_track *track,
		      u64 start, u64 end, void *chain)
{
	return begin(walk, start) ?: forward(walk, track, end, chain);
}

static int add_span(struct path_spans *spans, const struct sched_visit *visit, u64 end)
{
	if (realloc_array_as_needed(spans->list, spans->max, spans->nr, NULL))
		return -ENOMEM;
	spans->list[spans->nr++] = (struct path_span){ visit->track, end, visit->chain };
	return 0;
}

/* Leave the top of the stack for @to, unless the path has left @to at this very time. */
static bool may_cross(struct sched_walk *walk, const struct sched_track *to)
{
	mark_of(walk, top(walk)->track)->left_at = walk->steps;
	return to && mark_of(walk, to)->left_at != walk->steps;
}

static int cross(struct sched_walk *walk, const struct sched_track *to,
		 const struct sched_piece *wait, u64 ran_at)
{
	if (!mark_of(walk, to)->on_stack)
		return hop(walk, to, wait, ran_at, 0);

	while (top(walk)->track != to)
		pop(walk);
	return 0;
}

/*
 * Take @time back along the thread on top of the stack, until the path leaves it.
 * Waits that a worker ended do not count as that: forward() deals with them.
 */
static int step_back(struct sched_walk *walk, struct path_spans *spans, u64 *time)
{
	const struct sched_track *track = top(walk)->track, *to;
	const struct sched_piece *piece = sched_track__find(track, *time - 1);
	u64 birth = sched_track__start(track);

	for (; *time > max(walk->now, birth); piece--) {
		const struct sched_facts *facts = sched_store__facts(walk->store, piece);

		if (facts->state == SCHED_UNKNOWN && facts->doubt == SCHED_DOUBT_LOST) {
			spans->lost = true;
			return 0;
		}
		to = waker_of(walk->store, piece);
		if (to && !to->worker && may_cross(walk, to))
			return cross(walk, to, piece, sched_track__end_of(track, piece));

		*time = max(piece->start, walk->now);
		walk->steps++;
	}

	to = parent_of(walk->store, track);
	if (*time > walk->now && may_cross(walk, to))
		return cross(walk, to, NULL, birth);
	*time = walk->now;
	return 0;
}

static int backward(struct sched_walk *walk, struct path_spans *spans, u64 time)
{
	int err = 0;

	walk->steps++;
	while (time > walk->now && !spans->lost && !err) {
		struct sched_visit visit = *top(walk);
		u64 end = time;

		err = step_back(walk, spans, &time);
		if (!err && time < end)
			err = add_span(spans, &visit, end);
	}
	if (!err && spans->lost)
		err = emit_unknown(walk, SCHED_DOUBT_LOST, time);

	while (walk->depth)
		pop(walk);
	return err;
}

int sched_walk__critical(struct sched_walk *walk, const struct sched_track *track,
			 u64 start, u64 end, void *chain)
{
	struct path_spans spans = {};
	int err = begin(walk, start);

	if (err)
		return err;

	push_first(walk, track, end, end, chain);
	err = backward(walk, &spans, end);

	while (!err && spans.nr--) {
		const struct path_span *span = &spans.list[spans.nr];

		err = forward(walk, span->track, span->end, span->chain);
	}
	free(spans.list);
	return err;
}
