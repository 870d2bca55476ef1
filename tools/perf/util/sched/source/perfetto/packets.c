// SPDX-License-Identifier: GPL-2.0
/* Split a Perfetto trace into packets, and those into fields. See packets.h. */
#include <errno.h>
#include <stdlib.h>
#if __has_include("nanopb/pb_decode.h")
#include <nanopb/pb_decode.h>
#else
#include <pb_decode.h>
#endif
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD_SUPPORT
#include <zstd.h>
#include <zstd_errors.h>
#endif
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/stringify.h>
#include "util/debug.h"
#include "packets.h"

#define MAX_PACKET	((size_t)PERFETTO_MAX_PACKET_MIB << 20)
#define MIN_BUFFER	(1 << 16)

enum { TRACE_PACKET = 1 };
enum { PACKET_DEFLATE = 50, PACKET_ZSTD = 133 };

/* Take from @msg what @in has read of it, or all if that was not @ok. */
static bool advance(struct proto *msg, const pb_istream_t *in, bool ok)
{
	size_t left = ok ? in->bytes_left : 0;

	msg->pos += msg->len - left;
	msg->len = left;
	*msg->bad |= !ok;
	return ok;
}

bool proto__varint(struct proto *array, u64 *value)
{
	pb_istream_t in = pb_istream_from_buffer(array->pos, array->len);

	return array->len && advance(array, &in, pb_decode_varint(&in, value));
}

bool proto__field(struct proto *msg, struct proto_field *field)
{
	pb_istream_t in = pb_istream_from_buffer(msg->pos, msg->len);
	pb_wire_type_t type;
	bool ok, eof;
	u64 len = 0;

	if (!msg->len)
		return false;
	field->value = 0;
	if (!pb_decode_tag(&in, &type, &field->nr, &eof) || !field->nr)
		ok = false;
	else if (type == PB_WT_VARINT)
		ok = pb_decode_varint(&in, &field->value);
	else if (type == PB_WT_STRING)
		ok = pb_decode_varint(&in, &len) && len <= in.bytes_left && pb_read(&in, NULL, len);
	else
		ok = pb_skip_field(&in, type);

	if (!advance(msg, &in, ok))
		return false;
	field->bytes = (struct proto){ msg->pos - len, len, msg->bad };
	return true;
}

struct proto_field proto__find(struct proto msg, u32 nr)
{
	struct proto_field field, found = { .bytes = { msg.pos, 0, msg.bad } };

	proto__for_each(field, msg) {
		if (field.nr == nr)
			found = field;
	}
	return found;
}

int perfetto_file__damaged(const struct perfetto_file *file, const char *why)
{
	pr_err("%s is a Perfetto trace, but damaged: %s.\n", file->path, why);
	return -EINVAL;
}

static int refuse(const struct perfetto_file *file, const char *why)
{
	pr_err("%s is a Perfetto trace, but its packet at byte %lld %s.\n", file->path,
	       (long long)file->offset, why);
	return -EINVAL;
}

static int too_large(const struct perfetto_file *file)
{
	return refuse(file, "is past the limit of " __stringify(PERFETTO_MAX_PACKET_MIB) " MiB");
}

/* Its contents are not kept. */
static int reserve(struct perfetto_buffer *buffer, size_t size)
{
	if (buffer->bytes && size <= buffer->size)
		return 0;
	free(buffer->bytes);
	buffer->size = max_t(size_t, size, MIN_BUFFER);
	buffer->bytes = malloc(buffer->size);
	return buffer->bytes ? 0 : -ENOMEM;
}

