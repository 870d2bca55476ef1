// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "live-thread.h"

pid_t find_live_thread(const char *root_dir, pid_t pid)
{
	char path[PATH_MAX], link;
	struct dirent *entry;
	pid_t tid = pid;
	DIR *tasks;

	snprintf(path, sizeof(path), "%s/proc/%d/exe", root_dir, pid);
	if (readlink(path, &link, 1) >= 0 || errno != ENOENT)
		return pid;

	snprintf(path, sizeof(path), "%s/proc/%d/task", root_dir, pid);
	tasks = opendir(path);
	while (tasks && tid == pid && (entry = readdir(tasks)))
		tid = atoi(entry->d_name) ?: pid;
	if (tasks)
		closedir(tasks);
	return tid;
}
