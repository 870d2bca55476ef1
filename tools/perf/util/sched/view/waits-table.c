// SPDX-License-Identifier: GPL-2.0
/*
 * perf sched waits: what goes into the table.
 *
 * The recorded command has a section, with totals, and the other threads get
 * what is left of the screen. A section with many threads has a row for each name.
 */
#include <limits.h>
#include <string.h>
#include <linux/kernel.h>
#include <subcmd/pager.h>
#include "util/time-utils.h"
#include "culprit.h"
#include "findings.h"
#include "waits-rows.h"
#include "waits.h"

/* In lines. */
#define SCREEN		48
#define HEADER		3
#define FOOTER		3
#define TOTALS		(HEADER + 4 + BRIEF_CAUSES)
#define OTHERS		(HEADER + 7)
#define MIN_ROWS	4

#define BRIEF_CAUSES	4
#define MAX_EACH	5	/* threads of one process, beside a recorded command */
#define MAX_WIDTH	132

struct table {
	const struct sched_summary *sum;
	struct sched_rows rows;
	long screen;
	bool strict;		/* even a few threads must fit that */
	bool by_name;		/* a section was grouped without being asked to */
	size_t nr_cut;		/* threads that there was no room for */
	size_t nr_cut_groups;
};

static long room_until(const struct table *tab, long limit)
{
	return limit - tab->rows.lines;
}

/* Where rows must end if @reserved lines are to follow. There are always a few. */
static long limit_before(const struct table *tab, long reserved)
{
	return max(tab->screen - reserved, tab->rows.lines + HEADER + MIN_ROWS);
}

static bool is_shown(const struct table *tab, const struct sched_totals *totals, bool command)
{
	return sched_thread__is_subject(totals->thread) == command &&
	       !sched_summary__hides(tab->sum, totals);
}

static void put_process(struct table *tab, const struct sched_process *p, bool command,
			size_t max_threads, long limit)
{
	bool heading = sched_process__needs_heading(p);
	struct sched_sums sums = {};
	size_t nr = 0, shown = 0;

	for (size_t i = 0; i < p->nr_threads; i++) {
		const struct sched_totals *totals = p->threads[i];

		if (!is_shown(tab, totals, command))
			continue;
		for (int state = 0; state < SCHED_NR_STATES; state++)
			sums.ns[state] += totals->sums.ns[state];
		nr++;
	}
	if (room_until(tab, limit) <= heading)
		max_threads = 0;
	if (heading && nr && max_threads)
		sched_rows__heading(&tab->rows, p->name, p->pid, nr, &sums);

	for (size_t i = 0; i < p->nr_threads && shown < max_threads; i++) {
		const struct sched_totals *totals = p->threads[i];

		if (!is_shown(tab, totals, command) || room_until(tab, limit) <= 0)
			continue;
		sched_rows__row(&tab->rows, 2 * heading, totals->thread->comm, totals->thread->tid,
				&totals->sums, limit);
		shown++;
	}
	tab->nr_cut += nr - shown;
}

static void put_threads(struct table *tab, const char *title, bool command, size_t max_each,
			long limit)
{
	const struct sched_summary *sum = tab->sum;
	char digits[16];
	int tid = 9999;

	for (size_t i = 0; i < sum->nr_threads; i++)
		tid = max(tid, sum->threads[i]->thread->tid);
	tab->rows.left = 18 + scnprintf(digits, sizeof(digits), "%d", tid);
	tab->rows.min_percent = sum->opts.all ? 0 : 10;

	sched_rows__header(&tab->rows, title, "TID");
	for (size_t i = 0; i < sum->nr_processes; i++)
		put_process(tab, &sum->processes[i], command, max_each, limit);
}

/* Those of @groups that are the command's, or are not; or all, if @command is -1. */
static void put_groups(struct table *tab, const char *title, const struct sched_groups *groups,
		       int command, long limit)
{
	bool brief = limit != LONG_MAX;

	tab->rows.left = 24;
	tab->rows.min_percent = tab->sum->opts.all ? 0 : brief ? 20 : 10;
	sched_rows__header(&tab->rows, title, "Threads");

	for (size_t i = 0; i < groups->nr; i++) {
		const struct sched_group *group = groups->all[i];
		const char *name = sched_group__name(group);
		char buf[SCHED_LABEL_LEN];

		if (command >= 0 && group->subject != command)
			continue;
		if (room_until(tab, limit) <= 0) {
			tab->nr_cut_groups++;
			continue;
		}

		if (tab->sum->by == SCHED_BY_CGROUP) {
			name = sched_cgroup__label(group->key.cgroup, buf);
		} else if (group->key.pid > 0) {
			snprintf(buf, sizeof(buf), "%.*s:%d", group->key.pid > 99999 ? 13 : 15,
				 name, group->key.pid);
			name = buf;
		}
		sched_rows__row(&tab->rows, 0, name, group->nr_threads, &group->sums,
				brief ? min(limit, tab->rows.lines + 2) : limit);
	}
}

/* Whether a section has too many threads to list, of which @few would fit. */
static bool needs_names(const struct sched_summary *sum, bool command, size_t few)
{
	size_t nr_threads = sum->sections[command].nr_threads, nr_names = 0;

	if (sum->opts.all || sum->by == SCHED_BY_THREAD)
		return false;
	for (size_t i = 0; i < sum->names.nr; i++)
		nr_names += sum->names.all[i]->subject == command;
	return nr_threads > SCHED_FEW_THREADS ||
	       (nr_threads > few && nr_names <= nr_threads * 2 / 3);
}

