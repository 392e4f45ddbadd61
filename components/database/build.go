package database

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/rds"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/secretsmanager"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/secret"
)

const (
	instanceSuffix = "instance"
	// description is fixed, since a change would replace a parameter group.
	description = "Managed by blueprint"
)

func build(b *kit.Builder, args Args, self *Database) error {
	if _, err := b.Region(); err != nil {
		return err
	}
	e, _ := engineOf(args.Engine)
	if args.Port == nil {
		args.Port = pulumi.Int(e.port)
	}
	network, vpcID := args.Network.ToNetworkOutput(), b.VpcID(args.Network)
	group := grants.Group(b, "group", vpcID, args.Tags)
	clients := grants.Clients(b, "clients", group, args.Port, args.Tags)
	subnets := kit.Child(b, "subnets", rds.NewSubnetGroup, &rds.SubnetGroupArgs{
		Description: pulumi.String(description), SubnetIds: subnetIDs(network, args.Subnets), Tags: args.Tags,
	})
	password := newPassword(b, args)

	settings := instanceArgs(b, args, e)
	settings.DbSubnetGroupName, settings.VpcSecurityGroupIds = subnets.Name, pulumi.StringArray{group.ID()}
	settings.ParameterGroupName, settings.Password = newParameters(b, args, e).Name, password.SecretString
	settings.MonitoringInterval, settings.MonitoringRoleArn = pulumi.Int(monitoringSeconds), monitoringRole(b, subnets.Arn, args.Tags)
	kept := []string{"finalSnapshotIdentifier"}
	if args.Snapshot != nil { // RDS takes these from the snapshot, and a difference would replace the instance in every run.
		kept = append(kept, "dbName", "username")
	}
	instance := kit.Child(b, instanceSuffix, rds.NewInstance, settings, pulumi.IgnoreChanges(kept))

	self.Host, self.Port, self.DatabaseName, self.Username = checkedHost(instance, args), instance.Port, instance.DbName, instance.Username
	self.Identifier, self.Arn, self.ClientSecurityGroupID, self.PasswordSecretArn = instance.Identifier, instance.Arn, clients, password.SecretId
	self.Grants = grants.Database.Grants(kit.GrantArgs{
		Resource: instance.Arn, KmsKeyArn: args.KmsKeyArn, SecurityGroupID: clients, VpcID: vpcID,
		Values:  pulumi.StringMap{"HOST": self.Host, "PORT": pulumi.Sprintf("%d", self.Port), "NAME": self.DatabaseName, "USER": self.Username},
		Secrets: pulumi.StringMap{"PASSWORD": secret.Reference(password)},
	})
	return nil
}

func subnetIDs(network kit.NetworkOutput, tier string) pulumi.StringArrayOutput {
	return kit.Apply(network, func(n kit.Network) []string {
		if tier == "private" || len(n.IsolatedSubnetIDs) == 0 {
			return n.PrivateSubnetIDs
		}
		return n.IsolatedSubnetIDs
	}).(pulumi.StringArrayOutput)
}

// newPassword keeps the password in a secret of our own. One that RDS manages changes weekly, and ECS reads it only when a task starts.
func newPassword(b *kit.Builder, args Args) *secretsmanager.SecretVersion {
	holder := kit.Child(b, "password", secretsmanager.NewSecret, &secretsmanager.SecretArgs{
		Description: pulumi.String("The master password of a database. To change it, raise passwordVersion in the blueprint."),
		KmsKeyId:    args.KmsKeyArn, Tags: args.Tags,
	})
	suffix := "password-" + strconv.Itoa(*args.PasswordVersion)
	return kit.Child(b, suffix, secretsmanager.NewSecretVersion,
		&secretsmanager.SecretVersionArgs{SecretId: holder.Arn, SecretString: b.Random(suffix)}, pulumi.IgnoreChanges([]string{"secretString"}))
}

