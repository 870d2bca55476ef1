// SPDX-License-Identifier: GPL-2.0
/*
 * Inlined functions by address. dwarf_getscopes() searches a whole unit each
 * time, and finds none without .debug_aranges. So index the ranges of a file's
 * units, and the first time that a unit is hit, those of its inlined calls:
 *
 *   units   | a.c | b.c           |
 *                   |
 *                   v
 *   calls   | f()          | | h() |      sorted by their start; each knows
 *              | g() |                    the one that encloses it
 */
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/dso.h"
#include "util/partition-point.h"
#include "util/util.h"
#include "binary.h"
#include "inlines.h"
#include "table.h"

/* Bounds the recursion in a damaged file. */
#define MAX_DEPTH 1000

struct range {
	u64 start, end;
	Dwarf_Die die;
	int depth;
	/* The index of the range around this one, or -1. */
	int outer;
};

struct index {
	struct range *ranges;
	size_t nr, max;
};

struct stack_inlines {
	struct dso *dso;
	struct stack_binary *binary;
	/* A Dwarf or a unit's DIE -> its index, as the private words */
	struct stack_table indexes;
};

struct stack_inlines *stack_inlines__new(struct dso *dso)
{
	struct stack_inlines *inlines = zalloc(sizeof(*inlines));

	if (inlines) {
		inlines->dso = dso__get(dso);
		inlines->indexes.nr_private = DIV_ROUND_UP(sizeof(struct index), sizeof(u64));
	}
	return inlines;
}

static struct index *index_by_id(struct stack_inlines *inlines, u32 id)
{
	return stack_table__private(&inlines->indexes, stack_table__entry(&inlines->indexes, id));
}

void stack_inlines__delete(struct stack_inlines *inlines)
{
	if (!inlines)
		return;

	stack_table__for_each_id(&inlines->indexes, id)
		free(index_by_id(inlines, id)->ranges);
	stack_table__exit(&inlines->indexes);
	stack_binary__delete(inlines->binary);
	dso__put(inlines->dso);
	free(inlines);
}

/* The linker leaves the functions that it drops at address 0 or 1. */
static bool is_dropped(u64 start)
{
	return start <= 1;
}

static int add_ranges(struct index *index, Dwarf_Die *die, int depth)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t pos = 0;

	while ((pos = dwarf_ranges(die, pos, &base, &start, &end)) > 0) {
		if (is_dropped(start) || start >= end)
			continue;
		if (realloc_array_as_needed(index->ranges, index->max, index->nr, NULL))
			return -ENOMEM;
		index->ranges[index->nr++] = (struct range) { start, end, *die, depth, -1 };
	}
	return 0;
}

static int add_calls(struct index *index, Dwarf_Die *parent, int depth)
{
	Dwarf_Addr start;
	Dwarf_Die die;
	int err = 0;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return 0;

	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_inlined_subroutine:
			err = add_ranges(index, &die, depth) ?: add_calls(index, &die, depth + 1);
			break;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration) ||
			    (!dwarf_lowpc(&die, &start) && is_dropped(start)))
				break;
			fallthrough;
		/* Code can be defined in any of these. */
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
		case DW_TAG_enumeration_type:
			err = add_calls(index, &die, depth + 1);
			break;
		default:
			break;
		}
	} while (!err && !dwarf_siblingof(&die, &die));
	return err;
}

static int add_units(struct index *index, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	int err = 0;

	while (!err && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		err = die.addr ? add_ranges(index, &die, 0) : 0;
	return err;
}

static int cmp_ranges(const void *va, const void *vb)
{
	const struct range *a = va, *b = vb;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth - b->depth;
	return (a->die.addr < b->die.addr) - (a->die.addr > b->die.addr);
}

/* From range @i outwards, the first that has @addr, or -1. */
static int enclosing(const struct index *index, int i, u64 addr)
{
	while (i >= 0 && addr >= index->ranges[i].end)
		i = index->ranges[i].outer;
	return i;
}

static void sort_index(struct index *index)
{
	if (index->nr)
		qsort(index->ranges, index->nr, sizeof(*index->ranges), cmp_ranges);
	for (size_t i = 1; i < index->nr; i++)
		index->ranges[i].outer = enclosing(index, i - 1, index->ranges[i].start);
}

static int innermost(const struct index *index, u64 addr)
{
	size_t low = partition_point(i, 0, index->nr, index->ranges[i].start <= addr);

	return enclosing(index, (int)low - 1, addr);
}

/* The calls in @unit, or without one, the units of @dwarf. Holds until the next call. */
static struct index *findnew_index(struct stack_inlines *inlines, Dwarf *dwarf, Dwarf_Die *unit)
{
	const void *key = unit ? unit->addr : dwarf;
	u32 id = stack_table__add(&inlines->indexes, &key, sizeof(key), 1);
	struct index *index;
	Dwarf_Die split;
	u8 type;

	if (!id)
		return NULL;

	index = index_by_id(inlines, id);
	if (stack_table__entry(&inlines->indexes, id)->value > 1)
		return index;

	/* With -gsplit-dwarf, the unit is in a file of its own. */
	if (unit && !dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.addr)
		unit = &split;

	if (unit ? add_calls(index, unit, 0) : add_units(index, dwarf))
		return NULL;

	sort_index(index);
	return index;
}

/*
 * The deepest range at @addr that is less deep than @depth, or NULL. It need not be
 * the last to start, as one range can span two adjacent ones of its caller.
 */
static struct range *deepest(const struct index *index, int i, u64 addr, int depth)
{
	struct range *best = NULL;

	for (; i >= 0; i = enclosing(index, index->ranges[i].outer, addr)) {
		struct range *range = &index->ranges[i];

		if (range->depth < depth && (!best || range->depth > best->depth))
			best = range;
	}
	return best;
}

static const char *function_name(Dwarf_Die *die)
{
	Dwarf_Attribute attr;

	return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attr)) ?:
	       dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attr)) ?:
	       dwarf_diename(die);
}

int stack_inlines__find(struct stack_inlines *inlines, u64 offset, const char **names, int max)
{
	struct stack_binary *binary = inlines->binary ?: stack_binary__new(inlines->dso);
	struct index *index;
	struct range *call;
	int i, nr = 0;
	u64 addr;

	inlines->binary = binary;
	if (!binary)
		return -ENOMEM;
	if (!stack_binary__dwarf(binary, "info"))
		return 0;

	addr = stack_binary__address(binary, offset);
	index = findnew_index(inlines, binary->dwarf, NULL);
	if (!index)
		return -ENOMEM;

	i = innermost(index, addr);
	if (i < 0)
		return 0;

	index = findnew_index(inlines, binary->dwarf, &index->ranges[i].die);
	if (!index)
		return -ENOMEM;

	i = innermost(index, addr);
	for (call = deepest(index, i, addr, MAX_DEPTH + 1); call && nr < max;
	     call = deepest(index, i, addr, call->depth)) {
		names[nr] = function_name(&call->die);
		nr += !!names[nr];
	}
	return nr;
}
