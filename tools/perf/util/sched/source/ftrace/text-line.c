// SPDX-License-Identifier: GPL-2.0
/*
 * One line of an ftrace buffer, as the kernel, trace-cmd or systrace prints it:
 *
 *   COMM-TID (TGID) [CPU] FLAGS SECONDS: EVENT: FIELDS
 *   COMM-TID CPUFLAGS SECONDS: EVENT: FIELDS		the latency format
 *
 * TGID and FLAGS are optional. A name is printed as it is, so it may hold what
 * looks like the text that follows it. It is too short to hold all of that, so
 * a name ends at the first place from which the rest of the line makes sense.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "text-line.h"

/* The kernel's limit, and the column that it aligns a line's name to. */
#define NAME_LEN	(SCHED_SHORT_NAME - 1)
#define NAME_COLUMN	16

#define MAX_SECONDS	(1ULL << 33)

/* The field that each letter of a form stands for, plus one. */
static const u8 field_of_letter[128] = {
	['p'] = 1 + F_CURRENT,	['P'] = 1 + F_CURRENT_COMM,	['r'] = 1 + F_CURRENT_PRIO,
	['t'] = 1 + F_TID,	['N'] = 1 + F_COMM,		['q'] = 1 + F_PRIO,
	['l'] = 1 + F_TGID,	['c'] = 1 + F_CPU,		['f'] = 1 + F_FROM_CPU,
	['s'] = 1 + F_STATE,	['i'] = 1 + F_IOWAIT,		['m'] = 1 + F_MEMSTALL,
	['g'] = 1 + F_CGROUP,	['k'] = 1 + F_SUCCESS,		['w'] = 1 + F_FUNCTION,
	['x'] = 1 + F_TEXT,
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *skip_blanks(const char *s)
{
	while (*s == ' ' || *s == '\t')
		s++;
	return s;
}

static const char *skip_word(const char *s)
{
	while (*s && *s != ' ' && *s != '\t')
		s++;
	return s;
}

/* Returns what follows the number, or NULL if there is none or it is too long. */
static const char *parse_number(const char *s, u64 *value)
{
	const char *start = s;
	u64 sum = 0;

	for (; is_digit(*s); s++)
		sum = sum * 10 + (*s - '0');
	*value = sum;
	return s == start || s - start > 19 ? NULL : s;
}

/* With the option fields, a number is printed as "0x1f (31)". Returns where the second is. */
static const char *skip_hex(const char *s)
{
	const char *end;

	if (s[0] != '0' || s[1] != 'x')
		return s;
	end = skip_word(s);
	return strstarts(end, " (") ? end + strlen(" (") : s;
}

size_t sched_line__function(const char *text)
{
	size_t len = strcspn(text, "+ \t");

	if (!len || is_digit(*text) || strchr("<(?[", *text) ||
	    (len >= 8 && strspn(text, "0123456789abcdef") == len))
		return 0;
	return len;
}

/* A name may have up to @limit bytes. */
static bool match(const char *form, const char *s, size_t limit, struct sched_fields *f)
{
	for (;;) {
		const char *start;
		u64 value = 0;
		u8 letter;

		while (*form == *s && *form && *form != '%' && *form != '$') {
			form++;
			s++;
		}
		if (*form != '%')
			return !*form || (*form == '$' && !*s);

		letter = form[1];
		form += 2;
		start = s;
		if (letter == 'N' || letter == 'P' || letter == 'O') {
			for (; s[value] != *form || !match(form, s + value, limit, f); value++) {
				if (value == limit || !s[value])
					return false;
			}
			form = "";
		} else if (letter == 'w') {
			s = skip_word(s);
			value = sched_line__function(start);
		} else if (letter == 's') {
			start = skip_hex(s);
			s = skip_word(start);
			value = s - start;
		} else if (letter == 'x') {
			value = strlen(s);
		} else {
			const char *digits = skip_hex(s);
			bool negative = *digits == '-' && strchr("dqr", letter);

			s = parse_number(digits + negative, &value);
			if (!s || (digits != start && *s++ != ')'))
				return false;
			value = negative ? -value : value;
		}
		if (field_of_letter[letter])
			sched_fields__set(f, field_of_letter[letter] - 1, value, start);
	}
}

/* Returns the form that matched. */
static const char *match_any(const char *const *forms, const char *s, struct sched_fields *f)
{
	static const size_t limits[] = { NAME_LEN, SCHED_COMM_LEN - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		for (const char *const *form = forms; *form; form++) {
			f->present = 0;
			memset(f->value, 0, sizeof(f->value));
			if (match(*form, s, limits[i], f))
				return *form;
		}
	}
	return NULL;
}

/* The plugin of libtraceevent names the bits as an old kernel did, and drops the '+'. */
static char state_of_plugin(char letter, const struct sched_fields *f)
{
	if (letter == 'x')
		return sched_ftrace__state(64, f);
	return letter == 'W' ? 'I' : letter == 'R' ? 'p' : letter;
}

static char parse_state(const struct sched_fields *f, bool plugin)
{
	const char *text = f->text[F_STATE];
	size_t len = f->value[F_STATE];
	char letter = len ? *text : 0;
	u64 bits;

	if (parse_number(text, &bits))
		letter = sched_ftrace__state(bits, f);
	else if (letter == 'D' && text[len - 1] == 'N')
		letter = 'I';
	else if (len && text[len - 1] == '+')
		letter = 'p';
	else if (plugin)
		letter = state_of_plugin(letter, f);

	/* These are only modifiers, or Perfetto's guess at another kernel's bits. */
	if (letter && strchr("KWN?", letter))
		return 'S';
	return strchr("RpSDTtXxZPI", letter) ? letter : 0;
}

static int parse_fields(struct sched_source *src, const char *s, struct sched_ftrace_entry *entry)
{
	struct sched_event *e = &entry->event;
	struct sched_name name = e->current.name;
	int tid = e->ctx.tid, ret;
	struct sched_fields f;
	const char *form = match_any(sched_tracepoints[entry->id].forms, s, &f);

	if (!form)
		return SCHED_LINE_GARBLED;
	if (sched_fields__has(&f, F_STATE))
		f.value[F_STATE] = parse_state(&f, /*plugin=*/form[0] == '%');

	ret = sched_tracepoint__decode(entry->id, src, &f, e);
	if (ret <= 0)
		return ret == -ENOMEM ? ret : ret ? SCHED_LINE_GARBLED : SCHED_LINE_FOREIGN;

	/* A name among the fields is of its moment. The line's may be a later one. */
	entry->stale_name = name.text[0] &&
			    memcmp(name.text, e->current.name.text, sizeof(name.text));
	if (e->ctx.tid != tid)
		e->current.pid = 0;
	return SCHED_LINE_EVENT;
}

static const char *parse_flags(const char *s, struct sched_ftrace_entry *entry)
{
	const char *end = skip_word(s);

	/* trace-cmd report -R has them as a number. */
	if (strstarts(s, "-0x")) {
		entry->context = sched_ftrace__context(strtoul(s + 1, NULL, 16));
		return end;
	}

	/* A wakeup disables interrupts or preemption, so a column of dots is only for show. */
	for (; s < end; s++) {
		if (*s == 'h' || *s == 'H' || *s == 'z' || *s == 'Z')
			entry->context = SCHED_FTRACE_HARDIRQ;
		else if (*s == 's')
			entry->context = SCHED_FTRACE_SOFTIRQ;
		else if (*s != '.' && !entry->context)
			entry->context = SCHED_FTRACE_TASK;
	}
	return end;
}

/* "12.345678:", "12345678us!:" or a count. */
static const char *parse_time(const char *s, struct sched_ftrace_entry *entry)
{
	u64 whole, scale = NSEC_PER_SEC, *time = &entry->event.ctx.time;

	s = parse_number(s, &whole);
	if (!s)
		return NULL;

	if (*s == '.' && whole < MAX_SECONDS) {
		*time = whole * scale;
		for (s++; is_digit(*s); s++) {
			scale /= 10;
			*time += (*s - '0') * scale;
		}
		*time = *time ?: 1;
	} else if (strstarts(s, "us") && s[2] && whole < MAX_SECONDS * USEC_PER_SEC) {
		*time = whole * NSEC_PER_USEC ?: 1;
		s += strlen("us!");
	} else {
		*time = whole ?: 1;
		entry->count = true;
	}
	if (*s != ':' || *time > INT64_MAX)
		return NULL;

	/* trace-cmd report --ts-diff adds the time since the line before. */
	s = skip_blanks(s + 1);
	return strstarts(s, "(+") ? skip_blanks(skip_word(s)) : s;
}

/* From the thread's id to the time stamp. Returns what follows, or NULL. */
static const char *parse_columns(const char *s, struct sched_ftrace_entry *entry)
{
	u64 tid, pid = 0, cpu;
	bool brackets;

	s = parse_number(s, &tid);
	if (!s || skip_blanks(s) == s)
		return NULL;
	s = skip_blanks(s);

	if (*s == '(') {
		s = skip_blanks(s + 1);
		s = *s == '-' ? s + strspn(s, "-") : parse_number(s, &pid);
		if (!s || *s != ')')
			return NULL;
		s = skip_blanks(s + 1);
	}

	brackets = *s == '[';
	s = parse_number(s + brackets, &cpu);
	if (!s || (brackets && *s++ != ']'))
		return NULL;

	entry->context = SCHED_FTRACE_UNTOLD;
	entry->count = false;
	s = skip_blanks(s);
	if (!is_digit(*s))
		s = skip_blanks(parse_flags(s, entry));
	else if (!brackets)
		return NULL;

	if (tid > SCHED_MAX_TID || pid > SCHED_MAX_TID || cpu >= SCHED_MAX_CPUS)
		return NULL;
	entry->event.ctx.tid = tid;
	entry->event.ctx.cpu = cpu;
	entry->event.current.pid = tid ? pid : 0;
	return parse_time(s, entry);
}

static const char *parse_head(const char *line, const char *end, struct sched_ftrace_entry *entry)
{
	const char *name = skip_blanks(line), *dash = NULL, *rest = NULL;

	if (end - line > NAME_COLUMN && line[NAME_COLUMN] == '-') {
		dash = line + NAME_COLUMN;
		rest = parse_columns(dash + 1, entry);
	}
	/* systrace drops the padding, and trace-cmd may put an instance's name in front. */
	for (const char *s = name; !rest && *s && s - name < 2 * SCHED_COMM_LEN; s++) {
		dash = s;
		if (*s == '-')
			rest = parse_columns(s + 1, entry);
	}

	/* "<...>" and "<123>" stand for a name that was not saved. */
	if (rest && *name != '<' && dash - name <= NAME_LEN)
		sched_name__set(&entry->event.current.name, name, dash - name);
	return rest;
}

int sched_line__parse(struct sched_source *src, const char *line, const char *end,
		      struct sched_ftrace_entry *entry)
{
	const char *s, *colon;

	memset(entry, 0, sizeof(*entry));
	s = parse_head(line, end, entry);
	if (!s)
		return SCHED_LINE_NONE;

	colon = strchr(s, ':');
	entry->id = colon ? sched_tracepoint__find(s, colon - s) : NR_TRACEPOINTS;
	if (entry->id != NR_TRACEPOINTS && sched_tracepoints[entry->id].forms)
		return parse_fields(src, skip_blanks(colon + 1), entry);
	return strstarts(s, "<stack trace") || strstarts(s, "kernel_stack:") ?
	       SCHED_LINE_STACK : SCHED_LINE_FOREIGN;
}
