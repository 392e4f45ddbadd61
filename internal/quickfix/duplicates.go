package quickfix

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// DropDuplicateKeys withdraws the fixes that would change a key of a file to one that its mapping already has.
func DropDuplicateKeys(findings []finding.Finding, file *load.File) {
	fixable := map[finding.Position][]*finding.Finding{}
	for i := range findings {
		if f := &findings[i]; f.File == file.Name && len(f.Fixes) > 0 {
			at := finding.Position{Line: f.Line, Column: f.Column}
			fixable[at] = append(fixable[at], f)
		}
	}
	if len(fixable) == 0 || file.Root == nil {
		return
	}
	var walk func(node *yaml.Node)
	walk = func(node *yaml.Node) {
		for key := range load.Pairs(node) {
			at := finding.Position{Line: key.Line, Column: key.Column}
			for _, f := range fixable[at] {
				f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), func(fix finding.Fix) bool {
					other, _ := load.Entry(node, strings.Trim(fix.Edits[0].Text, `"'`))
					return fix.Edits[0].Start == at && other != nil && other != key
				})
			}
		}
		for _, child := range node.Content {
			walk(child)
		}
	}
	walk(file.Root)
}
