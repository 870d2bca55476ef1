// SPDX-License-Identifier: GPL-2.0
/* Write results: files that appear whole or not at all, and names as mere text. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "output.h"

/* A systrace page has its trace after some megabytes of viewer. */
#define MAX_SEARCH	(32 << 20)

static const char *unfinished;

static void remove_unfinished(int sig)
{
	unlink(unfinished);
	signal(sig, SIG_DFL);
	raise(sig);
}

/* Signals that are ignored, as under nohup, stay so. */
static void on_interrupt(void (*handler)(int))
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], handler) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

/* mkstemp(), with no moment in which a signal would leave the file behind. */
static int make_unfinished(char *template)
{
	sigset_t all, old;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	fd = mkstemp(template);
	if (fd >= 0) {
		unfinished = template;
		on_interrupt(remove_unfinished);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return fd;
}

/* A file keeps its owner, and a new one is that of whoever ran sudo. */
static int set_owner(int fd, const struct stat *old)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (old && old->st_uid != geteuid())
		return fchown(fd, old->st_uid, old->st_gid);

	/* Some file systems have no owners to set. */
	if (!old && !geteuid() && uid && gid && fchown(fd, atol(uid), atol(gid)))
		pr_debug("Cannot give the output to its user: %m\n");
	return 0;
}

/* Only its owner may read it, as with the recording. */
static FILE *open_temp(struct sched_output *out, const struct stat *old)
{
	FILE *file;
	int fd;

	if (old && access(out->name, W_OK))
		return NULL;

	/* Write through a symbolic link, rather than over it. */
	out->target = old ? realpath(out->name, NULL) : strdup(out->name);
	if (!out->target || asprintf(&out->temp, "%s.XXXXXX", out->target) < 0) {
		out->temp = NULL;
		return NULL;
	}

	fd = make_unfinished(out->temp);
	if (fd < 0) {
		zfree(&out->temp);
		return NULL;
	}

	file = set_owner(fd, old) ? NULL : fdopen(fd, "w");
	if (!file)
		close(fd);
	return file;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* No report is binary, or has the lines of a trace or of kallsyms. */
static bool is_report(const char *name, size_t size)
{
	static const char * const signs[] = { "# tracer: ", " sched_switch: ", " T _stext" };
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	bool report = text != MAP_FAILED && !memchr(text, '\0', size);

	for (size_t i = 0; report && i < ARRAY_SIZE(signs); i++)
		report = !memmem(text, size, signs[i], strlen(signs[i]));
	if (text != MAP_FAILED)
		munmap(text, size);
	if (fd >= 0)
		close(fd);
	return report;
}

/* Fail, and say so, if the output @name is the file @input, which may be NULL. */
int sched_output__spare(const char *name, const char *input)
{
	struct stat st, other;

	if (!input || !strcmp(name, "-") || stat(name, &st) || !S_ISREG(st.st_mode) ||
	    stat(input, &other) || !is_same_file(&st, &other))
		return 0;
	pr_err("Refusing to overwrite %s, which is an input.\n", name);
	return -EINVAL;
}

/* Likewise if it holds what cannot be made again. */
int sched_output__check(const char *name)
{
	struct stat st;

	if (!strcmp(name, "-") || stat(name, &st) || !S_ISREG(st.st_mode) || !st.st_size ||
	    is_report(name, min_t(u64, st.st_size, MAX_SEARCH)))
		return 0;
	pr_err("Refusing to overwrite the recording, trace or other data in %s. To read it, use -i.\n",
	       name);
	return -EINVAL;
}

/* Open @name, or standard output for "-". */
int sched_output__open(struct sched_output *out, const char *name)
{
	struct stat st, other;
	bool exists = !stat(name, &st);

	*out = (struct sched_output){ .name = name };

	/* Failed writes are reported on closing. A reader that leaves ends perf by SIGPIPE. */
	signal(SIGXFSZ, SIG_IGN);

	if (!strcmp(name, "-")) {
		out->name = "standard output";
		out->file = stdout;
		return 0;
	}

	/* A recorder at the other end of the pipe may have written it by now. */
	if (sched_output__check(name))
		return -EINVAL;

	if (exists && !fstat(STDOUT_FILENO, &other) && is_same_file(&st, &other))
		out->file = stdout;
	else if (exists && !S_ISREG(st.st_mode))
		out->file = fopen(name, "w");
	else
		out->file = open_temp(out, exists ? &st : NULL);

	return out->file ? 0 : sched_output__close(out, 0);
}

/* Keep the output if it is whole and @err is zero. Returns the first error. */
int sched_output__close(struct sched_output *out, int err)
{
	bool failed = !out->file || fflush(out->file) || ferror(out->file);

	if (out->file && out->file != stdout && fclose(out->file))
		failed = true;
	if (!failed && !err && out->temp && rename(out->temp, out->target))
		failed = true;

	if (failed && !err) {
		err = errno ? -errno : -EIO;
		if (err != -EPIPE)
			pr_err("Cannot write to %s: %m\n", out->name);
	}
	if (out->temp) {
		if (err)
			unlink(out->temp);
		on_interrupt(SIG_DFL);
	}
	zfree(&out->temp);
	zfree(&out->target);
	return err;
}

/* Returns the length of the character at @s, or 0 if it is not valid UTF-8. */
static int decode_utf8(const unsigned char *s, u32 *c)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int len = *s < 0x80 ? 1 : *s < 0xc0 ? 0 : *s < 0xe0 ? 2 : *s < 0xf0 ? 3 : 4;

	if (!len || *s > 0xf4)
		return 0;

	*c = len == 1 ? *s : *s & (0x7f >> len);
	for (int i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		*c = *c << 6 | (s[i] & 0x3f);
	}
	return *c < least[len] || *c > 0x10ffff || (*c >= 0xd800 && *c < 0xe000) ? 0 : len;
}

