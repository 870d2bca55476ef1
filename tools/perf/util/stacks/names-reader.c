// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <endian.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/zalloc.h>
#include "util/compat.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/partition-point.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/util.h"
#include "names-reader.h"

#define HEAD_SIZE offsetof(struct perf_record_names, entries)

struct names_file {
	/* Holds the symbols. */
	struct dso *dso;
	/* Nothing could tell whether what has its path here is the same file. */
	bool only_own;
};

struct process {
	struct space {
		u64 since;
		u32 number;
	} *spaces;
	size_t nr, max;
};

struct address {
	u64 addr;
	u32 space;
	u32 kind;
};

/* Reading past the end sets @bad, and gives a harmless value. */
struct cursor {
	const u8 *pos, *end;
	bool bad;
};

static u64 get_number(struct cursor *c)
{
	u64 number = 0;

	for (int shift = 0; shift < 64 && c->pos < c->end; shift += 7) {
		number |= (u64)(*c->pos & 0x7f) << shift;
		if (*c->pos++ < 0x80)
			return number;
	}
	c->bad = true;
	return 0;
}

static u32 get_index(struct cursor *c, u64 limit)
{
	u64 index = get_number(c);

	c->bad |= index >= limit;
	return index;
}

static const char *get_string(struct cursor *c)
{
	const u8 *str = c->pos, *nul = memchr(str, '\0', c->end - str);

	c->bad |= !nul;
	c->pos = nul ? nul + 1 : c->end;
	return nul ? (const char *)str : "";
}

static struct names_file *findnew_file(struct names_reader *names, const void *key, size_t len,
				       const char *name)
{
	struct stack_entry *entry = stack_table__findnew(&names->by_key, key, len);
	struct names_file *file;

	if (!entry || entry->ptr)
		return entry ? entry->ptr : NULL;

	file = zalloc(sizeof(*file));
	if (file)
		file->dso = dso__new(name);
	if (file && !file->dso)
		zfree(&file);
	if (file)
		dso__set_loaded(file->dso);
	entry->ptr = file;
	return file;
}

static int add_file(struct names_reader *names, struct cursor *c, bool kernel)
{
	const char *name = get_string(c);
	struct names_file *file;

	/* A module that is loaded again has the same name, and another place. */
	file = kernel ? findnew_file(names, &names->nr_files, sizeof(names->nr_files), name) :
			findnew_file(names, name, strlen(name), name);
	if (!file || realloc_array_as_needed(names->files, names->max_files, names->nr_files, NULL))
		return -ENOMEM;

	if (kernel)
		dso__set_kernel(file->dso, DSO_SPACE__KERNEL);
	names->files[names->nr_files++] = file;
	return 0;
}

/* Each has a map of its own, since other modules can lie between a module and its init code. */
static int map_kernel_symbol(struct names_reader *names, struct dso *dso, const struct symbol *sym)
{
	struct map *map = map__new2(sym->start, dso);
	int err;

	if (!map)
		return -ENOMEM;
	map__set_end(map, sym->end);
	map__set_mapping_type(map, MAPPING_TYPE__IDENTITY);
	err = maps__insert(machine__kernel_maps(&names->session->machines.host), map);
	map__put(map);
	return err;
}

static int add_symbol(struct names_reader *names, struct cursor *c)
{
	u32 index = get_index(c, names->nr_files);
	u64 start = get_number(c);
	u64 size = get_number(c);
	const char *name = get_string(c);
	struct names_file *file;
	struct symbol *sym;

	c->bad |= start + size < start;
	if (c->bad)
		return 0;
	if (realloc_array_as_needed(names->symbols, names->max_symbols, names->nr_symbols, NULL))
		return -ENOMEM;
	sym = symbol__new(start, size, STB_GLOBAL, STT_FUNC, name);
	if (!sym)
		return -ENOMEM;

	file = names->files[index];
	dso__insert_symbol(file->dso, sym);
	names->symbols[names->nr_symbols++] = sym;
	return dso__kernel(file->dso) ? map_kernel_symbol(names, file->dso, sym) : 0;
}

