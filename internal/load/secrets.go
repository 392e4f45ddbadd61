package load

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const hiddenText = "[hidden]"

// secretKey finds a key whose value must not be shown. It works on text, since
// a file that does not parse has its lines quoted too.
var secretKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?i)(?:access_?key(?:_?id)?|secret_?key|token|password|passphrase|\bsecure|fn::secret|encryptedkey|encryptionsalt)["']?[ \t]*:(?:[ \t]+|$)`)
})

// Hide keeps a value out of the source lines of all findings made after it.
func (f *File) Hide(value *yaml.Node) {
	f.concealed = append(f.concealed, value)
	if f.hidden != nil {
		f.hideFrom(value.Line, value.Column)
	}
}

func (f *File) hideSecrets() {
	f.hidden = map[int]int{}
	for _, value := range f.concealed {
		f.hideFrom(value.Line, value.Column)
	}
	for i := range f.lines {
		line := f.lines[i]
		match := secretKey().FindStringIndex(line)
		if match == nil {
			continue
		}
		// A key that opens a block of declarations or a reference holds no secret itself.
		value := strings.TrimLeft(line[match[1]:], `"'`)
		if value == "" && opensMapping(f.lines[i+1:]) || isReference(value) {
			continue
		}
		f.hideFrom(i+1, utf8.RuneCountInString(line[:match[1]])+1)
	}
}

func opensMapping(lines []string) bool {
	return len(lines) > 0 && (strings.Contains(lines[0], ": ") || strings.HasSuffix(lines[0], ":"))
}

func isReference(value string) bool {
	value = strings.TrimRight(value, `"' `)
	return strings.HasPrefix(value, "${") && strings.Index(value, "}") == len(value)-1
}

// hideFrom hides the rest of a line, and the deeper lines that continue it.
func (f *File) hideFrom(line, column int) {
	if line > len(f.lines) {
		return
	}
	depth := indentOf(f.lines[line-1])
	if column <= depth+1 {
		depth-- // the value has a line of its own, so its siblings continue it
	}
	f.hideLine(line, column)
	for next := line + 1; next <= len(f.lines); next++ {
		text := f.lines[next-1]
		if strings.TrimSpace(text) != "" && indentOf(text) <= depth || f.hidden[next] == indentOf(text)+1 {
			return
		}
		f.hideLine(next, indentOf(text)+1)
	}
}

func (f *File) hideLine(line, column int) {
	if from, hidden := f.hidden[line]; hidden && from <= column {
		return
	}
	if text := []rune(f.lines[line-1]); column <= len(text) {
		f.lines[line-1] = string(text[:column-1]) + hiddenText
		f.hidden[line] = column
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
