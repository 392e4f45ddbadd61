package eval

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

type sorter struct {
	*Program
	done map[*Symbol]bool
	// chain holds the references being followed; depth is each symbol's place in it.
	chain []step
	depth map[*Symbol]int
	// reported is the length of the chain's start that is part of a reported cycle.
	reported int
}

type step struct {
	from *Symbol
	use
}

// sort puts symbols in Pulumi's order: depth first, in the order given.
func (p *Program) sort(symbols []*Symbol) {
	p.dependOnDefaultProviders(symbols)
	sorter := sorter{Program: p, done: make(map[*Symbol]bool, len(symbols)), depth: map[*Symbol]int{}}
	for _, sym := range symbols {
		sorter.visit(sym)
	}
}

func (p *Program) dependOnDefaultProviders(symbols []*Symbol) {
	flag := func(sym *Symbol) *yaml.Node { return load.Get(sym.Node, "defaultProvider") }
	for _, sym := range symbols {
		if sym.Type == nil || sym.Type.Class != schema.Provider || sym.Type.Token == schema.AWSProvider || load.Scalar(flag(sym)) != true {
			continue
		}
		if other := p.DefaultProviders[sym.Type.Package]; other != nil {
			p.Fail(flag(other), RuleOption, "keep it on one of them", "two providers have defaultProvider: true, and only one can be the default")
			p.Relate(flag(sym), "the other one")
		}
		p.DefaultProviders[sym.Type.Package] = sym
	}
	for _, sym := range symbols {
		if sym.Type == nil || !sym.Type.InCatalog() || load.Get(sym.Node, "options", "provider") != nil {
			continue
		}
		if provider := p.DefaultProviders[sym.Type.Package]; provider != nil {
			sym.uses = append(sym.uses, use{provider.Key.Value, flag(provider)})
		}
	}
}

func (s *sorter) visit(sym *Symbol) {
	if s.done[sym] {
		return
	}
	if start, visiting := s.depth[sym]; visiting {
		s.reportCycle(start)
		return
	}
	s.depth[sym] = len(s.chain)
	for _, use := range sym.uses {
		if next := s.Symbols[use.name]; next != nil {
			s.chain = append(s.chain, step{sym, use})
			s.visit(next)
			s.chain = s.chain[:len(s.chain)-1]
		}
	}
	s.reported = min(s.reported, len(s.chain))
	s.done[sym] = true
	s.Order = append(s.Order, sym)
}

// reportCycle passes over cycles that share a symbol with one already reported.
func (s *sorter) reportCycle(start int) {
	cycle := s.chain[start:]
	cycle[0].from.cyclic = true
	if start < s.reported {
		return
	}
	s.reported = len(s.chain)
	names := []string{cycle[0].from.Key.Value}
	for _, step := range cycle {
		names = append(names, step.name)
	}
	s.Fail(cycle[0].at, RuleCycle, cycleFix(cycle), "references form a cycle: %s", report.Clip(strings.Join(names, " -> ")))
	for _, step := range cycle[1:] {
		s.Relate(step.at, "%s depends on %s", report.Clip(step.from.Key.Value), report.Clip(step.name))
	}
}

// cycleFix is the one that the resources' type offers, if they have one type.
func cycleFix(cycle []step) string {
	const remove = "remove one of these references"
	var shared *schema.Type
	for _, step := range cycle {
		switch t := step.from.Type; {
		case t == nil:
		case t.CycleFix == "" || shared != nil && t.Token != shared.Token:
			return remove
		default:
			shared = t
		}
	}
	if shared == nil {
		return remove
	}
	return remove + ": " + shared.CycleFix
}

// Needs reports whether one symbol refers to another, at any remove.
func (p *Program) Needs(sym, other *Symbol) bool {
	queue, seen := []*Symbol{sym}, map[*Symbol]bool{sym: true}
	for i := 0; i < len(queue) && !seen[other]; i++ {
		for _, use := range queue[i].uses {
			if next := p.Symbols[use.name]; next != nil && !seen[next] {
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	return seen[other]
}
