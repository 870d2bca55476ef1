// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include "util/event.h"
#include "names-writer.h"

#define MAX_ENTRIES	(UINT16_MAX - 64)	/* bytes in a record */
#define MAX_STRING	(MAX_ENTRIES - 64)
#define MAX_NUMBERS	3

static void append(struct names_writer *writer, struct strbuf *buf, const void *data, size_t len)
{
	if (len && !writer->err)
		writer->err = strbuf_add(buf, data, len);
}

int names_writer__flush(struct names_writer *writer)
{
	size_t head = offsetof(struct perf_record_names, entries), len = writer->entries.len;
	size_t size = PERF_ALIGN(head + len, sizeof(u64)), at = writer->records.len;
	struct perf_record_names *record, first = {
		.header		= { .type = PERF_RECORD_EVENT_UPDATE, .size = size },
		.type		= PERF_EVENT_UPDATE__NAMES,
		.id		= writer->id,
		.version	= htole32(NAMES_VERSION),
		.flags		= htole32(writer->flags),
	};
	const u64 zeros = 0;

	if (!len && writer->begun && !(writer->flags & NAMES_LAST))
		return writer->err;

	append(writer, &writer->records, &first, head);
	append(writer, &writer->records, writer->entries.buf, len);
	append(writer, &writer->records, &zeros, size - head - len);
	if (writer->err)
		return writer->err;

	record = (void *)writer->records.buf + at;
	writer->checksum = names_record__checksum(record, writer->begun ? writer->checksum :
									  NAMES_FIRST_CHECKSUM);
	record->checksum = htole32(writer->checksum);
	writer->entries.len = 0;
	writer->begun = true;
	return 0;
}

static void add_entry(struct names_writer *writer, enum names_entry kind, const u64 *numbers,
		      int nr, const char *str)
{
	size_t len = 0, str_len = str ? strnlen(str, MAX_STRING) : 0;
	u8 head[1 + MAX_NUMBERS * 10];

	head[len++] = kind;
	for (int i = 0; i < nr; i++) {
		u64 rest = numbers[i];

		for (; rest >= 0x80; rest >>= 7)
			head[len++] = rest | 0x80;
		head[len++] = rest;
	}

	if (writer->entries.len + len + str_len >= MAX_ENTRIES)
		names_writer__flush(writer);
	append(writer, &writer->entries, head, len);
	append(writer, &writer->entries, str, str_len);
	append(writer, &writer->entries, "", !!str);
}

/* Sets @number to the place of @key in @table. Returns whether it is new there. */
static bool number_of(struct names_writer *writer, struct stack_table *table, const void *key,
		      size_t len, u32 *number)
{
	size_t nr = table->nr_entries;
	struct stack_entry *entry = stack_table__findnew(table, key, len);

	if (!entry)
		writer->err = -ENOMEM;
	else if (table->nr_entries > nr)
		entry->value = nr;
	*number = entry ? entry->value : 0;
	return table->nr_entries > nr;
}

u32 names_writer__module(struct names_writer *writer, const char *name, u64 base)
{
	u32 file;

	if (number_of(writer, &writer->files, &base, sizeof(base), &file))
		add_entry(writer, NAMES_MODULE, NULL, 0, name);
	return file;
}

u32 names_writer__file(struct names_writer *writer, const char *key)
{
	u32 file;

	if (number_of(writer, &writer->files, key, strlen(key), &file))
		add_entry(writer, NAMES_FILE, NULL, 0, key);
	return file;
}

u32 names_writer__symbol(struct names_writer *writer, u32 file, u64 start, u64 end,
			 const char *name)
{
	const u64 numbers[] = { file, start, end - start };
	u32 symbol;

	if (number_of(writer, &writer->symbols, numbers, sizeof(numbers), &symbol))
		add_entry(writer, NAMES_SYMBOL, numbers, ARRAY_SIZE(numbers), name);
	return symbol;
}

u32 names_writer__space(struct names_writer *writer, u32 pid, u64 time)
{
	const u64 numbers[] = { pid, time };

	add_entry(writer, NAMES_SPACE, numbers, ARRAY_SIZE(numbers), NULL);
	return writer->nr_spaces++;
}

void names_writer__frame(struct names_writer *writer, u32 space, u64 addr, u32 symbol)
{
	const u64 numbers[] = { space, addr, symbol };

	add_entry(writer, NAMES_FRAME, numbers, ARRAY_SIZE(numbers), NULL);
}

void names_writer__variable(struct names_writer *writer, u32 space, u64 addr, const char *name)
{
	const u64 numbers[] = { space, addr };

	add_entry(writer, NAMES_VARIABLE, numbers, ARRAY_SIZE(numbers), name);
}

void names_writer__exit(struct names_writer *writer)
{
	strbuf_release(&writer->records);
	strbuf_release(&writer->entries);
	stack_table__exit(&writer->files);
	stack_table__exit(&writer->symbols);
}
