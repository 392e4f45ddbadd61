package render

import (
	"fmt"
	"html"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
)

// markdownBudget leaves room, within the 65,536 characters of a GitHub comment, for the closing
// lines and for whatever posts it.
const markdownBudget = 60_000

// document is Markdown that stops growing at its budget and stays well-formed.
type document struct {
	text    strings.Builder
	leftOut int
	// limited is set once all that must not be cut is written.
	limited bool
}

func (d *document) write(text string) {
	if d.limited && (d.leftOut > 0 || d.text.Len()+len(text) > markdownBudget) {
		d.leftOut++
		return
	}
	d.text.WriteString(text)
}

func (d *document) block(text string) { d.write(text + "\n\n") }

// lines writes nothing if there are none.
func (d *document) lines(heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	d.write(heading + "\n")
	for _, line := range lines {
		d.write(line + "\n")
	}
	if d.leftOut == 0 {
		d.text.WriteString("\n")
	}
}

// table takes cells that are already Markdown.
func (d *document) table(heading string, columns []string, rows [][]string) {
	row := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := make([]string, len(rows))
	for i, cells := range rows {
		lines[i] = row(cells)
	}
	if heading != "" {
		heading += "\n\n"
	}
	d.lines(heading+row(columns)+"\n|"+strings.Repeat("---|", len(columns)), lines)
}

func (d *document) finish() string {
	if d.leftOut > 0 {
		fmt.Fprintf(&d.text, "\n> [!WARNING]\n> This plan is shortened by %s to fit in a comment. All losses and access changes are shown. Run `blueprint plan` to see the rest.\n",
			report.Plural(d.leftOut, "line"))
	}
	return strings.TrimRight(d.text.String(), "\n") + "\n"
}

// longestText keeps one value from using up the budget.
const longestText = 400

// code shows someone's text as it is. Inside code, GitHub makes no links and notifies nobody.
func code(text string) string { return wholeCode(report.ClipTo(report.Escape(text), longestText)) }

func codes(texts []string) string {
	coded := make([]string, len(texts))
	for i, text := range texts {
		coded[i] = code(text)
	}
	return strings.Join(coded, " ")
}

func wholeCode(text string) string {
	text = report.Escape(text)
	if text == "" || strings.ContainsAny(text, "`|<>\\") {
		return "<code>" + entities(text) + "</code>"
	}
	return "`" + text + "`"
}

// entities spells every character that means something in Markdown or HTML as a number.
// GitHub would make a link of a bare www.example.com.
func entities(text string) string {
	var safe strings.Builder
	for _, r := range report.Escape(text) {
		if _, special := kit.Stray(string(r), " -/,"); special && r < 0x80 {
			fmt.Fprintf(&safe, "&#%d;", r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// prose is a sentence that may hold someone's text. Each word that is more than a word becomes code.
func prose(text string) string {
	words := strings.Fields(report.ClipTo(text, 2*longestText))
	for i, word := range words {
		bare := strings.TrimRight(word, ".,;:?")
		if _, odd := kit.Stray(bare, "-'()"); odd || strings.HasPrefix(bare, "-") {
			words[i] = code(bare) + word[len(bare):]
		}
	}
	return strings.Join(words, " ")
}

func preformatted(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = html.EscapeString(report.Escape(line))
	}
	return "<pre>\n" + strings.Join(lines, "\n") + "\n</pre>"
}

// money keeps two dollar signs on a line from being read as mathematics.
func money(text string) string { return strings.ReplaceAll(text, "$", `\$`) }
