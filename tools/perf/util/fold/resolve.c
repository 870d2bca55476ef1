// SPDX-License-Identifier: GPL-2.0
/*
 * Names what was counted. Only the files are loaded on several threads.
 *
 *   1. Collect the distinct places, and put their ids in the stacks.
 *   2. Load the symbols of just those, and give each place its frame. Places
 *      with the same symbol and inlined functions share one.
 *   3. Make a line of each leaf and its callers.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/hash.h>
#include <linux/overflow.h>
#include <linux/zalloc.h>
#include "ui/progress.h"
#include "util/addr_location.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/stacks/load.h"
#include "util/stacks/symbols.h"
#include "util/symbol.h"
#include "count.h"
#include "keys.h"
#include "line.h"
#include "resolve.h"

#define RECENT_BITS 13

struct frame {
	struct fold_spot spot;
	/* By --parent, and by --ignore-callees. */
	bool is_parent, is_root;
	/* The ids of its names, innermost first. */
	u32 nr_names;
	u32 names[];
};

/* All that a frame depends on. */
struct frame_key {
	const struct symbol *sym;
	const char *dso;
	unsigned long filtered;
	const char *inlined[STACK_MAX_INLINED];
};

/* The private word of the callers. Most of their leaves are in one function. */
struct last_leaf {
	u32 frame;
	u32 line;
};

struct resolver {
	struct fold_lines *lines;
	struct stack_symbols *symbols;
	struct machine *machine;
	/* place -> the id of its frame */
	struct stack_table places;
	/* struct frame_key -> struct frame */
	struct stack_table frames;
	struct {
		u64 place;
		u32 id;
	} recent[1 << RECENT_BITS];
};

static size_t nr_callers(const struct stack_entry *callers)
{
	return (callers->len - sizeof(struct fold_callers)) / sizeof(u64);
}

/* Replaces @place with its id. */
static inline int collect(struct resolver *res, u64 *place)
{
	typeof(*res->recent) *recent = &res->recent[hash_64(*place, RECENT_BITS)];

	if (recent->place != *place) {
		recent->place = *place;
		recent->id = stack_table__add(&res->places, place, sizeof(*place), 0);
	}
	*place = recent->id;
	return recent->id ? 0 : -ENOMEM;
}

/* These repeat less than callers do, so they are looked up in batches. */
static int collect_leaves(struct resolver *res, struct fold_leaf **leaves, int nr)
{
	struct stack_item items[STACK_BATCH];

	for (int i = 0; i < nr; i++)
		items[i] = (struct stack_item) { .key = &leaves[i]->sampled, .len = sizeof(u64) };
	if (stack_table__add_batch(&res->places, items, nr))
		return -ENOMEM;

	for (int i = 0; i < nr; i++) {
		struct fold_leaf *leaf = leaves[i];

		if (leaf->first == leaf->sampled)
			leaf->first = items[i].id;
		else if (leaf->first && collect(res, &leaf->first))
			return -ENOMEM;
		leaf->sampled = items[i].id;
	}
	return 0;
}

static int collect_places(struct resolver *res, struct fold_counter *counter)
{
	struct fold_leaf *leaves[STACK_BATCH];
	int nr_leaves = 0;

	stack_table__for_each_id(&counter->callers, id) {
		struct stack_entry *entry = stack_table__entry(&counter->callers, id);
		struct fold_callers *callers = (struct fold_callers *)entry->key;

		for (size_t i = 0, nr = nr_callers(entry); i < nr; i++) {
			if (collect(res, &callers->places[i]))
				return -ENOMEM;
		}
	}

	stack_table__for_each_id(&counter->leaves, id) {
		leaves[nr_leaves++] = (void *)stack_table__entry(&counter->leaves, id)->key;
		if (nr_leaves == STACK_BATCH && collect_leaves(res, leaves, nr_leaves))
			return -ENOMEM;
		nr_leaves %= STACK_BATCH;
	}
	return collect_leaves(res, leaves, nr_leaves);
}

static struct frame *frame__new(struct fold_lines *lines, const struct addr_location *al,
				const char * const *inlined, int nr_inlined)
{
	struct frame *frame = zalloc(struct_size(frame, names, nr_inlined + 1));
	const char *sym = al->sym ? al->sym->name : NULL;

	if (!frame || fold_lines__describe(lines, al, /*ip=*/0, &frame->spot))
		goto fail;

	for (int i = 0; i < nr_inlined; i++) {
		frame->is_parent |= fold_lines__is_parent(lines, inlined[i]);
		frame->names[i] = fold_lines__frame(lines, inlined[i], /*inlined=*/true, NULL, 0);
		if (!frame->names[i])
			goto fail;
	}

	frame->names[nr_inlined] = frame->spot.name;
	frame->nr_names = sym || !symbol_conf.hide_unresolved ? nr_inlined + 1 : 0;
	frame->is_parent |= fold_lines__is_parent(lines, sym);
	frame->is_root = have_ignore_callees && sym &&
			 !regexec(&ignore_callees_regex, sym, 0, NULL, 0);
	return frame;
fail:
	free(frame);
	return NULL;
}

/* Returns the id of the frame at @al, or 0 if out of memory. */
static u32 findnew_frame(struct resolver *res, const struct addr_location *al)
{
	struct stack_entry *entry;
	struct frame_key key;
	int nr = stack_symbols__inlined(res->symbols, al, key.inlined);
	u32 id;

	key.sym = al->sym;
	key.dso = al->map ? dso__short_name(map__dso(al->map)) : NULL;
	key.filtered = al->filtered;
	id = nr < 0 ? 0 : stack_table__add(&res->frames, &key,
					   (char *)&key.inlined[nr] - (char *)&key, 0);
	if (!id)
		return 0;

	entry = stack_table__entry(&res->frames, id);
	if (!entry->ptr)
		entry->ptr = frame__new(res->lines, al, key.inlined, nr);
	return entry->ptr ? id : 0;
}

