package schemas

import "embed"

// JSON holds the JSON Schemas for editors: blueprint, stack and settings.schema.json.
//
//go:embed blueprint.schema.json stack.schema.json settings.schema.json
var JSON embed.FS