/* Controls, line separators, changes of direction, and what XML forbids. */
static bool is_unprintable(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

/* East Asian scripts and emoji. Unlike wcwidth(), this needs no locale. */
static bool is_wide(u32 c)
{
	return (c >= 0x2e80 && c < 0xa4d0) || (c >= 0xac00 && c < 0xd7a4) ||
	       (c >= 0xff01 && c < 0xff61) || (c >= 0x1f300 && c < 0x40000);
}

static const char *replacement(u32 c, enum sched_syntax syntax)
{
	if (syntax == SCHED_JSON)
		return c == '"' ? "\\\"" : c == '\\' ? "\\\\" : NULL;
	if (syntax == SCHED_XML)
		return c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
	return NULL;
}

/**
 * sched_fputs - print a name from a recording as mere text
 * @file: where to
 * @name: any bytes
 * @syntax: what the name is going to be part of
 * @max_width: the columns to cut it to, or -1
 *
 * Bytes that are not UTF-8 are spelt \xNN. So are control characters, except
 * in JSON, which has its own way. Returns the width as displayed.
 */
int sched_fputs(FILE *file, const char *name, enum sched_syntax syntax, int max_width)
{
	const unsigned char *s = (const unsigned char *)name;
	int width = 0;

	while (*s) {
		u32 c = 0;
		int len = decode_utf8(s, &c);
		bool hex = !len || (is_unprintable(c) && syntax != SCHED_JSON);
		int columns = hex ? 4 : 1 + is_wide(c);

		if (max_width >= 0 && width + columns > max_width)
			break;
		width += columns;

		if (hex) {
			fprintf(file, "%s\\x%02x", syntax == SCHED_JSON ? "\\" : "", *s);
			len = 1;
		} else if (is_unprintable(c)) {
			fprintf(file, "\\u%04x", c);
		} else if (replacement(c, syntax)) {
			fputs(replacement(c, syntax), file);
		} else {
			for (int i = 0; i < len; i++)
				putc_unlocked(s[i], file);
		}
		s += len;
	}
	return width;
}

void sched_rule(FILE *file, int width)
{
	while (width--)
		fputc('-', file);
	fputc('\n', file);
}

void sched_json__string(FILE *file, const char *key, const char *value)
{
	fprintf(file, ", \"%s\": \"", key);
	sched_fputs(file, value, SCHED_JSON, -1);
	fputc('"', file);
}

void sched_json__number(FILE *file, const char *key, u64 value)
{
	fprintf(file, ", \"%s\": %" PRIu64, key, value);
}

void sched_json__bool(FILE *file, const char *key, bool value)
{
	fprintf(file, ", \"%s\": %s", key, value ? "true" : "false");
}

const char *sched_duration(char buf[16], u64 ns)
{
	if (ns < NSEC_PER_USEC)
		snprintf(buf, 16, "%" PRIu64 " ns", ns);
	else if (ns < NSEC_PER_MSEC)
		snprintf(buf, 16, "%.1f us", (double)ns / NSEC_PER_USEC);
	else if (ns < NSEC_PER_SEC)
		snprintf(buf, 16, "%.2f ms", (double)ns / NSEC_PER_MSEC);
	else
		snprintf(buf, 16, "%.*f s", ns < 1000 * NSEC_PER_SEC ? 3 : 0,
			 (double)ns / NSEC_PER_SEC);
	return buf;
}
