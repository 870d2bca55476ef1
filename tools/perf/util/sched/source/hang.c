// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include "hang.h"

const char *sched_obstacle__name(enum sched_obstacle on)
{
	static const char *const names[SCHED_NR_OBSTACLES] = {
		[SCHED_ON_MUTEX]		= "mutex",
		[SCHED_ON_RWLOCK]		= "rwlock",
		[SCHED_ON_FILE_LOCK]		= "file_lock",
		[SCHED_ON_FULL_PIPE]		= "full_pipe",
		[SCHED_ON_EMPTY_PIPE]		= "empty_pipe",
		[SCHED_ON_THREAD]		= "thread",
		[SCHED_ON_CHILD]		= "child",
		[SCHED_ON_SIGCONT]		= "sigcont",
		[SCHED_ON_TRACER]		= "tracer",
		[SCHED_ON_FROZEN_CGROUP]	= "frozen_cgroup",
		[SCHED_ON_FROZEN_FS]		= "frozen_fs",
	};

	return names[on];
}

static int keep(struct sched_hang *hang, const char **str)
{
	if (!*str)
		return 0;
	*str = string_pool__intern(&hang->strings, *str);
	return *str ? 0 : -ENOMEM;
}

int sched_hang__keep_strings(struct sched_hang *hang, struct sched_hang_thread *t)
{
	return keep(hang, &t->comm) ?: keep(hang, &t->object) ?: keep(hang, &t->func);
}

void sched_hang__exit(struct sched_hang *hang)
{
	free(hang->threads);
	string_pool__exit(&hang->strings);
	*hang = (struct sched_hang){};
}
