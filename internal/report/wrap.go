package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
)

// unbreakable matches what people copy: code in backticks, a command that ends a line, and a flag with its value.
// It also keeps "::" from starting a line, which a CI runner would take for a command.
var unbreakable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]*`" + `|(?:^|:\S* )((?:blueprint|pulumi|aws|git|go|cp) .*)|add: (--.*)|--[a-z-]+ \S+|\s+::`)
})

// Escaped text has no control characters, so these can hide the spaces and hyphens at which ansi.Wordwrap would break.
const hiddenSpace, hiddenHyphen = "\x01", "\x02"

// Wrap breaks an escaped line between words to fit a terminal, and indents the rest of it by hang columns.
// Elsewhere it changes nothing, so that each statement in a log stays on one line.
func (s Style) Wrap(line string, hang int) string {
	if s.Width <= hang || ansi.StringWidth(line) <= s.Width {
		return line
	}
	text := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(text)]
	for _, match := range unbreakable().FindAllStringSubmatchIndex(text, -1) {
		from, to := max(match[0], match[2], match[4]), match[1]
		text = text[:from] + strings.ReplaceAll(text[from:to], " ", hiddenSpace) + text[to:]
	}
	text = ansi.Wordwrap(strings.ReplaceAll(text, "-", hiddenHyphen), s.Width-max(hang, len(indent)), "")
	return indent + strings.NewReplacer(hiddenSpace, " ", hiddenHyphen, "-", "\n", "\n"+strings.Repeat(" ", hang)).Replace(text)
}

// Printf prints escaped text and wraps each line. One that is indented is an item of a list, and gets a hanging indent.
func Printf(w io.Writer, format string, args ...any) {
	style, lines := StyleFor(w), strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		hang := len(line) - len(strings.TrimLeft(line, " "))
		if hang > 0 {
			hang += 2
		}
		lines[i] = style.Wrap(line, hang)
	}
	fmt.Fprint(w, strings.Join(lines, "\n"))
}
