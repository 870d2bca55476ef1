/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_NAMES_WRITER_H
#define __PERF_STACKS_NAMES_WRITER_H

#include "util/strbuf.h"
#include "names-layout.h"
#include "table.h"

/**
 * struct names_writer - makes the records of names-layout.h; starts zeroed
 * @id: that of any event of the recording, as perf checks it
 * @flags: NAMES_*, for the next record
 * @records: those that are finished, for the caller to take and empty
 * @err: the first error. Calls after it do nothing.
 */
struct names_writer {
	u64 id;
	u32 flags;
	struct strbuf records;
	int err;

	/* private: */
	struct strbuf entries;
	struct stack_table files, symbols;
	u32 nr_spaces;
	u32 checksum;
	bool begun;
};

/* These return the entry's number, and write each distinct file or symbol once. */
u32 names_writer__module(struct names_writer *writer, const char *name, u64 base);
u32 names_writer__file(struct names_writer *writer, const char *key);
u32 names_writer__symbol(struct names_writer *writer, u32 file, u64 start, u64 end,
			 const char *name);
u32 names_writer__space(struct names_writer *writer, u32 pid, u64 time);

void names_writer__frame(struct names_writer *writer, u32 space, u64 addr, u32 symbol);
void names_writer__variable(struct names_writer *writer, u32 space, u64 addr, const char *name);

/* Finishes a record, if there is anything new to say. Returns @err. */
int names_writer__flush(struct names_writer *writer);
void names_writer__exit(struct names_writer *writer);

#endif /* __PERF_STACKS_NAMES_WRITER_H */
