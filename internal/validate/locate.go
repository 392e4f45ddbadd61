package validate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	pulumiresource "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	model "github.com/secopslog/blueprint/internal/resource"
)

// Locate returns where a resource's input is written, or the resource itself if
// input is "" or not written. The name is the one in the resource's URN.
func Locate(b *load.Blueprint, name, input string) (place finding.Place, found bool) {
	for key, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
		if eval.LogicalName(key, resource) != name {
			continue
		}
		if written, _ := load.Entry(load.Get(resource, "properties"), input); written != nil {
			key = written
		}
		return b.Project.At(key), true
	}
	return place, false
}

// A run's errors come as strings: the interpreter's with a line, and a check's with a resource and an input.
var (
	atLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^Pulumi\.yaml:(\d+): | on Pulumi\.yaml line (\d+):.*`)
	})
	atInput = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:resource '(.+?)' has a problem: )(?:\w+ "(?:[^"\\]|\\.)+": )?((?:[^ "]|"(?:[^"\\]|\\.)*")+)`)
	})
	// beforeAdvice is the line break between an error and what to do about it.
	beforeAdvice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w)\n([A-Z])`) })
)

// Trace finds where the cause of an error in a run is written. It fills in the finding's message and, as far as
// it can tell, its place, resource and input.
func (o Outcome) Trace(d model.Diagnostic) finding.Finding {
	p := o.program
	oneLine := strings.Join(strings.Fields(beforeAdvice().ReplaceAllString(d.Message, "$1. $2")), " ")
	f := finding.Finding{Severity: finding.Error, Message: oneLine, Project: p.Project, Stacks: []string{o.Evaluation.Stack}}
	if match := atLine().FindStringSubmatch(f.Message); match != nil {
		line, _ := strconv.Atoi(match[1] + match[2])
		if node := expressionAt(p.File.Root, line); node != nil {
			f.Place, f.Message = p.File.At(node), p.File.Redact(strings.Replace(f.Message, match[0], "", 1), line)
		}
		return f
	}
	name, path := d.Subject(), ""
	if match := atInput().FindStringSubmatch(f.Message); match != nil {
		name, path = match[1], match[2]
		f.Message = f.Message[strings.Index(f.Message, match[0])+len(match[0])-len(path):]
	}
	r := p.FindResource(name)
	for owner := name; r == nil && strings.Contains(owner, "-"); r = p.FindResource(owner) {
		owner = owner[:strings.LastIndex(owner, "-")]
	}
	if r == nil || path == "" {
		f.Message = strings.TrimPrefix(name+": ", ": ") + f.Message
	}
	if r == nil {
		return f
	}
	at := r.Key
	if steps, _ := pulumiresource.ParsePropertyPath(path); len(steps) > 0 { // what is no path leads nowhere
		if input, _ := steps[0].(string); r.Type != nil && r.Type.Inputs().Field(input) != nil {
			f.Input, at = path, cmp.Or(o.program.follow(load.Get(r.Node, "properties"), kit.Path(steps)), at)
		}
	}
	f.Place, f.Resource = p.File.At(at), r.Name
	return f
}

// expressionAt returns the first function or reference on a line, or else the last node that starts there.
func expressionAt(node *yaml.Node, line int) (found *yaml.Node) {
	if node.Line == line {
		found = node
	}
	for _, child := range node.Content {
		if found != nil && (strings.HasPrefix(found.Value, "fn::") || strings.Contains(found.Value, "${")) {
			break
		}
		if inner := expressionAt(child, line); inner != nil {
			found = inner
		}
	}
	return found
}
