// SPDX-License-Identifier: GPL-2.0

// Each of 40 calls has a new goroutine, whose stack grows, and which then may change threads.
package main

import (
	"fmt"
	"runtime"
	"syscall"
	"time"
)

//go:noinline
func deep(n int) int {
	var pad [256]int

	if n == 0 {
		time.Sleep(5 * time.Millisecond)
		return 0
	}
	pad[n] = 1
	return deep(n-1) + pad[n]
}

//go:noinline
func handle(n int) int {
	var pad [1024]int

	pad[n] = 1
	return deep(n) + pad[n]
}

// This one keeps its thread.
//
//go:noinline
func nap(ms int64) {
	length := syscall.NsecToTimespec(ms * 1e6)

	for syscall.Nanosleep(&length, &length) != nil {
	}
}

// Its frame is too large for arm64 to make in one instruction.
//
//go:noinline
func preempted(n int) int {
	var pad [1024]int

	pad[n] = 1
	return pad[n/2]
}

// Each collection preempts the caller with a signal, which mostly arrives at a probe.
func amidCollections(calls int) {
	go func() {
		for {
			runtime.GC()
		}
	}()
	for i := 0; i < calls; i++ {
		preempted(i % 1024)
	}
}

func main() {
	results, sum := make(chan int), 0

	for i := 0; i < 40; i++ {
		go func() { results <- handle(50) }()
	}
	for i := 0; i < 40; i++ {
		sum += <-results
	}
	nap(200)
	amidCollections(2000)
	fmt.Println(sum)
}
