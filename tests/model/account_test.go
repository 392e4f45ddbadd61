package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// object is one resource in the fake account, or a Random in the state.
type object struct {
	key             string // never reused, unlike an id
	kind            string // the last part of its type token
	id, region      string
	name            string // its name in the stack when it was created
	inputs, outputs property.Map
	filled          bool // a bucket that is not empty
}

func (o object) String() string { return fmt.Sprintf("%s (%s %s)", o.name, o.kind, o.id) }

// input returns a scalar input as a string, or "".
func (o object) input(path ...any) string {
	v := property.New(o.inputs)
	for _, step := range path {
		index, isIndex := step.(int)
		switch {
		case !isIndex && v.IsMap():
			v = v.AsMap().Get(step.(string))
		case isIndex && v.IsArray() && index < v.AsArray().Len():
			v = v.AsArray().Get(index)
		default:
			return ""
		}
	}
	switch {
	case v.IsString():
		return v.AsString()
	case v.IsNumber():
		return fmt.Sprint(v.AsNumber())
	case v.IsBool():
		return fmt.Sprint(v.AsBool())
	}
	return ""
}

func (o object) arn() string { return object{inputs: o.outputs}.input("arn") }

func (o object) isBucketSetting() bool {
	return strings.HasPrefix(o.kind, "Bucket") && o.kind != "BucketV2"
}

func (o object) isRule() bool { return strings.HasSuffix(o.kind, "gressRule") }

func (o object) source() string {
	return o.input("cidrIpv4") + o.input("cidrIpv6") + o.input("referencedSecurityGroupId")
}

// claim is what no two resources may share, and AWS's error code when they would.
func (o object) claim() (claim, code string) {
	join := func(parts ...string) string { return o.kind + " " + strings.Join(parts, " ") }
	switch {
	case o.kind == "BucketV2": // in every region
		return join(o.input("bucket")), "BucketAlreadyOwnedByYou"
	case o.kind == "Role":
		return join(o.input("name")), "EntityAlreadyExists"
	case o.kind == "Alias", o.kind == "LogGroup":
		return join(o.region, o.input("name")), "AlreadyExistsException"
	case o.isRule():
		return join(o.input("securityGroupId"), o.input("ipProtocol"), o.input("fromPort"), o.input("toPort"), o.source()), "InvalidPermission.Duplicate"
	case o.kind == "Subnet":
		return join(o.input("vpcId"), o.input("cidrBlock")), "InvalidSubnet.Conflict"
	case o.kind == "Route":
		return join(o.input("routeTableId"), o.input("destinationCidrBlock")), "RouteAlreadyExists"
	case o.kind == "RouteTableAssociation", o.kind == "NatGateway", o.kind == "InternetGateway":
		only := map[string]string{"RouteTableAssociation": "subnetId", "NatGateway": "allocationId", "InternetGateway": "vpcId"}
		return join(o.input(only[o.kind])), "Resource.AlreadyAssociated"
	case o.kind == "FlowLog":
		return join(o.input("vpcId"), o.input("trafficType"), o.input("logDestination")), "FlowLogAlreadyExists"
	}
	return o.key, ""
}

// link is an input that names another resource, which must exist.
type link struct {
	input string
	// inside says that the resource is part of the one that it names.
	inside bool
	// blocks keeps the named one from being deleted, and cascades deletes this one with it.
	blocks, cascades bool
}

func (o object) links() []link {
	switch {
	case o.isBucketSetting():
		return []link{{input: "bucket", inside: true, cascades: true}}
	case o.isRule():
		return []link{{input: "securityGroupId", inside: true, cascades: true}, {input: "referencedSecurityGroupId", blocks: true}}
	}
	switch o.kind {
	case "Alias":
		return []link{{input: "targetKeyId", inside: true}}
	case "SecurityGroup":
		return []link{{input: "vpcId", blocks: true}}
	case "InternetGateway", "Subnet", "RouteTable", "VpcEndpoint":
		return []link{{input: "vpcId", inside: true, blocks: true}}
	case "DefaultSecurityGroup":
		return []link{{input: "vpcId", inside: true, cascades: true}}
	case "FlowLog":
		return []link{{input: "vpcId", inside: true, cascades: true}, {input: "logDestination"}, {input: "iamRoleArn"}}
	case "RolePolicy":
		return []link{{input: "role", inside: true, cascades: true}}
	case "Route":
		return []link{{input: "routeTableId", inside: true, cascades: true}, {input: "gatewayId"}, {input: "natGatewayId"}}
	case "RouteTableAssociation":
		return []link{{input: "subnetId", inside: true, cascades: true}, {input: "routeTableId", cascades: true}}
	case "NatGateway":
		return []link{{input: "subnetId", inside: true, blocks: true}, {input: "allocationId", blocks: true}}
	}
	return nil
}

