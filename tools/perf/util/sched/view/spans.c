// SPDX-License-Identifier: GPL-2.0
/* perf sched why --spans: what the slowest spans waited for that the median ones did not. */
#include <linux/kernel.h>
#include "util/sched/model/recording.h"
#include "util/time-utils.h"
#include "culprit.h"
#include "spans.h"
#include "why.h"

#define MAX_ROWS	8
#define MAX_SLOWEST	10

static void print_name(FILE *out, const char *before, const char *name, const char *after)
{
	if (name) {
		fputs(before, out);
		sched_fputs(out, *name ? name : "[empty]", SCHED_TEXT, -1);
		fputs(after, out);
	}
}

static void print_lock(FILE *out, const char *before, const struct sched_lock_use *lock)
{
	if (lock) {
		fputs(before, out);
		sched_lock_use__print(out, lock);
	}
}

static void print_part(FILE *out, const struct sched_tail_part *part)
{
	const void * const *details = part->details;

	if (part->state == SCHED_UNKNOWN) {
		print_name(out, "", part->comm, " in an unknown state");
		return;
	}
	print_name(out, "", part->comm, " ");
	fputs(part->late ? SCHED_LATE_TIMER :
	      sched_why__doing(part->state, part->cause, part->throttled), out);
	print_name(out, " held by ", details[SCHED_TAIL_HOLDER], "");
	print_name(out, " by ", details[SCHED_TAIL_QUOTA], "");
	if (part->cause != SCHED_CAUSE_FUTEX && part->cause != SCHED_CAUSE_TIMER)
		print_name(out, " in ", details[SCHED_TAIL_SYSCALL], "()");
	if (details[SCHED_TAIL_WANTED])
		print_lock(out, ", for ", details[SCHED_TAIL_WANTED]);
	else
		print_name(out, " on ", part->object, "");
	print_lock(out, ", holding ", details[SCHED_TAIL_HELD]);
}

static void print_sentence(FILE *out, const struct sched_tail *tail)
{
	u64 excess = tail->tail_ns - tail->median_ns, most;
	char slow[16], usual[16];

	sched_duration(slow, tail->tail_ns);
	if (!tail->nr_median) {
		print_name(out, "The one ", tail->name, " span");
		fprintf(out, " took %s.", slow);
	} else {
		fputs("The slowest", out);
		if (tail->nr_tail > 1)
			fprintf(out, " %zu", tail->nr_tail);
		fprintf(out, " of %zu", tail->count);
		print_name(out, " ", tail->name, " spans");
		fprintf(out, " took %s%s, and the median %s.", slow,
			tail->nr_tail > 1 ? " on average" : "",
			sched_duration(usual, tail->median_ns));
	}

	/* One part can grow by more than the whole, if another shrinks. */
	if (excess && tail->nr_parts) {
		most = min_t(u64, max_t(s64, sched_tail_part__excess(tail->parts), 0), excess);
		fprintf(out, " %s of %s, %.0f%%, was ",
			most > excess / 2 ? "Most" : "The largest part",
			tail->nr_median ? "the difference" : "it", 100.0 * most / excess);
		print_part(out, tail->parts);
		fputc('.', out);
	}
	fputc('\n', out);
}

static void print_row(FILE *out, u64 median_ns, u64 tail_ns)
{
	char median[16], slow[16], change[16], sum[20] = "0";

	if (tail_ns != median_ns)
		snprintf(sum, sizeof(sum), "%c%s", tail_ns > median_ns ? '+' : '-',
			 sched_duration(change, max(tail_ns, median_ns) - min(tail_ns, median_ns)));
	fprintf(out, "%10s %10s %11s  ", median_ns ? sched_duration(median, median_ns) : "-",
		tail_ns ? sched_duration(slow, tail_ns) : "-", sum);
}

static void print_table(FILE *out, const struct sched_tail *tail, bool all)
{
	u64 median_ns = 0, tail_ns = 0;
	size_t shown = 0;

	fprintf(out, "\n%10s %10s %11s  %s\n", "median", "slowest", "difference", "in each span");
	for (size_t i = 0; i < tail->nr_parts; i++) {
		const struct sched_tail_part *part = &tail->parts[i];
		bool small = part->tail_ns <= tail->tail_ns / 100 &&
			     part->median_ns <= tail->median_ns / 10;

		if (!all && (small || shown == MAX_ROWS)) {
			median_ns += part->median_ns;
			tail_ns += part->tail_ns;
			continue;
		}
		print_row(out, part->median_ns, part->tail_ns);
		print_part(out, part);
		fputc('\n', out);
		shown++;
	}
	if (shown < tail->nr_parts) {
		print_row(out, median_ns, tail_ns);
		fputs("all else (--all)\n", out);
	}
}

