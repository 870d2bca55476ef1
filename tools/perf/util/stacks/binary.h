/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_BINARY_H
#define __PERF_STACKS_BINARY_H

#include <elfutils/libdw.h>
#include <linux/types.h>

struct dso;

/* The ELF files of a dso. They stay mapped, and hold no file descriptor. */
struct stack_binary {
	struct dso *dso;
	/* The code. NULL if it is missing, or has another build id. */
	Elf *elf;
	u16 machine;
	Dwarf_CFI *eh_frame;

	/* Opened only when asked for, as it may have to be decompressed. */
	bool dwarf_tried;
	Elf *debug_elf;
	Dwarf *dwarf;
};

/* NULL if out of memory. Like libdw, it is for one thread at a time. */
struct stack_binary *stack_binary__new(struct dso *dso);
void stack_binary__delete(struct stack_binary *binary);

/*
 * From a separate debug file or the binary itself, whichever has the section
 * .debug_@part, or NULL. The first call decides.
 */
Dwarf *stack_binary__dwarf(struct stack_binary *binary, const char *part);

/* The address that DWARF knows the file's @offset by. */
u64 stack_binary__address(const struct stack_binary *binary, u64 offset);

/* The @len bytes at @offset, or NULL. */
const u8 *stack_binary__code(const struct stack_binary *binary, u64 offset, size_t len);

#endif /* __PERF_STACKS_BINARY_H */