// inventory holds objects by key.
type inventory map[string]object

func (in inventory) sorted() []object {
	return slices.SortedFunc(maps.Values(in), func(a, b object) int { return strings.Compare(a.name+" "+a.key, b.name+" "+b.key) })
}

func (in inventory) has(o object) bool { return in[o.key].key != "" }

func (in inventory) first(match func(object) bool) (object, bool) {
	for _, o := range in {
		if match(o) {
			return o, true
		}
	}
	return object{}, false
}

func (o object) visibleFrom(region string) bool {
	return o.region == region || strings.HasPrefix(o.kind, "Role")
}

func (in inventory) find(kind, region, id string) (object, bool) {
	return in.first(func(o object) bool { return o.kind == kind && o.id == id && o.visibleFrom(region) })
}

// follow returns the resource that an input of another names.
func (in inventory) follow(from object, input string) (object, bool) {
	name := from.input(input)
	return in.first(func(o object) bool {
		return name != "" && (o.id == name || o.arn() == name) && !o.isBucketSetting() && o.visibleFrom(from.region)
	})
}

// users returns the resources that name o through a link of a certain sort.
func (in inventory) users(o object, sort func(link) bool) (users []object) {
	for _, user := range in {
		for _, l := range user.links() {
			if sort(l) && user.input(l.input) == o.id && !o.isBucketSetting() && o.visibleFrom(user.region) {
				users = append(users, user)
			}
		}
	}
	return users
}

func blocking(l link) bool { return l.blocks }

// remove deletes a resource, with all that is deleted along with it or is in its way.
func (in inventory) remove(o object) {
	delete(in, o.key)
	for _, user := range in.users(o, func(l link) bool { return l.cascades || l.blocks }) {
		in.remove(user)
	}
}

// refusal is an error of AWS's, and the resource that was in the way, if any.
type refusal struct {
	code    string
	subject object
	blocker object
}

const notEmpty = "BucketNotEmpty"

func (r refusal) Error() string {
	if r.code == notEmpty {
		return fmt.Sprintf("deleting S3 Bucket (%s): api error BucketNotEmpty: The bucket you tried to delete is not empty", r.subject.id)
	}
	return fmt.Sprintf("%s (%s): api error %s %s", r.subject.kind, r.subject.id, r.code, r.blocker.id)
}

// account is the fake AWS's own record of what exists. Hold its lock to use it.
type account struct {
	sync.Mutex
	objects  inventory
	serial   int
	refusals []refusal
}

func (a *account) refuse(code string, subject, blocker object) error {
	a.refusals = append(a.refusals, refusal{code, subject, blocker})
	return refusal{code, subject, blocker}
}

func (a *account) nextKey() string {
	a.serial++
	return fmt.Sprint(a.serial)
}

func (a *account) create(o object) error {
	o.key = a.nextKey()
	if err := a.check(o); err != nil {
		return err
	}
	if old, exists := a.objects.find(o.kind, o.region, o.id); exists && o.isBucketSetting() { // S3 overwrites them.
		delete(a.objects, old.key)
	}
	a.objects[o.key] = o
	return nil
}

func (a *account) update(next object) error {
	o, exists := a.objects.find(next.kind, next.region, next.id)
	if !exists {
		return a.refuse("NotFound", next, object{})
	}
	o.inputs, o.outputs = next.inputs, next.outputs
	if err := a.check(o); err != nil {
		return err
	}
	a.objects[o.key] = o
	return nil
}

func (a *account) check(o object) error {
	for _, l := range o.links() {
		if _, exists := a.objects.follow(o, l.input); !exists && o.input(l.input) != "" {
			return a.refuse("NotFound: "+l.input, o, object{})
		}
	}
	claim, code := o.claim()
	for _, other := range a.objects {
		if taken, _ := other.claim(); taken == claim && other.key != o.key {
			return a.refuse(code, o, other)
		}
	}
	return nil
}

// delete succeeds if the resource is gone already, as the real provider does.
func (a *account) delete(kind, region, id string) error {
	o, exists := a.objects.find(kind, region, id)
	if !exists {
		return nil
	}
	if o.filled && o.input("forceDestroy") != "true" {
		return a.refuse(notEmpty, o, o)
	}
	var err error
	for _, user := range a.objects.users(o, blocking) {
		err = a.refuse("DependencyViolation", o, user)
	}
	if err == nil {
		a.objects.remove(o)
	}
	return err
}
