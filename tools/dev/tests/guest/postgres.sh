# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For a script whose first argument is where PostgreSQL is unpacked. It goes on in /tmp.
set -uo pipefail
cd /tmp || exit

# The server does not run as root, and others may have no way to the cache.
mkdir postgresql && mount --bind "$1" postgresql || exit
bin=/tmp/postgresql/usr/lib/postgresql/15/bin

pg() {
	PGHOST=127.0.0.1 PGDATABASE=postgres \
		setpriv --reuid nobody --regid nogroup --clear-groups "$bin/$1" "${@:2}"
}

# Only the log of changes is on the disk.
start_postgres() {
	mkfs.ext4 -q -E nodiscard,lazy_journal_init=1 /dev/vda 64M && mkdir disk &&
		mount -t ext4 -o noinit_itable /dev/vda disk && chown nobody disk &&
		pg initdb -D data -X /tmp/disk/wal --wal-segsize=1 --no-sync --no-locale -A trust &&
		sync &&
		pg pg_ctl -D data -l server.log -w -t 300 start \
			-o '-k /tmp -c track_wal_io_timing=on -c autovacuum=off -c jit=off' &&
		pg psql -c 'create table counter (n int)' -c 'insert into counter values (0)'
}
