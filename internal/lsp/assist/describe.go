package assist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/reference"
	"github.com/secopslog/blueprint/internal/report"
)

// builtins documents schema.Functions.
var builtins = map[string]struct{ usage, docs string }{
	"fn::fromBase64":         {"STRING", "Decodes base64."},
	"fn::join":               {"[DELIMITER, LIST]", "Joins a list of strings, with a delimiter between them."},
	"fn::length":             {"VALUE", "The number of characters in a string, items in a list or keys in a map."},
	"fn::pulumiResourceName": {"${RESOURCE}", "The name that a resource has in Pulumi's state."},
	"fn::pulumiResourceType": {"${RESOURCE}", "The type of a resource."},
	"fn::secret":             {"VALUE", "Marks a value as a secret, which Pulumi encrypts in the state."},
	"fn::select":             {"[INDEX, LIST]", "Picks one item of a list. The first has the index 0."},
	"fn::sha1":               {"STRING", "The SHA-1 hash of a string, in hexadecimal."},
	"fn::singleOrNone":       {"LIST", "The only item of a list, or null if the list is empty."},
	"fn::split":              {"[DELIMITER, STRING]", "Splits a string into a list at each delimiter."},
	"fn::toBase64":           {"STRING", "Encodes a string as base64."},
	"fn::toJSON":             {"VALUE", "Encodes a value as a JSON string."},
}

const setSecret = "It is a secret: set it with `blueprint config set --secret`."

// describeKey documents the key that a slot is under, with a line of plain text and with Markdown.
func (a *Assistant) describeKey(p *place, s slot) (detail, docs string) {
	name, _ := s.path[len(s.path)-1].(string)
	switch inStack := s.kind == stackFile && matches(s.path, "config", anyStep); {
	case s.expression && builtins[name].usage != "":
		return builtins[name].usage, builtins[name].docs
	case s.field != nil && inStack && s.secret:
		return reference.InputFacts(*s.field), paragraphs(reference.Prose(s.field.Description), setSecret)
	case s.field != nil:
		return reference.InputFacts(*s.field), reference.Prose(s.field.Description)
	case inStack:
		return p.blueprint.describeConfig(p.blueprint.configName(name))
	case s.schema != nil:
		return "", reference.Prose(s.schema.Description)
	}
	return "", ""
}

func (b *blueprint) describeConfig(name string) (detail, docs string) {
	if shape := cmp.Or(b.program().DeclaredShape(name), b.catalog.ProviderKeyShape(name)); shape != nil {
		detail = shape.Kind.String()
	}
	_, declaration := b.program().Declaration(name)
	if description := load.Text(load.Get(declaration, "description")); description != "" {
		docs = codeBlock("text", report.Escape(report.ClipTo(strings.Join(strings.Fields(description), " "), longestText)))
	}
	if b.isSecretKey(name) {
		docs = paragraphs(docs, setSecret)
	}
	return detail, docs
}

// describeValue says what kind of thing a value is, and never what it holds.
func describeValue(v value) (detail, docs string) {
	if r, isResource := v.Data.(*eval.Resource); isResource && r.Type != nil {
		return r.Type.Token, reference.Prose(r.Type.Summary)
	}
	switch field, shape := v.field(), v.shape(); {
	case v.stackReference() != nil:
		return "the other stack's outputs, by name", ""
	case field != nil:
		return reference.OutputFacts(*field), reference.Prose(field.Description)
	case shape != nil:
		return reference.OutputFacts(kit.Field{Shape: &kit.Shape{Kind: shape.Kind}, Secret: v.Secret}), ""
	}
	return "", ""
}

// longestText bounds each text of a user's that is shown.
const longestText = 400

func paragraphs(blocks ...string) string {
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n")
}

// fence returns more backticks than text has in a row, so that nothing in it is read as Markdown.
func fence(text string, shortest int) string {
	fence := strings.Repeat("`", shortest)
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

func codeBlock(language, text string) string {
	return fence(text, 3) + language + "\n" + text + "\n" + fence(text, 3)
}

func codeSpan(text string) string {
	if text = report.Escape(report.Clip(text)); strings.Contains(text, "`") || text == "" {
		text = " " + text + " "
	}
	return fence(text, 1) + text + fence(text, 1)
}
