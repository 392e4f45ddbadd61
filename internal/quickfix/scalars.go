// Package quickfix gives findings their fixes. Where it cannot make the edit, the finding gets none.
package quickfix

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// Change offers other strings for the one that is written at the finding's place. An empty one is passed over.
func Change(f *finding.Finding, written string, choices ...string) {
	const mostChoices = 5
	for _, meant := range choices[:min(len(choices), mostChoices)] {
		if meant != "" {
			rewrite(f, finding.Fix{Title: "Change to " + meant}, written, meant)
		}
	}
}

// Respell is Change for a name, to the one among the candidates that was likely meant.
func Respell(f *finding.Finding, written, meant string, candidates []string) {
	if meant != "" {
		rewrite(f, respelling(written, meant, candidates), written, meant)
	}
}

// Recase is Change for a name that Pulumi already takes for the one that is meant.
func Recase(f *finding.Finding, written, meant string) {
	rewrite(f, finding.Fix{Title: "Change to " + meant, Certain: true}, written, meant)
}

func respelling(written, meant string, candidates []string) finding.Fix {
	folded := Fold(written)
	rival := slices.ContainsFunc(candidates, func(other string) bool { return other != meant && Fold(other) == folded })
	disabled := strings.Trim(written, "_-") != written // as in _options, which is how people switch a key off
	return finding.Fix{Title: "Change to " + meant, Exact: Fold(meant) == folded && !rival && !disabled}
}

// Fold gives the same text for bucketName, BucketName, bucket_name and bucket-name.
func Fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

// Retype offers to write a scalar as the JSON type that is wanted.
func Retype(f *finding.Finding, node *yaml.Node, want string) {
	written := load.Text(node)
	switch literal := Literal(written, want); {
	case written == "":
	case want == "string":
		// Pulumi makes "1.1" of 1.10, so there the quotes change the value.
		replace(f, finding.Fix{Title: "Put it in quotes", Exact: keepsItsText(node)}, written, func(string) string { return strconv.Quote(written) })
	case literal != "":
		replace(f, finding.Fix{Title: "Change to " + literal + ", without quotes", Exact: want == "boolean"}, written, func(string) string { return literal })
	case want == "array" && !strings.HasPrefix(written, "["):
		replace(f, finding.Fix{Title: "Put it in a list", Exact: true}, written, func(source string) string {
			if source == written && strings.ContainsAny(written, flowIndicators) {
				source = quoted(written, 0)
			}
			return "[" + source + "]"
		})
	}
}

// keepsItsText reports whether a scalar that is taken for a string is the text that was typed.
func keepsItsText(node *yaml.Node) bool {
	switch value := load.Scalar(node).(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64) == node.Value
	case bool:
		return strconv.FormatBool(value) == node.Value
	}
	return true
}

// Literal gives the boolean or number of the wanted JSON type that a text stands for, or "".
func Literal(text, want string) string {
	switch want {
	case "boolean":
		if slices.Contains([]string{"true", "yes", "y", "on", "1"}, strings.ToLower(text)) {
			return "true"
		} else if slices.Contains([]string{"false", "no", "n", "off", "0"}, strings.ToLower(text)) {
			return "false"
		}
	case "integer":
		if number, err := strconv.Atoi(text); err == nil {
			return strconv.Itoa(number)
		}
	case "number":
		if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "-.0123456789") == "" {
			return text
		}
	}
	return ""
}

// Write offers other YAML for the scalar that is written at the finding's place.
func Write(f *finding.Finding, title, written, source string) {
	replace(f, finding.Fix{Title: title}, written, func(string) string { return source })
}

const flowIndicators = "[]{},"

// rewrite replaces a string, and keeps its kind of quotes.
func rewrite(f *finding.Finding, fix finding.Fix, written, meant string) {
	replace(f, fix, written, func(source string) string {
		if source != written {
			return quoted(meant, source[0])
		}
		// Only outside of [ ] and { } can a string with these in it have had no quotes.
		if needsNoQuotes(meant) && (!strings.ContainsAny(meant, flowIndicators) || strings.ContainsAny(written, flowIndicators)) {
			return meant
		}
		return quoted(meant, 0)
	})
}

func needsNoQuotes(text string) bool {
	node := load.Get(load.Parse("", []byte("key: "+text)).Root, "key")
	return node != nil && node.Style == 0 && node.Tag == "!!str" && node.Value == text
}

// quoted puts a text in the given kind of quotes or, for 0, in those that need fewer escapes.
func quoted(text string, quote byte) string {
	if (quote == '\'' || quote == 0 && strings.Contains(text, `"`)) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

// replace adds a fix that edits a scalar's source. It reads that from the finding's own line, in which
// secrets are hidden, so it finds neither a secret nor a scalar that has several lines.
func replace(f *finding.Finding, fix finding.Fix, written string, edit func(source string) string) {
	line := []rune(f.Source)
	if written == "" || f.Column < 1 || f.Column > len(line) {
		return
	}
	rest, source := string(line[f.Column-1:]), written
	if rest[0] == '"' || rest[0] == '\'' {
		source = quoted(written, rest[0])
	} else if utf8.RuneCountInString(written) != f.EndColumn-f.Column {
		return
	}
	if edited := edit(source); strings.HasPrefix(rest, source) && edited != source {
		fix.Edits = []finding.Edit{f.Replace(0, utf8.RuneCountInString(source), edited)}
		f.Fixes = append(f.Fixes, fix)
	}
}
