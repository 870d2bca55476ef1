// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/kernel.h>
#include "compat.h"
#include "data.h"
#include "evlist.h"
#include "sample.h"
#include "session.h"
#include "tool.h"
#include "sample-times.h"

struct scan {
	struct perf_tool tool;
	u64 first, last;
};

static int note_time(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		     struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct scan *scan = container_of(tool, struct scan, tool);

	if (sample->time && sample->time != -1ULL) {
		scan->first = min(scan->first ?: sample->time, sample->time);
		scan->last = max(scan->last, sample->time);
	}
	return 0;
}
DEFINE_SAMPLE_OP(note_time)

void perf_session__find_sample_times(struct perf_session *session)
{
	struct perf_data data = { .mode = PERF_DATA_MODE_READ, .force = true };
	struct perf_session *again;
	struct scan scan = {};

	if (evlist__last_sample_time(session->evlist) || !session->data ||
	    perf_data__is_pipe(session->data))
		return;

	perf_tool__init(&scan.tool, /*ordered_events=*/false);
	scan.tool.sample = TOOL_OP(note_time);
	scan.tool.no_warn = true;
	data.path = session->data->path;
	again = perf_session__new(&data, &scan.tool);
	if (IS_ERR(again))
		return;

	if (!perf_session__process_events(again)) {
		evlist__set_first_sample_time(session->evlist, scan.first);
		evlist__set_last_sample_time(session->evlist, scan.last);
	}
	perf_session__delete(again);
}
