package kit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Catalog is the types that a program knows, from one Pulumi package or several. It never changes once made.
type Catalog struct {
	entries  []*Entry
	offered  []*Entry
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

// NewCatalog groups entries into packages by the first part of their tokens. The components that
// they contain are known too, but blueprints may use only those that are listed.
// It panics on a bad token or version, and on two different declarations of one type.
func NewCatalog(entries ...*Entry) *Catalog { return new(Catalog).With(entries...) }

// With returns the catalog with more entries. It panics as NewCatalog does.
func (c *Catalog) With(entries ...*Entry) *Catalog {
	larger := &Catalog{offered: slices.Concat(c.offered, entries), types: map[string]*ResourceType{}}
	for _, entry := range slices.Concat(c.entries, entries) {
		if err := larger.add(entry); err != nil {
			panic(fmt.Errorf("invalid catalog: %w", err))
		}
	}
	return larger
}

func (c *Catalog) add(entry *Entry) error {
	if entry == nil {
		return errors.New("an entry is nil")
	}
	if known := c.Lookup(entry.Token); known == entry {
		return nil
	} else if known != nil {
		return fmt.Errorf("two entries have the token %s", entry.Token)
	}
	if err := errors.Join(entry.checkDeclaration(), c.checkGrants(entry)); err != nil {
		return err
	}
	p := c.PackageOf(entry.Token)
	if p == nil {
		name, _, _ := strings.Cut(entry.Token, ":")
		p = &Package{Name: name, Version: entry.version()}
		p.Settings = sync.OnceValue(p.joinSettings)
		c.packages = append(c.packages, p)
	}
	if entry.version() != p.Version {
		return fmt.Errorf("%s has the Version %s, but %s has %s; all entries of a package must have the same version", entry.Token, entry.version(), p.Entries[0].Token, p.Version)
	}
	c.entries, p.Entries = append(c.entries, entry), append(p.Entries, entry)
	for i := range entry.Types {
		if err := c.declare(entry, &entry.Types[i]); err != nil {
			return err
		}
	}
	for _, nested := range entry.Components {
		if err := c.add(nested); err != nil {
			return fmt.Errorf("in the Components of %s: %w", entry.Token, err)
		}
	}
	return nil
}

func (c *Catalog) declare(entry *Entry, declared *ResourceType) error {
	if strings.Count(declared.Token, ":") != 2 {
		return fmt.Errorf("%s declares the type %q, which is not a token like aws:sns/topic:Topic", entry.Token, declared.Token)
	}
	earlier := c.types[declared.Token]
	if earlier == nil {
		c.types[declared.Token] = declared
	} else if field := firstDifference(earlier, declared); field != "" {
		first := c.entries[slices.IndexFunc(c.entries, func(e *Entry) bool { return e.Type(declared.Token) != nil })]
		return fmt.Errorf("%s and %s declare %s with a different %s; use one declaration in both, which Entry.Type gives",
			first.Token, entry.Token, declared.Token, field)
	}
	return nil
}

// Without returns the catalog with entries that blueprints may no longer use. Other components may
// still contain them, and the guard still knows what they hold.
func (c *Catalog) Without(entries ...*Entry) *Catalog {
	smaller := *c
	smaller.offered = slices.DeleteFunc(slices.Clone(c.offered), func(e *Entry) bool { return slices.Contains(entries, e) })
	return &smaller
}

// Entries lists every entry, whether or not a blueprint may use it.
func (c *Catalog) Entries() []*Entry { return c.entries }

// Offers reports whether a blueprint may use the type.
func (c *Catalog) Offers(token string) bool {
	return slices.Contains(c.offered, c.Lookup(token))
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
