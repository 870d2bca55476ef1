// SPDX-License-Identifier: GPL-2.0
/* perf sched why --json: each path as its segments, one to a line. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "util/debug.h"
#include "util/util.h"
#include "culprit.h"
#include "output.h"
#include "why.h"

struct holder {
	const struct sched_thread *thread;
	const struct sched_traits *traits;
	u64 ns;
};

struct json {
	const struct sched_store *store;
	FILE *out;
	bool first;

	/* Of the segment at hand. */
	struct holder *holders;
	size_t nr_holders, max_holders;
	u64 idle_ns;
};

static int add_holder(const struct sched_thread *thread, const struct sched_traits *traits,
		      u64 ns, void *arg)
{
	struct json *json = arg;

	if (!thread) {
		json->idle_ns += ns;
		return 0;
	}
	if (realloc_array_as_needed(json->holders, json->max_holders, json->nr_holders, NULL))
		return -ENOMEM;
	json->holders[json->nr_holders++] = (struct holder){ thread, traits, ns };
	return 0;
}

static int cmp_identity(const void *pa, const void *pb)
{
	const struct holder *a = pa, *b = pb;

	if (a->thread != b->thread)
		return a->thread->serial < b->thread->serial ? -1 : 1;
	return (a->traits > b->traits) - (a->traits < b->traits);
}

static int cmp_time(const void *pa, const void *pb)
{
	const struct holder *a = pa, *b = pb;

	return (a->ns < b->ns) - (a->ns > b->ns) ?: cmp_identity(a, b);
}

/* One entry for each thread under each of its names, the longest first. */
static void merge_holders(struct json *json)
{
	size_t nr = 1;

	if (json->nr_holders < 2)
		return;

	qsort(json->holders, json->nr_holders, sizeof(*json->holders), cmp_identity);
	for (size_t i = 1; i < json->nr_holders; i++) {
		if (cmp_identity(&json->holders[nr - 1], &json->holders[i]))
			json->holders[nr++] = json->holders[i];
		else
			json->holders[nr - 1].ns += json->holders[i].ns;
	}
	json->nr_holders = nr;
	qsort(json->holders, nr, sizeof(*json->holders), cmp_time);
}

static void print_thread(FILE *out, const struct sched_thread *thread, const char *comm)
{
	fprintf(out, "\"pid\": %d, \"tid\": %d", thread->pid, thread->tid);
	sched_json__string(out, "comm", comm);
}

static int print_runnable(struct json *json, const struct sched_segment *segment)
{
	u64 ns[SCHED_NR_DELAYS] = {};
	FILE *out = json->out;

	json->nr_holders = 0;
	json->idle_ns = 0;
	if (sched_segment__holders(segment, json->store, add_holder, json))
		return -ENOMEM;
	merge_holders(json);

	ns[SCHED_DELAY_IDLE_CPU] = json->idle_ns;
	ns[segment->traits->throttled ? SCHED_DELAY_THROTTLED : SCHED_DELAY_CPU] =
		segment->end - segment->start - json->idle_ns;

	fputs(", \"runnable_why_ns\": {", out);
	for (int i = 0; i < SCHED_NR_DELAYS; i++)
		fprintf(out, "%s\"%s\": %" PRIu64, i ? ", " : "", sched_delay__name(i), ns[i]);
	fputc('}', out);
	sched_json__cgroup(out, "throttled_by", segment->traits->cgroup);

	fputs(", \"holders\": [", out);
	for (size_t i = 0; i < json->nr_holders && i < SCHED_MAX_SHARES; i++) {
		const struct holder *holder = &json->holders[i];

		fputs(i ? ", {" : "{", out);
		print_thread(out, holder->thread, holder->traits->comm);
		sched_json__cgroup(out, "cgroup", holder->traits->cgroup);
		sched_json__number(out, "ns", holder->ns);
		fputc('}', out);
	}
	fputc(']', out);
	return 0;
}

static int print_segment(const struct sched_segment *segment, void *chain __maybe_unused, void *arg)
{
	const struct sched_traits *traits = segment->traits;
	struct json *json = arg;
	FILE *out = json->out;
	int err = 0;

	fprintf(out, "%s\n{\"start_ns\": %" PRIu64 ", \"end_ns\": %" PRIu64 ", ",
		json->first ? "" : ",", segment->start, segment->end);
	json->first = false;
	print_thread(out, segment->thread, traits->comm);
	sched_json__string(out, "state", sched_state__name(traits->state));

	if (segment->cpu >= 0)
		sched_json__number(out, "cpu", segment->cpu);
	if (traits->state == SCHED_BLOCKED)
		sched_json__string(out, "cause", sched_cause__name(traits->cause));
	if (traits->func)
		sched_json__string(out, "function", traits->func);
	if (traits->syscall)
		sched_json__string(out, "syscall", traits->syscall);
	if (traits->state == SCHED_UNKNOWN)
		sched_json__string(out, "unknown_why", sched_doubt__name(traits->doubt));
	if (traits->state == SCHED_RUNNABLE)
		err = print_runnable(json, segment);
	fputc('}', out);
	return err;
}

static void print_head(FILE *out, const struct sched_why *why, u64 start, u64 end)
{
	fputs("{\"version\": 1", out);
	sched_json__number(out, "start_ns", start);
	sched_json__number(out, "end_ns", end);
	sched_json__bool(out, "critical", why->critical);
}

static int print_path(struct json *json, const struct sched_why *why,
		      const struct sched_subject *subject, struct sched_walk *walk)
{
	const struct sched_thread *thread = subject->track->thread;
	int err;

	print_head(json->out, why, subject->start, subject->end);
	fputs(", ", json->out);
	print_thread(json->out, thread, thread->comm);
	fputs(", \"path\": [", json->out);
	json->first = true;
	err = sched_why__walk(why, subject, walk, NULL);
	if (!err)
		fputs("\n]", json->out);
	return err;
}

/* A refusal should not come after gigabytes of output. */
static int rehearse(const struct sched_why *why)
{
	struct sched_walk walk = {};
	int err = 0;

	for (size_t i = 0; i < why->nr_subjects && !err; i++)
		err = sched_why__walk(why, &why->subjects[i], &walk, NULL);
	sched_walk__exit(&walk);
	return err;
}

int sched_why__begin_json(const struct sched_why *why, FILE *out)
{
	struct json json = { .store = &why->store, .out = out };
	struct sched_walk walk = { .segment = print_segment, .arg = &json };
	bool several = why->nr_subjects != 1;
	int err = several ? rehearse(why) : 0;

	if (err)
		return err;

	if (several) {
		print_head(out, why, why->start, why->end);
		fputs(", \"paths\": [\n", out);
	}
	for (size_t i = 0; i < why->nr_subjects && !err && !ferror(out); i++) {
		fputs(i ? ",\n" : "", out);
		err = print_path(&json, why, &why->subjects[i], &walk);
		fputs(several && !err ? "}" : "", out);
	}
	fputs(several && !err ? "\n]" : "", out);

	sched_walk__exit(&walk);
	free(json.holders);
	return err;
}

void sched_why__end_json(FILE *out)
{
	fputs("}\n", out);
}
