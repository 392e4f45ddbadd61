// Package service is a container on Fargate, with its roles, logs, scaling and addresses.
package service

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Service's inputs.
type Args struct {
	Network          kit.NetworkInput        `pulumi:"network" doc:"The network to run in, such as ${net.network}. Its private subnets need a NAT gateway, or VPC endpoints for every AWS service that the tasks use."`
	Image            pulumi.StringInput      `pulumi:"image" input:"min=1,max=255" doc:"The container image, from ECR or a public registry, with a tag or digest. Changing it rolls out new tasks."`
	Command          pulumi.StringArrayInput `pulumi:"command,optional" input:"min=1" doc:"Overrides the image's CMD. It does not run in a shell, so write each argument as a separate item."`
	Environment      pulumi.StringMapInput   `pulumi:"environment,optional" doc:"Environment variables that are not secret."`
	Uses             kit.GrantMapInput       `pulumi:"uses,optional" doc:"The resources that the service can access, as a map from a key of your choice to a grant, such as jobs: ${jobs.grants.send}. Each grant adds IAM permissions, network access, and environment variables named after its key."`
	CPU              *int                    `pulumi:"cpu,optional" doc:"CPU units for each task: 256, 512, 1024 (one vCPU), 2048, 4096, 8192 or 16384. The default is the smallest that supports memory."`
	Memory           *int                    `pulumi:"memory,optional" doc:"Memory for each task, in MiB. The default is the smallest that cpu supports: 512 for 256, and otherwise twice the CPU units."`
	Architecture     pulumi.StringInput      `pulumi:"architecture,optional" default:"x86_64" input:"enum=x86_64|arm64" doc:"The CPU architecture that the image was built for. arm64 costs about 20% less."`
	Port             pulumi.IntInput         `pulumi:"port,optional" input:"min=1,max=65535" doc:"The port on which the container serves HTTP. Setting it gives the service a private address and the output grants.call."`
	Public           *Public                 `pulumi:"public,optional" doc:"Exposes the port to the internet over HTTPS, through a load balancer."`
	HealthCheck      *HealthCheck            `pulumi:"healthCheck,optional" doc:"How to check that a task is healthy. If the new tasks of a deployment are unhealthy, it is rolled back."`
	Scaling          *Scaling                `pulumi:"scaling,optional" doc:"How many tasks run."`
	Migrate          pulumi.StringArrayInput `pulumi:"migrate,optional" input:"min=1" doc:"A command that must succeed before the application starts, such as a database migration. It runs in every new task, so it must take a lock and be idempotent."`
	Schedule         pulumi.StringInput      `pulumi:"schedule,optional" input:"max=256" doc:"Runs one task on this schedule instead of continuously, such as rate(1 hour) or cron(30 2 * * ? *). Times are in UTC."`
	WritableRoot     pulumi.BoolInput        `pulumi:"writableRoot,optional" default:"false" doc:"Lets the container write to its whole file system. Otherwise it can write only to /tmp, which is in memory."`
	SecurityGroupIDs pulumi.StringArrayInput `pulumi:"securityGroupIds,optional" kind:"security group id" input:"max=4" doc:"Additional security groups for the tasks. Without them, the tasks can connect only to port 443 and to the resources under uses."`
	LogRetentionDays pulumi.IntInput         `pulumi:"logRetentionDays,optional" default:"365" doc:"How many days logs are kept. It must be a retention period that CloudWatch offers, such as 7, 30, 90 or 365."`
	KmsKeyArn        pulumi.StringInput      `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" input:"sourceNeeds=services:logs" doc:"The ARN of a KMS key that encrypts the logs, instead of CloudWatch's default encryption. An EncryptionKey needs services: [logs]."`
	Tags             pulumi.StringMapInput   `pulumi:"tags,optional" doc:"Tags for all of the service's child resources."`
}

// Public is a service's address on the internet.
type Public struct {
	Domain             pulumi.StringInput `pulumi:"domain" kind:"host name" input:"identifier,unique,max=64" doc:"The domain name to serve, such as api.example.com. A certificate and a DNS record are created for it."`
	ZoneID             pulumi.StringInput `pulumi:"zoneId" input:"identifier" doc:"The id of the public Route 53 hosted zone that contains the domain."`
	DeletionProtection pulumi.BoolInput   `pulumi:"deletionProtection,optional" default:"true" doc:"Turns on the load balancer's deletion protection. blueprint turns it off for a deletion that you allow. With the Pulumi CLI, deploy false before deleting."`
}

