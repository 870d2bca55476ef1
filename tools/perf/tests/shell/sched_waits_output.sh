#!/bin/sh
# perf sched waits: what record --waits does to files (exclusive)
# SPDX-License-Identifier: GPL-2.0

# Dollars in single quotes are for jq, or for another shell.
# shellcheck disable=SC2016

set -e

# shellcheck source=lib/sched_waits.sh
. "${0%/*}/lib/sched_waits.sh"
waits_setup

record() {
	perf sched record --waits -B -N -o out/perf.data "$@"
}

list() {
	find out -type f -exec cksum {} + | sort
	find out -mindepth 1 -printf '%p %i %m %U\n' | sort
}

# changes_nothing MESSAGE OPTION...
changes_nothing() {
	expected=$1
	shift
	list >before
	refused "${expected}" record "$@"
	list | diff before - || fail "$* has changed files"
}

echo "Failures to start"
mkdir out
changes_nothing "No such file" -- ./mistyped
echo last >out/perf.data
echo older >out/perf.data.old
printf '#!/no/such/shell\n' >script
chmod +x script
changes_nothing "No such file" -- ./script
changes_nothing "No such file" --threads -- ./mistyped
changes_nothing "unknown option" --mistyped -- true
changes_nothing "mistyped" -e mistyped -- true
changes_nothing "filter" -e sched:sched_process_exit --filter 'mistyped == 1' -- true

echo "Options that would spoil it"
for option in "-c 10" -n --all-user --user-callchains --no-timestamp --exclude-perf \
	      "--filter pid==1" "--call-graph fp,4" "-D 10-20,30-40" --tail-synthesize; do
	# shellcheck disable=SC2086
	changes_nothing "cannot be used with" ${option} -- true
done

echo "A command that fails has been recorded"
if SUDO_UID=65534 SUDO_GID=65533 record -q -e cpu-clock -- false; then
	fail "its status is lost"
fi
[ "$(echo out/*)" = "out/perf.data out/perf.data.old" ] || fail "there are $(echo out/*)"
[ "$(cat out/perf.data.old)" = last ] || fail "the last recording is lost"
perf evlist -f -i out/perf.data | grep -q cpu-clock || fail "an event was left out"

echo "Owners"
[ "$(stat -c '%u %g %a' out/perf.data)" = "65534 65533 600" ] || fail "$(ls -ln out)"
SUDO_UID=65534 perf sched waits -i out/perf.data >/dev/null
refused "not owned" env SUDO_UID=1 perf sched waits -i out/perf.data

SUDO_UID=65534 record -q --threads -- true
[ -z "$(find out/perf.data ! -uid 65534 -o -perm /077)" ] || fail "$(ls -lna out/perf.data)"

umask 022
record -q -o - -- true >piped.data
[ "$(stat -c %a piped.data)" = 600 ] || fail "anyone can read a pipe's file"
