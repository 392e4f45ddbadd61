package fix

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/internal/yamledit"
)

// Save writes the fixed files, each in the encoding that it has. If one was edited meanwhile or is read-only, it writes none.
func (r Result) Save() error {
	contents := make([][]byte, len(r.Files))
	for i, file := range r.Files {
		var err error
		if contents[i], err = file.encode(); err != nil {
			return fmt.Errorf("%w, so nothing was fixed", err)
		}
	}
	for i, file := range r.Files {
		if err := yamledit.Save(filepath.FromSlash(file.Name), contents[i]); err != nil {
			return err
		}
	}
	return nil
}

func (f File) encode() ([]byte, error) {
	path := filepath.FromSlash(f.Name)
	// Replacing a file needs only the folder's permission, which would get round the file's own.
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return nil, fmt.Errorf("%s is read-only", f.Name)
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if before, err := yamledit.EncodeLike(saved, string(f.Before)); err != nil || !bytes.Equal(before, saved) {
		return nil, fmt.Errorf("%s was edited meanwhile, or is not valid in its encoding", f.Name)
	}
	return yamledit.EncodeLike(saved, string(f.After))
}
