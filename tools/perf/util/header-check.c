// SPDX-License-Identifier: GPL-2.0
/* Say what is wrong with a perf.data before its offsets are followed. */
#include <byteswap.h>
#include <inttypes.h>
#include <unistd.h>
#include <linux/bitmap.h>

#include "data.h"
#include "debug.h"
#include "header.h"
#include "header-check.h"

static int check_extent(struct perf_data *data, const char *what, u64 offset, u64 size)
{
	u64 file_size = data->file.size;

	if (offset <= file_size && size <= file_size - offset)
		return 0;

	pr_err("%s is cut short: it ends after %" PRIu64 " bytes, before the end of its %s.\n",
	       data->file.path, file_size, what);
	return PERF_DATA_REFUSED;
}

int perf_data__check_start(struct perf_data *data)
{
	u64 magic;

	if (pread(perf_data__fd(data), &magic, sizeof(magic), 0) != sizeof(magic)) {
		pr_err("%s is cut short, or is not a perf.data file.\n", data->file.path);
		return PERF_DATA_REFUSED;
	}

	if (!is_perf_magic(magic)) {
		pr_err("%s is not a perf.data file.\n", data->file.path);
		return PERF_DATA_REFUSED;
	}

	return check_extent(data, "header", 0, sizeof(struct perf_file_header));
}

static int check_features(struct perf_data *data, const struct perf_header *ph)
{
	int nr = bitmap_weight(ph->adds_features, HEADER_FEAT_BITS);
	struct perf_file_section sections[HEADER_FEAT_BITS];
	ssize_t size = nr * sizeof(sections[0]);

	if (check_extent(data, "table of features", ph->feat_offset, size))
		return PERF_DATA_REFUSED;

	if (pread(perf_data__fd(data), sections, size, ph->feat_offset) != size) {
		pr_err("Cannot read %s: %m\n", data->file.path);
		return PERF_DATA_REFUSED;
	}

	for (int i = 0; i < nr; i++) {
		u64 offset = ph->needs_swap ? bswap_64(sections[i].offset) : sections[i].offset;
		u64 bytes = ph->needs_swap ? bswap_64(sections[i].size) : sections[i].size;

		if (check_extent(data, "features", offset, bytes))
			return PERF_DATA_REFUSED;
	}
	return 0;
}

int perf_data__check_sections(struct perf_data *data, const struct perf_file_header *header,
			      const struct perf_header *ph)
{
	/* perf record fills in the size when it exits. */
	if (!header->data.size) {
		pr_err("%s is unfinished: its data size field is 0.\n"
		       "Is 'perf record' still running, or was it killed?\n", data->file.path);
		return PERF_DATA_REFUSED;
	}

	return check_extent(data, "list of events", header->attrs.offset, header->attrs.size) ?:
	       check_extent(data, "records", header->data.offset, header->data.size) ?:
	       check_features(data, ph);
}

int perf_pipe_header__refuse(const struct perf_pipe_file_header *header)
{
	if (!header->magic && !header->size)
		pr_err("The input is empty, or is not a perf.data stream.\n");
	else if (!header->size)
		pr_err("The input is cut short, or is not a perf.data stream.\n");
	else if (!is_perf_magic(header->magic))
		pr_err("The input is not a perf.data stream.\n");
	else
		pr_err("The input was not recorded with '-o -': name the file with -i.\n");

	return PERF_DATA_REFUSED;
}