/* Returns the size of the result, or -ENOSPC, -EINVAL or -EOPNOTSUPP. */
static ssize_t decompress(const struct proto_field *in __maybe_unused,
			  struct perfetto_buffer *out __maybe_unused)
{
#ifdef HAVE_ZLIB_SUPPORT
	if (in->nr == PACKET_DEFLATE) {
		uLongf size = out->size;
		int ret = uncompress(out->bytes, &size, in->bytes.pos, in->bytes.len);

		return ret == Z_OK ? (ssize_t)size : ret == Z_BUF_ERROR ? -ENOSPC : -EINVAL;
	}
#endif
#ifdef HAVE_ZSTD_SUPPORT
	if (in->nr == PACKET_ZSTD) {
		size_t size = ZSTD_decompress(out->bytes, out->size, in->bytes.pos, in->bytes.len);

		if (!ZSTD_isError(size))
			return size;
		return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? -ENOSPC : -EINVAL;
	}
#endif
	return -EOPNOTSUPP;
}

static struct proto_field find_compressed(struct proto packet)
{
	struct proto_field field = proto__find(packet, PACKET_DEFLATE);

	return field.nr ? field : proto__find(packet, PACKET_ZSTD);
}

static ssize_t read_compressed(struct perfetto_file *file, const struct proto_field *compressed,
			       int (*fn)(struct proto packet, void *arg), void *arg)
{
	struct perfetto_buffer *out = &file->unpacked;
	struct proto_field field;
	ssize_t len = -ENOSPC;
	struct proto packets;

	for (size_t size = out->size; len == -ENOSPC; size = min(4 * out->size, MAX_PACKET)) {
		len = reserve(out, size) ?: decompress(compressed, out);
		if (len == -ENOSPC && out->size == MAX_PACKET)
			return too_large(file);
	}
	if (len == -EOPNOTSUPP)
		return refuse(file, compressed->nr == PACKET_ZSTD ?
			      "needs a perf that is built with libzstd" :
			      "needs a perf that is built with zlib");
	if (len < 0)
		return len == -ENOMEM ? len : refuse(file, "does not decompress");

	packets = (struct proto){ out->bytes, len, &file->bad };
	proto__for_each(field, packets) {
		int err;

		file->bad |= field.nr != TRACE_PACKET || find_compressed(field.bytes).nr;
		err = file->bad ? 0 : fn(field.bytes, arg);
		if (err)
			return err;
	}
	return len;
}

static bool read_stream(pb_istream_t *in, pb_byte_t *buf, size_t count)
{
	return fread(buf, 1, count, in->state) == count;
}

ssize_t perfetto_file__read(struct perfetto_file *file,
			    int (*fn)(struct proto packet, void *arg), void *arg)
{
	pb_istream_t in = { read_stream, file->stream, .bytes_left = SIZE_MAX };
	struct proto_field compressed;
	struct proto packet;
	pb_wire_type_t type;
	bool ok, eof;
	ssize_t ret = 0;
	u64 len;
	u32 nr;

	file->offset = ftello(file->stream);
	ok = pb_decode_tag(&in, &type, &nr, &eof) && nr == TRACE_PACKET && type == PB_WT_STRING &&
	     pb_decode_varint(&in, &len);
	if (ok && len > MAX_PACKET)
		return too_large(file);
	if (ok && reserve(&file->stored, len))
		return -ENOMEM;
	if (!ok || !pb_read(&in, file->stored.bytes, len)) {
		if (ferror(file->stream))
			return refuse(file, "cannot be read");
		if (!feof(file->stream))
			return refuse(file, "is damaged");
		if (ftello(file->stream) == file->offset)
			return 0;
		refuse(file, "is cut short");
		pr_err("To read the rest, keep only what comes before it: head -c %lld\n",
		       (long long)file->offset);
		return -EINVAL;
	}

	packet = (struct proto){ file->stored.bytes, len, &file->bad };
	compressed = find_compressed(packet);
	if (!file->bad)
		ret = compressed.nr ? read_compressed(file, &compressed, fn, arg) : fn(packet, arg);
	if (file->bad)
		return refuse(file, "is damaged");
	return ret < 0 ? ret : ret + ftello(file->stream) - file->offset;
}

void perfetto_file__exit(struct perfetto_file *file)
{
	free(file->stored.bytes);
	free(file->unpacked.bytes);
	if (file->stream)
		fclose(file->stream);
}
