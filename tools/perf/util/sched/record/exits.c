// SPDX-License-Identifier: GPL-2.0
/*
 * Find where a function is entered and left.
 *
 * A return probe replaces the return address, which kills a program that walks
 * its own stack, as Go does, and C++ when it throws. So the function's own returns
 * are probed, and those of the code that it jumps to: its cold part, and what it
 * calls last. Others call that too, but with another stack pointer. Where a jump
 * cannot be followed, the places that the function returns to are probed; and
 * if those are not known, a function of the C library is followed there.
 *
 * A breakpoint inside an instruction would corrupt the program. So nothing is
 * probed in a function unless all of it decodes, in step with its own branches.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/compat.h"
#include "util/dso.h"
#include "util/string2.h"
#include "util/symbol.h"
#include "exits.h"

#define MAX_FOLLOWED	8
#define GO_CHECK_INSNS	8

#define for_each_insn(code, sym, at, insn)						\
	for (u64 at = (sym)->start; at < (sym)->end && sched_code__decode(code, at, insn); \
	     at = (insn)->next)

struct search {
	struct sched_code *code;
	struct sched_sites *sites;
	const struct symbol *followed[MAX_FOLLOWED];
	size_t nr_followed;
	bool unsure;		/* it may leave by a jump that cannot be followed */
	const char *leaves_for;	/* it does, for this function */
	const struct symbol *last_calls[SCHED_MAX_LAST_CALLS];	/* or for these, which sleep */
	size_t nr_last_calls;
};

void sched_sites__add(struct sched_sites *sites, struct sched_site site)
{
	for (size_t i = 0; i < sites->nr; i++) {
		if (sites->list[i].offset == site.offset && sites->list[i].role == site.role)
			return;
	}
	if (sites->nr < SCHED_MAX_SITES)
		sites->list[sites->nr++] = site;
	else
		sites->full = true;
}

static void add(struct sched_sites *sites, enum sched_probe_role role, u64 offset)
{
	sched_sites__add(sites, (struct sched_site){ .role = role, .offset = offset });
}

static bool is_jump(const struct sched_insn *insn)
{
	return insn->kind == SCHED_INSN_JUMP || insn->kind == SCHED_INSN_BRANCH;
}

static bool is_within(const struct symbol *sym, u64 offset)
{
	return offset >= sym->start && offset < sym->end;
}

static bool is_go(const struct sched_code *code, const struct symbol *sym)
{
	return code->go && strchr(sym->name, '.');
}

static bool is_sound(const struct sched_code *code, const struct symbol *sym)
{
	struct sched_insn insn;
	unsigned long *starts;
	u64 end = 0;

	if (sym->start >= sym->end || sym->end > code->size)
		return false;
	starts = bitmap_zalloc(sym->end - sym->start);
	if (!starts)
		return false;

	for_each_insn(code, sym, at, &insn) {
		__set_bit(at - sym->start, starts);
		end = insn.next;
	}
	for_each_insn(code, sym, at, &insn) {
		if (is_jump(&insn) && is_within(sym, insn.target) &&
		    !test_bit(insn.target - sym->start, starts))
			end = 0;
	}
	bitmap_free(starts);
	return end == sym->end;
}

static u64 skip_all(const struct sched_code *code, u64 at, enum sched_insn_kind kind)
{
	struct sched_insn insn;

	while (sched_code__decode(code, at, &insn) && insn.kind == kind)
		at = insn.next;
	return at;
}

/* The first instruction from @at on that can be probed. */
static u64 skip(const struct sched_code *code, u64 at)
{
	return skip_all(code, at, SCHED_INSN_SKIP);
}

/* Whether a jump of @sym leads to one of its instructions up to @last. */
static bool comes_back(const struct sched_code *code, const struct symbol *sym, u64 last)
{
	struct sched_insn insn;

	for_each_insn(code, sym, at, &insn) {
		if (is_jump(&insn) && insn.target >= sym->start && insn.target <= last)
			return true;
	}
	return false;
}

/*
 * A Go function first checks its stack, with one or two branches to the same place.
 * From there it starts again, once that has grown or it has been preempted.
 */
