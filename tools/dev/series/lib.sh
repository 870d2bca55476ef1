# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Questions about the series, for the export and the checks.

# format_patches ARGUMENTS...: the same files for anybody, at any time. Hunks that are
# joined have more to tell their place by, if the lines have moved.
format_patches() {
	repo_git format-patch -q --zero-commit --no-signature --abbrev=12 \
		--inter-hunk-context=2 --no-renames "$@"
}

# Prints each set's name, and how many patches it has on this base.
series_sets() {
	awk -v base="$base" '
		/^\[/ { name[++sets] = substr($1, 2, length($1) - 2); next }
		sets && /^[^#]/ && (NF == 1 || $2 == base) { count[sets]++ }
		END { for (i = 1; i <= sets; i++) if (count[i]) print name[i], count[i] }
	' "$top/patches/source/series"
}

# A reviewer can take in each patch and each set, and finds nothing of an older base.
series_can_be_posted() {
	local max_lines=1200 max_patches=15 name count

	! {
		repo_git log --reverse --no-renames --numstat --format='=%s' base..refs/series |
			awk -v max=$max_lines '
				function tell() { if (n > max) print "\"" s "\" adds " n " lines; split it" }
				/^=/ { tell(); s = substr($0, 2); n = 0; next }
				{ n += $1 }
				END { tell() }'
		series_sets | while read -r name count; do
			((count <= max_patches)) || echo "the set $name has $count patches; split it"
			[ -s "$top/patches/source/covers/$name.txt" ] ||
				echo "the set $name has no cover letter"
		done
		[ "$base" = "${bases[0]}" ] || {
			repo_git log --format=%B base..refs/series
			repo_git diff -U0 base refs/series | grep '^+'
			cat "$top"/patches/source/covers/*
		} | grep -E "\b${bases[0]/./[._]}\b|(\"|util/|task_)compat\.h|TOOL_OP" |
			sed "s/^/the $base series has a trace of ${bases[0]}: /"
		true
	} | grep . >&2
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

# Applied with "git am", patches/BASE gives the commits that our files give.
export_is_current() {
	local head

	head=$(apply_patches base "$patches"/*.patch) &&
		cmp -s <(repo_git log --format='%T%n%B' "base..$head") \
			<(repo_git log --format='%T%n%B' base..refs/series) && return
	echo "patches/$base is stale; run make export" >&2
	return 1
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
		{
			# However the tool spells the way to the tree, the path ends as ours does.
			for (file = $1; !((file ":" $2) in ours) && sub(/^[^\/]*\//, "", file); )
				;
		}
		(file ":" $2) in ours
	' <(repo_git diff -U0 base HEAD) -
}

# our_warnings BUILD_DIR: what perf-gcc kept there, as far as it is about the series. That is
# all that a file of ours drew, and each line that points to a line of ours, as a note may.
our_warnings() {
	local kept folder source

	find "$1" -name '*.o.warnings' | while read -r kept; do
		{ read -r folder && read -r source; } <"$kept"
		# The object of a file that has been removed stays behind.
		(cd "$folder" && [ -e "$source" ]) || continue
		{
			grep -m 1 ': warning: ' "$kept" | sed "s|^|$source:1: |"
			sed -nE '/ from [^ ]+[,:]$/d; s/^( +inlined from .* at )?([^ :]+:[0-9]+:)/\2/p' "$kept"
		} | while IFS=: read -r file rest; do
			echo "$(cd "$folder" && realpath -ms "$file"):$rest"
		done
	done | our_findings
}
