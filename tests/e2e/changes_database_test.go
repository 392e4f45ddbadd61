package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// The provider waits over a minute for each change of an instance, so these tests make few, and run side by side.
const oneDatabase = `name: shop
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, flowLogs: "off"}
  db:
    type: secopslog:index:Database
    properties:
      network: ${net.network}
      engine: postgres
      version: "16"
outputs:
  db: ${db.grants.connect}
`

func currentDatabase(t *testing.T, account *rig.Account, project *rig.Project) liveDatabase {
	t.Helper()
	var out struct{ DB kit.Grant }
	project.Outputs(&out)
	return readDatabase(t, account, out.DB)
}

func TestDatabaseChangesInPlaceUnderEitherTool(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, strings.Replace(oneDatabase, "outputs:\n", `  key:
    type: secopslog:index:Secret
    properties: {value: "${token}"}
config:
  token: {type: string, secret: true}
outputs:
  key: ${key.grants.read.secrets.VALUE}
`, 1))
	project.Blueprint("config", "set", "--secret", "token", "the first").OK()
	up := project.Pulumi("up", "--yes", "--diff", "--stack", "dev").OK()
	before := currentDatabase(t, account, project)
	before.assertPasswordWorks(project, up.Output())
	var first, second struct{ Key string }
	project.Outputs(&first)

	project.Edit(`version: "16"`, `version: "15"`)
	assert.Empty(t, writesDuring(account, func() {
		project.Blueprint("up", "--yes", "--allow-destroy", "db").Exits(1).Says("AWS cannot downgrade the version from 16 to 15")
	}))

	project.Blueprint("config", "set", "--secret", "token", rig.Secret).OK()
	project.Edit(`version: "15"`, `version: "17"
      instanceClass: db.t4g.small
      storageGb: 400
      maxStorageGb: 500
      port: 5433
      passwordVersion: 2
      deletionProtection: false`)
	project.Blueprint("preview").Exits(1).Says("--allow-harm db-instance")
	up = project.Blueprint("up", "--yes", "--diff", "--allow-harm", "db-instance").OK().Says("Outage:", "it is unavailable while its version is upgraded")
	after := currentDatabase(t, account, project)
	assert.Equal(t, before.DbiResourceId, after.DbiResourceId)
	assert.Equal(t, []any{"postgres", "17.4", "db.t4g.small", int32(400), false, int32(7), false}, after.settings())
	assert.Equal(t, "5433", after.grant.Values["PORT"])
	after.assertSafe()
	after.assertPasswordWorks(project, up.Output())
	assert.NotEqual(t, before.password(), after.password())

	project.Outputs(&second)
	assert.Equal(t, []string{"the first", rig.Secret}, []string{readSecret(t, account, first.Key), readSecret(t, account, second.Key)},
		"each release of a service has a reference of its own")
	requireSettled(t, project)
	project.Pulumi("destroy", "--yes", "--stack", "dev").OK()
	assert.Empty(t, account.Inventory())
	assert.Len(t, finalSnapshots(t, account), 1)
}

func TestAProtectedDatabaseIsReplacedWithConsent(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, oneDatabase)
	before := currentDatabase(t, account, project)
	plan := planEdit(t, project, func() { project.Edit("engine: postgres", "engine: postgres\n      username: owner") })
	assert.Equal(t, planned{"db-instance Instance": "replace"}, plan)
	project.Blueprint("up", "--yes").Exits(1).Says("its data would be lost; a final snapshot (db-final-", "--allow-destroy db-instance")

	up := project.Blueprint("up", "--yes", "--allow-destroy", "db-instance").OK()
	final := finalSnapshots(t, account)
	require.Len(t, final, 1)
	up.Says("a final snapshot (" + final[0] + ") remains.")
	after := currentDatabase(t, account, project)
	after.assertPasswordWorks(project, up.Output())
	assert.Equal(t, []any{"owner", true, before.password()}, []any{*after.MasterUsername, *after.DeletionProtection, after.password()})
	assert.NotContains(t, project.Blueprint("stack", "export").OK().Stdout, final[0], "the next deletion needs another name")
	requireSettled(t, project)
}

func TestAFailedDeletionLeavesADatabaseProtected(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, oneDatabase)
	database := currentDatabase(t, account, project)
	account.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
		if call.Action == "DeleteDBInstance" {
			return &rig.Refusal{Status: http.StatusBadRequest, Code: "SnapshotQuotaExceeded"}
		}
		return nil
	})
	project.Blueprint("destroy", "--yes", "--stack", "dev").Fails().Says("its deletion protection is on again")
	assert.True(t, *readDatabase(t, account, database.grant).DeletionProtection)
	database.assertPasswordWorks(project, "")
}

func TestAnUnencryptedSnapshotIsNotPassedOffAsEncrypted(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	leaveSnapshot(t, account, "legacy-backup", "")
	project := rig.NewStack(t, account, oneDatabase)
	project.Edit("engine: postgres", "engine: mysql\n      snapshot: legacy-backup")
	project.Edit(`"16"`, `"8.4"`)
	project.Blueprint("up", "--yes").Fails().Says("the restored instance is not encrypted")
}
