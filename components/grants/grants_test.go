package grants_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/host"
)

// Topic is a platform team's component with a type of grant of its own.
type Topic struct {
	pulumi.ResourceState
	kit.Stamp
	Grants kit.GrantMapOutput `pulumi:"grants"`
}

var topicGrants = &kit.GrantType{
	Name: "topic", ARN: "arn:aws:sns:REGION:ACCOUNT:NAME", Values: []string{"ARN"},
	Levels: []kit.Level{{Name: "publish", Actions: []string{"sns:Publish"}}},
}

const topicARN = "arn:aws:sns:us-east-1:123456789012:news"

var topic = kit.NewComponent(kit.Definition{Token: "acme:index:Topic", Version: "1.0.0", Grants: topicGrants},
	func(_ *kit.Builder, _ struct{}, self *Topic) error {
		self.Grants = topicGrants.Grants(kit.GrantArgs{Resource: pulumi.String(topicARN), Values: pulumi.StringMap{"ARN": pulumi.String(topicARN)}})
		return nil
	})

type TaskArgs struct {
	Network     kit.NetworkInput      `pulumi:"network,optional"`
	Uses        kit.GrantMapInput     `pulumi:"uses,optional"`
	Environment pulumi.StringMapInput `pulumi:"environment,optional"`
}

type Task struct {
	pulumi.ResourceState
	kit.Stamp
}

var consumer = grants.Consumer{InjectsSecrets: true, OwnGroups: 1}

// task gives all that it gets to its one child.
var task = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Task", Rules: grants.Rules(),
	CheckInputs: func(in kit.Value, target kit.Target) {
		consumer.Check(in, target)
		network := in.Field("network")
		kit.CheckNetwork(network, target)
		if count, known := kit.CountSubnets(network, "privateSubnetIds", target); known && count < 2 {
			network.Fail(kit.RuleInputValue, "has one zone", "add one")
		}
		if missing := kit.Unreachable(network, "s3", "logs"); len(missing) > 0 {
			network.Fail(kit.RuleInputValue, "cannot reach "+missing[0], "add NAT")
		}
	},
}, func(b *kit.Builder, args TaskArgs, _ *Task) error {
	access := consumer.Access(b, args.Uses)
	inputs := pulumi.Map{
		"policy": access.Policy, "secretsPolicy": access.SecretsPolicy, "groups": access.SecurityGroupIDs,
		"environment": access.Environment, "secrets": access.Secrets,
	}
	if args.Network != nil {
		inputs["subnets"] = args.Network.ToNetworkOutput().PrivateSubnetIDs()
	}
	return b.Context.RegisterResource("aws:test:Child", "child", inputs, new(pulumi.CustomResourceState), b.Parent())
})

const (
	key      = "arn:aws:kms:eu-west-1:123456789012:key/1"
	password = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbCdEf"
	bucket   = `{type: bucket, level: read, resource: "arn:aws:s3:::up", values: {BUCKET: up}}`
	database = `{type: database, level: connect, resource: "arn:aws:rds:eu-west-1:123456789012:db:db", securityGroupId: sg-1, vpcId: vpc-1,
		kmsKeyArn: "` + key + `", values: {HOST: h, PORT: "1", NAME: d, USER: u}, secrets: {PASSWORD: "` + password + `:password::v1"}}`
	network = `{vpcId: vpc-1, publicSubnetIds: [], privateSubnetIds: [a, b], reaches: [internet]}`
)

func construct(t *testing.T, options host.Options, inputs property.Map) (*kittest.Resource, error) {
	engine := kittest.Start(t, task.Entry)
	err := engine.Construct(t, func(client *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return host.NewServer(client, kit.NewCatalog(task.Entry, topic.Entry), kit.PackageName, options)
	}, "it", inputs, &pulumirpc.ConstructRequest{DryRun: property.New(inputs).HasComputed()})
	return engine.Named("child"), err
}

