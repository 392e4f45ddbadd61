package validate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// typed returns a number or boolean as its author typed it, or as a person would.
func (v *value) typed() string {
	if _, isText := load.Scalar(v.node).(string); (v.literal || v.fromConfig) && !isText && load.Text(v.node) != "" {
		return grammar.Clip(v.node.Value)
	}
	return decimal(v.data)
}

// decimal is the text that a component receives for a number or boolean.
func decimal(scalar any) string {
	if number, isNumber := scalar.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(scalar)
}

func describeScalar(v *value) string {
	if _, isNumber := v.data.(float64); isNumber {
		return "the number " + v.typed()
	}
	return "the boolean " + v.typed()
}

// printed returns the text that interpolation makes of a value, if that is what its author meant.
func (e *evaluation) printed(v *value, access *ast.PropertyAccess, at origin) *value {
	if v.has(holdsInvalid) {
		return newValue(invalid{}, at)
	}
	switch data := v.data.(type) {
	case string:
		return v
	case bool, float64:
		return e.spelled(v, fmt.Sprint(data), at)
	case unknown:
		if data.shape == nil || isScalar(data.shape.Kind) {
			return v
		}
	case *resource:
		return e.fail(at, ruleExpression, data.outputHint(), "${%s} is a resource, which cannot be part of text", access)
	case nil:
		return e.fail(at, ruleExpression, "give it a value", "${%s} is empty, and Pulumi would print <nil> for it", access)
	}
	return e.fail(at, ruleExpression, "pick one part of it, or use fn::join or fn::toJSON", "${%s} is %s, which cannot be part of text", access, v)
}

func isScalar(kind kit.Kind) bool {
	return kind == kit.KindText || kind == kit.KindInteger || kind == kit.KindBoolean
}

// spelled turns a number or boolean into the given text, unless it was typed as other text.
func (e *evaluation) spelled(v *value, text string, use origin) *value {
	typed := v.typed()
	if strings.EqualFold(text, typed) {
		spelled := *v
		spelled.data = text
		return &spelled
	}
	hint := "put it in quotes: " + kit.Quote(typed)
	if v.fromConfig && !v.literal && !keepsItsText(typed) {
		hint = "declare it as a string, and " + protectHint(typed)
	}
	if v.secret {
		return e.fail(v.origin, ruleNumberAsText, "put it in quotes", "this secret is a number, and would change as text")
	}
	broken := e.fail(v.origin, ruleNumberAsText, hint, "the number %s would become the text %s", typed, kit.Quote(text))
	e.relate(use, "used as text here")
	return broken
}
