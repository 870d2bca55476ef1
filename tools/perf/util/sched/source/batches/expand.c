// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <traceevent/event-parse.h>
#include "util/compat.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/id-hashmap.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/tool.h"
#include "util/trace-event.h"
#include "expand.h"
#include "formats.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |	\
			 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)
#define SAMPLE_WORDS	(16 + 2 * SCHED_REC_MAX_FRAMES + SCHED_FORMAT_MAX_SIZE / sizeof(u64))

/* The registers of a system call's first three arguments: dx, si and di; x0 to x2. */
#define X86_64_REGS	0x38
#define ARM64_REGS	0x07

#define RECENT_FUTEXES	251

/**
 * struct sched_batches - of one session
 * @session: that
 * @config: the carrier's
 * @carrier: the event whose samples are batches
 * @evsels: the tracepoints that were recorded
 * @events: which of those each kind of record is, or 0
 * @tevent: has their formats, if the input is a pipe
 * @streams: by number
 * @busy: what is being processed was made here
 * @process: takes that
 * @file_offset: of the batch
 * @file_path: likewise
 * @cpu: likewise
 * @recent: for SCHED_BATCHES_NAMES, the futexes that this batch has had
 */
struct sched_batches {
	struct perf_session *session;
	struct sched_batch_config config;
	struct evsel *carrier;
	struct evsel *evsels[SCHED_BATCH_NR_EVENTS];
	u8 events[256];
	struct trace_event tevent;
	struct hashmap streams;
	bool busy;
	sched_batches_op process;
	u64 file_offset;
	const char *file_path;
	u32 cpu;
	struct {
		u64 address;
		u32 pid;
	} recent[RECENT_FUTEXES];
};

static bool is_wanted(const struct perf_session *session)
{
	return !session->tool || session->tool->sched_batches != SCHED_BATCHES_KEEP;
}

static int refuse(const char *why)
{
	pr_err("Cannot read the recording's scheduler events: %s.\n", why);
	return -EINVAL;
}

static int add_carrier(struct perf_session *session, struct evsel *evsel,
		       const struct sched_batch_config *config)
{
	struct sched_batches *b;

	if (config->version != SCHED_BATCH_VERSION) {
		pr_err("The recording's scheduler events have layout %u, and this perf reads %u. Use a later perf.\n",
		       config->version, SCHED_BATCH_VERSION);
		return -EINVAL;
	}
	if (session->header.needs_swap)
		return refuse("they have another byte order");
	if (session->sched_batches || evsel->core.attr.sample_type != SCHED_BATCH_SAMPLE_TYPE)
		return refuse("their description is damaged");

	b = zalloc(sizeof(*b));
	if (!b)
		return -ENOMEM;
	b->session = session;
	b->config = *config;
	b->carrier = evsel;
	id_hashmap__init(&b->streams);
	session->sched_batches = b;

	/* A pipe names its events later, to the tools that listen. */
	if (!evsel->name)
		evsel->name = strdup("sched:batches");

	/* What is made here does not stay where it is. */
	ordered_events__set_copy_on_queue(&session->ordered_events, true);
	return 0;
}

/* Of a later perf's events, only the records are skipped. */
static bool keeps_place(const struct sched_batches *b, const struct sched_batch_config *config)
{
	return b && config->event != SCHED_BATCH_CARRIER && config->event < SCHED_BATCH_NR_EVENTS &&
	       !b->evsels[config->event];
}

static void make_tracepoint(const struct sched_batches *b, enum sched_batch_event event,
			    struct perf_event_attr *attr)
{
	const struct sched_batch_format *format = &sched_batch_formats[event];
	u64 regs = b->config.e_machine == EM_X86_64 ? X86_64_REGS :
		   b->config.e_machine == EM_AARCH64 ? ARM64_REGS : 0;

	attr->type = PERF_TYPE_TRACEPOINT;
	attr->config = SCHED_FORMAT_ID(event);
	attr->config1 = 0;
	attr->config2 = 0;
	attr->sample_type = SAMPLE_TYPE;
	attr->sample_regs_user = format->futexes ? regs : 0;
	attr->exclude_callchain_user = !(b->config.flags & SCHED_BATCH_HAS_USER_STACKS);
	if (format->stacks)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (attr->sample_regs_user)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (b->config.flags & SCHED_BATCH_HAS_CGROUPS)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
}

/* A pipe's own tracing data comes later, and would replace the session's. */
static struct tep_handle *get_tep(struct sched_batches *b)
{
	struct perf_session *session = b->session;
	struct trace_event *t = perf_data__is_pipe(session->data) ? &b->tevent : &session->tevent;

	if (!t->pevent && !trace_event__init(t)) {
		tep_set_flag(t->pevent, TEP_NSEC_OUTPUT);
		tep_set_file_bigendian(t->pevent, tep_is_bigendian());
		tep_set_long_size(t->pevent, sizeof(u64));
	}
	return t->pevent;
}

/* @evsel has the attributes of a tracepoint by now. */
static int add_tracepoint(struct sched_batches *b, enum sched_batch_event event,
			  struct evsel *evsel)
{
	const struct sched_batch_format *format = &sched_batch_formats[event];
	struct tep_handle *tep = get_tep(b);

