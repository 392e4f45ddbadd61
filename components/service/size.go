package service

import (
	"fmt"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
)

const (
	smallestCPU = 256
	gib         = 1024
)

// size is the memory in MiB that Fargate offers with an amount of CPU.
type size struct{ cpu, least, most, step int }

func sizes() []size {
	return []size{
		{256, gib / 2, 2 * gib, gib}, {512, gib, 4 * gib, gib}, {1024, 2 * gib, 8 * gib, gib}, {2048, 4 * gib, 16 * gib, gib},
		{4096, 8 * gib, 30 * gib, gib}, {8192, 16 * gib, 60 * gib, 4 * gib}, {16384, 32 * gib, 120 * gib, 8 * gib},
	}
}

func (s size) offers(memory int) bool {
	return memory == s.least || memory > s.least && memory <= s.most && memory%s.step == 0
}

func (s size) String() string {
	if s.cpu == smallestCPU {
		return "512, 1024 or 2048"
	}
	return fmt.Sprintf("%d to %d in steps of %d", s.least, s.most, s.step)
}

// fit returns the smallest size that has the CPU and the memory. Either may be nil.
func fit(cpu, memory *int) (size, bool) {
	all := sizes()
	i := slices.IndexFunc(all, func(s size) bool { return (cpu == nil || s.cpu == *cpu) && (memory == nil || s.offers(*memory)) })
	return all[max(i, 0)], i >= 0
}

func checkSize(cpu, memory kit.Value) {
	units, mib := knownInt(cpu), knownInt(memory)
	ofCPU, cpuExists := fit(units, nil)
	ofMemory, memoryExists := fit(nil, mib)
	switch _, fits := fit(units, mib); {
	case fits:
	case !cpuExists:
		cpu.Fail(ruleSize, "is not a size that Fargate supports", "use 256, 512, 1024, 2048, 4096, 8192 or 16384; 1024 is one vCPU")
	case units == nil:
		memory.Fail(ruleSize, "is not a size that Fargate supports", "use a size in MiB: 512, or a multiple of 1024 up to 30720, of 4096 up to 61440, or of 8192 up to 122880")
	case memoryExists:
		memory.Fail(ruleSize, fmt.Sprintf("is not supported with cpu %d", *units), fmt.Sprintf("use %s, or set cpu to %d", ofCPU, ofMemory.cpu))
	default:
		memory.Fail(ruleSize, fmt.Sprintf("is not supported with cpu %d", *units), fmt.Sprintf("use a size in MiB: %s", ofCPU))
	}
}

func knownInt(v kit.Value) *int {
	if n, known := v.Int(); known {
		return &n
	}
	return nil
}
