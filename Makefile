# SPDX-License-Identifier: GPL-2.0
# Entry points. The work is done by the scripts in tools/dev.

dev := tools/dev
PREFIX ?= $(HOME)/.local
export ARCH BASE KERNEL STOCK CONFIG KERNEL_SRC TIMEOUT ONLY

# Not expanded by make, so that a command may hold $ and quotes.
unexport CMD
export GUEST_COMMAND := $(value CMD)

.PHONY: help demo test test-full check bench build perf static-perf install-perf run shell paths export dist
.NOTPARALLEL:

help:		## This list
	@sed -n 's/^\([a-z-]*\):.*## /make \1|/p' Makefile | awk -F'|' '{ printf "%-18s %s\n", $$1, $$2 }'
	@echo
	@echo 'BASE=6.12|7.3      The kernel to work on (6.12); test also takes BASE=all'
	@echo 'KERNEL=debian-V    Boot Debian'\''s own 6.1, 6.12, 6.12-rt or 7.3, or the image at a full path'
	@echo 'ARCH=arm64         Cross-build for arm64, and boot that'
	@echo 'STOCK=1            Use the base without the series'
	@echo 'CONFIG=debug|rt    Use a kernel with lockdep and KASAN, or with PREEMPT_RT'
	@echo 'KERNEL_SRC=PATH    A 6.12.y or 7.3.y tarball or tree, in place of Debian'\''s'
	@echo 'ONLY="STAGE..."    Run only these stages of test, test-full or bench'
	@echo 'TIMEOUT=SECONDS    When run and shell end the guest (3600)'

demo:		## Set up, build, boot, trace a workload and show the results
	@$(dev)/demo

test:		## check, then our ftrace selftests, KUnit and perf tests under QEMU
	@$(dev)/tests/run

test-full:	## Also KASAN, PREEMPT_RT, stress, upstream's tests, other architectures
	@$(dev)/tests/run --full

check:		## Compiler warnings, sparse, coccinelle, checkpatch, shell linters; is the export current?
	@$(dev)/tests/stages/check

bench:		## Costs and speeds, against stock
	@$(dev)/bench/run

build:		## The kernel and perf
	@$(dev)/build kernel perf selftests

perf:		## perf alone, for use on any kernel
	@$(dev)/build perf

static-perf:	## perf as one file that runs on any Linux; ARCH=arm64 for that
	@$(dev)/build static-perf
	@bash -c '. $(dev)/lib.sh && echo "$$static_perf"'

install-perf:	## Install our perf as PREFIX/bin/perf (PREFIX is ~/.local unless given)
	@$(dev)/install-perf "$(PREFIX)"

run:		## Run CMD='...' in the guest
	@$(dev)/vm/run "$${GUEST_COMMAND:?give CMD}"

shell:		## A shell in the guest
	@$(dev)/vm/run

paths:		## Print where the tree, bzImage, vmlinux, perf and static_perf are; builds nothing
	@bash -c '. $(dev)/lib.sh && printf "%s=%s\n" tree "$$tree" bzImage "$$bzImage" \
		vmlinux "$$kernel_dir/vmlinux" perf "$$perf" static_perf "$$static_perf"'

export:		## Write patches/6.12 and patches/7.3 from our files and patches/source
	@$(dev)/series/export

dist:		## Write a release tarball, with the series as sets to post
	@$(dev)/series/dist
