package display

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	pulumiresource "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
)

// shortList is the length up to which a list reads better whole than item by item.
const shortList = 48

// someDocument stands for a JSON document that has nothing to be compared with, or that is only written differently.
const someDocument = "{...}"

// Difference is one value that is added, changed or removed. Old and New are
// escaped, with secrets masked, and empty where the value is absent.
type Difference struct{ Path, Old, New string }

// Unknown reports whether only a deployment can tell the new value.
func (d Difference) Unknown() bool { return strings.Contains(d.New, unknownText) }

// Reworded reports a document that differs only in how it is written.
func (d Difference) Reworded() bool { return d.Old == someDocument && d.New == someDocument }

// Differences compares two sets of values, in the order of their paths. A string that holds JSON is compared by
// what it holds, and an item that is added to a list does not shift the others.
func Differences(before, after property.Map) []Difference {
	var c comparison
	c.maps("", before, after)
	return c
}

type comparison []Difference

func (c *comparison) add(path string, was, is property.Value) {
	d := Difference{Path: report.Escape(path)}
	if !was.IsNull() {
		d.Old = spell(was, false)
	}
	if !is.IsNull() {
		d.New = spell(is, false)
	}
	*c = append(*c, d)
}

func (c *comparison) values(path string, was, is property.Value) {
	if was.WithDependencies(nil).Equals(is.WithDependencies(nil)) {
		return
	}
	old, wasDocument := opened(was)
	next, isDocument := opened(is)
	both := func(kind func(property.Value) bool) bool {
		return (kind(was) || was.IsNull()) && (kind(is) || is.IsNull()) && !was.Secret() && !is.Secret()
	}
	switch found := len(*c); {
	case wasDocument && (isDocument || is.IsNull()), isDocument && was.IsNull():
		if c.values(path, old, next); len(*c) == found {
			*c = append(*c, Difference{report.Escape(path), someDocument, someDocument})
		}
	case wasDocument && is.IsComputed() && !is.Secret():
		*c = append(*c, Difference{report.Escape(path), someDocument, unknownText})
	case both(property.Value.IsMap):
		if c.maps(path+".", asMap(was), asMap(is)); len(*c) == found && was.IsNull() != is.IsNull() {
			c.add(path, was, is)
		}
	case both(property.Value.IsArray):
		c.lists(path, was, is)
	default: // What is a secret on one side must not be shown from the other.
		hidden := was.HasSecrets() || is.HasSecrets()
		c.add(path, was.WithSecret(hidden), is.WithSecret(hidden))
	}
}

func asMap(v property.Value) (m property.Map) {
	if v.IsMap() {
		m = v.AsMap()
	}
	return m
}

func (c *comparison) maps(prefix string, was, is property.Map) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(was.Keys()), is.Keys())))) {
		if !isBookkeeping(key) && (prefix != "" || !strings.HasPrefix(key, "__")) {
			c.values(prefix+key, was.Get(key), is.Get(key))
		}
	}
}

func isBookkeeping(key string) bool { return key == "__defaults" }

func (c *comparison) lists(path string, was, is property.Value) {
	old, next := itemsOf(was), itemsOf(is)
	if was.HasSecrets() || is.HasSecrets() { // Matching items by value would tell a secret.
		for i := range max(len(old), len(next)) {
			c.values(fmt.Sprintf("%s[%d]", path, i), itemAt(old, i), itemAt(next, i))
		}
		return
	}
	removed, keptBefore := without(old, next)
	added, keptAfter := without(next, old)
	reordered := !slices.Equal(keptBefore, keptAfter)
	switch {
	case len(removed)+len(added) == 0 && !reordered && was.IsNull() == is.IsNull():
	case reordered || len(spell(was, false)) <= shortList && len(spell(is, false)) <= shortList:
		c.add(path, was, is)
	case was.IsNull() || is.IsNull():
		for i := range max(len(old), len(next)) {
			c.add(fmt.Sprintf("%s[%d]", path, i), itemAt(old, i), itemAt(next, i))
		}
	case len(removed) == len(added) && old[removed[0]].IsMap() && !strings.HasSuffix(path, ".Statement"):
		for i := range added {
			c.values(fmt.Sprintf("%s[%d]", path, added[i]), old[removed[i]], next[added[i]])
		}
	default:
		for _, i := range removed {
			c.add(path, old[i], property.Value{})
		}
		for _, i := range added {
			c.add(path, property.Value{}, next[i])
		}
	}
}

