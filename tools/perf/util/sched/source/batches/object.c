// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <string.h>
#include "object.h"
#include "stream.h"

/* These return the end of what they put. Nearly every switch can need one, so no printf(). */
static char *put_number(char *at, u64 number)
{
	char digits[20], *first = digits + sizeof(digits);

	do {
		*--first = '0' + number % 10;
		number /= 10;
	} while (number);
	return mempcpy(at, first, digits + sizeof(digits) - first);
}

static char *put_path(char *at, const struct sched_rec_object *rec)
{
	const char *end = rec->data + rec->len;

	if (rec->form & SCHED_OBJECT_CUT)
		at = stpcpy(at, "...");
	if (!rec->len)
		*at++ = '/';
	while (end > rec->data) {
		const char *slash = memrchr(rec->data, '/', --end - rec->data);
		const char *start = slash ? slash + 1 : rec->data;

		*at++ = '/';
		at = mempcpy(at, start, end - start);
		end = start;
	}
	return rec->form & SCHED_OBJECT_DELETED ? stpcpy(at, " (deleted)") : at;
}

static char *put_inode(char *at, const char *prefix, const struct sched_rec_object *rec)
{
	u64 inode;

	if (rec->len < sizeof(inode))
		return at;
	memcpy(&inode, rec->data, sizeof(inode));
	return stpcpy(put_number(stpcpy(at, prefix), inode), "]");
}

static char *put_peer(char *at, const char *prefix, const struct sched_rec_object *rec)
{
	struct sched_rec_peer peer;
	struct in6_addr address;

	if (rec->len < sizeof(peer))
		return at;
	memcpy(&peer, rec->data, sizeof(peer));
	memcpy(&address, rec->data, sizeof(address));

	at = stpcpy(at, prefix);
	if (IN6_IS_ADDR_V4MAPPED(&address)) {
		for (int i = 12; i < 16; i++)
			at = stpcpy(put_number(at, address.s6_addr[i]), i < 15 ? "." : ":");
	} else {
		*at++ = '[';
		inet_ntop(AF_INET6, &address, at, INET6_ADDRSTRLEN);
		at = stpcpy(at + strlen(at), "]:");
	}
	return put_number(at, peer.port);
}

/* As in /proc/net/unix, an abstract name has '@' for each NUL. */
static char *put_unix(char *at, const struct sched_rec_object *rec)
{
	size_t len = rec->len && *rec->data ? strnlen(rec->data, rec->len) : rec->len;

	for (size_t i = 0; i < len; i++)
		*at++ = rec->data[i] ?: '@';
	return at;
}

size_t sched_rec_object__name(const struct sched_rec_object *rec, char *name,
			      enum sched_object_type *type)
{
	u16 form = rec->form & SCHED_OBJECT_FORM;
	char *end = name;

	*type = SCHED_FOR_SOCKET;
	switch (sizeof(*rec) + rec->len <= sched_rec__size(&rec->head) ? form : 0) {
	case SCHED_OBJECT_FILE:
	case SCHED_OBJECT_MAPPED:
	case SCHED_OBJECT_FIFO:
		*type = form == SCHED_OBJECT_FILE ? SCHED_FOR_FILE :
			form == SCHED_OBJECT_FIFO ? SCHED_FOR_PIPE : SCHED_FOR_FAULT;
		if (!memchr(rec->data, '\0', rec->len))
			end = put_path(name, rec);
		break;
	case SCHED_OBJECT_PIPE:
		*type = SCHED_FOR_PIPE;
		end = put_inode(name, "pipe:[", rec);
		break;
	case SCHED_OBJECT_SOCKET:
		end = put_inode(name, "socket:[", rec);
		break;
	case SCHED_OBJECT_UNIX:
		end = put_unix(name, rec);
		break;
	case SCHED_OBJECT_TCP:
	case SCHED_OBJECT_UDP:
		end = put_peer(name, form == SCHED_OBJECT_TCP ? "tcp " : "udp ", rec);
		break;
	case SCHED_OBJECT_DISK:
		*type = SCHED_FOR_DISK;
		end = mempcpy(stpcpy(name, "/dev/"), rec->data, strnlen(rec->data, rec->len));
		break;
	default:
		break;
	}
	*end = '\0';
	return end - name;
}
