// SPDX-License-Identifier: GPL-2.0
/* Read a binary that is to be probed. See code.h. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/compat.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/intel-pt-decoder/intel-pt-insn-decoder.h"
#include "util/map.h"
#include "util/symbol.h"
#include "code.h"

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_NONE
#endif

static bool decode_x86(const u8 *at, size_t len, u64 offset, struct sched_insn *insn)
{
	struct intel_pt_insn x86 = {};

	if (intel_pt_get_insn(at, min_t(size_t, len, INTEL_PT_INSN_BUF_SZ), /*x86_64=*/1, &x86))
		return false;
	insn->next = offset + x86.length;
	insn->target = insn->next + x86.rel;

	if (x86.op == INTEL_PT_OP_RET)
		insn->kind = SCHED_INSN_RETURN;
	else if (x86.op == INTEL_PT_OP_JMP)
		insn->kind = x86.branch == INTEL_PT_BR_INDIRECT ? SCHED_INSN_INDIRECT :
								  SCHED_INSN_JUMP;
	else if (x86.branch == INTEL_PT_BR_CONDITIONAL)
		insn->kind = SCHED_INSN_BRANCH;
	else if (x86.op == INTEL_PT_OP_CALL && x86.branch == INTEL_PT_BR_UNCONDITIONAL)
		insn->kind = SCHED_INSN_CALL;
	/*
	 * Uprobes refuse a lock or segment prefix, and may take a VEX or EVEX opcode for
	 * that of a branch. They single-step endbr64, where they could emulate a push.
	 */
	else if (memchr("\xf0\x26\x2e\x36\x3e\xc4\xc5\x62", *at, 8) ||
		 (len >= 4 && !memcmp(at, "\xf3\x0f\x1e\xfa", 4)))
		insn->kind = SCHED_INSN_SKIP;
	return x86.length > 0;
}

/* The signed field of @bits bits at @shift, which counts instructions. */
static s64 arm64_distance(u32 word, int shift, int bits)
{
	s64 field = word >> shift & ((1U << bits) - 1);

	return 4 * (field >> (bits - 1) ? field - (1LL << bits) : field);
}

static void decode_arm64(u32 word, u64 offset, struct sched_insn *insn)
{
	insn->next = offset + sizeof(word);

	if ((word & 0xfffffc1f) == 0xd65f0000 || (word & 0xfffffbff) == 0xd65f0bff) {
		insn->kind = SCHED_INSN_RETURN;			/* ret, retaa, retab */
	} else if ((word & 0xfefff000) == 0xd61f0000) {
		insn->kind = SCHED_INSN_INDIRECT;		/* br, braa, brab */
	} else if ((word & 0x7c000000) == 0x14000000) {
		insn->kind = word >> 31 ? SCHED_INSN_CALL : SCHED_INSN_JUMP;
		insn->target = offset + arm64_distance(word, 0, 26);
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		insn->kind = SCHED_INSN_BRANCH;			/* b.cond, cbz, cbnz */
		insn->target = offset + arm64_distance(word, 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) {
		insn->kind = SCHED_INSN_BRANCH;			/* tbz, tbnz */
		insn->target = offset + arm64_distance(word, 5, 14);
	} else if ((word & 0xfffff01f) == 0xd503201f) {
		insn->kind = SCHED_INSN_SKIP;			/* hints, such as bti and paciasp */
	} else if ((word & 0x1c00001f) == 0x1000001b || (word & 0x3f00001f) == 0x1800001b) {
		insn->kind = SCHED_INSN_SET_X27;		/* by an immediate, or a literal */
	}
}

bool sched_code__decode(const struct sched_code *code, u64 offset, struct sched_insn *insn)
{
	u32 word;

	*insn = (struct sched_insn){};
	if (offset > code->size - sizeof(word))
		return false;
	if (!code->arm64)
		return decode_x86(code->bytes + offset, code->size - offset, offset, insn);

	memcpy(&word, code->bytes + offset, sizeof(word));
	decode_arm64(word, offset, insn);
	return true;
}

/* The length of @symbol without such as ".isra.0", or 0 if it is only a piece of a function. */
static size_t plain_length(const char *symbol)
{
	static const char * const copies[] = { ".constprop.", ".isra.", ".llvm.", ".lto_priv." };
	size_t len = strcspn(symbol, "@");

	if (strstr(symbol, ".cold") || strstr(symbol, ".part.") || strstr(symbol, "@plt"))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		const char *suffix = strstr(symbol, copies[i]);

		if (suffix && suffix < symbol + len)
			len = suffix - symbol;
	}
	return len;
}

