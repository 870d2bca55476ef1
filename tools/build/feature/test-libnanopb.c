// SPDX-License-Identifier: GPL-2.0
#if __has_include("nanopb/pb_decode.h")
#include <nanopb/pb_decode.h>
#else
#include <pb_decode.h>
#endif

int main(void)
{
	pb_istream_t in = pb_istream_from_buffer(NULL, 0);
	uint64_t value;

	return pb_decode_varint(&in, &value);
}
