// SPDX-License-Identifier: GPL-2.0
/* A paragraph for each root cause, which is followed by those who wait behind it. */
#include <linux/string.h>
#include "util/sched/query/roots.h"
#include "hang.h"
#include "text.h"

#define MAX_PARAGRAPHS	20
#define MAX_LINES	10	/* behind one root */
#define MAX_INDENT	8

/* "@is" or "@are", @what, the object after @named, and the holder after @by. */
static const struct wording {
	const char *is, *are, *what, *named, *by;
} wordings[SCHED_NR_OBSTACLES] = {
	[SCHED_ON_MUTEX]	 = { "waits", "wait", "for the mutex", " ", ", held by " },
	[SCHED_ON_RWLOCK]	 = { "waits", "wait", "for the rwlock", " ", ", held by " },
	[SCHED_ON_FILE_LOCK]	 = { "waits", "wait", "for a file lock", " on ", ", held by " },
	[SCHED_ON_FULL_PIPE]	 = { "waits", "wait", "for room in a pipe", ", ", ", read by " },
	[SCHED_ON_EMPTY_PIPE]	 = { "waits", "wait", "for data in a pipe", ", ", ", written by " },
	[SCHED_ON_THREAD]	 = { "waits", "wait", "for a thread to exit", "", ": " },
	[SCHED_ON_CHILD]	 = { "waits", "wait", "for a child", "", ": " },
	[SCHED_ON_SIGCONT]	 = { "is", "are", "stopped by a signal" },
	[SCHED_ON_TRACER]	 = { "is", "are", "stopped by a tracer", "", ": " },
	[SCHED_ON_FROZEN_CGROUP] = { "is", "are", "frozen", " in the cgroup " },
	[SCHED_ON_FROZEN_FS]	 = { "waits", "wait", "for a frozen file system", ", to write " },
};

static void put_thread(FILE *out, const struct sched_hang_thread *t)
{
	sched_fputs(out, t->comm, SCHED_TEXT, -1);
	fprintf(out, ":%d", t->tid);
}

static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before ?: " ", out);
	sched_fputs(out, text, SCHED_TEXT, -1);
	fputs(after, out);
}

static void put_holder(FILE *out, const struct sched_hang_thread *t, const char *by)
{
	if (t->holder) {
		fputs(by ?: ", held by ", out);
		if (t->nr_processes > 1)
			fprintf(out, "one of %u processes, such as ", t->nr_processes);
		else if (t->nr_threads > 1)
			fprintf(out, "one of the %u threads of process %d, such as ", t->nr_threads,
				t->holder->pid);
		put_thread(out, t->holder);
	} else if (t->lost_owner) {
		fprintf(out, ", whose owner %u is gone, out of sight, or held it at a fork",
			t->lost_owner);
	} else if (t->stuck && by && *by == ',') {
		fprintf(out, "%san unknown thread", by);
	}
}

static void put_wait(FILE *out, const struct sched_hang_thread *t, bool many)
{
	const struct wording *words = &wordings[t->on];

	if (t->state == 'R') {
		fputs(many ? " are running" : " is running", out);
	} else if (words->what) {
		fprintf(out, " %s %s", many ? words->are : words->is, words->what);
		put_text(out, t->object && strstarts(t->object, "futex ") ? " at " : words->named,
			 t->object, "");
		put_holder(out, t, words->by);
	} else {
		fprintf(out, " %s %s", many ? "are" : "is",
			t->state == 'D' ? "in uninterruptible sleep" : "asleep");
		if (t->cause)
			fprintf(out, " (%s)", sched_cause__name(t->cause));
		put_text(out, " in ", t->func, "()");
		put_text(out, " on ", t->object, "");
	}
}

void sched_hang_thread__print(const struct sched_hang_thread *t, FILE *out)
{
	put_thread(out, t);
	put_wait(out, t, /*many=*/false);
}

/* How many from @at on one line can tell of. Those who are waited for get their own. */
static size_t nr_alike(const struct sched_roots *roots, size_t at, bool all)
{
	const struct sched_link *first = roots->order[at];
	size_t end = at + 1;

	while (!all && !first->nr_waiters && end < roots->nr && !roots->order[end]->nr_waiters &&
	       !sched_hang_thread__compare(first->thread, roots->order[end]->thread))
		end++;
	return end - at;
}

/* Returns how many threads it has told of. */
static size_t put_line(FILE *out, const struct sched_roots *roots, size_t at, bool all)
{
	const struct sched_link *link = roots->order[at];
	u32 level = link->depth + sched_link__in_cycle(link->root);
	size_t nr = nr_alike(roots, at, all);

	fprintf(out, "%*s", 2 * min_t(int, level, MAX_INDENT), "");
	put_thread(out, link->thread);
	if (nr > 1)
		fprintf(out, " and %zu more", nr - 1);
	put_wait(out, link->thread, nr > 1);
	fputc('\n', out);
	return nr;
}

static size_t put_paragraph(FILE *out, const struct sched_roots *roots, size_t start, bool all)
{
	const struct sched_link *root = roots->order[start];
	size_t at = start, end = start + root->nr_links;

	if (sched_link__in_deadlock(root))
		fputs("Deadlock:\n", out);
	else if (sched_link__in_cycle(root))
		fputs("A cycle, which a timeout or another thread may yet break:\n", out);

	for (int lines = 0; at < end; at += put_line(out, roots, at, all)) {
		if (!all && roots->order[at]->depth && lines++ == MAX_LINES) {
			fprintf(out, "  ... and %zu more behind these; see --all\n", end - at);
			return end - start;
		}
	}
	return at - start;
}

static void put_summary(FILE *out, const struct sched_hang *hang, size_t nr_stuck)
{
	double seconds = (double)hang->ns / NSEC_PER_SEC;

	if (nr_stuck)
		fprintf(out, "%zu thread%s stuck for %g s or more.", nr_stuck,
			nr_stuck == 1 ? " has been" : "s have been", seconds);
	else
		fprintf(out, "Nothing is stuck, of %zu thread%s.", hang->nr_asked,
			sched_plural(hang->nr_asked));

	if (hang->nr_denied)
		fprintf(out, " It takes root to see all of %zu thread%s.", hang->nr_denied,
			sched_plural(hang->nr_denied));
	if (hang->nr_late)
		fprintf(out, " Reading about %zu blocked, as it does behind a stuck mmap_lock.",
			hang->nr_late);
	fputc('\n', out);
}

int sched_hang__text(const struct sched_hang *hang, bool all, FILE *out)
{
	struct sched_roots roots;
	int err = sched_roots__init(&roots, hang);
	size_t nr_stuck = 0, at = 0;
	bool apart = true;

	for (size_t i = 0; i < hang->nr; i++)
		nr_stuck += hang->threads[i].stuck;
	if (!err)
		put_summary(out, hang, nr_stuck);

	for (int nr = 0; !err && at < roots.nr; nr++) {
		bool lone = !roots.order[at]->nr_waiters;

		if (apart || !lone)
			fputc('\n', out);
		if (!all && nr == MAX_PARAGRAPHS) {
			fprintf(out, "... and %zu more; see --all\n", roots.nr - at);
			break;
		}
		at += put_paragraph(out, &roots, at, all);
		apart = !lone;
	}
	sched_roots__exit(&roots);
	return err;
}