static int name_places(struct resolver *res, struct ui_progress *progress)
{
	stack_table__for_each_id(&res->places, id) {
		struct stack_entry *entry = stack_table__entry(&res->places, id);
		struct addr_location al;

		addr_location__init(&al);
		if (!stack_symbols__resolve(res->symbols, res->machine, *(u64 *)entry->key, &al))
			entry->value = findnew_frame(res, &al);
		addr_location__exit(&al);
		if (!entry->value)
			return -ENOMEM;
		ui_progress__update(progress, 1);
	}
	return 0;
}

static u32 frame_id(const struct resolver *res, u64 place_id)
{
	return stack_table__entry(&res->places, place_id)->value;
}

static const struct frame *frame_at(const struct resolver *res, u64 place_id)
{
	return stack_table__entry(&res->frames, frame_id(res, place_id))->ptr;
}

/* Frame @i of a stack, from the leaf up. */
static const struct frame *nth_frame(const struct resolver *res, const struct fold_leaf *leaf,
				     const struct fold_callers *callers, size_t i)
{
	return frame_at(res, i ? callers->places[i - 1] : leaf->first);
}

/* Leaves lines.last at the line that @value went to, or 0. */
static int add_line(struct resolver *res, const struct fold_leaf *leaf,
		    const struct stack_entry *entry, u64 value)
{
	const struct fold_callers *callers = (const struct fold_callers *)entry->key;
	const struct fold_source task = { callers->comm, callers->tid, callers->cpu, NULL, NULL };
	const struct fold_spot *spot = &frame_at(res, leaf->sampled)->spot;
	size_t first = 0, nr = leaf->first ? 1 + nr_callers(entry) : 0;
	struct fold_lines *lines = res->lines;
	bool has_parent = false;
	int err;

	lines->lines.last = 0;
	if (fold_lines__filter(lines, spot, value))
		return 0;

	for (size_t i = 0; i < nr && (lines->has_parent || have_ignore_callees); i++) {
		const struct frame *frame = nth_frame(res, leaf, callers, i);

		/* The sample moves to this function, and its callees are forgotten. */
		if (frame->is_root) {
			first = i;
			spot = &frame->spot;
			has_parent = false;
		}
		has_parent |= frame->is_parent;
	}
	if (lines->has_parent && !has_parent) {
		lines->hidden += value;
		return 0;
	}

	err = fold_lines__start(lines, &task, spot);
	for (size_t i = first; i < nr && !err; i++) {
		const struct frame *frame = nth_frame(res, leaf, callers, i);

		for (u32 j = 0; j < frame->nr_names && !err; j++)
			err = stack_lines__push_id(&lines->lines, frame->names[j]);
	}
	return err ?: fold_lines__end(lines, spot, value);
}

static int add_lines(struct resolver *res, struct fold_counter *counter,
		     struct ui_progress *progress)
{
	struct stack_lines *lines = &res->lines->lines;

	stack_table__for_each_id(&counter->leaves, id) {
		const struct stack_entry *entry = stack_table__entry(&counter->leaves, id);
		const struct fold_leaf *leaf = (const struct fold_leaf *)entry->key;
		struct stack_entry *callers = stack_table__entry(&counter->callers, leaf->callers);
		struct last_leaf *last = stack_table__private(&counter->callers, callers);
		u32 frame = frame_id(res, leaf->sampled);
		bool plain = leaf->first && frame_id(res, leaf->first) == frame;

		if (plain && last->line && last->frame == frame)
			stack_table__entry(&lines->sums, last->line)->value += entry->value;
		else if (add_line(res, leaf, callers, entry->value))
			return -ENOMEM;
		else if (plain)
			*last = (struct last_leaf) { frame, lines->last };
		ui_progress__update(progress, 1);
	}
	res->lines->hidden += counter->hidden;
	return 0;
}

int fold__resolve(struct fold_lines *lines, struct stack_symbols *symbols,
		  struct perf_session *session, struct fold_counter **counters, size_t nr,
		  size_t nr_threads)
{
	struct machine *machine = &session->machines.host;
	struct resolver *res = zalloc(sizeof(*res));
	struct ui_progress progress;
	size_t nr_leaves = 0;
	int err = 0;

	if (!res)
		return -ENOMEM;

	res->lines = lines;
	res->symbols = symbols;
	res->machine = machine;
	for (size_t i = 0; i < nr && !err; i++) {
		err = fold_counter__flush(counters[i]) ?: collect_places(res, counters[i]);
		nr_leaves += counters[i]->leaves.nr_entries;
	}

	ui_progress__init(&progress, 2 * res->places.nr_entries, "Naming frames...");
	kernel_check__begin(&symbols->kernel, session);
	err = err ?: stack_symbols__load_only(symbols, machine, &res->places, nr_threads,
					      &progress);
	if (machine__kernel_map(machine) && dso__loaded(map__dso(machine__kernel_map(machine))))
		kernel_check__end(&symbols->kernel, session);
	err = err ?: name_places(res, &progress);

	ui_progress__init(&progress, nr_leaves, "Folding stacks...");
	for (size_t i = 0; i < nr && !err; i++)
		err = add_lines(res, counters[i], &progress);
	ui_progress__finish();

	stack_table__free(&res->frames);
	stack_table__exit(&res->places);
	free(res);
	return err;
}
