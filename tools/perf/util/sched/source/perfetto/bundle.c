// SPDX-License-Identifier: GPL-2.0
/* Read the events of one of Perfetto's bundles, in order of time. See bundle.h. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "util/util.h"
#include "bundle.h"

enum { BUNDLE_CPU = 1, BUNDLE_EVENT, BUNDLE_LOST, BUNDLE_COMPACT };
enum { EVENT_TIME = 1, EVENT_PID, EVENT_FLAGS = 5 };
enum {
	SWITCH_TIME = 1, SWITCH_STATE, SWITCH_PID, SWITCH_PRIO, COMPACT_NAME, SWITCH_NAME,
	WAKING_TIME, WAKING_PID, WAKING_CPU, WAKING_PRIO, WAKING_NAME, WAKING_FLAGS,
};

static void next_in_list(struct perfetto_bundle *b, enum perfetto_list list)
{
	struct proto_field field;
	u64 time, delta;

	if (list == PERFETTO_EVENTS) {
		do {
			if (!proto__field(&b->events, &field))
				goto end;
		} while (field.nr != BUNDLE_EVENT);
		b->event = field.bytes;
		time = proto__find(b->event, EVENT_TIME).value;
	} else {
		int column = list == PERFETTO_WAKINGS ? WAKING_TIME : SWITCH_TIME;

		if (!proto__varint(&b->columns[column], &delta))
			goto end;
		time = b->times[list] + delta;
	}
	*b->events.bad |= time > INT64_MAX;
	b->times[list] = time;
	return;
end:
	b->times[list] = UINT64_MAX;
}

static void choose_next(struct perfetto_bundle *b)
{
	b->next = 0;
	for (int list = 1; list < PERFETTO_NR_LISTS; list++) {
		if (b->times[list] < b->times[b->next])
			b->next = list;
	}
	b->time = *b->events.bad ? UINT64_MAX : b->times[b->next] ?: 1;
}

/* A bundle is a few pages of one CPU's buffer. */
#define MAX_NAMES 65536

static int read_compact(struct perfetto_bundle *b, struct proto compact)
{
	struct proto_field field;

	proto__for_each(field, compact) {
		if (field.nr == COMPACT_NAME && b->nr_names == MAX_NAMES) {
			*compact.bad = true;
		} else if (field.nr == COMPACT_NAME) {
			if (realloc_array_as_needed(b->names, b->max_names, b->nr_names, NULL))
				return -1;
			b->names[b->nr_names++] = field.bytes;
		} else if (field.nr < PERFETTO_NR_COLUMNS) {
			/* Each is packed, and in one piece. */
			*compact.bad |= field.value || b->columns[field.nr].len;
			b->columns[field.nr] = field.bytes;
		}
	}
	return 0;
}

struct perfetto_bundle *perfetto_bundle__new(struct proto msg)
{
	struct perfetto_bundle *b = malloc(sizeof(*b) + msg.len);
	struct proto_field field;

	if (!b)
		return NULL;
	*b = (struct perfetto_bundle){ .events = msg };
	b->events.pos = memcpy(b->bytes, msg.pos, msg.len);

	proto__for_each(field, b->events) {
		if (field.nr == BUNDLE_CPU) {
			*msg.bad |= field.value >= SCHED_MAX_CPUS;
			b->cpu = field.value % SCHED_MAX_CPUS;
		} else if (field.nr == BUNDLE_LOST) {
			b->lost = field.value;
		} else if (field.nr == BUNDLE_COMPACT && read_compact(b, field.bytes)) {
			perfetto_bundle__delete(b);
			return NULL;
		}
	}
	b->size = sizeof(*b) + msg.len + b->max_names * sizeof(*b->names);
	for (int list = 0; list < PERFETTO_NR_LISTS; list++)
		next_in_list(b, list);
	choose_next(b);
	return b;
}

void perfetto_bundle__delete(struct perfetto_bundle *b)
{
	free(b->symbols.names);
	free(b->names);
	free(b);
}

static void set_string(struct sched_fields *f, enum sched_field which, struct proto string)
{
	const char *text = (const char *)string.pos;

	sched_fields__set(f, which, strnlen(text, string.len), text);
}

static void take_fields(struct perfetto_event *event, struct proto msg)
{
	const u8 *numbers = sched_tracepoints[event->id].perfetto_fields;
	struct proto_field field;

	proto__for_each(field, msg) {
		for (int i = 0; i < NR_FIELDS; i++) {
			if (numbers[i] != field.nr)
				continue;
			if (i < F_CURRENT_COMM)
				sched_fields__set(&event->fields, i, field.value, NULL);
			else
				set_string(&event->fields, i, field.bytes);
		}
	}
}

static void take_event(struct perfetto_bundle *b, struct perfetto_event *event)
{
	struct proto_field field, body = {};

	sched_fields__set(&event->fields, F_CURRENT, 0, NULL);
	proto__for_each(field, b->event) {
		if (field.nr == EVENT_PID)
			event->fields.value[F_CURRENT] = field.value;
		else if (field.nr == EVENT_FLAGS)
			event->flags = (u8)field.value;
		else if (field.nr != EVENT_TIME)
			body = field;
	}

	event->id = body.nr ? 0 : NR_TRACEPOINTS;
	while (event->id < NR_TRACEPOINTS && sched_tracepoints[event->id].perfetto != body.nr)
		event->id++;
	if (event->id < NR_TRACEPOINTS)
		take_fields(event, body.bytes);
}

static u64 take_cell(struct perfetto_bundle *b, int column)
{
	u64 value = 0;

	*b->events.bad |= !proto__varint(&b->columns[column], &value);
	return value;
}

static void take_thread(struct perfetto_bundle *b, struct sched_fields *f, int pid, int name)
{
	u64 index = take_cell(b, name);

	sched_fields__set(f, F_TID, take_cell(b, pid), NULL);
	if (index < b->nr_names)
		set_string(f, F_COMM, b->names[index]);
	else
		*b->events.bad = true;
}

void perfetto_bundle__take(struct perfetto_bundle *b, struct perfetto_event *event)
{
	struct sched_fields *f = &event->fields;

	f->present = 0;
	memset(f->value, 0, sizeof(f->value));
	event->flags = -1;

	if (b->next == PERFETTO_EVENTS) {
		take_event(b, event);
	} else if (b->next == PERFETTO_SWITCHES) {
		event->id = TP_SWITCH;
		take_thread(b, f, SWITCH_PID, SWITCH_NAME);
		sched_fields__set(f, F_STATE, take_cell(b, SWITCH_STATE), NULL);
		sched_fields__set(f, F_PRIO, take_cell(b, SWITCH_PRIO), NULL);
	} else {
		event->id = TP_WAKING;
		take_thread(b, f, WAKING_PID, WAKING_NAME);
		sched_fields__set(f, F_CPU, take_cell(b, WAKING_CPU), NULL);
		/* Older versions lack them. */
		if (b->columns[WAKING_FLAGS].len)
			event->flags = (u8)take_cell(b, WAKING_FLAGS);
	}
	next_in_list(b, b->next);
	choose_next(b);
}
