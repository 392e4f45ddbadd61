package assist

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// marker takes the place of what is being typed, so that the parser can say where that is.
const marker = "zq0cursor0qz"

// cursor is a place where something is being typed. Its node holds the marker.
type cursor struct {
	*place
	draft
	line int
}

// draft is one reading of a half-typed line.
type draft struct {
	// The line is before, then what a completion replaces, then after. Typed is the part of that up to the cursor.
	before, replaced, typed, after string
	inReference                    bool
	// quote is one that the line opens and never closes.
	quote string
	// finished is the line with the marker, and with whatever it lacks to parse.
	finished string
}

// referenceOrEscape matches $$, and a reference that is complete or not.
var referenceOrEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\$|\$\{(?:[^\s"'\[\]{},$\\]|\[\d*\]|\[\\?"[^"]*"\]|\[(?:\\?"[\w:./-]*|\d*))*\}?`)
})

// cursorAt returns nil where nothing can be typed, as in a comment.
func (a *Assistant) cursorAt(name string, at finding.Position) *cursor {
	lines := yamledit.Lines(strings.TrimPrefix(a.workspace.Text(name), "\ufeff"))
	if kindOf(name) == otherFile || at.Line > len(lines) {
		return nil
	}
	line := []rune(lines[at.Line-1])
	drafts := draftsOf(string(line), len(string(line[:min(at.Column-1, len(line))])))
	// Other lines may be unfinished too, but a draft that needs none of them left out is likelier.
	for _, repair := range []func(*load.File) *load.File{func(file *load.File) *load.File { return file }, salvage} {
		for _, d := range drafts {
			lines[at.Line-1] = d.finished
			whole := load.Parse(name, []byte(strings.Join(lines, "\n")))
			p := find(repair(whole), func(node *yaml.Node) bool { return strings.Contains(node.Value, marker) })
			if p == nil && !whole.Broken() {
				return nil
			} else if p == nil {
				continue
			}
			if p.kind != settingsFile {
				if p.blueprint = a.open(path.Dir(name), p.File); p.blueprint == nil {
					return nil
				}
			}
			return &cursor{p, d, at.Line}
		}
	}
	return nil
}

// draftsOf lists the ways to finish a line with the cursor at a byte offset, those that add the least first.
func draftsOf(line string, at int) (drafts []draft) {
	cuts := cutsOf(line, at)
	add := func(finish func(d *draft) string) {
		for _, d := range cuts {
			if d.finished = finish(&d); !slices.ContainsFunc(drafts, func(other draft) bool { return other.finished == d.finished }) {
				drafts = append(drafts, d)
			}
		}
	}
	add(func(d *draft) string { return d.before + marker + d.after })
	// The last three are for a key without its colon, and for a flow collection that began on an earlier line.
	for _, missing := range []string{"", ":", ",", "}", "]"} {
		add(func(d *draft) string {
			before, after := withoutReferences(d.before), withoutReferences(d.after)
			if quote, _, _ := unclosed(before + marker + after); quote != "" {
				d.quote, _, _ = unclosed(before)
			}
			finished := before + marker + d.quote + missing + after
			quote, brackets, end := unclosed(finished)
			return finished[:end] + quote + brackets + finished[end:]
		})
	}
	return drafts
}

// cutsOf finds the reference or the word at the cursor. A brace behind a reference may close it, or a flow mapping.
func cutsOf(line string, at int) []draft {
	cut := func(start, end int, inReference bool) draft {
		return draft{before: line[:start], replaced: line[start:end], typed: line[start:at], after: line[end:], inReference: inReference}
	}
	for _, found := range referenceOrEscape().FindAllStringIndex(line, -1) {
		switch start, end := found[0], found[1]; {
		case line[start+1] == '$' || at < start+len("${") || at > end:
		case line[end-1] != '}':
			return []draft{cut(start, end, true)}
		case at < end:
			return []draft{cut(start, end, true), cut(start, end-1, true)}
		}
	}
	const delimiters = " \t\"'{}[],#"
	start, end := strings.LastIndexAny(line[:at], delimiters)+1, at+strings.IndexAny(line[at:]+" ", delimiters)
	if end > at && line[end-1] == ':' {
		end--
	}
	return []draft{cut(start, end, false)}
}

// withoutReferences overwrites each reference with as many letters, since one that lacks quotes breaks a flow collection.
func withoutReferences(line string) string {
	return referenceOrEscape().ReplaceAllStringFunc(line, func(found string) string { return strings.Repeat("x", utf8.RuneCountInString(found)) })
}

// unclosed returns the quote and the brackets that would close what a line opens, and where its comment starts.
func unclosed(line string) (quote, brackets string, end int) {
	atValue := true // where a scalar or a collection may start
	for i := 0; i < len(line); i++ {
		c := line[i : i+1]
		switch beforeSpace := i+1 == len(line) || line[i+1] == ' '; {
		case quote == `"` && c == `\`, quote == "'" && strings.HasPrefix(line[i:], "''"):
			i++
		case quote != "":
			quote = strings.TrimPrefix(quote, c)
		case c == "#" && i > 0 && line[i-1] == ' ':
			return "", brackets, i - 1
		case c == " ", atValue && c == "-" && beforeSpace:
		case atValue && (c == `"` || c == "'"):
			quote, atValue = c, false
		case atValue && c == "{":
			brackets = "}" + brackets
		case atValue && c == "[":
			brackets = "]" + brackets
		default:
			brackets, atValue = strings.TrimPrefix(brackets, c), c == ":" && beforeSpace || c == "," && brackets != ""
		}
	}
	return quote, brackets, len(line)
}

// around returns what the scalar has on the cursor's line before and after the marker, as it is typed.
// It fails for a scalar that is on other lines too.
func (c *cursor) around() (head, tail string, oneLine bool) {
	whole, line := c.whole(c.node), []rune(c.before+marker+c.quote+c.after)
	if whole.Start.Line != c.line || whole.End.Line != c.line || whole.End.Column-1 > len(line) {
		return "", "", false
	}
	return strings.Cut(string(line[whole.Start.Column-1:whole.End.Column-1]), marker)
}

// edit replaces what is being typed, and the head and the tail around it.
func (c *cursor) edit(head, tail, with string) finding.Edit {
	start := utf8.RuneCountInString(strings.TrimSuffix(c.before, head)) + 1
	end := start + utf8.RuneCountInString(head+c.replaced+tail)
	return Range{c.Name, finding.Position{Line: c.line, Column: start}, finding.Position{Line: c.line, Column: end}}.replace(with + c.quote)
}

// escape spells text for the quotes that the cursor is in, if any.
func (c *cursor) escape(text string) string {
	switch {
	case c.node.Style&yaml.DoubleQuotedStyle != 0:
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)
	case c.node.Style&yaml.SingleQuotedStyle != 0:
		return strings.ReplaceAll(text, "'", "''")
	}
	return text
}

// quoted spells text that is not in quotes yet, and adds them if it needs them where the cursor is.
func (c *cursor) quoted(text string) string {
	var read any
	plain := yaml.Unmarshal([]byte(text), &read) == nil && read == text && (!isFlow(c.parent()) || !strings.ContainsAny(text, "{}[],?"))
	switch {
	case plain:
		return text
	case strings.ContainsAny(text, `"\`):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return `"` + text + `"`
}

// spell writes a whole string where the cursor is.
func (c *cursor) spell(text string) string {
	if isQuoted(c.node) {
		return c.escape(text)
	}
	return c.quoted(text)
}
