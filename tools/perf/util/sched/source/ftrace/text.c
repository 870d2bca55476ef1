// SPDX-License-Identifier: GPL-2.0
/*
 * An ftrace buffer as text: tracefs's trace and trace_pipe, the output of
 * trace-cmd report and of atrace, or the part of a systrace page that holds it.
 */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "text-line.h"

#define MAX_LINE	65536
#define BUFFER_SIZE	(2 * MAX_LINE)

#define FEW_RECORDS	16

#define UTF8_MARK	"\xef\xbb\xbf"

enum place {
	IN_TEXT,
	IN_HTML,		/* outside the trace, where anything goes */
	IN_HTML_TRACE,
};

struct text {
	struct sched_source *src;
	struct sched_ftrace *ft;
	enum place place;
	u64 records;
	u64 line;
	u64 nr_odd, first_odd;	/* lines that were not understood */
	const char *misprint;	/* what one of those showed */
	int nr_cpus;		/* according to the header, or 0 */
	u64 nr_promised;	/* records, likewise */
	bool trace_cmd;		/* it has the header of trace-cmd report */
	u64 first_count;	/* if the time stamps have no unit */

	/* The stack trace whose lines are being read, if @stack_cpu is not negative */
	int stack_cpu;
	u32 nr_funcs;
	const char *funcs[SCHED_FTRACE_MAX_FRAMES];

	char buffer[BUFFER_SIZE + 1];
};

/* What may hold a trace of any format, and the command that gets it out. */
static const struct wrapping {
	const char *magic;
	const char *what;
	const char *command;
} wrappings[] = {
	{ "\xff\xfe",		"in UTF-16",	"iconv -f UTF-16 -t UTF-8" },
	{ "\xfe\xff",		"in UTF-16",	"iconv -f UTF-16 -t UTF-8" },
	{ "\x1f\x8b",		"compressed",	"gzip -dc" },
	{ "\3757zXZ",		"compressed",	"xz -dc" },
	{ "\x28\xb5\x2f\xfd",	"compressed",	"zstd -dc" },
	{ "BZh",		"compressed",	"bzip2 -dc" },
	{ "\x04\x22\x4d\x18",	"compressed",	"lz4 -dc" },
	{ "\x02\x21\x4c\x18",	"compressed",	"lz4 -dc" },
	{ "PK\3\4",		"a zip archive", "unzip -p" },
};

/* What shows, in a line that is no record, why the whole text has none. */
static const struct {
	const char *sign;
	const char *why;
} misprints[] = {
	{ "ms): sched_",
	  "it was printed with the option verbose. Set noverbose, and read the trace again"
	},
	{ " type: ",
	  "it was printed with the option raw or hex. Set noraw and nohex, and read the trace again"
	},
	{ "sched_switch: prev_",
	  "its events lack their time and CPU, as without the option context-info"
	},
};

static const struct wrapping *find_wrapping(const char *head, size_t len)
{
	for (const struct wrapping *w = wrappings; w < wrappings + ARRAY_SIZE(wrappings); w++) {
		if (len >= strlen(w->magic) && !memcmp(head, w->magic, strlen(w->magic)))
			return w;
	}
	return NULL;
}

static int refuse(const struct text *text, const char *why)
{
	pr_err("%s, line %" PRIu64 ": %s.\n", text->src->path, text->line, why);
	return -EINVAL;
}

static void not_understood(struct text *text)
{
	if (!text->nr_odd++)
		text->first_odd = text->line;
}

static int end_stack(struct text *text)
{
	int cpu = text->stack_cpu;

	text->stack_cpu = -1;
	return cpu < 0 ? 0 : sched_ftrace__stack(text->ft, cpu, text->funcs, text->nr_funcs);
}

static int read_frame(struct text *text, const char *frame)
{
	const char *name = skip_spaces(frame), *func = NULL;
	size_t len = sched_line__function(name);

	if (text->stack_cpu < 0 || text->nr_funcs == ARRAY_SIZE(text->funcs))
		return 0;
	if (len)
		func = sched_source__intern(text->src, name, len);
	text->funcs[text->nr_funcs++] = func;
	return len && !func ? -ENOMEM : 0;
}

/* The kernel's "CPU:1 [LOST 5 EVENTS]" or trace-cmd's "CPU:1 [5 EVENTS DROPPED]" */
static bool read_loss(struct text *text, const char *line)
{
	const char *s = strstr(line, "CPU:");
	unsigned long cpu;
	char *rest;

	if (!s)
		return false;
	cpu = strtoul(s + strlen("CPU:"), &rest, 10);
	if (cpu >= SCHED_MAX_CPUS || !strstarts(rest, " [") || !strstr(rest, "EVENTS"))
		return false;
	sched_ftrace__lost(text->ft, cpu, strtoull(rest + strcspn(rest, "0123456789"), NULL, 10));
	return true;
}

