// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitops.h>
#include "util/event.h"
#include "util/header.h"
#include "util/id-hashmap.h"
#include "util/sched/source/span-probes.h"
#include "util/util.h"
#include "spans.h"

#define MAX_NESTED	8
/* Exceptions and exits leave spans open. Past this many, the older half is forgotten. */
#define MAX_OPEN	16384

#define BEFORE_TID	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)
#define BEFORE_CHAIN	(BEFORE_TID | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |	\
			 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |		\
			 PERF_SAMPLE_PERIOD)

struct probe {
	const char *name;
	enum sched_probe_role role;
	u64 sample_type;
};

struct hit {
	const struct probe *probe;
	u32 pid, tid;
	u64 time;
	u64 reg;
};

/* Those that an end could not tell apart, the latest last. */
struct nest {
	size_t nr;
	struct sched_long_span spans[MAX_NESTED];
};

void sched_span_finder__init(struct sched_span_finder *finder)
{
	id_hashmap__init(&finder->probes);
	id_hashmap__init(&finder->open);
}

void sched_span_finder__exit(struct sched_span_finder *finder)
{
	id_hashmap__free_values(&finder->probes);
	id_hashmap__free_values(&finder->open);
	string_pool__exit(&finder->names);
}

static const union perf_event *next_in_header(const struct sched_history *h,
					      const union perf_event *event)
{
	const char *at = h->header.buf + sizeof(struct perf_pipe_file_header);

	if (event)
		at = (const char *)event + event->header.size;
	if (event && event->header.type == PERF_RECORD_HEADER_TRACING_DATA)
		at += event->tracing_data.size;
	return at < h->header.buf + h->header.len ? (const void *)at : NULL;
}

/* Enters @probe under each id of the event whose first is @id. */
static int add_probe(struct sched_span_finder *finder, const struct sched_history *h, u64 id,
		     struct probe probe)
{
	for (const union perf_event *e = NULL; (e = next_in_header(h, e)); ) {
		const u64 *ids, *end = (const void *)e + e->header.size;

		if (e->header.type != PERF_RECORD_HEADER_ATTR)
			continue;
		ids = (const void *)&e->attr.attr + e->attr.attr.size;
		if (ids >= end || *ids != id)
			continue;
		probe.sample_type = e->attr.attr.sample_type;
		for (; ids < end; ids++) {
			if (!hashmap__find(&finder->probes, *ids, NULL) &&
			    !id_hashmap__add_copy(&finder->probes, *ids, &probe, sizeof(probe)))
				return -ENOMEM;
		}
	}
	return 0;
}

static int find_probes(struct sched_span_finder *finder, const struct sched_history *h)
{
	int err = 0;

	for (const union perf_event *e = NULL; !err && (e = next_in_header(h, e)); ) {
		const struct perf_record_event_update *update = &e->event_update;
		struct probe probe = {};

		if (e->header.type != PERF_RECORD_EVENT_UPDATE ||
		    update->type != PERF_EVENT_UPDATE__NAME)
			continue;
		probe.role = sched_probe_role__of(update->name, &probe.name);
		if (!probe.name)
			continue;
		probe.name = string_pool__intern(&finder->names, probe.name);
		err = probe.name ? add_probe(finder, h, update->id, probe) : -ENOMEM;
	}
	return err;
}

static struct hit read_hit(const struct probe *probe, const u64 *words)
{
	const u64 *ids = words + hweight64(probe->sample_type & BEFORE_TID);
	const u64 *regs = words + hweight64(probe->sample_type & BEFORE_CHAIN);
	struct hit hit = { .probe = probe, .time = ids[1] };

	memcpy(&hit.pid, ids, sizeof(hit.pid));
	memcpy(&hit.tid, (const void *)ids + sizeof(hit.pid), sizeof(hit.tid));
	if (probe->sample_type & PERF_SAMPLE_CALLCHAIN)
		regs += 1 + *regs;
	if ((probe->sample_type & PERF_SAMPLE_REGS_USER) && *regs != PERF_SAMPLE_REGS_ABI_NONE)
		hit.reg = regs[1] - (probe->role == SCHED_PROBE_POPPED ? sizeof(u64) : 0);
	return hit;
}