static u64 after_stack_check(const struct sched_code *code, const struct symbol *sym)
{
	u64 after = sym->start, grow = 0;
	struct sched_insn insn;
	int nr = 0;

	for_each_insn(code, sym, at, &insn) {
		if (nr++ == GO_CHECK_INSNS)
			break;
		if (insn.kind == SCHED_INSN_BRANCH && (!grow || grow == insn.target)) {
			grow = insn.target;
			after = insn.next;
		}
	}
	return after;
}

const char *sched_sites__add_entry(struct sched_sites *sites, struct sched_code *code,
				   const struct symbol *sym, enum sched_probe_role role)
{
	u64 entry = skip(code, sym->start);

	if (!is_sound(code, sym) || entry >= sym->end)
		return "has code that cannot be decoded, so a probe might harm it";

	if (is_go(code, sym)) {
		if (role == SCHED_PROBE_BEGIN || role == SCHED_PROBE_CALL)
			role = SCHED_PROBE_GO_BEGIN;
		else if (role == SCHED_PROBE_END)
			role = SCHED_PROBE_GO_END;
		if (comes_back(code, sym, sym->start))
			entry = skip(code, after_stack_check(code, sym));
		/*
		 * On arm64, Go puts a large operand in x27 first. If it is preempted before it
		 * has used that, it goes back and does so again, and would hit a probe twice.
		 */
		if (entry == sym->start && comes_back(code, sym, entry))
			entry = sym->end;
		else
			entry = skip_all(code, entry, SCHED_INSN_SET_X27);
	} else if (comes_back(code, sym, entry)) {
		entry = sym->end;
	}
	if (entry >= sym->end)
		return "loops to its first instruction, so its calls cannot be told apart";

	add(sites, role, entry);
	return NULL;
}

static bool is_among(const char *name, const char * const *patterns)
{
	while (*patterns && !strglobmatch(name, *patterns))
		patterns++;
	return *patterns;
}

/* Nothing is lost if a span ends just before one of these. */
static bool is_brief(const char *name)
{
	static const char * const brief[] = {
		"_Zd[al]Pv*", "__stack_chk_fail@*", "free@*", "memcmp@*",
		"memcpy@*", "memmove@*", "memset@*", "strcmp@*", "strcpy@*", "strlen@*",
		"pthread_*_unlock@*", "pthread_cond_broadcast@*", "pthread_cond_signal@*",
		"sem_post@*", NULL
	};

	return is_among(name, brief);
}

/* Every process pays for a probe in the C library, which is little beside a system call. */
static bool sleeps(const char *name)
{
	static const char * const sleepers[] = {
		"*sleep@*", "close@*", "epoll_wait@*", "fdatasync@*", "fflush@*", "flock@*",
		"fsync@*", "msync@*", "poll@*", "pread*@*", "pthread_cond_*wait@*", "pwrite*@*",
		"read@*", "readv@*", "recv*@*", "select@*", "send*@*", "waitpid@*", "write@*",
		"writev@*", NULL
	};

	return is_among(name, sleepers);
}

static void follow(struct search *s, const struct sched_insn *jump, u64 at)
{
	const struct symbol *to = dso__find_symbol_nocache(s->code->dso, jump->target);
	bool always = jump->kind == SCHED_INSN_JUMP;

	for (size_t i = 0; i < s->nr_followed; i++) {
		if (is_within(s->followed[i], jump->target))
			return;
	}

	if (to && always && is_brief(to->name)) {
		add(s->sites, SCHED_PROBE_RETURN, at);
	} else if (to && !strstr(to->name, "@plt") && s->nr_followed < MAX_FOLLOWED &&
		   is_sound(s->code, to)) {
		s->followed[s->nr_followed++] = to;
	} else if (to && strstr(to->name, "@plt") && sleeps(to->name) &&
		   s->nr_last_calls < SCHED_MAX_LAST_CALLS) {
		s->unsure = true;
		s->last_calls[s->nr_last_calls++] = to;
	} else {
		s->unsure = true;
		s->leaves_for = to ? to->name : s->leaves_for;
	}
}

static void add_exits(struct search *s, const struct symbol *sym)
{
	struct sched_insn insn;

	for_each_insn(s->code, sym, at, &insn) {
		if (insn.kind == SCHED_INSN_RETURN)
			add(s->sites, SCHED_PROBE_RETURN, at);
		else if (insn.kind == SCHED_INSN_INDIRECT)
			s->unsure = true;
		else if (is_jump(&insn) && !is_within(sym, insn.target))
			follow(s, &insn, at);
	}
}

