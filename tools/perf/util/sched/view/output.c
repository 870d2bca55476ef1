// SPDX-License-Identifier: GPL-2.0
/* Files of results, which appear whole or not at all, and never replace a recording. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/sudo.h"
#include "output.h"

/* A systrace page has its trace after some megabytes of viewer. */
#define MAX_SEARCH	(32 << 20)

static const char *unfinished;

static void remove_unfinished(int sig)
{
	unlink(unfinished);
	signal(sig, SIG_DFL);
	raise(sig);
}

/* Signals that are ignored, as under nohup, stay so. */
static void on_interrupt(void (*handler)(int))
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], handler) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

/* mkstemp(), with no moment in which a signal would leave the file behind. */
static int make_unfinished(char *template)
{
	sigset_t all, old;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);
	fd = mkstemp(template);
	if (fd >= 0) {
		unfinished = template;
		on_interrupt(remove_unfinished);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return fd;
}

/* A file keeps its owner, and a new one is that of whoever ran sudo. */
static int set_owner(int fd, const struct stat *old)
{
	uid_t uid;
	gid_t gid;

	if (old && old->st_uid != geteuid())
		return fchown(fd, old->st_uid, old->st_gid);

	/* Some file systems have no owners to set. */
	if (!old && sudo_user(&uid, &gid) && fchown(fd, uid, gid))
		pr_debug("Cannot give the output to its user: %m\n");
	return 0;
}

/*
 * Another user's file is replaced by one of theirs, so they must not be able to turn
 * its path into another meanwhile. Go through its folder as that is now.
 */
static int pin_target(struct sched_output *out, const struct stat *old)
{
	char *base = strrchr(out->target, '/'), *pinned;
	struct stat dir, st;

	*base++ = '\0';
	out->dir = open(*out->target ? out->target : "/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (out->dir < 0 || fstat(out->dir, &dir) ||
	    fstatat(out->dir, base, &st, AT_SYMLINK_NOFOLLOW))
		return -1;

	/* In a folder such as /tmp, anyone could have put it there. */
	errno = EACCES;
	if (st.st_dev != old->st_dev || st.st_ino != old->st_ino ||
	    (dir.st_mode & S_ISVTX && st.st_uid != dir.st_uid && !is_sudo_user(st.st_uid)) ||
	    asprintf(&pinned, "/proc/self/fd/%d/%s", out->dir, base) < 0)
		return -1;
	free(out->target);
	out->target = pinned;
	return 0;
}

/* Only its owner may read it, as with the recording. */
static FILE *open_temp(struct sched_output *out, const struct stat *old)
{
	FILE *file;
	int fd;

	if (old && access(out->name, W_OK))
		return NULL;

	/* Write through a symbolic link, rather than over it. */
	out->target = old ? realpath(out->name, NULL) : strdup(out->name);
	if (out->target && old && old->st_uid != geteuid() && pin_target(out, old))
		return NULL;
	if (!out->target || asprintf(&out->temp, "%s.XXXXXX", out->target) < 0) {
		out->temp = NULL;
		return NULL;
	}

	fd = make_unfinished(out->temp);
	if (fd < 0) {
		zfree(&out->temp);
		return NULL;
	}

	file = set_owner(fd, old) ? NULL : fdopen(fd, "w");
	if (!file)
		close(fd);
	return file;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* No report is binary, or has the lines of a trace or of kallsyms. */
static bool is_report(const char *name, size_t size)
{
	static const char * const signs[] = { "# tracer: ", " sched_switch: ", " T _stext" };
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	bool report = text != MAP_FAILED && !memchr(text, '\0', size);

	for (size_t i = 0; report && i < ARRAY_SIZE(signs); i++)
		report = !memmem(text, size, signs[i], strlen(signs[i]));
	if (text != MAP_FAILED)
		munmap(text, size);
	if (fd >= 0)
		close(fd);
	return report;
}

/* Fail, and say so, if the output @name is the file @input, which may be NULL. */
int sched_output__spare(const char *name, const char *input)
{
	struct stat st, other;

	if (!input || !strcmp(name, "-") || stat(name, &st) || !S_ISREG(st.st_mode) ||
	    stat(input, &other) || !is_same_file(&st, &other))
		return 0;
	pr_err("Refusing to overwrite %s, which is an input.\n", name);
	return -EINVAL;
}

/* Likewise if it holds what cannot be made again. */
int sched_output__check(const char *name)
{
	struct stat st;

	if (!strcmp(name, "-") || stat(name, &st) || !S_ISREG(st.st_mode) || !st.st_size ||
	    is_report(name, min_t(u64, st.st_size, MAX_SEARCH)))
		return 0;
	pr_err("Refusing to overwrite the recording, trace or other data in %s. To read it, use -i.\n",
	       name);
	return -EINVAL;
}

/* Open @name, or standard output for "-". */
int sched_output__open(struct sched_output *out, const char *name)
{
	struct stat st, other;
	bool exists = !stat(name, &st);

	*out = (struct sched_output){ .name = name, .dir = -1 };

	/* Failed writes are reported on closing. A reader that leaves ends perf by SIGPIPE. */
	signal(SIGXFSZ, SIG_IGN);

	if (!strcmp(name, "-")) {
		out->name = "standard output";
		out->file = stdout;
		return 0;
	}

	/* A recorder at the other end of the pipe may have written it by now. */
	if (sched_output__check(name))
		return -EINVAL;

	if (exists && !fstat(STDOUT_FILENO, &other) && is_same_file(&st, &other))
		out->file = stdout;
	else if (exists && !S_ISREG(st.st_mode))
		out->file = fopen(name, "w");
	else
		out->file = open_temp(out, exists ? &st : NULL);

	return out->file ? 0 : sched_output__close(out, 0);
}

/* Keep the output if it is whole and @err is zero. Returns the first error. */
int sched_output__close(struct sched_output *out, int err)
{
	bool failed = !out->file || fflush(out->file) || ferror(out->file);

	if (out->file && out->file != stdout && fclose(out->file))
		failed = true;
	if (!failed && !err && out->temp && rename(out->temp, out->target))
		failed = true;

	if (failed && !err) {
		err = errno ? -errno : -EIO;
		if (err != -EPIPE)
			pr_err("Cannot write to %s: %m\n", out->name);
	}
	if (out->temp) {
		if (err)
			unlink(out->temp);
		on_interrupt(SIG_DFL);
	}
	zfree(&out->temp);
	zfree(&out->target);
	if (out->dir >= 0)
		close(out->dir);
	out->dir = -1;
	return err;
}
