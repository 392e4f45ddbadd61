package model

import (
	"fmt"
	"slices"
	"strings"
)

const (
	bucket = "SecureBucket"
	key    = "EncryptionKey"
	group  = "SecurityGroup"
	vpc    = "Vpc"
	random = "Random"
)

type blueprint struct {
	region  string
	entries []*entry
}

// entry is one resource of a blueprint. Its name has no hyphen, so a child's name splits at the first.
type entry struct {
	kind, name, alias string
	protect, retain   bool
	// uses is a bucket's key or a group's Vpc.
	uses string
	// defaults leaves a group its egress rules, and a Vpc its flow logs and endpoints, which cost time.
	defaults bool

	bucketName, lock string
	expiry           int
	forceDestroy     bool

	rules []rule

	cidr  string
	zones int
	nat   bool

	length int
}

// rule lets in officeRange, or the group from.
type rule struct {
	name, from string
	port       int
}

const officeRange = "203.0.113.0/24"

func (b blueprint) clone() blueprint {
	b.entries = slices.Clone(b.entries)
	for i, e := range b.entries {
		b.entries[i] = new(*e)
		b.entries[i].rules = slices.Clone(e.rules)
	}
	return b
}

func (b blueprint) where(match func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(b.entries), func(e *entry) bool { return !match(e) })
}

func (b blueprint) ofKind(kind string) []*entry {
	return b.where(func(e *entry) bool { return e.kind == kind })
}

func (b blueprint) named(name string) *entry {
	return append(b.where(func(e *entry) bool { return e.name == name }), nil)[0]
}

func (b blueprint) protects() bool {
	return len(b.where(func(e *entry) bool { return e.protect })) > 0
}

func (b blueprint) unprotected() blueprint {
	b = b.clone()
	for _, e := range b.entries {
		e.protect = false
	}
	return b
}

func (b blueprint) isUsed(name string) bool {
	return len(b.where(func(e *entry) bool {
		return e.uses == name || slices.ContainsFunc(e.rules, func(r rule) bool { return r.from == name })
	})) > 0
}

// without removes an entry, and whatever cannot stay without it.
func (b blueprint) without(name string) blueprint {
	b = b.clone()
	b.entries = b.where(func(e *entry) bool { return e.name != name && (e.kind != group || e.uses != name) })
	for _, e := range b.entries {
		if e.uses == name {
			e.uses = ""
		}
		e.rules = slices.DeleteFunc(e.rules, func(r rule) bool { return r.from == name })
	}
	return b
}

func (b blueprint) rename(from, to string) {
	for _, e := range b.entries {
		references := []*string{&e.name, &e.uses}
		for i := range e.rules {
			references = append(references, &e.rules[i].from)
		}
		for _, reference := range references {
			if *reference == from {
				*reference = to
			}
		}
	}
}

// mapping builds a YAML mapping in flow style.
type mapping []string

func (m *mapping) add(when bool, format string, args ...any) {
	if when {
		*m = append(*m, fmt.Sprintf(format, args...))
	}
}

func (m mapping) String() string { return "{" + strings.Join(m, ", ") + "}" }

func (b blueprint) resources() string {
	if len(b.entries) == 0 {
		return "resources: {}\n"
	}
	source := "resources:\n"
	for _, e := range b.entries {
		var fields, options mapping
		options.add(e.protect, "protect: true")
		options.add(e.retain, "retainOnDelete: true")
		options.add(e.alias != "", "aliases: [{name: %s}]", e.alias)
		fields.add(true, "type: 'secopslog:index:%s'", e.kind)
		fields.add(e.properties() != nil, "properties: %s", e.properties())
		fields.add(options != nil, "options: %s", options)
		source += fmt.Sprintf("  %s: %s\n", e.name, fields)
	}
	return source
}

func (e *entry) properties() (m mapping) {
	switch e.kind {
	case bucket:
		m.add(e.bucketName != "", "bucketName: %s", e.bucketName)
		m.add(e.uses != "", "kmsKeyArn: '${%s.arn}'", e.uses)
		m.add(e.expiry > 0, "lifecycle: {expireAfterDays: %d}", e.expiry)
		m.add(e.lock != "", "objectLock: {mode: %s, days: 7}", e.lock)
		m.add(e.forceDestroy, "forceDestroy: true")
	case group:
		var rules mapping
		for _, r := range e.rules {
			rules.add(r.from == "", "%s: {port: %d, cidr: %s}", r.name, r.port, officeRange)
			rules.add(r.from != "", "%s: {port: %d, securityGroupId: '${%s.securityGroupId}'}", r.name, r.port, r.from)
		}
		m.add(true, "vpcId: '${%s.vpcId}'", e.uses)
		m.add(rules != nil, "ingress: %s", rules)
		m.add(!e.defaults, "egress: {}")
	case vpc:
		m.add(true, "cidrBlock: %s, azCount: %d", e.cidr, e.zones)
		m.add(e.nat, "enableNat: true")
		m.add(!e.defaults, "flowLogs: 'off', gatewayEndpoints: []")
	case random:
		m.add(true, "length: %d", e.length)
	}
	return m
}
