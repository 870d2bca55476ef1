// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/sudo.h"
#include "folder.h"

#define UNFINISHED	".stall-unfinished"
#define NAME_LEN	((int)SCHED_SNAPSHOT_NAME_SIZE - 1)

/* A text ends with this. A file that does not is not ours, whatever it is called. */
#define LAST_LINE	"\nperf sched watch saved this with %.*s.data.\n"

struct file_name {
	char text[64];
};

static struct file_name file_name(const char *name, const char *suffix)
{
	struct file_name file;

	snprintf(file.text, sizeof(file.text), "%.*s.%s", NAME_LEN, name, suffix);
	return file;
}

static void remove_snapshot(const struct sched_folder *folder, const char *name)
{
	unlinkat(folder->fd, file_name(name, "data").text, 0);
	unlinkat(folder->fd, file_name(name, "txt").text, 0);
}

static void give_to_user(int fd)
{
	uid_t uid;
	gid_t gid;

	if (sudo_user(&uid, &gid) && fchown(fd, uid, gid))
		pr_debug("Cannot give the snapshot to its user: %m\n");
}

int sched_folder__open(struct sched_folder *folder)
{
	bool made = !mkdir(folder->path, 0700);

	folder->fd = made || errno == EEXIST ?
		     open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	if (folder->fd < 0 || faccessat(folder->fd, ".", W_OK | X_OK, 0)) {
		pr_err("Cannot save snapshots in %s: %m\n", folder->path);
		return -EIO;
	}
	if (flock(folder->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		pr_err("Another 'perf sched watch' is using %s.\n", folder->path);
		return -EBUSY;
	}
	if (made)
		give_to_user(folder->fd);
	remove_snapshot(folder, UNFINISHED);
	return 0;
}

static bool exists(const struct sched_folder *folder, const char *name, const char *suffix)
{
	struct stat st;

	return !fstatat(folder->fd, file_name(name, suffix).text, &st, AT_SYMLINK_NOFOLLOW);
}

void sched_folder__name(const struct sched_folder *folder, u64 time,
			char name[SCHED_SNAPSHOT_NAME_SIZE])
{
	do {
		time_t seconds = time / NSEC_PER_SEC;
		struct tm tm;
		size_t len = strftime(name, SCHED_SNAPSHOT_NAME_SIZE, "stall-%Y%m%d-%H%M%S",
				      gmtime_r(&seconds, &tm));

		scnprintf(name + len, SCHED_SNAPSHOT_NAME_SIZE - len, ".%03dZ",
			  (int)(time % NSEC_PER_SEC / NSEC_PER_MSEC));
		time += NSEC_PER_MSEC;
	} while (exists(folder, name, "data") || exists(folder, name, "txt"));
}

static bool is_own(const struct sched_folder *folder, const char *file)
{
	char wanted[128], found[sizeof(wanted)];
	int len = scnprintf(wanted, sizeof(wanted), LAST_LINE, NAME_LEN, file), fd;
	bool own;

	if (strlen(file) != NAME_LEN + strlen(".txt") || fnmatch("stall-*Z.txt", file, 0))
		return false;
	fd = openat(folder->fd, file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	own = lseek(fd, -len, SEEK_END) >= 0 && read(fd, found, len) == len &&
	      !memcmp(wanted, found, len);
	close(fd);
	return own;
}

/* @newest stays even if the clock has been set back. */
static void remove_oldest(const struct sched_folder *folder, const char *newest)
{
	struct dirent **files;
	int nr = scandirat(folder->fd, ".", &files, NULL, alphasort);
	unsigned int kept = 1;

	for (int i = nr - 1; i >= 0; i--) {
		const char *file = files[i]->d_name;

		if (strncmp(file, newest, NAME_LEN) && is_own(folder, file) &&
		    ++kept > folder->keep)
			remove_snapshot(folder, file);
		free(files[i]);
	}
	if (nr >= 0)
		free(files);
}

static int write_unfinished(const struct sched_folder *folder, const char *suffix, const void *buf,
			    size_t size)
{
	int fd = openat(folder->fd, file_name(UNFINISHED, suffix).text,
			O_WRONLY | O_CREAT | O_EXCL, 0600);
	int err;

	if (fd < 0)
		return -errno;
	give_to_user(fd);
	/* A stall may be the last thing before a reset. */
	err = writen(fd, buf, size) < 0 || fsync(fd) ? -errno : 0;
	return close(fd) && !err ? -errno : err;
}

static int write_data(const struct sched_folder *folder, int data)
{
	off_t size = lseek(data, 0, SEEK_END);
	void *buf = mmap(NULL, size, PROT_READ, MAP_SHARED, data, 0);
	int err;

	if (buf == MAP_FAILED)
		return -errno;
	err = write_unfinished(folder, "data", buf, size);
	munmap(buf, size);
	return err;
}

static int write_text(const struct sched_folder *folder, const char *name, const char *text)
{
	char *whole;
	int len = asprintf(&whole, "%s" LAST_LINE, text, NAME_LEN, name), err;

	if (len < 0)
		return -ENOMEM;
	err = write_unfinished(folder, "txt", whole, len);
	free(whole);
	return err;
}

static int publish(const struct sched_folder *folder, const char *name, const char *suffix)
{
	return renameat(folder->fd, file_name(UNFINISHED, suffix).text, folder->fd,
			file_name(name, suffix).text) ? -errno : 0;
}

int sched_folder__save(const struct sched_folder *folder, const char *name, int data,
		       const char *text)
{
	int err;

	remove_snapshot(folder, UNFINISHED);
	err = write_data(folder, data) ?: write_text(folder, name, text) ?:
	      publish(folder, name, "data") ?: publish(folder, name, "txt");
	if (err) {
		remove_snapshot(folder, UNFINISHED);
		remove_snapshot(folder, name);
		pr_err("Cannot save %s/%s: %s\n", folder->path, name, strerror(-err));
		return err;
	}
	fsync(folder->fd);
	remove_oldest(folder, name);
	return 0;
}
