// SPDX-License-Identifier: GPL-2.0
/* Parse --pid, --tid, --comms, --cpu and --time, and say what they select. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/intlist.h"
#include "util/sched/model/recording.h"
#include "util/string2.h"
#include "util/strlist.h"
#include "util/time-utils.h"
#include "select.h"

#define INNER_PREFIX	"ns:"
#define FILE_PREFIX	"file://"
#define KERNEL_NAME_MAX	15		/* the kernel cuts longer names to this */
#define WHOLE		1000000000ULL	/* for SCHED_MOMENT_SHARE */

int sched_bad_option(const char *option, const char *value, const char *expected)
{
	pr_err("Invalid --%s '%s': expected %s.\n", option, value, expected);
	return -EINVAL;
}

/* Take a decimal number up to @limit from the start of @text. Returns it, or -1. */
static long take_number(const char **text, long limit)
{
	char *end;
	long value = strtol(*text, &end, 10);

	if (!isdigit(**text) || value > limit)
		return -1;
	*text = end;
	return value;
}

/* The same for a number such as "1.25", which is multiplied by @unit. */
static int take_scaled(const char **text, u64 unit, u64 *value)
{
	const char *s = *text;

	if (!isdigit(s[*s == '.']))
		return -EINVAL;

	for (*value = 0; isdigit(*s); s++) {
		if (*value > (INT64_MAX - 10 * unit) / 10)
			return -ERANGE;
		*value = *value * 10 + (*s - '0') * unit;
	}
	for (s += *s == '.'; isdigit(*s); s++) {
		unit /= 10;
		*value += (*s - '0') * unit;
	}
	*text = s;
	return 0;
}

int sched_parse_duration(const char *text, u64 *ns)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ns", 1 }, { "us", NSEC_PER_USEC }, { "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC }, { "", NSEC_PER_MSEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const char *s = text;

		if (!take_scaled(&s, units[i].ns, ns) && !strcmp(skip_spaces(s), units[i].name))
			return 0;
	}
	return -EINVAL;
}

static int parse_ids(const char *option, const char *text, struct intlist **list)
{
	const char *s = text;

	if (!text)
		return 0;
	*list = intlist__new(NULL);
	if (!*list)
		return -ENOMEM;

	do {
		bool inner;
		long id;

		s = skip_spaces(s);
		inner = strstarts(s, INNER_PREFIX);
		s += inner ? strlen(INNER_PREFIX) : 0;
		id = take_number(&s, INT_MAX);
		if (id < inner || (*s && *s != ','))
			return sched_bad_option(option, text,
						"numbers, or ns:NUMBER, separated by commas");
		if (intlist__add(*list, inner ? -id : id) == -ENOMEM)
			return -ENOMEM;
	} while (*s++);
	return 0;
}

static int parse_comms(struct sched_selection *sel)
{
	const char *s = sel->comms;
	char *pattern;
	int err = 0;

	if (!s)
		return 0;
	sel->patterns = strlist__new(NULL, NULL);
	sel->files = strlist__new(NULL, NULL);
	pattern = malloc(strlen(s) + 1);
	if (!sel->patterns || !sel->files || !pattern) {
		free(pattern);
		return -ENOMEM;
	}

	do {
		char *to = pattern;

		for (; *s && *s != ','; *to++ = *s++)
			s += s[0] == '\\' && s[1] == ',';
		*to = '\0';

		if (!strstarts(pattern, FILE_PREFIX))
			err = strlist__add(sel->patterns, pattern) == -ENOMEM ? -ENOMEM : 0;
		else if (strlist__load(sel->patterns, pattern + strlen(FILE_PREFIX)))
			err = sched_bad_option("comms", pattern, "a file of distinct names");
		else
			err = strlist__add(sel->files, pattern + strlen(FILE_PREFIX));
	} while (!err && *s++);

	free(pattern);
	return err;
}

/* perf_cpu_map__new() takes time in the square of a range's size, and has no limit. */
static int parse_cpus(struct sched_selection *sel)
{
	const char *s = sel->cpus;

	if (!s)
		return 0;
	sel->cpu_bits = bitmap_zalloc(SCHED_MAX_CPUS);
	if (!sel->cpu_bits)
		return -ENOMEM;

	do {
		long first = take_number(&s, SCHED_MAX_CPUS - 1), last = first;

		if (*s == '-') {
			s++;
			last = take_number(&s, SCHED_MAX_CPUS - 1);
		}
		if (first < 0 || last < first || (*s && *s != ','))
			return sched_bad_option("cpu", sel->cpus,
						"a list such as 0,2-3, of CPUs below 16384");
		for (; first <= last; first++)
			__set_bit(first, sel->cpu_bits);
	} while (*s++ && *s);
	return 0;
}

