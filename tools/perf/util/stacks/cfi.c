// SPDX-License-Identifier: GPL-2.0
/* Boils libdw's description of a frame down to a rule, once for each place. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include "util/dso.h"
#include "util/map.h"
#include "arch.h"
#include "cfi.h"
#include "places.h"

/* For all of a rule's expressions. A signal frame has about 40. */
#define MAX_OPS 128

/* Most rules are made in less time than it takes to sleep and be woken. */
#define MAX_SPINS 1000

struct cfi_rules {
	struct stack_places *places;
	struct mutex lock;
	/* dso -> struct stack_binary */
	struct stack_table binaries;
	/* place -> rule */
	struct stack_table by_place;
	/* A draft's bytes -> rule. Most places have one of a few hundred. */
	struct stack_table distinct;
};

/* A rule being made, in which .ops is unset, and the expressions are in a row. */
struct draft {
	struct cfi_rule *rule;
	Dwarf_Op ops[MAX_OPS];
	size_t nr_ops;
};

#define MAX_RULE_SIZE (sizeof(struct cfi_rule) + UNWIND_MAX_REGS * sizeof(struct cfi_value))

struct cfi_rules *cfi_rules__new(struct stack_places *places)
{
	struct cfi_rules *rules = zalloc(sizeof(*rules));

	if (rules) {
		rules->places = places;
		mutex_init(&rules->lock);
	}
	return rules;
}

void cfi_rules__delete(struct cfi_rules *rules)
{
	if (!rules)
		return;

	stack_table__free(&rules->distinct);
	stack_table__exit(&rules->by_place);
	stack_table__for_each_id(&rules->binaries, id)
		stack_binary__delete(stack_table__entry(&rules->binaries, id)->ptr);
	stack_table__exit(&rules->binaries);
	mutex_destroy(&rules->lock);
	free(rules);
}

static bool set_offset(struct cfi_value *value, u64 offset)
{
	value->offset = offset;
	return (u64)value->offset == offset;
}

static bool set_ops(struct draft *draft, struct cfi_value *value, const Dwarf_Op *ops, size_t nr)
{
	if (!nr || nr > MAX_OPS - draft->nr_ops)
		return false;

	for (size_t i = 0; i < nr; i++) {
		Dwarf_Op *op = &draft->ops[draft->nr_ops++];

		memset(op, 0, sizeof(*op));
		op->atom = ops[i].atom;
		op->number = ops[i].number;
		op->number2 = ops[i].atom == DW_OP_bregx ? ops[i].number2 : 0;
	}
	value->nr_ops = nr;
	return true;
}

static bool read_cfa(struct draft *draft, const struct unwind_arch *arch, Dwarf_Frame *frame)
{
	struct cfi_value *cfa = &draft->rule->cfa;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(frame, &ops, &nr))
		return false;
	if (nr != 1 || ops->atom != DW_OP_bregx)
		return set_ops(draft, cfa, ops, nr);

	cfa->reg = ops->number;
	return ops->number < arch->nr_regs && set_offset(cfa, ops->number2);
}

static bool read_register(struct draft *draft, const struct unwind_arch *arch, Dwarf_Frame *frame,
			  int reg)
{
	struct cfi_rule *rule = draft->rule;
	struct cfi_value *value = &rule->saved[rule->nr_saved];
	Dwarf_Op space[3], *ops;
	bool from_cfa;
	size_t nr;

	if (dwarf_frame_register(frame, reg, space, &ops, &nr))
		return false;

	/*
	 * Unchanged, or else undefined, which libdw also says of some that the
	 * ABI preserves. That matters only for the return address.
	 */
	if (!nr)
		return reg != rule->return_reg || (!ops && reg != arch->pc);

	/* The stack pointer is the CFA anyway. */
	from_cfa = ops[0].atom == DW_OP_call_frame_cfa;
	if (reg == arch->sp && from_cfa && nr == 2 && ops[1].atom == DW_OP_stack_value)
		return true;

	value->reg = reg;
	rule->nr_saved++;
	if (from_cfa && (nr == 1 || (nr == 2 && ops[1].atom == DW_OP_plus_uconst)))
		return set_offset(value, nr == 2 ? ops[1].number : 0);
	return set_ops(draft, value, ops, nr);
}

static enum cfi_kind read_frame(struct draft *draft, const struct unwind_arch *arch,
				Dwarf_Frame *frame)
{
	int return_reg = dwarf_frame_info(frame, NULL, NULL, &draft->rule->signal);

	if (return_reg < 0 || return_reg >= arch->nr_regs || !read_cfa(draft, arch, frame))
		return CFI_STOP;

	draft->rule->return_reg = return_reg;
	for (int reg = 0; reg < arch->nr_regs; reg++) {
		if (!read_register(draft, arch, frame, reg))
			return CFI_STOP;
	}
	return CFI_REGISTERS;
}

