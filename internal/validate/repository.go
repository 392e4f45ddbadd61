package validate

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// exports holds each project's output names. A nil set means that they cannot be told.
type exports map[string]map[string]bool

// check applies the rules that span resources, stacks and blueprints.
func (f facts) check(outputs exports, pools []netip.Prefix) []finding.Finding {
	return slices.Concat(checkNames(f.names), checkRanges(f.ranges, pools), checkReads(f.reads, outputs))
}

func (c claim) finding(rule, hint, format string, args ...any) finding.Finding {
	f := c.at
	f.Rule, f.Hint, f.Message = rule, hint, fmt.Sprintf(format, args...)
	return f
}

// owner names the claim's resource as seen from another claim.
func (c claim) owner(from claim) string {
	if c.at.Project == from.at.Project && c.at.Stacks[0] == from.at.Stacks[0] {
		return report.Clip(c.at.Resource)
	}
	return report.Clip(c.at.Project + "/" + c.at.Stacks[0] + "/" + c.at.Resource)
}

func (c claim) related() []finding.Related {
	return []finding.Related{{Place: c.at.Place, Note: "also taken here"}}
}

func checkNames(names []claim) []finding.Finding {
	var findings []finding.Finding
	first := make(map[[2]string]*claim, len(names))
	for i := range names {
		name := &names[i]
		other, taken := first[[2]string{name.scope, name.text}]
		if !taken {
			first[[2]string{name.scope, name.text}] = name
			continue
		}
		hint := "choose another name, or leave " + name.at.Input + " out to have one made up"
		if other.at.Place == name.at.Place && other.at.Resource == name.at.Resource {
			hint = "put ${pulumi.stack} in the name, or leave " + name.at.Input + " out to have one made up"
		}
		f := name.finding(ruleNameTaken, hint, "%s %s is also used by %s", name.at.Input, kit.Quote(name.text), other.owner(*name))
		f.Related = other.related()
		findings = append(findings, f)
	}
	return findings
}

func checkReads(reads []claim, outputs exports) []finding.Finding {
	var findings []finding.Finding
	for _, read := range reads {
		exported := outputs[read.scope]
		if exported == nil || exported[read.text] {
			continue
		}
		const mostSuggestions = 50
		hint := "add it under outputs in that blueprint"
		if len(findings) < mostSuggestions && len(exported) > 0 {
			hint = schema.Suggest(read.text, slices.Sorted(maps.Keys(exported)))
		}
		findings = append(findings, read.finding(ruleUnknownStackOutput, hint, "the blueprint %s exports no output %s", read.scope, kit.Quote(read.text)))
	}
	return findings
}

// checkRanges finds overlaps within a stack or, where there are pools, anywhere.
func checkRanges(ranges []claim, pools []netip.Prefix) []finding.Finding {
	var findings []finding.Finding
	free := freeRanges(pools, ranges)
	scope := func(c claim) string {
		if len(pools) > 0 {
			return ""
		}
		return c.scope
	}
	// In this order a range comes before all those inside it, and ranges only overlap by nesting.
	ranges = slices.Clone(ranges)
	slices.SortStableFunc(ranges, func(a, b claim) int {
		return cmp.Or(strings.Compare(scope(a), scope(b)), a.prefix.Addr().Compare(b.prefix.Addr()), a.prefix.Bits()-b.prefix.Bits())
	})
	var outer claim
	for _, c := range ranges {
		inPool := func(pool netip.Prefix) bool { return pool.Bits() <= c.prefix.Bits() && pool.Contains(c.prefix.Addr()) }
		if len(pools) > 0 && !slices.ContainsFunc(pools, inPool) {
			findings = append(findings, c.finding(repoconfig.RuleAddressPool, free.offer(c.prefix.Bits()),
				"%s lies outside the address pools %s", c.prefix, report.Clip(fmt.Sprint(pools))))
		}
		if scope(outer) != scope(c) || !outer.prefix.Overlaps(c.prefix) {
			outer = c
			continue
		}
		hint := "give each network a range of its own, or they can never be peered"
		if len(pools) > 0 {
			hint = free.offer(c.prefix.Bits())
		}
		f := c.finding(ruleAddressOverlap, hint, "%s overlaps %s of %s", c.prefix, outer.prefix, outer.owner(c))
		f.Related = outer.related()
		findings = append(findings, f)
	}
	return findings
}

// freeSpace is what is left of the pools, in address order.
type freeSpace []netip.Prefix

func freeRanges(pools []netip.Prefix, taken []claim) *freeSpace {
	var left netipx.IPSetBuilder
	for _, pool := range pools {
		left.AddPrefix(pool)
	}
	if len(pools) == 0 {
		return new(freeSpace)
	}
	for _, c := range taken {
		left.RemovePrefix(c.prefix)
	}
	set, _ := left.IPSet() // every prefix was parsed
	return new(freeSpace(set.Prefixes()))
}

// offer names the lowest free range of a size, and keeps it from being offered again.
func (free *freeSpace) offer(bits int) string {
	i := slices.IndexFunc(*free, func(block netip.Prefix) bool { return block.Bits() <= bits })
	if i < 0 {
		return fmt.Sprintf("the pools have no free /%d; use a smaller range, or ask the platform team for another pool", bits)
	}
	block := (*free)[i]
	offered := netip.PrefixFrom(block.Addr(), bits)
	rest := netipx.IPRangeFrom(netipx.PrefixLastIP(offered).Next(), netipx.PrefixLastIP(block))
	*free = slices.Replace(*free, i, i+1, rest.Prefixes()...)
	return "the next free range is " + offered.String()
}
