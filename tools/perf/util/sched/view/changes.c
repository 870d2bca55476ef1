// SPDX-License-Identifier: GPL-2.0
/* perf sched diff: the changes, as a table or as JSON. */
#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "changes.h"
#include "culprit.h"
#include "waits.h"

#define NAME_WIDTH	24

/* Without --all: the most rows, and the least part of the largest change that gets one. */
#define MAX_TOTALS	10
#define MAX_CHANGES	20
#define MAX_DETAILS	4
#define MIN_PART	100

static const char *name_of(const struct sched_group *group)
{
	return group->key.name ? sched_group__name(group) : "[unknown]";
}

static void put_name(FILE *out, const struct sched_group *group)
{
	const char *name = name_of(group);
	int room = NAME_WIDTH;

	if (*name == '/')
		name = sched_path__tail(name, room);
	room -= sched_fputs(out, name, SCHED_TEXT, room);
	if (group->key.process && room > 10) {
		room -= fprintf(out, " (");
		room -= sched_fputs(out, group->key.process, SCHED_TEXT, room - 1);
		room -= fprintf(out, ")");
	}
	fprintf(out, "%*s", room + 1, "");
}

static void put_ms(FILE *out, const char *format, double ns)
{
	fprintf(out, format, ns < 1e5 * NSEC_PER_MSEC && ns > -1e5 * NSEC_PER_MSEC,
		ns / NSEC_PER_MSEC);
}

static void put_times(FILE *out, const struct sched_change *c)
{
	put_ms(out, " %8.*f", c->ns[0]);
	put_ms(out, " %8.*f", c->ns[1]);
	put_ms(out, " %+9.*f", (double)c->ns[1] - c->ns[0]);
}

static void put_row(FILE *out, const struct sched_change *c)
{
	char mean[16];

	if (c->group)
		put_name(out, c->group);
	fprintf(out, "%-*s", c->group ? 9 : NAME_WIDTH + 10, sched_use__name(c->use));
	put_times(out, c);

	if (c->count[0] || c->count[1]) {
		fprintf(out, "%c%7" PRIu64 " %7" PRIu64, c->follows_length ? '~' : ' ', c->count[0],
			c->count[1]);
		for (int side = 0; side < 2; side++)
			fprintf(out, " %10s", !c->count[side] ? "-" :
				sched_duration(mean, c->ns[side] / c->count[side]));
	} else if (c->follows_length) {
		fputc('~', out);
	}
	fputc('\n', out);
}

/* Returns whether one that was printed follows the length. */
static bool put_rows(FILE *out, const char *title, const struct sched_change *changes, size_t nr,
		     size_t max, bool all)
{
	bool marked = false;

	fprintf(out, "\n%-*s %-9s %8s %8s %9s %7s %7s %10s %10s\n", NAME_WIDTH, title,
		changes->group ? "Cause" : "", "Before", "After", "Change", "Waits", "after",
		"Mean wait", "after");
	sched_rule(out, SCHED_TEXT_WIDTH);

	for (size_t i = 0; i < nr; i++) {
		if (!all && (i == max || sched_change__size(&changes[i]) <
					 sched_change__size(changes) / MIN_PART))
			break;
		put_row(out, &changes[i]);
		marked |= changes[i].follows_length;
	}
	return marked;
}

static void put_percentiles(FILE *out, const struct sched_diff *diff)
{
	int nr = 0;

	for (const struct sched_change *c = diff->totals; c < diff->totals + diff->nr_totals; c++) {
		const u64 ns[] = { c->p50[0], c->p50[1], c->p99[0], c->p99[1] };
		char buf[16];

		if ((!c->p99[0] && !c->p99[1]) || (!diff->all && nr == MAX_DETAILS))
			continue;
		if (!nr++) {
			fprintf(out, "\n%-*s %10s %10s %10s %10s\n", NAME_WIDTH, "Single waits",
				"p50", "after", "p99", "after");
			sched_rule(out, SCHED_TEXT_WIDTH);
		}
		fprintf(out, "%-*s", NAME_WIDTH, sched_use__name(c->use));
		for (size_t i = 0; i < ARRAY_SIZE(ns); i++)
			fprintf(out, " %10s", ns[i] ? sched_duration(buf, ns[i]) : "-");
		fputc('\n', out);
	}
}

static void put_objects(FILE *out, const struct sched_diff *diff)
{
	for (size_t i = 0; i < diff->nr_objects; i++) {
		const struct sched_change *c = &diff->objects[i].change;

		if (!diff->all && (i == MAX_DETAILS || sched_change__size(c) <
				   sched_change__size(diff->changes) / MIN_PART))
			break;
		if (!i) {
			fprintf(out, "\n%-9s %8s %8s %9s  Object\n", "Cause", "Before", "After",
				"Change");
			sched_rule(out, SCHED_TEXT_WIDTH);
		}
		fprintf(out, "%-9s", sched_use__name(c->use));
		put_times(out, c);
		fputs(c->follows_length ? "~ " : "  ", out);
		sched_fputs(out, diff->objects[i].name, SCHED_TEXT, -1);
		fputc('\n', out);
	}
}

