package yamledit

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
)

// EncodeLike gives text the encoding and BOM that a file was saved with.
func EncodeLike(saved []byte, text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(saved, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM.NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(saved, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(saved, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	}
	return []byte(text), nil
}

// Save replaces a file whole or not at all, and keeps its mode and any link to it.
func Save(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = atomic.WriteFile(target, bytes.NewReader(content))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
