package load

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
)

const hiddenText = "[hidden]"

// secretKeyEndings are the ends of keys whose values are never shown.
var secretKeyEndings = []string{
	"accesskey", "accesskeyid", "access_key", "access_key_id", "secretkey", "secret_key", "token",
	"apikey", "api_key", "clientsecret", "client_secret", "privatekey", "private_key",
	"password", "passphrase", "secure", "encryptedkey", "encryptionsalt",
}

// Hide keeps a value out of the source lines of places made or requoted from now on.
func (f *File) Hide(value *yaml.Node) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	f.hideFrom(value.Line, value.Column)
}

// HoldsSecret reports whether anything in the file has been hidden so far.
func (f *File) HoldsSecret() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	return len(f.hidden) > 0
}

// Reveals reports whether an edit of the file would show a hidden value, or its length.
func (f *File) Reveals(edit finding.Edit) bool {
	if edit.Text == "" && edit.Start.Column == 1 && edit.End.Column == 1 {
		return false
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	for line := edit.Start.Line; line <= edit.End.Line; line++ {
		if from, hidden := f.hidden[line]; hidden && (line < edit.End.Line || edit.End.Column >= from) {
			return true
		}
	}
	return false
}

// Requote brings a place's source line up to date with what is hidden.
func (f *File) Requote(place *finding.Place) {
	if place.Source != "" {
		*place = f.place(place.Line, place.Column, place.EndColumn-place.Column)
	}
}

// HideKeys is Hide for the value of every key with one of the names, in any namespace.
func (f *File) HideKeys(names map[string]bool) {
	if len(names) == 0 {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	f.hideAfter(func(key string) bool { return names[key] })
}

// hideAfter works on text, since a file that does not parse is quoted too.
func (f *File) hideAfter(isSecret func(key string) bool) {
	for i := range f.lines {
		line := f.lines[i]
		for colon := range len(line) {
			if line[colon] != ':' && line[colon] != '=' {
				continue
			}
			if word := lastWord(line[:colon]); !isSecret(word) && !strings.HasSuffix(line[:colon], "fn::secret") && !isUser(word, line[colon:]) {
				continue
			}
			value := strings.TrimLeft(line[colon+1:], " \t\u00a0")
			// A declaration or a reference holds no secret itself.
			if value == "" && opensMapping(f.lines[i+1:]) || strings.HasPrefix(value, "{type:") || isReference(value) {
				continue
			}
			f.hideFrom(i+1, utf8.RuneCountInString(line[:len(line)-len(value)])+1)
			break
		}
	}
}

func lastWord(text string) string {
	text = strings.TrimRight(text, `"' `)
	return text[strings.LastIndexAny(text, "\t \"'{[,:=")+1:]
}

// isUser reports whether a word and what follows it are the //user and the :password@ of an address.
func isUser(word, rest string) bool {
	const longestPassword = 256
	if !strings.HasPrefix(word, "//") || strings.Contains(word[2:], "/") {
		return false
	}
	password, _, found := strings.Cut(rest[:min(len(rest), longestPassword)], "@")
	return found && !strings.Contains(password, " ")
}

func looksSecret(text string) bool {
	return slices.ContainsFunc(secretKeyEndings, func(ending string) bool {
		return len(text) >= len(ending) && strings.EqualFold(text[len(text)-len(ending):], ending)
	})
}

func opensMapping(lines []string) bool {
	return len(lines) > 0 && (strings.Contains(lines[0], ": ") || strings.HasSuffix(lines[0], ":"))
}

func isReference(value string) bool {
	value = strings.Trim(value, `"' `)
	return strings.HasPrefix(value, "${") && strings.Index(value, "}") == len(value)-1
}

// hideFrom hides the rest of a line, and the deeper lines that continue it.
func (f *File) hideFrom(line, column int) {
	if from, hidden := f.hidden[line]; line > len(f.lines) || hidden && from <= column {
		return
	}
	depth := indentOf(f.lines[line-1])
	if column <= depth+1 {
		depth-- // the value has a line of its own, so its siblings continue it
	}
	f.hideLine(line, column)
	for next := line + 1; next <= len(f.lines); next++ {
		text := f.lines[next-1]
		if strings.TrimSpace(text) != "" && indentOf(text) <= depth {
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
		f.secrets[line] = append(f.secrets[line], beginning(string(text[column-1:])))
	}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
