package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/secopslog/blueprint/internal/finding"
)

// WriteJSON prints indented JSON that is safe on a terminal and in a CI log.
func WriteJSON(w io.Writer, value any) error {
	var document strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	safe := replaceUnsafe(document.String(), func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
	_, err := io.WriteString(w, strings.ReplaceAll(safe, runnerCommand, `#\u0023[`))
	return err
}

func writeFindingsJSON(w io.Writer, r Report) error {
	document := map[string]any{"version": 1, "findings": append([]finding.Finding{}, r.Findings...)}
	maps.Copy(document, r.Extra)
	return WriteJSON(w, document)
}
