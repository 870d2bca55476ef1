/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TINY_PROGRAM_H
#define TINY_PROGRAM_H

/* An x86-64 ELF file that has nothing but the symbols of some functions and variables. */

#define MAX_NAMES		256

/* Addresses in the file, which are also its offsets. */
#define PROGRAM_TEXT		0x1000
#define FUNCTION_SIZE		0x10
#define PROGRAM_TEXT_SIZE	(MAX_NAMES * FUNCTION_SIZE)
#define PROGRAM_BSS		(PROGRAM_TEXT + PROGRAM_TEXT_SIZE)
#define VARIABLE_SIZE		0x100

struct names {
	const char *name[MAX_NAMES];
	int nr;
};

void write_program(const char *path, const struct names *functions, const struct names *variables);

#endif /* TINY_PROGRAM_H */
