package kit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// ResourceType is what the sandbox, the plan, the guard and the policies know of a type.
type ResourceType struct {
	Token string
	// ReplacedBy lists the inputs that cannot change in place. Every other input can.
	ReplacedBy []string
	// ReplacedWhen names further inputs that force a replacement only for certain changes.
	ReplacedWhen func(old, next property.Map) []string
	// Sets lists the inputs in which the provider ignores the order of a list, at any depth.
	Sets []string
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

	// MonthlyUSD is the fixed list price as of PricesDate, without usage.
	MonthlyUSD func(inputs property.Map) float64
	// Shown lists the inputs worth showing in a plan.
	Shown []string
	// Simulate makes up an id, and the outputs beyond the inputs. On a custom resource of the catalog
	// it also says that the resource calls out, and must not run in the sandbox.
	Simulate func(Simulation) (id string, outputs map[string]string)
	// Outputs makes up the outputs that are not strings.
	Outputs func(Simulation) property.Map
}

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
}

// Name is the name for a child, given its seven digits.
func (a *AutoName) Name(child, digits string) string {
	if a.Lowercase {
		child = strings.ToLower(child)
	}
	return child + "-" + digits
}

// Check reports a component name from which the child with this suffix would get a name that AWS refuses.
func (a *AutoName) Check(in Value, target Target, suffix string) (ok bool) {
	if target.Name == "" {
		return true
	}
	name := a.Name(target.Name+"-"+suffix, "1a2b3c4")
	fault, hint := a.Fault(name), "choose another name for the resource, of letters, digits and hyphens"
	if excess := len(name) - a.MaxLength; excess > 0 {
		fault = fmt.Sprintf("is longer than %d characters", a.MaxLength)
		hint = fmt.Sprintf("shorten the resource's name to %d characters", len(target.Name)-excess)
	}
	if fault != "" {
		in.FailName(fmt.Sprintf("the name %s gives the AWS name %s, which %s", Quote(target.Name), Quote(name), fault), hint)
	}
	return fault == ""
}

// Allowing is an AutoName.Fault for names of ASCII letters, digits and the other characters.
func Allowing(others string) func(string) string {
	return func(name string) string {
		if r, found := Stray(name, others); found {
			return fmt.Sprintf("holds %q", r)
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

// Text returns the known text at a path, or "".
func Text(m property.Map, path ...any) string {
	if v := At(m, path...); v.IsString() {
		return v.AsString()
	}
	return ""
}
