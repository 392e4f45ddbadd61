package program

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// judge says what is wrong with a read of a resource's outputs or of a config value, and how to fix it, or returns "".
func (c *checker) judge(r read, root property.Value) string {
	declared := c.resources[r.root]
	switch {
	case r.root == "":
		return "a null, list or map may be selected here, and it cannot be part of a string\nSelect only from strings, numbers and booleans."
	case r.root == pulumiyaml.PulumiVarName, root.IsComputed():
		return ""
	case declared == nil:
		return inspection{read: r, subject: "the config value " + r.root, secret: true}.step(root, nil, r.path)
	case len(r.path) == 0 || r.path[0] == "id" || r.path[0] == "urn":
		return ""
	}
	i := inspection{read: r, subject: "${" + r.root + "}"}
	if c.isStackReference(r.root) && r.path[0] == "outputs" {
		i.stack, i.undecryptable = kit.Text(root.AsMap(), "name"), c.options.Undecryptable
		i.previewed = c.options.Previewed != nil && c.options.Previewed(i.stack)
	}
	// A preview leaves out the outputs that are not known yet, and so does a create that --target skips.
	i.incomplete = i.stack == "" && (c.bridge.session.DryRun() || root.HasComputed())
	return i.step(root, nil, r.path)
}

// inspection walks down one read's path.
type inspection struct {
	read
	subject string
	// stack is set if the value is the outputs of that stack.
	stack         string
	undecryptable func(stack string) bool
	previewed     bool
	incomplete    bool
	// secret is set inside a secret.
	secret bool
}

// step judges the value that the path done leads to, and then what the rest leads to.
func (i inspection) step(v property.Value, done, rest []any) string {
	if i.stack != "" && (isElided(v) || len(rest) == 0 && contains(v, isElided)) && i.undecryptable(i.stack) {
		return i.fault(done, "is or contains a secret that cannot be decrypted",
			"Use a passphrase or credentials that unlock the secrets of both stacks.")
	}
	// The interpreter turns the secrets inside a plain list or map into Go structs, in the clear.
	if !i.secret && (v.Secret() && len(done) > i.direct || !v.Secret() && len(rest) == 0 && v.HasSecrets()) {
		return i.fault(done[:i.direct], "contains a secret, which Pulumi would corrupt and expose if the whole value is referenced",
			"Refer to the secret itself, by its full path from ${"+i.root+"}.")
	}
	i.secret = i.secret || v.Secret()
	switch {
	case i.stack != "" && !i.previewed && (v.IsComputed() || len(rest) == 0 && v.HasComputed()):
		return i.fault(done, "was left unknown by a deployment with --target", "Deploy that stack without --target first.")
	case v.IsComputed() || isPlaceholder(v) || v.IsNull() && i.incomplete:
		return ""
	case v.IsNull():
		return i.missing(done)
	case len(rest) == 0:
		return i.judgeUse(v, done)
	}
	next, rest := rest[0], rest[1:]
	path := append(slices.Clip(done), next)
	switch next := next.(type) {
	case string:
		if !v.IsMap() {
			return i.mismatch(v, done, "a map")
		}
		if v.AsMap().Get(next).IsNull() && unknownKey(v) != "" {
			return ""
		}
		return i.step(v.AsMap().Get(next), path, rest)
	case splitAt:
		if !v.IsString() {
			return i.mismatch(v, done, "a string")
		}
		return i.step(split(v.AsString(), string(next)), path, rest)
	}
	if !v.IsArray() {
		return i.mismatch(v, done, "a list")
	}
	if index, known := next.(int); known {
		return i.step(part(v, index), path, rest)
	}
	for index, item := range v.AsArray().All {
		if fault := i.step(item, append(slices.Clip(done), index), rest); fault != "" {
			return fault
		}
	}
	return ""
}

func (i inspection) judgeUse(v property.Value, path []any) string {
	switch {
	case i.use == asString && !v.IsString():
		return i.mismatch(v, path, "a string")
	case i.use != interpolated:
	case v.IsArray() || v.IsMap():
		return i.fault(path, "is "+kindOf(v)+", which cannot be part of a string", "Refer to one element of it, or pass it through fn::toJSON.")
	case v.IsNumber() && fmt.Sprint(v.AsNumber()) != strconv.FormatFloat(v.AsNumber(), 'f', -1, 64):
		return i.fault(path, "is a number that Pulumi would write in scientific notation inside a string", "Pass it through fn::toJSON.")
	}
	return ""
}

func (i inspection) missing(path []any) string {
	if i.stack == "" {
		return i.fault(path, "has no value, which cannot be part of a string", "Give it a value, or leave it out of the string.")
	}
	if i.previewed {
		return i.fault(path, "will not exist once that stack is deployed", "Check the reference, or export the output from that blueprint.")
	}
	return i.fault(path, "does not exist", "Check the reference, or deploy that stack with this output first.")
}

func (i inspection) mismatch(v property.Value, path []any, want string) string {
	return i.fault(path, "is "+kindOf(v)+", not "+want, "Change the expression that reads it.")
}

func (i inspection) fault(path []any, fault, fix string) string {
	subject := i.subject
	switch {
	case i.stack != "" && len(path) == 1:
		subject = "the map of outputs of the stack " + i.stack
	case i.stack != "":
		subject = "the output " + strings.TrimPrefix(spell(path[1:]), ".") + " of the stack " + i.stack
	case strings.HasSuffix(subject, "}"):
		subject = "${" + i.root + spell(path) + "}"
	default:
		subject += spell(path)
	}
	return subject + " " + fault + "\n" + fix
}

// spell writes a path as it would follow a name.
func spell(path []any) string {
	var text strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case string:
			text.WriteString("." + step)
		case splitAt:
			fmt.Fprintf(&text, " (split at %q)", string(step))
		default:
			fmt.Fprintf(&text, "[%v]", step)
		}
	}
	return text.String()
}

// part gives what is under a key or at an index, or null.
func part(v property.Value, step any) property.Value {
	if index, isIndex := step.(int); isIndex && index < 0 {
		return property.Value{}
	}
	return kit.At(property.Map{}.Set("", v), "", step)
}

func contains(v property.Value, match func(property.Value) bool) (found bool) {
	kit.MapElements(v, func(_ any, element property.Value) property.Value {
		found = found || contains(element, match)
		return element
	})
	return found || match(v)
}

// isElided reports the value that the engine puts in place of a secret that it cannot decrypt.
func isElided(v property.Value) bool { return v.Secret() && v.IsMap() && v.AsMap().Len() == 0 }

func kindOf(v property.Value) string {
	switch {
	case v.IsMap():
		return "a map"
	case v.IsArray():
		return "a list"
	case v.IsNumber():
		return "a number"
	case v.IsBool():
		return "a boolean"
	case v.IsString():
		return "a string"
	}
	return "an asset or a resource"
}
