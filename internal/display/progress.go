package display

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

const (
	redrawEvery = 200 * time.Millisecond
	remindEvery = 30 * time.Second // CI systems stop a job that is silent for long
	mostLive    = 8
)

// Progress follows a run: on a terminal in a few lines that it redraws and in
// the end erases, and elsewhere with a plain line for each step that ends.
type Progress struct {
	printer Printer
	title   string
	started time.Time
	stop    chan struct{}
	ticking sync.WaitGroup

	mutex    sync.Mutex
	running  []runningStep
	finished int
	drawn    int
}

type runningStep struct {
	resource.Step
	started time.Time
}

// Follow starts showing progress under a title such as "Deploying". Call Stop.
func (p Printer) Follow(title string) *Progress {
	progress := &Progress{printer: p, title: title, started: time.Now(), stop: make(chan struct{})}
	every, tick := remindEvery, progress.remind
	if p.live {
		every, tick = redrawEvery, progress.redraw
	}
	progress.ticking.Go(func() {
		ticker := time.NewTicker(every)
		defer ticker.Stop()
		for {
			select {
			case <-progress.stop:
				return
			case <-ticker.C:
				progress.mutex.Lock()
				tick()
				progress.mutex.Unlock()
			}
		}
	})
	return progress
}

// Step takes note of a step that starts or ends, and reports whether it counts as finished.
// The qualifier goes before its name, where several stacks run at once.
func (p *Progress) Step(qualifier string, step resource.Step) (finished bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	step.Name = qualifier + step.Name
	if step.Status == resource.Started {
		p.running = append(p.running, runningStep{step, time.Now()})
		return false
	}
	// A step that needed no call of its own has no start.
	ended := runningStep{step, time.Now()}
	if i := slices.IndexFunc(p.running, func(s runningStep) bool { return s.URN == step.URN && s.Name == step.Name && s.Action == step.Action }); i >= 0 {
		ended.started = p.running[i].started
		p.running = slices.Delete(p.running, i, i+1)
	} else if step.Action != resource.Delete && step.Action != resource.Retain {
		return false
	}
	outcome := wordingOf(step.Action).done
	if step.Status == resource.Failed {
		outcome = "failed"
	} else {
		p.finished++
	}
	if !p.printer.live {
		p.printer.line("%s", ended.describe(outcome))
	}
	return step.Status != resource.Failed
}

// Note prints a line that stays.
func (p *Progress) Note(text string) {
	defer p.Pause()()
	report.Printf(p.printer.out, "%s\n", text)
}

// Pause erases the display and holds it still, for a prompt.
func (p *Progress) Pause() (resume func()) {
	p.mutex.Lock()
	p.erase()
	return p.mutex.Unlock
}

// Stop ends the display.
func (p *Progress) Stop() {
	close(p.stop)
	p.ticking.Wait()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
}

func (s runningStep) describe(verb string) string {
	return fmt.Sprintf("%-8s %s %s%s", verb, report.Escape(s.Name), ShortType(s.Type), Elapsed(s.started))
}

// Elapsed gives " (1m5s)", or nothing for less than a second.
func Elapsed(since time.Time) string {
	if elapsed := time.Since(since).Truncate(time.Second); elapsed > 0 {
		return fmt.Sprintf(" (%s)", elapsed)
	}
	return ""
}

func (p *Progress) remind() {
	if len(p.running) == 0 {
		p.printer.line("%s", p.heading())
	}
	for _, step := range p.running {
		p.printer.line("%s", step.describe(wordingOf(step.Action).doing))
	}
}

func (p *Progress) heading() string {
	if p.finished == 0 {
		return p.title + Elapsed(p.started)
	}
	return fmt.Sprintf("%s: %d done%s", p.title, p.finished, Elapsed(p.started))
}

func (p *Progress) redraw() {
	lines := []string{p.heading()}
	for _, step := range p.running[:min(len(p.running), mostLive)] {
		lines = append(lines, "  "+step.describe(wordingOf(step.Action).doing))
	}
	if more := len(p.running) - mostLive; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	p.erase()
	// With wrapping off, each line takes one row, so erase knows how far up to go.
	fmt.Fprint(p.printer.out, "\x1b[?7l"+strings.Join(lines, "\n")+"\n\x1b[?7h")
	p.drawn = len(lines)
}

func (p *Progress) erase() {
	if p.drawn > 0 {
		fmt.Fprintf(p.printer.out, "\r\x1b[%dA\x1b[J", p.drawn)
		p.drawn = 0
	}
}
