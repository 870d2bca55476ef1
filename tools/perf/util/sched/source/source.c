// SPDX-License-Identifier: GPL-2.0
/* What all formats of a recording need. */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "source.h"

void sched_source__exit(struct sched_source *src)
{
	if (src->format && src->format->exit)
		src->format->exit(src);
	sched_hang__exit(&src->hang);
	stack_table__free(&src->interned);
	src->interned = (struct stack_table){};
}

bool sched_source__task(const struct sched_source *src, int tid, struct sched_task_info *info)
{
	return src->format && src->format->task && src->format->task(src, tid, info);
}

const char *sched_source__process_name(const struct sched_source *src, int pid, int ns_pid)
{
	if (!src->format || !src->format->process_name)
		return NULL;
	return src->format->process_name(src, pid, ns_pid);
}

int sched_source__deliver(struct sched_source *src, struct sched_event *event)
{
	if (event->kind < SCHED_EV_SAMPLE) {
		if (event->ctx.time < src->end) {
			event->ctx.time = src->end;
			src->late++;
		}
		src->end = event->ctx.time;
		src->start = src->start ?: src->end;
	}
	return src->event(event, src->arg);
}

/* An entry moves, so it points to a copy of its key. Frames have a NUL, and strings none. */
static const void *intern(struct sched_source *src, const void *key, size_t len)
{
	struct stack_entry *entry = stack_table__findnew(&src->interned, key, len);

	if (entry && !entry->ptr)
		entry->ptr = memdup(entry->key, len + 1);
	return entry ? entry->ptr : NULL;
}

const char *sched_source__intern(struct sched_source *src, const char *str, size_t len)
{
	return intern(src, str, strnlen(str, len));
}

const struct sched_frames *sched_source__frames(struct sched_source *src, const char *const *names,
						u32 nr, u32 nr_kernel)
{
	size_t size = sizeof(struct sched_frames) + nr * sizeof(*names);
	struct sched_frames *frames = malloc(size);
	const struct sched_frames *kept;

	if (!frames)
		return NULL;
	frames->nr = nr;
	frames->nr_kernel = nr_kernel;
	memcpy(frames->name, names, nr * sizeof(*names));
	kept = intern(src, frames, size);
	free(frames);
	return kept;
}
