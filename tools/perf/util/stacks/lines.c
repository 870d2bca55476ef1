// SPDX-License-Identifier: GPL-2.0
/* Sums lines, and prints them in an order that depends on nothing but their text. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include "lines.h"
#include "name.h"

#define WRITE_SIZE (64 * 1024)

struct line {
	u64 value;
	/* Indexes in the sorted names. */
	const u32 *ranks;
	size_t nr;
};

void stack_lines__init(struct stack_lines *lines, const char *sep)
{
	*lines = (struct stack_lines) { .sep = sep, .escaped = STRBUF_INIT };
}

void stack_lines__exit(struct stack_lines *lines)
{
	stack_table__exit(&lines->names);
	stack_table__exit(&lines->sums);
	strbuf_release(&lines->escaped);
	free(lines->line);
}

u32 stack_lines__name(struct stack_lines *lines, const char *text, bool frame)
{
	if (stack_name__escape(&lines->escaped, text, lines->sep, frame))
		return 0;

	return stack_table__add(&lines->names, lines->escaped.buf, lines->escaped.len, 0);
}

void stack_lines__reverse(struct stack_lines *lines, size_t from)
{
	for (size_t i = from, j = lines->len; i + 1 < j; i++, j--) {
		u32 name = lines->line[i];

		lines->line[i] = lines->line[j - 1];
		lines->line[j - 1] = name;
	}
}

int stack_lines__end(struct stack_lines *lines, u64 value)
{
	size_t size = lines->len * sizeof(*lines->line);

	lines->len = 0;
	lines->last = stack_table__add(&lines->sums, lines->line, size, value);
	return lines->last ? 0 : -ENOMEM;
}

static int cmp_names(const void *va, const void *vb)
{
	const struct stack_entry * const *a = va, * const *b = vb;

	return strcmp((*a)->key, (*b)->key);
}

/* Leaves each name's index in the result as its value. */
static struct stack_entry **sort_names(struct stack_table *names)
{
	struct stack_entry **sorted = calloc(names->nr_entries + 1, sizeof(*sorted));
	size_t nr = 0;

	if (!sorted)
		return NULL;

	stack_table__for_each_id(names, id)
		sorted[nr++] = stack_table__entry(names, id);
	qsort(sorted, nr, sizeof(*sorted), cmp_names);
	while (nr--)
		sorted[nr]->value = nr;
	return sorted;
}

static int cmp_text(const void *va, const void *vb)
{
	const struct line *a = va, *b = vb;

	for (size_t i = 0; i < a->nr && i < b->nr; i++) {
		if (a->ranks[i] != b->ranks[i])
			return a->ranks[i] < b->ranks[i] ? -1 : 1;
	}
	return (a->nr > b->nr) - (a->nr < b->nr);
}

static int cmp_value(const void *va, const void *vb)
{
	const struct line *a = va, *b = vb;

	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return cmp_text(a, b);
}

/* Turns the keys of the sums from ids into ranks, so they cannot be searched afterwards. */
static size_t choose_lines(struct stack_lines *lines, const struct stack_format *format,
			   u64 total, struct line *chosen)
{
	size_t nr = 0;

	stack_table__for_each_id(&lines->sums, id) {
		struct stack_entry *entry = stack_table__entry(&lines->sums, id);
		u32 *names = (u32 *)entry->key;
		struct line line = { entry->value, names, entry->len / sizeof(*names) };

		if (format->unit)
			line.value = (line.value + format->unit / 2) / format->unit;
		if (!line.nr || (format->unit && !line.value) ||
		    100.0 * entry->value < format->min_percent * total)
			continue;

		for (size_t i = 0; i < line.nr; i++)
			names[i] = stack_table__entry(&lines->names, names[i])->value;
		chosen[nr++] = line;
	}

	qsort(chosen, nr, sizeof(*chosen),
	      format->value_first || format->limit ? cmp_value : cmp_text);
	return format->limit ? min(nr, format->limit) : nr;
}

static int format_names(struct stack_entry **names, const char *sep, const struct line *line,
			struct strbuf *out)
{
	size_t sep_len = strlen(sep), len = line->nr * sep_len;
	char *end;

	for (size_t i = 0; i < line->nr; i++)
		len += names[line->ranks[i]]->len;
	if (strbuf_grow(out, len))
		return -ENOMEM;

	end = out->buf + out->len;
	for (size_t i = 0; i < line->nr; i++) {
		const struct stack_entry *name = names[line->ranks[i]];

		end = mempcpy(end, name->key, name->len);
		for (size_t j = 0; j < sep_len; j++)
			*end++ = sep[j];
	}
	return strbuf_setlen(out, end - sep_len - out->buf);
}

static int format_line(struct stack_entry **names, const char *sep, const struct line *line,
		       const struct stack_format *format, u64 total, struct strbuf *out)
{
	int err;

	if (!format->value_first) {
		return format_names(names, sep, line, out) ?:
		       strbuf_addf(out, " %" PRIu64 "\n", line->value);
	}

	if (format->percent)
		err = strbuf_addf(out, "%.2f%% ", total ? 100.0 * line->value / total : 0);
	else
		err = strbuf_addf(out, "%" PRIu64 " ", line->value);

	return err ?: format_names(names, sep, line, out) ?: strbuf_addch(out, '\n');
}

static int write_out(struct strbuf *out, FILE *fp)
{
	if (fwrite(out->buf, 1, out->len, fp) != out->len || fflush(fp))
		return -EIO;

	return strbuf_setlen(out, 0);
}

int stack_lines__print(struct stack_lines *lines, const struct stack_format *format, FILE *fp)
{
	struct line *chosen = calloc(lines->sums.nr_entries + 1, sizeof(*chosen));
	struct stack_entry **names = sort_names(&lines->names);
	struct strbuf out = STRBUF_INIT;
	u64 total = format->hidden;
	int err = -ENOMEM, saved_errno;
	size_t nr = 0;

	stack_table__for_each_id(&lines->sums, id)
		total += stack_table__entry(&lines->sums, id)->value;

	if (chosen && names) {
		nr = choose_lines(lines, format, total, chosen);
		err = nr ? 0 : -ENODATA;
	}

	for (size_t i = 0; i < nr && !err; i++) {
		err = format_line(names, lines->sep, &chosen[i], format, total, &out);
		if (!err && (out.len >= WRITE_SIZE || i == nr - 1))
			err = write_out(&out, fp);
	}

	saved_errno = errno;
	strbuf_release(&out);
	free(names);
	free(chosen);
	errno = saved_errno;
	return err;
}
