// Package grammar forwards to package schema for the callers that have not moved to it.
package grammar

import "github.com/secopslog/blueprint/internal/schema"

// Suggest is schema.Suggest.
func Suggest(word string, candidates []string) string { return schema.Suggest(word, candidates) }
