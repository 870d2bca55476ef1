// SPDX-License-Identifier: GPL-2.0
/* perf sched waits: the lines of the table. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include "culprit.h"
#include "waits-rows.h"
#include "waits.h"

#define TIMES_WIDTH	(8 + 9 + 8 + 8)
#define WAIT_WIDTH	(15 + 8 + 1)
#define TOTALS_WIDTH	17

/* A waker that ended this much of the time is printed without its share. */
#define NEARLY_ALL	95

/* One that ended less than this fraction of it is not printed. */
#define MIN_WAKER	20

/* In the totals, an object is listed with this fraction of its cause. */
#define MIN_OBJECT	5

/* What a row waited for: a cause, or one of the reasons for not getting a CPU. */
struct line {
	const struct sched_wait *wait;
	enum sched_delay delay;
	u64 ns;
	u64 longest;
	bool cut;
};

/* At most seven characters, right-aligned. If @cut, it is a lower bound. */
static void put_bound(const struct sched_rows *rows, int width, double ns, bool cut)
{
	double value = ns / rows->unit, limit = cut ? 999999 : 9999999;
	const char *suffix = "kMGT", *sign = cut ? ">" : "";
	char text[32];

	if (!ns) {
		snprintf(text, sizeof(text), "-");
	} else if (value < 0.05) {
		snprintf(text, sizeof(text), cut ? ">0.0" : "<0.1");
	} else if (value < limit) {
		snprintf(text, sizeof(text), "%s%.*f", sign, value < limit / 100 - 0.09, value);
	} else {
		for (value /= 1000; value >= limit / 10 - 0.9 && suffix[1]; value /= 1000)
			suffix++;
		snprintf(text, sizeof(text), "%s%.0f%c", sign, value, *suffix);
	}
	fprintf(rows->out, "%*s", width, text);
}

static void put_time(const struct sched_rows *rows, int width, double ns)
{
	put_bound(rows, width, ns, false);
}

static void end_line(struct sched_rows *rows)
{
	fputc('\n', rows->out);
	rows->lines++;
}

static void end_header(struct sched_rows *rows)
{
	sched_rule(rows->out, SCHED_TEXT_WIDTH);
	rows->lines += 3;
}

void sched_rows__header(struct sched_rows *rows, const char *title, const char *number_title)
{
	fprintf(rows->out, "\n%s%*s%8s%9s%8s%8s %-14s%8s %s\n", title,
		rows->left - (int)strlen(title), number_title, "Running", "Runnable", "Blocked",
		"Unknown", "Waits for", "Longest", "Waker or holder");
	end_header(rows);
}

static void put_times(struct sched_rows *rows, int indent, const char *name, long number,
		      const struct sched_sums *sums)
{
	char digits[24];
	int len = scnprintf(digits, sizeof(digits), " %ld", number);
	int room = rows->left - indent - len;

	fprintf(rows->out, "%*s", indent, "");
	if (*name == '/' && (int)strlen(name) > room) {
		/* A cgroup's path is of no use cut, so it gets a line to itself. */
		sched_fputs(rows->out, sched_path__tail(name, rows->width), SCHED_TEXT,
			    rows->width);
		end_line(rows);
	} else {
		room -= sched_fputs(rows->out, name, SCHED_TEXT, room);
	}
	fprintf(rows->out, "%*s", room + len, digits);

	put_time(rows, 8, sums->ns[SCHED_RUNNING]);
	put_time(rows, 9, sums->ns[SCHED_RUNNABLE]);
	put_time(rows, 8, sums->ns[SCHED_BLOCKED]);
	put_time(rows, 8, sums->ns[SCHED_UNKNOWN]);
}

void sched_rows__heading(struct sched_rows *rows, const char *name, int pid, size_t nr_threads,
			 const struct sched_sums *sums)
{
	put_times(rows, 0, name, pid, sums);
	fprintf(rows->out, " (%zu thread%s)", nr_threads, sched_plural(nr_threads));
	end_line(rows);
}

static void put_verdict(FILE *out, const struct sched_verdict *by, u64 ns, bool waker, int width)
{
	double percent = by->who.ns * 100.0 / ns;
	char share[16] = "";

	if (!waker || percent < NEARLY_ALL)
		width -= scnprintf(share, sizeof(share), " %.0f%%", percent);
	fputc(' ', out);
	sched_verdict__print(out, by, SCHED_TEXT, width);
	fputs(share, out);
}

static void put_quota(FILE *out, const struct sched_wait *wait, int width)
{
	char buf[SCHED_LABEL_LEN];
	u64 ns;
	const struct sched_cgroup *quota = sched_tally__main_cgroup(&wait->detail, &ns);

	if (!quota)
		return;
	fputc(' ', out);
	if (!quota->path)
		width -= fprintf(out, "cgroup ");
	sched_fputs(out, sched_path__tail(sched_cgroup__label(quota, buf), width), SCHED_TEXT,
		    width);
}

