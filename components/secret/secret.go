// Package secret is a value in Secrets Manager that workloads read by reference.
package secret

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/secretsmanager"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Secret's inputs.
type Args struct {
	Value       pulumi.StringInput    `pulumi:"value,optional" doc:"The secret's value, from encrypted config or a Random. Changing it replaces the tasks that use the secret. If you omit it, the secret is created empty and you set its value later."`
	Description pulumi.StringInput    `pulumi:"description,optional" input:"max=2048" doc:"What the secret is for."`
	KmsKeyArn   pulumi.StringInput    `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The ARN of a KMS key in the secret's region. By default, the AWS managed key for Secrets Manager is used. Once set, it can be changed but not removed."`
	Tags        pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the secret."`
}

// Secret is a deployed secret.
type Secret struct {
	pulumi.ResourceState
	kit.Stamp

	Arn        pulumi.StringOutput `pulumi:"arn" kind:"secret ARN" doc:"The secret's ARN."`
	SecretName pulumi.StringOutput `pulumi:"secretName" kind:"secret name" doc:"The secret's name, which is the resource name plus a random suffix."`
	Grants     kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in a Service or Role. With the key api-token, the grant sets the environment variable API_TOKEN."`
}

var rulePlainValue = kit.Rule{
	Name: "plain-secret",
	Why:  "A value that is not a Pulumi secret appears in plain text in git, in plans and in the state.",
	Fix:  "Set it with blueprint config set --secret and refer to that config key, or use a Random.",

	Secret: true,
}

var component = kit.NewComponent(kit.Definition{
	Token:   "secopslog:index:Secret",
	Summary: "A secret in Secrets Manager. Workloads read it by its ARN, and its value is never an output. A deleted secret can be restored for 30 days.",
	Example: `generated:
  type: secopslog:index:Random
  properties: {length: 48}
session-key:
  type: secopslog:index:Secret
  properties:
    value: ${generated.result}
`,
	Types:       []kit.ResourceType{awstypes.Secret, awstypes.SecretVersion},
	Grants:      grants.Secret,
	Rules:       []kit.Rule{rulePlainValue, awstypes.RuleKMSKey},
	CheckInputs: check,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Secret in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Secret, error) {
	return component.New(ctx, name, args, opts...)
}

const (
	secretSuffix = "secret"
	longestValue = 65536
)

func check(in kit.Value, target kit.Target) {
	kit.CheckTags(in.Field("tags"), target)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "secret")
	awstypes.Secret.AutoName.Check(in, target, secretSuffix)
	// FailKey never shows the value.
	value := in.Field("value")
	switch text, known := value.Text(); {
	case !known:
	case text == "" || len(text) > longestValue:
		value.FailKey(kit.RuleInputValue, "is empty or longer than 65,536 bytes", "use another value, or omit it and set the secret's value later")
	// What only a deployment can tell, such as another resource's output, is in no file.
	case target.Provenances != nil && !value.Secret():
		value.FailKey(rulePlainValue, "is not a secret", "set it with `blueprint config set --secret KEY` and write ${KEY}, or use the result of a secret Random")
	}
}

func build(b *kit.Builder, args Args, self *Secret) error {
	if _, err := b.Region(); err != nil {
		return err
	}
	secret := kit.Child(b, secretSuffix, secretsmanager.NewSecret, &secretsmanager.SecretArgs{
		Description: args.Description, KmsKeyId: args.KmsKeyArn, Tags: args.Tags,
	})
	reference := secret.Arn
	if args.Value != nil {
		reference = Reference(kit.Child(b, "value", secretsmanager.NewSecretVersion, &secretsmanager.SecretVersionArgs{
			SecretId: secret.Arn, SecretString: args.Value,
		}))
	}
	self.Arn, self.SecretName = secret.Arn, secret.Name
	self.Grants = grants.Secret.Grants(kit.GrantArgs{Resource: secret.Arn, KmsKeyArn: args.KmsKeyArn, Secrets: pulumi.StringMap{kit.Bare: reference}})
	return nil
}

// Reference names one value for a grant. ECS reads a secret only when a task starts, so each value needs a reference of its own.
func Reference(version *secretsmanager.SecretVersion) pulumi.StringOutput {
	return pulumi.Sprintf("%s:::%s", version.SecretId, version.VersionId)
}
