package assist

import (
	"errors"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// salvage returns a file without the entries that keep it from parsing. What is left keeps its line and column.
func salvage(file *load.File) *load.File {
	if !file.Broken() || file.Findings[0].Rule == load.RuleLimit {
		return file
	}
	lines := yamledit.Lines(string(file.Text))
	keepEntries(lines, 0)
	return load.Parse(file.Name, []byte(strings.Join(lines, "\n")))
}

// keepEntries finds the entries of a block by their indentation, and empties the lines of those that do not parse.
func keepEntries(lines []string, depth int) {
	const deepest = 12 // each level parses its lines again
	for start := 0; start < len(lines); {
		end := entryEnd(lines, start)
		entry := lines[start:end]
		if start = end; isBlank(entry[0]) || parses(entry) {
			continue
		}
		if depth < deepest && parses(entry[:1]) {
			keepEntries(entry[1:], depth+1)
		}
		if parses(entry) {
			continue
		}
		clear(entry[1:])
		if key, _, found := strings.Cut(entry[0], ": "); found && !parses(entry) { // others may still refer to its name
			entry[0] = key + ":"
		}
		if !parses(entry) {
			entry[0] = ""
		}
	}
}

func entryEnd(lines []string, start int) int {
	if isBlank(lines[start]) {
		return start + 1
	}
	indent := indentOf(lines[start])
	for end := start + 1; end < len(lines); end++ {
		line := lines[end]
		if isBlank(line) || indentOf(line) > indent {
			continue
		}
		// A key's list, and the end of its flow collection, need not be indented.
		if indentOf(line) < indent || !strings.ContainsAny(line[indent:indent+1], "}]") && (!isItem(line) || isItem(lines[start])) {
			return end
		}
	}
	return len(lines)
}

func isBlank(line string) bool {
	content := strings.TrimLeft(line, " \t")
	return content == "" || content[0] == '#'
}

func isItem(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " ")+" ", "- ") }

// parses reports whether lines are a mapping or a list.
func parses(lines []string) bool {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n")))
	var document yaml.Node
	return decoder.Decode(&document) == nil && len(document.Content[0].Content) > 0 && errors.Is(decoder.Decode(new(yaml.Node)), io.EOF)
}
