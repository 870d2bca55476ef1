// SPDX-License-Identifier: GPL-2.0
/* The first pass over a Perfetto trace. See index.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include "util/debug.h"
#include "util/id-hashmap.h"
#include "util/util.h"
#include "index.h"

#define PART_SIZE	(256 << 10)
#define MAX_SYMBOLS	4096
#define KTHREADD_PID	2

enum {
	PACKET_BUNDLE = 1, PACKET_PROCESSES, PACKET_SEQUENCE = 10, PACKET_INTERNED = 12,
	PACKET_FLAGS, PACKET_STATS = 35, PACKET_CLEARED = 41, PACKET_AFTER_DROP,
	PACKET_SYSTEM = 45, PACKET_MACHINE = 98,
};

enum { FLAG_CLEARED = 1 };
enum { INTERNED_SYMBOL = 26, SYMBOL_ID = 1, SYMBOL_NAME };
enum { TREE_PROCESS = 1, TREE_THREAD };
enum { PROCESS_PID = 1, PROCESS_PARENT, PROCESS_ARGUMENT };
enum { THREAD_TID = 1, THREAD_TGID = 3 };
enum { STATS_BUFFER = 1, BUFFER_OVERWRITTEN = 3, BUFFER_DISCARDED = 18 };
enum { SYSTEM_UTSNAME = 1, UTSNAME_RELEASE = 3 };

/* What one sequence has had of one CPU. */
struct stream {
	u64 first, last;
	u64 drops;		/* of the sequence, as of @last */
	bool lost;		/* by the kernel, since @last */
};

struct sequence {
	u64 drops;
	bool switches;
	struct hashmap streams;
};

struct scan {
	struct perfetto_index *index;
	struct sched_source *src;
	struct sched_ftrace *ft;
	struct perfetto_state state;
	struct hashmap sequences;
	u64 earliest;		/* in the current part */
	bool switches, overwritten, discarded;
};

int perfetto_symbols__copy(struct perfetto_symbols *to, const struct perfetto_symbols *from)
{
	to->names = from->nr ? memdup(from->names, from->nr * sizeof(*from->names)) : NULL;
	to->nr = to->names ? from->nr : 0;
	return to->nr == from->nr ? 0 : -ENOMEM;
}

static int add_symbols(struct perfetto_state *state, const struct perfetto_packet *packet,
		       struct sched_source *src)
{
	struct perfetto_symbols *symbols = &state->symbols;
	struct proto_field field;

	proto__for_each(field, packet->interned) {
		struct proto name;
		size_t id;

		if (field.nr != INTERNED_SYMBOL)
			continue;
		id = min_t(u64, proto__find(field.bytes, SYMBOL_ID).value, MAX_SYMBOLS);
		name = proto__find(field.bytes, SYMBOL_NAME).bytes;
		state->sequence = state->sequence ?: packet->sequence;
		if (state->sequence != packet->sequence || id == MAX_SYMBOLS)
			continue;

		if (realloc_array_as_needed(symbols->names, symbols->nr, id, NULL))
			return -ENOMEM;
		symbols->names[id] = sched_source__intern(src, (const char *)name.pos, name.len);
		if (!symbols->names[id])
			return -ENOMEM;
	}
	return 0;
}

int perfetto_packet__parse(struct perfetto_packet *packet, struct proto msg,
			   struct perfetto_state *state, struct sched_source *src)
{
	struct proto_field field;
	bool cleared = false;

	*packet = (struct perfetto_packet){};
	proto__for_each(field, msg) {
		if (field.nr == PACKET_BUNDLE) {
			packet->bundle = field.bytes;
		} else if (field.nr == PACKET_PROCESSES) {
			packet->processes = field.bytes;
		} else if (field.nr == PACKET_STATS) {
			packet->stats = field.bytes;
		} else if (field.nr == PACKET_SYSTEM) {
			packet->system = field.bytes;
		} else if (field.nr == PACKET_INTERNED) {
			packet->interned = field.bytes;
		} else if (field.nr == PACKET_SEQUENCE) {
			packet->sequence = field.value;
		} else if (field.nr == PACKET_AFTER_DROP) {
			packet->after_drop = field.value;
		} else if (field.nr == PACKET_FLAGS || field.nr == PACKET_CLEARED) {
			cleared |= field.value & FLAG_CLEARED;
		} else if (field.nr == PACKET_MACHINE && field.value) {
			/* It is from a guest, whose CPUs and threads are others. */
			*packet = (struct perfetto_packet){};
			return 0;
		}
	}

