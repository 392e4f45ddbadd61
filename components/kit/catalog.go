package kit

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Catalog is the types that a program knows, from one Pulumi package or several. It never changes once made.
type Catalog struct {
	entries  []*Entry
	hidden   []string
	packages []*Package
	types    map[string]*ResourceType
}

// Package is the entries of a catalog that one Pulumi plugin serves.
type Package struct {
	Name, Version string
	Entries       []*Entry
	// Settings is the provider's configuration: the settings of every entry together.
	Settings func() *Shape
}

// NewCatalog groups entries into packages by the first part of their tokens.
func NewCatalog(entries ...*Entry) *Catalog {
	c := &Catalog{entries: entries, types: map[string]*ResourceType{}}
	for _, entry := range entries {
		p := c.PackageOf(entry.Token)
		if p == nil {
			name, _, _ := strings.Cut(entry.Token, ":")
			p = &Package{Name: name, Version: cmp.Or(entry.Version, Version)}
			p.Settings = sync.OnceValue(p.joinSettings)
			c.packages = append(c.packages, p)
		}
		p.Entries = append(p.Entries, entry)
		for i := range entry.Types {
			c.types[entry.Types[i].Token] = &entry.Types[i]
		}
	}
	return c
}

// With returns the catalog with more entries.
func (c *Catalog) With(entries ...*Entry) *Catalog {
	larger := NewCatalog(slices.Concat(c.entries, entries)...)
	larger.hidden = c.hidden
	return larger
}

// Without returns the catalog with entries that blueprints may no longer use. Other components may
// still contain them, and the guard still knows what they hold.
func (c *Catalog) Without(entries ...*Entry) *Catalog {
	smaller := *c
	for _, entry := range entries {
		smaller.hidden = append(slices.Clip(smaller.hidden), entry.Token)
	}
	return &smaller
}

// Entries lists every entry, whether or not a blueprint may use it.
func (c *Catalog) Entries() []*Entry { return c.entries }

// Offers reports whether a blueprint may use the type.
func (c *Catalog) Offers(token string) bool {
	return c.Lookup(token) != nil && !slices.Contains(c.hidden, token)
}

// Lookup returns the entry with exactly this token, or nil.
func (c *Catalog) Lookup(token string) *Entry {
	for _, entry := range c.entries {
		if entry.Token == token {
			return entry
		}
	}
	return nil
}

// ResourceType returns what the catalog declares about a type, or nil.
func (c *Catalog) ResourceType(token string) *ResourceType { return c.types[token] }

// Packages lists the packages in the order of their first entries.
func (c *Catalog) Packages() []*Package { return c.packages }

// PackageOf returns the package that a token or a package's name belongs to, or nil.
func (c *Catalog) PackageOf(token string) *Package {
	name, _, _ := strings.Cut(token, ":")
	for _, p := range c.packages {
		if p.Name == name {
			return p
		}
	}
	return nil
}

func (p *Package) joinSettings() *Shape {
	settings := &Shape{Kind: KindObject}
	for _, entry := range p.Entries {
		if entry.Settings != nil {
			settings.Fields = append(settings.Fields, entry.Settings().Fields...)
		}
	}
	return settings
}

// CheckSettings returns what is wrong with the provider's configuration.
func (p *Package) CheckSettings(settings property.Value, offline bool) []Problem {
	in := p.Settings().read(settings, Target{Offline: offline})
	for _, entry := range p.Entries {
		if entry.CheckSettings != nil {
			entry.CheckSettings(in)
		}
	}
	return *in.problems
}
