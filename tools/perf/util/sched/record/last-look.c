// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/sched/proc/hang.h"
#include "util/sched/query/select.h"
#include "util/sched/source/hang-record.h"
#include "util/strbuf.h"
#include "last-look.h"

/* The user waits for this. How long a wait has lasted, the recording tells. */
#define BETWEEN_LOOKS	(50 * NSEC_PER_MSEC)

/* With --switch-output, a file may have had to wait for the names of the one before. */
#define MAX_AGE_SECONDS	1

void sched_last_look__init(struct sched_last_look *look)
{
	look->census = sched_census__new();
}

static int look_and_tell(const struct sched_last_look *look)
{
	static const struct sched_selection everyone;
	const struct sched_hang_query query = {
		.sel = &everyone, .ns = BETWEEN_LOOKS, .census = look->census,
	};
	struct strbuf records = STRBUF_INIT;
	struct sched_hang hang = {};

	return sched_hang__look(&hang, &query) ?: sched_hang__encode(&hang, &records) ?:
	       writen(STDOUT_FILENO, records.buf, records.len) < 0;
}

void sched_last_look__start_later(struct sched_last_look *look, int recorder, int input)
{
	struct pollfd end = { .fd = recorder, .events = POLLRDHUP };
	int ends[2];

	if (!look->census || pipe(ends))
		return;

	look->child = fork();
	if (!look->child) {
		dup2(ends[1], STDOUT_FILENO);
		close(ends[0]);
		close(ends[1]);
		close(input);
		while (recorder >= 0 && poll(&end, 1, -1) < 0 && errno == EINTR)
			;
		_exit(!!look_and_tell(look));
	}

	close(ends[1]);
	look->found = ends[0];
	if (look->child < 0)
		close(ends[0]);
}

void sched_last_look__start(struct sched_last_look *look, int file)
{
	struct stat st;

	if (!fstat(file, &st) && time(NULL) - st.st_mtime <= MAX_AGE_SECONDS)
		sched_last_look__start_later(look, -1, -1);
}

void sched_last_look__finish(struct sched_last_look *look, int out)
{
	struct strbuf records = STRBUF_INIT;
	int status = -1;

	if (look->child <= 0)
		return;

	if (out >= 0)
		strbuf_read(&records, look->found, 0);
	close(look->found);
	waitpid(look->child, &status, 0);
	look->child = 0;

	if (!status && records.len) {
		lseek(out, 0, SEEK_END);
		if (writen(out, records.buf, records.len) < 0)
			pr_debug("Cannot save who is stuck: %m\n");
	}
	strbuf_release(&records);
}
