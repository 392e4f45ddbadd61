//go:build linux

// Command bench times whole processes on generated inputs, and prints the results as Markdown.
//
// It imports nothing of the product: Linux counts a parent's peak memory into its child's.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

func main() {
	tools := flag.String("tools", "", "the `folder` that tests/tools/install prints")
	bin := flag.String("bin", "", "the `folder` that tests/bench/run builds into")
	pattern := flag.String("run", "", "time only the rows whose names match this `regexp`")
	keep := flag.Bool("keep", false, "keep the generated inputs, for profiling")
	once := flag.Bool("once", false, "run each command once, to check that the benchmark works")
	flag.Parse()

	if err := run(*tools, *bin, *pattern, *keep, *once); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(tools, bin, pattern string, keep, once bool) (err error) {
	defer func() {
		if stopped := recover(); stopped != nil {
			failed, expected := stopped.(failure)
			if !expected {
				panic(stopped)
			}
			err = failed
		}
	}()
	b := &bench{
		tools: must(filepath.Abs(tools)), bin: must(filepath.Abs(bin)), root: must(os.MkdirTemp("", "bench")),
		wanted: must(regexp.Compile(pattern)), once: once,
	}
	if keep {
		fmt.Fprintln(os.Stderr, "the inputs are in", b.root)
	} else {
		defer os.RemoveAll(b.root)
	}
	b.describeMachine()
	if b.printTargets()+b.printLanguageServer()+b.printSizedCommands()+b.printOtherCommands() == 0 {
		return fmt.Errorf("no row matches %q", pattern)
	}
	return nil
}

// failure ends the run from anywhere. Once a step has failed, no figure is worth printing.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) describeMachine() {
	processor := "an unknown processor"
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(must(os.ReadFile("/proc/cpuinfo"))); found != nil {
		processor = string(found[1])
	}
	load, _, _ := strings.Cut(string(must(os.ReadFile("/proc/loadavg"))), " ")
	peers := b.newProject("versions", "")
	version := func(program string, args ...string) string {
		return strings.TrimSpace(peers.command(program, args...).output())
	}
	fmt.Printf("Measured on %d cores of %s, at load %s, with %s, Pulumi %s, %s and %s.\n", runtime.NumCPU(), processor, load,
		runtime.Version(), version("pulumi", "version"), strings.Replace(version("check-jsonschema", "--version"), ", version", "", 1), version("jq", "--version"))
	fmt.Println("Times are medians of alternating runs. CPU time includes the plugins that a command waits for; memory is the peak of the largest process.")
}

// table prints each row when it is ready, and its head with the first.
type table struct {
	columns []string
	rows    int
}

func (t *table) add(cells ...string) {
	if t.rows == 0 {
		fmt.Printf("\n| %s |\n%s|\n", strings.Join(t.columns, " | "), strings.Repeat("|---", len(t.columns)))
	}
	t.rows++
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}