/* How many CPUs have records, up to @limit. A stream may yet bring any of them. */
static int count_cpus(const struct text *text, int limit)
{
	DECLARE_BITMAP(seen, SCHED_MAX_CPUS) = {};
	struct sched_ftrace_entry entry;
	char path[32], *line;
	int nr = 0, kind;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", text->src->fd);
	file = lseek(text->src->fd, 0, SEEK_CUR) >= 0 ? fopen(path, "re") : NULL;
	line = file ? malloc(BUFFER_SIZE) : NULL;

	while (line && nr < limit && fgets(line, BUFFER_SIZE, file)) {
		char *end = line + strcspn(line, "\r\n");

		*end = '\0';
		kind = *line == '#' ? SCHED_LINE_NONE :
				      sched_line__parse(text->src, line, end, &entry);
		if (kind > SCHED_LINE_NONE)
			nr += !__test_and_set_bit(entry.event.ctx.cpu, seen);
	}
	if (file)
		fclose(file);
	free(line);
	return nr ?: limit;
}

static void read_comment(struct text *text, const char *line)
{
	u64 kept, written;
	unsigned int n;

	if (sscanf(line, "##### CPU %5u buffer started", &n) == 1) {
		if (n < SCHED_MAX_CPUS)
			sched_ftrace__lost(text->ft, n, 0);
	} else if (sscanf(line,
			  "# entries-in-buffer/entries-written: %" SCNu64 "/%" SCNu64 " #P:%5u",
			  &kept, &written, &n) == 3 && !text->nr_cpus) {
		text->nr_cpus = n;
		text->nr_promised = kept;
		sched_ftrace__cpus(text->ft, n);
		if (kept < written)
			sched_ftrace__wrapped(text->ft, count_cpus(text, n));
	}
}

/* A line that is no record. */
static int read_other(struct text *text, const char *line, const char *end)
{
	static const char *const preamble[] = {
		"TRACE:", "capturing trace", "version = ", "CPU ",
	};

	if (!text->records && memchr(line, '\0', end - line))
		return refuse(text,
			      "this is neither a perf.data, a trace.dat, a Perfetto trace nor text");

	if (*line == '#') {
		read_comment(text, line);
	} else if (text->place == IN_HTML_TRACE && strstr(line, "</script>")) {
		text->place = IN_HTML;
	} else if (!text->records && (!strncasecmp(line, "<!DOCTYPE html", 14) ||
				      !strncasecmp(line, "<html", 5))) {
		text->place = IN_HTML;
	} else if (!text->records && strstarts(line, "cpus=")) {
		text->trace_cmd = true;
		sched_ftrace__cpus(text->ft, atoi(line + strlen("cpus=")));
	} else if (!read_loss(text, line)) {
		for (size_t i = 0; !text->records && i < ARRAY_SIZE(preamble); i++) {
			if (strstarts(line, preamble[i]))
				return 0;
		}
		for (size_t i = 0; !text->records && i < ARRAY_SIZE(misprints); i++) {
			if (!text->misprint && strstr(line, misprints[i].sign))
				text->misprint = misprints[i].why;
		}
		not_understood(text);
	}
	return 0;
}

/*
 * The kernel prints a mere count only for a clock that has no nanoseconds. trace-cmd
 * also does for those that it does not know, such as boot. A counter of events or of
 * ticks then shows by being too small, or too slow.
 */
static bool may_be_nanoseconds(struct text *text, u64 count)
{
	text->first_count = text->first_count ?: count;
	return text->trace_cmd && text->first_count >= NSEC_PER_SEC &&
	       (text->records != FEW_RECORDS || count - text->first_count >= NSEC_PER_USEC);
}

static int read_record(struct text *text, int kind, const struct sched_ftrace_entry *entry)
{
	const struct sched_context *ctx = &entry->event.ctx;
	int err;

	if (text->records && entry->count != !!text->first_count) {
		not_understood(text);
		return 0;
	}
	if (entry->count && !may_be_nanoseconds(text, ctx->time))
		return refuse(text,
			      "the time stamp is not in seconds, as with the clocks counter, uptime and x86-tsc.\n"
			      "Set trace_clock to local, global, mono or boot");

	text->records++;
	err = sched_ftrace__record(text->ft, ctx->cpu, ctx->time);
	if (err)
		return err;

	if (kind == SCHED_LINE_EVENT)
		return sched_ftrace__add(text->ft, entry);
	if (kind == SCHED_LINE_GARBLED)
		not_understood(text);
	if (kind == SCHED_LINE_STACK && sched_ftrace__wants_stack(text->ft, ctx->cpu, ctx->tid)) {
		text->stack_cpu = ctx->cpu;
		text->nr_funcs = 0;
	}
	return 0;
}

