package reference

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/schema"
)

// shortName is a catalog entry's name. It is the whole token for Pulumi's own types, and where two entries share a name.
func (m Manual) shortName(t *schema.Type) string {
	if !t.InCatalog() || slices.ContainsFunc(m.types(), func(other *schema.Type) bool { return other != t && other.Name() == t.Name() }) {
		return t.Token
	}
	return t.Name()
}

func (m Manual) catalogSections() []section {
	columns := []string{"type", "description"}
	own, others := section{heading: "Catalog", columns: columns}, section{heading: "Also allowed", columns: columns}
	for _, t := range m.types() {
		list := &others
		if t.InCatalog() {
			list = &own
		}
		anchor := strings.ToLower(strings.ReplaceAll(m.shortName(t), ":", ""))
		list.items = append(list.items, item{name: t.Token, text: t.Summary, link: "#" + anchor})
	}
	return []section{own, others}
}

func (m Manual) typePage(t *schema.Type) Page {
	if !t.Offered {
		wrappers := section{heading: "Use instead", prose: strings.Join(schema.For(m.Catalog).Wrappers(t), ", ")}
		return Page{title: m.shortName(t), summary: "The platform team does not offer this type to blueprints.", sections: []section{wrappers}}
	}
	page := Page{title: m.shortName(t), summary: t.Summary, sections: []section{
		{heading: "Inputs", columns: []string{"input", "type", "description"}, items: fieldItems("", t.Inputs(), inputFacts)},
	}}
	if t.Class != schema.Provider { // A provider's outputs are its inputs.
		page.sections = append(page.sections,
			section{heading: "Outputs", columns: []string{"output", "type", "description"}, items: fieldItems("", t.Outputs(), outputFacts)})
	}
	if t.Settings != nil {
		page.sections = append(page.sections,
			section{heading: "Stack config", columns: []string{"key", "type", "description"}, items: fieldItems(t.Package+":", t.Settings(), inputFacts)})
	}
	rules := section{heading: "Rules", linksOnly: true}
	for _, rule := range t.Rules {
		rules.items = append(rules.items, item{name: rule.Name, text: rule.Why, link: "rules.md"})
	}
	contents := section{heading: "Contains", columns: []string{"type", "description"}}
	for _, entry := range t.Contents() {
		contents.items = append(contents.items, item{name: entry.Token, text: entry.Summary})
	}
	page.sections = append(page.sections, contents, rules, section{heading: "Example", code: exampleOf(t)})
	return page
}

// exampleOf gives a whole blueprint that uses a type, or "".
func exampleOf(t *schema.Type) string {
	if t.Example == "" {
		return ""
	}
	return "name: example\nruntime: yaml\nresources:\n" + indented(2, t.Example)
}

// fieldItems lists an object's fields, each followed by those inside it, such as cors[].maxAgeSeconds.
func fieldItems(prefix string, object *kit.Shape, facts func(kit.Field) []string) (items []item) {
	for _, field := range object.Fields {
		name := prefix + field.Name
		items = append(items, item{name: name, facts: strings.Join(facts(field), "; "), text: field.Description})
		inner := field.Shape
		for ; inner.Elem != nil; inner = inner.Elem {
			name += map[kit.Kind]string{kit.KindList: "[]", kit.KindMap: ".NAME"}[inner.Kind]
		}
		if inner.Shared == nil {
			items = append(items, fieldItems(name+".", inner, facts)...)
		}
	}
	return items
}

func outputFacts(field kit.Field) []string {
	if field.Secret {
		return []string{describe(field.Shape), "secret"}
	}
	return []string{describe(field.Shape)}
}

func inputFacts(field kit.Field) []string {
	facts := outputFacts(field)
	if bounds := field.Bounds(); bounds != "" {
		unit := map[kit.Kind]string{kit.KindText: " character", kit.KindList: " item", kit.KindMap: " key"}[field.Kind]
		if unit != "" && !strings.HasSuffix(bounds, " 1") {
			unit += "s"
		}
		facts = append(facts, bounds+unit)
	}
	if field.Required {
		facts = append(facts, "required")
	}
	if field.Default != nil {
		facts = append(facts, "default "+formatDefault(field.Default))
	}
	if field.Excludes != "" {
		facts = append(facts, "cannot be combined with "+field.Excludes)
	}
	if field.Plain {
		facts = append(facts, "must be known before deployment")
	}
	return facts
}

func describe(shape *kit.Shape) string {
	switch last := len(shape.Enum) - 1; {
	case shape.Shared != nil:
		return shape.Shared.Noun
	case shape.Elem != nil && shape.Elem.Shared != nil:
		return shape.Kind.String() + " of " + strings.TrimPrefix(shape.Elem.Shared.Noun, "a ") + "s"
	case last > 0:
		return strings.Join(shape.Enum[:last], ", ") + " or " + shape.Enum[last]
	case shape.Kind == kit.KindObject:
		return "an object"
	case shape.Kind == kit.KindMap && shape.Elem != nil && shape.Elem.Kind == kit.KindObject:
		return "a map from names to objects"
	case shape.Elem != nil:
		return shape.Kind.String() + " of " + plural(shape.Elem)
	case shape.Kinds != nil && shape.Kind == kit.KindText:
		return shape.KindNoun()
	default:
		return shape.Kind.String()
	}
}

// plural describes the elements of a list or map.
func plural(shape *kit.Shape) string {
	switch {
	case shape.Kind == kit.KindObject:
		return "objects"
	case shape.Enum != nil:
		return describe(shape)
	}
	_, noun, _ := strings.Cut(shape.Kind.String(), " ")
	if shape.Elem != nil {
		return noun + "s of " + plural(shape.Elem)
	}
	nouns := []string{noun}
	if shape.Kinds != nil {
		nouns = slices.Clone(shape.Kinds)
	}
	for i, noun := range nouns {
		if stem, found := strings.CutSuffix(noun, "cy"); found {
			nouns[i] = stem + "cies"
		} else if strings.HasSuffix(noun, "s") {
			nouns[i] += "es"
		} else {
			nouns[i] += "s"
		}
	}
	return strings.Join(nouns, " or ")
}

// formatDefault writes a default as a blueprint would.
func formatDefault(value any) string {
	if text, isText := value.(string); isText && text != "" {
		return text
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("reference: a default is decoded JSON, but %v", err))
	}
	return string(encoded)
}
