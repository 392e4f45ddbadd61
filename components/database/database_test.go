package database_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/database"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestChecks(t *testing.T) {
	network := func(more string) string {
		return "network: {vpcId: vpc-1, publicSubnetIds: [], reaches: [], " + more + "}, "
	}
	two := network("privateSubnetIds: [subnet-a, subnet-b]")
	const pg, my = "engine: postgres, version: '17', ", "engine: mysql, version: '8.4', "
	cases := []kittest.Case{
		{Inputs: two + pg},
		{Inputs: "network: <unknown>, engine: postgres, version: <unknown>, subnets: isolated"},
		{Inputs: network("privateSubnetIds: [subnet-a]") + pg, Want: "database-zones: network has subnets in fewer than two availability zones"},
		{Inputs: network("privateSubnetIds: [subnet-a], isolatedSubnetIds: [subnet-c]") + pg, Want: "database-zones"},
		{Inputs: network("privateSubnetIds: [subnet-a, subnet-b], isolatedSubnetIds: [subnet-c]") + pg, Want: "database-zones"},
		{Inputs: network("privateSubnetIds: [subnet-a, subnet-b], isolatedSubnetIds: [subnet-c]") + pg + "subnets: private"},
		{Inputs: two + pg + "subnets: isolated", Want: "is not a subnet tier of the network"},
		{Inputs: network("region: eu-west-1, privateSubnetIds: [subnet-a, subnet-b]") + pg, Want: "not in us-east-1"},

		{Inputs: two + "engine: postgres, version: '17.4'", Want: `write "17"`},
		{Inputs: two + "engine: mysql, version: '8.4.3'", Want: `write "8.4"`},
		{Inputs: two + "engine: mysql, version: '8'", Want: `use one of ["8.0" "8.4"]`},
		{Inputs: two + "engine: mysql, version: '17.0'", Want: "is not a supported major version of mysql"},
		{Inputs: two + "engine: postgres, version: '8.4'", Want: "is not a supported major version of postgres"},
		{Inputs: two + "engine: postgres, version: latest", Want: "is not a supported major version of postgres"},
		{Inputs: two + "engine: postgres, version: '19'", Want: "warning database-version"},
		{Inputs: two + "engine: postgres, version: '13'", Want: "warning extended-support"},
		{Inputs: two + "engine: mysql, version: '8.0'", Want: "adds $73 a month for each vCPU"},

		{Inputs: two + pg + "instanceClass: db.r7g.24xlarge"},
		{Inputs: two + pg + "instanceClass: t4g.micro", Want: "is not an RDS instance class"},
		{Inputs: two + pg + "instanceClass: db.m7g.micro", Want: "is not an RDS instance class"},
		{Inputs: two + pg + "instanceClass: db.t4g.nano", Want: "is not an RDS instance class"},
		{Inputs: two + pg + "instanceClass: db.serverless", Want: "is not an RDS instance class"},
		{Inputs: two + pg + "storageGb: 10", Want: "is out of range"},
		{Inputs: two + pg + "storageGb: 100, maxStorageGb: 110"},
		{Inputs: two + pg + "storageGb: 100, maxStorageGb: 109", Want: "less than 10% above"},
		{Inputs: two + pg + "maxStorageGb: 21", Want: "is out of range"},
		{Inputs: two + pg + "backupDays: 0", Want: "is out of range"},

		{Inputs: two + my + "username: admin"},
		{Inputs: two + pg + "username: postgres, databaseName: postgres"},
		{Inputs: two + pg + "username: Admin", Want: "is reserved"},
		{Inputs: two + pg + "username: pg_app", Want: "is reserved"},
		{Inputs: two + pg + "username: user", Want: "is reserved"},
		{Inputs: two + my + "username: rdsadmin", Want: "is reserved"},
		{Inputs: two + my + "databaseName: mysql", Want: "is reserved"},
		{Inputs: two + pg + "databaseName: my-shop", Want: "is not a valid name in RDS"},
		{Inputs: two + pg + "username: 1st", Want: "is not a valid name in RDS"},

		{Inputs: two + pg + "snapshot: 'rds:db-instance1a2b3c4-2027-01-02-03-04'"},
		{Inputs: two + pg + "snapshot: 'arn:aws:rds:us-east-1:123456789012:snapshot:rds:db-2027-01-02'"},
		{Inputs: two + pg + "snapshot: ''", Want: "is not a valid snapshot name"},
		{Inputs: two + pg + "snapshot: 'arn:aws:rds:us-east-1:123456789012:cluster-snapshot:a'", Want: "is not the ARN of a DB instance snapshot"},
		{Inputs: two + pg + "snapshot: 'arn:aws:rds:eu-west-1:123456789012:snapshot:a'", Want: "copy the snapshot to us-east-1"},
		{Inputs: two + pg + "kmsKeyArn: alias/mine", Want: "kms-key"},

		{Inputs: two + pg, Target: &kit.Target{Name: "ordersDb"}, Want: "has capital letters; write the resource's name in lowercase"},
		{Inputs: two + pg, Target: &kit.Target{Name: "orders_db"}, Want: "generated-name"},
		{Inputs: two + pg, Target: &kit.Target{Name: "db-"}, Want: "two hyphens"},
		{Inputs: two + pg, Target: &kit.Target{Name: "1db"}, Want: "does not start with a letter"},
		{Inputs: two + pg, Target: &kit.Target{Name: strings.Repeat("d", 45)}},
		{Inputs: two + pg, Target: &kit.Target{Name: strings.Repeat("d", 60)}, Want: "to 45 characters"},
	}
	for i := range cases {
		cases[i].Inputs = "{" + cases[i].Inputs + "}"
	}
	kittest.CheckCases(t, database.Entry, cases)
}

func TestAGoProgramDrawsThePasswordWithNoPlugin(t *testing.T) {
	engine := kittest.Start(t, database.Entry)
	run := func() {
		require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
			_, err := database.New(ctx, "db", database.Args{
				Engine: "postgres", Version: pulumi.String("17"),
				Network: kit.NetworkArgs{
					VpcID: pulumi.String("vpc-1"), PrivateSubnetIDs: pulumi.ToStringArray([]string{"subnet-a", "subnet-b"}),
				}.ToNetworkOutput(),
			})
			return err
		}))
	}
	passwords := map[string]bool{}
	for range 2 {
		run()
		version, sent := engine.Named("db-password-1"), engine.Named("db-instance").Inputs.Get("password")
		assert.Equal(t, []string{"secretString"}, version.IgnoreChanges, "a later run must keep it")
		assert.True(t, sent.Secret() && version.Inputs.Get("secretString").Secret())
		assert.Equal(t, kit.Text(version.Inputs, "secretString"), sent.AsString())
		assert.NotContains(t, kittest.Encode(engine.Named("db").Outputs).String(), sent.AsString())
		assert.False(t, engine.Named("db").Outputs.HasSecrets(), "a secret grant would hide every consumer's policy")
		passwords[sent.AsString()] = true
	}
	assert.Len(t, passwords, 2)
	for _, child := range engine.Resources()[1:] {
		assert.True(t, strings.HasPrefix(child.Type, "aws:"), child.Type)
	}

	engine.Preview = true
	run()
	assert.True(t, engine.Named("db-password-1").Inputs.Get("secretString").IsComputed(), "a preview must not promise another value than the update's")
}
