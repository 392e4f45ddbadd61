// Package registry is an ECR repository whose images are scanned, and whose tags never move.
package registry

import (
	"encoding/json"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ecr"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// Args are a Registry's inputs.
type Args struct {
	RepositoryName     pulumi.StringInput    `pulumi:"repositoryName,optional" input:"identifier,unique=region,min=2,max=256" kind:"repository name" doc:"The repository's name, such as shop/api. The default is the resource name plus a random suffix. Changing it replaces the repository."`
	UntaggedDays       pulumi.IntInput       `pulumi:"untaggedDays,optional" default:"14" input:"min=1,max=36500" doc:"Deletes an untagged image this many days after it was pushed."`
	KeepTagged         pulumi.IntInput       `pulumi:"keepTagged,optional" input:"min=1,max=100000" doc:"Keeps only this many of the newest tagged images. Older ones are deleted, even if they are in use. By default, all are kept."`
	KmsKeyArn          pulumi.StringInput    `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The ARN of a KMS key in the repository's region. By default, images are encrypted with S3 managed keys. Changing it replaces the repository."`
	DeletionProtection pulumi.BoolInput      `pulumi:"deletionProtection,optional" default:"true" doc:"Makes deleting the repository fail while it contains images. blueprint turns it off for a deletion that you allow. With the Pulumi CLI, deploy false before deleting."`
	Tags               pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the repository."`
}

// Registry is a deployed repository.
type Registry struct {
	pulumi.ResourceState
	kit.Stamp

	URL            pulumi.StringOutput `pulumi:"url" kind:"repository URL" doc:"The repository's URL. Add a tag to get an image name, as in ${images.url}:1.4.2."`
	Arn            pulumi.StringOutput `pulumi:"arn" kind:"repository ARN" doc:"The repository's ARN."`
	RepositoryName pulumi.StringOutput `pulumi:"repositoryName" kind:"repository name" doc:"The repository's name."`
	Grants         kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses, such as in a Role for CI. With the key images, a grant sets the environment variable IMAGES_URL. A Service needs no grant to pull its own image."`
}

var component = kit.NewComponent(kit.Definition{
	Token:   "secopslog:index:Registry",
	Summary: "A private ECR repository. Images are scanned on push, and tags are immutable. By default, tagged images are never deleted.",
	Example: `images:
  type: secopslog:index:Registry
  properties:
    repositoryName: shop
`,
	Types:          []kit.ResourceType{awstypes.Repository, awstypes.RepositoryLifecycle},
	Grants:         grants.Registry,
	Rules:          []kit.Rule{awstypes.RuleKMSKey},
	CheckInputs:    check,
	ForeseeOutputs: foresee,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Registry in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Registry, error) {
	return component.New(ctx, name, args, opts...)
}

const repositorySuffix = "repository"

func check(in kit.Value, target kit.Target) {
	name := in.Field("repositoryName")
	if text, known := name.Text(); known {
		if fault := awstypes.Repository.AutoName.Fault(text); fault != "" {
			name.Fail(kit.RuleInputValue, fault, "write it like shop/api")
		}
	} else if !name.Given() && target.Name != "" && awstypes.Repository.AutoName.Fault(target.Name+"-"+repositorySuffix) != "" {
		in.FailName("the name "+kit.Quote(target.Name)+" cannot be used in a repository name, which must be lowercase letters and digits with . _ - or / between them",
			"set repositoryName, or rename the resource")
	} else if !name.Given() {
		awstypes.Repository.AutoName.Check(in, target, repositorySuffix)
	}
	kit.CheckTags(in.Field("tags"), target)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "repository")
}

// foresee lets validate see that a Service's image is in ECR, and in which region.
func foresee(_ kit.Value, target kit.Target) map[string]property.Value {
	if target.Region == "" {
		return nil
	}
	_, outputs := awstypes.Repository.Simulate(kit.Simulation{
		Partition: region.Partition(target.Region), Region: target.Region, Account: "123456789012",
		Inputs: property.Map{}.Set("name", property.New("name")),
	})
	return map[string]property.Value{"url": property.New(outputs["repositoryUrl"])}
}

func build(b *kit.Builder, args Args, self *Registry) error {
	encryption := ecr.RepositoryEncryptionConfigurationArgs{EncryptionType: pulumi.String("AES256")}
	if args.KmsKeyArn != nil {
		if _, err := b.Region(); err != nil {
			return err
		}
		encryption.EncryptionType, encryption.KmsKey = pulumi.String("KMS"), args.KmsKeyArn
	}
	repository := kit.Child(b, repositorySuffix, ecr.NewRepository, &ecr.RepositoryArgs{
		Name:                       args.RepositoryName,
		ImageTagMutability:         pulumi.String("IMMUTABLE"),
		ImageScanningConfiguration: ecr.RepositoryImageScanningConfigurationArgs{ScanOnPush: pulumi.Bool(true)},
		EncryptionConfigurations:   ecr.RepositoryEncryptionConfigurationArray{encryption},
		ForceDelete:                kit.Apply(args.DeletionProtection.ToBoolOutput(), func(on bool) bool { return !on }).(pulumi.BoolOutput),
		Tags:                       args.Tags,
	})
	if args.KeepTagged == nil {
		args.KeepTagged = pulumi.Int(0)
	}
	// A repository has one policy, so deleting the old one last would remove the new one.
	kit.Child(b, "lifecycle", ecr.NewLifecyclePolicy, &ecr.LifecyclePolicyArgs{
		Repository: repository.ID(),
		Policy: kit.Apply(pulumi.All(args.UntaggedDays, args.KeepTagged), func(known []any) (string, error) {
			return lifecycle(known[0].(int), known[1].(int))
		}),
	}, pulumi.DeleteBeforeReplace(true))

	self.URL, self.Arn, self.RepositoryName = repository.RepositoryUrl, repository.Arn, repository.Name
	self.Grants = grants.Registry.Grants(kit.GrantArgs{Resource: repository.Arn, Values: pulumi.StringMap{"URL": repository.RepositoryUrl}})
	return nil
}

func lifecycle(untaggedDays, keepTagged int) (string, error) {
	expire := awstypes.ImageAction{Type: "expire"}
	rules := []awstypes.ImageRule{{RulePriority: 1, Action: expire, Selection: awstypes.ImageSelection{
		TagStatus: "untagged", CountType: "sinceImagePushed", CountUnit: "days", CountNumber: untaggedDays,
	}}}
	if keepTagged > 0 {
		rules = append(rules, awstypes.ImageRule{RulePriority: 2, Action: expire, Selection: awstypes.ImageSelection{
			TagStatus: "tagged", TagPatternList: []string{"*"}, CountType: "imageCountMoreThan", CountNumber: keepTagged,
		}})
	}
	policy, err := json.Marshal(map[string]any{"rules": rules})
	return string(policy), err
}
