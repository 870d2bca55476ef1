/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_TABLE_H
#define __PERF_STACKS_TABLE_H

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
struct stack_entry {
	union {
		u64 value;
		/* For a table that only looks things up. NULL at first. */
		void *ptr;
	};
	u64 len;
	/* Followed by at least one zero byte. */
	char key[];
};

/* Starts zeroed. */
struct stack_table {
	/* Words of the user's own that follow each entry, zero at first. */
	size_t nr_private;
	struct stack_slot *slots;
	size_t nr_slots, nr_entries;
	u64 *words;
	size_t nr_words, max_words;
};

/* Adds @value to the sum of @key. Returns its id, or 0 if out of memory. */
u32 stack_table__add(struct stack_table *table, const void *key, size_t len, u64 value);

/* The id of @key, or 0 if it is not there. */
u32 stack_table__find(const struct stack_table *table, const void *key, size_t len);

static __always_inline void stack_prefetch(const void *start, size_t len)
{
	for (size_t i = 0; i < len; i += 64)
		__builtin_prefetch(start + i);
	__builtin_prefetch(start + len - 1);
}

#define STACK_BATCH 64

struct stack_item {
	const void *key;
	size_t len;
	u64 value;
	/* The result. */
	u32 id;
};

/* Adds up to STACK_BATCH items, whose cache misses overlap. Returns 0 or -ENOMEM. */
int stack_table__add_batch(struct stack_table *table, struct stack_item *items, int nr);

/* Keeps the @nr with the largest sums, to within a factor of two. Their ids change. */
int stack_table__keep_largest(struct stack_table *table, size_t nr);

/* Forgets the entries, but keeps their memory for the next ones. */
void stack_table__clear(struct stack_table *table);
void stack_table__exit(struct stack_table *table);

/* Likewise, once each entry's &stack_entry.ptr has been freed. */
void stack_table__free(struct stack_table *table);

static inline struct stack_entry *stack_table__entry(const struct stack_table *table, size_t id)
{
	return (struct stack_entry *)&table->words[id - 1];
}

/* The &stack_entry.ptr of @key, or NULL if it is not there. */
static inline void *stack_table__lookup(const struct stack_table *table, const void *key,
					size_t len)
{
	u32 id = stack_table__find(table, key, len);

	return id ? stack_table__entry(table, id)->ptr : NULL;
}

/* The entry of @key, or NULL if out of memory. */
static inline struct stack_entry *stack_table__findnew(struct stack_table *table, const void *key,
						       size_t len)
{
	u32 id = stack_table__add(table, key, len, 0);

	return id ? stack_table__entry(table, id) : NULL;
}

static inline size_t stack_table__entry_words(const struct stack_table *table, size_t len)
{
	return (sizeof(struct stack_entry) + len) / sizeof(u64) + 1 + table->nr_private;
}

static inline void *stack_table__private(const struct stack_table *table, struct stack_entry *entry)
{
	return (u64 *)entry + stack_table__entry_words(table, entry->len) - table->nr_private;
}

#define stack_table__for_each_id(table, id)		\
	for (size_t id = 1; id <= (table)->nr_words;	\
	     id += stack_table__entry_words(table, stack_table__entry(table, id)->len))

#endif /* __PERF_STACKS_TABLE_H */