/* A search of the bytes is much quicker than decoding them. */
static bool may_call(const struct sched_code *code, const struct symbol *caller, u64 target)
{
	s32 distance;

	for (u64 at = caller->start; !code->arm64 && at + 5 <= min_t(u64, caller->end, code->size);
	     at++) {
		memcpy(&distance, code->bytes + at + 1, sizeof(distance));
		if (code->bytes[at] == 0xe8 && at + 5 + distance == target)
			return true;
	}
	return code->arm64;
}

/* Returns false, and adds none, if there is no direct call of @sym or there are too many. */
static bool add_callers(struct search *s, const struct symbol *sym)
{
	enum sched_probe_role role = s->code->arm64 ? SCHED_PROBE_RETURN : SCHED_PROBE_POPPED;
	struct sched_sites more = *s->sites;
	struct sched_insn insn;
	bool found = false;

	for (struct symbol *caller = dso__first_symbol(s->code->dso); caller && !more.full;
	     caller = dso__next_symbol(caller)) {
		if (symbol__type(caller) != STT_FUNC || !may_call(s->code, caller, sym->start))
			continue;
		for_each_insn(s->code, caller, at, &insn) {
			if (insn.kind != SCHED_INSN_CALL || insn.target != sym->start ||
			    skip(s->code, insn.next) >= caller->end || !is_sound(s->code, caller))
				continue;
			add(&more, role, skip(s->code, insn.next));
			found = true;
		}
	}
	if (found && !more.full)
		*s->sites = more;
	return found && !more.full;
}

static const char *add_go_exits(struct sched_sites *sites, const struct sched_code *code,
				const struct symbol *sym)
{
	struct sched_insn insn;

	for_each_insn(code, sym, at, &insn) {
		if (insn.kind == SCHED_INSN_RETURN)
			add(sites, SCHED_PROBE_GO_END, at);
		else if (is_jump(&insn) && !is_within(sym, insn.target))
			return "is a wrapper that jumps to another function; mark that one";
	}
	return NULL;
}

void sched_sites__add_exits(struct sched_sites *sites, struct sched_code *code,
			    const struct symbol *sym)
{
	struct search s = { .code = code, .sites = sites, .followed = { sym } };

	s.nr_followed = is_sound(code, sym);
	for (size_t i = 0; i < s.nr_followed; i++)
		add_exits(&s, s.followed[i]);
}

static const char *add_c_exits(struct sched_sites *sites, struct sched_code *code,
			       const struct symbol *sym)
{
	struct search s = { .code = code, .sites = sites, .followed = { sym }, .nr_followed = 1 };
	static char why[320];

	for (size_t i = 0; i < s.nr_followed; i++)
		add_exits(&s, s.followed[i]);
	if (!s.unsure || add_callers(&s, sym))
		return NULL;
	if (!s.leaves_for) {
		memcpy(sites->last_calls, s.last_calls, sizeof(s.last_calls));
		sites->nr_last_calls = s.nr_last_calls;
		return NULL;
	}

	snprintf(why, sizeof(why),
		 "ends by a jump to %.100s, and where that returns to is not known.\n"
		 "Mark its caller, give START,END, or build it with -fno-optimize-sibling-calls",
		 s.leaves_for);
	return why;
}

const char *sched_sites__add_calls(struct sched_sites *sites, struct sched_code *code,
				   const struct symbol *sym)
{
	struct sched_sites own = {};
	const char *why_not = sched_sites__add_entry(&own, code, sym, SCHED_PROBE_CALL) ?:
			      (is_go(code, sym) ? add_go_exits(&own, code, sym) :
						  add_c_exits(&own, code, sym));

	if (why_not)
		return why_not;
	if (own.nr == 1 && !own.nr_last_calls)
		return "has no return that can be found. Give START,END";

	for (size_t i = 0; i < own.nr; i++) {
		if (i && own.list[i].offset == own.list[0].offset)
			return "returns at once";
		sched_sites__add(sites, own.list[i]);
	}
	sites->full |= own.full || sites->nr_last_calls + own.nr_last_calls > SCHED_MAX_LAST_CALLS;
	for (size_t i = 0; i < own.nr_last_calls && !sites->full; i++)
		sites->last_calls[sites->nr_last_calls++] = own.last_calls[i];
	return NULL;
}
