package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func TestAKeyIsImportedAndLosesNothing(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	policy := fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
		{"Sid": "Root", "Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::%s:root"}, "Action": "kms:*", "Resource": "*"},
		{"Sid": "Partner", "Effect": "Allow", "Principal": {"AWS": %q}, "Action": "kms:Decrypt", "Resource": "*"}]}`, account.ID, partner)
	const description = "orders, for ${team} at $$5"
	key := rig.Must(account.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{
		Policy: &policy, Description: new(description), Tags: []kmstypes.Tag{{TagKey: new("code"), TagValue: new("007")}},
	}))(t).KeyMetadata
	for _, alias := range []string{"alias/orders", "alias/legacy"} {
		rig.Must(account.KMS.CreateAlias(t.Context(), &kms.CreateAliasInput{AliasName: &alias, TargetKeyId: key.KeyId}))(t)
	}
	sealed := rig.Must(account.KMS.Encrypt(t.Context(), &kms.EncryptInput{KeyId: key.KeyId, Plaintext: []byte("kept")}))(t).CiphertextBlob
	livePolicy := func() string {
		return *rig.Must(account.KMS.GetKeyPolicy(t.Context(), &kms.GetKeyPolicyInput{KeyId: key.KeyId, PolicyName: new("default")}))(t).Policy
	}

	// The state is in S3, where its write can be refused and held.
	project := rig.NewProject(t, account)
	rig.Must(account.S3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("state")}))(t)
	project.Env["PULUMI_BACKEND_URL"] = "s3://state?region=" + rig.Region
	const blueprint = "\ufeff# Ours.\r\nname: shop\r\nruntime: yaml\r\n"
	project.Write("Pulumi.yaml", blueprint)
	for _, stack := range []string{"dev", "prod"} {
		project.Write("Pulumi."+stack+".yaml", "config:\n  aws:region: "+rig.Region+"\n")
	}
	project.Blueprint("stack", "init", "prod").OK()
	config := project.Read("Pulumi.prod.yaml")
	command := []string{"import", "EncryptionKey", "key", "alias/orders", "--stack", "prod", "--yes"}
	savesState := func(call rig.Call) bool {
		return call.Writes() && strings.HasSuffix(call.Path, "/stacks/shop/prod.json")
	}

	account.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
		if savesState(call) {
			return &rig.Refusal{Status: 403, Code: "AccessDenied"}
		}
		return nil
	})
	project.Blueprint(command...).Fails().Says("Nothing was imported")
	require.Equal(t, blueprint, project.Read("Pulumi.yaml"))
	require.Equal(t, config, project.Read("Pulumi.prod.yaml"))

	hold := account.HoldAt(1, savesState)
	process := project.Start(rig.Binary("blueprint"), command...)
	hold.Await(process)
	process.Signal(syscall.SIGINT)
	hold.Release()
	process.Wait().OK().Says("rotation will be turned on", `the statement "Partner" of the key policy It stays as it is in AWS.`)
	for _, call := range account.Calls() {
		assert.False(t, call.Service == "kms" && call.Writes(), call.Action)
	}
	assert.True(t, strings.HasPrefix(project.Read("Pulumi.yaml"), blueprint))
	project.Blueprint("import", "EncryptionKey", "key", *key.Arn, "--stack", "dev", "--yes").Exits(1).Says("stack shop/prod manages")

	// The other stack gets a key of its own, which it then leaves behind and takes back by its id.
	project.Edit("    properties:\r\n", "    options: {retainOnDelete: true}\r\n    properties:\r\n      users: ${keySettings.users}\r\n")
	project.Write("Pulumi.dev.yaml", project.Read("Pulumi.dev.yaml")+"  shop:keySettings: {users: ['"+partner+"']}\n")
	project.Blueprint("up", "--stack", "dev", "--yes").OK()
	own := idsOf(project.State("--stack", "dev"), keyType)["key-key"]
	project.Blueprint("destroy", "--stack", "dev", "--yes").OK()
	project.Blueprint("import", "EncryptionKey", "key", own, "--stack", "dev", "--yes").OK().Says("the alias alias/shop/dev/key", "which allows "+partner)
	assert.Len(t, project.State("--stack", "dev").Resources, 6)

	project.Blueprint("up", "--stack", "prod", "--yes").OK()
	project.Blueprint("preview", "--stack", "prod", "--refresh", "--diff", "--expect-no-changes").OK()
	project.Pulumi("preview", "--stack", "prod", "--refresh", "--diff", "--expect-no-changes").OK()
	assert.JSONEq(t, policy, livePolicy())
	assert.Equal(t, description, *describeKey(t, account, *key.KeyId).Description)
	assert.Equal(t, "007", *rig.Must(account.KMS.ListResourceTags(t.Context(), &kms.ListResourceTagsInput{KeyId: key.KeyId}))(t).Tags[0].TagValue)
	assert.Len(t, rig.Must(account.KMS.ListAliases(t.Context(), &kms.ListAliasesInput{KeyId: key.KeyId}))(t).Aliases, 2)
	assert.True(t, rig.Must(account.KMS.GetKeyRotationStatus(t.Context(), &kms.GetKeyRotationStatusInput{KeyId: key.KeyId}))(t).KeyRotationEnabled)
	assert.Equal(t, "kept", string(rig.Must(account.KMS.Decrypt(t.Context(), &kms.DecryptInput{CiphertextBlob: sealed}))(t).Plaintext))

	// A later edit that would replace the foreign policy needs consent.
	project.Edit("    properties:\r\n", "    properties:\r\n      services: [logs]\r\n")
	project.Blueprint("up", "--stack", "prod", "--yes").Exits(1).Says("Partner", "--allow-harm key-policy")
	assert.JSONEq(t, policy, livePolicy())
}
