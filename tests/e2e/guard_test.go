package e2e

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func countCalls(account *rig.Account, matches func(rig.Call) bool) int {
	return len(slices.DeleteFunc(account.Calls(), func(call rig.Call) bool { return !matches(call) }))
}

// callsInPreview counts the matching calls that a preview makes, and so those that up makes before it deploys.
func callsInPreview(account *rig.Account, project *rig.Project, matches func(rig.Call) bool, args ...string) int {
	before := countCalls(account, matches)
	project.Blueprint(append([]string{"preview"}, args...)...).OK()
	return countCalls(account, matches) - before
}

// With a chosen name and forceDestroy, a replacement would begin by erasing the bucket, and AWS would let it.
func TestGuardStopsAReplacementThatThePreviewDidNotShow(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	names := rig.NewStack(t, account, "name: names\nruntime: yaml\noutputs: {bucket: guarded-before, logs: true}\n")
	names.Blueprint("up", "--yes").OK()

	project := stackBeside(t, account, names, `name: guarded
runtime: yaml
resources:
  names:
    type: pulumi:pulumi:StackReference
    properties: {name: organization/names/dev}
  data:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: ${names.outputs["bucket"]}
      receivesAccessLogs: ${names.outputs["logs"]}
      forceDestroy: true
`)
	project.Blueprint("up", "--yes").OK()
	bucket := filledBucket(t, account, project)

	// receivesAccessLogs makes the preview's last question to AWS come after it has read the other stack.
	whoAmI := rig.Action("GetCallerIdentity")
	hold := account.HoldAt(callsInPreview(account, project, whoAmI), whoAmI)
	assert.Empty(t, writesDuring(account, func() {
		running := project.Start(rig.Binary("blueprint"), "up", "--yes")
		hold.Await(running)
		names.Edit("guarded-before", "guarded-after")
		names.Blueprint("up", "--yes").OK()
		hold.Release()
		running.Wait().Exits(1).Says("the preview did not show", "data-bucket", "--allow-destroy")

		project.Blueprint("up", "--yes").Exits(1).Says("Refused", "data-bucket")
	}))
	bucket.assertObjectIsThere()
	bucket.assertProtected()
	assert.Empty(t, project.State().PendingOperations)

	project.Blueprint("up", "--yes", "--allow-destroy", "data").OK()
	assert.Equal(t, map[string]rig.Found{"guarded-after": {Type: bucketType}}, account.Inventory())
	liveBucket{t, account.S3, "guarded-after"}.assertProtected()
}

// stackBeside makes a stack in the backend of another, so that it can read that one's outputs.
func stackBeside(t *testing.T, account *rig.Account, other *rig.Project, source string) *rig.Project {
	t.Helper()
	project := rig.NewProject(t, account)
	project.Env["PULUMI_BACKEND_URL"] = other.Env["PULUMI_BACKEND_URL"]
	project.Write("Pulumi.dev.yaml", "config:\n  aws:region: "+rig.Region+"\n")
	project.Write("Pulumi.yaml", source)
	project.Blueprint("stack", "init", "dev").OK()
	return project
}

func TestGuardKeepsARefreshFromForgetting(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, "name: guarded\nruntime: yaml\nresources:\n  data: {type: secopslog:index:SecureBucket}\n"+
		"  net: {type: secopslog:index:Vpc, properties: {cidrBlock: 10.0.0.0/16, azCount: 1}}\n")
	bucket := filledBucket(t, account, project)
	deployed := idsOf(project.State(), bucketType)

	// With another account's credentials, everything looks deleted.
	other := rig.NewAccount(t)
	project.Env["AWS_ENDPOINT_URL"] = other.URL
	project.Blueprint("refresh", "--yes").Exits(1).Says("net-vpc", "credentials")
	project.Blueprint("up", "--refresh", "--yes").Exits(1).Says("net-vpc", "credentials")
	assert.Empty(t, other.Inventory())
	project.Env["AWS_ENDPOINT_URL"] = account.URL

	// The bucket goes missing only once the preview is over.
	looksForBucket := rig.Action("HEAD")
	inPreview := callsInPreview(account, project, looksForBucket, "--refresh")
	require.NotZero(t, inPreview)
	var looks atomic.Int64
	account.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
		if looksForBucket(call) && looks.Add(1) > int64(inPreview) {
			return &rig.Refusal{Status: http.StatusNotFound, Code: "NoSuchBucket"}
		}
		return nil
	})
	assert.Empty(t, writesDuring(account, func() {
		project.Blueprint("up", "--refresh", "--yes").Exits(1).Says("the preview did not show", "data-bucket")
	}))
	account.Intercept(nil)

	assert.Equal(t, deployed, idsOf(project.State(), bucketType))
	requireSettled(t, project)
	bucket.assertObjectIsThere()
}

