// SPDX-License-Identifier: GPL-2.0
/*
 * Names must come before their use, and the recorder must not wait while symbols
 * are loaded. So the rounds wait here:
 *
 *   recorder --> | round 3 | round 2 | round 1 | --> names of 1, round 1 --> out
 *                     |                                   ^
 *                     '------------> namer ---------------'
 *
 * A sample can be named once the next round has been read, as its mmap record may
 * be in that.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/header.h"
#include "util/strbuf.h"
#include "relay.h"

#define READ_SIZE	(1 << 20)
/* Beyond this much that the namer has yet to read, the recorder waits after all. */
#define MAX_BEHIND	(512 << 20)

/* @sent and @fed say how much of @held has gone to @out and @to_namer. */
struct relay {
	int in, out, to_namer, from_namer;
	struct strbuf held;
	size_t sent, fed;
	bool answered;
};

/* The size of the record at @at with what trails it, or 0 if not all of that is here. */
static size_t record_at(const struct relay *r, size_t at, u32 *type)
{
	size_t left = r->held.len - at, size;
	union {
		struct perf_event_header header;
		struct perf_record_header_tracing_data tracing_data;
		struct perf_record_auxtrace auxtrace;
	} event = {};

	memcpy(&event, r->held.buf + at, min(left, sizeof(event)));
	*type = event.header.type;
	size = event.header.size;
	if (left < sizeof(event.header) || left < size)
		return 0;

	if (*type == PERF_RECORD_HEADER_TRACING_DATA)
		size += event.tracing_data.size;
	else if (*type == PERF_RECORD_AUXTRACE)
		size += event.auxtrace.size;
	return size <= left ? size : 0;
}

static int send_until(struct relay *r, size_t end)
{
	if (writen(r->out, r->held.buf + r->sent, end - r->sent) < 0)
		return -errno;
	r->sent = end;
	return 0;
}

/* Names refer to an event, so they follow the list of those, and precede the kernel's maps. */
static int send_events(struct relay *r)
{
	size_t at = sizeof(struct perf_pipe_file_header), size;
	u32 type;

	while ((size = record_at(r, at, &type)) && type >= PERF_RECORD_USER_TYPE_START &&
	       type != PERF_RECORD_FINISHED_INIT)
		at += size;
	return send_until(r, at);
}

static int send_round(struct relay *r)
{
	size_t at = r->sent, size;
	u32 type = 0;

	while (type != PERF_RECORD_FINISHED_ROUND && (size = record_at(r, at, &type)))
		at += size;
	return send_until(r, at);
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* The namer is one round ahead, so its first answer releases none. */
static int take_answer(struct relay *r)
{
	char *names = NULL;
	int err = 0;
	u64 len;

	if (readn(r->from_namer, &len, sizeof(len)) == sizeof(len))
		names = malloc(len + 1);
	if (!names || readn(r->from_namer, names, len) != (ssize_t)len) {
		close_end(&r->from_namer);
		close_end(&r->to_namer);
	} else {
		err = r->answered ? 0 : send_events(r);
		if (!err && writen(r->out, names, len) < 0)
			err = -errno;
		if (!err && r->answered)
			err = send_round(r);
		r->answered = true;
	}
	free(names);
	return err;
}

static int take_input(struct relay *r)
{
	size_t done = r->to_namer < 0 ? r->sent : min(r->sent, r->fed);
	ssize_t len;

	/* Move no more than has gone, or this would take quadratic time. */
	if (done > r->held.len / 2) {
		r->held.len -= done;
		memmove(r->held.buf, r->held.buf + done, r->held.len);
		r->sent -= done;
		r->fed -= done;
	}
	if (strbuf_grow(&r->held, READ_SIZE))
		return -ENOMEM;

	len = read(r->in, r->held.buf + r->held.len, READ_SIZE);
	if (len > 0)
		r->held.len += len;
	else
		close_end(&r->in);
	return len < 0 ? -errno : 0;
}

static void feed_namer(struct relay *r)
{
	ssize_t len = write(r->to_namer, r->held.buf + r->fed, r->held.len - r->fed);

	if (len > 0)
		r->fed += len;
	else if (errno != EAGAIN)
		close_end(&r->to_namer);
}

static int step(struct relay *r)
{
	size_t behind = r->to_namer < 0 ? 0 : r->held.len - r->fed;
	struct pollfd fds[] = {
		{ .fd = behind < MAX_BEHIND ? r->in : -1,	.events = POLLIN },
		{ .fd = behind ? r->to_namer : -1,		.events = POLLOUT },
		{ .fd = r->from_namer,				.events = POLLIN },
	};
	int err = 0;

	if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
		return errno == EINTR ? 0 : -errno;

	if (fds[0].revents)
		err = take_input(r);
	if (!err && fds[1].revents)
		feed_namer(r);
	if (!err && fds[2].revents)
		err = take_answer(r);

	if (r->in < 0 && r->fed == r->held.len)
		close_end(&r->to_namer);
	if (!err && r->from_namer < 0)
		err = send_until(r, r->held.len);
	return err;
}

int sched_relay__run(int in, int out, int to_namer, int from_namer)
{
	struct relay r = { in, out, to_namer, from_namer, STRBUF_INIT, 0, 0, false };
	int err = fcntl(to_namer, F_SETFL, O_NONBLOCK) ? -errno : 0;

	while (!err && (r.in >= 0 || r.from_namer >= 0))
		err = step(&r);

	close_end(&r.in);
	close_end(&r.out);
	close_end(&r.to_namer);
	close_end(&r.from_namer);
	strbuf_release(&r.held);
	return err;
}
