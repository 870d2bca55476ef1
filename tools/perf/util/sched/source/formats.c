// SPDX-License-Identifier: GPL-2.0
/* Open a recording, and tell its format by its first bytes. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "ftrace/trace-dat.h"
#include "ftrace/window.h"
#include "perfetto/reader.h"
#include "source.h"

/* On standard input, text that has not shown itself to be a trace by then is left alone. */
#define MAX_PREAMBLE	4096
#define MAX_PREAMBLE_MS	1000
#define PEEK_MS		10
#define MAX_MAGIC	10

#define TRACE_DAT_MAGIC "\027\010Dtracing"

static bool is_trace_dat(const char *head, size_t len)
{
	return len >= strlen(TRACE_DAT_MAGIC) &&
	       !memcmp(head, TRACE_DAT_MAGIC, strlen(TRACE_DAT_MAGIC));
}

static const struct sched_format trace_dat = {
	.matches	= is_trace_dat,
	.seeks		= true,
	.read		= sched_trace_dat__read,
	.task		= sched_ftrace__task,
	.process_name	= sched_ftrace__process_name,
	.exit		= sched_ftrace__exit,
};

/* It has no magic. The tag of a packet is a newline, and those of most fields are no text. */
static bool is_perfetto(const char *head, size_t len)
{
	if (*head != '\n' || memmem(head, len, "TRACE:", strlen("TRACE:")))
		return false;
	for (size_t i = 0; i < len; i++) {
		if ((u8)head[i] < ' ' && !memchr("\t\n\r\033", head[i], 4))
			return true;
	}
	return false;
}

static int read_perfetto(struct sched_source *src)
{
#ifdef HAVE_LIBNANOPB_SUPPORT
	return sched_perfetto__read(src);
#else
	pr_err("%s is a Perfetto trace, and this perf was built without nanopb.\n"
	       "Pipe the output of 'traceconv systrace' into perf instead.\n", src->path);
	return -EOPNOTSUPP;
#endif
}

static const struct sched_format perfetto = {
	.matches	= is_perfetto,
	.seeks		= true,
	.read		= read_perfetto,
	.task		= sched_ftrace__task,
	.process_name	= sched_ftrace__process_name,
	.exit		= sched_ftrace__exit,
};

/* The first that matches reads the input. If none does, the first says why not. */
static const struct sched_format *const formats[] = {
	&sched_format_perf_data,
	&trace_dat,
	&perfetto,
	&sched_format_text,
};

/* Without consuming it, get what @fd has now, or else first. */
static ssize_t peek(int fd, mode_t mode, char *head, size_t size)
{
	int copy[2];
	ssize_t len;

	if (S_ISSOCK(mode))
		return recv(fd, head, size, MSG_PEEK);
	if (!S_ISFIFO(mode))
		return pread(fd, head, size, max_t(off_t, lseek(fd, 0, SEEK_CUR), 0));

	if (pipe2(copy, O_CLOEXEC))
		return -1;
	do {
		len = tee(fd, copy[1], size, 0);
	} while (len < 0 && errno == EINTR);
	if (len > 0)
		len = read(copy[0], head, len);
	close(copy[0]);
	close(copy[1]);
	return len;
}

/* Whether more may come. If so, it has had a moment to. */
static bool await_more(int fd, mode_t mode)
{
	struct pollfd writer = { .fd = fd, .events = POLLRDHUP };

	return (S_ISFIFO(mode) || S_ISSOCK(mode)) && poll(&writer, 1, PEEK_MS) <= 0;
}

static const struct sched_format *find_format(const char *head, ssize_t len)
{
	for (size_t i = 0; len > 0 && i < ARRAY_SIZE(formats); i++) {
		if (formats[i]->matches(head, min_t(size_t, len, SCHED_FORMAT_HEAD)))
			return formats[i];
	}
	return NULL;
}

static const struct sched_format *choose_format(const struct sched_source *src)
{
	mode_t mode = src->file.st_mode;
	char head[SCHED_FORMAT_HEAD];
	ssize_t len;

	for (bool more = true;; more = await_more(src->fd, mode)) {
		len = peek(src->fd, mode, head, sizeof(head));
		if (len <= 0 || len == sizeof(head) || !more)
			break;
	}

	/* tracefs's trace_pipe can be neither peeked at nor read twice. */
	if (len < 0 && errno == ESPIPE && S_ISREG(src->file.st_mode))
		return &sched_format_text;
	return find_format(head, len) ?: formats[0];
}

const char *sched_source__default_path(void)
{
	char head[MAX_PREAMBLE + 1];
	bool more = true;
	struct stat st;

	/* A socket is mostly a remote shell's, and may never bring anything. */
	if (fstat(STDIN_FILENO, &st) || !(S_ISFIFO(st.st_mode) || S_ISREG(st.st_mode)))
		return "perf.data";

	for (int ms = 0; ms < MAX_PREAMBLE_MS; ms += PEEK_MS) {
		ssize_t len = peek(STDIN_FILENO, st.st_mode, head, MAX_PREAMBLE);
		const struct sched_format *format = find_format(head, len);

		head[max_t(ssize_t, len, 0)] = '\0';
		if (format ? !format->is_trace || format->is_trace(head) :
			     len < 0 && errno == ESPIPE)
			return "-";
		/* A loop's list may have run out. But a recorder may also have failed. */
		if (!len && S_ISFIFO(st.st_mode))
			pr_warning("Standard input is empty, so perf.data is read.\n");
		if (!format && len >= MAX_MAGIC) {
			pr_warning("Standard input is in no known format, so perf.data is read.\n");
			break;
		}
		if (len <= 0 || len == MAX_PREAMBLE || !more)
			break;
		more = await_more(STDIN_FILENO, st.st_mode);
	}
	return "perf.data";
}

/* Read a copy of the input, in a file that has no name. */
static int read_copy(struct sched_source *src)
{
	const char *dir = getenv("TMPDIR") ?: "/tmp";
	int input = src->fd, err = -EIO;
	char buf[1 << 16];
	ssize_t len = -1;

	src->fd = open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	while (src->fd >= 0 && (len = read(input, buf, sizeof(buf))) > 0 &&
	       writen(src->fd, buf, len) == len)
		;
	if (len || lseek(src->fd, 0, SEEK_SET))
		pr_err("Cannot copy %s to a temporary file in %s: %m\n", src->path, dir);
	else
		err = src->format->read(src);

	if (src->fd >= 0)
		close(src->fd);
	src->fd = input;
	return err;
}

int sched_source__read(struct sched_source *src)
{
	off_t start;
	int err;

	src->fd = strcmp(src->path, "-") ? open(src->path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	src->format = fstat(src->fd, &src->file) ? formats[0] : choose_format(src);
	start = lseek(src->fd, 0, SEEK_CUR);

	err = src->format->seeks && start < 0 ? read_copy(src) : src->format->read(src);
	if (err == -ENOMEM)
		pr_err("Failed to process the recording: out of memory.\n");

	/* It may be read twice. */
	if (src->fd == STDIN_FILENO && start >= 0)
		lseek(src->fd, start, SEEK_SET);
	else if (src->fd >= 0)
		close(src->fd);
	return err;
}