func TestUsesGivesPermissionsGroupsAndVariables(t *testing.T) {
	child, err := construct(t, host.Options{}, kittest.YAML(`{network: `+network+`, uses: {userUploads: `+bucket+`, main-db: `+database+`}}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [{"Sid": "BucketRead", "Effect": "Allow",
		"Action": ["s3:GetBucketLocation", "s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket"],
		"Resource": ["arn:aws:s3:::up", "arn:aws:s3:::up/*"]}]}`, kit.Text(child.Inputs, "policy"))
	assert.JSONEq(t, `{"Version": "2012-10-17", "Statement": [
		{"Sid": "ReadSecrets", "Effect": "Allow", "Action": ["secretsmanager:GetSecretValue"], "Resource": ["`+password+`"]},
		{"Sid": "ReadSecretsKey", "Effect": "Allow", "Action": ["kms:Decrypt"], "Resource": ["`+key+`"],
		 "Condition": {"StringEquals": {"kms:ViaService": ["secretsmanager.eu-west-1.amazonaws.com"]}}}]}`, kit.Text(child.Inputs, "secretsPolicy"))
	assert.Equal(t, kittest.YAML(`{groups: [sg-1], subnets: [a, b], secrets: {MAIN_DB_PASSWORD: "`+password+`:password::v1"},
		environment: {USER_UPLOADS_BUCKET: up, MAIN_DB_HOST: h, MAIN_DB_PORT: "1", MAIN_DB_NAME: d, MAIN_DB_USER: u}}`),
		child.Inputs.Delete("policy", "secretsPolicy"))
}

func TestAnyPartMayBeUnknownOrAPlaceholder(t *testing.T) {
	for _, inputs := range []string{
		`{network: X, uses: X}`,
		`{uses: {a: X, b: ` + bucket + `}}`,
		`{network: {vpcId: X, publicSubnetIds: X, privateSubnetIds: X, reaches: X}, uses: {a: {type: bucket, level: X, resource: X, values: X}}}`,
		`{uses: {a: {type: bucket, level: read, resource: X, kmsKeyArn: X, values: {BUCKET: X}}}}`,
	} {
		child, err := construct(t, host.Options{}, kittest.YAML(strings.ReplaceAll(inputs, "X", "<unknown>")))
		require.NoError(t, err, inputs)
		assert.True(t, child.Inputs.Get("policy").IsComputed(), inputs)

		child, err = construct(t, host.Options{Offline: true}, kittest.YAML(strings.ReplaceAll(inputs, "X", kit.StandIn("other"))))
		require.NoError(t, err, inputs)
		assert.True(t, kit.HasStandIn(kit.Text(child.Inputs, "policy")), inputs)
	}
}

func TestDependenciesAndSecrecyReachTheChildren(t *testing.T) {
	const source = "urn:pulumi:stack::project::pulumi:pulumi:StackReference::other"
	var mark func(v property.Value, path ...string) property.Value
	mark = func(v property.Value, path ...string) property.Value {
		if len(path) == 0 {
			return v.WithDependencies([]resource.URN{source}).WithSecret(true)
		}
		return property.New(v.AsMap().Set(path[0], mark(v.AsMap().Get(path[0]), path[1:]...)))
	}
	path := []string{"uses", "a", "values", "BUCKET"}
	for depth := range path {
		child, err := construct(t, host.Options{}, mark(property.New(kittest.YAML(`{uses: {a: `+bucket+`}}`)), path[:depth+1]...).AsMap())
		require.NoError(t, err)
		assert.Contains(t, child.Dependencies, source, depth)
		assert.True(t, child.Inputs.Get("environment").Secret(), depth)
	}
}

func TestATeamsOwnTypeNeedsItsCatalog(t *testing.T) {
	child, err := construct(t, host.Options{}, kittest.YAML(`{uses: {news: {type: topic, level: publish, resource: "`+topicARN+`", values: {ARN: x}}}}`))
	require.NoError(t, err)
	assert.Contains(t, kit.Text(child.Inputs, "policy"), "sns:Publish")

	engine := kittest.Start(t, task.Entry)
	run := func(in func(*pulumi.Context) *pulumi.Context, level string) error {
		return engine.Run(func(ctx *pulumi.Context) error {
			news, err := topic.New(ctx, "news", struct{}{})
			if err == nil {
				_, err = task.New(in(ctx), "it", TaskArgs{Uses: kit.GrantMap{"news": news.Grants.Level(level)}})
			}
			return err
		})
	}
	require.NoError(t, run(kit.NewCatalog(topic.Entry).In, "publish"))
	assert.Equal(t, topicARN, kit.Text(engine.Named("child").Inputs, "environment", "NEWS_ARN"))
	assert.Equal(t, "publish", kit.Text(engine.Named("news").Outputs, "grants", "publish", "level"))
	require.ErrorContains(t, run(kit.NewCatalog(topic.Entry).In, "send"), `no grant "send" among [publish]`)
	require.ErrorContains(t, run(func(ctx *pulumi.Context) *pulumi.Context { return ctx }, "publish"), "not a grant type in this catalog")
}

func TestAGoProgramReadsAnotherStacksOutputs(t *testing.T) {
	engine := kittest.Start(t, task.Entry)
	untyped := func(text string) pulumi.AnyOutput {
		return pulumi.Any(resource.ToResourcePropertyMap(kittest.YAML(text)).Mappable())
	}
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		_, err := task.New(ctx, "it", TaskArgs{Network: kit.AsNetwork(untyped(network)), Uses: kit.GrantMap{"db": kit.AsGrant(untyped(database))}})
		return err
	}))
	assert.Equal(t, "sg-1", kit.Text(engine.Named("child").Inputs, "groups", 0))
	assert.Equal(t, "b", kit.Text(engine.Named("child").Inputs, "subnets", 1))
}
