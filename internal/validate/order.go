package validate

import (
	"strings"

	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

type sorter struct {
	*source
	done map[*symbol]bool
	// trail is the chain of references being followed; depth is each symbol's place in it.
	trail []step
	depth map[*symbol]int
	// tangled is the length of the trail's start that is part of a reported cycle.
	tangled int
}

type step struct {
	from *symbol
	use
}

// sort puts symbols in Pulumi's order: depth first, in the order given.
func (s *source) sort(symbols []*symbol) {
	s.dependOnDefaultProvider(symbols)
	sorter := sorter{source: s, done: make(map[*symbol]bool, len(symbols)), depth: map[*symbol]int{}}
	for _, sym := range symbols {
		sorter.visit(sym)
	}
}

func (s *source) dependOnDefaultProvider(symbols []*symbol) {
	var chosen *symbol
	for _, sym := range symbols {
		if sym.isResource && sym.typ != nil && sym.typ.Token == grammar.CatalogProvider && load.Scalar(load.Get(sym.node, "defaultProvider")) == true {
			if chosen != nil {
				s.fail(load.Get(chosen.node, "defaultProvider"), ruleOption, "keep it on one of them", "two providers have defaultProvider: true, and only one can be the default")
				s.relate(load.Get(sym.node, "defaultProvider"), "the other one")
			}
			chosen, s.hasDefaultProvider = sym, true
		}
	}
	for _, sym := range symbols {
		if chosen != nil && sym.typ != nil && sym.typ.Class <= grammar.Custom && load.Get(sym.node, "options", "provider") == nil {
			sym.uses = append(sym.uses, use{chosen.key.Value, load.Get(chosen.node, "defaultProvider")})
		}
	}
}

func (s *sorter) visit(sym *symbol) {
	if s.done[sym] {
		return
	}
	if start, visiting := s.depth[sym]; visiting {
		s.reportCycle(start)
		return
	}
	s.depth[sym] = len(s.trail)
	for _, use := range sym.uses {
		if next := s.symbols[use.name]; next != nil {
			s.trail = append(s.trail, step{sym, use})
			s.visit(next)
			s.trail = s.trail[:len(s.trail)-1]
		}
	}
	s.tangled = min(s.tangled, len(s.trail))
	s.done[sym] = true
	s.order = append(s.order, sym)
}

// reportCycle passes over cycles that share a symbol with one already reported.
func (s *sorter) reportCycle(start int) {
	cycle := s.trail[start:]
	cycle[0].from.cyclic = true
	if start < s.tangled {
		return
	}
	s.tangled = len(s.trail)
	names := []string{cycle[0].from.key.Value}
	for _, step := range cycle {
		names = append(names, step.name)
	}
	s.fail(cycle[0].at, ruleCycle, "remove one of these references", "references form a cycle: %s", grammar.Clip(strings.Join(names, " -> ")))
	for _, step := range cycle[1:] {
		s.relate(step.at, "%s needs %s", grammar.Clip(step.from.key.Value), grammar.Clip(step.name))
	}
}
