// Package grammar forwards to package schema for the callers that have not moved to it.
package grammar

import (
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/schema"
)

// Lookup is schema.Catalog.Lookup in the default catalog.
func Lookup(token string) *schema.Type { return schema.For(components.Catalog()).Lookup(token) }

// Suggest is schema.Suggest.
func Suggest(word string, candidates []string) string { return schema.Suggest(word, candidates) }
