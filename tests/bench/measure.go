//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is a process that must succeed.
type command struct {
	project *project
	program string
	args    []string
	// says is text that it must print, so that doing nothing cannot win.
	says string
	// prepare runs before each run, and is not timed.
	prepare func()
}

func (c command) saying(format string, args ...any) command {
	c.says = fmt.Sprintf(format, args...)
	return c
}

func (c command) after(prepare func()) command {
	c.prepare = prepare
	return c
}

func (c command) output() string {
	var stdout strings.Builder
	c.run(&stdout)
	return stdout.String()
}

func (c command) process() *exec.Cmd {
	process := exec.Command(c.project.bench.find(c.program), c.args...)
	process.Dir, process.Env = c.project.dir, c.project.environment()
	return process
}

func (c command) run(stdout io.Writer) sample {
	if c.prepare != nil {
		c.prepare()
	}
	var said, complained tail
	process := c.process()
	process.Stdout, process.Stderr = io.MultiWriter(stdout, &said), &complained
	started := time.Now()
	err := process.Run()
	wall := time.Since(started)
	if err == nil && !bytes.Contains(said, []byte(c.says)) {
		err = fmt.Errorf("it did not say %q", c.says)
	}
	if err != nil {
		check(fmt.Errorf("%s %.100s in %s: %w\n%s%s", c.program, strings.Join(c.args, " "), c.project.dir, err, said, complained))
	}
	state := process.ProcessState
	return sample{wall: wall, cpu: state.UserTime() + state.SystemTime(), megabytes: state.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6, runs: 1}
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(chunk []byte) (int, error) {
	const kept = 4096
	*t = append(*t, chunk...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(chunk), nil
}

// sample is one run, or the medians and the peak of several.
type sample struct {
	wall, cpu time.Duration
	megabytes int64
	runs      int
}

func (s sample) String() string {
	return fmt.Sprintf("%s, %s CPU, %d MB", seconds(s.wall), seconds(s.cpu), s.megabytes)
}

func seconds(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// effort is how long to go on: for at least enough and three rounds, but no round starts after most.
type effort struct{ enough, most time.Duration }

// measure runs the commands in turn, so that a change in the machine's speed hits them alike.
func (b *bench) measure(e effort, commands ...command) []sample {
	samples := make([][]sample, len(commands))
	rounds := 0
	for started := time.Now(); ; {
		for i, c := range commands {
			samples[i] = append(samples[i], c.run(io.Discard))
		}
		rounds++
		if spent := time.Since(started); b.once || spent > e.most || spent > e.enough && rounds > 3 {
			break
		}
	}
	results := make([]sample, len(commands))
	for i, all := range samples {
		if rounds > 3 {
			all = all[1:] // The first round fills the page cache.
		}
		results[i] = summarise(all)
	}
	return results
}

func summarise(samples []sample) sample {
	var walls, cpus []time.Duration
	summary := sample{runs: len(samples)}
	for _, s := range samples {
		walls, cpus = append(walls, s.wall), append(cpus, s.cpu)
		summary.megabytes = max(summary.megabytes, s.megabytes)
	}
	summary.wall, summary.cpu = median(walls), median(cpus)
	return summary
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