// HealthCheck tells a working task from a broken one.
type HealthCheck struct {
	Path               pulumi.StringInput      `pulumi:"path,optional" default:"/" input:"max=1024" doc:"The path that the load balancer requests, expecting a status from 200 to 399. Requires public."`
	Command            pulumi.StringArrayInput `pulumi:"command,optional" input:"min=1" doc:"A command that runs in the container and exits with 0 when it is healthy."`
	GracePeriodSeconds pulumi.IntInput         `pulumi:"gracePeriodSeconds,optional" default:"60" input:"min=0,max=300" doc:"How long failed health checks are ignored after a task starts."`
}

// Scaling bounds the number of tasks.
type Scaling struct {
	Min        *int            `pulumi:"min,optional" input:"min=0,max=1000" doc:"The minimum number of tasks. The default is 2 if port is set, and 1 otherwise. 0 stops the service."`
	Max        *int            `pulumi:"max,optional" input:"min=0,max=1000" doc:"The maximum number of tasks. The default is the same as min."`
	CPUPercent pulumi.IntInput `pulumi:"cpuPercent,optional" default:"60" input:"min=10,max=90" doc:"The target average CPU utilization. Tasks are added and removed to stay near it."`
}

// Service is a deployed container.
type Service struct {
	pulumi.ResourceState
	kit.Stamp

	URL               pulumi.StringOutput `pulumi:"url" kind:"URL" doc:"The service's URL: https://DOMAIN if public is set, the private address if only port is set, and empty otherwise."`
	Grants            kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in another Service or Role. Empty unless port is set."`
	ClusterName       pulumi.StringOutput `pulumi:"clusterName" kind:"ECS cluster name" doc:"The name of the ECS cluster, which contains only this service."`
	TaskDefinitionArn pulumi.StringOutput `pulumi:"taskDefinitionArn" kind:"task definition ARN" doc:"The ARN of the task definition revision that is running or scheduled."`
	LogGroupName      pulumi.StringOutput `pulumi:"logGroupName" kind:"log group name" doc:"The CloudWatch log group that receives the container's output."`
	RoleArn           pulumi.StringOutput `pulumi:"roleArn" kind:"IAM principal ARN" doc:"The ARN of the task role, which the application runs as."`
	SecurityGroupID   pulumi.StringOutput `pulumi:"securityGroupId" kind:"security group id" doc:"The id of the tasks' security group."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Service",
	Summary: "A container that runs on ECS Fargate in private subnets, with access only to what it lists under uses. " +
		"It runs continuously or on a schedule, and can serve HTTPS to the internet. If a new version fails to start, it is rolled back and the deployment fails.",
	Example: `net:
  type: secopslog:index:Vpc
  properties: {cidrBlock: 10.0.0.0/16, enableNat: true}
uploads:
  type: secopslog:index:SecureBucket
api:
  type: secopslog:index:Service
  properties:
    network: ${net.network}
    image: 123456789012.dkr.ecr.eu-west-1.amazonaws.com/shop:1.4.2
    port: 8080
    public: {domain: api.example.com, zoneId: Z0123456789ABCDEFGHIJ}
    uses:
      uploads: ${uploads.grants.readWrite}
`,
	Types: []kit.ResourceType{
		awstypes.ECSCluster, awstypes.TaskDefinition, awstypes.ECSService, awstypes.ScalingTarget, awstypes.ScalingPolicy, awstypes.Schedule,
		awstypes.LogGroup, awstypes.Role, awstypes.RolePolicy, awstypes.SecurityGroup, awstypes.IngressRule, awstypes.EgressRule,
		awstypes.PrivateNamespace, awstypes.DiscoveryService, awstypes.LoadBalancer, awstypes.TargetGroup, awstypes.Listener,
		awstypes.Certificate, awstypes.CertificateValidation, awstypes.DNSRecord,
	},
	Grants: grants.Service,
	Rules: append(grants.Rules(), awstypes.RuleKMSKey, ruleSize, ruleUnreachable, ruleLoadBalancerSubnets, ruleCredential, ruleStartsEmpty,
		ruleMissingGrant, ruleCommand, ruleMovingImage),
	CheckInputs:    check,
	ForeseeOutputs: foresee,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Service in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Service, error) {
	return component.New(ctx, name, args, opts...)
}
