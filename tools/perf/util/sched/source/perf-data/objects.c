// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include "objects.h"

#define CAUSE(name) BIT(SCHED_CAUSE_##name)

/* A file can be on a server, or behind FUSE, whose waits are 'other'. */
#define STORAGE (CAUSE(DISK) | CAUSE(NETWORK) | CAUSE(OTHER))

/* The causes that fit each type of object. */
static const struct {
	u32 sleep, wakeup;
} causes[SCHED_NR_OBJECT_TYPES] = {
	[SCHED_FOR_FILE]	= { STORAGE | CAUSE(FLOCK) | CAUSE(TTY), CAUSE(TTY) },
	[SCHED_FOR_FAULT]	= { STORAGE, 0 },
	[SCHED_FOR_PIPE]	= { CAUSE(PIPE), CAUSE(PIPE) },
	[SCHED_FOR_SOCKET]	= { CAUSE(NETWORK) | CAUSE(UNIX), CAUSE(NETWORK) | CAUSE(UNIX) },
	[SCHED_FOR_DISK]	= { 0, CAUSE(DISK) },
};

static bool in_fault(const struct sched_frames *frames)
{
	for (u32 i = 0; frames && i < frames->nr_kernel; i++) {
		const char *name = frames->name[i];

		if (name && (strstr(name, "handle_mm_fault") || !strcmp(name, "filemap_fault")))
			return true;
	}
	return false;
}

/* A read or a write can fault on its buffer, which is another file's. */
static bool fits_sleep(const struct sched_sleep *sleep, enum sched_object_type type)
{
	if (!(causes[type].sleep & BIT(sleep->clue.cause)) ||
	    (sleep->state != 'S' && sleep->state != 'D'))
		return false;
	return (type != SCHED_FOR_FILE && type != SCHED_FOR_FAULT) ||
	       in_fault(sleep->frames) == (type == SCHED_FOR_FAULT);
}

int sched_event__get_object(struct sched_event *e, const struct sched_fields *f)
{
	u64 type = f->value[F_OBJECT_TYPE];
	const char **name;

	if (!f->value[F_TEXT] || type >= SCHED_NR_OBJECT_TYPES)
		return 0;

	if (e->kind == SCHED_EV_SWITCH && fits_sleep(&e->sleep, type)) {
		name = &e->sleep.object;
		e->sleep.device = f->value[F_DEVICE];
	} else if (e->kind == SCHED_EV_WAKEUP && causes[type].wakeup & BIT(e->wakeup.clue.cause)) {
		name = &e->wakeup.object;
		e->wakeup.device = type == SCHED_FOR_DISK ? f->value[F_DEVICE] : 0;
	} else {
		return 0;
	}
	*name = strndup(f->text[F_TEXT], f->value[F_TEXT]);
	return *name ? 0 : -ENOMEM;
}

void sched_event__put_object(struct sched_event *e)
{
	const char **name = e->kind == SCHED_EV_SWITCH ? &e->sleep.object :
			    e->kind == SCHED_EV_WAKEUP ? &e->wakeup.object : NULL;

	if (name && *name) {
		free((void *)*name);
		*name = NULL;
	}
}
