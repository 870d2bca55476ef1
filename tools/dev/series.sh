# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# How patches/, the scratch tree and the readable copies are kept in step.
# The ref "synced" is the commit that equalled patches/ when the two last met,
# and $repo/.git/patches.sum is what patches/ held then.

generated=(kernel tools/perf selftests Documentation/trace MAINTAINERS.snippet)

patches_sum() {
	(cd "$patches" && find . -name '*.patch' -print0 | sort -z | xargs -0r sha256sum)
}

patches_unchanged() {
	patches_sum | cmp -s - "$repo/.git/patches.sum"
}

mark_synced() {
	repo_git update-ref refs/synced HEAD
	patches_sum >"$repo/.git/patches.sum"
}

tree_is_clean() {
	[ -z "$(repo_git status --porcelain)" ] &&
		[ ! -d "$repo/.git/rebase-merge" ] && [ ! -d "$repo/.git/rebase-apply" ]
}

tree_is_exported() {
	tree_is_clean && [ "$(repo_git rev-parse HEAD)" = "$(repo_git rev-parse refs/synced)" ]
}

# apply_patches BASE PATCH...: "git am", away from the tree; prints the commit.
apply_patches() {
	local work status=0

	work=$(mktemp -d "$cache/am.XXXXXX")
	repo_git worktree add -q --no-checkout --detach "$work" "$1"
	plain_git -C "$work" read-tree HEAD
	plain_git -C "$work" am -q --committer-date-is-author-date "${@:2}" >&2 </dev/null &&
		plain_git -C "$work" rev-parse HEAD || status=1
	repo_git worktree remove --force "$work"
	return $status
}

# write_copies COMMIT DIR: the files that the series adds, as the project lays them out.
write_copies() {
	local mode blob path

	repo_git diff --raw --no-renames --abbrev=40 --diff-filter=A base "$1" |
	while read -r _ mode _ blob _ path; do
		path=${path#tools/testing/}
		mkdir -p "$(dirname "$2/$path")"
		repo_git cat-file blob "$blob" >"$2/$path"
		chmod "${mode: -3}" "$2/$path"
	done
	repo_git diff base "$1" -- MAINTAINERS | sed -n 's/^+\([^+]\)/\1/p' >"$2/MAINTAINERS.snippet"
}

# copies_match COMMIT: names each copy that differs from it.
copies_match() {
	local expected path status=0

	expected=$(mktemp -d)
	write_copies "$1" "$expected"
	for path in "${generated[@]}"; do
		[ -e "$expected/$path" ] || [ -e "$top/$path" ] || continue
		diff -rqN "$expected/$path" "$top/$path" | sed 's/.* and \(.*\) differ/edited: \1/' >&2 ||
			status=1
	done
	rm -r "$expected"
	return $status
}

# series_files FILTER PATTERN...: what the series adds (A) or touches (AM), relative to the tree
series_files() {
	repo_git diff --name-only --no-renames --diff-filter="$1" base HEAD -- "${@:2}"
}

# Passes on those "FILE:LINE:" findings that are about a line which the series adds.
our_findings() {
	awk -F: '
		NR == FNR && /^\+\+\+ b\// { file = substr($0, 7) }
		NR == FNR && /^@@ / {
			split($0, word, " ")
			count = split(word[3], range, ",") > 1 ? range[2] : 1
			for (i = 0; i < count; i++)
				ours[file ":" range[1] + i]
		}
		NR == FNR { next }
		{ file = $1; sub(/.*\/linux\/(\.\/)?kernel\//, "kernel/", file)
		  sub(/^(.*\/patched\/linux|(\.\.\/)+linux|\.)\//, "", file) }
		(file ":" $2) in ours
	' <(repo_git diff -U0 base HEAD) -
}
