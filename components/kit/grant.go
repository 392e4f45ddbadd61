package kit

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Grant names a resource and a level of access to it. It holds no IAM action: its GrantType has those.
type Grant struct {
	Type            string            `pulumi:"type" doc:"The kind of resource, such as bucket."`
	Level           string            `pulumi:"level" doc:"The access level, such as read."`
	Resource        string            `pulumi:"resource" doc:"The resource's ARN, with no wildcard."`
	KmsKeyArn       string            `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The KMS key that encrypts the resource or its secrets."`
	SecurityGroupID string            `pulumi:"securityGroupId,optional" kind:"security group id" doc:"The security group whose members can connect to the resource."`
	VpcID           string            `pulumi:"vpcId,optional" kind:"VPC id" doc:"The VPC of that security group."`
	Values          map[string]string `pulumi:"values,optional" doc:"Environment variable values. Each key is the suffix of a variable's name, such as URL."`
	Secrets         map[string]string `pulumi:"secrets,optional" doc:"Like values, but each is a Secrets Manager reference: ARN or ARN:JSON_KEY:STAGE:VERSION_ID."`
}

func (Grant) shared() *Shared { return &Shared{Noun: "a grant", Example: "${uploads.grants.read}"} }

// GrantInput is a GrantOutput, or GrantArgs.
type GrantInput interface {
	pulumi.Input
	ToGrantOutput() GrantOutput
}

// GrantArgs is a Grant whose parts may be outputs.
type GrantArgs struct {
	Type            pulumi.StringInput    `pulumi:"type"`
	Level           pulumi.StringInput    `pulumi:"level"`
	Resource        pulumi.StringInput    `pulumi:"resource"`
	KmsKeyArn       pulumi.StringInput    `pulumi:"kmsKeyArn"`
	SecurityGroupID pulumi.StringInput    `pulumi:"securityGroupId"`
	VpcID           pulumi.StringInput    `pulumi:"vpcId"`
	Values          pulumi.StringMapInput `pulumi:"values"`
	Secrets         pulumi.StringMapInput `pulumi:"secrets"`
}

// ElementType implements pulumi.Input.
func (GrantArgs) ElementType() reflect.Type { return reflect.TypeFor[Grant]() }

// ToGrantOutput joins the parts.
func (a GrantArgs) ToGrantOutput() GrantOutput {
	return pulumi.ToOutputWithContext(context.Background(), a).(GrantOutput)
}

// GrantOutput is one grant.
type GrantOutput struct{ *pulumi.OutputState }

// ElementType implements pulumi.Input.
func (GrantOutput) ElementType() reflect.Type { return reflect.TypeFor[Grant]() }

// ToGrantOutput implements GrantInput.
func (o GrantOutput) ToGrantOutput() GrantOutput { return o }

// AsGrant reads a grant from an untyped output, such as another stack's.
func AsGrant(output pulumi.AnyOutput) GrantOutput { return decode[Grant](output).(GrantOutput) }

// GrantMapInput is the type of a component's uses input: a GrantMap, or a GrantMapOutput.
type GrantMapInput interface {
	pulumi.Input
	ToGrantMapOutput() GrantMapOutput
}

// GrantMap is grants by name.
type GrantMap map[string]GrantInput

// ElementType implements pulumi.Input.
func (GrantMap) ElementType() reflect.Type { return reflect.TypeFor[map[string]Grant]() }

// ToGrantMapOutput joins the grants.
func (m GrantMap) ToGrantMapOutput() GrantMapOutput {
	return pulumi.ToOutputWithContext(context.Background(), m).(GrantMapOutput)
}

// GrantMapOutput is the type of a component's grants output, which has a grant for each level.
type GrantMapOutput struct{ *pulumi.OutputState }

// ElementType implements pulumi.Input.
func (GrantMapOutput) ElementType() reflect.Type { return reflect.TypeFor[map[string]Grant]() }

// ToGrantMapOutput implements GrantMapInput.
func (o GrantMapOutput) ToGrantMapOutput() GrantMapOutput { return o }

// Level picks one of a component's grants.
func (o GrantMapOutput) Level(name string) GrantOutput {
	return Apply(o, func(grants map[string]Grant) (Grant, error) {
		grant, found := grants[name]
		if !found {
			return grant, fmt.Errorf("there is no grant %q among [%s]", name, strings.Join(slices.Sorted(maps.Keys(grants)), ", "))
		}
		return grant, nil
	}).(GrantOutput)
}
