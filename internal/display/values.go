package display

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

const (
	secretText  = "[secret]"
	unknownText = "[known after up]"
)

// Plain turns a value into what encoding/json writes. Unless they are revealed,
// secrets become "[secret]".
func Plain(value property.Value, reveal bool) any {
	switch {
	case value.Secret() && !reveal:
		return secretText
	case value.IsComputed():
		return unknownText
	case value.IsBool():
		return value.AsBool()
	case value.IsNumber():
		return value.AsNumber()
	case value.IsString():
		return value.AsString()
	case value.IsArray():
		list := make([]any, value.AsArray().Len())
		for i, element := range value.AsArray().All {
			list[i] = Plain(element, reveal)
		}
		return list
	case value.IsMap():
		object := map[string]any{}
		for key, element := range value.AsMap().All {
			object[key] = Plain(element, reveal)
		}
		return object
	case value.IsResourceReference():
		return string(value.AsResourceReference().URN)
	}
	return nil
}

// leaves flattens a value to its scalars by path. A secret is one leaf, keys and all.
func leaves(into map[string]property.Value, path string, value property.Value) {
	switch {
	case value.IsNull():
	case value.IsMap() && value.AsMap().Len() > 0 && !value.Secret():
		for key, element := range value.AsMap().All {
			if !strings.HasPrefix(key, "__") { // a provider's bookkeeping
				leaves(into, strings.TrimPrefix(path+"."+key, "."), element)
			}
		}
	case value.IsArray() && value.AsArray().Len() > 0 && !value.Secret():
		for i, element := range value.AsArray().All {
			leaves(into, fmt.Sprintf("%s[%d]", path, i), element)
		}
	case path != "":
		into[path] = value.WithDependencies(nil)
	}
}

func spell(value property.Value, reveal bool) string {
	plain := Plain(value, reveal)
	if text, isText := plain.(string); isText && (value.Secret() && !reveal || value.IsComputed()) {
		return text
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(plain); err != nil {
		return fmt.Sprint(plain) // NaN and the infinities
	}
	return report.Escape(strings.TrimSpace(encoded.String()))
}

// valuesOf returns the two sides of a change that are worth comparing.
func valuesOf(change resource.Change) (before, after property.Map) {
	switch change.Op {
	case resource.Same:
		return before, after
	case resource.Drift:
		return change.Old.Outputs, change.New.Outputs
	default:
	}
	if change.Old != nil {
		before = change.Old.Inputs
	}
	if change.New != nil {
		after = change.New.Inputs
	}
	return before, after
}

// Difference is one value that is added, changed or removed. Old and New are
// escaped, with secrets masked, and empty where the value is absent.
type Difference struct{ Path, Old, New string }

// Differences compares two sets of values, scalar by scalar, in the order of their paths.
func Differences(before, after property.Map) []Difference {
	old, current := map[string]property.Value{}, map[string]property.Value{}
	leaves(old, "", property.New(before))
	leaves(current, "", property.New(after))
	paths := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(paths)
	var differences []Difference
	for _, path := range slices.Compact(paths) {
		// What is a secret on one side must not be shown from the other.
		hidden := isUnderSecret(old, path) || isUnderSecret(current, path)
		was, is := old[path].WithSecret(hidden), current[path].WithSecret(hidden)
		if was.Equals(is) {
			continue
		}
		difference := Difference{Path: report.Escape(path)}
		if !was.IsNull() {
			difference.Old = spell(was, false)
		}
		if !is.IsNull() {
			difference.New = spell(is, false)
		}
		differences = append(differences, difference)
	}
	return differences
}

// Difference prints the values that are added, changed or removed.
func (p Printer) Difference(indent string, before, after property.Map) {
	for _, line := range p.differenceLines(before, after) {
		p.line("%s%s", indent, line)
	}
}

func (p Printer) differenceLines(before, after property.Map) []string {
	var lines []string
	for _, d := range Differences(before, after) {
		symbol, values := p.style.Paint(report.Yellow, "~"), d.Old+" => "+d.New
		if d.Old == "" {
			symbol, values = p.style.Paint(report.Green, "+"), d.New
		} else if d.New == "" {
			symbol, values = p.style.Paint(report.Red, "-"), d.Old
		}
		lines = append(lines, symbol+" "+d.Path+": "+values)
	}
	return lines
}

func isUnderSecret(values map[string]property.Value, path string) bool {
	for path != "" && !values[path].Secret() {
		path = path[:max(strings.LastIndexAny(path, ".["), 0)]
	}
	return path != ""
}

// Outputs prints a stack's outputs, with each element of a list or object on its own line.
func (p Printer) Outputs(indent string, outputs property.Map, reveal bool) {
	for name, value := range outputs.AllStable {
		p.output(indent, report.Escape(name)+":", value, reveal)
	}
}

func (p Printer) output(indent, label string, value property.Value, reveal bool) {
	shown := reveal || !value.Secret()
	if report.StartsCommand(label) {
		label = `"` + strings.TrimSuffix(label, ":") + `":`
	}
	switch {
	case shown && value.IsMap() && value.AsMap().Len() > 0:
		p.line("%s%s", indent, label)
		p.Outputs(indent+"  ", value.AsMap(), reveal)
	case shown && value.IsArray() && value.AsArray().Len() > 0:
		p.line("%s%s", indent, label)
		for _, element := range value.AsArray().All {
			p.output(indent+"  ", "-", element, reveal)
		}
	case shown && value.IsString() && value.AsString() != "":
		p.line("%s%s %s", indent, label, report.Escape(value.AsString()))
	default:
		p.line("%s%s %s", indent, label, spell(value, reveal))
	}
}
