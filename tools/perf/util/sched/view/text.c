// SPDX-License-Identifier: GPL-2.0
/* Print names as mere text, and times as people read them. */
#include <inttypes.h>
#include "util/utf8.h"
#include "text.h"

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
	const char *s = name;
	int width = 0;

	while (*s) {
		u32 c = 0;
		int len = utf8__decode(s, &c);
		bool hex = !len || (utf8__is_unprintable(c) && syntax != SCHED_JSON);
		int columns = hex ? 4 : 1 + is_wide(c);

		if (max_width >= 0 && width + columns > max_width)
			break;
		width += columns;

		if (hex) {
			fprintf(file, "%s\\x%02x", syntax == SCHED_JSON ? "\\" : "", (u8)*s);
			len = 1;
		} else if (utf8__is_unprintable(c)) {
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
