// SPDX-License-Identifier: GPL-2.0
/* Choose the threads and spans whose paths are wanted. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "standstill.h"
#include "why.h"

/* One path takes a few steps for each piece at most. All together may take this many. */
#define MAX_STEPS(pieces) (20000000 + 16ULL * (pieces))

/* What perf record calls its command until that has been executed. */
#define COMMAND_TO_BE "perf-exec"

static bool is_in(const struct sched_store *store, const struct sched_piece *piece,
		  enum sched_state state)
{
	return sched_store__facts(store, piece)->state == state;
}

const struct sched_lock_use *sched_why__lock(const struct sched_why *why,
					     const struct sched_facts *wait)
{
	const struct sched_lock_use *use;

	if (!wait->lock.address && !wait->lock.name)
		return NULL;
	use = sched_lock_uses__find(&why->rec->locks, &wait->lock);
	return use && sched_lock_use__verdict(use) == SCHED_LOCK_CONTENDED ? use : NULL;
}

/* A group's throttled time is one finding, and its other time without a CPU is another. */
static bool is_found_leg(const struct sched_why *why, bool throttled)
{
	const struct sched_finding *f = why->finding;

	return !f || !f->group || f->what != SCHED_WAIT_CPU ||
	       throttled == (f->trouble == SCHED_TROUBLE_THROTTLED);
}

/* Is @piece, or a part of it, one of the waits that the finding is about, if there is one? */
static bool is_found(const struct sched_why *why, const struct sched_track *track,
		     const struct sched_piece *piece)
{
	const struct sched_stored_facts *stored = sched_store__stored(&why->rec->store, piece);
	const struct sched_facts *facts = &stored->facts;
	const struct sched_finding *f = why->finding;

	if (!f && sched_why__by_cause(why) && facts->state == SCHED_BLOCKED)
		return sched_selection__has_wait(why->sel, facts->cause);
	if (!f && sched_why__by_cause(why))
		return facts->state == SCHED_RUNNABLE &&
		       sched_selection__has_wait(why->sel, SCHED_WAIT_CPU);
	if (!f)
		return true;
	if (f->waiter)
		return piece == &track->pieces[track->nr - 1] &&
		       sched_standstill__wait(why->rec, f, track->thread);
	for (size_t i = 0; i < f->nr_stuck; i++) {
		if (f->stuck[i].who.serial == track->thread->serial)
			return piece->start < f->stuck[i].span.end &&
			       sched_track__end_of(track, piece) > f->stuck[i].span.start;
	}

	if (f->late)
		return f->late->serial == track->thread->serial &&
		       piece->start < f->late->span.end &&
		       sched_track__end_of(track, piece) > f->late->span.start;
	if (!f->group || !sched_group__has(f->group, facts->comm, track->thread->cgroup))
		return false;
	if (sched_finding__is_of_running(f))
		return facts->state == SCHED_RUNNING;
	if (f->what == SCHED_WAIT_CPU)
		return facts->state == SCHED_RUNNABLE &&
		       (stored->on_and_off || is_found_leg(why, stored->throttled));
	return facts->state == SCHED_BLOCKED && facts->cause == f->what &&
	       (!f->lock || sched_why__lock(why, facts) == f->lock->use);
}

static void narrow_to_longest(const struct sched_why *why, struct sched_subject *subject)
{
	const struct sched_store *store = &why->rec->store;
	const struct sched_track *track = subject->track;
	const struct sched_piece *piece, *last = track->pieces + track->nr - 1;
	struct sched_subject best = { .track = track };

	for (piece = sched_track__find(track, subject->start);
	     piece <= last && piece->start < subject->end; piece++) {
		u64 start = max(piece->start, subject->start), end;

		if (!is_found(why, track, piece))
			continue;
		if (is_in(store, piece, SCHED_RUNNABLE)) {
			while (piece < last && is_in(store, piece + 1, SCHED_RUNNABLE))
				piece++;
		} else if (!is_in(store, piece, SCHED_BLOCKED)) {
			continue;
		}

		end = min(sched_track__end_of(track, piece), subject->end);
		if (end > start && end - start > best.end - best.start) {
			best.start = start;
			best.end = end;
		}
	}
	*subject = best;
}

/* Add @track from @start to its end, if any of that is within @window. */
static void add_subject(struct sched_why *why, const struct sched_track *track, u64 start,
			const struct sched_subject *window)
{
	struct sched_subject subject = {
		.track	= track,
		.start	= max(start, window->start),
		.end	= min(track->end, window->end),
	};

	if (why->longest || sched_why__by_cause(why)) {
		struct sched_subject longest = subject;

		narrow_to_longest(why, &longest);
		if (why->longest || longest.start >= longest.end)
			subject = longest;
	}
	if (subject.start >= subject.end)
		return;

	why->start = why->nr_subjects ? min(why->start, subject.start) : subject.start;
	why->end = max(why->end, subject.end);
	why->subjects[why->nr_subjects++] = subject;
}

