package validate

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/blang/semver"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// replacementHint matches a component's hint that starts by naming the whole value to write.
var replacementHint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:did you mean (\S+)\?|[Ww]rite ([a-z0-9./:-]+|"[^"\\]+"))(?:;|$)`)
})

func suggested(problem kit.Problem) string {
	if match := replacementHint().FindStringSubmatch(problem.Hint); match != nil && problem.Suggestion == "" {
		return strings.Trim(match[1]+match[2], `"`)
	}
	return problem.Suggestion
}

// fixProblem gives the last finding its fixes. The problem is about v, or about a key that v lacks.
func (c *inputCheck) fixProblem(problem kit.Problem, at eval.Origin, v *eval.Value, lacking kit.Path) {
	if len(problem.Path) == 0 || at.Node == nil {
		return
	}
	f, written := c.Last(), at.Node.Value
	name, _ := problem.Path[len(problem.Path)-1].(string)
	text, isString := v.KnownString()
	switch {
	case len(lacking) == 1 && name != "" && problem.Rule == kit.RuleMissingInput.Name:
		c.addInputs(v, len(problem.Path) == 1, "Add "+name, yamledit.Path{name})
	case lacking != nil:
	case problem.AtKey && written == name:
		quickfix.Respell(f, written, suggested(problem), nil)
		if problem.Rule == kit.RuleUnknownInput.Name && problem.Suggestion == "" {
			c.Program.Editor.Remove(f, removeTitle, at.File, at.Node)
		}
	case !problem.AtKey && isString && written == text && !c.examples[v]:
		quickfix.Change(f, written, suggested(problem))
	}
}

// addInputs offers keys with no value in a mapping, which is the resource's properties if it is at the top.
func (e *stackCheck) addInputs(mapping *eval.Value, top bool, title string, paths ...yamledit.Path) {
	from := mapping.Node
	if _, isMapping := mapping.Data.(*eval.Object); !isMapping || from == nil {
		return
	}
	if r := e.Program.Symbols[from.Value]; top && r != nil && r.Key == from { // it has no properties
		from = r.Node
		for i, path := range paths {
			paths[i] = append(yamledit.Path{"properties"}, path...)
		}
	} else if from.Kind != yaml.MappingNode || len(from.Content) > 0 && strings.HasPrefix(from.Content[0].Value, "fn::") {
		return
	}
	e.Program.Editor.Add(e.Last(), title, mapping.File, from, nil, paths...)
}

// offerOutputs offers the outputs of a resource that an input asks for, in place of a whole reference.
func (c *inputCheck) offerOutputs(at eval.Origin, source *eval.Resource, want *kit.Shape) {
	if source != nil && source.Type != nil {
		quickfix.Change(c.Last(), c.wholeReference(at), meantOutputs(source.Key.Value, source.Type.Outputs(), want)...)
	}
}

// wholeReference gives what is written at a place if it is one reference, and otherwise "".
func (e *stackCheck) wholeReference(at eval.Origin) string {
	if parts := e.Program.Interpolation(at.Node); len(parts) == 1 && parts[0].Text == "" {
		return at.Node.Value
	}
	return ""
}

// retype offers to write a scalar as the JSON type that its input takes.
func (c *inputCheck) retype(v *eval.Value, want string, path kit.Path) {
	f := c.Last()
	quickfix.Retype(f, v.Node, want)
	// The component gets the same string with quotes or without. A variable may be read as a number elsewhere.
	if want == "string" && len(f.Fixes) > 0 && f.Fixes[0].Exact && v.Node == c.use(path).Node && c.isComponent {
		f.Fixes[0].Certain = true
	}
}

// dropLeadingZero offers the decimal number that an octal one looks like.
func (c *inputCheck) dropLeadingZero(v *eval.Value) {
	if number, err := strconv.Atoi(load.Text(v.Node)); err == nil {
		quickfix.Write(c.Last(), "Remove the leading zero", v.Node.Value, strconv.Itoa(number))
	}
}

// fixVersion offers the version that a blueprint may ask for. That is never certain: the Pulumi CLI
// runs the plugin that is pinned, and another version of a component may replace its children.
func (p *programCheck) fixVersion(written string, t *schema.Type) {
	f := p.Last()
	quickfix.Change(f, written, t.Version)
	pinned, err := semver.ParseTolerant(written)
	current, _ := semver.ParseTolerant(t.Version)
	f.Deployable = err == nil && pinned.LT(current) && t.Token != schema.AWSProvider
}

const removeTitle = "Remove it"
