package cli

import (
	"io"
	"sync"
)

// checkedWriter keeps the first error for Run to report. Commands never see it, so a full disk or
// a reader that went away cannot end a deployment midway.
type checkedWriter struct {
	mutex  sync.Mutex
	writer io.Writer
	err    error
}

func (w *checkedWriter) Write(content []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil {
		_, w.err = w.writer.Write(content)
	}
	return len(content), nil
}

func (w *checkedWriter) failure() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.err
}