	if (!evsel->core.ids)
		return refuse("their description is damaged");

	zfree(&evsel->name);
	evsel->tp_format = tep ? sched_batch_format__parse(event, tep) : NULL;
	if (!evsel->tp_format ||
	    asprintf(&evsel->name, "%s:%s", format->system, format->name) < 0) {
		evsel->name = NULL;
		return -ENOMEM;
	}
	evsel->sample_size = __evsel__sample_size(evsel->core.attr.sample_type);
	evsel__calc_id_pos(evsel);
	b->evsels[event] = evsel;
	b->events[format->kind] = event;
	return 0;
}

int sched_batches__open(struct perf_session *session)
{
	struct sched_batch_config config;
	struct evsel *evsel;
	int err = 0;

	if (!session->evlist || !is_wanted(session))
		return 0;

	evlist__for_each_entry(session->evlist, evsel) {
		if (err || !sched_batch_config__get(&config, &evsel->core.attr))
			continue;
		if (config.event == SCHED_BATCH_CARRIER) {
			err = add_carrier(session, evsel, &config);
		} else if (keeps_place(session->sched_batches, &config)) {
			make_tracepoint(session->sched_batches, config.event, &evsel->core.attr);
			err = add_tracepoint(session->sched_batches, config.event, evsel);
		}
	}
	return err;
}

static int pass_on(struct sched_batches *b, void *event)
{
	s64 ret;

	b->busy = true;
	ret = b->process(b->session, event, b->file_offset, b->file_path);
	b->busy = false;
	return ret < 0 ? ret : 0;
}

/* The tool must see the attributes as they will be. A tool that ignores them gets batches. */
static int process_attr(struct perf_session *session, union perf_event *event)
{
	struct sched_batches *b = session->sched_batches;
	struct sched_batch_config config;
	union perf_event *copy;
	int nr, err;

	if (event->header.size < sizeof(event->header) + PERF_ATTR_SIZE_VER2 ||
	    !sched_batch_config__get(&config, &event->attr.attr) || !keeps_place(b, &config))
		return 0;
	if (event->header.size < sizeof(event->header) + PERF_ATTR_SIZE_VER3 ||
	    event->attr.attr.size < PERF_ATTR_SIZE_VER3)
		return refuse("their description is damaged");

	copy = calloc(1, max_t(size_t, event->header.size, sizeof(copy->attr)));
	if (!copy)
		return -ENOMEM;
	memcpy(copy, event, event->header.size);
	make_tracepoint(b, config.event, &copy->attr.attr);

	nr = evlist__nr_entries(session->evlist);
	err = pass_on(b, copy);
	if (!err && evlist__nr_entries(session->evlist) > nr)
		err = add_tracepoint(b, config.event, evlist__last(session->evlist));
	free(copy);
	return err ?: 1;
}

/* In a pipe, the carrier is the first event, and another's attributes follow. */
static int find_carrier(struct perf_session *session)
{
	struct sched_batch_config config;
	struct evsel *evsel;

	if (session->sched_batches || !is_wanted(session) || !session->evlist ||
	    evlist__nr_entries(session->evlist) != 1)
		return 0;
	evsel = evlist__first(session->evlist);
	if (!sched_batch_config__get(&config, &evsel->core.attr) ||
	    config.event != SCHED_BATCH_CARRIER)
		return 0;
	return add_carrier(session, evsel, &config);
}

static u64 pair(u32 first, u32 second)
{
	union {
		u32 halves[2];
		u64 whole;
	} both = { .halves = { first, second } };

	return both.whole;
}

static int expand_lost(struct sched_batches *b, const struct sched_stream_event *e)
{
	struct evsel *evsel = b->evsels[SCHED_BATCH_SWITCH];
	struct {
		struct perf_record_lost lost;
		u64 tids, time, cpu, id;
	} event = {
		.lost.header	= { .type = PERF_RECORD_LOST, .size = sizeof(event) },
		.lost.lost	= ((const struct sched_rec_lost *)e->rec)->nr,
		.time		= e->time,
		.cpu		= pair(b->cpu, 0),
	};

	if (!evsel)
		return 0;
	event.id = evsel->core.id[0];
	event.lost.id = event.id;
	return pass_on(b, &event);
}

static u64 *put_frames(u64 *at, u64 context, const struct sched_rec_stack *stack)
{
	size_t nr = stack ? sched_rec__nr_frames(stack) : 0;

	if (!nr)
		return at;
	*at++ = context;
	memcpy(at, stack->ips, nr * sizeof(*at));
	return at + nr;
}

static u64 *put_regs(u64 *at, u64 mask, const struct sched_rec_futex *futex)
{
	*at++ = futex ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE;
	if (!futex)
		return at;
	*at++ = mask == X86_64_REGS ? futex->val : futex->address;
	*at++ = futex->head.slot;
	*at++ = mask == X86_64_REGS ? futex->address : futex->val;
	return at;
}

