// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <traceevent/event-parse.h>
#include "util/debug.h"
#include "raw.h"

enum type {
	BYTE, INT, LONG,
	NAME,		/* an array of the kernel's usual size */
	ARRAY,		/* without a size, it is the rest of the record */
	DYNAMIC,	/* a __data_loc */
};

static enum type type_of(const struct tep_format_field *field, enum sched_field which)
{
	if (which < F_CURRENT_COMM)
		return field->size >= 8 ? LONG : field->size >= 4 ? INT : BYTE;
	if (field->flags & TEP_FIELD_IS_DYNAMIC && field->size == 4)
		return DYNAMIC;
	return which <= F_COMM && field->size == SCHED_SHORT_NAME ? NAME : ARRAY;
}

/* Returns 1 if the event has the field, 0 if it need not, or an error. */
static int find_place(struct sched_raw *raw, const char *name, enum sched_field which,
		      struct sched_place *place)
{
	bool optional = *name == '?';
	struct tep_format_field *field = tep_find_any_field(raw->format, name + optional);

	if (optional && !field)
		return 0;
	if (!field || field->offset < 0 || field->offset > UINT16_MAX ||
	    field->size < (which == F_TEXT ? 0 : 1) || field->size > UINT16_MAX) {
		pr_err("The recording's %s event has no usable %s field.\n", raw->format->name,
		       name + optional);
		return -EINVAL;
	}
	*place = (struct sched_place){ field->offset, field->size, which, type_of(field, which) };
	raw->size = max_t(u32, raw->size, field->offset + field->size);
	return 1;
}

int sched_raw__init(struct sched_raw *raw, struct tep_event *format, bool ftrace)
{
	enum sched_tracepoint_id id = sched_tracepoint__find(format->name, strlen(format->name));
	const struct sched_tracepoint *tp = &sched_tracepoints[id];

	if (id == NR_TRACEPOINTS || (ftrace ? tp->perf_only : tp->ftrace_only))
		return 0;

	*raw = (struct sched_raw){
		.id	= id,
		.format	= format,
		.swap	= tep_is_file_bigendian(format->tep) != tep_is_bigendian(),
	};
	for (int i = 0; i < NR_FIELDS; i++) {
		const char *name = tp->fields[i] ?: i == F_CURRENT ? "common_pid" : NULL;
		int ret = name ? find_place(raw, name, i, &raw->places[raw->nr_places]) : 0;

		if (ret < 0)
			return ret;
		raw->nr_places += ret;
		raw->fields.present |= ret << i;
	}
	return find_place(raw, "common_flags", 0, &raw->flags_place);
}

static u32 get_int(const struct sched_raw *raw, const char *at)
{
	u32 value;

	memcpy(&value, at, sizeof(value));
	return raw->swap ? bswap_32(value) : value;
}

static u64 get_long(const struct sched_raw *raw, const char *at)
{
	u64 value;

	memcpy(&value, at, sizeof(value));
	return raw->swap ? bswap_64(value) : value;
}

int sched_raw__read(struct sched_raw *raw, void *data, u32 size)
{
	struct sched_fields *f = &raw->fields;

	if (size < raw->size) {
		f->bad = "it is too short for its fields";
		return -EINVAL;
	}

	for (const struct sched_place *p = raw->places; p < raw->places + raw->nr_places; p++) {
		const char *at = data + p->offset;
		u64 value;

		if (p->type == INT) {
			value = get_int(raw, at);
		} else if (p->type == NAME) {
			value = p->size;
		} else if (p->type == LONG) {
			value = get_long(raw, at);
		} else if (p->type == BYTE) {
			value = (u8)*at;
		} else if (p->type == ARRAY) {
			value = strnlen(at, p->size ?: size - p->offset);
		} else {
			u32 loc = get_int(raw, at);

			if ((loc & 0xffff) + (loc >> 16) > size) {
				f->bad = "a string lies outside the event";
				return -EINVAL;
			}
			at = data + (loc & 0xffff);
			value = strnlen(at, loc >> 16);
		}
		f->value[p->field] = value;
		f->text[p->field] = at;
	}
	raw->flags = ((const u8 *)data)[raw->flags_place.offset];

	/* What the bits of prev_state mean is in the event's print format. */
	if (raw->id == TP_SWITCH) {
		struct task_state state = task_state__decode_raw(&raw->states, raw->format, data,
								 size);

		f->value[F_STATE] = state.preempted ? 'p' : state.letter;
		f->value[F_IOWAIT] = state.iowait == TASK_IOWAIT_YES;
	}
	return 0;
}
