package repoconfig

import (
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/blang/semver"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
)

// FencePrefix starts the name of every rule of the fence, which nothing waives.
const FencePrefix = "fence-"

type parser struct {
	Settings
	file   *load.File
	editor quickfix.Editor
}

// Parse reads the settings in a file, leaving out those with a mistake.
func Parse(file *load.File) Settings {
	p := parser{file: file}
	findings, mismatches := schema.Settings().Check(file, nil)
	p.Findings = slices.Concat(file.Findings, findings, mismatches)
	if version := load.Get(file.Root, "requiredVersion"); isString(version) {
		p.requireVersion(version)
	}
	p.eachString("requiredTags", func(tag *yaml.Node) { p.RequiredTags = append(p.RequiredTags, tag.Value) })
	p.eachString("allowedRegions", p.addRegion)
	p.eachString("addressPools", func(node *yaml.Node) { p.addRange(&p.AddressPools, node, true) })
	if load.Get(file.Root, "trustedAccounts") != nil {
		p.TrustedAccounts = []string{}
		p.eachString("trustedAccounts", func(id *yaml.Node) { p.TrustedAccounts = append(p.TrustedAccounts, id.Value) })
	}
	if load.Get(file.Root, "trustedRanges") != nil {
		p.TrustedRanges = []netip.Prefix{}
		p.eachString("trustedRanges", func(node *yaml.Node) { p.addRange(&p.TrustedRanges, node, false) })
	}
	for _, waiver := range load.Items(load.Get(file.Root, "waivers")) {
		p.addWaiver(waiver)
	}
	return p.Settings
}

func isString(node *yaml.Node) bool {
	_, isString := load.Scalar(node).(string)
	return isString
}

func (p *parser) eachString(key string, add func(*yaml.Node)) {
	for _, item := range load.Items(load.Get(p.file.Root, key)) {
		if isString(item) {
			add(item)
		}
	}
}

func (p *parser) refuse(node *yaml.Node, rule, hint, format string, args ...any) {
	p.Findings = append(p.Findings, p.file.Error(node, rule, hint, format, args...))
}

func (p *parser) last() *finding.Finding { return &p.Findings[len(p.Findings)-1] }

func (p *parser) requireVersion(node *yaml.Node) {
	allows, err := semver.ParseRange(node.Value)
	switch {
	case err != nil:
		p.refuse(node, schema.RuleBadValue, `write full version numbers, such as ">=0.1.0 <2.0.0"`, "%s is not a version range", kit.Quote(node.Value))
	case !allows(semver.MustParse(kit.Version)):
		p.refuse(node, RuleRequiredVersion, "install a version in that range", "this is blueprint %s, but the repository requires %s", kit.Version, node.Value)
	}
}

func (p *parser) addRegion(node *yaml.Node) {
	if !schema.CouldBeRegion(node.Value) {
		p.refuse(node, schema.RuleBadValue, kit.Suggest(node.Value, region.Names()), "%s is not an AWS region", kit.Quote(node.Value))
		quickfix.Change(p.last(), node.Value, kit.Nearest(node.Value, region.Names()))
		return
	}
	p.AllowedRegions = append(p.AllowedRegions, node.Value)
}

func (p *parser) addRange(list *[]netip.Prefix, node *yaml.Node, onlyIPv4 bool) {
	pool, err := netip.ParsePrefix(node.Value)
	switch {
	case err != nil && !onlyIPv4:
		p.refuse(node, schema.RuleBadValue, "write a range such as 203.0.113.0/24", "%s is not a CIDR range", kit.Quote(node.Value))
	case err != nil || onlyIPv4 && !pool.Addr().Is4():
		p.refuse(node, schema.RuleBadValue, "write a range such as 10.0.0.0/8", "%s is not an IPv4 range", kit.Quote(node.Value))
	case pool != pool.Masked():
		p.refuse(node, schema.RuleBadValue, "write "+pool.Masked().String(), "%s has host bits set", pool)
		quickfix.Change(p.last(), node.Value, pool.Masked().String())
	default:
		*list = append(*list, pool)
	}
}

func (p *parser) addWaiver(node *yaml.Node) {
	field := func(name string) string { return strings.TrimSpace(load.Text(load.Get(node, name))) }
	w := Waiver{
		Rule: field("rule"), Resource: field("resource"), Reason: field("reason"), Expires: field("expires"),
		Place: p.file.At(load.Get(node, "rule")), file: p.file, node: node,
	}
	_, badDate := time.Parse(time.DateOnly, w.Expires)
	switch {
	case strings.HasPrefix(w.Rule, FencePrefix):
		p.refuse(load.Get(node, "rule"), RuleWaiver, "remove the waiver, and ask for a component that meets the need",
			"%s cannot be waived: the fence-* rules limit what a blueprint may contain", w.Rule)
		p.editor.Remove(p.last(), removeWaiver, p.file, node)
	case badDate != nil && len(w.Expires) == len(time.DateOnly) && strings.Count(w.Expires, "-") == 2:
		p.refuse(load.Get(node, "expires"), schema.RuleBadValue, "write it as YYYY-MM-DD", "%s is not a valid date", w.Expires)
	case badDate == nil && w.Rule != "" && w.Resource != "" && w.Reason != "":
		p.Waivers = append(p.Waivers, w)
	}
}
