// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include "perf-file.h"
#include "tiny-program.h"

enum { TEXT = 1, BSS, SYMTAB, STRTAB, NR_SECTIONS };

static u32 add_name(struct buffer *strings, const char *name)
{
	u32 offset = strings->len;

	add(strings, name, strlen(name) + 1);
	return offset;
}

static void add_symbols(struct buffer *symbols, struct buffer *strings, const struct names *names,
			int section)
{
	u64 size = section == TEXT ? FUNCTION_SIZE : VARIABLE_SIZE;

	for (int i = 0; i < names->nr; i++) {
		ADD(symbols, Elf64_Sym, {
			.st_name = add_name(strings, names->name[i]),
			.st_info = ELF64_ST_INFO(STB_GLOBAL,
						 section == TEXT ? STT_FUNC : STT_OBJECT),
			.st_shndx = section,
			.st_value = (section == TEXT ? PROGRAM_TEXT : PROGRAM_BSS) + i * size,
			.st_size = size,
		});
	}
}

void write_program(const char *path, const struct names *functions, const struct names *variables)
{
	const u64 bss_size = MAX_NAMES * VARIABLE_SIZE;
	struct buffer b = {}, symbols = {}, strings = {};
	u32 names[NR_SECTIONS];
	FILE *out = fopen(path, "w");

	add_zeros(&symbols, sizeof(Elf64_Sym));
	add_name(&strings, "");
	names[TEXT] = add_name(&strings, ".text");
	names[BSS] = add_name(&strings, ".bss");
	names[SYMTAB] = add_name(&strings, ".symtab");
	names[STRTAB] = add_name(&strings, ".strtab");
	add_symbols(&symbols, &strings, functions, TEXT);
	add_symbols(&symbols, &strings, variables, BSS);

	ADD(&b, Elf64_Ehdr, {
		.e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN, .e_machine = EM_X86_64, .e_version = EV_CURRENT,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phoff = sizeof(Elf64_Ehdr), .e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 2,
		.e_shoff = PROGRAM_TEXT / 2, .e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = NR_SECTIONS, .e_shstrndx = STRTAB,
	});
	ADD(&b, Elf64_Phdr,
	    { PT_LOAD, PF_R | PF_X, PROGRAM_TEXT, PROGRAM_TEXT, PROGRAM_TEXT,
	      PROGRAM_TEXT_SIZE, PROGRAM_TEXT_SIZE, 0x1000 },
	    { PT_LOAD, PF_R | PF_W, PROGRAM_BSS, PROGRAM_BSS, PROGRAM_BSS, 0, bss_size, 0x1000 });

	add_zeros(&b, PROGRAM_TEXT / 2 - b.len);
	ADD(&b, Elf64_Shdr, {},
	    { names[TEXT], SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, PROGRAM_TEXT, PROGRAM_TEXT,
	      PROGRAM_TEXT_SIZE, 0, 0, 16, 0 },
	    { names[BSS], SHT_NOBITS, SHF_ALLOC | SHF_WRITE, PROGRAM_BSS, PROGRAM_BSS,
	      bss_size, 0, 0, 16, 0 },
	    { names[SYMTAB], SHT_SYMTAB, 0, 0, PROGRAM_BSS,
	      symbols.len, STRTAB, 1, 8, sizeof(Elf64_Sym) },
	    { names[STRTAB], SHT_STRTAB, 0, 0, PROGRAM_BSS + symbols.len,
	      strings.len, 0, 0, 1, 0 });

	add_zeros(&b, PROGRAM_BSS - b.len);
	add(&b, symbols.data, symbols.len);
	add(&b, strings.data, strings.len);
	if (!out || !fwrite(b.data, b.len, 1, out) || fclose(out))
		err(1, "%s", path);

	free(b.data);
	free(symbols.data);
	free(strings.data);
}
