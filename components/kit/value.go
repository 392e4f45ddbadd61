package kit

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Value is an input as a check sees it: absent, not yet known, or known and of the right shape.
// A value that is already reported reads as unknown, so one mistake gives one problem.
type Value struct {
	raw      property.Value
	path     Path
	secret   bool
	problems *[]Problem
	// origins holds, for the inputs of a nested component, the outer inputs that they come from.
	origins     map[string]Path
	provenances *Provenances
}

func (v Value) child(key any, raw property.Value) Value {
	name, _ := key.(string)
	path, passedOn := v.origins[name]
	if !passedOn {
		path = append(slices.Clip(v.path), key)
	}
	return Value{raw: v.inherit(key, raw), path: path, secret: v.secret || raw.Secret(), problems: v.problems, provenances: v.provenances}
}

// Field returns a part of an object or map. The parts of an unknown value are unknown.
func (v Value) Field(name string) Value {
	if v.raw.IsMap() {
		return v.child(name, v.raw.AsMap().Get(name))
	}
	return v.child(name, v.raw)
}

// Items returns the elements of a known list.
func (v Value) Items() []Value {
	if !v.raw.IsArray() {
		return nil
	}
	items := make([]Value, v.raw.AsArray().Len())
	for i, raw := range v.raw.AsArray().All {
		items[i] = v.child(i, raw)
	}
	return items
}

// Entries yields the entries of a known map, sorted by key.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.raw.IsMap() {
			return
		}
		for key, raw := range v.raw.AsMap().AllStable {
			if !yield(key, v.child(key, raw)) {
				return
			}
		}
	}
}

// Given reports whether the input is there, known or not.
func (v Value) Given() bool { return !v.raw.IsNull() }

// Unknown reports whether the input is there but cannot be judged yet.
func (v Value) Unknown() bool { return v.raw.IsComputed() }

// Text returns a known string.
func (v Value) Text() (string, bool) {
	if !v.raw.IsString() {
		return "", false
	}
	return v.raw.AsString(), true
}

// Int returns a known whole number.
func (v Value) Int() (int, bool) {
	number, known := v.Float()
	return int(number), known
}

// Float returns a known number.
func (v Value) Float() (float64, bool) {
	if !v.raw.IsNumber() {
		return 0, false
	}
	return v.raw.AsNumber(), true
}

// True reports whether the value is known to be true.
func (v Value) True() bool { return v.raw.IsBool() && v.raw.AsBool() }

// String names the input and shows its value, unless that is secret.
func (v Value) String() string {
	name := v.path.String()
	switch {
	case v.secret:
		return name + " (a secret)"
	case v.raw.IsString():
		return name + " " + Quote(v.raw.AsString())
	case v.raw.IsNumber():
		return name + " " + number(v.raw.AsNumber())
	case v.raw.IsBool():
		return name + " " + strconv.FormatBool(v.raw.AsBool())
	default:
		return name
	}
}

// Quote shows a user's text in a message, cut short where it is long.
func Quote(text string) string {
	const longest = 120
	if len(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return strconv.Quote(text)
}

// Fail reports an error. The fault continues the sentence that String begins: "has host bits set".
func (v Value) Fail(rule Rule, fault, hint string) { v.report(Problem{}, rule, fault, hint) }

// Warn reports something that deploys but is likely a mistake.
func (v Value) Warn(rule Rule, fault, hint string) {
	v.report(Problem{Warning: true}, rule, fault, hint)
}

// FailKey reports an error in the key that leads to the value.
func (v Value) FailKey(rule Rule, fault, hint string) {
	v.key().report(Problem{AtKey: true}, rule, fault, hint)
}

// WarnKey is Warn for a message that does not show the value.
func (v Value) WarnKey(rule Rule, fault, hint string) {
	v.key().report(Problem{AtKey: true, Warning: true}, rule, fault, hint)
}

// key is v without its value, which a message about the key must not show.
func (v Value) key() Value { return Value{path: v.path, problems: v.problems} }

// FailName reports an error in the resource's own name.
func (v Value) FailName(message, hint string) {
	*v.problems = append(*v.problems, Problem{Rule: RuleGeneratedName.Name, Message: message, Hint: hint})
}

func (v Value) report(problem Problem, rule Rule, fault, hint string) {
	if v.secret { // The fault and the hint may be worked out from the value.
		fault, hint, problem.Suggestion = "breaks the rule "+rule.Name+": "+rule.Why, rule.Fix, ""
	}
	problem.Rule, problem.Path, problem.Message, problem.Hint = rule.Name, v.path, v.String()+" "+fault, hint
	problem.Secret = rule.Secret
	*v.problems = append(*v.problems, problem)
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
