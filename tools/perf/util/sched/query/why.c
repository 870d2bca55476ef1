// SPDX-License-Identifier: GPL-2.0
/* Choose the threads and spans whose paths are wanted. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/model/recording.h"
#include "select.h"
#include "why.h"

/* One path takes a few steps for each piece at most. All together may take this many. */
#define MAX_STEPS(pieces) (20000000 + 16ULL * (pieces))

/* What perf record calls its command until that has been executed. */
#define COMMAND_TO_BE "perf-exec"

static bool is_in(const struct sched_store *store, const struct sched_piece *piece,
		  enum sched_state state)
{
	return sched_store__traits(store, piece)->state == state;
}

static void narrow_to_longest(const struct sched_store *store, struct sched_subject *subject)
{
	const struct sched_track *track = subject->track;
	const struct sched_piece *piece, *last = track->pieces + track->nr - 1;
	struct sched_subject best = { .track = track };

	for (piece = sched_track__find(track, subject->start);
	     piece <= last && piece->start < subject->end; piece++) {
		u64 start = max(piece->start, subject->start), end;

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

	if (why->longest)
		narrow_to_longest(&why->store, &subject);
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

	for (size_t i = 0; i < why->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->store, i);

		if (track && track->thread->traced &&
		    sched_selection__has_thread(sel, track->thread)) {
			add_subject(why, track, sched_track__start(track), window);
			nr++;
		}
	}
	return nr;
}

static u64 time_of_exec(const struct sched_store *store, const struct sched_track *track)
{
	for (size_t i = 0; i < track->nr; i++) {
		const struct sched_traits *traits = sched_store__traits(store, &track->pieces[i]);

		if (traits->state != SCHED_UNKNOWN && strcmp(traits->comm, COMMAND_TO_BE))
			return track->pieces[i].start;
	}
	return sched_track__start(track);
}

/*
 * The command ends with its main thread, which kills the others as it exits: one
 * of those may well die last, and yet has held up nobody. Only if the process goes
 * on for a tenth longer is it taken to have been left to them.
 */
static bool add_command(struct sched_why *why, const struct sched_subject *window)
{
	const struct sched_track *first = NULL, *last = NULL;
	u64 start = 0;

	for (size_t i = 0; i < why->store.nr_threads; i++) {
		const struct sched_track *track = sched_store__track(&why->store, i);

		if (!track || !track->thread->command)
			continue;
		if (!first) {
			first = track;
			last = track;
			start = time_of_exec(&why->store, track);
		} else if (track->thread->pid == first->thread->pid &&
			   track->end > last->end +
					(last == first ? (last->end - start) / 10 : 0)) {
			last = track;
		}
	}

	if (last)
		add_subject(why, last, start, window);
	return last;
}

static int check_scope(const struct sched_scope *scope, const struct sched_selection *sel)
{
	if (sel->cpus) {
		pr_err("A path goes from one CPU to another, so --cpu cannot narrow it.\n");
		return -EINVAL;
	}
	if (!scope->wakeups || !scope->wakers) {
		pr_err("The recording %s, so there is no path to follow.\n"
		       "Record with 'perf sched record --waits', as root.\n",
		       scope->wakeups ? "does not say who made its wakeups" : "has no wakeups");
		return -ENODATA;
	}
	return 0;
}

int sched_why__ask(struct sched_why *why, const struct sched_recording *rec,
		   const struct sched_selection *sel)
{
	struct sched_subject window = {};
	int err;

	err = check_scope(&rec->coverage.scope, sel) ?:
	      sched_selection__span(sel, rec->src.start, rec->src.end, &window.start, &window.end);
	if (err)
		return err;

	why->quotas = rec->coverage.scope.quotas;
	why->subjects = calloc(why->store.nr_threads + 1, sizeof(*why->subjects));
	if (!why->subjects) {
		pr_err("Not enough memory for the threads.\n");
		return -ENOMEM;
	}

	if (sched_selection__by_thread(sel)) {
		if (!add_selected(why, sel, &window)) {
			sched_selection__explain_none(sel, rec);
			return -ENODATA;
		}
		sched_selection__hint_ids(sel, rec);
	} else {
		why->critical |= !why->longest;
		if (!add_command(why, &window)) {
			pr_err("The recording has no command of its own. Choose a thread with --tid, --pid or --comms.\n");
			return -ENODATA;
		}
	}

	if (!why->nr_subjects) {
		pr_err("The span is empty: %s %s%s.\n",
		       sched_selection__by_thread(sel) ? "no selected thread" : "the command never",
		       why->longest ? "waited" : "lived", sel->time ? " within --time" : "");
		return -ENODATA;
	}
	return 0;
}

int sched_why__walk(const struct sched_why *why, const struct sched_subject *subject,
		    struct sched_walk *walk, void *chain)
{
	int err;

	if (walk->steps > MAX_STEPS(why->store.nr_pieces)) {
		pr_err("The paths of %zu threads are too long together. Select fewer, or narrow them with --time.\n",
		       why->nr_subjects);
		return -E2BIG;
	}

	walk->store = &why->store;
	if (why->critical)
		err = sched_walk__critical(walk, subject->track, subject->start, subject->end,
					   chain);
	else
		err = sched_walk__waits(walk, subject->track, subject->start, subject->end, chain);

	if (err == -ENOMEM)
		pr_err("Not enough memory to follow the path.\n");
	return err;
}

void sched_why__exit(struct sched_why *why)
{
	sched_store__exit(&why->store);
	free(why->subjects);
}
