package deploy

import (
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// showSummary prints a line for each stack, in the order of the run.
func (e *Environment) showSummary() {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STACK\tCHANGES\tWAITS FOR")
	for _, m := range e.members {
		outcome := m.summary
		switch {
		case m.skipped != "":
			outcome = "skipped: " + m.skipped
		case isRefusal(m.err):
			outcome = "refused"
		case m.err != nil:
			outcome = "did not finish"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", report.Escape(m.label), report.Escape(outcome), report.Escape(labels(m.after)))
	}
	_ = table.Flush() // it writes to memory
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(e.Command.Out, report.EscapeLine(strings.TrimRight(line, " \n")))
	}
}

func labels(members []*member) string {
	const mostNamed = 3
	var names []string
	for _, m := range members[:min(len(members), mostNamed)] {
		names = append(names, m.label)
	}
	if more := len(members) - mostNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func isRefusal(err error) bool {
	return errors.Is(err, ErrRefused) || errors.As(err, new(engine.RefusedError))
}

// failures joins the members' errors, each message once. It is a refusal only if all of them are.
func (e *Environment) failures() (err error) {
	var messages []string
	failed, refusal := map[string][]*member{}, true
	for _, m := range e.members {
		if errors.Is(m.err, ErrRefused) { // its preview says why
			err = ErrRefused
		} else if m.err != nil {
			message := m.err.Error()
			if failed[message] == nil {
				messages = append(messages, message)
			}
			failed[message], refusal = append(failed[message], m), refusal && isRefusal(m.err)
		}
	}
	for i, message := range messages {
		messages[i] = labels(failed[message]) + ": " + message
	}
	switch {
	case messages == nil:
		return err
	case refusal:
		return refuse("%s", strings.Join(messages, "\n"))
	}
	return errors.New(strings.Join(messages, "\n"))
}