static void print_summary(FILE *out, const struct sched_why *why)
{
	const struct sched_tail *tail = why->tail;
	const struct sched_span *slowest = tail->spans[0];
	const struct sched_thread *t = why->rec->store.threads[slowest->serial].thread;
	char p50[16], p99[16], longest[16], start[32], end[32];

	timestamp__scnprintf_usec(slowest->start, start, sizeof(start));
	timestamp__scnprintf_usec(slowest->end, end, sizeof(end));
	fprintf(out, "\np50 %s, p99 %s, max %s", sched_duration(p50, tail->p50_ns),
		sched_duration(p99, tail->p99_ns),
		sched_duration(longest, sched_span__ns(slowest)));
	print_name(out, ", in ", t->comm, "");
	fprintf(out, ":%d from %s to %s.\n", t->tid, start, end);
}

int sched_tail__text(const struct sched_why *why, bool all, FILE *out)
{
	const struct sched_tail *tail = why->tail;
	size_t nr_moved = 0;

	print_sentence(out, tail);
	if (tail->nr_median) {
		print_table(out, tail, all);
		print_summary(out, why);
	}
	for (size_t i = 0; i < tail->nr_tail; i++)
		nr_moved += tail->spans[i]->moved;
	if (nr_moved)
		fprintf(out,
			"Not explained, as the goroutine left its thread: %zu of the slowest.\n",
			nr_moved);
	if (tail->nr_unfinished)
		fprintf(out, "Left out, as no end was seen: %zu more.\n", tail->nr_unfinished);
	if (!why->nr_subjects)
		return 0;

	fputs(!tail->nr_median ? "\n" : why->nr_subjects > 1 ? "\nThe slowest together, in ms:\n" :
							       "\nThe slowest, in ms:\n", out);
	return sched_why__text(why, all, out);
}

int sched_tail__json(const struct sched_why *why, FILE *out)
{
	struct sched_json writer = { .out = out }, *json = &writer;
	const struct sched_tail *tail = why->tail;

	sched_json__begin(json, 1);
	sched_json__open(json, "spans", '{');
	sched_json__string(json, "name", tail->name);
	sched_json__number(json, "count", tail->count);
	sched_json__number(json, "p50_ns", tail->p50_ns);
	sched_json__number(json, "p99_ns", tail->p99_ns);
	sched_json__number(json, "max_ns", sched_span__ns(tail->spans[0]));
	sched_json__number(json, "median_count", tail->nr_median);
	sched_json__number(json, "tail_count", tail->nr_tail);
	sched_json__number(json, "unfinished", tail->nr_unfinished);
	sched_json__close(json, '}');

	sched_json__open_rows(json, "tail");
	for (size_t i = 0; i < tail->nr_parts; i++) {
		const struct sched_tail_part *part = &tail->parts[i];

		sched_json__open_row(json);
		sched_json__string(json, "comm", part->comm);
		sched_json__string(json, "cause", sched_tail_part__cause(part));
		sched_json__optional(json, "object", part->object);
		sched_json__optional(json, "syscall", part->details[SCHED_TAIL_SYSCALL]);
		sched_json__optional(json, "holder", part->details[SCHED_TAIL_HOLDER]);
		sched_json__optional(json, "throttled_by", part->details[SCHED_TAIL_QUOTA]);
		sched_json__number(json, "median_ns", part->median_ns);
		sched_json__number(json, "tail_ns", part->tail_ns);
		sched_json__close(json, '}');
	}
	sched_json__close_rows(json);

	sched_json__open_rows(json, "slowest");
	for (size_t i = 0; i < tail->nr_tail && i < MAX_SLOWEST; i++) {
		const struct sched_span *span = tail->spans[i];
		const struct sched_thread *t = why->rec->store.threads[span->serial].thread;

		sched_json__open_row(json);
		sched_json__string(json, "name", span->name);
		sched_json__thread(json, t, t->comm);
		sched_json__number(json, "start_ns", span->start);
		sched_json__number(json, "end_ns", span->end);
		sched_json__close(json, '}');
	}
	sched_json__close_rows(json);
	sched_json__end(json);
	return 0;
}
