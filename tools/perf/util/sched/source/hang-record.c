// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"
#include "util/stacks/names-layout.h"
#include "util/strbuf.h"
#include "event.h"
#include "hang-record.h"

static int add_string(struct strbuf *records, const char *str)
{
	return strbuf_add(records, str, strnlen(str, PATH_MAX)) ?: strbuf_addch(records, '\0');
}

static int encode(const struct sched_hang *hang, const struct sched_hang_thread *t,
		  struct strbuf *records)
{
	size_t start = records->len;
	const struct perf_record_hang record = {
		.header.type	= PERF_RECORD_EVENT_UPDATE,
		.type		= PERF_EVENT_UPDATE__HANG,
		.version	= htole32(HANG_VERSION),
		.number		= htole32(t - hang->threads + 1),
		.total		= htole32(hang->nr),
		.holder		= htole32(t->holder ? t->holder - hang->threads + 1 : 0),
		.pid		= htole32(t->pid),
		.tid		= htole32(t->tid),
		.nr_threads	= htole32(t->nr_threads),
		.nr_processes	= htole32(t->nr_processes),
		.lost_owner	= htole32(t->lost_owner),
		.state		= t->state,
		.cause		= t->cause,
		.on		= t->on,
		.flags		= t->stuck * HANG_STUCK | t->forever * HANG_FOREVER |
				  t->denied * HANG_DENIED | t->late * HANG_LATE |
				  t->dormant * HANG_DORMANT,
		.futex		= htole64(t->futex),
	};
	int err = strbuf_add(records, &record, sizeof(record)) ?: add_string(records, t->comm) ?:
		  add_string(records, t->object ?: "") ?: add_string(records, t->func ?: "");

	while (!err && records->len % sizeof(u64))
		err = strbuf_addch(records, '\0');
	if (!err)
		((struct perf_event_header *)(records->buf + start))->size = records->len - start;
	return err;
}

int sched_hang__encode(const struct sched_hang *hang, struct strbuf *records)
{
	int err = 0;

	for (size_t i = 0; i < hang->nr && !err; i++)
		err = encode(hang, &hang->threads[i], records);
	return err;
}

static int refuse(void)
{
	pr_err("The list of stuck threads at the end of the recording is damaged.\n");
	return -EINVAL;
}

static bool take_strings(const struct perf_record_hang *record, struct sched_hang_thread *t)
{
	const char **strings[] = { &t->comm, &t->object, &t->func };
	const char *at = record->strings, *end = (const char *)record + record->header.size;

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		if (!memchr(at, '\0', end - at))
			return false;
		*strings[i] = *at || !i ? at : NULL;
		at += strlen(at) + 1;
	}
	return true;
}

int sched_hang__decode(struct sched_hang *hang, const union perf_event *event)
{
	const struct perf_record_hang *record = (const void *)event;
	struct sched_hang_thread t;
	u32 total, holder;

	/* All else can be told without a later version's. */
	if (event->header.size < offsetof(struct perf_record_hang, number) ||
	    record->type != PERF_EVENT_UPDATE__HANG || le32toh(record->version) != HANG_VERSION)
		return 0;
	if (event->header.size < sizeof(*record))
		return refuse();

	total = le32toh(record->total);
	holder = le32toh(record->holder);
	t = (struct sched_hang_thread){
		.pid		= le32toh(record->pid),
		.tid		= le32toh(record->tid),
		.state		= record->state,
		.cpu		= -1,
		.cause		= record->cause,
		.on		= record->on,
		.futex		= le64toh(record->futex),
		.nr_threads	= le32toh(record->nr_threads),
		.nr_processes	= le32toh(record->nr_processes),
		.lost_owner	= le32toh(record->lost_owner),
		.stuck		= record->flags & HANG_STUCK,
		.forever	= record->flags & HANG_FOREVER,
		.denied		= record->flags & HANG_DENIED,
		.late		= record->flags & HANG_LATE,
		.dormant	= record->flags & HANG_DORMANT,
	};
	if (!take_strings(record, &t) || !sched_is_id(t.pid) || !sched_is_id(t.tid) ||
	    record->cause >= SCHED_NR_CAUSES || record->on >= SCHED_NR_OBSTACLES ||
	    !sched_is_id(total) || holder > total || (hang->threads && total != hang->nr_asked) ||
	    le32toh(record->number) != hang->nr_decoded + 1 || hang->nr)
		return refuse();

	hang->threads = hang->threads ?: calloc(total, sizeof(t));
	if (!hang->threads || sched_hang__keep_strings(hang, &t))
		return -ENOMEM;

	t.holder = holder ? &hang->threads[holder - 1] : NULL;
	hang->threads[hang->nr_decoded++] = t;
	hang->nr_asked = total;
	hang->nr = hang->nr_decoded == total ? total : 0;
	return 0;
}

int sched_hang__read_file(struct sched_hang *hang, struct perf_session *session)
{
	s64 offset = perf_data__is_pipe(session->data) ? -1 : perf_session__names_offset(session);
	struct perf_record_hang *record = offset < 0 ? NULL : malloc(UINT16_MAX);
	const ssize_t head = offsetof(struct perf_record_hang, id);
	int fd = perf_data__fd(session->data), err = 0;

	if (!record)
		return offset < 0 ? 0 : -ENOMEM;

	for (; !err && pread(fd, record, head, offset) == head; offset += record->header.size) {
		ssize_t rest;

		if (session->header.needs_swap) {
			perf_event_header__bswap(&record->header);
			record->type = bswap_64(record->type);
		}
		rest = record->header.size - head;
		if (record->header.type != PERF_RECORD_EVENT_UPDATE || rest < 0)
			break;
		if (record->type == PERF_EVENT_UPDATE__HANG &&
		    pread(fd, &record->id, rest, offset + head) == rest)
			err = sched_hang__decode(hang, (union perf_event *)record);
	}
	free(record);
	return err;
}
