package kit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Target is what is known of where a resource goes. Any part may be empty.
type Target struct {
	// Name is the resource's name in the blueprint or program.
	Name   string
	Region string
	// Zones are those that the account has in the region, once AWS has been asked.
	Zones []string
	// DefaultTags are those of the AWS provider.
	DefaultTags map[string]string
	// Offline runs carry placeholders, which count as unknown.
	Offline bool
	// Catalog is the one that the resource is in.
	Catalog *Catalog
	// Provenances are those of the inputs' unknown values. Only validate has them.
	Provenances *Provenances

	// added counts the characters of Name that outer components added to the blueprint's.
	added int
}

// Check returns everything that is wrong with inputs, as far as they are known.
func (e *Entry) Check(target Target, inputs property.Map) []Problem {
	in := e.Inputs().read(property.New(inputs), target)
	if e.CheckInputs != nil {
		e.CheckInputs(in, target)
	}
	return *in.problems
}

// Foresee returns what can be known of the outputs offline; see Definition.ForeseeOutputs.
func (e *Entry) Foresee(target Target, inputs property.Map) map[string]property.Value {
	if e.ForeseeOutputs == nil {
		return nil
	}
	return e.ForeseeOutputs(e.Inputs().read(property.New(inputs), target), target)
}

// Check returns where a value departs from the shape.
func (s *Shape) Check(raw property.Value) []Problem { return *s.read(raw, Target{}).problems }

func (s *Shape) read(raw property.Value, target Target) Value {
	if target.Offline {
		raw = withoutStandIns(raw)
	}
	in := Value{raw: raw, secret: raw.Secret(), problems: new([]Problem), provenances: target.Provenances}
	in.raw = conform(in, s)
	return in
}

// Unknown is a value that is known only at deployment.
func Unknown() property.Value { return unknown }

var unknown = property.New(property.Computed)

// conform reports where v departs from shape, and returns it with those parts made unknown.
func conform(v Value, shape *Shape) property.Value {
	switch {
	case shape.Plain && v.secret && (v.Unknown() || shape.Kind != KindObject && shape.Elem == nil):
		v.secret, v.raw = false, unknown
		v.Fail(RuleKnownInput, "determines which resources are created, so it cannot be a secret", "use a value that is not a secret")
	case shape.Plain && v.Unknown():
		v.Fail(RuleKnownInput, "determines which resources are created, so it must be known before deployment",
			"use a literal value or a config value")
	case v.Unknown():
		return v.raw // Encrypted config is unknown, and checks must still see that it is a secret.
	case !hasKind(v.raw, shape.Kind):
		v.Fail(RuleInputType, "is not "+shape.Kind.String(), typeHint(shape))
	case shape.Kind == KindObject:
		return conformObject(v, shape)
	case inBounds(v, shape) && inEnum(v, shape):
		return conformElements(v, shape)
	}
	return unknown
}

func hasKind(raw property.Value, kind Kind) bool {
	switch kind {
	case KindText:
		return raw.IsString()
	case KindInteger:
		return raw.IsNumber() && raw.AsNumber() == math.Trunc(raw.AsNumber()) && math.Abs(raw.AsNumber()) <= 1<<53
	case KindNumber:
		return raw.IsNumber() && math.Abs(raw.AsNumber()) <= math.MaxFloat64 // Neither NaN nor infinite.
	case KindBoolean:
		return raw.IsBool()
	case KindList:
		return raw.IsArray()
	default:
		return raw.IsMap()
	}
}

func typeHint(shape *Shape) string {
	switch {
	case shape.Enum != nil:
		return "use one of " + strings.Join(shape.Enum, ", ")
	case shape.Kind == KindBoolean:
		return "write true or false"
	case shape.Kind == KindObject:
		return "write a map with " + strings.Join(shape.FieldNames(), ", ")
	default:
		return "use " + shape.Kind.String()
	}
}

func inEnum(v Value, shape *Shape) bool {
	text, _ := v.Text()
	if shape.Enum == nil || slices.Contains(shape.Enum, text) {
		return true
	}
	v.report(Problem{Suggestion: Nearest(text, shape.Enum)}, RuleInputValue, "is not an allowed value", Suggest(text, shape.Enum))
	return false
}

