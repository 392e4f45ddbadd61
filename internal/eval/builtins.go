package eval

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // fn::sha1 names things; it protects nothing
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
)

// call computes one of schema.Functions, whose form scan has checked.
func (e *Evaluation) call(key, argument *yaml.Node) *Value {
	at := e.At(key)
	name, given := builtin(key.Value), e.Eval(argument)
	result := e.apply(name, given, at).identified(func() string { return digest(name, given.Identity()) }).
		expressedAs(func() *Value { return callOf(name, given) })
	if result.Unresolved() && result.Has(HoldsOutput) && slices.Contains([]string{"fn::select", "fn::singleOrNone", "fn::fromBase64"}, name) {
		e.Unjudged = true
	}
	if !e.ChargeBudget(result.weight, result.depth, at) {
		return NewValue(Invalid{}, at)
	}
	return result
}

func (e *Evaluation) apply(name string, argument *Value, at Origin) *Value {
	if _, broken := argument.Data.(Invalid); broken {
		return argument
	}
	pair, _ := argument.Data.([]*Value)
	switch name {
	case "fn::secret":
		if argument.Data == nil { // Pulumi makes an output of it, but no secret
			return argument.inside(&Value{Late: true})
		}
		return argument.asSecret()
	case "fn::join":
		return e.join(pair[0], pair[1], at)
	case "fn::split":
		return e.split(pair[0], pair[1], at)
	case "fn::select":
		return e.selectItem(pair[0], pair[1], at)
	case "fn::singleOrNone":
		return e.singleOrNone(argument, at)
	case "fn::length":
		return e.length(argument, at)
	case "fn::toJSON":
		return e.toJSON(argument, at)
	case "fn::pulumiResourceName", "fn::pulumiResourceType":
		return e.identify(name, argument, at)
	}
	return e.recode(name, e.Want(argument, schema.String, "the argument of "+name, at), at)
}

// Want reports a value that is not exactly of a shape's kind: builtins convert nothing.
func (e *Evaluation) Want(v *Value, shape *kit.Shape, what string, use Origin) *Value {
	kind, known := v.Kind()
	if known && kind == Family(shape.Kind) || !known && v.Unresolved() {
		return v
	}
	want := schema.JSONType(shape.Kind)
	hint := "use " + schema.Noun(want)
	switch {
	case v.Secret:
	case v.Literal:
		hint = schema.Retype(v.Node, want)
	case v.FromConfig && known && IsScalar(kind) && shape == schema.String:
		hint = "Pulumi infers a config value's type from how it is written; " + protectHint(Decimal(v.Data))
	}
	broken := e.Fail(v.Origin, schema.RuleWrongType, hint, "%s must be %s, not %s", what, schema.Noun(want), v)
	e.Relate(use, "used here")
	if v.Literal && !v.Secret {
		quickfix.Retype(e.Last(), v.Node, want)
	}
	return broken
}

func (e *Evaluation) join(delimiter, list *Value, at Origin) *Value {
	if delimiter.Data == nil {
		delimiter = NewValue("", at)
	}
	delimiter = e.Want(delimiter, schema.String, "the delimiter of fn::join", at)
	list = e.Want(list, schema.List, "the second argument of fn::join", at)
	items, _ := list.Items()
	from := []*Value{delimiter, list}
	var operands []*Value
	for i, item := range items {
		if i > 0 {
			operands = append(operands, delimiter)
		}
		item = e.Want(item.inside(list), schema.String, "an item to join", at)
		from, operands = append(from, item), append(operands, item)
	}
	if delimiter.Unresolved() || list.Unresolved() {
		return unknownFrom(schema.String, at, from...)
	}
	return e.concatenate(operands, from, at)
}

func (e *Evaluation) split(delimiter, source *Value, at Origin) *Value {
	delimiter = e.Want(delimiter, schema.String, "the delimiter of fn::split", at)
	source = e.Want(source, schema.String, "the second argument of fn::split", at)
	separator, separatorKnown := delimiter.Data.(string)
	text, known := source.Data.(string)
	if !separatorKnown || !known {
		return unknownFrom(schema.StringList, at, delimiter, source)
	}
	if !e.ChargeBudget(nodeWeight*strings.Count(text, separator), 0, at) {
		return NewValue(Invalid{}, at)
	}
	items := []*Value{}
	for piece := range strings.SplitSeq(text, separator) {
		items = append(items, NewValue(piece, source.Origin)) // a bad piece is fixed where the string is written
	}
	return NewValue(items, at).derived(delimiter, source)
}

type label string

func (l label) String() string { return string(l) }

