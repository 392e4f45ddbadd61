package service

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ecs"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// The suffixes of the children whose names AWS limits most.
const (
	clusterSuffix       = "cluster"
	executionRoleSuffix = "execution-role"
	loadBalancerSuffix  = "lb"
	tasksSuffix         = "tasks"
)

// Both kinds of health check, in seconds and in checks.
const (
	healthInterval      = 15
	healthTimeout       = 5
	failuresToUnhealthy = 3
	defaultGracePeriod  = 60
)

// workload is a Service while it is being built.
type workload struct {
	*kit.Builder
	args    Args
	network kit.NetworkOutput
	vpcID   pulumi.StringOutput
	access  grants.Access

	cluster             *ecs.Cluster
	logs                *cloudwatch.LogGroup
	role, executionRole *iam.Role
	group               *ec2.SecurityGroup
	task                *ecs.TaskDefinition
	// needed must exist before a task starts, though none of its inputs refers to them.
	needed []pulumi.Resource
}

func build(b *kit.Builder, args Args, self *Service) error {
	if registry := newRegistry(b.Catalog(), b.WaitsFor(args.Image)); registry != "" {
		return fmt.Errorf("%s would run an image from %s, which this deployment creates and which would still be empty; "+
			"put the registry in a separate stack, or deploy it and push an image before you add %[1]s", b.Name, registry)
	}
	if args.HealthCheck == nil {
		args.HealthCheck = &HealthCheck{Path: pulumi.String("/"), GracePeriodSeconds: pulumi.Int(defaultGracePeriod)}
	}
	w := &workload{Builder: b, args: args, network: args.Network.ToNetworkOutput(), vpcID: b.VpcID(args.Network), access: consumer(0).Access(b, args.Uses)}
	if _, err := b.Region(); err != nil { // For the checks.
		return err
	}
	w.cluster = kit.Child(b, clusterSuffix, ecs.NewCluster, &ecs.ClusterArgs{
		Settings: ecs.ClusterSettingArray{ecs.ClusterSettingArgs{Name: pulumi.String("containerInsights"), Value: pulumi.String("enabled")}},
		Tags:     args.Tags,
	})
	w.logs = kit.Child(b, "logs", cloudwatch.NewLogGroup, &cloudwatch.LogGroupArgs{
		RetentionInDays: args.LogRetentionDays, KmsKeyId: args.KmsKeyArn, Tags: args.Tags,
	})
	w.createRoles()
	w.createTasksGroup()
	w.createTaskDefinition()

	self.ClusterName, self.LogGroupName, self.RoleArn = w.cluster.Name, w.logs.Name, w.role.Arn
	self.SecurityGroupID = w.group.ID().ToStringOutput()
	self.URL, self.Grants = pulumi.String("").ToStringOutput(), kit.NoGrants()
	if args.Schedule != nil {
		self.TaskDefinitionArn = kit.After(w.task.Arn, w.createSchedule())
	} else {
		w.keepRunning(self)
	}
	return nil
}

func (w *workload) createTaskDefinition() {
	size, _ := fit(w.args.CPU, w.args.Memory)
	memory := *cmp.Or(w.args.Memory, &size.least)
	w.task = kit.Child(w.Builder, "task", ecs.NewTaskDefinition, &ecs.TaskDefinitionArgs{
		Family:                  w.cluster.Name, // It is unique, and outlives a rename.
		ContainerDefinitions:    w.containers(memory),
		Cpu:                     pulumi.String(strconv.Itoa(size.cpu)),
		Memory:                  pulumi.String(strconv.Itoa(memory)),
		NetworkMode:             pulumi.String("awsvpc"),
		RequiresCompatibilities: pulumi.ToStringArray([]string{"FARGATE"}),
		RuntimePlatform: ecs.TaskDefinitionRuntimePlatformArgs{
			OperatingSystemFamily: pulumi.String("LINUX"),
			CpuArchitecture:       kit.Apply(w.args.Architecture.ToStringOutput(), strings.ToUpper).(pulumi.StringOutput),
		},
		TaskRoleArn:      w.role.Arn,
		ExecutionRoleArn: w.executionRole.Arn,
		SkipDestroy:      pulumi.Bool(true), // Earlier revisions stay usable for a rollback.
		Tags:             w.args.Tags,
	})
}

func (w *workload) containers(memory int) pulumi.StringOutput {
	a := w.args
	inputs := pulumi.All(a.Image, w.logs.Name, w.logs.Arn, a.Command, a.Migrate, a.HealthCheck.Command, a.Environment, w.access.Environment, w.access.Secrets,
		a.Port, a.HealthCheck.GracePeriodSeconds, a.WritableRoot)
	return kit.Apply(inputs, func(known []any) (string, error) {
		r := release{memory: memory, variables: map[string]string{}}
		r.image, r.logGroup, r.region = take[string](&known), take[string](&known), regionOf(take[string](&known))
		r.command, r.migrate, r.healthCommand = take[[]string](&known), take[[]string](&known), take[[]string](&known)
		maps.Copy(r.variables, take[map[string]string](&known))
		maps.Copy(r.variables, take[map[string]string](&known))
		r.secrets = take[map[string]string](&known)
		r.port, r.gracePeriod, r.writableRoot = take[int](&known), take[int](&known), take[bool](&known)
		return r.containers()
	}).(pulumi.StringOutput)
}

// take removes the first of the values of a pulumi.All. An absent input gives the zero value.
func take[T any](values *[]any) T {
	first, _ := (*values)[0].(T)
	*values = (*values)[1:]
	return first
}