static int read_line(struct text *text, char *line, char *end)
{
	struct sched_ftrace_entry entry;
	const char *start;
	int kind, err;

	while (end > line && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
		end--;
	/* Old systrace pages have the trace in a string of JavaScript. */
	if (text->place != IN_TEXT && end - line >= 3 && !memcmp(end - 3, "\\n\\", 3))
		end -= 3;
	*end = '\0';
	if (line == end)
		return 0;

	start = skip_spaces(line);
	if (text->place == IN_HTML) {
		if (strstarts(start, "# tracer:"))
			text->place = IN_HTML_TRACE;
		return 0;
	}

	/* A thread's name can begin as a frame or a comment does, but is padded. */
	kind = *line == '#' ? SCHED_LINE_NONE : sched_line__parse(text->src, line, end, &entry);
	if (kind == SCHED_LINE_NONE && strstarts(start, "=>"))
		return read_frame(text, start + strlen("=>"));

	err = kind < 0 ? kind : end_stack(text);
	if (err)
		return err;
	return kind == SCHED_LINE_NONE ? read_other(text, start, end) :
					 read_record(text, kind, &entry);
}

static sig_atomic_t interrupted;

static void interrupt(int sig __maybe_unused)
{
	WRITE_ONCE(interrupted, true);
}

/* tracefs's trace_pipe goes on until Ctrl-C, which must not restart the read. */
static void end_at_interrupt(const struct sched_source *src, struct sigaction *old)
{
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };

	WRITE_ONCE(interrupted, false);
	sigaction(SIGINT, NULL, old);
	if (S_ISREG(src->file.st_mode) && lseek(src->fd, 0, SEEK_CUR) < 0 &&
	    old->sa_handler != SIG_IGN)
		sigaction(SIGINT, &once, NULL);
}

/* Read on after the @len bytes that the buffer has. */
static ssize_t fill(struct text *text, size_t len)
{
	ssize_t got;

	do {
		got = READ_ONCE(interrupted) ? 0 :
		      read(text->src->fd, text->buffer + len, BUFFER_SIZE - len);
	} while (got < 0 && errno == EINTR);

	if (got < 0) {
		got = -errno;
		pr_err("Cannot read %s: %m\n", text->src->path);
	}
	return got;
}

static int too_long(const struct text *text)
{
	/* A systrace page has its viewer in lines of any length. */
	if (text->place == IN_HTML)
		return 0;
	return refuse(text, "a line of a trace has at most " __stringify(MAX_LINE)
			    " bytes, and ends in LF or CR LF");
}

/* atrace -z writes a line of text, and then a stream in zlib's format. */
static bool is_deflated(const char *head, size_t len)
{
	const char *mark = memmem(head, len, "TRACE:\nx", strlen("TRACE:\nx"));

	return mark && memchr("\x01\x5e\x9c\xda", mark[strlen("TRACE:\nx")], 4);
}

static bool is_json(const char *head)
{
	head = skip_spaces(head + (strstarts(head, UTF8_MARK) ? strlen(UTF8_MARK) : 0));
	return *head == '{' && *skip_spaces(head + 1) == '"';
}

/* Explains it, if the @len bytes that the buffer has are not from plain text. */
static bool refuse_wrapped(const struct text *text, size_t len)
{
	const struct wrapping *wrapping = find_wrapping(text->buffer, len);
	const char *path = text->src->path;

	if (wrapping)
		pr_err("%s is %s. Convert it first: %s FILE >OUT\n", path, wrapping->what,
		       wrapping->command);
	else if (is_deflated(text->buffer, len))
		pr_err("%s is from atrace -z. Convert it first: perl -MCompress::Zlib -0777 -ne 's/.*?TRACE:\\n//s; print uncompress($_)' FILE >OUT\n",
		       path);
	else if (is_json(text->buffer))
		pr_err("%s is JSON. If it holds ftrace's text, convert it first: jq -er .systemTraceEvents FILE >OUT\n",
		       path);
	else
		return false;
	return true;
}