func (e *Evaluation) selectItem(index, list *Value, at Origin) *Value {
	index = e.Want(index, schema.Integer, "the index of fn::select", at)
	list = e.Want(list, schema.List, "the second argument of fn::select", at)
	position, known := index.Data.(float64)
	switch {
	case index.exactInteger:
		return e.Fail(at, RuleExpression, "remove the project prefix from the reference", "fn::select cannot use an integer config value that is referenced as PROJECT:NAME")
	case !known:
		return anyItem(list, at, index)
	case position != math.Trunc(position) || position < 0 || position > math.MaxInt32:
		return e.Fail(index.Origin, schema.RuleBadValue, "write an integer; indexes start at 0", "the index of fn::select cannot be %s", index)
	}
	return picked(e.part(list, int(position), label("the list of fn::select"), index.Origin), index, list)
}

// anyItem is an item of a list, at a position that is not yet known.
func anyItem(list *Value, at Origin, from ...*Value) *Value {
	from = append(from, list)
	unknown, isUnknown := list.Data.(Unknown)
	if items, _ := list.Items(); !isUnknown {
		return anyOf(items, at, from...)
	}
	item := unknownFrom(cmp.Or(unknown.Shape, schema.List).Elem, at, from...)
	if data, isUnknown := item.Data.(Unknown); isUnknown {
		data.Output = unknown.part(-1)
		item.Data = data
	}
	return item
}

// picked returns an item as a builtin gives it: only once every output in its arguments has resolved.
func picked(item *Value, arguments ...*Value) *Value {
	return item.inside(new(Value).derived(arguments...))
}

func (e *Evaluation) singleOrNone(list *Value, at Origin) *Value {
	list = e.Want(list, schema.List, "the argument of fn::singleOrNone", at)
	items, known := list.Data.([]*Value)
	switch unknown, _ := list.Data.(Unknown); {
	case unknown.Foreseen.IsArray() && unknown.Foreseen.AsArray().Len() > 1:
		items = make([]*Value, unknown.Foreseen.AsArray().Len())
	case !known:
		return anyItem(list, at)
	case len(items) == 0:
		return NewValue(nil, at)
	case len(items) == 1:
		return picked(items[0], list)
	}
	return e.Fail(at, RuleExpression, "use fn::select to pick one", "fn::singleOrNone takes at most one item, but the list has %d", len(items))
}

func (e *Evaluation) length(v *Value, at Origin) *Value {
	kind, known := v.Kind()
	if known && (kind == kit.KindNumber || kind == kit.KindBoolean) || !known && !v.Unresolved() {
		return e.Fail(at, schema.RuleWrongType, "pass a string, a list or a map", "fn::length cannot measure %s", v)
	}
	switch data := v.Data.(type) {
	case string:
		return NewValue(float64(uniseg.GraphemeClusterCount(data)), at).derived(v)
	case []*Value:
		return NewValue(float64(len(data)), at).derived(v)
	case *Object:
		return NewValue(float64(len(data.Entries)), at).derived(v)
	}
	return unknownFrom(schema.Integer, at, v)
}

func (e *Evaluation) toJSON(v *Value, at Origin) *Value {
	if v.Has(HoldsResource) {
		return e.Fail(at, RuleExpression, "pass one of the resource's outputs", "fn::toJSON cannot encode a whole resource")
	}
	if v.Has(HoldsUnknown | HoldsInvalid) {
		return unknownFrom(schema.String, at, v)
	}
	encoded, err := json.Marshal(v.plain())
	if err != nil {
		return e.Fail(at, RuleExpression, "use only finite numbers", "fn::toJSON cannot encode this value")
	}
	return NewValue(string(encoded), at).derived(v)
}

func (e *Evaluation) identify(function string, v *Value, at Origin) *Value {
	r, isResource := v.Data.(*Resource)
	switch {
	case !isResource || v.Has(HoldsOutput):
		return e.Fail(at, schema.RuleWrongType, "write a reference to a resource, such as ${name}", "%s takes a resource, not %s", function, v)
	case function == "fn::pulumiResourceName":
		return NewValue(r.Name, at)
	case r.Type == nil:
		return NewValue(Invalid{}, at)
	}
	return NewValue(r.Type.Token, at)
}

// recode computes the builtins that turn text into other text.
func (e *Evaluation) recode(function string, v *Value, at Origin) *Value {
	text, known := v.Data.(string)
	if !known {
		return unknownFrom(schema.String, at, v)
	}
	switch function {
	case "fn::toBase64":
		text = base64.StdEncoding.EncodeToString([]byte(text))
	case "fn::sha1":
		sum := sha1.Sum([]byte(text)) //nolint:gosec // see the import
		text = hex.EncodeToString(sum[:])
	case "fn::fromBase64":
		decoded, err := base64.StdEncoding.DecodeString(text)
		if text = string(decoded); err != nil || !utf8.ValidString(text) {
			return e.Fail(v.Origin, schema.RuleBadValue, "pass the padded base64 encoding of a UTF-8 string", "fn::fromBase64 cannot decode %s", v)
		}
	default:
		panic(fmt.Sprintf("%s is an allowed function but has no implementation", function))
	}
	return NewValue(text, at).derived(v)
}
