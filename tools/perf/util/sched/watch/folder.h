/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WATCH_FOLDER_H
#define __PERF_SCHED_WATCH_FOLDER_H

/* The directory of snapshots, each a NAME.data and a NAME.txt. All explain their failures. */

#include <stddef.h>
#include <linux/types.h>

#define SCHED_SNAPSHOT_NAME_SIZE sizeof("stall-YYYYMMDD-HHMMSS.mmmZ")

/* Set @path, and how many to @keep. */
struct sched_folder {
	const char *path;
	unsigned int keep;
	int fd;
};

/* Makes it if need be, and keeps other watchers out until @fd is closed. */
int sched_folder__open(struct sched_folder *folder);

/* An unused name, for so many nanoseconds since 1970. */
void sched_folder__name(const struct sched_folder *folder, u64 time,
			char name[SCHED_SNAPSHOT_NAME_SIZE]);

/* Saves the file @data and the @text, both or neither, and then deletes the oldest. */
int sched_folder__save(const struct sched_folder *folder, const char *name, int data,
		       const char *text);

#endif /* __PERF_SCHED_WATCH_FOLDER_H */
