package validate

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"go4.org/netipx"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
)

// takenRange is an address range that a stack takes.
type takenRange struct {
	claim
	stack  string
	prefix netip.Prefix
}

// checkRanges finds overlaps within a stack or, where there are pools, anywhere.
func checkRanges(ranges []*takenRange, pools []netip.Prefix) []finding.Finding {
	var findings []finding.Finding
	free := freeRanges(pools, ranges)
	scope := func(c *takenRange) string {
		if len(pools) > 0 {
			return ""
		}
		return c.stack
	}
	// In this order a range comes before all those inside it, and ranges only overlap by nesting.
	ranges = slices.Clone(ranges)
	slices.SortStableFunc(ranges, func(a, b *takenRange) int {
		return cmp.Or(strings.Compare(scope(a), scope(b)), a.prefix.Addr().Compare(b.prefix.Addr()), a.prefix.Bits()-b.prefix.Bits())
	})
	outer := new(takenRange)
	for _, c := range ranges {
		inPool := func(pool netip.Prefix) bool { return pool.Bits() <= c.prefix.Bits() && pool.Contains(c.prefix.Addr()) }
		if len(pools) > 0 && !slices.ContainsFunc(pools, inPool) {
			f := c.finding(repoconfig.RuleAddressPool, "", "%s is outside the address pools %s", c.prefix, report.Clip(fmt.Sprint(pools)))
			free.offer(&f, c.prefix)
			findings = append(findings, f)
		}
		if scope(outer) != scope(c) || !outer.prefix.Overlaps(c.prefix) {
			outer = c
			continue
		}
		hint := "use ranges that do not overlap, or the networks can never be peered"
		f := c.finding(ruleAddressOverlap, hint, "%s overlaps %s of %s", c.prefix, outer.prefix, outer.seenFrom(c.claim))
		if len(pools) > 0 {
			free.offer(&f, c.prefix)
		}
		f.Related = outer.related("also used here")
		findings = append(findings, f)
	}
	return findings
}

// freeSpace is what is left of the pools, in address order.
type freeSpace []netip.Prefix

func freeRanges(pools []netip.Prefix, taken []*takenRange) *freeSpace {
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

// offer gives a finding the lowest free range as large as one that is taken, and keeps it from being offered again.
func (free *freeSpace) offer(f *finding.Finding, taken netip.Prefix) {
	bits := taken.Bits()
	i := slices.IndexFunc(*free, func(block netip.Prefix) bool { return block.Bits() <= bits })
	if i < 0 {
		f.Hint = fmt.Sprintf("the pools have no free /%d; use a smaller range, or ask the platform team for another pool", bits)
		return
	}
	block := (*free)[i]
	offered := netip.PrefixFrom(block.Addr(), bits)
	rest := netipx.IPRangeFrom(netipx.PrefixLastIP(offered).Next(), netipx.PrefixLastIP(block))
	*free = slices.Replace(*free, i, i+1, rest.Prefixes()...)
	f.Hint = "the next free range is " + offered.String()
	quickfix.Change(f, taken.String(), offered.String())
}
