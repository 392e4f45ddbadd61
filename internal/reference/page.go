// Package reference documents the catalog and the rules, for the terminal and as Markdown pages.
package reference

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/report"
)

// Page is the documentation of one subject.
type Page struct {
	title    string
	summary  string
	sections []section
}

// section holds prose, code or a list.
type section struct {
	heading string
	prose   string
	code    string
	// columns head a list's names, any facts, and its texts in Markdown.
	columns []string
	items   []item
	// linksOnly makes Markdown give just the items' links, since their texts are on the linked page.
	linksOnly bool
}

type item struct {
	name  string
	facts string
	text  string
	// link is where Markdown has more on it.
	link string
}

func (s section) empty() bool { return s.prose == "" && s.code == "" && len(s.items) == 0 }

// withoutRepeats replaces each table that an earlier page has too by that page's name.
func (p Page) withoutRepeats(earlier []Page) Page {
	p.sections = slices.Clone(p.sections)
	for i, s := range p.sections {
		same := func(other section) bool { return other.heading == s.heading && slices.Equal(other.items, s.items) }
		first := slices.IndexFunc(earlier, func(other Page) bool { return slices.ContainsFunc(other.sections, same) })
		if first >= 0 && len(s.items) > 1 && !s.linksOnly {
			p.sections[i] = section{heading: s.heading, prose: "The same as for " + earlier[first].title + "."}
		}
	}
	return p
}

const textWidth = 80

// Text renders the page for a terminal or a pipe.
func (p Page) Text(style report.Style) string {
	var out strings.Builder
	write := func(indent int, text string) {
		for line := range strings.Lines(indented(indent, text)) {
			out.WriteString(report.Style{Width: textWidth}.Wrap(strings.TrimSuffix(line, "\n"), indent) + "\n")
		}
	}
	out.WriteString(style.Paint(report.Bold, p.title) + "\n")
	write(0, p.summary)
	for _, s := range p.sections {
		if s.empty() {
			continue
		}
		out.WriteString("\n" + style.Paint(report.Bold, s.heading) + "\n")
		write(2, s.prose)
		out.WriteString(indented(2, s.code))
		for _, item := range s.items {
			name := "  " + style.Paint(report.Cyan, item.name)
			if item.facts != "" && len(item.name)+len(item.facts)+4 <= textWidth {
				out.WriteString(name + "  " + item.facts + "\n")
			} else {
				out.WriteString(name + "\n")
				write(6, item.facts)
			}
			write(6, item.text)
		}
	}
	return out.String()
}

func indented(spaces int, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(strings.TrimRight(strings.Repeat(" ", spaces)+line, " \n") + "\n")
	}
	return out.String()
}

// Markdown renders the page with its title at a heading level.
func (p Page) Markdown(level int) string {
	blocks := []string{strings.Repeat("#", level) + " " + p.title, escapeMarkdown(p.summary)}
	for _, s := range p.sections {
		if s.empty() {
			continue
		}
		blocks = append(blocks, strings.Repeat("#", level+1)+" "+s.heading)
		if s.prose != "" {
			blocks = append(blocks, escapeMarkdown(s.prose))
		}
		if s.code != "" {
			blocks = append(blocks, "```yaml\n"+s.code+"```")
		}
		if s.linksOnly {
			blocks = append(blocks, s.links())
		} else if len(s.items) > 0 {
			blocks = append(blocks, s.table())
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func (i item) linkedName() string {
	if i.link == "" {
		return "`" + i.name + "`"
	}
	return "[`" + i.name + "`](" + i.link + ")"
}

func (s section) links() string {
	names := make([]string, len(s.items))
	for i, item := range s.items {
		names[i] = item.linkedName()
	}
	return strings.Join(names, ", ")
}

func (s section) table() string {
	rows := []string{"| " + strings.Join(s.columns, " | ") + " |", strings.Repeat("|---", len(s.columns)) + "|"}
	for _, item := range s.items {
		cells := []string{item.linkedName()}
		if len(s.columns) > 2 {
			cells = append(cells, escapeMarkdown(item.facts))
		}
		rows = append(rows, "| "+strings.Join(append(cells, escapeMarkdown(item.text)), " | ")+" |")
	}
	return strings.Join(rows, "\n")
}

// escapeMarkdown keeps plain text plain. GitHub reads what lies between two dollar signs as mathematics.
func escapeMarkdown(text string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`, "[", `\[`, "`", "\\`").Replace(text)
}