	/* The numbers of symbols are used again, and a missing packet may have said so. */
	if ((cleared || packet->after_drop) && packet->sequence == state->sequence) {
		free(state->symbols.names);
		state->symbols = (struct perfetto_symbols){};
	}
	return add_symbols(state, packet, src);
}

static int add_hole(struct perfetto_index *index, struct perfetto_hole hole)
{
	if (realloc_array_as_needed(index->holes, index->max_holes, index->nr_holes, NULL))
		return -ENOMEM;
	index->holes[index->nr_holes++] = hole;
	return 0;
}

static struct sequence *findnew_sequence(struct scan *s, u32 id)
{
	struct sequence *sequence, new = {};

	if (hashmap__find(&s->sequences, id, &sequence))
		return sequence;
	id_hashmap__init(&new.streams);
	return id_hashmap__add_copy(&s->sequences, id, &new, sizeof(new));
}

static int scan_bundle(struct scan *s, struct perfetto_bundle *bundle, u32 id)
{
	struct sequence *sequence = findnew_sequence(s, id);
	struct stream *stream = NULL, new = {};
	struct perfetto_event event;
	int err = 0;

	if (sequence && !hashmap__find(&sequence->streams, bundle->cpu, &stream))
		stream = id_hashmap__add_copy(&sequence->streams, bundle->cpu, &new, sizeof(new));
	if (!stream)
		return -ENOMEM;

	stream->lost |= bundle->lost;
	if (bundle->time == UINT64_MAX)
		return 0;
	if (stream->lost || stream->drops != sequence->drops)
		err = add_hole(s->index, (struct perfetto_hole){
			stream->last, max(stream->last, bundle->time), bundle->cpu, id });
	stream->lost = false;
	stream->drops = sequence->drops;
	stream->first = stream->first ?: bundle->time;

	while (bundle->time != UINT64_MAX) {
		s->earliest = min(s->earliest, bundle->time);
		stream->last = max(stream->last, bundle->time);
		perfetto_bundle__take(bundle, &event);
		sequence->switches |= event.id == TP_SWITCH;
	}
	s->switches |= sequence->switches;
	return err;
}

/* A process is called by its first argument, less the directory. Android's apps set that. */
static int scan_process(struct scan *s, struct proto process)
{
	u64 pid = proto__find(process, PROCESS_PID).value;
	bool kthread = proto__find(process, PROCESS_PARENT).value == KTHREADD_PID;
	struct proto_field field;
	const char *name = NULL;

	proto__for_each(field, process) {
		const char *start = (const char *)field.bytes.pos, *end = start + field.bytes.len;

		if (field.nr != PROCESS_ARGUMENT || start == end)
			continue;
		if (*start == '/')
			start = (const char *)memrchr(start, '/', end - start) + 1;
		name = sched_source__intern(s->src, start,
					    min_t(size_t, (end - start), SCHED_COMM_LEN - 1));
		if (!name)
			return -ENOMEM;
		break;
	}
	return sched_ftrace__thread(s->ft, pid, pid, name, kthread);
}

static int scan_processes(struct scan *s, struct proto tree)
{
	struct proto_field field;
	int err = 0;

	proto__for_each(field, tree) {
		if (field.nr == TREE_PROCESS)
			err = scan_process(s, field.bytes);
		else if (field.nr == TREE_THREAD)
			err = sched_ftrace__thread(s->ft,
						   proto__find(field.bytes, THREAD_TID).value,
						   proto__find(field.bytes, THREAD_TGID).value,
						   /*name=*/NULL, /*kthread=*/false);
		if (err)
			break;
	}
	return err;
}

static void scan_system(struct scan *s, struct proto system)
{
	struct proto release = proto__find(proto__find(system, SYSTEM_UTSNAME).bytes,
					   UTSNAME_RELEASE).bytes;
	unsigned int major, minor;
	char text[16] = {};

	if (release.len)
		memcpy(text, release.pos, min(release.len, sizeof(text) - 1));
	if (sscanf(text, "%3u.%3u", &major, &minor) == 2)
		s->src->scope.kernel = SCHED_KERNEL(major, minor);
}

