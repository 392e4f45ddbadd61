// Package database is a private PostgreSQL or MySQL instance on RDS.
package database

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Database's inputs.
type Args struct {
	Network            kit.NetworkInput      `pulumi:"network" doc:"The network to run in, such as ${net.network}. RDS needs two availability zones, even without multiAz."`
	Engine             string                `pulumi:"engine" input:"enum=postgres|mysql" doc:"The database engine. Changing it replaces the database."`
	Version            pulumi.StringInput    `pulumi:"version" doc:"The major version, such as \"17\" for postgres or \"8.4\" for mysql. AWS keeps the minor version up to date. Upgrading causes downtime, and downgrading is not possible."`
	InstanceClass      pulumi.StringInput    `pulumi:"instanceClass,optional" default:"db.t4g.micro" doc:"The instance class. Changing it restarts the database."`
	StorageGb          pulumi.IntInput       `pulumi:"storageGb,optional" default:"20" input:"min=20,max=65536" doc:"The size of the gp3 storage in GiB. An increase must be at least 10%, and the size cannot be reduced."`
	MaxStorageGb       pulumi.IntInput       `pulumi:"maxStorageGb,optional" input:"min=22,max=65536" doc:"Turns on storage autoscaling, up to this size in GiB."`
	MultiAz            pulumi.BoolInput      `pulumi:"multiAz,optional" default:"false" doc:"Runs a standby in a second availability zone, which doubles the price."`
	BackupDays         pulumi.IntInput       `pulumi:"backupDays,optional" default:"7" input:"min=1,max=35" doc:"How many days of backups to keep for point-in-time recovery."`
	Subnets            string                `pulumi:"subnets,optional" input:"enum=isolated|private" doc:"The subnet tier to run in. The default is isolated if the network has isolated subnets, and private otherwise. It cannot be changed later."`
	Port               pulumi.IntInput       `pulumi:"port,optional" input:"min=1150,max=65535" doc:"The port to listen on. The default is 5432 for postgres and 3306 for mysql."`
	DatabaseName       pulumi.StringInput    `pulumi:"databaseName,optional" default:"app" input:"identifier,min=1,max=63" doc:"The name of the database to create in the instance. Changing it replaces the instance."`
	Username           pulumi.StringInput    `pulumi:"username,optional" default:"app" input:"identifier,min=1,max=16" doc:"The master user name. Changing it replaces the instance."`
	PasswordVersion    *int                  `pulumi:"passwordVersion,optional" default:"1" input:"min=1,max=1000000" doc:"Increase this number to generate a new password. The tasks that use the database are then replaced."`
	Snapshot           pulumi.StringInput    `pulumi:"snapshot,optional" kind:"snapshot name|snapshot ARN" input:"identifier" doc:"The name or ARN of an encrypted snapshot to restore. Adding or changing it replaces the instance. The user name and database name then come from the snapshot."`
	KmsKeyArn          pulumi.StringInput    `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The KMS key that encrypts the storage and the password. By default, AWS managed keys are used. Adding or changing it replaces the instance."`
	DeletionProtection pulumi.BoolInput      `pulumi:"deletionProtection,optional" default:"true" doc:"Turns on RDS deletion protection. blueprint turns it off for a deletion that you allow. With the Pulumi CLI, deploy false before deleting."`
	Tags               pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the instance, its snapshots and the other child resources."`
}

// Database is a deployed instance.
type Database struct {
	pulumi.ResourceState
	kit.Stamp

	Host                  pulumi.StringOutput `pulumi:"host" kind:"host name" doc:"The host name, which resolves to a private address."`
	Port                  pulumi.IntOutput    `pulumi:"port" doc:"The port that the database listens on."`
	DatabaseName          pulumi.StringOutput `pulumi:"databaseName" doc:"The name of the database in the instance."`
	Username              pulumi.StringOutput `pulumi:"username" doc:"The master user name."`
	PasswordSecretArn     pulumi.StringOutput `pulumi:"passwordSecretArn" kind:"secret ARN" doc:"The ARN of the secret with the master user's password."`
	Identifier            pulumi.StringOutput `pulumi:"identifier" kind:"database name" doc:"The DB instance identifier."`
	Arn                   pulumi.StringOutput `pulumi:"arn" kind:"database ARN" doc:"The instance's ARN."`
	ClientSecurityGroupID pulumi.StringOutput `pulumi:"clientSecurityGroupId" kind:"security group id" doc:"A security group whose members can connect to the database. Attach it to clients that cannot use a grant."`
	Grants                kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in a Service or Role. With the key db, a grant sets the environment variables DB_HOST, DB_PORT, DB_NAME, DB_USER and DB_PASSWORD."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Database",
	Summary: "A PostgreSQL or MySQL database on RDS. It is private, encrypted, backed up and monitored, accepts only TLS connections, " +
		"and leaves a final snapshot when deleted. Its password is generated and stored in Secrets Manager, and is never an output.",
	Example: `net:
  type: secopslog:index:Vpc
  properties: {cidrBlock: 10.0.0.0/16}
db:
  type: secopslog:index:Database
  properties:
    network: ${net.network}
    engine: postgres
    version: "17"
`,
	Types: []kit.ResourceType{
		awstypes.DBInstance, awstypes.DBSubnetGroup, awstypes.DBParameterGroup, awstypes.Secret, awstypes.SecretVersion,
		awstypes.SecurityGroup, awstypes.IngressRule, awstypes.EgressRule, awstypes.Role, awstypes.RolePolicy,
	},
	Grants:      grants.Database,
	Rules:       []kit.Rule{ruleZones, ruleVersion, ruleExtendedSupport, awstypes.RuleKMSKey},
	CheckInputs: check,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Database in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Database, error) {
	return component.New(ctx, name, args, opts...)
}
