/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FOLD_TABLE_H
#define __PERF_FOLD_TABLE_H

#include <stddef.h>
#include <linux/kernel.h>
#include <linux/types.h>

/*
 * A sum for each distinct string of bytes. It is searched once a sample, so
 * unlike a hashmap it allocates nothing for an entry and follows one pointer:
 *
 *   slots   |  -  | hash,id |  -  | hash,id |  -  |     open addressing
 *                      |               |
 *               .------|---------------'
 *               v      v
 *   words   | entry | entry | ...                       in order of arrival
 *
 * An entry's id is its place in the words. It never changes and is never 0,
 * while the entry's address holds only until the next one is added.
 */
struct fold_entry {
	u64 value;
	u64 len;
	/* Followed by at least one zero byte. */
	char key[];
};

/* Starts zeroed. */
struct fold_table {
	/* Words of the user's own that follow each entry, zero at first. */
	size_t nr_private;
	struct fold_slot *slots;
	size_t nr_slots, nr_entries;
	u64 *words;
	size_t nr_words, max_words;
};

/* Adds @value to the sum of @key. Returns its id, or 0 if out of memory. */
u32 fold_table__add(struct fold_table *table, const void *key, size_t len, u64 value);

static __always_inline void fold_prefetch(const void *start, size_t len)
{
	for (size_t i = 0; i < len; i += 64)
		__builtin_prefetch(start + i);
	__builtin_prefetch(start + len - 1);
}

#define FOLD_BATCH 64

struct fold_item {
	const void *key;
	size_t len;
	u64 value;
	/* The result. */
	u32 id;
};

/* Adds up to FOLD_BATCH items, whose cache misses overlap. Returns 0 or -ENOMEM. */
int fold_table__add_batch(struct fold_table *table, struct fold_item *items, int nr);

/* Forgets the entries, but keeps their memory for the next ones. */
void fold_table__clear(struct fold_table *table);
void fold_table__exit(struct fold_table *table);

static inline struct fold_entry *fold_table__entry(const struct fold_table *table, size_t id)
{
	return (struct fold_entry *)&table->words[id - 1];
}

static inline size_t fold_table__entry_words(const struct fold_table *table, size_t len)
{
	return (sizeof(struct fold_entry) + len) / sizeof(u64) + 1 + table->nr_private;
}

static inline void *fold_table__private(const struct fold_table *table, struct fold_entry *entry)
{
	return (u64 *)entry + fold_table__entry_words(table, entry->len) - table->nr_private;
}

#define fold_table__for_each_id(table, id)		\
	for (size_t id = 1; id <= (table)->nr_words;	\
	     id += fold_table__entry_words(table, fold_table__entry(table, id)->len))

#endif /* __PERF_FOLD_TABLE_H */
