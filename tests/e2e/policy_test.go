package e2e

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// withPack runs stock Pulumi on the stack dev with our policy pack.
func policyPack() string { return rig.Binary("pulumi-analyzer-secopslog") }

func withPack(project *rig.Project, args ...string) rig.Result {
	return project.Pulumi(append(args, "--stack", "dev", "--policy-pack", policyPack())...)
}

func requireNoViolations(t *testing.T, result rig.Result) {
	t.Helper()
	result.OK().Says("secopslog@v")
	require.NotRegexp(t, `\[(advisory|mandatory)\]`, result.Output())
}

// TestExamples runs the pack on each deployed example. Here it sees the unknown values of a first deployment.
func TestPolicyPackPassesANewApplication(t *testing.T) {
	t.Parallel()
	project := rig.NewProject(t, rig.NewAccount(t))
	for _, file := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
		project.Write(file, string(rig.Must(os.ReadFile(rig.Repo("blueprints", "shop", file)))(t)))
	}
	project.Pulumi("stack", "init", "dev").OK()
	requireNoViolations(t, withPack(project, "up", "--yes"))
	project.Blueprint("audit", "--stack", "dev", "--strict").OK().Says("(100%) come from catalog components: no findings.")
}

const policyRawBucket = `name: app
runtime: yaml
resources:
  uploads:
    type: aws:s3:BucketV2
`

func TestPolicyPackRefusesARawBucket(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, policyRawBucket)
	buckets := func() int {
		return len(rig.Must(account.S3.ListBuckets(t.Context(), &s3.ListBucketsInput{}))(t).Buckets)
	}

	withPack(project, "preview").Fails().Says("[mandatory]", "raw-resource", "use secopslog:index:SecureBucket instead")
	withPack(project, "up", "--yes", "--skip-preview").Fails().Says("raw-resource")
	require.Zero(t, buckets())

	// The repository's settings reach the pack as policy config.
	project.Write("settings.yaml", `requiredTags: [team]
allowedRegions: [eu-west-1]
waivers:
  - {rule: raw-resource, resource: app/uploads, reason: a website, expires: 2999-01-01}
`)
	project.Write("policy.json", project.Start(rig.Binary("pulumi-analyzer-secopslog"), "config", "settings.yaml").Wait().OK().Stdout)
	refused := withPack(project, "preview", "--policy-pack-config", "policy.json").Fails()
	refused.Says("required tags are missing: team", "the region us-east-1 is not allowed")
	assert.NotContains(t, refused.Output(), "raw-resource")

	project.Write("policy.json", strings.Replace(project.Read("policy.json"), "eu-west-1", rig.Region, 1))
	project.Pulumi("config", "set", "--stack", "dev", "--path", "aws:defaultTags.tags.team", "web").OK()
	requireNoViolations(t, withPack(project, "up", "--yes", "--policy-pack-config", "policy.json"))
	require.Equal(t, 1, buckets())

	project.Write("policy.json", `{"raw-resourcx": "disabled"}`)
	withPack(project, "preview", "--policy-pack-config", "policy.json").Fails().Says("did you mean raw-resource?")
}

func TestPolicyPackOnlyAdvisesOnOtherResources(t *testing.T) {
	t.Parallel()
	project := rig.NewStack(t, rig.NewAccount(t), strings.Replace(policyRawBucket, "aws:s3:BucketV2", "aws:cloudwatch:LogGroup", 1))
	withPack(project, "preview").OK().Says("[advisory]", "stack-root")
	project.Write("policy.json", `{"stack-root": "mandatory"}`)
	withPack(project, "preview", "--policy-pack-config", "policy.json").Fails().Says("[mandatory]", "stack-root")
}

// The policy's bucket is unknown in the first preview, so it is the update that has to stop it.
func TestPolicyPackStopsAnOverwriteBeforeItIsMade(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, `name: app
runtime: yaml
resources:
  data:
    type: secopslog:index:SecureBucket
    properties: {bucketName: policy-overwrite}
  mine:
    type: aws:s3:BucketPolicy
    properties:
      bucket: {fn::select: [5, {fn::split: [":", "${data.arn}"]}]}
      policy: '{"Version": "2012-10-17", "Statement": []}'
`)
	withPack(project, "preview").OK()
	withPack(project, "up", "--yes", "--skip-preview").Fails().Says("bucket-overwrite", "overwrites data-policy in the SecureBucket data")
	policy := rig.Must(account.S3.GetBucketPolicy(t.Context(), &s3.GetBucketPolicyInput{Bucket: new("policy-overwrite")}))(t)
	assert.Contains(t, *policy.Policy, "aws:SecureTransport")
	withPack(project, "preview").Fails().Says("bucket-overwrite")
}

func TestPolicyPackAllowsPartialRuns(t *testing.T) {
	t.Parallel()
	const prefix = "urn:pulumi:dev::app::secopslog:index:"
	project := rig.NewStack(t, rig.NewAccount(t), `name: app
runtime: yaml
resources:
  data:
    type: secopslog:index:SecureBucket
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16}
`)
	requireNoViolations(t, withPack(project, "up", "--yes",
		"--target", prefix+"SecureBucket::data", "--target", prefix+"SecureBucket$aws:s3/bucketV2:BucketV2::data-bucket"))
	// What the run left is a bucket without its settings, and an audit says so.
	project.Blueprint("audit").Exits(1).Says("the bucket of the SecureBucket data lacks versioning")

	project.Edit("{cidrBlock: 10.0.0.0/16}", `{cidrBlock: 10.0.0.0/16, flowLogs: "off"}`)
	withPack(project, "preview").OK().Says("[advisory]", "the Vpc net has turned its flow logs off")
}

// Each of these runs ends with a VPC that has no flow log yet, which is no fault of the program.
func TestPolicyPackLeavesUnfinishedRunsAlone(t *testing.T) {
	t.Parallel()
	const network = `name: app
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16}
`
	const falseAlarm = `no flow logs|does not remove the rules`
	for name, command := range map[string][]string{
		"blueprint": {"up", "--yes"},
		"pulumi":    {"up", "--yes", "--non-interactive", "--continue-on-error", "--stack", "dev", "--policy-pack", rig.Binary("pulumi-analyzer-secopslog")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			account := rig.NewAccount(t)
			project := rig.NewStack(t, account, network)
			program := rig.Binary(name)
			if name == "pulumi" {
				program = rig.Tool(name)
			}

			hold := account.HoldAt(1, rig.Action("CreateRole"))
			running := project.Start(program, command...)
			hold.Await(running)
			running.Signal(syscall.SIGINT)
			hold.Release()
			assert.NotRegexp(t, falseAlarm, running.Wait().Fails().Output())

			account.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
				if call.Action == "CreateFlowLogs" {
					return &rig.Refusal{Status: http.StatusForbidden, Code: "UnauthorizedOperation"}
				}
				return nil
			})
			assert.NotRegexp(t, falseAlarm, project.Start(program, command...).Wait().Fails().Says("UnauthorizedOperation").Output())
			project.Blueprint("audit").Exits(1).Says("the Vpc net has no flow logs")
			project.Blueprint("destroy", "--yes", "--stack", "dev").OK()
		})
	}
}
