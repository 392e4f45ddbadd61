// Package noquery keeps the program from questioning the terminal as it starts.
//
// Pulumi links bubbletea, whose init asks the terminal for its colours and waits five seconds on one
// that does not answer, as under docker run -t. It asks nothing of a dumb terminal. Go initialises this
// package first, because it imports only os and sorts before os/signal, which bubbletea needs.
package noquery

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// RestoreTerm gives TERM its real value again.
func RestoreTerm() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
