// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include "debug.h"
#include "tests.h"
#include "ui/progress.h"

/* Checks what a slow job writes, with stderr on @out, by reading @in. */
static bool slow_job_shows(int out, int in, const char *expected)
{
	struct ui_progress_ops *ops = ui_progress__ops;
	int saved = dup(STDERR_FILENO);
	size_t len = strlen(expected);
	struct ui_progress progress;
	char buf[64] = {};

	dup2(out, STDERR_FILENO);
	stdio_progress__init();
	ui_progress__init(&progress, 200, "Working");
	usleep(600 * 1000);
	ui_progress__update(&progress, 50);
	ui_progress__finish();
	ui_progress__ops = ops;
	dup2(saved, STDERR_FILENO);
	close(saved);

	/* Whatever was written, the read now has enough to return. */
	if (writen(out, buf, sizeof(buf)) < 0 || readn(in, buf, len + 1) < 0)
		return false;
	return !strcmp(buf, expected);
}

static int test__stdio_progress(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int pty = posix_openpt(O_RDWR | O_NOCTTY), tty, fds[2];
	bool on_terminal, on_pipe;

	if (pty < 0)
		return TEST_SKIP;

	TEST_ASSERT_VAL("no terminal", !grantpt(pty) && !unlockpt(pty));
	tty = open(ptsname(pty), O_RDWR | O_NOCTTY);
	TEST_ASSERT_VAL("no terminal or pipe", tty >= 0 && !pipe(fds));

	on_terminal = slow_job_shows(tty, pty, "Working 25%\033[K\r\033[K");
	on_pipe = slow_job_shows(fds[1], fds[0], "");
	close(fds[0]);
	close(fds[1]);
	close(tty);
	close(pty);

	TEST_ASSERT_VAL("wrong output on a terminal", on_terminal);
	TEST_ASSERT_VAL("output on a pipe", on_pipe);
	return TEST_OK;
}

DEFINE_SUITE("Progress on stderr", stdio_progress);
