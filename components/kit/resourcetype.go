package kit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// ResourceType is what the sandbox, the plan, the guard and the policies know of a type. Only Token is
// required. Each type is declared once; the package awstypes has those of the default catalog.
type ResourceType struct {
	Token string
	// Equivalents are the tokens of the same thing in other providers or versions. The policies treat them alike.
	Equivalents []string
	// ImportID gives the id of a resource where that follows from its inputs, and otherwise "".
	ImportID func(inputs property.Map) string
	// ReplacedBy lists the inputs that cannot change in place. Every other input can.
	ReplacedBy []string
	// ReplacedWhen names further inputs that force a replacement only for certain changes.
	ReplacedWhen func(old, next property.Map) []string
	// UniqueBy lists the inputs in which two resources cannot be equal. One that is renamed is then kept, not made again.
	UniqueBy []string
	// Sets lists the inputs in which the provider ignores the order of a list, at any depth.
	Sets []string
	// Compared gives the inputs as the provider compares them, if it overlooks a part or takes two spellings as one.
	Compared func(inputs property.Map) property.Map
	// RollsBack lists the inputs that AWS may set back during an update, so that only the outputs tell what is in force.
	RollsBack []string
	// Revised says that a replacement is a new revision under the same name, which can exist beside the old one.
	Revised bool
	// AutoName is set when Pulumi makes up a name that is not given.
	AutoName *AutoName
	Taggable bool

	// Holds is the data or address that is lost with the resource, such as "its objects".
	Holds string
	// HoldsWhen narrows Holds to resources with certain inputs.
	HoldsWhen func(inputs property.Map) bool
	// Protects is what the resource keeps switched on for its component, such as "versioning".
	Protects string
	// Harm says how a change destroys data in place or cannot be undone, or returns "".
	// Old is empty when the resource is added to a component that exists.
	Harm func(old, next property.Map) string
	// Refuses says why AWS would refuse or ignore an edit in place, and what to do instead. No consent lifts it.
	// Old has the recorded outputs on top of the inputs. An unknown value is no reason: the edit is judged again later.
	Refuses func(old, next property.Map) (why, fix string)
	// Occupies gives the ids of the resources, such as subnets, that AWS does not delete while this one is in them.
	Occupies func(inputs property.Map) []property.Value
	// Outage says how an update or a replacement interrupts service, or returns "". It needs no consent.
	Outage func(old, next property.Map) string
	// DeletionProtection names the boolean input with which AWS refuses to delete the resource. Turning it off
	// needs consent. So does a deletion, which then turns it off first.
	DeletionProtection string
	// ProtectedByFalse says that this input protects when it is false, as a forceDelete does.
	ProtectedByFalse bool
	// ReadBeforeDelete says that the provider deletes the resource by outputs that its siblings may have changed since.
	// For a setting with a Harm it says that others add to it: the guard gives Harm what was read, and an empty next.
	ReadBeforeDelete func(inputs property.Map) bool
	// Leaves says what a deletion leaves in AWS, such as "a final snapshot", and its name.
	Leaves func(inputs property.Map) (what, name string)

	// ExactlyOne says that the component which lists the type in Definition.Instead makes exactly one.
	ExactlyOne bool
	// SettingOf is set for a type of which another resource has only one, so that a second overwrites the first.
	SettingOf *Reference
	// Overwrites names what creating such a setting would lose of the one that AWS has, or returns "". Found holds its
	// outputs, read by ImportID if the run did not create what the setting is for. An unknown input keeps nothing.
	Overwrites func(found, next property.Map) string
	// ReadBeforeCreate says that a chosen name, the ImportID, is looked up first, and refused if something has it.
	ReadBeforeCreate bool
	// Firewall is set for a security group, and for a rule of one.
	Firewall *Firewall

	// Drawing puts the type in a plan's picture.
	Drawing *Drawing
	// MonthlyUSD is the fixed list price as of PricesDate, without usage.
	MonthlyUSD func(inputs property.Map) float64
	// MonthlyUSDWith is MonthlyUSD for a price that depends on other children of the component. Sibling
	// gives the inputs of the one with that type, or none.
	MonthlyUSDWith func(inputs property.Map, sibling func(token string) property.Map) float64
	// Shown lists the inputs worth showing in a plan.
	Shown []string
	// Simulate makes up an id, and the outputs beyond the inputs. On a custom resource of the catalog
	// it also says that the resource calls out, and must not run in the sandbox.
	Simulate func(Simulation) (id string, outputs map[string]string)
	// Outputs makes up the outputs that are not strings.
	Outputs func(Simulation) property.Map
}

