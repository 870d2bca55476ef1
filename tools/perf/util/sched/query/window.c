// SPDX-License-Identifier: GPL-2.0
/* Intervals are cut as they come, so a recording's end has to be known from an earlier reading. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "util/debug.h"
#include "window.h"

static int ignore_event(const struct sched_event *event __maybe_unused, void *arg __maybe_unused)
{
	return 0;
}

static bool is_stream(const char *path)
{
	struct stat st;
	bool seeks;
	int fd;

	if (!strcmp(path, "-"))
		return fstat(STDIN_FILENO, &st) || !S_ISREG(st.st_mode) ||
		       lseek(STDIN_FILENO, 0, SEEK_CUR) < 0;
	if (!stat(path, &st) && !S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode))
		return true;

	/* tracefs's trace_pipe passes for a file. */
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	seeks = lseek(fd, 0, SEEK_CUR) >= 0;
	close(fd);
	return !seeks;
}

int sched_window__find_end(struct sched_window *window)
{
	struct sched_source src = {
		.path	= window->src->path,
		.force	= window->src->force,
		.quiet	= true,
		.event	= ignore_event,
	};
	int err;

	if (!sched_selection__needs_last(window->sel))
		return 0;
	if (is_stream(src.path)) {
		pr_err("A pipe's end is not known in time for --time '%s'. Use a file, or +SECONDS.\n",
		       window->sel->time);
		return -ESPIPE;
	}

	err = sched_source__read(&src);
	sched_window__set(window, &src);
	sched_source__exit(&src);
	return err;
}
