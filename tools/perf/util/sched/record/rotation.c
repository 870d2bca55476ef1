// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include "util/debug.h"
#include "util/util.h"
#include "rotation.h"

bool sched_rotation__is_earlier(const struct sched_rotation *rotation, const struct stat *st)
{
	return rotation->existed && st->st_dev == rotation->before.st_dev &&
	       st->st_ino == rotation->before.st_ino;
}

int sched_rotation__begin(struct sched_rotation *rotation, const char *path)
{
	struct stat st;

	*rotation = (struct sched_rotation){ .path = path };
	if (snprintf(rotation->old, PATH_MAX, "%s.old", path) >= PATH_MAX - 16) {
		pr_err("The name of the output is too long.\n");
		return -ENAMETOOLONG;
	}
	rotation->existed = !stat(path, &rotation->before);

	/* An empty file is written over, and not rotated. */
	if (!rotation->existed || !rotation->before.st_size || lstat(rotation->old, &st))
		return 0;

	snprintf(rotation->aside, PATH_MAX, "%s.old.%d", path, getpid());
	if (!lstat(rotation->aside, &st))
		errno = EEXIST;
	else if (!rename(rotation->old, rotation->aside))
		return 0;

	pr_err("Cannot move %s to %s: %m\n", rotation->old, rotation->aside);
	return -EIO;
}

void sched_rotation__commit(struct sched_rotation *rotation)
{
	if (*rotation->aside && rm_rf_perf_data(rotation->aside))
		pr_warning("Cannot remove what was %s. It is now %s.\n", rotation->old,
			   rotation->aside);
}

static void put_back(const char *from, const char *to)
{
	if (rename(from, to))
		pr_err("Cannot move %s back to %s: %m\n", from, to);
}

/* What a link leads to is left, as the link is the user's. */
static void remove_new(const char *path)
{
	struct stat st;

	if (!lstat(path, &st) && (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
		rm_rf_perf_data(path);
}

void sched_rotation__undo(struct sched_rotation *rotation)
{
	const char *path = rotation->path;
	struct stat st;

	if (!rotation->existed) {
		remove_new(path);
	} else if (!stat(path, &st) && sched_rotation__is_earlier(rotation, &st)) {
		if (S_ISREG(st.st_mode) && st.st_size && !rotation->before.st_size &&
		    truncate(path, 0))
			pr_err("Cannot empty %s again: %m\n", path);
	} else if (!stat(rotation->old, &st) && sched_rotation__is_earlier(rotation, &st)) {
		remove_new(path);
		put_back(rotation->old, path);
	} else if (*rotation->aside) {
		pr_warning("%s has changed meanwhile. What was %s is now %s.\n", path,
			   rotation->old, rotation->aside);
		return;
	}

	if (*rotation->aside)
		put_back(rotation->aside, rotation->old);
}
