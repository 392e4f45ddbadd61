// Package stacks is the workflow of the commands that edit a stack's state and deploy nothing:
// lock, work out the edit, show it, ask, and write.
package stacks

import (
	"fmt"
	"io"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// Session is how a command talks to the person who runs it.
type Session struct {
	Out io.Writer
	// Confirm returns an error unless the person agrees.
	Confirm    func(question string) error
	Passphrase engine.AskPassphrase
}

func (s Session) printf(format string, args ...any) { report.Printf(s.Out, format, args...) }

func refuse(format string, args ...any) error {
	return engine.RefusedError{Reason: fmt.Sprintf(format, args...)}
}