static int take_moment(const char **text, struct sched_moment *moment)
{
	char sign = **text == '+' || **text == '-' ? *(*text)++ : 0;

	if (!sign && (!**text || **text == ','))
		return 0;
	if (take_scaled(text, NSEC_PER_SEC, &moment->value))
		return -EINVAL;

	if (sign) {
		moment->kind = sign == '+' ? SCHED_MOMENT_AFTER_FIRST : SCHED_MOMENT_BEFORE_LAST;
	} else if (**text == '%') {
		(*text)++;
		moment->kind = SCHED_MOMENT_SHARE;
		moment->value /= 100;
		return moment->value > WHOLE ? -ERANGE : 0;
	} else if (moment->value) {
		moment->kind = SCHED_MOMENT_ABSOLUTE;
	}
	return 0;
}

/* The forms that perf report has: "10%", "10%/2" and "10%-20%". */
static int parse_slice(struct sched_selection *sel)
{
	struct perf_time_interval slice;

	if (perf_time__percent_parse_str(&slice, 1, sel->time, 0, WHOLE) != 1 || slice.end > WHOLE)
		return -EINVAL;

	/* That gives the last moment within the slice. */
	sel->from = (struct sched_moment){ SCHED_MOMENT_SHARE, slice.start };
	sel->to = (struct sched_moment){ SCHED_MOMENT_SHARE, slice.end + (slice.end < WHOLE) };
	return 0;
}

static int parse_time(struct sched_selection *sel)
{
	const char *s = sel->time;
	bool bad;

	if (!s)
		return 0;

	if (strchr(s, '%') && !strchr(s, ',')) {
		bad = parse_slice(sel);
	} else {
		bad = take_moment(&s, &sel->from);
		if (!bad && *s == ',') {
			s++;
			bad = take_moment(&s, &sel->to);
		}
		bad |= !!*s;
	}

	if (bad)
		return sched_bad_option("time", sel->time,
					"start,stop: each in seconds, as +SECONDS from the start, as -SECONDS from the end, or as PERCENT%");
	if (sel->from.kind == sel->to.kind &&
	    (sel->to.kind == SCHED_MOMENT_BEFORE_LAST ? sel->from.value < sel->to.value :
							sel->from.value > sel->to.value))
		return sched_bad_option("time", sel->time, "the start before the stop");
	return 0;
}

static int parse_causes(struct sched_selection *sel)
{
	char expected[256] = "any of";
	size_t used = strlen(expected);

	for (int what = 0; what < SCHED_NR_WAITS; what++)
		used += scnprintf(expected + used, sizeof(expected) - used, "%s %s",
				  what ? "," : "", sched_wait__name(what));

	sel->other_waits = sel->causes ? ~0U : 0;
	for (const char *pos = sel->causes; pos; ) {
		size_t len = strcspn(pos, ",");
		int what = 0;

		while (strncmp(pos, sched_wait__name(what), len) || sched_wait__name(what)[len]) {
			if (++what == SCHED_NR_WAITS)
				return sched_bad_option("cause", sel->causes, expected);
		}
		sel->other_waits &= ~(1U << what);
		pos = pos[len] ? pos + len + 1 : NULL;
	}
	return 0;
}

int sched_selection__parse(struct sched_selection *sel)
{
	int err = parse_ids("pid", sel->pids, &sel->pid_list) ?:
		  parse_ids("tid", sel->tids, &sel->tid_list) ?:
		  parse_comms(sel) ?: parse_cpus(sel) ?: parse_causes(sel) ?: parse_time(sel);

	if (err == -ENOMEM)
		pr_err("Not enough memory for the options.\n");
	return err;
}

void sched_selection__exit(struct sched_selection *sel)
{
	intlist__delete(sel->pid_list);
	intlist__delete(sel->tid_list);
	strlist__delete(sel->patterns);
	strlist__delete(sel->files);
	bitmap_free(sel->cpu_bits);
}

static bool has_id(struct intlist *list, int id, int inner)
{
	return !list || (id >= 0 && intlist__has_entry(list, id)) ||
	       (inner > 0 && intlist__has_entry(list, -inner));
}

static bool has_name(const struct sched_selection *sel, const char *name)
{
	bool cut = strlen(name) == KERNEL_NAME_MAX;
	struct str_node *pos;

	/* A name that looks like a list, or like a pattern, still matches itself. */
	if (!strcmp(name, sel->comms))
		return true;

	strlist__for_each_entry(pos, sel->patterns) {
		if (!strcmp(name, pos->s) || strglobmatch(name, pos->s) ||
		    (cut && strstarts(pos->s, name)))
			return true;
	}
	return false;
}

static bool had_name(const struct sched_selection *sel, const struct sched_thread *t)
{
	for (u32 i = 0; i < t->nr_old_names; i++) {
		if (has_name(sel, t->old_names[i]))
			return true;
	}
	return has_name(sel, t->comm);
}