// DeletionProtected reports whether AWS would refuse to delete a resource with these values. The type may be nil.
func (t *ResourceType) DeletionProtected(values property.Map) bool {
	if t == nil || t.DeletionProtection == "" || values.Get(t.DeletionProtection).IsComputed() {
		return false
	}
	return True(values, t.DeletionProtection) != t.ProtectedByFalse
}

// ReadsSettingBeforeDelete reports a setting whose deletion is judged by what AWS has in it. The type may be nil.
func (t *ResourceType) ReadsSettingBeforeDelete() bool {
	return t != nil && t.SettingOf != nil && t.Harm != nil && t.ReadBeforeDelete != nil
}

// Reference is an input that holds the id of a resource of another type.
type Reference struct{ Input, Type string }

// Firewall says what traffic a type allows.
type Firewall struct {
	// Group lists the inputs that may name a rule's group. It is empty for the group itself.
	Group []string
	// Allows reads inputs or outputs. The list is not complete if a part of them is unknown.
	Allows func(values property.Map) (allowed []Traffic, complete bool)
}

// Traffic is what one firewall rule allows.
type Traffic struct {
	Egress bool
	// Protocol is "all", "tcp", "udp", "icmp", "icmpv6" or a number.
	Protocol string
	// FromPort and ToPort are a range for tcp and udp, and the type and code for ICMP, where -1 means any.
	FromPort, ToPort int
	// The other end is either a Range, or the id of a Peer: a security group or a prefix list.
	Range netip.Prefix
	Peer  string
	// Secret says that it was read from a secret, and must not be shown.
	Secret bool
}

// Drawing says how a type is drawn. Its strings are the names of inputs.
type Drawing struct {
	As Symbol
	// Within holds the id of the network or subnet that a subnet or gateway is in.
	Within string
	// Zone and Range label a network or subnet.
	Zone, Range string
	// Tier gives "public", "private" or "isolated" for the subnet with this child suffix.
	Tier func(suffix string) string
	// A Link leads from a subnet to its route table, or from a table to a gateway for a destination.
	// Of several inputs, the first that is set counts.
	From            string
	To, Destination []string
}

// Symbol is a kind of thing in a picture.
type Symbol string

// The values of Symbol.
const (
	SymbolStore             Symbol = "store"
	SymbolService           Symbol = "service"
	SymbolLoadBalancer      Symbol = "load balancer"
	SymbolNetwork           Symbol = "network"
	SymbolSubnet            Symbol = "subnet"
	SymbolLink              Symbol = "link"
	SymbolInternetGateway   Symbol = "internet gateway"
	SymbolEgressOnlyGateway Symbol = "egress-only gateway"
	SymbolNATGateway        Symbol = "NAT gateway"
)

// PricesDate is when the prices in MonthlyUSD, those of us-east-1, were noted.
const PricesDate = "2027-01"

// HoursPerMonth is the month that AWS's own estimates use.
const HoursPerMonth = 730

// Monthly is a MonthlyUSD that does not depend on the inputs.
func Monthly(usd float64) func(property.Map) float64 {
	return func(property.Map) float64 { return usd }
}

// AutoName describes Pulumi's made-up names: the child's name, a hyphen and seven hex digits.
// Giving the property explicitly makes a replacement delete the old resource first.
type AutoName struct {
	Property  string
	MaxLength int
	Lowercase bool
	// Fault says why AWS would refuse a name of allowed length, or returns "".
	Fault func(name string) string
	// Ending is what Pulumi adds after the digits for certain inputs, such as .fifo.
	Ending func(inputs property.Map) string
}

// Name is the name for a child, given its seven digits.
func (a *AutoName) Name(child, digits string) string {
	if a.Lowercase {
		child = strings.ToLower(child)
	}
	return child + "-" + digits
}

// NameFor is Name with the Ending for these inputs.
func (a *AutoName) NameFor(child, digits string, inputs property.Map) string {
	if a.Ending != nil {
		digits += a.Ending(inputs)
	}
	return a.Name(child, digits)
}