func itemsOf(list property.Value) []property.Value {
	if list.IsNull() {
		return nil
	}
	return list.AsArray().AsSlice()
}

func itemAt(items []property.Value, i int) (item property.Value) {
	if i < len(items) {
		item = items[i]
	}
	return item
}

// without gives the positions of the items that the other list lacks, and the spelling of the rest.
func without(items, other []property.Value) (lacking []int, shared []string) {
	counts := map[string]int{}
	for _, item := range other {
		counts[spell(item, false)]++
	}
	for i, item := range items {
		if text := spell(item, false); counts[text] > 0 {
			counts[text], shared = counts[text]-1, append(shared, text)
		} else {
			lacking = append(lacking, i)
		}
	}
	return lacking, shared
}

// ParseDocument reads a JSON object, such as a policy, or a list of them, such as a task's containers.
func ParseDocument(text string) (property.Value, bool) {
	var document any
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") || json.Unmarshal([]byte(text), &document) != nil {
		return property.Value{}, false
	}
	v := pulumiresource.FromResourcePropertyValue(pulumiresource.NewPropertyValue(document))
	if v.IsArray() && !itemAt(itemsOf(v), 0).IsMap() {
		return property.Value{}, false
	}
	if statements := asMap(v).Get("Statement"); !statements.IsNull() {
		v = property.New(v.AsMap().Set("Statement", unordered("Statement", statements)))
	}
	return keyedByName(v), true
}

func opened(v property.Value) (document property.Value, isDocument bool) {
	if !v.IsString() || v.Secret() {
		return document, false
	}
	return ParseDocument(v.AsString())
}

// unordered gives a part of a policy one form: IAM ignores the order of a list, and takes one value for a list of one.
func unordered(key any, v property.Value) property.Value {
	name, isKey := key.(string)
	if v = kit.MapElements(v, unordered); isKey && !v.IsArray() && (name == "Statement" || !v.IsMap() && name != "Sid" && name != "Effect") {
		return property.New([]property.Value{v})
	}
	if !v.IsArray() {
		return v
	}
	return property.New(slices.SortedFunc(slices.Values(itemsOf(v)), func(a, b property.Value) int { return strings.Compare(spell(a, false), spell(b, false)) }))
}

// keyedByName turns each list of named objects into a map, so that an edit of one is shown under its name.
func keyedByName(v property.Value) property.Value {
	v = kit.MapElements(v, func(_ any, element property.Value) property.Value { return keyedByName(element) })
	if !v.IsArray() || v.AsArray().Len() == 0 {
		return v
	}
	named := map[string]property.Value{}
	for _, item := range v.AsArray().All {
		name := kit.FirstText(asMap(item), "name", "Sid")
		if _, taken := named[name]; taken || name == "" || isBookkeeping(name) {
			return v
		}
		named[name] = property.New(item.AsMap().Delete("name", "Sid"))
	}
	return property.New(named)
}

// Difference prints the values that are added, changed or removed.
func (p Printer) Difference(indent string, before, after property.Map) {
	for _, d := range Differences(before, after) {
		symbol, values := p.style.Paint(report.Yellow, "~"), d.Old+" → "+d.New
		if d.Old == "" {
			symbol, values = p.style.Paint(report.Green, "+"), d.New
		} else if d.New == "" {
			symbol, values = p.style.Paint(report.Red, "-"), d.Old
		}
		p.line("%s%s %s: %s", indent, symbol, d.Path, values)
	}
}