bool sched_selection__has_thread(const struct sched_selection *sel, const struct sched_thread *t)
{
	return has_id(sel->pid_list, t->pid, t->ns_pid) &&
	       has_id(sel->tid_list, t->tid, t->ns_tid) && (!sel->patterns || had_name(sel, t));
}

static bool needs_last(const struct sched_moment *moment)
{
	return moment->kind == SCHED_MOMENT_BEFORE_LAST || moment->kind == SCHED_MOMENT_SHARE;
}

bool sched_selection__needs_last(const struct sched_selection *sel)
{
	return needs_last(&sel->from) || needs_last(&sel->to);
}

static u64 time_of(const struct sched_moment *moment, u64 first, u64 last, u64 open)
{
	u64 span = last - first;

	switch (moment->kind) {
	case SCHED_MOMENT_ABSOLUTE:
		return moment->value;
	case SCHED_MOMENT_AFTER_FIRST:
		return first + moment->value;
	case SCHED_MOMENT_BEFORE_LAST:
		return last - min(last, moment->value);
	case SCHED_MOMENT_SHARE:
		return first + span / WHOLE * moment->value + span % WHOLE * moment->value / WHOLE;
	case SCHED_MOMENT_OPEN:
	default:
		return open;
	}
}

void sched_selection__window(const struct sched_selection *sel, u64 first, u64 last,
			     u64 *start, u64 *end)
{
	*start = time_of(&sel->from, first, last, 0);
	*end = time_of(&sel->to, first, last, UINT64_MAX);
}

int sched_selection__span(const struct sched_selection *sel, u64 first, u64 last,
			  u64 *start, u64 *end)
{
	char from[32], to[32];

	sched_selection__window(sel, first, last, start, end);
	*start = max(*start, first);
	*end = min(*end, last);
	if (!sel->time || *start < *end)
		return 0;

	timestamp__scnprintf_usec(first, from, sizeof(from));
	timestamp__scnprintf_usec(last, to, sizeof(to));
	pr_err("--time selects nothing: the recording runs from %s to %s.\n", from, to);
	if (sel->to.kind == SCHED_MOMENT_ABSOLUTE && sel->to.value <= first)
		pr_err("For seconds from its start, put a '+' before each.\n");
	return -ERANGE;
}

static void hint_id(const char *option, const char *what, int inner, int id)
{
	pr_warning("Note: ids are global. For the %s that is %d in the recorder's pid namespace,\n"
		   "      use --%s ns:%d or --%s %d.\n", what, inner, option, inner, option, id);
}

static bool is_mistaken(struct intlist *list, int id, int inner)
{
	return list && inner > 0 && id > 0 && intlist__has_entry(list, inner) &&
	       !has_id(list, id, inner);
}

bool sched_selection__may_explain(const struct sched_selection *sel, const struct sched_thread *t)
{
	return (sched_selection__by_thread(sel) && sched_selection__has_thread(sel, t)) ||
	       is_mistaken(sel->pid_list, t->pid, t->ns_pid) ||
	       is_mistaken(sel->tid_list, t->tid, t->ns_tid);
}

void sched_selection__hint_ids(const struct sched_selection *sel, const struct sched_recording *rec)
{
	const struct sched_thread *t;

	if (!rec->src.pid_ns)
		return;

	sched_recording__for_each_thread(rec, t) {
		if (is_mistaken(sel->pid_list, t->pid, t->ns_pid))
			return hint_id("pid", "process", t->ns_pid, t->pid);
		if (is_mistaken(sel->tid_list, t->tid, t->ns_tid))
			return hint_id("tid", "thread", t->ns_tid, t->tid);
	}
}

void sched_selection__explain_none(const struct sched_selection *sel,
				   const struct sched_recording *rec)
{
	const struct sched_thread *t;
	bool traced = false, seen = false;

	if (!sched_selection__by_thread(sel) && !sel->cpus) {
		pr_err("The recording is too short to show anything.\n");
		return;
	}

	sched_recording__for_each_thread(rec, t) {
		if (sched_selection__has_thread(sel, t)) {
			seen = true;
			traced |= t->traced;
		}
	}

	pr_err("No thread matches the filters.\n");
	if (traced || !sched_selection__by_thread(sel))
		pr_err("No thread that would match has any time within --time and on --cpu.\n");
	else if (seen)
		pr_err("There is such a thread, but only other tasks were recorded. Record with -a.\n");
	else if (!rec->coverage.dump_seen)
		pr_err("If there was such a thread, it never ran during the recording, which has no state\n"
		       "dump to list those that slept throughout.\n");
	sched_selection__hint_ids(sel, rec);
}
