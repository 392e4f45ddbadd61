package report

import (
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// runnerCommand starts a command for a CI runner, anywhere in a line of a log.
const runnerCommand = "##["

// Escape makes someone else's text safe inside one line of a terminal or a CI
// log. Use EscapeLine where the text starts the line.
func Escape(text string) string {
	text = replaceUnsafe(text, func(r rune) string {
		return strings.Trim(strconv.QuoteRuneToASCII(r), "'")
	})
	return strings.ReplaceAll(text, runnerCommand, `#\x23[`)
}

// StartsCommand reports whether a CI runner would take a line that starts with text for a workflow command.
func StartsCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "::") }

// EscapeLine is Escape for text that starts a line.
func EscapeLine(text string) string {
	if StartsCommand(text) {
		text = "|" + text
	}
	return Escape(text)
}

// Clip shortens someone's text for a message.
func Clip(text string) string { return ClipTo(text, 120) }

// ClipTo cuts text after a number of characters, and marks the cut.
func ClipTo(text string, longest int) string {
	for i := range text {
		if longest--; longest < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

func replaceUnsafe(text string, spell func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(spell(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Colour is an ANSI text attribute.
type Colour string

// The attributes that reports use.
const (
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "1;31"
	Green  Colour = "1;32"
	Yellow Colour = "1;33"
	Cyan   Colour = "36"
)

// Style is what an output stream can show. The zero Style is plain text.
type Style struct {
	Coloured bool
	// Width is the terminal's width, or 0 when the stream is not a terminal.
	Width int
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// StyleFor colours a terminal, unless NO_COLOR is set or TERM is dumb.
func StyleFor(w io.Writer) Style {
	file, ok := w.(*os.File)
	if !ok || !IsTerminal(file) {
		return Style{}
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return Style{Coloured: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

// Paint colours text where the stream shows colour.
func (s Style) Paint(colour Colour, text string) string {
	if !s.Coloured {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}
