package load

import (
	"path/filepath"
	"strings"
)

// Canonical gives the absolute path without links, even of what does not exist.
func Canonical(path string) string {
	if path == "" {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	if strings.HasPrefix(filepath.Clean(path), "..") { // Abs goes up from $PWD, which may be a link
		absolute = filepath.Join(Canonical("."), path)
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(Canonical(parent), filepath.Base(absolute))
	}
	return absolute
}
