package cli

import (
	"errors"
	"fmt"
	"io"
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
	fmt.Fprintln(stderr, "error:", err)
	if errors.As(err, new(refusal)) {
		return 1
	}
	return 2
}
