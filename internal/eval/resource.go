package eval

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// Resource is a resource as it would be registered in one stack.
type Resource struct {
	*Symbol
	// Inputs is an *Object, an Unknown or an Invalid.
	Inputs *Value
	// Foreseen is what the inputs say of the outputs. The function that Run calls may set it.
	Foreseen map[string]property.Value

	// outputsRead and allOutputsRead say what is read of a StackReference.
	outputsRead    []string
	allOutputsRead bool
}

func (e *Evaluation) evalInputs(sym *Symbol) *Value {
	node := load.Get(sym.Node, "properties")
	switch {
	case load.Refused(sym.Node) || node != nil && e.Program.Refused[node]:
		return NewValue(Invalid{}, e.At(sym.Key))
	case node == nil:
		return NewValue(&Object{}, e.At(sym.Key))
	case node.Kind == yaml.MappingNode:
		fields := &Object{Entries: make([]Entry, 0, len(node.Content)/2)}
		for key, child := range load.Pairs(node) {
			e.Input = report.Clip(key.Value)
			fields.Entries = append(fields.Entries, Entry{key.Value, e.At(key), e.Eval(child)})
		}
		e.Input = ""
		return NewValue(fields, e.At(node))
	}
	if _, isString := load.Scalar(node).(string); !isString { // the schema reports it
		return NewValue(Invalid{}, e.At(node))
	}
	inputs := e.Want(e.Eval(node), schema.Map, "properties", e.At(node))
	if inputs.Secret || inputs.Late || inputs.Unresolved() && inputs.Has(HoldsOutput) {
		return e.Fail(e.At(node), kit.RuleKnownInput.Name, "write each input under properties", "an expression that sets all of properties cannot contain an output or a secret")
	}
	return inputs
}

// output returns one output of a resource, as far as it is known before deployment.
func (e *Evaluation) output(r *Resource, name string, at Origin) *Value {
	if r.Type == nil {
		return NewValue(Invalid{}, at)
	}
	result := Unknown{Shape: schema.String, Output: Output{r, kit.Path{name}}, identity: digest("output", r.Key.Value, name), Foreseen: r.Foreseen[name]}
	field := r.Type.Outputs().Field(name)
	switch {
	case r.Type.Class == schema.Reference && name == "outputs":
		result.Shape, result.identity = schema.Map, digest("stack", e.StackName(r).Identity())
	case field != nil:
		result.Shape = field.Shape
	case name == "urn", name == "id" && r.Type.Class != schema.Component:
	case r.Type.Class == schema.Reference:
		broken := e.Fail(at, RuleUnknownOutput, "write ${"+report.Clip(r.Key.Value)+".outputs["+kit.Quote(name)+"]}", "a StackReference has the other stack's outputs in its outputs property")
		written, meant := "${"+r.Key.Value+"."+name+"}", Reference(kit.Path{r.Key.Value, "outputs", name})
		quickfix.Change(e.Last(), at.Node.Value, strings.ReplaceAll(at.Node.Value, written, meant))
		return broken
	default:
		names, meant := r.Type.Outputs().FieldNames(), meantOutput(r.Type, name)
		broken := e.Fail(at, RuleUnknownOutput, schema.DidYouMean(meant, kit.Suggest(name, names)), "%s has no output %s", r.Type.Name(), kit.Quote(name))
		quickfix.RespellKey(e.Last(), at.Node.Value, name, meant, names)
		return broken
	}
	input := r.Inputs.Field(name)
	switch {
	case result.Foreseen.IsString():
		result.partial = partialString{{result.Foreseen.AsString(), new(result)}}
	case r.Type.Class != schema.Provider || field == nil:
	case input == nil && !r.StrayKeys:
		return e.Fail(at, RuleUnknownOutput, "set it under the provider's properties", "%s does not set %s, so it has no such output", report.Clip(r.Key.Value), name)
	case input != nil: // a provider's outputs are its inputs
		result.partial = result.partial.appendValue(input)
	}
	v := NewValue(result, at)
	v.traits |= HoldsOutput
	if field != nil && field.Secret || result.Foreseen.Secret() || input != nil && input.Has(HoldsSecret) || e.markedSecret(r, name) {
		return v.asSecret()
	}
	return v
}

// meantOutput also finds the output that differs by a part of the type's name, as a bucket's arn does from bucketArn.
func meantOutput(t *schema.Type, name string) string {
	own := kit.Words(t.Name())
	essence := func(name string) []string {
		return slices.DeleteFunc(kit.Words(name), func(word string) bool { return slices.Contains(own, word) })
	}
	names := t.Outputs().FieldNames()
	if i := slices.IndexFunc(names, func(output string) bool { return slices.Equal(essence(output), essence(name)) }); i >= 0 {
		return names[i]
	}
	return kit.Nearest(report.Clip(name), names)
}

// OutputHint is the hint for a resource that is used where one of its outputs is meant.
func (r *Resource) OutputHint() string {
	if r.Type == nil || len(r.Type.Outputs().Fields) == 0 {
		return "use one of its outputs"
	}
	return "use one of its outputs, such as ${" + report.Clip(r.Key.Value) + "." + r.Type.Outputs().Fields[0].Name + "}"
}

func (e *Evaluation) markedSecret(r *Resource, output string) bool {
	key, outputs := load.Entry(load.Get(r.Node, "options"), "additionalSecretOutputs")
	return !e.Program.Refused[key] && slices.ContainsFunc(load.Items(outputs), func(item *yaml.Node) bool { return item.Value == output })
}
