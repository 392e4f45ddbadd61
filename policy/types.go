package policy

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// typeIndex finds what is declared about a token. Of two declarations, the first counts.
type typeIndex struct {
	// entries is by present and former token.
	entries map[string]*kit.Entry
	// instead is by raw token in lower case, since aws-native once spelt Vpc as VPC.
	instead map[string]*kit.Entry
	// kinds is by token and equivalent token.
	kinds map[string]*kit.ResourceType
}

func indexTypes(catalog *kit.Catalog) typeIndex {
	index := typeIndex{map[string]*kit.Entry{}, map[string]*kit.Entry{}, map[string]*kit.ResourceType{}}
	// A raw security group is checked even if no component of the catalog makes one.
	for _, kind := range awstypes.All() {
		index.addKind(kind)
	}
	if catalog != nil {
		index.addEntries(catalog.Entries())
	}
	return index
}

func (index typeIndex) addEntries(entries []*kit.Entry) {
	for _, entry := range entries {
		putFirst(index.entries, entry, append(slices.Clip(entry.FormerTokens), entry.Token)...)
		for _, token := range entry.Instead {
			putFirst(index.instead, entry, strings.ToLower(token))
		}
		for i := range entry.Types {
			index.addKind(&entry.Types[i])
		}
	}
}

func (index typeIndex) addKind(kind *kit.ResourceType) {
	putFirst(index.kinds, kind, append(slices.Clip(kind.Equivalents), kind.Token)...)
}

func putFirst[V any](m map[string]*V, value *V, keys ...string) {
	for _, key := range keys {
		if m[key] == nil {
			m[key] = value
		}
	}
}

// insteadOf returns the entry that a raw type may only be made through, or nil.
func (index typeIndex) insteadOf(token string) *kit.Entry {
	return index.instead[strings.ToLower(token)]
}
