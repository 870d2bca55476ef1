/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_UTF8_H
#define __PERF_UTF8_H

/* Names in a recording are any bytes. These tell which of them are safe to show. */

#include <stdbool.h>
#include <linux/types.h>

/* Returns the length of the character at @str, or 0 if it is not valid UTF-8. */
static inline int utf8__decode(const char *str, u32 *c)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *s = (const u8 *)str;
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
static inline bool utf8__is_unprintable(u32 c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

/* The length of the printable character at @str, or 0. */
static inline int utf8__printable_len(const char *str)
{
	u32 c = 0;
	int len = utf8__decode(str, &c);

	return utf8__is_unprintable(c) ? 0 : len;
}

/* Replace each byte that is no part of a printable character with '?'. */
static inline void utf8__mask(char *str)
{
	while (*str) {
		int len = utf8__printable_len(str);

		if (!len)
			*str = '?';
		str += len ?: 1;
	}
}

#endif /* __PERF_UTF8_H */
