package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const groupsBlueprint = `name: shop
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, azCount: 1, interfaceEndpoints: [ec2]}
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      ingress:
        https: {port: 443, cidr: 0.0.0.0/0}
        office: {port: 22, cidr: 203.0.113.0/24}
        lab: {port: 8080, cidr: 198.51.100.0/24}
        ping: {protocol: icmp, cidr: 10.0.0.0/8}
  db:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      ingress:
        web: {port: 5432, securityGroupId: "${web.securityGroupId}"}
      egress:
        inside: {protocol: all, cidr: 10.0.0.0/8}
`

func idsByName(project *rig.Project) map[string]*string {
	ids := map[string]*string{}
	for _, resource := range project.State().Resources {
		ids[resource.URN.Name()] = new(string(resource.ID))
	}
	return ids
}

func tcpRule(port int32, cidr string) []ec2types.IpPermission {
	return []ec2types.IpPermission{{IpProtocol: new("tcp"), FromPort: &port, ToPort: &port, IpRanges: []ec2types.IpRange{{CidrIp: &cidr}}}}
}

// followAdvice makes the calls that the printed AWS CLI commands stand for.
func followAdvice(t *testing.T, account *rig.Account, output string) (commands int) {
	command := regexp.MustCompile(`(?m)^  aws ec2 --region ` + rig.Region + ` revoke-security-group-(\w+) --group-id (\S+) --ip-permissions '([^']*)'$`)
	for _, words := range command.FindAllStringSubmatch(output, -1) {
		var permissions []ec2types.IpPermission
		require.NoError(t, json.Unmarshal([]byte(words[3]), &permissions))
		if commands++; words[1] == "ingress" {
			rig.Must(account.EC2.RevokeSecurityGroupIngress(t.Context(), &ec2.RevokeSecurityGroupIngressInput{GroupId: &words[2], IpPermissions: permissions}))(t)
		} else {
			rig.Must(account.EC2.RevokeSecurityGroupEgress(t.Context(), &ec2.RevokeSecurityGroupEgressInput{GroupId: &words[2], IpPermissions: permissions}))(t)
		}
	}
	return commands
}

func TestARuleAddedByHandIsDriftUntilItIsGone(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, groupsBlueprint)
	ids, ctx := idsByName(project), t.Context()
	rig.Must(account.EC2.CreateRoute(ctx, &ec2.CreateRouteInput{
		RouteTableId: ids["net-public-routes"], DestinationCidrBlock: new("172.16.0.0/16"), GatewayId: ids["net-igw"],
	}))(t)
	requireSettled(t, project)

	for _, group := range []string{"web-group", "net-endpoints", "net-default-group"} {
		rig.Must(account.EC2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: ids[group], IpPermissions: tcpRule(22, "0.0.0.0/0")}))(t)
	}
	rig.Must(account.EC2.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{
		GroupId:       ids["db-group"],
		IpPermissions: []ec2types.IpPermission{{IpProtocol: new("-1"), UserIdGroupPairs: []ec2types.UserIdGroupPair{{GroupId: ids["db-group"]}}}},
	}))(t)
	refused := func(args ...string) (output string) {
		t.Helper()
		assert.Empty(t, writesDuring(account, func() {
			output = project.Blueprint(args...).Exits(1).Says("drifted", "3 security group rules", "tcp 22 from 0.0.0.0/0", "all traffic to "+*ids["db-group"]).Output()
		}))
		assert.NotContains(t, output, "No changes")
		return output
	}
	refused("preview", "--refresh", "--expect-no-changes")
	project.Edit("port: 8080", "port: 8081")
	refused("up", "--refresh", "--yes")

	for range 2 {
		assert.NotContains(t, project.Blueprint("refresh", "--yes").OK().Says("web-group", "drifted").Output(), "No changes")
	}
	project.Blueprint("audit").Exits(1).Says("unmanaged-rule", "web-group", "db-group", "net-endpoints", "default-group")
	refused("preview", "--refresh", "--expect-no-changes")
	refused("preview")
	refused("up", "--yes", "--target", "web")
	assert.Equal(t, 3, followAdvice(t, account, refused("up", "--yes")))

	// No refresh is needed once they are gone. The default group's rule is removed by the deployment itself.
	project.Blueprint("up", "--yes").OK()
	project.Blueprint("audit", "--strict").OK()
	requireSettled(t, project)
	tables := rig.Must(account.EC2.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{RouteTableIds: []string{*ids["net-public-routes"]}}))(t)
	assert.Contains(t, string(rig.Must(json.Marshal(tables.RouteTables[0].Routes))(t)), "172.16.0.0/16", "a route that someone else added")
}

