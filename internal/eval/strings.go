package eval

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
)

// AsWritten returns a number or boolean as its author typed it, or as a person would.
func (v *Value) AsWritten() string {
	if _, isString := load.Scalar(v.Node).(string); (v.Literal || v.FromConfig) && !isString && load.Text(v.Node) != "" {
		return report.Clip(v.Node.Value)
	}
	return Decimal(v.Data)
}

// Decimal is the text that a component receives for a number or boolean.
func Decimal(scalar any) string {
	if number, isNumber := scalar.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(scalar)
}

func describeScalar(v *Value) string {
	if _, isNumber := v.Data.(float64); isNumber {
		return "the number " + v.AsWritten()
	}
	return "the boolean " + v.AsWritten()
}

// interpolated returns the text that interpolation makes of a value, if that is what its author meant.
func (e *Evaluation) interpolated(v *Value, access *ast.PropertyAccess, at Origin) *Value {
	if v.Has(HoldsInvalid) {
		return NewValue(Invalid{}, at)
	}
	switch data := v.Data.(type) {
	case string:
		return v
	case bool, float64:
		if printed := fmt.Sprint(data); v.FromConfig && printed != Decimal(data) && strings.EqualFold(printed, v.AsWritten()) && !v.Secret {
			return e.Fail(at, RuleNumberAsText, "pass it through fn::toJSON, or "+protectHint(printed), "${%s} is a number with an exponent, which cannot be part of a string", access)
		}
		return e.Stringify(v, fmt.Sprint(data), at)
	case Unknown:
		for _, choice := range data.Choices {
			if checked := e.interpolated(choice, access, at); checked.Has(HoldsInvalid) {
				e.Relate(choice.Origin, "fn::select may pick this")
				return checked
			}
		}
		if data.Shape == nil || IsScalar(data.Shape.Kind) {
			return v
		}
	case *Resource:
		return e.Fail(at, RuleExpression, data.OutputHint(), "${%s} is a resource, which cannot be part of a string", access)
	case nil:
		return e.Fail(at, RuleExpression, "give it a value", "${%s} is empty, and Pulumi would print <nil> for it", access)
	}
	return e.Fail(at, RuleExpression, "use one of its elements, or use fn::join or fn::toJSON", "${%s} is %s, which cannot be part of a string", access, v)
}

// IsScalar reports whether values of a kind can be part of a string.
func IsScalar(kind kit.Kind) bool { return kind != kit.KindList && Family(kind) != kit.KindMap }

// Stringify turns a number or boolean into the given text, unless it was typed as other text.
func (e *Evaluation) Stringify(v *Value, text string, use Origin) *Value {
	typed := v.AsWritten()
	if strings.EqualFold(text, typed) {
		spelled := *v
		spelled.Data = text
		return &spelled
	}
	hint := "put it in quotes: " + kit.Quote(typed)
	guessed := v.FromConfig && !v.Literal && !program.KeepsItsText(typed)
	if guessed {
		hint = "declare it as a string, and " + protectHint(typed)
	}
	if v.Secret {
		return e.Fail(v.Origin, RuleNumberAsText, "put it in quotes", "this secret is a number, and would change as a string")
	}
	broken := e.Fail(v.Origin, RuleNumberAsText, hint, "the number %s would become the string %s", typed, kit.Quote(text))
	e.Relate(use, "used as a string here")
	if _, isString := load.Scalar(v.Node).(string); guessed && isString {
		e.offerProtection(v.Node, typed)
	} else if !guessed && !isString {
		quickfix.Retype(e.Last(), v.Node, "string")
	}
	return broken
}