/* The section of the command, or of all threads. @reserved lines are to follow. */
static void put_main(struct table *tab, const char *title, const char *totals_title, bool command,
		     long reserved)
{
	const struct sched_summary *sum = tab->sum;
	long limit = limit_before(tab, TOTALS + tab->rows.objects * BRIEF_CAUSES + reserved);
	bool by_name = needs_names(sum, command, SCHED_FEW_THREADS / 2);

	if (by_name)
		put_groups(tab, title, &sum->names, command, limit);
	else
		put_threads(tab, title, command, SIZE_MAX, tab->strict ? limit : LONG_MAX);

	tab->by_name |= by_name;
	sched_rows__totals(&tab->rows, totals_title, &sum->sections[command].sums,
			   by_name || tab->strict ? BRIEF_CAUSES : SCHED_NR_CAUSES);
}

static void put_others(struct table *tab)
{
	const struct sched_summary *sum = tab->sum;
	long limit = max(limit_before(tab, FOOTER), tab->rows.lines + OTHERS);

	if (sum->opts.all || sum->filtered || sum->by == SCHED_BY_THREAD) {
		put_main(tab, "Other threads", "Their totals", false, FOOTER);
	} else if (needs_names(sum, false, SCHED_FEW_THREADS / 4)) {
		put_groups(tab, "Other threads", &sum->names, false, limit);
		tab->by_name = true;
	} else {
		put_threads(tab, "Other threads", false, MAX_EACH, limit);
	}
}

static void put_sections(struct table *tab)
{
	static const char * const titles[SCHED_NR_GROUPINGS] = {
		[SCHED_BY_COMM]		= "Name",
		[SCHED_BY_PROCESS]	= "Process",
		[SCHED_BY_CGROUP]	= "Cgroup",
	};
	const struct sched_summary *sum = tab->sum;
	bool command = sum->sections[true].nr_threads, others = sum->sections[false].nr_threads;

	if (sum->by == SCHED_BY_OBJECT) {
		long room = room_until(tab, limit_before(tab, FOOTER)) - HEADER;

		tab->nr_cut_groups =
			sched_waits__objects(sum, tab->rows.out, tab->strict ? room : 0);
	} else if (titles[sum->by]) {
		put_groups(tab, titles[sum->by], &sum->groups, -1,
			   tab->strict ? limit_before(tab, FOOTER) : LONG_MAX);
	} else if (command) {
		put_main(tab, "Recorded command", "Its totals", true,
			 FOOTER + (others ? OTHERS : 0));
		if (others)
			put_others(tab);
	} else if (others) {
		put_main(tab, "Thread", "Totals", false, FOOTER);
	}
}

static void put_omission(FILE *out, size_t nr, const char *what, const char **sep)
{
	if (nr) {
		fprintf(out, "%s%zu %s%s", *sep, nr, what, sched_plural(nr));
		*sep = ", ";
	}
}

static void put_footer(const struct table *tab)
{
	const char *sep = tab->strict ? "Not shown: " : "Not shown without --all: ";
	bool omits = tab->nr_cut || tab->nr_cut_groups || tab->sum->nr_hidden;
	FILE *out = tab->rows.out;

	if (omits || tab->by_name)
		fputc('\n', out);
	if (tab->by_name)
		fputs(
		      "Rows go by the name at the time, which until an exec is the parent's. --by thread lists each thread.\n",
		      out);

	put_omission(out, tab->nr_cut_groups,
		     tab->sum->by == SCHED_BY_OBJECT ? "more object" : "more group", &sep);
	put_omission(out, tab->nr_cut, "more thread", &sep);
	put_omission(out, tab->sum->nr_hidden, "idle kernel thread", &sep);
	if (omits)
		fputs(".\n", out);
}

int sched_waits__heading(const struct sched_summary *sum, FILE *out)
{
	const struct sched_source *src = &sum->rec->src;
	char span[16], start[32], end[32];

	timestamp__scnprintf_usec(sum->start, start, sizeof(start));
	timestamp__scnprintf_usec(sum->end, end, sizeof(end));
	fprintf(out, "%zu thread%s", sum->nr_selected, sched_plural(sum->nr_selected));
	if (src->nr_cpus)
		fprintf(out, " on %d CPU%s", src->nr_cpus, sched_plural(src->nr_cpus));
	fprintf(out, " for %s, from %s to %s. Times are in %s.\n",
		sched_duration(span, sum->end - sum->start), start, end,
		sched_unit(sum->end - sum->start) == NSEC_PER_SEC ? "seconds" : "ms");

	if (src->pid_ns)
		fputs(
		      "Ids are those outside the pid namespace that it was recorded in. --pid ns:N takes one inside.\n",
		      out);
	return 1 + src->pid_ns;
}

void sched_waits__table(const struct sched_summary *sum, FILE *out, int max_lines)
{
	struct table tab = {
		.sum	= sum,
		.rows	= {
			.out	= out,
			.unit	= sched_unit(sum->end - sum->start),
			.width	= SCHED_TEXT_WIDTH,
			.quotas	= sum->rec->coverage.scope.quotas,
			.objects = sum->rec->coverage.scope.objects,
		},
		.screen	= max_lines ?: SCREEN,
		.strict	= max_lines,
	};

	/* On a wide terminal, fewer names need cutting. */
	if (pager_in_use() && out == stdout)
		tab.rows.width = min(max(pager_get_columns(), SCHED_TEXT_WIDTH), MAX_WIDTH);

	tab.rows.lines = sched_waits__heading(sum, out);
	if (!sum->max_longest || sum->by != SCHED_BY_DEFAULT) {
		struct sched_findings found;

		sched_summary__findings(sum, &found);
		fputc('\n', out);
		tab.rows.lines += 1 + sched_findings__text(&found, sum, out);
		put_sections(&tab);
		put_footer(&tab);
	}
	if (sum->max_longest)
		sched_waits__longest(sum, out);
}
