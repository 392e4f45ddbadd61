package quickfix

import (
	"strings"

	"github.com/secopslog/blueprint/internal/finding"
)

// RespellName is Respell for the first name of the references in a string.
func RespellName(f *finding.Finding, text, written, meant string, candidates []string) {
	respellParts(f, text, written, meant, candidates, func(before string) bool { return before == "" })
}

// RespellKey is Respell for a key or output that the references in a string read of one thing.
func RespellKey(f *finding.Finding, text, written, meant string, candidates []string) {
	owners := map[string]bool{}
	was := len(f.Fixes)
	respellParts(f, text, written, meant, candidates, func(before string) bool {
		isKey := strings.HasSuffix(before, ".") || strings.HasSuffix(before, `["`)
		if isKey {
			owners[before] = true
		}
		return isKey
	})
	if len(owners) > 1 { // the key may be right in the others
		f.Fixes = f.Fixes[:was]
	}
}

// respellParts replaces a name wherever a reference has it after an accepted beginning.
func respellParts(f *finding.Finding, text, written, meant string, candidates []string, accept func(before string) bool) {
	const syntax = `.[]"${}\`
	if written == "" || meant == "" || strings.ContainsAny(meant, syntax) || len(text) > len(f.Source) {
		return
	}
	var edited strings.Builder
	opened := -1 // where the inside of the current reference starts
	for at := 0; at < len(text); {
		length := 1
		switch rest := text[at:]; {
		case opened < 0 && strings.HasPrefix(rest, "$$"):
			length = 2
		case opened < 0 && strings.HasPrefix(rest, "${"):
			length, opened = 2, at+2
		case rest[0] == '}':
			opened = -1
		case opened >= 0 && strings.HasPrefix(rest, written) && strings.IndexAny(rest[len(written):], syntax) == 0 && accept(text[opened:at]):
			edited.WriteString(meant)
			at += len(written)
			continue
		}
		edited.WriteString(text[at : at+length])
		at += length
	}
	rewrite(f, respelling(written, meant, candidates), text, edited.String())
}

// Refer offers a reference in place of the bare name of a resource.
func Refer(f *finding.Finding, name string) {
	reference := "${" + name + "}"
	rewrite(f, finding.Fix{Title: "Change to " + reference, Exact: !strings.ContainsAny(name, `.[]"${}`)}, name, reference)
}
