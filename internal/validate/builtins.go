package validate

import (
	"crypto/sha1" //nolint:gosec // fn::sha1 names things; it protects nothing
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
)

// call computes one of grammar.Functions, whose form scan has checked.
func (e *evaluation) call(key, argument *yaml.Node) *value {
	at := e.at(key)
	result := e.apply(allowedFunction(key.Value), e.eval(argument), at)
	if !e.afford(result.weight, result.depth, at) {
		return newValue(invalid{}, at)
	}
	return result
}

func (e *evaluation) apply(name string, argument *value, at origin) *value {
	if _, broken := argument.data.(invalid); broken {
		return argument
	}
	pair, _ := argument.data.([]*value)
	switch name {
	case "fn::secret":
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
	return e.recode(name, e.want(argument, textShape, "the argument of "+name, at), at)
}

// want reports a value that is not exactly of a shape's kind: builtins convert nothing.
func (e *evaluation) want(v *value, shape *kit.Shape, what string, use origin) *value {
	kind, known := v.kind()
	if known && kind == shape.Kind || !known && v.open() {
		return v
	}
	want := grammar.JSONType(shape.Kind)
	hint := "give " + grammar.Noun(want)
	switch {
	case v.secret:
	case v.literal:
		hint = grammar.Retype(v.node, want)
	case v.fromConfig && known && isScalar(kind) && shape == textShape:
		hint = "Pulumi guesses config's type from its text; " + protectHint(decimal(v.data))
	}
	broken := e.fail(v.origin, grammar.RuleWrongType, hint, "%s must be %s, not %s", what, grammar.Noun(want), v)
	e.relate(use, "used here")
	return broken
}

// kind returns the kind of a value. It counts any number as KindInteger, and any mapping as KindMap.
func (v *value) kind() (kind kit.Kind, known bool) {
	switch data := v.data.(type) {
	case string:
		return kit.KindText, true
	case float64:
		return kit.KindInteger, true
	case bool:
		return kit.KindBoolean, true
	case []*value:
		return kit.KindList, true
	case *object:
		return kit.KindMap, true
	case unknown:
		if data.shape != nil {
			return min(data.shape.Kind, kit.KindMap), true
		}
	}
	return 0, false
}

func (e *evaluation) join(delimiter, list *value, at origin) *value {
	if delimiter.data == nil {
		delimiter = newValue("", at)
	}
	delimiter = e.want(delimiter, textShape, "the delimiter of fn::join", at)
	list = e.want(list, listShape, "the second argument of fn::join", at)
	items, _ := list.data.([]*value)
	from := []*value{delimiter, list}
	texts := make([]string, len(items))
	for i, item := range items {
		item = e.want(item.inside(list), textShape, "an item to join", at)
		from, texts[i] = append(from, item), item.sketch()
	}
	if delimiter.open() || list.open() {
		return unresolved(textShape, at, from...)
	}
	if !e.afford(len(delimiter.sketch())*len(items), 0, at) {
		return newValue(invalid{}, at)
	}
	return composed(strings.Join(texts, delimiter.sketch()), at, from)
}

func (e *evaluation) split(delimiter, text *value, at origin) *value {
	delimiter = e.want(delimiter, textShape, "the delimiter of fn::split", at)
	text = e.want(text, textShape, "the second argument of fn::split", at)
	if delimiter.open() || text.open() {
		return unresolved(textListShape, at, delimiter, text)
	}
	if !e.afford(nodeWeight*strings.Count(text.sketch(), delimiter.sketch()), 0, at) {
		return newValue(invalid{}, at)
	}
	items := []*value{}
	for piece := range strings.SplitSeq(text.sketch(), delimiter.sketch()) {
		items = append(items, newValue(piece, text.origin)) // a bad piece is mended where the text is written
	}
	return newValue(items, at).derived(delimiter, text)
}

type label string

func (l label) String() string { return string(l) }

func (e *evaluation) selectItem(index, list *value, at origin) *value {
	index = e.want(index, integerShape, "the index of fn::select", at)
	list = e.want(list, listShape, "the second argument of fn::select", at)
	position, known := index.data.(float64)
	switch {
	case index.exactInteger:
		return e.fail(at, ruleExpression, "leave the namespace out of the reference", "fn::select cannot take an integer that is read under the project's namespace")
	case !known:
		return unresolved(nil, at, index, list)
	case position != math.Trunc(position) || position < 0 || position > math.MaxInt32:
		return e.fail(index.origin, grammar.RuleBadValue, "write a whole number; positions count from 0", "the index of fn::select cannot be %s", index)
	}
	return picked(e.part(list, int(position), label("the list of fn::select"), index.origin), index, list)
}

// picked returns an item as a builtin gives it: only once every output in its arguments has resolved.
func picked(item *value, arguments ...*value) *value {
	return item.inside(new(value).derived(arguments...))
}

func (e *evaluation) singleOrNone(list *value, at origin) *value {
	list = e.want(list, listShape, "the argument of fn::singleOrNone", at)
	items, known := list.data.([]*value)
	switch {
	case !known:
		return unresolved(nil, at, list)
	case len(items) == 0:
		return newValue(nil, at)
	case len(items) == 1:
		return picked(items[0], list)
	}
	return e.fail(at, ruleExpression, "use fn::select to pick one", "fn::singleOrNone takes at most one item, but the list has %d", len(items))
}

func (e *evaluation) length(v *value, at origin) *value {
	kind, known := v.kind()
	if known && (kind == kit.KindInteger || kind == kit.KindBoolean) || !known && !v.open() {
		return e.fail(at, grammar.RuleWrongType, "give text, a list or a mapping", "fn::length cannot measure %s", v)
	}
	switch data := v.data.(type) {
	case string:
		return newValue(float64(uniseg.GraphemeClusterCount(data)), at).derived(v)
	case []*value:
		return newValue(float64(len(data)), at).derived(v)
	case *object:
		return newValue(float64(len(data.entries)), at).derived(v)
	}
	return unresolved(integerShape, at, v)
}

func (e *evaluation) toJSON(v *value, at origin) *value {
	if v.has(holdsResource) {
		return e.fail(at, ruleExpression, "give one of the resource's outputs", "fn::toJSON cannot encode a whole resource")
	}
	if v.has(holdsUnknown | holdsInvalid) {
		return unresolved(textShape, at, v)
	}
	encoded, err := json.Marshal(v.plain())
	if err != nil {
		return e.fail(at, ruleExpression, "give it finite numbers", "fn::toJSON cannot encode this value")
	}
	return newValue(string(encoded), at).derived(v)
}

func (e *evaluation) identify(function string, v *value, at origin) *value {
	r, isResource := v.data.(*resource)
	switch {
	case !isResource || v.has(holdsOutput):
		return e.fail(at, grammar.RuleWrongType, "write ${name} of a resource", "%s takes a resource, not %s", function, v)
	case function == "fn::pulumiResourceName":
		return newValue(r.name, at)
	case r.typ == nil:
		return newValue(invalid{}, at)
	}
	return newValue(r.typ.Token, at)
}

// recode computes the builtins that turn text into other text.
func (e *evaluation) recode(function string, v *value, at origin) *value {
	text, known := v.data.(string)
	if !known {
		return unresolved(textShape, at, v)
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
			return e.fail(v.origin, grammar.RuleBadValue, "give the padded base64 of UTF-8 text", "fn::fromBase64 cannot decode %s", v)
		}
	default:
		panic(fmt.Sprintf("%s is inside the fence but has no implementation", function))
	}
	return newValue(text, at).derived(v)
}
