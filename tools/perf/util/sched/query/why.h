/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WHY_H
#define __PERF_SCHED_WHY_H

/* From what a user asks to the paths that answer it. */

#include <stdbool.h>
#include <linux/types.h>
#include "findings.h"
#include "path.h"

/* One thread, over a span that is not empty. */
struct sched_subject {
	const struct sched_track *track;
	u64 start;
	u64 end;
};

/**
 * struct sched_why - a question; start with it zeroed
 * @critical: ask what set the finishing time. Also set by sched_why__ask(), if
 *	neither a thread nor @longest was asked for.
 * @longest: narrow each subject to its longest wait
 * @wants_findings: of a recorded command too
 * @tail: NULL, or the spans whose slowest sched_tail__ask() has made the subjects
 * @rec: the recording, which has been read and kept
 * @sel: what was selected; this and all below is set by sched_why__ask()
 * @summary: made only for the findings
 * @findings: its findings
 * @finding: the first of those, if the question is about that
 * @subjects: in order of appearance; none if nothing stands out
 * @nr_subjects: their number
 * @start: the earliest start of any
 * @end: the latest end
 */
struct sched_why {
	bool critical;
	bool longest;
	bool wants_findings;
	struct sched_tail *tail;
	struct sched_recording *rec;

	const struct sched_selection *sel;
	struct sched_summary summary;
	struct sched_findings findings;
	const struct sched_finding *finding;
	struct sched_subject *subjects;
	size_t nr_subjects;
	u64 start;
	u64 end;
};

/* The time that is selected, if paths can be followed there. Explains any failure itself. */
int sched_why__window(const struct sched_why *why, const struct sched_selection *sel, u64 *start,
		      u64 *end);

static inline bool sched_why__by_cause(const struct sched_why *why)
{
	return why->sel && why->sel->causes;
}

/*
 * Find the subjects: the selected threads, or else the recorded command, or else
 * those of the first finding. Explains any failure itself.
 */
int sched_why__ask(struct sched_why *why, const struct sched_selection *sel);

/* Whether @f, one of its findings, is what the question is about, or has stopped a subject. */
bool sched_why__leads_with(const struct sched_why *why, const struct sched_finding *f);

/*
 * Walk a subject's path; this sets &sched_walk.store. Many subjects that wait for
 * the same threads multiply the work, which is refused once it is out of all
 * proportion. Explains that, and a lack of memory.
 */
int sched_why__walk(const struct sched_why *why, const struct sched_subject *subject,
		    struct sched_walk *walk, void *chain);

/* The same, but only through the waits that a finding is about, or that --cause names. */
int sched_why__walk_waits(const struct sched_why *why, const struct sched_subject *subject,
			  struct sched_walk *walk, void *chain);

/* The lock that @wait was for, if it is one. */
const struct sched_lock_use *sched_why__lock(const struct sched_why *why,
					     const struct sched_facts *wait);

void sched_why__exit(struct sched_why *why);

#endif /* __PERF_SCHED_WHY_H */
