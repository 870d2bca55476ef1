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

/*
 * The fields of the events, in each form that they are known to be printed in.
 * Whatever follows a match is ignored, unless the pattern ends in '$'.
 *
 *   %t, %N  the thread that it is about, and its name    %O  its old name
 *   %p, %P  the current thread, and its name             %l  the process of %t
 *   %c      a CPU, and %f the one that it comes from     %g  a cgroup
 *   %s      a state, with %i iowait and %m memstall      %w  a function
 *   %k      whether a wakeup did anything                %r  the priority of %p
 *   %d      any other number                             %q  that of %t
 */
#define FORMS(...) ((const char *const []){ __VA_ARGS__, NULL })

static const char *const wakeup_forms[] = {
	"comm=%N pid=%t prio=%d target_cpu=%c",
	"comm=%N pid=%t prio=%d success=%k target_cpu=%c",
	"%N:%t [%d] CPU:%c$",
	"%N:%t [%d] success=%k CPU:%c$",
	"%N:%t [%d]<%s FIND FIELD success> CPU:%c$",	/* an old plugin's complaint */
	NULL
};

#define EVENT(event, kind, forms) { event ":", sizeof(event), SCHED_EV_##kind, forms }

static const struct event_type {
	const char *name;
	size_t len;
	enum sched_event_kind kind;
	const char *const *forms;
} types[] = {
	EVENT("sched_switch", SWITCH, FORMS(
		"prev_comm=%P prev_pid=%p prev_prio=%r prev_state=%s ==> next_comm=%N next_pid=%t next_prio=%q",
		"prev_comm=%P prev_pid=%p prev_prio=%r prev_state=%s next_comm=%N next_pid=%t next_prio=%q",
		"%P:%p [%r] %s ==> %N:%t [%q]$")),
	EVENT("sched_waking", WAKEUP, wakeup_forms),
	EVENT("sched_wakeup", WAKEUP, wakeup_forms),
	EVENT("sched_wakeup_new", WAKEUP, wakeup_forms),
	EVENT("sched_stat_runtime", RUNNING, FORMS("")),
	EVENT("sched_migrate_task", MIGRATE, FORMS(
		"comm=%N pid=%t prio=%d orig_cpu=%f dest_cpu=%c",
		"comm=%N pid=%t prio=%d load=%d orig_cpu=%f dest_cpu=%c")),
	EVENT("sched_blocked_reason", BLOCKED, FORMS("pid=%t iowait=%i caller=%w",
						     "pid=%t caller=%w io_wait=%i")),
	EVENT("sched_process_fork", FORK, FORMS(
		"comm=%P pid=%p child_comm=%N child_pid=%t",
		"parent_comm=%P parent_pid=%p child_comm=%N child_pid=%t")),
	EVENT("sched_process_exit", EXIT, FORMS("comm=%P pid=%p prio=%d$",
						"comm=%P pid=%p prio=%d group_dead=")),
	EVENT("task_newtask", FORK, FORMS("pid=%t comm=%N clone_flags=")),
	/* Some kernels do not say who is renamed. */
	EVENT("task_rename", RENAME, FORMS("pid=%t oldcomm=%O newcomm=%N oom_score_adj=",
					   "oldcomm=")),
	EVENT("sched_cfs_throttle", THROTTLE, FORMS("cpu=%c cgroup=%g")),
	EVENT("sched_cfs_unthrottle", UNTHROTTLE, FORMS("cpu=%c cgroup=%g")),
	EVENT("task_statedump", DUMP, FORMS(
		"pid=%t tgid=%l comm=%N state=%s iowait=%i cpu=%c wchan=%w cgroup=%g memstall=%m",
		"pid=%t tgid=%l comm=%N state=%s iowait=%i cpu=%c wchan=%w")),
};

struct span {
	const char *text;
	size_t len;
};

/* What a pattern matched, by the letter that follows its '%'. */
struct fields {
	size_t name_limit;
	struct span name, current, old, state, func;
	u64 number['t' - 'c' + 1];
};

#define NUMBER(fields, letter) ((fields)->number[(letter) - 'c'])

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

static bool match(const char *form, const char *s, struct fields *f);

static bool match_name(const char *form, const char *s, struct fields *f, struct span *name)
{
	for (size_t len = 0; len <= f->name_limit && s[len]; len++) {
		if (s[len] == *form && match(form, s + len, f)) {
			*name = (struct span){ s, len };
			return true;
		}
	}
	return false;
}

