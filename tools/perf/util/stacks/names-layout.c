// SPDX-License-Identifier: GPL-2.0
/* What the writer and the reader of names must work out alike. */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include "util/compat.h"
#include "util/data.h"
#include "util/dso.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/thread.h"
#include "names-layout.h"

char *names_file__key(struct machine *machine, const union perf_event *event, struct dso **dso)
{
	const struct perf_record_mmap2 *mmap2 = &event->mmap2;
	struct thread *thread = machine__find_thread(machine, event->mmap.pid, event->mmap.tid);
	struct maps *maps = thread ? thread__maps(thread) : NULL;
	struct map *map = maps ? maps__find(maps, event->mmap.start) : NULL;
	char id[64] = "", *key = NULL;

	if (event->header.type != PERF_RECORD_MMAP2) {
		/* It has only a path. */
	} else if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		for (size_t i = 0; i < mmap2->build_id_size && i < sizeof(mmap2->build_id); i++)
			sprintf(id + 2 * i, "%02x", mmap2->build_id[i]);
	} else {
		sprintf(id, "%u:%u:%" PRI_lu64, mmap2->maj, mmap2->min, mmap2->ino);
	}

	if (map && asprintf(&key, "%s %s", id, dso__name(map__dso(map))) < 0)
		key = NULL;
	*dso = key ? dso__get(map__dso(map)) : NULL;
	map__put(map);
	thread__put(thread);
	return key;
}

s64 perf_session__names_offset(struct perf_session *session)
{
	const struct perf_header *header = &session->header;
	struct perf_file_section sections[HEADER_FEAT_BITS];
	int nr = bitmap_weight(header->adds_features, HEADER_FEAT_BITS);
	ssize_t size = nr * sizeof(*sections);
	u64 end = header->feat_offset + size;

	if (pread(perf_data__fd(session->data), sections, size, header->feat_offset) != size)
		return -EIO;

	for (int i = 0; i < nr; i++) {
		u64 offset = sections[i].offset, len = sections[i].size;

		if (header->needs_swap) {
			offset = bswap_64(offset);
			len = bswap_64(len);
		}
		end = max(end, offset + len);
	}
	return PERF_ALIGN(end, sizeof(u64));
}
