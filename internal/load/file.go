package load

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
)

// Decode turns a file as an editor or shell saved it into UTF-8 without a BOM.
func Decode(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// File is one YAML file, parsed once.
type File struct {
	// Name is the path that findings show.
	Name string
	// Text is the UTF-8 that was parsed, and so the bytes to run.
	Text []byte
	// Root is nil if the file is empty or could not be parsed.
	Root *yaml.Node
	// Findings are the file's mistakes as YAML, whatever it is meant to hold.
	Findings []finding.Finding

	mutex      sync.Mutex
	lines      []string         // split on first use, with secrets hidden
	hidden     map[int]int      // line -> first column that holds a secret
	secrets    map[int][]string // line -> how its hidden values begin
	longQuotes int
}

// Broken reports whether nothing could be read from the file.
func (f *File) Broken() bool { return f.Root == nil && len(f.Findings) > 0 }

// At returns the place of a node, or the start of the file for nil.
func (f *File) At(node *yaml.Node) finding.Place {
	if node == nil {
		return f.place(1, 1, 0)
	}
	return f.place(node.Line, node.Column, writtenLength(node))
}

// Error returns a finding at a node that no waiver lifts.
func (f *File) Error(node *yaml.Node, rule, hint, format string, args ...any) finding.Finding {
	return errorAt(f.At(node), rule, hint, fmt.Sprintf(format, args...))
}

func errorAt(place finding.Place, rule, hint, message string) finding.Finding {
	return finding.Finding{Rule: rule, Severity: finding.Error, Message: message, Hint: hint, Place: place, Unwaivable: true}
}

func writtenLength(node *yaml.Node) int {
	length := utf8.RuneCountInString(node.Value)
	switch {
	case node.Kind == yaml.AliasNode:
		return length + 1
	case node.Kind != yaml.ScalarNode || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return 1
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return length + 2
	}
	return length
}

func (f *File) place(line, column, length int) finding.Place {
	// Quoting a huge line for each of its many mistakes would take quadratic time.
	const longLine, mostLongQuotes = 4096, 50
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	place := finding.Place{File: f.Name, Line: line, Column: column, EndColumn: column + max(length, 1)}
	if line <= len(f.lines) {
		place.Source = f.lines[line-1]
	}
	if len(place.Source) > longLine {
		if f.longQuotes++; f.longQuotes > mostLongQuotes {
			place.Source = ""
		}
	}
	if from, secret := f.hidden[line]; secret {
		place.EndColumn = max(column+1, min(place.EndColumn, from+len(hiddenText)))
		if column == from {
			place.EndColumn = from + len(hiddenText)
		}
	}
	return place
}

// index splits the text where the YAML parser counts a new line.
func (f *File) index() {
	if f.hidden != nil {
		return
	}
	f.hidden, f.secrets = map[int]int{}, map[int][]string{}
	text := string(f.Text)
	for _, lineBreak := range []string{"\r\n", "\r", "\u0085", "\u2028", "\u2029"} {
		text = strings.ReplaceAll(text, lineBreak, "\n")
	}
	if text != "" {
		f.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	f.hideAfter(looksSecret)
}
