package kit_test

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func entryOf(def kit.Definition) *kit.Entry {
	return kit.NewComponent(def, func(*kit.Builder, args, *thing) error { return nil }).Entry
}

func refusal(entries ...*kit.Entry) (err error) {
	defer func() { err, _ = recover().(error) }()
	kit.NewCatalog(entries...)
	return nil
}

func TestACatalogRefusesBadTokensAndVersions(t *testing.T) {
	first := entryOf(kit.Definition{Token: "acme:index:First", Version: "1.0.0"})
	for _, c := range [][3]string{
		{"", "1.0.0", "must look like"},
		{"acme:Topic", "1.0.0", "must look like"},
		{"acme:sns:Topic", "1.0.0", "must look like"},
		{"Acme:index:Topic", "1.0.0", "must look like"},
		{"1acme:index:Topic", "1.0.0", "must look like"},
		{"acme:index:topic", "1.0.0", "must look like"},
		{"acme:index:A$B", "1.0.0", "must look like"},
		{"aws:index:Topic", "1.0.0", "which Pulumi uses"},
		{"secopslog:index:Topic", "9.0.0", "a package of your own"},
		{"acme:index:Topic", "", "needs the Version"},
		{"acme:index:Topic", "v1", "not a semantic version"},
		{"acme:index:Topic", "1.0.1", "but acme:index:First has 1.0.0"},
		{"acme:index:First", "1.0.0", "two entries have the token"},
	} {
		require.ErrorContains(t, refusal(first, entryOf(kit.Definition{Token: c[0], Version: c[1]})), c[2], c[0])
	}
	require.NoError(t, refusal(first, first, component.Entry))
}

func TestACatalogRefusesTwoDeclarationsOfAType(t *testing.T) {
	shared := kit.ResourceType{Token: "aws:sns/topic:Topic", ReplacedBy: []string{"name"}, MonthlyUSD: kit.Monthly(1)}
	for field, edit := range map[string]func(*kit.ResourceType){
		"":           func(*kit.ResourceType) {},
		"ReplacedBy": func(r *kit.ResourceType) { r.ReplacedBy = nil },
		"Harm":       func(r *kit.ResourceType) { r.Harm = func(_, _ property.Map) string { return "" } },
		"HoldsWhen":  func(r *kit.ResourceType) { r.HoldsWhen = func(property.Map) bool { return false } },
		"MonthlyUSD": func(r *kit.ResourceType) { r.MonthlyUSD = kit.Monthly(2) },
	} {
		edited := shared
		edit(&edited)
		inner := entryOf(kit.Definition{Token: "acme:index:A", Version: "1.0.0", Types: []kit.ResourceType{edited}})
		err := refusal(entryOf(kit.Definition{Token: "acme:index:B", Version: "1.0.0", Types: []kit.ResourceType{shared}, Components: []*kit.Entry{inner}}))
		if field == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, "acme:index:B and acme:index:A declare aws:sns/topic:Topic with a different "+field)
		}
	}
}

func TestANestedEntryIsKnownButOfferedOnlyIfListed(t *testing.T) {
	outer := entryOf(kit.Definition{Token: "acme:index:Outer", Version: "1.0.0", Components: []*kit.Entry{component.Entry}})
	alone := kit.NewCatalog(outer)
	both := alone.With(component.Entry)
	for catalog, offered := range map[*kit.Catalog]bool{alone: false, both: true, both.Without(component.Entry).With(outer): false} {
		assert.Same(t, component.Entry, catalog.Lookup(component.Token))
		assert.Equal(t, offered, catalog.Offers(component.Token))
		assert.True(t, catalog.Offers(outer.Token))
	}
}

func TestACatalogRefusesABadTagAsItStarts(t *testing.T) {
	type args struct {
		Size pulumi.IntInput `pulumi:"size" input:"max=0.5"`
	}
	entry := kit.NewComponent(kit.Definition{Token: "acme:index:Bad", Version: "1.0.0"}, func(*kit.Builder, args, *thing) error { return nil }).Entry
	defer func() { assert.Contains(t, fmt.Sprint(recover()), "args.Size") }()
	kit.NewCatalog(entry)
}

func TestAFractionHasFractionalBounds(t *testing.T) {
	type args struct {
		Share pulumi.Float64Input `pulumi:"share" input:"min=0.25,max=0.75"`
	}
	entry := kit.NewComponent(kit.Definition{Token: "acme:index:Part"}, func(*kit.Builder, args, *thing) error { return nil }).Entry
	kittest.CheckCases(t, entry, []kittest.Case{{Inputs: `{share: 0.25}`}, {Inputs: `{share: 0.8}`, Want: "use 0.25 to 0.75"}})
}
