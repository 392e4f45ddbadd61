package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const keyWithSecret = `name: shared
runtime: yaml
config:
  note: {type: string, secret: true}
resources:
  key:
    type: secopslog:index:EncryptionKey
    properties:
      description: ${note}
outputs:
  note: ${note}
`

// teammates are two people with their own machines, who share a blueprint, a state bucket and a KMS key.
func teammates(t *testing.T, account *rig.Account) (stateBucket liveBucket, first, second *rig.Project) {
	stateBucket = liveBucket{t, account.S3, "state-" + account.ID}
	rig.Must(account.S3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &stateBucket.name}))(t)
	key := rig.Must(account.KMS.CreateKey(t.Context(), &kms.CreateKeyInput{}))(t).KeyMetadata

	first, second = rig.NewProject(t, account), rig.NewProject(t, account)
	for _, project := range []*rig.Project{first, second} {
		delete(project.Env, "PULUMI_BACKEND_URL")
		delete(project.Env, "PULUMI_CONFIG_PASSPHRASE")
		project.Write("Pulumi.yaml", fmt.Sprintf("%sbackend:\n  url: s3://%s?region=%s\n", keyWithSecret, stateBucket.name, rig.Region))
	}
	first.Blueprint("stack", "init", "dev", "--secrets-provider", "awskms://"+*key.KeyId+"?region="+rig.Region).OK()
	first.Blueprint("config", "set", "aws:region", rig.Region).OK()
	first.Blueprint("config", "set", "--secret", "note", rig.Secret).OK()
	second.Write("Pulumi.dev.yaml", first.Read("Pulumi.dev.yaml"))
	return stateBucket, first, second
}

func TestTwoUpsOnSharedState(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	stateBucket, first, second := teammates(t, account)

	hold := account.HoldAt(1, rig.Action("CreateKey"))
	running := first.Start(rig.Binary("blueprint"), "up", "--yes")
	hold.Await(running)
	second.Blueprint("up", "--yes").Exits(1).Says("locked", fmt.Sprintf("(pid %d)", running.ID()), "blueprint stack unlock --stack dev")
	second.Pulumi("up", "--yes", "--stack", "dev").Fails().Says("locked")
	hold.Release()
	running.Wait().OK()

	requireSettled(t, second)
	second.Pulumi("preview", "--stack", "dev", "--expect-no-changes").OK()
	var out struct{ Note string }
	second.Outputs(&out, "--show-secrets")
	assert.Equal(t, rig.Secret, out.Note)
	assert.Equal(t, "cloud", second.State().SecretsProviders.Type)

	objects := rig.Must(account.S3.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &stateBucket.name}))(t).Contents
	require.NotEmpty(t, objects)
	for _, listed := range objects {
		assert.NotContains(t, *listed.Key, "locks/")
		object := rig.Must(account.S3.GetObject(t.Context(), &s3.GetObjectInput{Bucket: &stateBucket.name, Key: listed.Key}))(t)
		assert.NotContains(t, string(rig.Must(io.ReadAll(object.Body))(t)), rig.Secret, *listed.Key)
	}
}

func TestATeammateReleasesAStaleLock(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	_, first, second := teammates(t, account)

	faultyStack{t, account, first}.killUpAt(1, rig.Action("CreateKey"))
	second.Blueprint("up", "--yes").Exits(1).Says("blueprint stack unlock --stack dev")
	second.Blueprint("stack", "unlock", "--stack", "dev").OK()
	second.Blueprint("up", "--yes").Exits(1).Says("key-key", "--clear-pending")
	second.Blueprint("refresh", "--yes", "--clear-pending").OK()
	second.Blueprint("up", "--yes").OK()
}

func TestStateFromANewerCatalogIsRefused(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	_, project, _ := teammates(t, account)
	project.Blueprint("up", "--yes").OK()

	export, stamp := project.Blueprint("stack", "export").OK().Stdout, `"catalogVersion": "`
	require.Contains(t, export, stamp+kit.Version)
	project.Write("newer.json", strings.ReplaceAll(export, stamp+kit.Version, stamp+"99.0.0"))
	project.Pulumi("stack", "import", "--stack", "dev", "--file", "newer.json").OK()

	before := project.State()
	for _, command := range []string{"preview", "up --yes", "refresh --yes", "destroy --yes --stack dev"} {
		project.Blueprint(strings.Fields(command)...).Exits(1).Says("99.0.0", "Upgrade blueprint")
	}
	assert.Equal(t, before, project.State())
}
