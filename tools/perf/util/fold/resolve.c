// SPDX-License-Identifier: GPL-2.0
/* From addresses to lines. One thread only: symbols are not thread-safe. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/hist.h"
#include "util/map.h"
#include "util/map-tree.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/util.h"
#include "internal.h"
#include "name.h"

/* What an address resolved to. These form a cache, in sets of two. */
struct fold_frame {
	/* The address, and the map tree, map or dso that it is relative to. */
	const void *base;
	u64 addr;
	u32 name;
	u8 cpumode;
	bool resolved;
	/* A sample taken here is left out by the dso or symbol filters. */
	bool filtered;
	/* The names of the dso and sym keys, if those are in use. */
	u32 dso, sym;
};

#define FRAME_CACHE_BITS 17

int fold__init_resolver(struct fold *fold)
{
	fold->frames = calloc(2 << FRAME_CACHE_BITS, sizeof(*fold->frames));
	fold->stack = malloc(FOLD_STACK_MAX_SIZE);
	fold->unwind_depth = sysctl__max_stack();
	if (!fold->frames || !fold->stack)
		return -ENOMEM;

	return strbuf_init(&fold->text, 0) ?: strbuf_init(&fold->escaped, 0);
}

void fold__exit_resolver(struct fold *fold)
{
	free(fold->frames);
	free(fold->stack);
	free(fold->line);
	strbuf_release(&fold->text);
	strbuf_release(&fold->escaped);
}

/* Like all functions here that return a name, returns 0 if out of memory. */
static u32 intern(struct fold *fold, const char *name, bool frame)
{
	if (fold_name__escape(&fold->escaped, name, fold__separator(), frame))
		return 0;

	return fold_table__add(&fold->names, fold->escaped.buf, fold->escaped.len, 0);
}

static u32 key_name(struct fold *fold, enum fold_key key, const struct fold_place *place)
{
	if (fold_key__text(key, place, &fold->text))
		return 0;

	return intern(fold, fold->text.buf, /*frame=*/false);
}

static u32 frame_name(struct fold *fold, const struct symbol *sym, const char *srcline, u64 ip)
{
	struct strbuf *text = &fold->text;
	int err;

	if (callchain_param.key == CCKEY_FUNCTION && !(sym && sym->inlined))
		return intern(fold, sym ? sym->name : FOLD_UNKNOWN, /*frame=*/true);

	if (callchain_param.key == CCKEY_FUNCTION)
		srcline = NULL;

	if (strbuf_setlen(text, 0))
		return 0;
	if (sym) {
		err = strbuf_addf(text, "%s%s%s%s", sym->name, srcline ? " " : "", srcline ?: "",
				  sym->inlined ? " (inlined)" : "");
	} else {
		err = strbuf_addf(text, "%#" PRIx64, ip);
	}
	return err ? 0 : intern(fold, text->buf, /*frame=*/true);
}

/* Fills in all but the key of @frame. */
static int describe(struct fold *fold, const struct addr_location *al, u64 ip,
		    struct fold_frame *frame)
{
	const char *filter = fold->opts->symbol_filter;
	const struct fold_place place = {
		.dso = al->map ? dso__short_name(map__dso(al->map)) : NULL,
		.sym = al->sym ? al->sym->name : NULL,
	};

	if (al->map)
		dso__set_hit(map__dso(al->map));

	frame->resolved = al->sym;
	frame->filtered = al->filtered || (filter && !(place.sym && strstr(place.sym, filter)));
	frame->dso = fold__has_key(FOLD_KEY_DSO) ? key_name(fold, FOLD_KEY_DSO, &place) : 0;
	frame->sym = fold__has_key(FOLD_KEY_SYM) ? key_name(fold, FOLD_KEY_SYM, &place) : 0;
	frame->name = frame_name(fold, al->sym, NULL, ip);
	return frame->name ? 0 : -ENOMEM;
}

static int resolve_frame(struct fold *fold, const struct maps_view *view, u64 ip,
			 struct fold_frame *frame)
{
	struct machine *machine = &fold->session->machines.host;
	struct addr_location al;
	int err;

