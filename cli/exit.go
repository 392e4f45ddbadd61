package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/secopslog/blueprint/internal/report"
)

// errFindings ends a command whose report already says what is wrong.
var errFindings = errors.New("findings were reported")

// refusal is a command that ran and said no, as opposed to one that could not run.
type refusal struct{ error }

func refuse(format string, args ...any) error {
	return refusal{fmt.Errorf(format, args...)}
}

func exitStatus(err error, stderr io.Writer) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	// An error may quote a blueprint, whose text must not reach a terminal or a CI runner as a command.
	for line := range strings.SplitSeq("error: "+err.Error(), "\n") {
		report.Printf(stderr, "%s\n", report.EscapeLine(strings.ReplaceAll(line, "\t", "  ")))
	}
	if errors.As(err, new(refusal)) {
		return 1
	}
	return 2
}