static size_t add_selected(struct sched_why *why, const struct sched_selection *sel,
			   const struct sched_subject *window)
{
	size_t nr = 0;

	for (size_t i = 0; i < why->rec->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->rec->store, i);

		if (track && track->thread->traced &&
		    sched_selection__has_thread(sel, track->thread)) {
			add_subject(why, track, sched_track__start(track), window);
			nr++;
		}
	}
	return nr;
}

static int find(struct sched_why *why, const struct sched_selection *sel)
{
	int err;

	why->summary = (struct sched_summary){ .sel = sel, .opts.findings = true, .rec = why->rec };
	err = sched_summary__read(&why->summary);
	if (!err)
		sched_summary__findings(&why->summary, &why->findings);
	return err;
}

/*
 * The findings take another pass, so first see if there can be a standstill: holders
 * are known, or a thread has long waited for a mutex in vain.
 */
static bool may_be_stuck(const struct sched_why *why)
{
	const struct sched_store *store = &why->rec->store;

	for (size_t i = 0; i < store->nr_threads && !why->rec->last_waits; i++) {
		const struct sched_track *track = &store->threads[i];

		for (size_t at = 0; at < track->nr; at++) {
			const struct sched_piece *piece = &track->pieces[at];

			if (sched_track__end_of(track, piece) - piece->start >= SCHED_MIN_STUCK &&
			    piece->link < 0 &&
			    sched_facts__missed_mutex(sched_store__facts(store, piece)))
				return true;
		}
	}
	return why->rec->last_waits;
}

bool sched_why__leads_with(const struct sched_why *why, const struct sched_finding *f)
{
	const struct sched_track *track;

	if (why->finding)
		return f == why->finding;
	if (sched_selection__by_thread(why->sel))
		return f->waiter || f->stuck;

	track = f->stuck ? sched_store__track(&why->rec->store, f->stuck->who.serial) : NULL;
	return f->of_command || (track && track->thread->command);
}

static int add_found(struct sched_why *why, const struct sched_selection *sel,
		     const struct sched_subject *window)
{
	struct sched_subject late;
	int err = find(why, sel);

	if (err)
		return err;

	why->finding = why->findings.nr ? why->findings.list : NULL;
	if (why->finding && why->finding->late) {
		late.start = why->finding->late->span.start;
		late.end = why->finding->late->span.end;
		window = &late;
	}
	why->start = window->start;
	why->end = window->start;

	for (size_t i = 0; why->finding && i < why->rec->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->rec->store, i);
		size_t at = 0;

		while (track && at < track->nr && !is_found(why, track, &track->pieces[at]))
			at++;
		if (track && at < track->nr)
			add_subject(why, track, sched_track__start(track), window);
	}
	if (!why->nr_subjects)
		why->end = window->end;
	return 0;
}

static bool has_command(const struct sched_why *why)
{
	for (size_t i = 0; i < why->rec->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->rec->store, i);

		if (track && (why->critical ? track->thread->command :
					      sched_thread__is_subject(track->thread)))
			return true;
	}
	return false;
}

static u64 time_of_exec(const struct sched_store *store, const struct sched_track *track)
{
	for (size_t i = 0; i < track->nr; i++) {
		const struct sched_facts *facts = sched_store__facts(store, &track->pieces[i]);

		if (facts->state != SCHED_UNKNOWN && strcmp(facts->comm, COMMAND_TO_BE))
			return track->pieces[i].start;
	}
	return sched_track__start(track);
}

/*
 * The command ends with its main thread, which kills the others as it exits: one
 * of those may well die last, and yet has held up nobody. Only if the process goes
 * on for a tenth longer is it taken to have been left to them.
 */
static void add_command(struct sched_why *why, const struct sched_subject *window)
{
	const struct sched_track *first = NULL, *last = NULL;
	u64 start = 0;

	for (size_t i = 0; i < why->rec->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->rec->store, i);

		if (!track || !track->thread->command)
			continue;
		if (!first) {
			first = track;
			last = track;
			start = time_of_exec(&why->rec->store, track);
		} else if (track->thread->pid == first->thread->pid &&
			   track->end > last->end +
					(last == first ? (last->end - start) / 10 : 0)) {
			last = track;
		}
	}

	add_subject(why, last, start, window);
}

