package validate

import (
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

// use returns where the resource's own properties give an input, as nearly as they do.
func (c *inputCheck) use(path kit.Path) eval.Origin {
	if c.properties == nil {
		return eval.Origin{}
	}
	return c.At(c.program.follow(c.properties, path))
}

// follow goes down a path as far as it is written out.
func (p *programCheck) follow(node *yaml.Node, path kit.Path) *yaml.Node {
	for _, key := range path {
		var next *yaml.Node
		if name, isName := key.(string); isName {
			next = p.child(node, name)
		} else if items := load.Items(node); key.(int) >= 0 && key.(int) < len(items) {
			next = items[key.(int)]
		}
		if next == nil {
			break
		}
		node = next
	}
	return node
}

// child is load.Get without the search, for mappings with a mistake in each of very many keys.
func (p *programCheck) child(mapping *yaml.Node, name string) *yaml.Node {
	if p.children[mapping] == nil {
		p.children[mapping] = map[string]*yaml.Node{}
		for key, value := range load.Pairs(mapping) {
			p.children[mapping][key.Value] = value
		}
	}
	return p.children[mapping][name]
}

func (c *inputCheck) failInput(at eval.Origin, path kit.Path, rule, hint, message string) {
	c.Input = report.Clip(path.String())
	c.Fail(at, rule, hint, "%s", message)
	c.Input = ""
	if use := c.use(path); len(path) > 0 && use.Node != nil && use.Node.Kind == yaml.ScalarNode && use.Node != at.Node && c.Program.Interpolation(use.Node) != nil {
		c.Relate(use, "used here")
	}
}

const heldBackHint = "if any part of a variable is an output or a secret, Pulumi treats the whole variable as one: move that part out of the variable"

// report follows a problem's path through the values, to where the one at fault was written.
func (c *inputCheck) report(problem kit.Problem) {
	key, v := c.name, c.inputs
	var lacking kit.Path
	for i, step := range problem.Path {
		items, _ := v.Items()
		fields, _ := v.Data.(*eval.Object)
		if name, isName := step.(string); isName && fields != nil && fields.Find(name) != nil {
			key, v = fields.Find(name).Key, fields.Find(name).Value
		} else if index, isIndex := step.(int); isIndex && index < len(items) {
			key, v = items[index].Origin, items[index]
		} else {
			lacking = problem.Path[i:]
			break
		}
	}
	exact := lacking == nil
	if problem.Secret && exact {
		v.Hide()
	}
	// Config that has no stack file is unknown here, but will be known to Pulumi.
	pending := v.Unresolved() && !v.Has(eval.HoldsOutput) && problem.Rule == kit.RuleKnownInput.Name
	if !problem.AtKey && (c.reported[v] || pending) || !exact && c.partial {
		return
	}
	at := v.Origin
	switch use := c.use(problem.Path); {
	case problem.AtKey || !exact || len(problem.Path) == 0 || v.Data == nil || v.Node.Kind != yaml.ScalarNode && !v.Unresolved():
		at = key
	case v.Secret && (v.Unresolved() || v.FromConfig) && use.Node != nil:
		at = use // nothing is wrong with the secret itself
	}
	if c.examples[v] && !v.Secret && !problem.AtKey {
		problem.Message += " (with a placeholder for the part that is not known yet)"
		if _, foreseen := v.Example(); foreseen {
			problem.Hint = "change the resource that this output comes from, or " + problem.Hint
		}
	}
	if v.HeldBack && (v.Secret || problem.Rule == kit.RuleKnownInput.Name) {
		problem.Hint = heldBackHint + "; or " + problem.Hint
	}
	if fields, _ := v.Data.(*eval.Object); v.FromConfig && (v.Data == "" || fields != nil && len(fields.Entries) == 0) {
		problem.Hint += "; to omit an optional input in some stacks, read it from a config map, as in ${settings.name}, and omit that key in those stacks"
	}
	c.failInput(at, problem.Path, problem.Rule, problem.Hint, problem.Message)
	c.fixProblem(problem, at, v, lacking)
	if problem.Warning {
		c.DemoteToWarning()
	}
	const mostParts = 5
	for _, part := range v.Parts[:min(len(v.Parts), mostParts)] {
		c.Relate(part.Origin, "part of it is written here")
	}
}