static void put_heading(FILE *out, const struct sched_diff *diff)
{
	char span[16];

	for (int side = 0; side < 2; side++) {
		const struct sched_summary *sum = diff->sums[side];

		fprintf(out, "%-7s %zu thread%s for %s, in ", side ? "After:" : "Before:",
			sum->nr_selected, sched_plural(sum->nr_selected),
			sched_duration(span, sum->end - sum->start));
		sched_fputs(out, sum->rec->src.path, SCHED_TEXT, -1);
		fputc('\n', out);
	}
	fprintf(out, "Times are in ms, added up over threads%s.\n",
		diff->scale ? ", and scaled to the length of the first recording" : "");
}

void sched_diff__table(const struct sched_diff *diff, FILE *out)
{
	static const char * const titles[SCHED_NR_GROUPINGS] = {
		[SCHED_BY_COMM]		= "Threads",
		[SCHED_BY_PROCESS]	= "Processes",
		[SCHED_BY_CGROUP]	= "Cgroup",
		[SCHED_BY_OBJECT]	= "Object",
	};
	bool marked = false;

	put_heading(out, diff);
	if (diff->nr_changes && sched_change__size(diff->changes)) {
		marked = put_rows(out, "Cause", diff->totals, diff->nr_totals, MAX_TOTALS,
				  diff->all);
		marked |= put_rows(out, titles[diff->sums[0]->by], diff->changes, diff->nr_changes,
				   MAX_CHANGES, diff->all);
		if (diff->sums[0]->by != SCHED_BY_OBJECT &&
		    diff->sums[0]->rec->coverage.scope.objects &&
		    diff->sums[1]->rec->coverage.scope.objects)
			put_objects(out, diff);
		put_percentiles(out, diff);
	} else {
		fputs("\nNothing changed.\n", out);
	}

	if (marked || diff->nr_aside)
		fputc('\n', out);
	if (marked)
		fputs(
		      "~ The lengths of the recordings would explain this change: it need be no gain, and no loss.\n",
		      out);
	if (diff->nr_aside)
		fprintf(out,
			"Not counted without --all: %zu change%s of other threads, due to the lengths or to idleness.\n",
			diff->nr_aside, sched_plural(diff->nr_aside));
	if (marked || (diff->nr_aside && !diff->scale))
		fputs(
		      "If both recordings are samples of a steady load, compare them with --scale.\n",
		      out);
}

static void put_json_pair(struct sched_json *json, int side, const char *what, u64 value)
{
	char key[32];

	snprintf(key, sizeof(key), "%s_%s", side ? "after" : "before", what);
	sched_json__number(json, key, value);
}

/* @name is NULL for a total. */
static void put_json_change(struct sched_json *json, const struct sched_change *c, const char *name)
{
	sched_json__open_row(json);
	sched_json__string(json, "cause", sched_use__name(c->use));
	sched_json__optional(json, "name", name);
	sched_json__optional(json, "process", c->group ? c->group->key.process : NULL);

	for (int side = 0; side < 2; side++) {
		put_json_pair(json, side, "ns", c->ns[side]);
		put_json_pair(json, side, "count", c->count[side]);
		if (c->group)
			put_json_pair(json, side, "threads", c->nr_threads[side]);
		if (c->p50[side]) {
			put_json_pair(json, side, "p50_ns", c->p50[side]);
			put_json_pair(json, side, "p99_ns", c->p99[side]);
		}
	}
	sched_json__int(json, "change_ns", c->ns[1] - c->ns[0]);
	sched_json__bool(json, "follows_length", c->follows_length);
	sched_json__close(json, '}');
}

static void put_json_changes(struct sched_json *json, const char *key,
			     const struct sched_change *changes, size_t nr)
{
	sched_json__open_rows(json, key);
	for (const struct sched_change *c = changes; c < changes + nr; c++)
		put_json_change(json, c, c->group ? name_of(c->group) : NULL);
	sched_json__close_rows(json);
}

void sched_diff__json(const struct sched_diff *diff, FILE *out)
{
	struct sched_json json = { .out = out };

	sched_json__begin(&json, 1);
	sched_json__bool(&json, "scaled", diff->scale);
	sched_json__number(&json, "set_aside", diff->nr_aside);

	for (int after = 0; after < 2; after++) {
		const struct sched_summary *sum = diff->sums[after];

		sched_json__break(&json, "\n ");
		sched_json__open(&json, after ? "after" : "before", '{');
		sched_json__number(&json, "start_ns", sum->start);
		sched_json__number(&json, "end_ns", sum->end);
		sched_json__number(&json, "threads", sum->nr_selected);
		sched_json__number(&json, "lost_events", sum->rec->src.lost);
		sched_json__string(&json, "file", sum->rec->src.path);
		sched_json__close(&json, '}');
	}

	put_json_changes(&json, "causes", diff->totals, diff->nr_totals);
	put_json_changes(&json, "changes", diff->changes, diff->nr_changes);
	if (diff->nr_objects) {
		sched_json__open_rows(&json, "objects");
		for (size_t i = 0; i < diff->nr_objects; i++)
			put_json_change(&json, &diff->objects[i].change, diff->objects[i].name);
		sched_json__close_rows(&json);
	}
	sched_json__end(&json);
}
