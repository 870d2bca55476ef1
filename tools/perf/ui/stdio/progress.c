// SPDX-License-Identifier: GPL-2.0
/* Progress on one line of stderr, for commands whose stdout is data. */
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "../progress.h"
#include "../../util/debug.h"

/* A run that is over sooner shows nothing. */
#define DELAY_MS 500

static u64 start_ms;
static bool shown;

static u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (u64)now.tv_sec * MSEC_PER_SEC + now.tv_nsec / NSEC_PER_MSEC;
}

static void stdio_progress__update(struct ui_progress *p)
{
	if (!p->total || now_ms() - start_ms < DELAY_MS)
		return;

	/* With the cursor left at the start, a message overwrites the line. */
	fprintf(stderr, "%s %d%%\033[K\r", p->title,
		(int)(100 * min(p->curr, p->total) / p->total));
	shown = true;
}

static void stdio_progress__finish(void)
{
	if (shown)
		fputs("\033[K", stderr);
	shown = false;
}

static struct ui_progress_ops stdio_progress__ops = {
	.update = stdio_progress__update,
	.finish = stdio_progress__finish,
};

void stdio_progress__init(void)
{
	if (quiet || !isatty(STDERR_FILENO))
		return;

	start_ms = now_ms();
	ui_progress__ops = &stdio_progress__ops;
}
