// SPDX-License-Identifier: GPL-2.0
/* The folded format has no quoting, so a name gives up what would break it. */
#include <errno.h>
#include <string.h>
#include <linux/ctype.h>
#include <linux/types.h>
#include "util/strbuf.h"
#include "util/utf8.h"
#include "name.h"

bool stack_name__valid_separator(const char *sep)
{
	return *sep && !strpbrk(sep, "._\n");
}

/* Readers take "worker 1 20" for "worker" with two counts, to be compared. */
static void join_trailing_number(char *name, size_t len)
{
	size_t end;

	while (len && name[len - 1] == ' ')
		len--;
	end = len;
	while (len && (isdigit(name[len - 1]) || name[len - 1] == '.'))
		len--;

	if (len && len < end && name[len - 1] == ' ' && isdigit(name[len]))
		name[len - 1] = '_';
}

int stack_name__escape(struct strbuf *out, const char *name, const char *sep, bool frame)
{
	size_t sep_len = strlen(sep), len = 0;
	char *buf;

	if (!*name)
		name = "[empty]";

	if (strbuf_setlen(out, 0) || strbuf_grow(out, strlen(name)))
		return -ENOMEM;
	buf = out->buf;

	while (*name) {
		int n = utf8__printable_len(name);

		if (*name == *sep && !strncmp(name, sep, sep_len)) {
			buf[len++] = '.';
			name += sep_len;
		} else if (!n) {
			buf[len++] = '.';
			name++;
		} else {
			while (n--)
				buf[len++] = *name++;
		}
	}

	/* Nor may a long separator be completed by the name next to it. */
	if (sep_len > 1 && isascii(buf[0]) && strchr(sep, buf[0]))
		buf[0] = '.';
	if (sep_len > 1 && isascii(buf[len - 1]) && strchr(sep, buf[len - 1]))
		buf[len - 1] = '.';

	if (frame)
		join_trailing_number(buf, len);
	return strbuf_setlen(out, len);
}