static bool is_goroutine(const struct hit *hit)
{
	return hit->probe->role == SCHED_PROBE_GO_BEGIN || hit->probe->role == SCHED_PROBE_GO_END;
}

static long key_of(const struct hit *hit)
{
	const u64 prime = 0x9e3779b97f4a7c15ULL;
	u64 key = (is_goroutine(hit) ? hit->pid : hit->tid) * prime;

	key = ((key ^ hit->reg) * prime ^ (unsigned long)hit->probe->name) * prime;
	return key ^ key >> 32;
}

static void forget_older_half(struct sched_span_finder *finder)
{
	struct hashmap_entry *entry, *next;
	double mean = 0;
	size_t bucket;

	hashmap__for_each_entry((&finder->open), entry, bucket)
		mean += (double)((struct nest *)entry->pvalue)->spans->start / MAX_OPEN;

	hashmap__for_each_entry_safe((&finder->open), entry, next, bucket) {
		struct nest *nest = entry->pvalue;

		if (nest->spans->start <= mean) {
			hashmap__delete(&finder->open, entry->key, NULL, NULL);
			free(nest);
		}
	}
}

static int begin(struct sched_span_finder *finder, const struct hit *hit, u64 position)
{
	struct nest *nest;

	if (hashmap__size(&finder->open) >= MAX_OPEN)
		forget_older_half(finder);
	if (!hashmap__find(&finder->open, key_of(hit), &nest))
		nest = id_hashmap__add_copy(&finder->open, key_of(hit), &(struct nest){},
					    sizeof(*nest));
	if (!nest)
		return -ENOMEM;

	/* A frame that is used again has been left. */
	if (hit->probe->role == SCHED_PROBE_CALL)
		nest->nr = 0;
	if (nest->nr == MAX_NESTED)
		memmove(nest->spans, nest->spans + 1, --nest->nr * sizeof(*nest->spans));
	nest->spans[nest->nr++] = (struct sched_long_span){
		.name = hit->probe->name, .tid = hit->tid, .start = hit->time, .position = position
	};
	return 0;
}

static void end(struct sched_span_finder *finder, const struct hit *hit)
{
	struct sched_long_span *span;
	struct nest *nest;

	if (!hashmap__find(&finder->open, key_of(hit), &nest))
		return;
	span = &nest->spans[--nest->nr];
	span->end = hit->time;
	if (span->end >= span->start + finder->over)
		finder->ended(finder, span);
	if (!nest->nr) {
		hashmap__delete(&finder->open, key_of(hit), NULL, NULL);
		free(nest);
	}
}

static int compare_hits(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

int sched_span_finder__add(struct sched_span_finder *finder, const struct sched_history *h,
			   const struct sched_round *round)
{
	int err = hashmap__size(&finder->probes) ? 0 : find_probes(finder, h);
	struct hit *hits = NULL;
	size_t nr = 0, max = 0;

	sched_round__for_each_event(round, event) {
		const u64 *words = (const void *)(&event->header + 1);
		struct probe *probe;

		if (err || event->header.type != PERF_RECORD_SAMPLE ||
		    !hashmap__find(&finder->probes, *words, &probe) ||
		    probe->role == SCHED_PROBE_GO_YIELD)
			continue;
		err = realloc_array_as_needed(hits, max, nr, NULL);
		if (!err)
			hits[nr++] = read_hit(probe, words);
	}

	if (nr)
		qsort(hits, nr, sizeof(*hits), compare_hits);
	for (size_t i = 0; i < nr && !err; i++) {
		if (sched_probe_role__begins(hits[i].probe->role))
			err = begin(finder, &hits[i], h->newest->position);
		else
			end(finder, &hits[i]);
	}
	free(hits);
	return err;
}

bool sched_span_finder__has(const struct sched_span_finder *finder, int tid)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&finder->open), entry, bucket) {
		if (((struct nest *)entry->pvalue)->spans->tid == tid)
			return true;
	}
	return false;
}