func TestAGroupsOutdatedOutputsAreNoDrift(t *testing.T) {
	t.Parallel()
	_, project := deploy(t, groupsBlueprint)
	deploysCleanly := func(args ...string) {
		t.Helper()
		assert.NotContains(t, project.Blueprint(append([]string{"up", "--yes"}, args...)...).OK().Output(), "drift")
		project.Blueprint("audit", "--strict").OK()
	}
	project.Blueprint("refresh", "--yes").OK().Says("No changes")
	project.Edit("        lab: {port: 8080, cidr: 198.51.100.0/24}\n", "")
	deploysCleanly()
	project.Edit("port: 22", "port: 2222")
	deploysCleanly("--refresh")
	project.Edit("203.0.113.0/24", "192.0.2.0/24")
	deploysCleanly("--refresh", "--target", "web-ingress-office")
	project.Edit("  db:\n", "  store:\n    options: {aliases: [{name: db}]}\n")
	project.Edit("port: 5432", "port: 3306")
	deploysCleanly("--refresh")

	// Stock Pulumi leaves the removed rule in the group's outputs.
	project.Edit("        ping: {protocol: icmp, cidr: 10.0.0.0/8}\n", "")
	project.Pulumi("up", "--yes", "--skip-preview", "--stack", "dev").OK()
	project.Blueprint("preview", "--expect-no-changes").OK().Says("No changes")
	project.Blueprint("preview", "--expect-no-changes", "--refresh", "--target", "net").OK()
	deploysCleanly()
}

func TestDriftInAGroupWithASecretShowsNoValues(t *testing.T) {
	t.Parallel()
	const secretRange = "203.0.113.0/24"
	account, project := deploy(t, strings.Replace(groupsBlueprint, secretRange, "{fn::secret: "+secretRange+"}", 1))
	requireSettled(t, project)
	rig.Must(account.EC2.AuthorizeSecurityGroupIngress(t.Context(), &ec2.AuthorizeSecurityGroupIngressInput{
		GroupId: idsByName(project)["web-group"], IpPermissions: tcpRule(22, "0.0.0.0/0"),
	}))(t)
	output := project.Blueprint("preview", "--refresh", "--diff").Exits(1).Says("1 security group rule", "--security-group-rule-ids").Output()
	assert.NotContains(t, output, secretRange)

	project.Write("waived.yaml", "waivers: [{rule: unmanaged-rule, resource: web, reason: another stack adds it, expires: 2999-01-01}]\n")
	project.Blueprint("preview", "--refresh", "--expect-no-changes", "--settings", "waived.yaml").OK()
}

func TestAuditFindsAStatementAddedByHand(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, `name: shop
runtime: yaml
resources:
  data:
    type: secopslog:index:SecureBucket
    properties: {receivesAccessLogs: true, readers: ["arn:aws:iam::111122223333:role/a"]}
`)
	// Only the policy names the stack's account, since a bucket's ARN has none.
	project.Blueprint("up", "--yes").OK().Says("+ the service logging.s3.amazonaws.com can use data", "aws:SourceAccount is this account")
	assertExportPlansNoChange(t, project)
	project.Blueprint("audit", "--strict").OK()
	bucket := idsByName(project)["data-bucket"]
	policy := strings.NewReplacer(
		`"Statement":[`, `"Statement":[{"Sid":"Partner","Effect":"Allow","Principal":{"AWS":"444455556666"},"Action":"s3:*","Resource":"arn:aws:s3:::`+*bucket+`"},`,
		`"s3:GetObject"`, `"s3:GetObject","s3:DeleteObject"`,
	).Replace(*rig.Must(account.S3.GetBucketPolicy(t.Context(), &s3.GetBucketPolicyInput{Bucket: bucket}))(t).Policy)
	rig.Must(account.S3.PutBucketPolicy(t.Context(), &s3.PutBucketPolicyInput{Bucket: bucket, Policy: &policy}))(t)

	project.Blueprint("refresh", "--yes").OK()
	project.Blueprint("audit").Exits(1).Says("bucket-statement", `"Partner"`, `"Read"`)
	project.Blueprint("up", "--refresh", "--yes").OK()
	project.Blueprint("audit", "--strict").OK()
}
