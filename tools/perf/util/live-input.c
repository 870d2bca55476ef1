// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/compiler.h>
#include "live-input.h"

static void do_nothing(int sig __maybe_unused)
{
}

/**
 * live_input__setup - get ready to read from a perf record that may still run
 * @path: the name of the input, or NULL if none was given
 *
 * Ctrl-C is how such a recording ends, and it reaches the whole pipeline. If
 * the input is a pipe, survive the first one, to read the rest and report on it.
 *
 * Return: true for a pipe. Start no pager then, since that would not survive.
 */
bool live_input__setup(const char *path)
{
	struct sigaction old, once = {
		.sa_handler	= do_nothing,
		.sa_flags	= SA_RESETHAND | SA_RESTART,
	};
	struct stat st;

	if ((path && strcmp(path, "-")) || fstat(STDIN_FILENO, &st) || !S_ISFIFO(st.st_mode))
		return false;

	if (!sigaction(SIGINT, NULL, &old) && old.sa_handler != SIG_IGN)
		sigaction(SIGINT, &once, NULL);
	return true;
}
