// Package reference documents the catalog and the rules, for the terminal and as Markdown pages.
package reference

import (
	"strings"

	"github.com/mitchellh/go-wordwrap"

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
}

type item struct {
	name  string
	facts string
	text  string
	// link is where Markdown has more on it.
	link string
}

func (s section) empty() bool { return s.prose == "" && s.code == "" && len(s.items) == 0 }

const textWidth = 80

// Text renders the page for a terminal or a pipe.
func (p Page) Text(style report.Style) string {
	var out strings.Builder
	write := func(indent int, text string) {
		out.WriteString(indented(indent, wordwrap.WrapString(text, uint(textWidth-indent))))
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
		if len(s.items) > 0 {
			blocks = append(blocks, s.table())
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func (s section) table() string {
	rows := []string{"| " + strings.Join(s.columns, " | ") + " |", strings.Repeat("|---", len(s.columns)) + "|"}
	for _, item := range s.items {
		cells := []string{"`" + item.name + "`"}
		if item.link != "" {
			cells[0] = "[" + cells[0] + "](" + item.link + ")"
		}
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