/* A function's name is of little use cut, so it gets another line if it may. */
static void put_function(struct sched_rows *rows, const char *func, int width, long limit)
{
	int len = strlen(func) + strlen("in ");

	if (len > width && rows->lines + 1 < limit) {
		end_line(rows);
		width = min(len, rows->width - 1);
		fprintf(rows->out, "%*s", rows->width - 1 - width, "");
	}
	fputs(" in ", rows->out);
	sched_fputs(rows->out, func, SCHED_TEXT, width - strlen("in "));
}

static void put_culprit(struct sched_rows *rows, const struct line *line, long limit)
{
	int width = rows->width - rows->left - TIMES_WIDTH - WAIT_WIDTH;
	const struct sched_wait *wait = line->wait;
	bool cpu = wait->what == SCHED_WAIT_CPU;
	const struct sched_object_sum *on = sched_object_sums__top(&wait->objects, 0, wait->ns / 2);
	const char *func = sched_wait__function(wait);
	struct sched_verdict by;
	FILE *out = rows->out;

	if (line->delay == SCHED_DELAY_THROTTLED)
		put_quota(out, wait, width);
	if (line->delay != SCHED_DELAY_CPU)
		return;

	by = sched_tally__verdict(&wait->by, wait->ns, /*cgroups=*/cpu);
	/* That the disk's or the network's interrupt ended a wait goes without saying. */
	if (on && !on->object->lock && (wait->what == SCHED_CAUSE_DISK || !by.who.tid)) {
		fputc(' ', out);
		sched_object__print(out, on->object, SCHED_TEXT, width);
	} else if (func && (wait->what == SCHED_CAUSE_OTHER || wait->what == SCHED_CAUSE_MEMORY)) {
		put_function(rows, func, width, limit);
	} else if (cpu ? by.clear : by.who.ns > wait->ns / MIN_WAKER) {
		put_verdict(out, &by, line->ns, !cpu, width);
	} else if (wait->by.ns > line->ns / 2 && by.who.ns < line->ns / 2) {
		fputs(" (several)", out);
	} else if (func) {
		put_function(rows, func, width, 0);
	}
}

static int cmp_lines(const void *pa, const void *pb)
{
	const struct line *a = pa, *b = pb;

	return SCHED_CMP(b->ns, a->ns) ?: a->wait->what - b->wait->what ?:
	       SCHED_CMP(a->delay, b->delay);
}

static int list_lines(const struct sched_sums *sums, struct line *lines)
{
	int nr = 0;

	for (const struct sched_wait *wait = sums->waits; wait; wait = wait->next) {
		if (wait->what != SCHED_WAIT_CPU) {
			lines[nr++] = (struct line){
				wait, SCHED_DELAY_CPU, wait->ns, wait->longest, wait->facts.cut
			};
			continue;
		}
		for (int i = 0; i < SCHED_NR_DELAYS; i++) {
			if (sums->delay_ns[i])
				lines[nr++] = (struct line){
					wait, i, sums->delay_ns[i], sums->delay_longest[i],
					sums->delay_cut[i]
				};
		}
	}
	qsort(lines, nr, sizeof(*lines), cmp_lines);
	return nr;
}

void sched_rows__row(struct sched_rows *rows, int indent, const char *name, long number,
		     const struct sched_sums *sums, long limit)
{
	/* Unknown time counts, or the little that is known would pass for all of it. */
	double waiting = sched_sums__total(sums) - sums->ns[SCHED_RUNNING];
	struct line lines[SCHED_NR_CAUSES + SCHED_NR_DELAYS];
	int nr = list_lines(sums, lines);

	put_times(rows, indent, name, number, sums);
	if (!nr)
		end_line(rows);

	for (int i = 0; i < nr && (!i || rows->lines < limit); i++) {
		const struct line *line = &lines[i];
		double percent = line->ns * 100.0 / waiting;

		if (i && percent < rows->min_percent)
			break;
		fprintf(rows->out, "%*s %-9s%4.0f%%", i ? rows->left + TIMES_WIDTH : 0, "",
			line->wait->what == SCHED_WAIT_CPU ? sched_delay__name(line->delay) :
							     sched_wait__name(line->wait->what),
			percent);
		put_bound(rows, 8, line->longest, line->cut);
		put_culprit(rows, line, limit);
		end_line(rows);
	}
}

static void put_total(const struct sched_rows *rows, int indent, const char *name, u64 ns,
		      const struct sched_sums *sums)
{
	fprintf(rows->out, "%*s%-*s", indent, "", TOTALS_WIDTH - indent, name);
	put_time(rows, 8, ns);
	fprintf(rows->out, "%7.1f%%", ns * 100.0 / sched_sums__total(sums));
}