static bool match(const char *form, const char *s, struct fields *f)
{
	for (;;) {
		bool negative;
		char letter;

		while (*form == *s && *form && *form != '%' && *form != '$') {
			form++;
			s++;
		}
		if (*form != '%')
			return !*form || (*form == '$' && !*s);

		letter = form[1];
		form += 2;
		if (letter == 'N' || letter == 'P' || letter == 'O')
			return match_name(form, s, f, letter == 'N' ? &f->name :
						      letter == 'P' ? &f->current : &f->old);
		if (letter == 's' || letter == 'w') {
			struct span *word = letter == 's' ? &f->state : &f->func;

			*word = (struct span){ s, skip_word(s) - s };
			s += word->len;
			continue;
		}
		negative = *s == '-' && strchr("dqr", letter);
		s = parse_number(s + negative, &NUMBER(f, letter));
		if (!s)
			return false;
		if (negative)
			NUMBER(f, letter) = -NUMBER(f, letter);
	}
}

/* Returns the form that matched. */
static const char *match_any(const char *const *forms, const char *s, struct fields *f)
{
	static const size_t limits[] = { NAME_LEN, SCHED_COMM_LEN - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		for (const char *const *form = forms; *form; form++) {
			*f = (struct fields){ .name_limit = limits[i] };
			NUMBER(f, 'k') = 1;
			if (match(*form, s, f))
				return *form;
		}
	}
	return NULL;
}

static int set_name(struct sched_source *src, struct sched_name *name, struct span span)
{
	if (!span.text)
		return 0;
	sched_name__set(name, span.text, span.len);
	if (span.len <= sizeof(name->text))
		return 0;
	name->longer = sched_source__intern(src, span.text, span.len);
	return name->longer ? 0 : -ENOMEM;
}

/*
 * The bits of prev_state have moved, and a text does not say which kernel it is
 * from. Each value has had one meaning, but for two that only the kernel's own
 * threads can tell apart: they alone are parked, and they rarely exit.
 */
static char state_of_bits(u64 bits, const struct sched_name *name)
{
	if (!bits)
		return 'R';
	if (bits == 128 || bits == (1024 | 2))
		return 'I';
	if (bits & 0xf)
		return bits & 1 ? 'S' : bits & 2 ? 'D' : bits & 4 ? 'T' : 't';
	if ((bits == 64 || bits == 512) && sched_ftrace__is_kthread(name))
		return 'P';
	return bits <= 64 ? 'X' : 'p';
}

/* The plugin of libtraceevent names the bits as an old kernel did, and drops the '+'. */
static char state_of_plugin(struct span state, const struct sched_name *name)
{
	if (state.text[0] == 'W')
		return 'I';
	if (state.text[0] == 'x')
		return state_of_bits(64, name);
	return state.text[0] == 'R' ? 'p' : state.text[0];
}

static bool set_state(struct sched_sleep *sleep, struct span state, bool plugin,
		      const struct sched_name *name)
{
	char letter = state.text[0];
	u64 bits;

	if (parse_number(state.text, &bits))
		letter = state_of_bits(bits, name);
	else if (letter == 'D' && state.text[state.len - 1] == 'N')
		letter = 'I';
	else if (state.len && state.text[state.len - 1] == '+')
		letter = 'p';
	else if (plugin)
		letter = state_of_plugin(state, name);

	/* These are only modifiers, or Perfetto's guess at another kernel's bits. */
	if (letter && strchr("KWN?", letter))
		letter = 'S';
	if (!letter || !strchr("RpSDTtXxZPI", letter))
		return false;
	sleep->preempted = letter == 'p';
	sleep->state = letter == 'p' ? 'R' : letter == 'x' || letter == 'Z' ? 'X' : letter;
	return true;
}

int sched_line__function(struct sched_source *src, const char *text, const char **func)
{
	size_t len = strcspn(text, "+ \t");

	*func = NULL;
	if (!len || is_digit(*text) || strchr("<(?[", *text) ||
	    (len >= 8 && strspn(text, "0123456789abcdef") == len))
		return 0;
	*func = sched_source__intern(src, text, len);
	return *func ? 0 : -ENOMEM;
}

