package rig

import (
	"sync"
	"sync/atomic"
)

// Hold stops a command at one call to AWS, after AWS has acted on it and before the answer is back.
type Hold struct {
	account *Account
	reached chan Call
	// Release lets the answer through.
	Release func()
}

// HoldAt holds the nth later call that matches, counting from 1.
func (a *Account) HoldAt(n int, matches func(Call) bool) *Hold {
	released := make(chan struct{})
	hold := &Hold{account: a, reached: make(chan Call, 1), Release: sync.OnceFunc(func() { close(released) })}
	a.t.Cleanup(hold.Release)
	var seen atomic.Int64
	a.Intercept(func(call Call, perform func()) *Refusal {
		if matches(call) && seen.Add(1) == int64(n) {
			perform()
			hold.reached <- call
			<-released
		}
		return nil
	})
	return hold
}

// Await returns once the process is held. The test stops if it ends first.
func (h *Hold) Await(process *Process) {
	t := h.account.t
	t.Helper()
	select {
	case call := <-h.reached:
		t.Logf("holding %s %s", call.Service, call.Action)
	case <-process.done:
		t.Fatalf("the command ended before the call to hold:\n%s", process.Wait().Output())
	}
}

// Action matches the calls of one action.
func Action(name string) func(Call) bool {
	return func(call Call) bool { return call.Action == name }
}
