// Package schemas embeds the schemas that are generated from the catalog.
package schemas

import _ "embed"

//go:generate go run ../internal/generate ..

// Package is the Pulumi package schema of secopslog.
//
//go:embed secopslog.json
var Package []byte
