package conformance

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/encryptionkey"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/policy"
)

type gatewayArgs struct {
	Tags pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags."`
}

type gateway struct {
	pulumi.ResourceState
	kit.Stamp
	GatewayID pulumi.StringOutput `pulumi:"gatewayId" doc:"The id."`
}

// handMade does by hand what the kit does, and so can get each part wrong.
type handMade struct{ flaw string }

func (h *handMade) Annotate(a infer.Annotator) { a.SetToken("index", "Gateway") }

func (h *handMade) Construct(ctx *pulumi.Context, name, token string, args gatewayArgs, callers pulumi.ResourceOption) (*gateway, error) {
	self := &gateway{Stamp: kit.Stamp{CatalogVersion: kit.Version}}
	childName, childOptions, invokeOptions := name+"-igw", pulumi.ResourceOption(pulumi.Parent(self)), pulumi.InvokeOption(pulumi.Parent(self))
	switch h.flaw {
	case "options":
		callers = pulumi.Composite()
	case "child parent":
		childOptions = pulumi.Composite()
	case "invoke parent":
		invokeOptions = pulumi.CompositeInvoke()
	case "child name":
		childName = "igw"
	case "tags":
		args.Tags = nil
	case "stamp":
		self.Stamp = kit.Stamp{}
	}
	if err := ctx.RegisterComponentResource(token, name, self, callers); err != nil {
		return nil, err
	}
	if _, err := aws.GetRegion(ctx, nil, invokeOptions); err != nil {
		return nil, err
	}
	child, err := ec2.NewInternetGateway(ctx, childName, &ec2.InternetGatewayArgs{Tags: args.Tags}, childOptions)
	if err == nil && h.flaw != "outputs" {
		self.GatewayID = child.ID().ToStringOutput()
	}
	return self, err
}

func brokenEntry(flaw string) (*kit.Entry, []testCase) {
	entry := &kit.Entry{
		Definition: kit.Definition{Token: "secopslog:index:Gateway", Summary: "A gateway.", Example: "-", Types: []kit.ResourceType{
			{Token: "aws:ec2/internetGateway:InternetGateway", Taggable: true, Simulate: kit.SimulateEC2("igw", "internet-gateway")},
		}},
		Inputs: kit.ShapeOf[gatewayArgs](), Outputs: kit.ShapeOf[gateway](), Component: infer.Component(&handMade{flaw}),
	}
	cases := []testCase{{inputs: kittest.YAML("tags: {a: b}")}}
	switch flaw {
	case "description":
		entry.Inputs().Fields[0].Description = ""
	case "undeclared type":
		entry.Types = nil
	case "unused input":
		cases = []testCase{{}}
	}
	return entry, cases
}

func TestEachCheckCatchesItsFlaw(t *testing.T) {
	for flaw, want := range map[string]string{
		"none":            "",
		"options":         "the component ignores the caller's resource options",
		"child parent":    "it-igw does not have the component as its parent",
		"invoke parent":   "getRegion has no parent",
		"child name":      "two instances would collide",
		"tags":            "the tags do not reach it-igw",
		"outputs":         "the output gatewayId is not registered",
		"stamp":           "not registered with a kit.Stamp",
		"description":     "the input tags has no description",
		"undeclared type": "does not list in Types",
		"unused input":    "no test case sets the input tags",
	} {
		entry, cases := brokenEntry(flaw)
		serve := p.RawServer(kit.PackageName, kit.Version, infer.Provider(infer.Options{Components: []infer.InferredComponent{entry.Component}}))
		found := strings.Join(faultsOf(t, serve, entry, cases), "\n")
		assert.Contains(t, found, want, flaw)
		assert.Equal(t, want == "", found == "", "%s: %s", flaw, found)
	}
}

func TestThePoliciesCatchATamperedComponent(t *testing.T) {
	engine := construct(t, serverOf(components.Catalog(), kit.PackageName), securebucket.Entry, property.Map{}, &pulumirpc.ConstructRequest{})
	versioning := engine.Named(instance + "-versioning")
	versioning.Inputs = versioning.Inputs.Set("versioningConfiguration", property.New(kittest.YAML("status: Suspended")))
	versioning.Outputs = versioning.Inputs
	var found faults
	found.compliant(engine, policy.Options{Catalog: components.Catalog(), Rules: policy.Default()})
	assert.Contains(t, strings.Join(found, "\n"), "versioning")
}

func TestANestedComponentMustBeListedAndGetTheTags(t *testing.T) {
	for want, flaw := range map[string]struct{ unlisted, untagged bool }{
		"":                                 {},
		"does not list in Components":      {unlisted: true},
		"the tags do not reach it-key-key": {untagged: true},
	} {
		def := kit.Definition{Token: "acme:index:Outer", Version: "2.0.0", Summary: "A key.", Example: "-"}
		if !flaw.unlisted {
			def.Components = []*kit.Entry{encryptionkey.Entry}
		}
		entry := kit.NewComponent(def, func(b *kit.Builder, args gatewayArgs, self *gateway) error {
			if flaw.untagged {
				args.Tags = nil
			}
			self.GatewayID = kit.Nested(b, "key", encryptionkey.New, encryptionkey.Args{Tags: args.Tags}).AliasName
			return nil
		}).Entry
		found := strings.Join(faultsOf(t, serverOf(kit.NewCatalog(entry), "acme"), entry, []testCase{{inputs: kittest.YAML("tags: {a: b}")}}), "\n")
		assert.Contains(t, found, want)
		assert.Equal(t, want == "", found == "", found)
	}
}

func TestAnExampleMustValidate(t *testing.T) {
	entry := *securebucket.Entry
	entry.Example = "data: {type: secopslog:index:SecureBucket, properties: {bucketName: UPPER}}"
	var found faults
	found.exampleValidates(t, components.Catalog(), &entry)
	assert.Contains(t, strings.Join(found, "\n"), "its Example does not validate: bucketName")
}