/* Set what is particular to the kind of event. */
static int set_details(struct sched_ftrace_entry *entry, const struct event_type *type,
		       const char *form, const struct fields *f)
{
	struct sched_event *e = &entry->event;
	int cpu = NUMBER(f, 'c');

	if (e->kind == SCHED_EV_SWITCH) {
		e->sleep.rank = sched_rank(NUMBER(f, 'r'));
		e->sleep.next_rank = sched_rank(NUMBER(f, 'q'));
		return set_state(&e->sleep, f->state, form[0] == '%', &e->current.name) ?
		       SCHED_LINE_EVENT : SCHED_LINE_GARBLED;
	}

	if (e->kind == SCHED_EV_THROTTLE || e->kind == SCHED_EV_UNTHROTTLE) {
		e->quota = (struct sched_quota){ .cgroup = NUMBER(f, 'g'), .cpu = cpu };
		return SCHED_LINE_EVENT;
	}
	if (e->kind == SCHED_EV_EXIT || e->kind == SCHED_EV_RUNNING)
		return SCHED_LINE_EVENT;
	if (!e->tid || !NUMBER(f, 'k'))
		return SCHED_LINE_FOREIGN;

	if (e->kind == SCHED_EV_WAKEUP) {
		e->wakeup.target_cpu = cpu;
		e->wakeup.new_thread = !strcmp(type->name, "sched_wakeup_new:");
		entry->completion = !strcmp(type->name, "sched_wakeup:");
	} else if (e->kind == SCHED_EV_MIGRATE) {
		e->migrate = (struct sched_migrate){ .from_cpu = NUMBER(f, 'f'), .to_cpu = cpu };
	} else if (e->kind == SCHED_EV_BLOCKED) {
		e->sleep.iowait = NUMBER(f, 'i');
	} else if (e->kind == SCHED_EV_DUMP) {
		if (!set_state(&e->dump.sleep, f->state, /*plugin=*/false, &e->name))
			return SCHED_LINE_GARBLED;
		if (NUMBER(f, 'm'))
			sched_clue__memstall(&e->dump.sleep.clue);
		e->dump.sleep.iowait = NUMBER(f, 'i');
		e->dump.cgroup = NUMBER(f, 'g');
		e->dump.pid = NUMBER(f, 'l');
		e->dump.cpu = cpu;
	}
	return SCHED_LINE_EVENT;
}

static int parse_fields(struct sched_source *src, const struct event_type *type, const char *s,
			struct sched_ftrace_entry *entry)
{
	struct sched_event *e = &entry->event;
	struct fields f;
	const char *form = match_any(type->forms, s, &f);

	if (!form || NUMBER(&f, 'c') >= SCHED_MAX_CPUS || NUMBER(&f, 'f') >= SCHED_MAX_CPUS ||
	    NUMBER(&f, 't') > SCHED_MAX_TID || NUMBER(&f, 'p') > SCHED_MAX_TID ||
	    NUMBER(&f, 'l') > SCHED_MAX_TID)
		return SCHED_LINE_GARBLED;

	e->kind = type->kind;
	e->tid = NUMBER(&f, 't');

	/* A name among the fields is of its moment. The line's may be a later one. */
	if (f.current.text) {
		struct sched_name *name = &e->current.name;

		if (e->ctx.tid != (int)NUMBER(&f, 'p'))
			e->current.pid = 0;
		e->ctx.tid = NUMBER(&f, 'p');
		entry->stale_name = name->text[0] &&
				    (f.current.len != strlen(name->text) ||
				     memcmp(name->text, f.current.text, f.current.len));
	}
	if (set_name(src, &e->current.name, f.current) || set_name(src, &e->name, f.name) ||
	    (f.func.text && sched_line__function(src, f.func.text, &entry->wchan)))
		return -ENOMEM;

	return set_details(entry, type, form, &f);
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

/* "12.345678:", "12345678us!:" or a count. Sets @time to 0 for the last. */
static const char *parse_time(const char *s, u64 *time)
{
	u64 whole, scale = NSEC_PER_SEC;

	*time = 0;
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
	}
	return *s == ':' ? s + 1 : NULL;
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
	return parse_time(s, &entry->event.ctx.time);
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
	const char *s;

	memset(entry, 0, sizeof(*entry));
	s = parse_head(line, end, entry);
	if (!s)
		return SCHED_LINE_NONE;
	if (!entry->event.ctx.time)
		return SCHED_LINE_TIMELESS;

	s = skip_blanks(s);
	for (const struct event_type *type = types; type < types + ARRAY_SIZE(types); type++) {
		if ((size_t)(end - s) >= type->len && s[type->len - 1] == ':' &&
		    !memcmp(s, type->name, type->len))
			return parse_fields(src, type, skip_blanks(s + type->len), entry);
	}
	return strstarts(s, "<stack trace") || strstarts(s, "kernel_stack:") ?
	       SCHED_LINE_STACK : SCHED_LINE_FOREIGN;
}