static int check_scope(const struct sched_scope *scope, const struct sched_selection *sel)
{
	if (sel->cpus) {
		pr_err("A path goes from one CPU to another, so --cpu cannot narrow it.\n");
		return -EINVAL;
	}
	if (!scope->wakeups) {
		pr_err("The recording has no wakeups, so there is no path to follow.\n%s\n",
		       scope->ftrace ? "Enable sched:sched_waking too." :
				       "Record with 'perf sched record --waits', as root.");
		return -ENODATA;
	}
	return 0;
}

int sched_why__window(const struct sched_why *why, const struct sched_selection *sel, u64 *start,
		      u64 *end)
{
	const struct sched_recording *rec = why->rec;

	return check_scope(&rec->coverage.scope, sel) ?:
	       sched_selection__span(sel, rec->src.start, rec->src.end, start, end);
}

int sched_why__ask(struct sched_why *why, const struct sched_selection *sel)
{
	const struct sched_recording *rec = why->rec;
	struct sched_subject window = {};
	int err;

	why->sel = sel;
	err = sched_why__window(why, sel, &window.start, &window.end);
	if (err)
		return err;

	why->subjects = calloc(why->rec->store.nr_threads + 1, sizeof(*why->subjects));
	if (!why->subjects) {
		pr_err("Not enough memory for the threads.\n");
		return -ENOMEM;
	}

	sched_standstill__link(why->rec);
	if (sched_selection__by_thread(sel)) {
		if (!add_selected(why, sel, &window)) {
			sched_selection__explain_none(sel, rec);
			return -ENODATA;
		}
		sched_selection__hint_ids(sel, rec);
		err = why->nr_subjects && may_be_stuck(why) ? find(why, sel) : 0;
		if (err)
			return err;
	} else if (has_command(why)) {
		if ((why->wants_findings && !why->critical) || may_be_stuck(why))
			err = find(why, sel);
		if (err)
			return err;
		why->critical |= !why->longest && !sel->causes;
		add_command(why, &window);
	} else if (why->critical) {
		pr_err("The recording has no command of its own. Choose a thread with --tid, --pid or --comms.\n");
		return -ENODATA;
	} else {
		return add_found(why, sel, &window);
	}

	if (!why->nr_subjects) {
		pr_err("The span is empty: %s %s%s.\n",
		       sched_selection__by_thread(sel) ? "no selected thread" :
							 "the command's main thread never",
		       sel->causes  ? "had that --cause" :
		       why->longest ? "waited" :
				      "lived",
		       sel->time ? " within --time" : "");
		return -ENODATA;
	}
	return 0;
}

int sched_why__walk(const struct sched_why *why, const struct sched_subject *subject,
		    struct sched_walk *walk, void *chain)
{
	int err;

	if (walk->steps > MAX_STEPS(why->rec->store.nr_pieces)) {
		pr_err("The paths of %zu threads are too long together. Select fewer, or narrow them with --time.\n",
		       why->nr_subjects);
		return -E2BIG;
	}

	walk->store = &why->rec->store;
	if (why->critical)
		err = sched_walk__critical(walk, subject->track, subject->start, subject->end,
					   chain);
	else
		err = sched_walk__waits(walk, subject->track, subject->start, subject->end, chain);

	if (err == -ENOMEM)
		pr_err("Not enough memory to follow the path.\n");
	return err;
}

int sched_why__walk_waits(const struct sched_why *why, const struct sched_subject *subject,
			  struct sched_walk *walk, void *chain)
{
	const struct sched_track *track = subject->track;
	const struct sched_piece *piece = sched_track__find(track, subject->start);
	int err = 0;

	if (!why->finding && !sched_why__by_cause(why))
		return sched_why__walk(why, subject, walk, chain);

	for (; !err && piece < track->pieces + track->nr && piece->start < subject->end; piece++) {
		struct sched_leg leg = sched_store__leg(&why->rec->store, piece,
							max(piece->start, subject->start),
							min(sched_track__end_of(track, piece),
							    subject->end));

		if (!is_found(why, track, piece))
			continue;
		while (!err && leg.start < leg.end) {
			struct sched_leg part = sched_leg__part(&leg, leg.start);
			struct sched_subject wait = { track, part.start, part.end };

			if (!leg.on_and_off || is_found_leg(why, part.throttled))
				err = sched_why__walk(why, &wait, walk, chain);
			leg.start = part.end;
		}
	}
	return err;
}

void sched_why__exit(struct sched_why *why)
{
	sched_summary__exit(&why->summary);
	free(why->subjects);
}
