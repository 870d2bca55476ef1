// SPDX-License-Identifier: GPL-2.0
/*
 * The first of two passes over a file. The session builds the machine's history
 * from the other records, and this only notes where the samples are.
 */
#include <errno.h>
#include <stdlib.h>
#include "util/compat.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evswitch.h"
#include "util/header.h"
#include "util/session.h"
#include "util/util.h"
#include "events.h"
#include "scan.h"

void fold_scan__exit(struct fold_scan *scan)
{
	free(scan->slices);
}

bool fold_scan__possible(const struct fold_scan *scan, const struct evswitch *evswitch)
{
	struct perf_session *session = scan->session;
	struct perf_header *header = &session->header;
	struct evsel *evsel;

	if (perf_data__is_pipe(session->data) || header->needs_swap || session->sched_batches ||
	    perf_header__has_feat(header, HEADER_COMPRESSED) ||
	    perf_header__has_feat(header, HEADER_AUXTRACE) || evswitch->on || evswitch->off)
		return false;

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		/*
		 * With counter values, a period is the difference from the last
		 * sample. A deferred chain is in a later record.
		 */
		if (!attr->sample_id_all || !(attr->sample_type & PERF_SAMPLE_TIME) ||
		    (attr->sample_type & PERF_SAMPLE_READ) || attr__defer_callchain(attr))
			return false;
	}
	return true;
}

static int path_to_fd(struct perf_data *data, const char *path)
{
	for (int i = 0; i < data->dir.nr; i++) {
		if (data->dir.files[i].path == path)
			return data->dir.files[i].fd;
	}
	return perf_data__fd(data);
}

static int add_to_slice(struct fold_scan *scan, const char *path, u64 offset, u16 size)
{
	const u32 *nr_events = evlist__stats(scan->session->evlist)->nr_events;
	/* These have data after them that their size does not cover. */
	u32 nr_trailers = nr_events[PERF_RECORD_HEADER_TRACING_DATA] +
			  nr_events[PERF_RECORD_AUXTRACE];
	struct fold_slice *slice = scan->nr_slices ? &scan->slices[scan->nr_slices - 1] : NULL;

	if (!slice || slice->path != path || nr_trailers != scan->nr_trailers ||
	    offset + size - slice->offset > FOLD_SLICE_SIZE ||
	    (offset - slice->offset) % sizeof(u64)) {
		if (realloc_array_as_needed(scan->slices, scan->max_slices, scan->nr_slices, NULL))
			return -ENOMEM;

		slice = &scan->slices[scan->nr_slices++];
		*slice = (struct fold_slice) {
			.path = path,
			.fd = path_to_fd(scan->session->data, path),
			.offset = offset,
		};
		scan->nr_trailers = nr_trailers;
	}
	slice->size = offset + size - slice->offset;
	slice->nr_samples++;
	return 0;
}

int fold_scan__claim(struct fold_scan *scan, union perf_event *event, u64 offset, const char *path)
{
	struct evsel *evsel = evlist__event2evsel(scan->session->evlist, event);
	struct fold_event *counted;
	u16 size = event->header.size;

	/* The header said that nothing is compressed, and @offset is not the sample's. */
	if (scan->session->active_decomp->decomp_last)
		return -EINVAL;

	fold_prefetch_after(event, size, sizeof(event->header));

	if (!evsel)
		return 0;

	counted = fold_events__findnew(scan->events, evsel);
	if (!counted)
		return -ENOMEM;

	/* Parsing a branch stack writes to the evlist. */
	if (counted->selected && (!counted->countable || evsel__has_br_stack(evsel)))
		return 0;

	counted->nr_samples++;
	return counted->selected ? add_to_slice(scan, path, offset, size) ?: 1 : 1;
}