static int scan_packet(struct proto msg, void *arg)
{
	struct perfetto_packet packet;
	struct perfetto_bundle *bundle;
	struct sequence *sequence;
	struct proto_field field;
	struct scan *s = arg;
	int err = perfetto_packet__parse(&packet, msg, &s->state, s->src) ?:
		  scan_processes(s, packet.processes);

	scan_system(s, packet.system);
	proto__for_each(field, packet.stats) {
		if (field.nr == STATS_BUFFER) {
			s->overwritten |= !!proto__find(field.bytes, BUFFER_OVERWRITTEN).value;
			s->discarded |= !!proto__find(field.bytes, BUFFER_DISCARDED).value;
		}
	}
	if (packet.after_drop && hashmap__find(&s->sequences, packet.sequence, &sequence))
		sequence->drops++;
	if (err || !packet.bundle.len)
		return err;

	bundle = perfetto_bundle__new(packet.bundle);
	if (!bundle)
		return -ENOMEM;
	err = scan_bundle(s, bundle, packet.sequence);
	perfetto_bundle__delete(bundle);
	return err;
}

/* Returns 1, or 0 if it was the last, or an error. */
static int scan_part(struct scan *s, struct perfetto_file *file)
{
	struct perfetto_part part = { .start = ftello(file->stream), .state = s->state };
	struct perfetto_index *index = s->index;
	ssize_t ret = perfetto_symbols__copy(&part.state.symbols, &s->state.symbols) ?: 1;

	s->earliest = UINT64_MAX;
	for (size_t size = 0; ret > 0 && size < PART_SIZE; size += ret)
		ret = perfetto_file__read(file, scan_packet, s);
	part.end = ftello(file->stream);
	part.time = s->earliest;

	if (ret >= 0 &&
	    realloc_array_as_needed(index->parts, index->max_parts, index->nr_parts, NULL))
		ret = -ENOMEM;
	if (ret >= 0 && part.time != UINT64_MAX)
		index->parts[index->nr_parts++] = part;
	else
		free(part.state.symbols.names);
	return min_t(ssize_t, ret, 1);
}

/* A full buffer of Perfetto's own cuts the start or the end, for each CPU at another time. */
static int add_edges(struct scan *s, struct sequence *sequence, u32 id)
{
	struct hashmap_entry *entry;
	size_t bucket;
	int err = 0;

	hashmap__for_each_entry((&sequence->streams), entry, bucket) {
		const struct stream *stream = entry->pvalue;
		struct perfetto_hole start = { 0, stream->first, entry->key, id };
		struct perfetto_hole end = { stream->last, UINT64_MAX, entry->key, id };

		if (stream->first && s->overwritten)
			err = err ?: add_hole(s->index, start);
		if (stream->lost || (stream->first && (s->discarded ||
						       stream->drops != sequence->drops)))
			err = err ?: add_hole(s->index, end);
	}
	id_hashmap__free_values(&sequence->streams);
	return err;
}

/* For parts and holes, which both begin with a time. */
static int cmp_times(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

int perfetto_index__build(struct perfetto_index *index, struct perfetto_file *file,
			  struct sched_source *src, struct sched_ftrace *ft)
{
	struct scan s = { .index = index, .src = src, .ft = ft };
	struct hashmap_entry *entry;
	size_t bucket, nr = 0;
	int err;

	id_hashmap__init(&s.sequences);
	do {
		err = scan_part(&s, file);
	} while (err > 0);

	hashmap__for_each_entry((&s.sequences), entry, bucket)
		err = add_edges(&s, entry->pvalue, entry->key) ?: err;

	/* A writer of counters alone loses nothing that is read. */
	for (size_t i = 0; i < index->nr_holes; i++) {
		struct sequence *sequence;

		if (hashmap__find(&s.sequences, index->holes[i].sequence, &sequence) &&
		    sequence->switches)
			index->holes[nr++] = index->holes[i];
	}
	index->nr_holes = nr;
	id_hashmap__free_values(&s.sequences);
	free(s.state.symbols.names);

	if (!err && !s.switches) {
		pr_err("%s is a Perfetto trace without sched_switch events.\n"
		       "Ask linux.ftrace for sched/sched_switch and sched/sched_waking, or give perfetto the category sched.\n",
		       src->path);
		err = -ENODATA;
	}
	if (err)
		return err;

	qsort(index->parts, index->nr_parts, sizeof(*index->parts), cmp_times);
	if (nr)
		qsort(index->holes, nr, sizeof(*index->holes), cmp_times);
	return 0;
}

void perfetto_index__exit(struct perfetto_index *index)
{
	for (size_t i = 0; i < index->nr_parts; i++)
		free(index->parts[i].state.symbols.names);
	free(index->parts);
	free(index->holes);
}