	/* This moves kernel maps, and may be where modules get their symbols. */
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL && machine__kernel_map(machine))
		map__load(machine__kernel_map(machine));

	addr_location__init(&al);
	if (frame->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    frame->cpumode == PERF_RECORD_MISC_GUEST_USER)
		al.filtered = 1 << HIST_FILTER__GUEST;
	else
		al.map = machine__find_map_in_view(machine, view, frame->cpumode, ip);

	if (al.map) {
		map__load(al.map);
		al.addr = map__map_ip(al.map, ip);
	}
	addr_location__resolve_symbol(&al);
	err = describe(fold, &al, ip, frame);
	addr_location__exit(&al);
	return err;
}

/* Fills in the address of @key, and returns its set in the cache. */
static inline struct fold_frame *find_set(struct fold *fold, const struct maps_view *view,
					  u8 cpumode, u64 ip, struct fold_frame *key)
{
	*key = (struct fold_frame) { .base = view->kernel, .addr = ip, .cpumode = cpumode };

	if (cpumode == PERF_RECORD_MISC_USER) {
		struct map *map = map_tree__find(view->user, ip);

		/* Processes share a library's frames, unless filtered by their addresses. */
		key->base = map && !symbol_conf.sym_list ? (void *)map__dso(map) : map;
		key->addr = map ? map__map_ip(map, ip) : 0;
	}
	return &fold->frames[2 * hash_64(key->addr ^ (u64)(uintptr_t)key->base << 16,
					 FRAME_CACHE_BITS)];
}

/* The result holds until the next call. */
static inline const struct fold_frame *find_frame(struct fold *fold, const struct maps_view *view,
						  u8 cpumode, u64 ip)
{
	struct fold_frame key, *set = find_set(fold, view, cpumode, ip, &key);

	for (struct fold_frame *frame = set; frame < set + 2; frame++) {
		if (frame->addr == key.addr && frame->base == key.base &&
		    frame->cpumode == cpumode && frame->name)
			return frame;
	}

	set[1] = set[0];
	set[0] = key;
	return resolve_frame(fold, view, ip, set) ? NULL : set;
}

void fold__prefetch_frame(struct fold *fold, const struct maps_view *view, u8 cpumode, u64 ip)
{
	struct fold_frame key;

	fold_prefetch(find_set(fold, view, cpumode, ip, &key), 2 * sizeof(key));
}

static inline int push(struct fold *fold, u32 name)
{
	if (!name || realloc_array_as_needed(fold->line, fold->line_max, fold->line_len, NULL))
		return -ENOMEM;

	fold->line[fold->line_len++] = name;
	return 0;
}

/* True if the sample at @leaf gets no line. */
static bool filter_leaf(struct fold *fold, const struct fold_frame *leaf, u64 value)
{
	if (symbol_conf.hide_unresolved && !leaf->resolved)
		return true;

	if (leaf->filtered)
		fold->hidden += value;
	return leaf->filtered;
}

static int start_line(struct fold *fold, const struct fold_place *task,
		      const struct fold_frame *leaf)
{
	int err = 0;

	fold->line_len = 0;
	for (int i = 0; i < fold_keys.nr && !err; i++) {
		enum fold_key key = fold_keys.key[i];

		if (key == FOLD_KEY_DSO)
			err = push(fold, leaf->dso);
		else if (key == FOLD_KEY_SYM)
			err = push(fold, leaf->sym);
		else
			err = push(fold, key_name(fold, key, task));
	}
	return err;
}

static int end_line(struct fold *fold, const struct fold_frame *leaf, u64 value)
{
	/* Without a chain, there is still the place of the sample itself. */
	if (fold->line_len == (size_t)fold_keys.nr && push(fold, leaf->name))
		return -ENOMEM;

	fold->last_line = fold_table__add(&fold->lines, fold->line,
					  fold->line_len * sizeof(*fold->line), value);
	return fold->last_line ? 0 : -ENOMEM;
}

/* Reads a chain as thread__resolve_callchain() does, but in the stack's maps. */
static int push_raw_chain(struct fold *fold, const struct fold_stack *stack)
{
	unsigned int frames_left = fold->opts->max_stack;
	u8 cpumode = PERF_RECORD_MISC_USER;

	for (u32 i = 0; i < stack->nr && frames_left; i++) {
		const struct fold_frame *frame;
		u64 ip = stack->ips[i];

		if (ip < PERF_CONTEXT_MAX) {
			frames_left--;
			frame = find_frame(fold, &stack->maps, cpumode, ip);
			if (!frame)
				return -ENOMEM;
			if (symbol_conf.hide_unresolved && !frame->resolved)
				continue;
			if (push(fold, frame->name))
				return -ENOMEM;
		} else if (ip == PERF_CONTEXT_USER) {
			cpumode = PERF_RECORD_MISC_USER;
		} else if (ip == PERF_CONTEXT_KERNEL) {
			cpumode = PERF_RECORD_MISC_KERNEL;
		} else if (ip == PERF_CONTEXT_HV) {
			cpumode = PERF_RECORD_MISC_HYPERVISOR;
		} else {
			/* Corrupt, so none of it can be trusted. */
			fold->line_len = fold_keys.nr;
			break;
		}
	}
	return 0;
}

