// Package role is an IAM role for something that runs outside the catalog, with no permissions but its grants.
package role

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Role's inputs. Exactly one of GitHub, EKS, Service and Account says who may assume it.
type Args struct {
	GitHub   *GitHub               `pulumi:"github,optional" input:"plain" doc:"Lets the GitHub Actions jobs of one branch or environment assume the role."`
	EKS      *EKS                  `pulumi:"eks,optional" input:"plain" doc:"Lets the pods of one Kubernetes service account assume the role, through EKS Pod Identity. You create the Pod Identity association yourself."`
	Service  string                `pulumi:"service,optional" input:"enum=lambda|ec2" doc:"Lets an AWS service assume the role. lambda adds permission to write the function's logs, and ec2 adds an instance profile."`
	Account  *Account              `pulumi:"account,optional" input:"plain" doc:"Lets an IAM principal in this or another account assume the role."`
	Uses     kit.GrantMapInput     `pulumi:"uses,optional" doc:"The resources that the role can access, as a map from a key of your choice to a grant, such as uploads: ${uploads.grants.read}."`
	RoleName pulumi.StringInput    `pulumi:"roleName,optional" input:"identifier,unique=region,min=1,max=64" kind:"role name" doc:"The role's name. The default is the resource name plus a random suffix. Changing it replaces the role."`
	Tags     pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the role."`
}

// GitHub names the jobs that may assume a role.
type GitHub struct {
	Repository   pulumi.StringInput `pulumi:"repository" doc:"The repository on github.com, such as acme/shop, capitalized exactly as on GitHub."`
	OwnerID      pulumi.IntInput    `pulumi:"ownerId" input:"min=1" doc:"The numeric id of the repository's owner. To find it, run: gh api repos/acme/shop --jq .owner.id"`
	RepositoryID pulumi.IntInput    `pulumi:"repositoryId" input:"min=1" doc:"The numeric id of the repository, which stops a later repository with the same name from assuming the role. To find it, run: gh api repos/acme/shop --jq .id"`
	Branch       pulumi.StringInput `pulumi:"branch,optional" input:"min=1,max=255,excludes=environment" doc:"The branch whose jobs can assume the role. Jobs that use a GitHub environment do not match. Set either this or environment."`
	Environment  pulumi.StringInput `pulumi:"environment,optional" input:"min=1,max=255" doc:"The GitHub environment whose jobs can assume the role."`
	ProviderArn  pulumi.StringInput `pulumi:"providerArn,optional" kind:"OIDC provider ARN" doc:"The ARN of the account's existing OIDC provider for GitHub, such as another Role's githubProviderArn. By default, this Role creates the provider. An account can have only one."`
}

// EKS names the pods that may assume a role.
type EKS struct {
	ClusterArn     pulumi.StringInput `pulumi:"clusterArn" kind:"EKS cluster ARN" doc:"The cluster's ARN."`
	Namespace      pulumi.StringInput `pulumi:"namespace" input:"min=1,max=63" doc:"The Kubernetes namespace."`
	ServiceAccount pulumi.StringInput `pulumi:"serviceAccount" input:"min=1,max=253" doc:"The service account's name."`
}

// Account names the IAM principal that may assume a role.
type Account struct {
	PrincipalArn pulumi.StringInput `pulumi:"principalArn" kind:"IAM principal ARN" doc:"The ARN of an IAM role or user. With arn:aws:iam::ACCOUNT:root, that account's IAM policies decide who can assume the role."`
	ExternalID   pulumi.StringInput `pulumi:"externalId,optional" input:"min=2,max=1224" doc:"The external id that a third party must present, so that its other customers cannot use the role."`
}

// Role is a deployed role.
type Role struct {
	pulumi.ResourceState
	kit.Stamp

	Arn                 pulumi.StringOutput      `pulumi:"arn" kind:"IAM principal ARN" doc:"The role's ARN. It resolves after the role's permissions are attached."`
	RoleName            pulumi.StringOutput      `pulumi:"roleName" kind:"role name" doc:"The role's name."`
	Environment         pulumi.StringMapOutput   `pulumi:"environment" doc:"The environment variables that the role's grants define. Pass them to the workload."`
	Secrets             pulumi.StringMapOutput   `pulumi:"secrets" doc:"The secret environment variables that the role's grants define. Each value is a Secrets Manager reference: ARN or ARN:JSON_KEY:STAGE:VERSION_ID."`
	SecurityGroupIDs    pulumi.StringArrayOutput `pulumi:"securityGroupIds" kind:"security group id" doc:"The security groups to attach to the workload, so that it can reach the databases and services under uses."`
	InstanceProfileName pulumi.StringOutput      `pulumi:"instanceProfileName" kind:"instance profile name" doc:"The instance profile's name. Empty unless service is ec2."`
	GitHubProviderArn   pulumi.StringOutput      `pulumi:"githubProviderArn" kind:"OIDC provider ARN" doc:"The ARN of the OIDC provider for GitHub. Empty unless github is set."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Role",
	Summary: "An IAM role for a workload that runs outside the blueprint: GitHub Actions, an EKS pod, a Lambda function, an EC2 instance or another account. " +
		"Set exactly one of github, eks, service and account. Its permissions come from the grants under uses.",
	Example: `images:
  type: secopslog:index:Registry
ci:
  type: secopslog:index:Role
  properties:
    github:
      repository: acme/shop
      ownerId: 1234567
      repositoryId: 87654321
      branch: main
    uses:
      images: ${images.grants.push}
`,
	Types:       []kit.ResourceType{awstypes.Role, awstypes.RolePolicy, awstypes.InstanceProfile, awstypes.OIDCProvider},
	Rules:       append(grants.Rules(), awstypes.RulePrincipal, ruleTrust),
	CheckInputs: check,
	Quotas:      quotas,
	ForeseeOutputs: func(in kit.Value, target kit.Target) map[string]property.Value {
		environment, secrets, groups := grants.Foresee(in, target)
		return map[string]property.Value{"environment": environment, "secrets": secrets, "securityGroupIds": groups}
	},
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Role in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Role, error) {
	return component.New(ctx, name, args, opts...)
}
