// The coverage of encoding/json, when that is compiled with the counters of Go's own fuzzer.
package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unsafe"
)

const longestTracedInput = 4096

// The linker puts these two around the counters.
//
//go:linkname firstCounter internal/fuzz._counters
var firstCounter [0]byte

//go:linkname endOfCounters internal/fuzz._ecounters
var endOfCounters [0]byte

func init() {
	length := uintptr(unsafe.Pointer(&endOfCounters)) - uintptr(unsafe.Pointer(&firstCounter))
	counters := unsafe.Slice((*byte)(unsafe.Pointer(&firstCounter)), length)
	// For each counter, a bit for each range of counts that was seen.
	seen := make([]uint16, length)
	reportCoverage = func(answers *bufio.Writer, inputBytes int) {
		for at := 0; at < len(counters); at++ {
			if at+8 <= len(counters) && binary.LittleEndian.Uint64(counters[at:]) == 0 {
				at += 7
				continue
			}
			bucket := bits.Len8(counters[at])
			if bucket > 0 && seen[at]&(1<<bucket) == 0 && inputBytes <= longestTracedInput {
				seen[at] |= 1 << bucket
				fmt.Fprintln(answers, "cover", at*16+bucket)
			}
			counters[at] = 0
		}
	}
}

// The compiled code calls these, and the runtime has them only in a build for libFuzzer.

//go:linkname traceCmp1 runtime.libfuzzerTraceCmp1
func traceCmp1(_, _ uint8, _ uint) {}

//go:linkname traceCmp2 runtime.libfuzzerTraceCmp2
func traceCmp2(_, _ uint16, _ uint) {}

//go:linkname traceCmp4 runtime.libfuzzerTraceCmp4
func traceCmp4(_, _ uint32, _ uint) {}

//go:linkname traceCmp8 runtime.libfuzzerTraceCmp8
func traceCmp8(_, _ uint64, _ uint) {}

//go:linkname traceConstCmp1 runtime.libfuzzerTraceConstCmp1
func traceConstCmp1(_, _ uint8, _ uint) {}

//go:linkname traceConstCmp2 runtime.libfuzzerTraceConstCmp2
func traceConstCmp2(_, _ uint16, _ uint) {}

//go:linkname traceConstCmp4 runtime.libfuzzerTraceConstCmp4
func traceConstCmp4(_, _ uint32, _ uint) {}

//go:linkname traceConstCmp8 runtime.libfuzzerTraceConstCmp8
func traceConstCmp8(_, _ uint64, _ uint) {}

//go:linkname hookStrCmp runtime.libfuzzerHookStrCmp
func hookStrCmp(_, _ string, _ uint) {}

//go:linkname hookEqualFold runtime.libfuzzerHookEqualFold
func hookEqualFold(_, _ string, _ uint) {}