static void put_wait_total(struct sched_rows *rows, int indent, const char *name,
			   const struct sched_wait *wait, const struct sched_sums *sums)
{
	put_total(rows, indent, name, wait->ns, sums);
	fprintf(rows->out, "%9u%12" PRIu64, wait->nr_threads, wait->count);
	put_bound(rows, 9, wait->longest, wait->facts.cut);
	fputc(' ', rows->out);
	sched_fputs(rows->out, wait->facts.comm, SCHED_TEXT, 24);
	fprintf(rows->out, ":%d", wait->longest_tid);
	end_line(rows);
}

/* Returns how many lines that took. */
static int put_objects(struct sched_rows *rows, const struct sched_wait *wait,
		       const struct sched_sums *sums, int max_lines)
{
	u64 least = max(wait->ns / MIN_OBJECT, sched_sums__total(sums) / 100);
	const struct sched_object_sum *on;
	int nr = 0;

	for (; nr < max_lines && (on = sched_object_sums__top(&wait->objects, nr, least)); nr++) {
		put_total(rows, 0, "", on->ns, sums);
		fputs("  ", rows->out);
		sched_object__print(rows->out, on->object, SCHED_TEXT,
				    rows->width - TOTALS_WIDTH - 18);
		end_line(rows);
	}
	return nr;
}

static void put_runnable(struct sched_rows *rows, const struct sched_sums *sums)
{
	const struct sched_wait *wait = sched_sums__wait(sums, SCHED_WAIT_CPU);
	const u64 *ns = sums->delay_ns;

	/* --cause may have left these waits out. */
	if (!wait->count) {
		put_total(rows, 0, "runnable", sums->ns[SCHED_RUNNABLE], sums);
		end_line(rows);
		return;
	}
	put_wait_total(rows, 0, "runnable", wait, sums);

	if (ns[SCHED_DELAY_THROTTLED]) {
		u64 most;
		const struct sched_cgroup *quota = sched_tally__main_cgroup(&wait->detail, &most);

		put_total(rows, 2, "throttled", ns[SCHED_DELAY_THROTTLED], sums);
		if (quota && quota->limit)
			fprintf(rows->out, "  by %s", quota->limit);
		else
			fputs("  a CPU quota had run out", rows->out);
		end_line(rows);
	}
	if (ns[SCHED_DELAY_IDLE_CPU] > sums->ns[SCHED_RUNNABLE] / 10) {
		put_total(rows, 2, "idle_cpu", ns[SCHED_DELAY_IDLE_CPU], sums);
		fprintf(rows->out, "  its CPU was idle: %s",
			!rows->quotas && sums->stalled_ns > ns[SCHED_DELAY_IDLE_CPU] / 2 ?
			"for so long that a CPU quota may be why" :
			"mostly the time to wake it up");
		end_line(rows);
	}
}

void sched_rows__totals(struct sched_rows *rows, const char *title, const struct sched_sums *sums,
			int max_causes)
{
	static const char * const doubts[SCHED_NR_DOUBTS] = {
		[SCHED_DOUBT_EDGE]	= "before a thread's first event, or after its last",
		[SCHED_DOUBT_LOST]	= "events were lost",
		[SCHED_DOUBT_SWITCH]	= "a context switch is missing from the recording",
		[SCHED_DOUBT_WAKEUP]	= "blocked or runnable: no wakeup was recorded",
		[SCHED_DOUBT_SCOPE]	= "only some tasks or CPUs were recorded",
	};
	int max_objects = rows->objects ? max_causes : 0;

	if (!sched_sums__total(sums))
		return;

	fprintf(rows->out, "\n%-*s%8s%8s%9s%12s%9s %s\n", TOTALS_WIDTH, title, "Time", "Share",
		"Threads", "Waits", "Longest", "in thread");
	end_header(rows);

	put_total(rows, 0, "running", sums->ns[SCHED_RUNNING], sums);
	end_line(rows);
	if (sums->ns[SCHED_RUNNABLE])
		put_runnable(rows, sums);
	put_total(rows, 0, "blocked", sums->ns[SCHED_BLOCKED], sums);
	end_line(rows);

	for (const struct sched_wait *wait = sums->waits; wait; wait = wait->next) {
		if (wait->what == SCHED_WAIT_CPU || max_causes-- <= 0)
			continue;
		put_wait_total(rows, 2, sched_wait__name(wait->what), wait, sums);
		max_objects -= put_objects(rows, wait, sums, min(max_objects, 2));
	}

	for (int i = 0; i < SCHED_NR_DOUBTS; i++) {
		if (sums->doubt_ns[i]) {
			put_total(rows, 0, "unknown", sums->doubt_ns[i], sums);
			fprintf(rows->out, "  %s", doubts[i]);
			end_line(rows);
		}
	}
}
