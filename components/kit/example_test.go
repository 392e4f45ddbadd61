package kit_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/encryptionkey"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
)

type TeamBucketArgs struct {
	Team pulumi.StringInput `pulumi:"team" doc:"The team that pays for it."`
	Name pulumi.StringInput `pulumi:"name,optional" input:"identifier,unique" doc:"The bucket's name."`
}

type TeamBucket struct {
	pulumi.ResourceState
	kit.Stamp

	BucketName pulumi.StringOutput `pulumi:"bucketName" doc:"The bucket's name."`
}

var teamBucket = kit.NewComponent(kit.Definition{
	Token:      "acme:index:TeamBucket",
	Version:    "1.2.0",
	Summary:    "A bucket with a key of its own, tagged with its team.",
	Components: []*kit.Entry{securebucket.Entry, encryptionkey.Entry},
	CheckInputs: func(in kit.Value, target kit.Target) {
		securebucket.Entry.CheckNested(in, target, "store", map[string]any{"bucketName": in.Field("name"), "kmsKeyArn": kit.Unknown()})
	},
}, func(b *kit.Builder, args TeamBucketArgs, self *TeamBucket) error {
	tags := pulumi.StringMap{"team": args.Team}
	key := kit.Nested(b, "encryption", encryptionkey.New, encryptionkey.Args{Tags: tags})
	store := kit.Nested(b, "store", securebucket.New, securebucket.Args{BucketName: args.Name, KmsKeyArn: key.Arn, Tags: tags}, b.Wraps())
	self.BucketName = store.BucketName
	return nil
})

// A team wraps a component in its own, and lets blueprints use only that.
func Example() {
	catalog := components.Catalog().With(teamBucket.Entry).Without(securebucket.Entry)
	fmt.Println(catalog.Offers("acme:index:TeamBucket"), catalog.Offers("secopslog:index:SecureBucket"))

	for _, problem := range teamBucket.Check(kit.Target{Name: "data"}, kittest.YAML(`{team: billing, name: ab}`)) {
		fmt.Println(problem.Rule, "at", problem.Path)
	}
	// Output:
	// true false
	// bucket-name at name
}
