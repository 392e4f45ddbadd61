package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const auditedBlueprint = `name: shop
runtime: yaml
resources:
  data:
    type: secopslog:index:SecureBucket
    properties:
      tags: {team: shop}
  net:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.0.0.0/16
      tags: {team: shop}
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      ingress:
        https: {port: 443, cidr: 0.0.0.0/0}
      tags: {team: shop}
`

func TestAuditFindsDriftThatARefreshRecorded(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, auditedBlueprint)
	project.Write("settings.yaml", "requiredTags: [team]\nallowedRegions: ["+rig.Region+"]\n")
	project.Blueprint("up", "--yes", "--settings", "settings.yaml").OK()
	project.Blueprint("refresh", "--yes").OK()
	project.Blueprint("audit", "--strict", "--settings", "settings.yaml").OK()

	ids := map[string]*string{}
	for _, resource := range project.State().Resources {
		ids[resource.URN.Name()] = new(string(resource.ID))
	}
	ctx := t.Context()
	rig.Must(account.S3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: ids["data-bucket"], VersioningConfiguration: &s3types.VersioningConfiguration{Status: s3types.BucketVersioningStatusSuspended},
	}))(t)
	rig.Must(account.S3.DeleteBucketPolicy(ctx, &s3.DeleteBucketPolicyInput{Bucket: ids["data-bucket"]}))(t)
	rig.Must(account.S3.DeleteBucketTagging(ctx, &s3.DeleteBucketTaggingInput{Bucket: ids["data-bucket"]}))(t)
	rig.Must(account.EC2.DeleteFlowLogs(ctx, &ec2.DeleteFlowLogsInput{FlowLogIds: []string{*ids["net-flow-logs"]}}))(t)
	for _, group := range []string{"web-group", "net-default-group"} {
		rig.Must(account.EC2.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{
			GroupId: ids[group],
			IpPermissions: []ec2types.IpPermission{{
				IpProtocol: new("tcp"), FromPort: new(int32(22)), ToPort: new(int32(22)), IpRanges: []ec2types.IpRange{{CidrIp: new("0.0.0.0/0")}},
			}},
		}))(t)
	}
	project.Pulumi("refresh", "--yes", "--stack", "dev").OK()

	// The drift does not stop the run that would mend it.
	requireNoViolations(t, withPack(project, "preview"))

	project.Write("state.json", project.Pulumi("stack", "export", "--stack", "dev").OK().Stdout)
	for _, name := range []string{"PULUMI_CONFIG_PASSPHRASE", "PULUMI_BACKEND_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		delete(project.Env, name)
	}
	var report struct {
		Findings []struct{ Rule, Resource string }
	}
	project.Blueprint("audit", "--state", "state.json", "--settings", "settings.yaml", "--format", "json").Exits(1).JSON(&report)
	var found []string
	for _, f := range report.Findings {
		found = append(found, f.Rule+" "+f.Resource)
	}
	assert.ElementsMatch(t, []string{
		"bucket-protection data-versioning", "bucket-protection data-bucket", "required-tags data-bucket",
		"flow-logs net-vpc", "default-group net-default-group", "open-group web-group", "unmanaged-rule web-group",
	}, found)
}
