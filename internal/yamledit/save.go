package yamledit

import (
	"bytes"
	"fmt"
	"os"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"

	"github.com/secopslog/blueprint/internal/load"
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

// Save replaces a file whole or not at all, and keeps its mode, its owner and any symbolic link to it.
func Save(path string, content []byte) error {
	was, err := os.Stat(path)
	if err == nil {
		err = atomic.WriteFile(load.Canonical(path), bytes.NewReader(content))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	keepOwner(path, was)
	return nil
}