func inBounds(v Value, shape *Shape) bool {
	if shape.Min == nil && shape.Max == nil {
		return true
	}
	size, unit := 0.0, " entries"
	switch shape.Kind {
	case KindInteger, KindNumber:
		size, unit = v.raw.AsNumber(), ""
	case KindText:
		size, unit = float64(utf8.RuneCountInString(v.raw.AsString())), " characters"
	case KindList:
		size = float64(v.raw.AsArray().Len())
	default:
		size = float64(v.raw.AsMap().Len())
	}
	if (shape.Min == nil || size >= *shape.Min) && (shape.Max == nil || size <= *shape.Max) {
		return true
	}
	fault := "is out of range"
	if unit != "" {
		fault = fmt.Sprintf("has %.0f%s", size, unit)
	}
	v.Fail(RuleInputValue, fault, "use "+shape.Bounds()+unit)
	return false
}

// Bounds says Min and Max in words, such as "1 to 6"; it is empty when there are none.
func (s *Shape) Bounds() string {
	switch {
	case s.Min != nil && s.Max != nil:
		return number(*s.Min) + " to " + number(*s.Max)
	case s.Min != nil:
		return "at least " + number(*s.Min)
	case s.Max != nil:
		return "at most " + number(*s.Max)
	default:
		return ""
	}
}

func conformElements(v Value, shape *Shape) property.Value {
	if shape.Elem == nil {
		return v.raw
	}
	return MapElements(v.raw, func(key any, raw property.Value) property.Value {
		return conform(v.child(key, raw), shape.Elem)
	})
}

func conformObject(v Value, shape *Shape) property.Value {
	for key, part := range v.Entries() {
		if shape.Field(key) == nil {
			names := shape.FieldNames()
			part.key().report(Problem{AtKey: true, Suggestion: Nearest(key, names)}, RuleUnknownInput, "is not an input", Suggest(key, names))
		}
	}
	fields := make(map[string]property.Value, v.raw.AsMap().Len())
	for i := range shape.Fields {
		if raw := conformField(v, &shape.Fields[i]); !raw.IsNull() {
			fields[shape.Fields[i].Name] = raw
		}
	}
	return property.WithGoValue(v.raw, fields)
}

func conformField(object Value, field *Field) property.Value {
	if raw := object.raw.AsMap().Get(field.Name); raw.IsNull() && !field.Required && len(raw.Dependencies()) == 0 {
		return raw
	}
	switch v := object.Field(field.Name); {
	case !v.Given() && len(v.raw.Dependencies()) > 0:
		// Falling back to the default would hide a misspelt stack output.
		v.Fail(RuleMissingInput, "comes from an output that has no value", "check the output's name, and that its stack is deployed")
	case !v.Given():
		v.Fail(RuleMissingInput, "is required", "add "+field.Name+": "+field.Description)
	case field.Excludes != "" && object.Field(field.Excludes).Given():
		v.Fail(RuleConflictingInputs, "cannot be combined with "+field.Excludes, "remove one of them")
	case field.Identifier && (v.secret || v.raw.HasSecrets()):
		v.secret, v.raw = false, unknown
		v.Fail(RuleSecretInName, "contains a secret, but becomes a name that Pulumi stores in plain text",
			"build it from values that are not secret")
	default:
		return conform(v, field.Shape)
	}
	return unknown
}

// MapElements rebuilds a list or map with each element replaced, in a stable order.
func MapElements(raw property.Value, replace func(key any, element property.Value) property.Value) property.Value {
	switch {
	case raw.IsArray():
		items := raw.AsArray().AsSlice()
		for i, item := range items {
			items[i] = replace(i, item)
		}
		return property.WithGoValue(raw, property.NewArray(items))
	case raw.IsMap():
		entries := make(map[string]property.Value, raw.AsMap().Len())
		for key, entry := range raw.AsMap().AllStable {
			entries[key] = replace(key, entry)
		}
		return property.WithGoValue(raw, entries)
	default:
		return raw
	}
}
