// SPDX-License-Identifier: GPL-2.0
/* Opens code and debug information, from where perf looks for symbols. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <elfutils/libdwelf.h>
#include <linux/zalloc.h>
#include "util/build-id.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/symbol.h"
#include "util/symsrc.h"
#include "util/vdso.h"
#include "binary.h"

static const enum dso_binary_type code_types[] = {
	DSO_BINARY_TYPE__BUILD_ID_CACHE,
	DSO_BINARY_TYPE__SYSTEM_PATH_DSO,
};

static const enum dso_binary_type debug_types[] = {
	DSO_BINARY_TYPE__DEBUGLINK,
	DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO,
	DSO_BINARY_TYPE__FEDORA_DEBUGINFO,
	DSO_BINARY_TYPE__UBUNTU_DEBUGINFO,
	DSO_BINARY_TYPE__BUILDID_DEBUGINFO,
	DSO_BINARY_TYPE__OPENEMBEDDED_DEBUGINFO,
	DSO_BINARY_TYPE__MIXEDUP_UBUNTU_DEBUGINFO,
	DSO_BINARY_TYPE__SYSTEM_PATH_DSO,
	DSO_BINARY_TYPE__BUILD_ID_CACHE,
};

static bool find_file(struct dso *dso, enum dso_binary_type type, char *path)
{
	char *in_chroot;

	if (dso__read_binary_type_filename(dso, type, (char *)"", path, PATH_MAX))
		return false;
	if (is_regular_file(path))
		return true;
	if (errno != ENOENT || !dso__nsinfo(dso))
		return false;

	in_chroot = dso__filename_with_chroot(dso, path);
	if (in_chroot)
		scnprintf(path, PATH_MAX, "%s", in_chroot);
	free(in_chroot);
	return is_regular_file(path);
}

/* Opens the file of that @type, if it has the dso's build id. */
static bool open_file(struct symsrc *ss, struct dso *dso, enum dso_binary_type type)
{
	bool cached = type == DSO_BINARY_TYPE__BUILD_ID_CACHE ||
		      type == DSO_BINARY_TYPE__BUILD_ID_CACHE_DEBUGINFO;
	char path[PATH_MAX];
	struct nscookie nsc;
	bool opened;

	nsinfo__mountns_enter(cached ? NULL : dso__nsinfo(dso), &nsc);
	opened = find_file(dso, type, path) && !symsrc__init(ss, dso, path, type);
	nsinfo__mountns_exit(&nsc);
	return opened;
}

/* The descriptor of @ss would read each section that is used into memory. */
static Elf *map_file(const struct symsrc *ss)
{
	return elf_begin(ss->fd, ELF_C_READ_MMAP, NULL);
}

static void close_file(struct symsrc *ss, Elf *mapped)
{
	elf_cntl(mapped, ELF_C_FDDONE);
	symsrc__destroy(ss);
}

static bool read_build_id(Elf *elf, struct build_id *bid)
{
	const void *data;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &data);

	if (size > 0)
		build_id__init(bid, data, min_t(size_t, size, BUILD_ID_SIZE));
	return size > 0;
}

/* This process has the same one if the kernel is the same, also with no build-id cache. */
static Elf *own_vdso(struct dso *dso)
{
	unsigned long addr = getauxval(AT_SYSINFO_EHDR);
	const Elf64_Ehdr *ehdr = (const void *)addr;
	struct build_id bid = {};
	Elf *elf;

	if (!ehdr || ehdr->e_ident[EI_CLASS] != ELFCLASS64 || !dso__is_vdso(dso) ||
	    !dso__has_build_id(dso))
		return NULL;

	elf = elf_memory((char *)addr, ehdr->e_shoff + ehdr->e_shnum * ehdr->e_shentsize);
	if (elf && read_build_id(elf, &bid) && dso__build_id_equal(dso, &bid))
		return elf;

	elf_end(elf);
	return NULL;
}

struct stack_binary *stack_binary__new(struct dso *dso)
{
	struct stack_binary *binary = zalloc(sizeof(*binary));
	struct build_id bid = {};
	struct symsrc ss;
	GElf_Ehdr ehdr;

	if (!binary)
		return NULL;

	binary->dso = dso__get(dso);
	binary->elf = own_vdso(dso);
	for (size_t i = 0; i < ARRAY_SIZE(code_types) && !binary->elf; i++) {
		if (!open_file(&ss, dso, code_types[i]))
			continue;

		binary->elf = map_file(&ss);
		close_file(&ss, binary->elf);
	}

	if (!gelf_getehdr(binary->elf, &ehdr))
		return binary;

	binary->machine = ehdr.e_machine;
	binary->eh_frame = dwarf_getcfi_elf(binary->elf);

	/* A debug file is found by the build id, which the recording need not have. */
	if (!dso__has_build_id(dso) && read_build_id(binary->elf, &bid))
		dso__set_build_id(dso, &bid);
	return binary;
}

void stack_binary__delete(struct stack_binary *binary)
{
	if (!binary)
		return;

	dwarf_end(binary->dwarf);
	elf_end(binary->debug_elf);
	dwarf_cfi_end(binary->eh_frame);
	elf_end(binary->elf);
	dso__put(binary->dso);
	free(binary);
}

static bool has_debug_section(struct symsrc *ss, const char *part)
{
	char plain[32], compressed[32];
	GElf_Shdr shdr;

	scnprintf(plain, sizeof(plain), ".debug_%s", part);
	scnprintf(compressed, sizeof(compressed), ".zdebug_%s", part);
	return elf_section_by_name(ss->elf, &ss->ehdr, &shdr, plain, NULL) ||
	       elf_section_by_name(ss->elf, &ss->ehdr, &shdr, compressed, NULL);
}

Dwarf *stack_binary__dwarf(struct stack_binary *binary, const char *part)
{
	struct symsrc ss;

	if (binary->dwarf_tried || !binary->elf)
		return binary->dwarf;

	binary->dwarf_tried = true;
	for (size_t i = 0; i < ARRAY_SIZE(debug_types) && !binary->dwarf; i++) {
		if (!open_file(&ss, binary->dso, debug_types[i]))
			continue;

		elf_end(binary->debug_elf);
		binary->debug_elf = has_debug_section(&ss, part) ? map_file(&ss) : NULL;
		/* While the file is open, as libdw looks for others in its directory. */
		if (binary->debug_elf)
			binary->dwarf = dwarf_begin_elf(binary->debug_elf, DWARF_C_READ, NULL);
		close_file(&ss, binary->debug_elf);
	}
	return binary->dwarf;
}

u64 stack_binary__address(const struct stack_binary *binary, u64 offset)
{
	GElf_Phdr phdr;

	for (int i = 0; gelf_getphdr(binary->elf, i, &phdr); i++) {
		if (phdr.p_type == PT_LOAD && offset - phdr.p_offset < phdr.p_filesz)
			return offset - phdr.p_offset + phdr.p_vaddr;
	}
	return offset;
}

const u8 *stack_binary__code(const struct stack_binary *binary, u64 offset, size_t len)
{
	size_t size = 0;
	const char *image = elf_rawfile(binary->elf, &size);

	return image && offset < size && len <= size - offset ? (const u8 *)image + offset : NULL;
}
