/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CODE_H
#define __PERF_SCHED_CODE_H

/* A program or library for this machine: its functions and instructions, by file offset. */

#include <stdbool.h>
#include <linux/list.h>
#include <linux/types.h>

struct symbol;

enum sched_insn_kind {
	SCHED_INSN_OTHER,
	SCHED_INSN_RETURN,
	SCHED_INSN_CALL,	/* to @target */
	SCHED_INSN_JUMP,	/* likewise */
	SCHED_INSN_BRANCH,	/* likewise, on a condition */
	SCHED_INSN_INDIRECT,	/* a jump, as through a table */
	SCHED_INSN_SKIP,	/* leaves the stack alone, and is not to be probed */
	SCHED_INSN_SET_X27,	/* to a constant or an address */
};

struct sched_insn {
	enum sched_insn_kind kind;
	u64 target;
	u64 next;
};

/**
 * struct sched_code - start with it zeroed
 * @bytes: the file
 * @size: its length
 * @dso: its symbols, also from a separate debug file, with their names mangled
 * @notes: its USDT probes, as &struct sdt_note
 * @arm64: it is not for x86-64
 * @go: Go's linker has made it
 */
struct sched_code {
	const u8 *bytes;
	size_t size;
	struct dso *dso;
	struct list_head notes;
	bool arm64;
	bool go;

	/* private: */
	struct map *map;
};

/* Explains any failure itself. Call sched_code__close() either way. */
int sched_code__open(struct sched_code *code, const char *path);
void sched_code__close(struct sched_code *code);

/* Returns false if there is no instruction at @offset. */
bool sched_code__decode(const struct sched_code *code, u64 offset, struct sched_insn *insn);

/* The function after @prev, which may be NULL, that is @name or a compiler's copy of it. */
struct symbol *sched_code__next_function(struct sched_code *code, struct symbol *prev,
					 const char *name);

#endif /* __PERF_SCHED_CODE_H */