static int add_space(struct names_reader *names, struct cursor *c)
{
	u32 pid = get_number(c);
	u64 since = get_number(c);
	struct stack_entry *entry = stack_table__findnew(&names->by_pid, &pid, sizeof(pid));
	struct process *process;

	if (entry && !entry->ptr)
		entry->ptr = zalloc(sizeof(*process));
	process = entry ? entry->ptr : NULL;
	if (!process || realloc_array_as_needed(process->spaces, process->max, process->nr, NULL))
		return -ENOMEM;

	if (process->nr)
		since = max(since, process->spaces[process->nr - 1].since);
	process->spaces[process->nr++] = (struct space){ since, ++names->nr_spaces };
	return 0;
}

static int add_address(struct names_reader *names, struct cursor *c, enum names_entry kind)
{
	struct address key = { .kind = kind };
	struct stack_entry *entry;
	const char *name;

	key.space = get_index(c, names->nr_spaces) + 1;
	key.addr = get_number(c);
	if (kind == NAMES_FRAME) {
		u32 index = get_index(c, names->nr_symbols);

		if (c->bad)
			return 0;
		name = names->symbols[index]->name;
	} else {
		name = string_pool__intern(&names->variables, get_string(c));
	}

	entry = name ? stack_table__findnew(&names->by_address, &key, sizeof(key)) : NULL;
	if (!entry)
		return -ENOMEM;
	entry->ptr = (void *)name;
	return 0;
}

static int add_entry(struct names_reader *names, struct cursor *c)
{
	enum names_entry kind = *c->pos++;

	switch (kind) {
	case NAMES_MODULE:
	case NAMES_FILE:
		return add_file(names, c, kind == NAMES_MODULE);
	case NAMES_SYMBOL:
		return add_symbol(names, c);
	case NAMES_SPACE:
		return add_space(names, c);
	case NAMES_FRAME:
	case NAMES_VARIABLE:
		return add_address(names, c, kind);
	default:
		c->bad = true;
		return 0;
	}
}

static int refuse(const char *why)
{
	pr_err("The names of functions in the recording are %s.\n", why);
	return -EINVAL;
}

int names_reader__process(struct names_reader *names, const union perf_event *event)
{
	const struct perf_record_names *record = (const void *)event;
	struct cursor c = { record->entries, (const u8 *)event + event->header.size, false };
	int err = 0;

	if (event->header.size < offsetof(struct perf_record_names, id) ||
	    record->type != PERF_EVENT_UPDATE__NAMES)
		return 0;
	if (event->header.size < HEAD_SIZE)
		return refuse("damaged");
	if (le32toh(record->version) != NAMES_VERSION) {
		pr_err("The names of functions in the recording have version %u, and this perf reads %u.\n",
		       le32toh(record->version), NAMES_VERSION);
		return -EINVAL;
	}

	names->checksum = names_record__checksum(record, names->found ? names->checksum :
									NAMES_FIRST_CHECKSUM);
	if (names->checksum != le32toh(record->checksum))
		return refuse("damaged");

	names->found = true;
	names->flags = le32toh(record->flags);
	while (!err && !c.bad && c.pos < c.end && *c.pos)
		err = add_entry(names, &c);
	return c.bad ? refuse("damaged") : err;
}

/* Returns 1 if a record of names is at @offset, 0 if something else is, or -1 if it is cut. */
static int read_record(struct perf_session *session, u64 offset, struct perf_record_names *record)
{
	ssize_t len = pread(perf_data__fd(session->data), record, UINT16_MAX, offset);

	if (len < (ssize_t)offsetof(struct perf_record_names, id))
		return len ? -1 : 0;

	if (session->header.needs_swap) {
		perf_event_header__bswap(&record->header);
		record->type = bswap_64(record->type);
	}
	/* One of the two is enough to tell damaged names from another tool's appendix. */
	if (record->header.type != PERF_RECORD_EVENT_UPDATE &&
	    record->type != PERF_EVENT_UPDATE__NAMES)
		return 0;
	return record->header.size <= len ? 1 : -1;
}