// The preview creates a GOVERNANCE lock, and the other stack then says COMPLIANCE.
func TestGuardStopsACreateWhoseValuesChangeAfterThePreview(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	modes := rig.NewStack(t, account, "name: modes\nruntime: yaml\noutputs: {mode: GOVERNANCE, logs: true}\n")
	modes.Blueprint("up", "--yes").OK()
	project := stackBeside(t, account, modes, `name: guarded
runtime: yaml
resources:
  modes:
    type: pulumi:pulumi:StackReference
    properties: {name: organization/modes/dev}
  key:
    type: secopslog:index:EncryptionKey
  data:
    type: secopslog:index:SecureBucket
    properties:
      kmsKeyArn: ${key.arn}
`)
	project.Blueprint("up", "--yes").OK()
	project.Edit("kmsKeyArn:", "objectLock:\n        mode: ${modes.outputs[\"mode\"]}\n        days: 1\n      kmsKeyArn:")

	// The real run's first question to AWS, its refresh of the key, comes before it reads the other stack.
	readsKey := rig.Action("DescribeKey")
	hold := account.HoldAt(callsInPreview(account, project, readsKey, "--refresh")+1, readsKey)
	assert.Empty(t, writesDuring(account, func() {
		running := project.Start(rig.Binary("blueprint"), "up", "--yes", "--refresh")
		hold.Await(running)
		modes.Edit("GOVERNANCE", "COMPLIANCE")
		modes.Blueprint("up", "--yes").OK()
		hold.Release()
		running.Wait().Exits(1).Says("the preview did not show", "--allow-harm data-lock")
	}))
}

func TestABucketsNameIsTakenInEveryRegionAndAccount(t *testing.T) {
	t.Parallel()
	const source = "name: named\nruntime: yaml\nresources:\n  data: {type: secopslog:index:SecureBucket, properties: {bucketName: taken-name}}\n"
	account, project := deploy(t, source)
	bucket := filledBucket(t, account, project)

	// moto lets any account read any bucket. The provider takes one that it may not read for missing, so the create fails.
	other := rig.NewAccount(t)
	other.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
		if call.Service == "s3" && !call.Writes() {
			return &rig.Refusal{Status: http.StatusForbidden, Code: "AccessDenied"}
		}
		return nil
	})
	rig.NewStack(t, other, source).Blueprint("up", "--yes").Exits(2).Says("BucketAlreadyExists", "Choose another name")

	project.Blueprint("config", "set", "aws:region", "eu-west-2").OK()
	assert.Empty(t, writesDuring(account, func() {
		project.Blueprint("up", "--yes", "--allow-destroy", "data").Exits(1).Says("would still have the name taken-name")
	}))

	// Under another name the move starts, and fails on the object. Undoing it keeps the first bucket.
	project.Edit("taken-name", "taken-name-2")
	project.Blueprint("up", "--yes", "--allow-destroy", "data-bucket").Exits(2).Says("are not empty", "undo the edit")
	project.Edit("taken-name-2", "taken-name")
	project.Blueprint("config", "set", "aws:region", rig.Region).OK()
	project.Blueprint("up", "--yes", "--allow-destroy", "data-bucket").OK().Says("taken-name-2")
	requireSettled(t, project)
	bucket.assertObjectIsThere()
	bucket.assertProtected()
}
