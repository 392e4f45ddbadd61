// Package encryptionkey is a rotating KMS key with an alias.
package encryptionkey

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/kms"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// Args are an EncryptionKey's inputs.
type Args struct {
	Alias       pulumi.StringInput      `pulumi:"alias,optional" input:"identifier,unique=region,min=1,max=250" doc:"The alias, without the alias/ prefix. The default is PROJECT/STACK/NAME, using the names at the time the key was created."`
	Description pulumi.StringInput      `pulumi:"description,optional" input:"max=8192" doc:"What the key is for."`
	Users       pulumi.StringArrayInput `pulumi:"users,optional" input:"max=100" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can encrypt and decrypt with the key, but not manage it. A principal in another account also needs an IAM policy in that account. You do not need to list a bucket's readers and writers."`
	Services    pulumi.StringArrayInput `pulumi:"services,optional" input:"enum=logs|cloudwatch|events|s3|sns|cloudfront|cloudtrail|logDelivery" doc:"AWS services that can use the key for this account's resources. Use logs for log groups; cloudfront, cloudtrail or logDelivery for a bucket that lists them under services; and the others for sending to an encrypted queue."`
	Tags        pulumi.StringMapInput   `pulumi:"tags,optional" doc:"Tags for the key."`
}

// EncryptionKey is a deployed key.
type EncryptionKey struct {
	pulumi.ResourceState
	kit.Stamp

	Arn       pulumi.StringOutput `pulumi:"arn" kind:"KMS key ARN" doc:"The key's ARN, to pass as kmsKeyArn. It resolves after the key policy allows the listed users and services."`
	KeyID     pulumi.StringOutput `pulumi:"keyId" kind:"KMS key id" doc:"The key's id."`
	AliasName pulumi.StringOutput `pulumi:"aliasName" kind:"KMS alias" doc:"The alias, including the alias/ prefix."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:EncryptionKey",
	Summary: "A KMS key with an alias and yearly rotation. A deleted key can be restored for 30 days. " +
		"It can be used by the users and services that you list, and by anyone whom an IAM policy in its account allows.",
	Example: `key:
  type: secopslog:index:EncryptionKey
records:
  type: secopslog:index:SecureBucket
  properties:
    kmsKeyArn: ${key.arn}
`,
	Types:          []kit.ResourceType{awstypes.KMSKey, awstypes.KMSKeyPolicy, awstypes.KMSAlias},
	Rules:          []kit.Rule{awstypes.RulePrincipal},
	CheckInputs:    check,
	ForeseeOutputs: foresee,
	Import:         importKey,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates an EncryptionKey in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*EncryptionKey, error) {
	return component.New(ctx, name, args, opts...)
}

const (
	deletionWindowDays = 30
	aliasPunctuation   = "/_-"
	// longestName leaves room in an alias for the longest project and stack names.
	longestName = 48
)

func check(in kit.Value, target kit.Target) {
	kit.CheckTags(in.Field("tags"), target)
	for _, user := range in.Field("users").Items() {
		awstypes.CheckPrincipal(user, target)
	}
	alias := in.Field("alias")
	kit.CheckCharacters(alias, aliasPunctuation)
	switch text, _ := alias.Text(); {
	case strings.HasPrefix(text, "alias/"):
		alias.Fail(kit.RuleInputValue, "starts with alias/, which is added for you", "remove alias/")
	case strings.HasPrefix(text, "aws/"):
		alias.Fail(kit.RuleInputValue, "starts with aws/, which AWS reserves", "choose another prefix")
	case !alias.Given() && len(target.Name) > longestName:
		in.FailName("the name "+kit.Quote(target.Name)+" is too long for the default alias",
			fmt.Sprintf("shorten it to %d characters, or set alias", longestName))
	}
}

// foresee lets validate see that a key goes to a bucket in another region.
func foresee(_ kit.Value, target kit.Target) map[string]property.Value {
	if target.Region == "" {
		return nil
	}
	_, outputs := awstypes.KMSKey.Simulate(kit.Simulation{Partition: region.Partition(target.Region), Region: target.Region, Account: "123456789012"})
	return map[string]property.Value{"arn": property.New(outputs["arn"])}
}

func build(b *kit.Builder, args Args, self *EncryptionKey) error {
	key := kit.Child(b, "key", kms.NewKey, &kms.KeyArgs{
		Description:          args.Description,
		EnableKeyRotation:    pulumi.Bool(true),
		DeletionWindowInDays: pulumi.Int(deletionWindowDays),
		Tags:                 args.Tags,
	}, b.Mirrors("policy"))
	var options []pulumi.ResourceOption
	if args.Alias == nil {
		args.Alias = pulumi.String(defaultAlias(b.Context.Project(), b.Context.Stack(), b.Name))
		options = append(options, pulumi.IgnoreChanges([]string{"name"})) // Its users must survive a rename.
	}
	alias := kit.Child(b, "alias", kms.NewAlias, &kms.AliasArgs{Name: pulumi.Sprintf("alias/%s", args.Alias), TargetKeyId: key.KeyId}, options...)

	policy := admit(b, key, args)
	self.Arn, self.KeyID, self.AliasName = kit.After(key.Arn, policy...), kit.After(key.KeyId, policy...), kit.After(alias.Name, policy...)
	return nil
}

// admit writes the key's policy, if it needs another than the default. That is a resource of its own, since deleting
// it restores the default, whereas removing the key's own input policy would leave everyone their access.
func admit(b *kit.Builder, key *kms.Key, args Args) []pulumi.Resource {
	if args.Users == nil && args.Services == nil {
		return nil
	}
	policy := kit.Apply(pulumi.All(key.Arn, kit.OrEmpty(args.Users), kit.OrEmpty(args.Services)), func(known []any) (string, error) {
		return keyPolicy(known[0].(string), known[1].([]string), known[2].([]string))
	}).(pulumi.StringOutput)
	// The provider would take a new key for an update in place, and write nothing to it.
	return []pulumi.Resource{kit.Child(b, "policy", kms.NewKeyPolicy, &kms.KeyPolicyArgs{KeyId: key.KeyId, Policy: policy},
		pulumi.DeletedWith(key), pulumi.ReplaceOnChanges([]string{"keyId"}))}
}

func defaultAlias(project, stack, name string) string {
	if project == "aws" { // AWS reserves aws/.
		project = "aws_"
	}
	return strings.Map(func(r rune) rune {
		if _, stray := kit.Stray(string(r), aliasPunctuation); stray {
			return '_'
		}
		return r
	}, project+"/"+stack+"/"+name)
}
