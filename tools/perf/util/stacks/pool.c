// SPDX-License-Identifier: GPL-2.0
/* A table's entries move, so each has a copy that does not. */
#include <stdlib.h>
#include <string.h>
#include "pool.h"

const char *string_pool__intern(struct string_pool *pool, const char *str)
{
	struct stack_entry *entry = stack_table__findnew(&pool->table, str, strlen(str));

	if (!entry)
		return NULL;
	if (!entry->ptr)
		entry->ptr = strdup(str);
	return entry->ptr;
}

void string_pool__exit(struct string_pool *pool)
{
	stack_table__free(&pool->table);
}