static int read_lines(struct text *text)
{
	char *line = text->buffer, *newline;
	ssize_t got = fill(text, 0);
	size_t len = 0;
	int err;

	if (got > 0 && refuse_wrapped(text, got))
		return -EINVAL;
	if (got >= 3 && !memcmp(line, UTF8_MARK, 3))
		memset(line, ' ', 3);

	for (text->line = 1; got > 0; got = fill(text, len)) {
		char *end = text->buffer + len + got;

		for (line = text->buffer; (newline = memchr(line, '\n', end - line));
		     text->line++) {
			err = newline - line > MAX_LINE ? too_long(text) :
							  read_line(text, line, newline);
			if (err)
				return err;
			line = newline + 1;
		}

		len = end - line;
		if (len > MAX_LINE) {
			err = too_long(text);
			if (err)
				return err;
			len = 0;
		}
		memmove(text->buffer, line, len);
	}
	if (got < 0)
		return got;

	if (text->line == 1 && len && memchr(text->buffer, '\r', len - 1) && !text->records)
		return refuse(text, "its lines end in CR alone. Pipe it through tr '\\r' '\\n'");
	return read_line(text, text->buffer, text->buffer + len) ?: end_stack(text);
}

static void warn(const struct text *text)
{
	if (text->nr_odd)
		pr_warning("Warning: %" PRIu64 " line%s not understood, starting with line %" PRIu64
			   ".\n",
			   text->nr_odd, text->nr_odd > 1 ? "s were" : " was", text->first_odd);
	if (text->records && text->records + text->nr_odd < text->nr_promised)
		pr_warning("Warning: the trace has %" PRIu64 " of the %" PRIu64
			   " records that its header counts. It was cut short, or filtered.\n",
			   text->records, text->nr_promised);
	if (text->first_count)
		pr_warning("Warning: the time stamps have no unit, and are taken as nanoseconds, as of the clock boot.\n"
			   "         That is wrong for x86-tsc. The trace.dat itself tells its clock.\n");
}

static int text_read(struct sched_source *src)
{
	struct text *text = calloc(1, sizeof(*text));
	struct sigaction old;
	int err = -ENOMEM;

	if (!text)
		return err;
	text->src = src;
	text->stack_cpu = -1;
	end_at_interrupt(src, &old);
	text->ft = sched_ftrace__new(src);
	if (text->ft)
		err = read_lines(text);
	if (S_ISREG(src->file.st_mode))
		sigaction(SIGINT, &old, NULL);

	if (!err && !text->records && text->nr_odd) {
		if (text->misprint)
			pr_err("%s is the text of an ftrace buffer, but %s.\n", src->path,
			       text->misprint);
		else
			pr_err("%s is neither a perf.data, a trace.dat, a Perfetto trace nor the text of an ftrace buffer.\n",
			       src->path);
		err = -EINVAL;
	}
	if (!err && !src->quiet)
		warn(text);
	err = err ?: sched_ftrace__finish(text->ft);
	free(text);
	return err;
}

/* A prompt may be in colour. What begins as a perf.data is for its reader to refuse. */
static bool text_matches(const char *head, size_t len)
{
	if (find_wrapping(head, len))
		return true;
	if (!strncmp(head, "PERF", min_t(size_t, len, 4)) ||
	    !strncmp(head, "2ELI", min_t(size_t, len, 4)))
		return false;

	for (size_t i = 0; i < len && i < 10; i++) {
		if (!head[i] || ((u8)head[i] < ' ' && !strchr("\t\n\r\033", head[i])))
			return false;
	}
	return true;
}

/* Whether some line of @head, which is a string and is used up, can only be from a trace. */
static bool text_is_trace(char *head)
{
	static const char *const marks[] = {
		"# tracer:", "TRACE:", "capturing trace", "cpus=", "<!DOCTYPE html", "<html",
	};
	bool found = find_wrapping(head, strlen(head)) || strstr(head, " sched_switch: ");
	struct sched_source scratch = {};
	struct sched_ftrace_entry entry;
	char *line;

	while (!found && (line = strsep(&head, "\r\n"))) {
		found = sched_line__parse(&scratch, line, line + strlen(line), &entry) > 0;
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
			found |= !strncasecmp(line, marks[i], strlen(marks[i]));
	}
	sched_source__exit(&scratch);
	return found;
}

const struct sched_format sched_format_text = {
	.matches	= text_matches,
	.is_trace	= text_is_trace,
	.read		= text_read,
	.task		= sched_ftrace__task,
	.process_name	= sched_ftrace__process_name,
	.exit		= sched_ftrace__exit,
};