func newParameters(b *kit.Builder, args Args, e engine) *rds.ParameterGroup {
	return kit.Child(b, "parameters", rds.NewParameterGroup, &rds.ParameterGroupArgs{
		Description: pulumi.String(description),
		Family:      pulumi.Sprintf("%s%s", args.Engine, args.Version),
		Parameters: rds.ParameterGroupParameterArray{rds.ParameterGroupParameterArgs{
			Name: pulumi.String(e.tlsOnly), Value: pulumi.String("1"),
			// AWS reports this method for a value that is the default, whichever was sent. An instance starts with the group anyway.
			ApplyMethod: pulumi.String("pending-reboot"),
		}},
		Tags: args.Tags,
	})
}

func instanceArgs(b *kit.Builder, args Args, e engine) *rds.InstanceArgs {
	yes, no := pulumi.Bool(true), pulumi.Bool(false)
	return &rds.InstanceArgs{
		Engine: pulumi.String(args.Engine), EngineVersion: args.Version, AutoMinorVersionUpgrade: yes, AllowMajorVersionUpgrade: yes,
		InstanceClass: args.InstanceClass, MultiAz: args.MultiAz, Port: args.Port, PubliclyAccessible: no,
		DbName: args.DatabaseName, Username: args.Username, SnapshotIdentifier: args.Snapshot,

		StorageType: pulumi.String("gp3"), AllocatedStorage: args.StorageGb, MaxAllocatedStorage: args.MaxStorageGb,
		Iops: whenStriped(args.StorageGb, 12000), StorageThroughput: whenStriped(args.StorageGb, 500),
		StorageEncrypted: yes, KmsKeyId: args.KmsKeyArn,

		BackupRetentionPeriod: args.BackupDays, DeleteAutomatedBackups: no, CopyTagsToSnapshot: yes,
		DeletionProtection: args.DeletionProtection, SkipFinalSnapshot: no,
		// A name that an earlier instance's snapshot has would fail the deletion.
		FinalSnapshotIdentifier: kit.Apply(b.Random("final"), func(random string) string {
			return b.ChildName("final-" + strings.ToLower(random[len(random)-8:]))
		}).(pulumi.StringOutput),

		// Otherwise an edit waits for the maintenance window, and a run would report what has not happened.
		ApplyImmediately:             yes,
		EnabledCloudwatchLogsExports: pulumi.ToStringArray(e.logs),
		Tags:                         args.Tags,
	}
}

// whenStriped gives what gp3 includes from 400 GiB on. Below that AWS refuses any value, and
// on growing past it the provider would send the smaller volume's.
func whenStriped(size pulumi.IntInput, included int) pulumi.IntPtrOutput {
	return kit.Apply(size.ToIntOutput(), func(size int) *int {
		if size < 400 {
			return nil
		}
		return &included
	}).(pulumi.IntPtrOutput)
}

// checkedHost fails for a restored instance that is not what was asked for, since RDS encrypts it as its snapshot was.
func checkedHost(instance *rds.Instance, args Args) pulumi.StringOutput {
	if args.Snapshot == nil {
		return instance.Address
	}
	key := args.KmsKeyArn
	if key == nil {
		key = instance.KmsKeyId
	}
	const fix = "copy the snapshot with the right KMS key, and set snapshot to the copy"
	return kit.Apply(pulumi.All(instance.Address, instance.StorageEncrypted, instance.KmsKeyId, key), func(all []any) (string, error) {
		if encrypted := all[1].(*bool); encrypted == nil || !*encrypted {
			return "", fmt.Errorf("the restored instance is not encrypted, because its snapshot is not; %s", fix)
		} else if all[2] != all[3] {
			return "", fmt.Errorf("the restored instance is encrypted with its snapshot's key, not with kmsKeyArn; set kmsKeyArn to that key, or %s", fix)
		}
		return all[0].(string), nil
	}).(pulumi.StringOutput)
}
