package policy

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

var unknown = property.New(property.Computed)

type lazyMap struct {
	fetched bool
	values  property.Map
}

func (m *lazyMap) from(fetch func() property.Map) property.Map {
	if !m.fetched && fetch != nil {
		m.fetched, m.values = true, fetch()
	}
	return m.values
}

// values are what the resource is judged by. It has none when a targeted run passes over its creation.
func (n *Node) values() property.Map {
	if inputs := n.inputs.from(n.Inputs); inputs.Len() > 0 {
		return inputs
	}
	return n.recorded()
}

func (n *Node) recorded() property.Map { return n.outputs.from(n.Outputs) }

// get returns a value to judge.
func (n *Node) get(keys ...string) property.Value {
	if n.values().Len() == 0 {
		return unknown
	}
	return at(property.New(n.values()), keys...)
}

// setting returns an input of the resource's provider.
func (n *Node) setting(key string) property.Value {
	if n.Provider == nil {
		return property.Value{}
	}
	return at(property.New(n.Provider()), key)
}

// id is what other resources refer to this one by, or "" while that is not known.
// Pulumi does not tell a policy pack the ids, but the outputs hold them.
func (n *Node) id() string {
	switch {
	case n.ID != "":
		return n.ID
	case n.kind == kindBucket:
		return text(n.get("bucket"))
	}
	if id := n.output("id"); id != "" {
		return id
	}
	arn := n.output("arn")
	return arn[strings.LastIndex(arn, "/")+1:]
}

func (n *Node) output(key string) string { return text(at(property.New(n.recorded()), key)) }

// mayReferTo reports whether the input under key names the target, or could turn out to.
func (n *Node) mayReferTo(key string, target *Node) bool {
	reference, id := n.get(key), target.id()
	return reference.IsComputed() || reference.IsString() && (id == "" || reference.AsString() == id)
}

// at follows keys into a value. The parts of a secret are secret, and a stand-in is unknown.
func at(v property.Value, keys ...string) property.Value {
	secret := v.Secret()
	for _, key := range keys {
		if v.IsMap() {
			v = v.AsMap().Get(key)
			secret = secret || v.Secret()
		} else if !at(v).IsComputed() {
			return property.Value{}
		}
	}
	if v.IsString() && kit.HasStandIn(v.AsString()) {
		v = unknown
	}
	return v.WithSecret(secret)
}

// items returns a list's elements. A value of another kind is a list of one, and null of none.
func items(v property.Value) []property.Value {
	switch {
	case v.IsNull():
		return nil
	case !v.IsArray():
		return []property.Value{v}
	}
	list := v.AsArray().AsSlice()
	for i, item := range list {
		list[i] = at(item.WithSecret(item.Secret() || v.Secret()))
	}
	return list
}

// text returns known text, or "".
func text(v property.Value) string {
	if v.IsString() {
		return v.AsString()
	}
	return ""
}

// either returns the value under the first of the keys that has one, as providers differ in their names.
func either(v property.Value, keys ...string) property.Value {
	for _, key := range keys {
		if found := at(v, key); !found.IsNull() {
			return found
		}
	}
	return property.Value{}
}