int names_reader__init(struct names_reader *names, struct perf_session *session)
{
	s64 offset = perf_data__is_pipe(session->data) ? -1 : perf_session__names_offset(session);
	struct perf_record_names *record;
	int err = 0;

	names->session = session;
	if (offset < 0)
		return 0;

	record = malloc(UINT16_MAX);
	if (!record)
		return -ENOMEM;

	while (!err && !(names->flags & NAMES_LAST)) {
		int ret = read_record(session, offset, record);

		if (!ret && !names->found)
			break;
		if (ret <= 0) {
			err = refuse("cut short");
		} else if (record->type != PERF_EVENT_UPDATE__NAMES ||
			   record->header.size < HEAD_SIZE) {
			err = refuse("damaged");
		} else {
			err = names_reader__process(names, (union perf_event *)record);
			offset += record->header.size;
		}
	}
	free(record);
	return err;
}

void names_reader__exit(struct names_reader *names)
{
	stack_table__for_each_id(&names->by_key, id) {
		struct names_file *file = stack_table__entry(&names->by_key, id)->ptr;

		if (file)
			dso__put(file->dso);
		free(file);
	}
	stack_table__for_each_id(&names->by_pid, id) {
		struct process *process = stack_table__entry(&names->by_pid, id)->ptr;

		if (process)
			free(process->spaces);
		free(process);
	}
	stack_table__exit(&names->by_key);
	stack_table__exit(&names->by_pid);
	stack_table__exit(&names->by_address);
	string_pool__exit(&names->variables);
	free(names->files);
	free(names->symbols);
}

static u8 cpumode_of(const union perf_event *event)
{
	return event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

bool names_reader__replaces(const struct names_reader *names, const union perf_event *event)
{
	return (names->flags & NAMES_KERNEL) && cpumode_of(event) == PERF_RECORD_MISC_KERNEL;
}

int names_reader__mapped(struct names_reader *names, const union perf_event *event)
{
	struct names_file *file;
	struct dso *dso;
	char *key;

	if (!(names->flags & NAMES_USER) || cpumode_of(event) != PERF_RECORD_MISC_USER)
		return 0;
	key = names_file__key(&names->session->machines.host, event, &dso);
	if (!key)
		return 0;

	/* In a pipe, its symbols may be yet to come. */
	file = findnew_file(names, key, strlen(key), key);
	if (file && !RC_CHK_ACCESS(dso)->own_names) {
		RC_CHK_ACCESS(dso)->own_names = file;
		file->only_own = !dso__has_build_id(dso) && !*symbol_conf.symfs;
	}
	dso__put(dso);
	free(key);
	return file ? 0 : -ENOMEM;
}

bool map__find_own_symbol(struct map *map, u64 addr, struct symbol **sym)
{
	const struct names_file *file = RC_CHK_ACCESS(map__dso(map))->own_names;

	*sym = file ? dso__find_symbol(file->dso, addr) : NULL;
	return *sym || (file && file->only_own);
}

u32 names_reader__space(const struct names_reader *names, u32 pid, u64 time)
{
	const struct process *process = stack_table__lookup(&names->by_pid, &pid, sizeof(pid));
	size_t nr = partition_point(i, 0, process ? process->nr : 0,
				    process->spaces[i].since <= time);

	return nr ? process->spaces[nr - 1].number : 0;
}

const char *names_reader__find(const struct names_reader *names, enum names_entry kind, u32 space,
			       u64 addr)
{
	const struct address key = { addr, space, kind };

	return stack_table__lookup(&names->by_address, &key, sizeof(key));
}
