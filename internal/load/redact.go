package load

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`) })

// beginning returns as much of a written value as reads the same however it is quoted.
func beginning(value string) string {
	const longest = 64
	value = strings.TrimLeft(value, `"' `)
	return strings.ToValidUTF8(value[:min(strings.IndexAny(value+" ", " \t\"'\\,]}"), longest)], "")
}

// Redact takes what is hidden out of a message about a line.
func (f *File) Redact(message string, line int) string {
	// A quoted value can go on for some lines before it is clipped.
	const reach, mostInLine = 20, 50
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for next := line; next < line+reach; next++ {
		for _, secret := range f.secrets[next][:min(len(f.secrets[next]), mostInLine)] {
			if secret == "" || !strings.Contains(message, secret) {
				continue
			}
			message = quotation().ReplaceAllStringFunc(message, func(quoted string) string {
				before, _, found := strings.Cut(quoted, secret)
				if !found || before == "" || len(secret) <= 2 && (next > line || before != `"`) || strings.Contains(f.lines[line-1], strings.Trim(quoted, `"`)) {
					return quoted
				}
				return before + hiddenText + `"`
			})
			// Outside quotes, a plain word is the message's own.
			if next == line && len(secret) > 2 && strings.ContainsFunc(secret, func(r rune) bool { return !unicode.IsLetter(r) }) && !strings.Contains(f.lines[line-1], secret) {
				message = regexp.MustCompile(regexp.QuoteMeta(secret)+`[^\s"]*`).ReplaceAllLiteralString(message, hiddenText)
			}
		}
	}
	return message
}