static bool is_called(struct sched_code *code, const char *symbol, const char *name)
{
	size_t len = plain_length(symbol), wanted = strlen(name);
	char *plain, *demangled;
	bool same;

	if (len == wanted && !strncmp(symbol, name, len))
		return true;
	if (!len || !strstarts(symbol, "_") || !strchr("ZR", symbol[1]))
		return false;

	plain = strndup(symbol, len);
	demangled = plain ? dso__demangle_sym(code->dso, /*kmodule=*/0, plain) : NULL;
	same = demangled && strstarts(demangled, name) && strchr("(", demangled[wanted]);
	free(demangled);
	free(plain);
	return same;
}

struct symbol *sched_code__next_function(struct sched_code *code, struct symbol *prev,
					 const char *name)
{
	struct symbol *sym = prev ? dso__next_symbol(prev) : dso__first_symbol(code->dso);

	while (sym && (symbol__type(sym) != STT_FUNC || !is_called(code, sym->name, name)))
		sym = dso__next_symbol(sym);
	return sym;
}

static bool read_header(struct sched_code *code)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_memory((char *)code->bytes, code->size) : NULL;
	GElf_Ehdr ehdr;
	GElf_Shdr shdr;
	bool fits = elf && gelf_getehdr(elf, &ehdr) && gelf_getclass(elf) == ELFCLASS64 &&
		    ehdr.e_machine == OWN_MACHINE &&
		    (ehdr.e_type == ET_EXEC || ehdr.e_type == ET_DYN);

	code->arm64 = fits && ehdr.e_machine == EM_AARCH64;
	code->go = fits && elf_section_by_name(elf, &ehdr, &shdr, ".go.buildinfo", NULL);
	elf_end(elf);
	return fits;
}

static int load_symbols(struct sched_code *code, const char *path)
{
	bool allow_aliases = symbol_conf.allow_aliases, demangle = symbol_conf.demangle;

	code->map = dso__new_map(path);
	if (!code->map)
		return -ENOMEM;
	code->dso = map__dso(code->map);

	/* Demangled, a function's cold part can have the name of the function. */
	symbol_conf.allow_aliases = true;
	symbol_conf.demangle = false;
	dso__load(code->dso, code->map);
	symbol_conf.allow_aliases = allow_aliases;
	symbol_conf.demangle = demangle;

	get_sdt_note_list(&code->notes, path);
	return 0;
}

int sched_code__open(struct sched_code *code, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat st;

	INIT_LIST_HEAD(&code->notes);
	if (fd < 0) {
		pr_err("Cannot open %s: %m.\n", path);
		return -ENOENT;
	}
	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		bytes = mmap(NULL, st.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes != MAP_FAILED) {
		code->bytes = bytes;
		code->size = st.st_size;
	}

	if (OWN_MACHINE == EM_NONE) {
		pr_err("This perf cannot read this machine's code, as --span must.\n");
		return -EOPNOTSUPP;
	}
	if (!code->bytes || !read_header(code)) {
		pr_err("%s is not a 64-bit program or library for this machine.\n", path);
		return -ENOEXEC;
	}
	return load_symbols(code, path);
}

void sched_code__close(struct sched_code *code)
{
	cleanup_sdt_note_list(&code->notes);
	map__put(code->map);
	if (code->bytes)
		munmap((void *)code->bytes, code->size);
}