/* @offset is that of the trampoline, or the byte before, where a call would end. */
static bool read_signal_return(struct cfi_rule *rule, const struct unwind_arch *arch,
			       const struct stack_binary *binary, u64 offset)
{
	const u8 *code = stack_binary__code(binary, (offset + 1) & ~3ULL, UNWIND_CODE_SIZE);
	int regs = code && arch->signal_regs ? arch->signal_regs(code) : 0;

	if (!regs)
		return false;

	rule->signal = true;
	rule->cfa.reg = arch->sp;
	rule->cfa.offset = regs;
	rule->return_reg = arch->pc;
	rule->nr_saved = arch->nr_regs;
	for (int reg = 0; reg < arch->nr_regs; reg++) {
		rule->saved[reg].reg = reg;
		rule->saved[reg].offset = reg * arch->word_size;
	}
	return true;
}

static enum cfi_kind read_rule(struct draft *draft, struct stack_binary *binary, u64 offset)
{
	const struct unwind_arch *arch = binary->elf ? unwind_arch__find(binary->machine) : NULL;
	Dwarf_Frame *frame;
	enum cfi_kind kind;
	const u8 *code;
	u64 addr;

	/* The frame pointer may well be a caller's, or no pointer at all. */
	if (!arch)
		return CFI_STOP;

	draft->rule->machine = arch->machine;
	code = stack_binary__code(binary, offset + 1 - UNWIND_CODE_SIZE, UNWIND_CODE_SIZE + 1);
	draft->rule->no_call = code && !arch->follows_call(code + UNWIND_CODE_SIZE);
	if (read_signal_return(draft->rule, arch, binary, offset))
		return CFI_REGISTERS;

	addr = stack_binary__address(binary, offset);
	if (dwarf_cfi_addrframe(binary->eh_frame, addr, &frame) &&
	    dwarf_cfi_addrframe(dwarf_getcfi(stack_binary__dwarf(binary, "frame")), addr, &frame))
		return CFI_FRAME_POINTER;

	kind = read_frame(draft, arch, frame);
	free(frame);
	return kind;
}

/* Returns the rule that says the same as @draft, which has room for its expressions. */
static struct cfi_rule *intern_rule(struct cfi_rules *rules, const struct draft *draft)
{
	struct cfi_rule *rule = draft->rule;
	void *end = mempcpy(&rule->saved[rule->nr_saved], draft->ops,
			    draft->nr_ops * sizeof(*draft->ops));
	struct stack_entry *entry = stack_table__findnew(&rules->distinct, rule,
							 end - (void *)rule);
	const Dwarf_Op *ops;

	if (!entry || entry->ptr)
		return entry ? entry->ptr : NULL;

	rule = memdup(entry->key, entry->len);
	if (!rule)
		return NULL;

	entry->ptr = rule;
	ops = (const Dwarf_Op *)&rule->saved[rule->nr_saved];
	for (int i = -1; i < rule->nr_saved; i++) {
		struct cfi_value *value = i < 0 ? &rule->cfa : &rule->saved[i];

		value->ops = ops;
		ops += value->nr_ops;
	}
	return rule;
}

/* Runtimes that map their code twice, to write it and to run it, need a file for that. */
static bool is_jitted(const struct dso *dso)
{
	return is_perf_pid_map_name(dso__long_name(dso)) ||
	       strstarts(dso__long_name(dso), "/memfd:");
}

static struct stack_binary *findnew_binary(struct cfi_rules *rules, struct dso *dso)
{
	const void *key = RC_CHK_ACCESS(dso);
	struct stack_entry *entry = stack_table__findnew(&rules->binaries, &key, sizeof(key));

	if (!entry)
		return NULL;
	if (!entry->ptr)
		entry->ptr = stack_binary__new(dso);
	return entry->ptr;
}

static struct cfi_rule *make_rule(struct cfi_rules *rules, u64 place)
{
	struct stack_place where = stack_places__lookup(rules->places, place);
	char bytes[MAX_RULE_SIZE + MAX_OPS * sizeof(Dwarf_Op)] __aligned(8);
	struct stack_binary *binary;
	struct draft draft;

	draft.rule = memset(bytes, 0, MAX_RULE_SIZE);
	draft.nr_ops = 0;
	if (!where.map)
		return intern_rule(rules, &draft);

	binary = findnew_binary(rules, map__dso(where.map));
	if (!binary)
		return NULL;

	if (!binary->elf && is_jitted(binary->dso))
		draft.rule->kind = CFI_FRAME_POINTER;
	else
		draft.rule->kind = read_rule(&draft, binary, where.addr);
	return intern_rule(rules, &draft);
}

const struct cfi_rule *cfi_rules__find(struct cfi_rules *rules, u64 place)
{
	const struct cfi_rule *rule;
	struct stack_entry *entry;

	for (int spins = 0; !mutex_trylock(&rules->lock); spins++) {
		if (spins == MAX_SPINS) {
			mutex_lock(&rules->lock);
			break;
		}
	}
	entry = stack_table__findnew(&rules->by_place, &place, sizeof(place));
	if (entry && !entry->ptr)
		entry->ptr = make_rule(rules, place);
	rule = entry ? entry->ptr : NULL;
	mutex_unlock(&rules->lock);
	return rule;
}