int fold__add_stack(struct fold *fold, const struct fold_stack *stack, u64 value)
{
	const struct fold_frame *frame = find_frame(fold, &stack->maps, stack->cpumode, stack->ip);
	const struct fold_place task = {
		.comm = stack->comm,
		.tid = stack->tid,
		.cpu = stack->cpu,
	};
	struct fold_frame leaf;

	if (!frame)
		return -ENOMEM;

	leaf = *frame;
	fold->last_line = 0;
	if (filter_leaf(fold, &leaf, value))
		return 0;

	return start_line(fold, &task, &leaf) ?: push_raw_chain(fold, stack) ?:
	       end_line(fold, &leaf, value);
}

/*
 * A shortcut for a sample at @ip, if @line is that of a sample whose @stack
 * differed only in that address. False if the line would not be the same.
 */
bool fold__add_to_line(struct fold *fold, u32 line, const struct fold_stack *stack, u64 ip,
		       u64 value)
{
	const struct fold_frame *leaf = find_frame(fold, &stack->maps, stack->cpumode, ip);
	struct fold_entry *entry = fold_table__entry(&fold->lines, line);
	const u32 *names = (u32 *)entry->key;

	if (!leaf || leaf->filtered || (symbol_conf.hide_unresolved && !leaf->resolved) ||
	    names[fold_keys.nr] != leaf->name)
		return false;

	for (int i = 0; i < fold_keys.nr; i++) {
		if ((fold_keys.key[i] == FOLD_KEY_DSO && names[i] != leaf->dso) ||
		    (fold_keys.key[i] == FOLD_KEY_SYM && names[i] != leaf->sym))
			return false;
	}
	entry->value += value;
	return true;
}

static bool has_parent(struct fold *fold, struct callchain_cursor *cursor)
{
	struct callchain_cursor_node *node;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		if (node->ms.sym && !regexec(&fold->parent, node->ms.sym->name, 0, NULL, 0))
			return true;
	}
	return false;
}

static int push_cursor(struct fold *fold, struct callchain_cursor *cursor)
{
	struct callchain_cursor_node *node;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		if (push(fold, frame_name(fold, node->ms.sym, node->srcline, node->ip)))
			return -ENOMEM;
	}
	return 0;
}

int fold__add_sample(struct fold *fold, struct perf_sample *sample, struct addr_location *al)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	int max_stack = fold->opts->max_stack;
	u64 value = fold__value(fold, sample);
	const struct fold_place task = {
		.comm = thread__comm_str(al->thread),
		.tid = thread__tid(al->thread),
		.cpu = sample->cpu,
	};
	struct symbol *parent = NULL;
	struct fold_frame leaf;
	int err;

	if (!cursor || describe(fold, al, sample->ip, &leaf))
		return -ENOMEM;
	if (filter_leaf(fold, &leaf, value))
		return 0;

	if (fold->opts->stitch_lbr)
		thread__set_lbr_stitch_enable(al->thread, true);

	callchain_cursor_reset(cursor);
	if (max_stack && sample->callchain) {
		/* All that was recorded, and as much unwinding as perf script does. */
		if (max_stack < 0)
			max_stack = max_t(int, sample->callchain->nr, fold->unwind_depth);

		err = thread__resolve_callchain(al->thread, cursor, fold->evsel, sample, &parent,
						al, max_stack);
		/* A chain that cannot be unwound to its end still counts. */
		if (err == -ENOMEM)
			return err;
	}

	if (symbol_conf.exclude_other && !has_parent(fold, cursor)) {
		fold->hidden += value;
		return 0;
	}

	/* --ignore-callees may have moved the sample to one of its callers. */
	if (have_ignore_callees && describe(fold, al, sample->ip, &leaf))
		return -ENOMEM;

	return start_line(fold, &task, &leaf) ?: push_cursor(fold, cursor) ?:
	       end_line(fold, &leaf, value);
}
