package validate

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// use returns where the resource's own properties give an input, as nearly as they do.
func (c *inputCheck) use(path kit.Path) origin {
	if c.properties == nil {
		return origin{}
	}
	node := c.properties
	for _, key := range path {
		var next *yaml.Node
		if name, isName := key.(string); isName {
			next = c.source.child(node, name)
		} else if items := load.Items(node); key.(int) < len(items) {
			next = items[key.(int)]
		}
		if next == nil {
			break
		}
		node = next
	}
	return c.at(node)
}

// child is load.Get without the search, for mappings with a mistake in each of very many keys.
func (s *source) child(mapping *yaml.Node, name string) *yaml.Node {
	if s.children[mapping] == nil {
		s.children[mapping] = map[string]*yaml.Node{}
		for key, value := range load.Pairs(mapping) {
			s.children[mapping][key.Value] = value
		}
	}
	return s.children[mapping][name]
}

func (c *inputCheck) failInput(at origin, path kit.Path, rule, hint, message string) {
	c.input = grammar.Clip(path.String())
	c.fail(at, rule, hint, "%s", message)
	c.input = ""
	if use := c.use(path); len(path) > 0 && use.node != nil && use.node.Kind == yaml.ScalarNode && use.node != at.node && c.source.interpolations[use.node] != nil {
		c.relate(use, "used here")
	}
}

const heldBackHint = "one output or secret in a variable makes all of it so: move that part out of the variable"

// report follows a problem's path through the values, to where the one at fault was written.
func (c *inputCheck) report(problem kit.Problem) {
	key, v, exact := c.name, c.inputs, true
	for _, step := range problem.Path {
		items, _ := v.items()
		fields, _ := v.data.(*object)
		if name, isName := step.(string); isName && fields != nil && fields.find(name) != nil {
			key, v = fields.find(name).key, fields.find(name).value
		} else if index, isIndex := step.(int); isIndex && index < len(items) {
			key, v = items[index].origin, items[index]
		} else {
			exact = false
			break
		}
	}
	// Config that has no stack file is unknown here, but will be known to Pulumi.
	pending := v.open() && !v.has(holdsOutput) && problem.Rule == kit.RuleKnownInput.Name
	if !problem.AtKey && (c.excused[v] || pending) || !exact && c.partial {
		return
	}
	at := v.origin
	switch use := c.use(problem.Path); {
	case problem.AtKey || !exact || len(problem.Path) == 0 || v.data == nil || v.node.Kind != yaml.ScalarNode && !v.open():
		at = key
	case v.secret && (v.open() || v.fromConfig) && use.node != nil:
		at = use // nothing is wrong with the secret itself
	}
	if v.open() && !v.secret && !problem.AtKey && strings.Contains(problem.Message, `"`) {
		problem.Message += " (with an example for what is not yet known)"
		if _, foreseen := v.specimen(); foreseen {
			problem.Hint = "change the resource whose output this is, or " + problem.Hint
		}
	}
	if v.heldBack && (v.secret || problem.Rule == kit.RuleKnownInput.Name) {
		problem.Hint = heldBackHint + "; or " + problem.Hint
	}
	c.failInput(at, problem.Path, problem.Rule, problem.Hint, problem.Message)
	if problem.Warning {
		c.soften()
	}
	const mostParts = 5
	for _, part := range v.parts[:min(len(v.parts), mostParts)] {
		c.relate(part.origin, "part of it is written here")
	}
}