// Check reports a component name from which the child with this suffix would get a name that AWS refuses.
func (a *AutoName) Check(in Value, target Target, suffix string) (ok bool) {
	if target.Name == "" {
		return true
	}
	name := a.Name(target.Name+"-"+suffix, "1a2b3c4")
	fault, hint := "", "rename the resource, using only letters, digits and hyphens"
	if a.Fault != nil {
		if fault = a.Fault(name); fault != "" && a.Fault(strings.ToLower(name)) == "" {
			hint = "write the resource's name in lowercase"
		}
	}
	if excess := len(name) - a.MaxLength; excess > 0 {
		fault = fmt.Sprintf("is longer than %d characters", a.MaxLength)
		hint = fmt.Sprintf("shorten the resource's name to %d characters", len(target.Name)-target.added-excess)
	}
	if fault != "" {
		in.FailName(fmt.Sprintf("the name %s produces the AWS name %s, which %s", Quote(target.Name), Quote(name), fault), hint)
	}
	return fault == ""
}

// Allowing is an AutoName.Fault for names of ASCII letters, digits and the other characters.
func Allowing(others string) func(string) string {
	return func(name string) string {
		if r, found := Stray(name, others); found {
			return fmt.Sprintf("contains %q", r)
		}
		return ""
	}
}

// Simulation is one resource that the sandbox pretends to make.
type Simulation struct {
	Partition, Region, Account string
	// Seed differs between resources, and between a resource and its replacement.
	Seed string
	// Inputs are all known, with any auto-name filled in.
	Inputs property.Map
}

// Hex returns up to 64 hex digits that depend only on the Seed.
func (s Simulation) Hex(digits int) string { return hex.EncodeToString(s.Bytes())[:digits] }

// Bytes returns 32 bytes that depend only on the Seed.
func (s Simulation) Bytes() []byte {
	sum := sha256.Sum256([]byte(s.Seed))
	return sum[:]
}

// ARN builds the ARN of a regional resource.
func (s Simulation) ARN(service, resource string) string {
	return strings.Join([]string{"arn", s.Partition, service, s.Region, s.Account, resource}, ":")
}

// SimulateEC2 is the Simulate of an EC2 type, from its id's prefix and its name in ARNs.
func SimulateEC2(prefix, kind string) func(Simulation) (string, map[string]string) {
	return func(s Simulation) (string, map[string]string) {
		id := prefix + "-" + s.Hex(17)
		return id, map[string]string{"arn": s.ARN("ec2", kind+"/"+id), "ownerId": s.Account}
	}
}

// At returns the value at a path of keys and list positions. It is null where the path leads
// nowhere, and unknown where it leads through an unknown value.
func At(m property.Map, path ...any) property.Value {
	v := property.New(m)
	for _, step := range path {
		key, isKey := step.(string)
		index, isIndex := step.(int)
		switch {
		case v.IsComputed():
			return v
		case isKey && v.IsMap():
			v = v.AsMap().Get(key)
		case isIndex && v.IsArray() && index < v.AsArray().Len():
			v = v.AsArray().Get(index)
		default:
			return property.Value{}
		}
	}
	return v
}

// Text returns the known string at a path, or "".
func Text(m property.Map, path ...any) string {
	if v := At(m, path...); v.IsString() {
		return v.AsString()
	}
	return ""
}

// Number returns the known number at a path, or 0.
func Number(m property.Map, path ...any) float64 {
	if v := At(m, path...); v.IsNumber() {
		return v.AsNumber()
	}
	return 0
}

// True reports whether the value at a path is known to be true.
func True(m property.Map, path ...any) bool {
	v := At(m, path...)
	return v.IsBool() && v.AsBool()
}

// FirstText returns the first known string among the keys that is not empty, or "".
func FirstText(m property.Map, keys ...string) string {
	for _, key := range keys {
		if text := Text(m, key); text != "" {
			return text
		}
	}
	return ""
}

// Inspect is At for code that passes judgement on a value: a part of a secret is secret, and the
// placeholder of an offline run is unknown.
func Inspect(v property.Value, path ...any) property.Value {
	if v.IsString() && HasStandIn(v.AsString()) {
		v = property.WithGoValue(v, property.Computed)
	}
	if len(path) == 0 || v.IsComputed() {
		return v
	}
	var part property.Value
	if key, isKey := path[0].(string); isKey && v.IsMap() {
		part = v.AsMap().Get(key)
	} else if index, isIndex := path[0].(int); isIndex && v.IsArray() && index < v.AsArray().Len() {
		part = v.AsArray().Get(index)
	}
	return Inspect(part.WithSecret(part.Secret() || v.Secret()), path[1:]...)
}

// InspectList inspects each element of a list. Null is a list of none, and any other value a list of one.
func InspectList(v property.Value) []property.Value {
	switch {
	case v.IsNull():
		return nil
	case !v.IsArray():
		return []property.Value{v}
	}
	list := make([]property.Value, v.AsArray().Len())
	for i := range list {
		list[i] = Inspect(v, i)
	}
	return list
}