/* Whether an event may have an address that none before it had. */
static bool has_news(struct sched_batches *b, const struct sched_stream_event *e)
{
	bool news = e->user_stack || e->new_stack;

	if (e->futex) {
		u32 pid = e->current->pid;
		u64 address = e->futex->address;
		typeof(&b->recent[0]) seen = &b->recent[(address / 4 + pid) % RECENT_FUTEXES];

		news |= seen->address != address || seen->pid != pid;
		seen->address = address;
		seen->pid = pid;
	}
	return news;
}

static int expand_event(const struct sched_stream_event *e, void *arg)
{
	struct sched_batches *b = arg;
	enum sched_batch_event event = b->events[e->rec->head.kind];
	const struct sched_rec_task *current;
	const struct perf_event_attr *attr;
	u64 words[SAMPLE_WORDS], *at = words + 1, *ip;
	struct perf_event_header header = {
		.type = PERF_RECORD_SAMPLE,
		.misc = PERF_RECORD_MISC_KERNEL,
	};
	u32 size;

	if (e->rec->head.kind == SCHED_REC_LOST)
		return expand_lost(b, e);
	if (!event || (b->session->tool->sched_batches == SCHED_BATCHES_NAMES && !has_news(b, e)))
		return 0;

	attr = &b->evsels[event]->core.attr;
	current = e->current;
	*at++ = b->evsels[event]->core.id[0];
	ip = at++;
	*at++ = pair(current->ns_pid, current->ns_tid);
	*at++ = e->time;
	*at++ = pair(event == SCHED_BATCH_DUMP ?
		     ((const struct sched_rec_dump *)e->rec)->dumper_cpu : b->cpu, 0);

	*ip = 0;
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		u64 *chain = at++;

		at = put_frames(at, PERF_CONTEXT_KERNEL, e->stack);
		if (at > chain + 1)
			*ip = chain[2];
		at = put_frames(at, PERF_CONTEXT_USER, e->user_stack);
		*chain = at - chain - 1;
	}

	size = sched_batch_format__fill(event, (char *)at + sizeof(size), e);
	memcpy(at, &size, sizeof(size));
	at += (sizeof(size) + size) / sizeof(*at);

	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		at = put_regs(at, attr->sample_regs_user, e->futex);
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		*at++ = current->cgroup;

	header.size = (at - words) * sizeof(*at);
	memcpy(words, &header, sizeof(header));
	return pass_on(b, words);
}

static struct sched_stream *findnew_stream(struct sched_batches *b, u16 number)
{
	struct sched_stream *stream;

	if (hashmap__find(&b->streams, number, &stream))
		return stream;
	stream = malloc(sizeof(*stream));
	if (!stream || hashmap__add(&b->streams, number, stream)) {
		free(stream);
		return NULL;
	}
	sched_stream__init(stream);
	if (b->session->tool->sched_batches != SCHED_BATCHES_NAMES)
		return stream;
	stream->new_stacks = bitmap_zalloc(UINT16_MAX + 1);
	return stream->new_stacks ? stream : NULL;
}

static int expand_batch(struct sched_batches *b, const struct sched_batch_sample *sample)
{
	const char *bad = sample->header.size < sizeof(*sample) ? "it is cut short" : NULL;
	struct sched_stream *stream;
	int err = -EINVAL;

	if (!bad) {
		stream = findnew_stream(b, sample->batch.stream);
		if (!stream)
			return -ENOMEM;
		b->cpu = sample->batch.stream;
		if (b->session->tool->sched_batches == SCHED_BATCHES_NAMES)
			memset(b->recent, 0, sizeof(b->recent));
		err = sched_stream__read(stream, sample, expand_event, b, &bad);
	}
	if (bad)
		pr_err("The batch of scheduler events at offset %#" PRIx64 " is damaged: %s.\n",
		       b->file_offset, bad);
	return err ?: 1;
}

int sched_batches__process(struct perf_session *session, union perf_event *event,
			   u64 file_offset, const char *file_path, sched_batches_op process)
{
	bool attr = event->header.type == PERF_RECORD_HEADER_ATTR;
	int err = attr && perf_data__is_pipe(session->data) ? find_carrier(session) : 0;
	struct sched_batches *b = session->sched_batches;

	if (err || !b || b->busy)
		return err;

	b->process = process;
	b->file_offset = file_offset;
	b->file_path = file_path;
	if (attr)
		return process_attr(session, event);
	if (event->header.type != PERF_RECORD_SAMPLE ||
	    evlist__event2evsel(session->evlist, event) != b->carrier)
		return 0;
	return expand_batch(b, (const struct sched_batch_sample *)event);
}

void sched_batches__delete(struct perf_session *session)
{
	struct sched_batches *b = session->sched_batches;
	struct hashmap_entry *entry;
	size_t bucket;

	if (!b)
		return;
	hashmap__for_each_entry((&b->streams), entry, bucket) {
		struct sched_stream *stream = entry->pvalue;

		sched_stream__exit(stream);
		bitmap_free(stream->new_stacks);
		free(stream);
	}
	hashmap__clear(&b->streams);
	if (b->tevent.pevent)
		trace_event__cleanup(&b->tevent);
	zfree(&session->sched_batches);
}
