package e2e

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// outcome gives the result in a command's JSON, and the status of each change by name.
func outcome(result rig.Result) (string, map[string]string) {
	var document struct {
		Result  string
		Changes []struct{ Name, Status string }
	}
	result.JSON(&document)
	statuses := map[string]string{}
	for _, change := range document.Changes {
		statuses[change.Name] = change.Status
	}
	return document.Result, statuses
}

func refuseCalls(account *rig.Account, action string) {
	account.Intercept(func(call rig.Call, _ func()) *rig.Refusal {
		if call.Action == action {
			return &rig.Refusal{Status: http.StatusBadRequest, Code: "AccessDeniedException"}
		}
		return nil
	})
}

func TestASavedPlanIsAllThatIsDeployed(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	names := rig.NewStack(t, account, "name: names\nruntime: yaml\noutputs: {team: {fn::secret: red}}\n")
	names.Blueprint("up", "--yes").OK()
	project := stackBeside(t, account, names, `name: planned
runtime: yaml
resources:
  names:
    type: pulumi:pulumi:StackReference
    properties: {name: organization/names/dev}
  key:
    type: secopslog:index:EncryptionKey
    properties: {alias: planned, tags: {team: "${names.outputs.team}"}}
`)
	save := func(args ...string) {
		project.Blueprint(append([]string{"preview", "--save-plan", "plan"}, args...)...).OK()
	}
	start := func() *rig.Process {
		return project.Start(rig.Binary("blueprint"), "up", "--yes", "--plan", "plan", "--format", "json")
	}

	// A run that is interrupted, or fails, says how far it got, and uses the plan up.
	save()
	hold := account.HoldAt(1, rig.Action("CreateKey"))
	running := start()
	hold.Await(running)
	running.Signal(syscall.SIGINT)
	running.AwaitOutput("Stopping")
	hold.Release()
	result, statuses := outcome(running.Wait().Exits(2).Says("Save a new plan"))
	assert.Equal(t, "interrupted", result)
	assert.Subset(t, statuses, map[string]string{"key-key": "done", "key-alias": "planned"})
	start().Wait().Exits(1).Says("the stack's state has changed")
	save()
	refuseCalls(account, "CreateAlias")
	result, statuses = outcome(start().Wait().Exits(2))
	assert.Equal(t, "failed", result)
	assert.Equal(t, "failed", statuses["key-alias"])
	account.Intercept(nil)

	// Something changes once up's own preview has passed, during the refresh that the update starts with.
	readsKey := rig.Action("DescribeKey")
	stops := func(meanwhile func(), message string) {
		before := countCalls(account, readsKey)
		save("--refresh")
		hold := account.HoldAt(countCalls(account, readsKey)-before+1, readsKey)
		assert.Empty(t, writesDuring(account, func() {
			running := start()
			hold.Await(running)
			meanwhile()
			hold.Release()
			running.Wait().Exits(1).Says("would make changes that are not in plan", message)
		}))
	}
	stops(func() {
		names.Edit("red", "blue")
		names.Blueprint("up", "--yes").OK()
	}, "the output team of the stack that names reads has changed")
	stops(func() {
		_, err := account.KMS.DisableKeyRotation(t.Context(), &kms.DisableKeyRotationInput{KeyId: new(idsOf(project.State(), keyType)["key-key"])})
		require.NoError(t, err)
	}, "update key-key differs from the plan in enableKeyRotation")
}

func TestAMoveToAnotherAccountLeavesTheOldOneAlone(t *testing.T) {
	t.Parallel()
	old, project := deploy(t, "name: moving\nruntime: yaml\nresources:\n  key: {type: secopslog:index:EncryptionKey, properties: {alias: moving}}\n")
	deployed, first, next := old.Inventory(), idsOf(project.State(), keyType), rig.NewAccount(t)
	use := func(account *rig.Account) {
		project.Env["AWS_ENDPOINT_URL"] = account.URL
		project.Blueprint("config", "set", "--path", "aws:allowedAccountIds[0]", account.ID).OK()
	}
	assert.Empty(t, writesDuring(old, func() {
		// Only the state's ARNs say which account the stack is in.
		use(next)
		project.Blueprint("up", "--yes").Exits(1).Says("stays unmanaged in account "+old.ID, "--allow-destroy key")

		// A move that fails can be undone.
		refuseCalls(next, "CreateAlias")
		project.Blueprint("up", "--yes", "--allow-destroy", "key").Exits(2)
		next.Intercept(nil)
		use(old)
		project.Blueprint("up", "--yes", "--allow-destroy", "key").OK()
		assert.Equal(t, first, idsOf(project.State(), keyType))

		// It can also be run again.
		use(next)
		refuseCalls(next, "CreateAlias")
		project.Blueprint("up", "--yes", "--allow-destroy", "key").Exits(2)
		next.Intercept(nil)
		project.Blueprint("up", "--yes", "--allow-destroy", "key").OK()
	}))
	assert.Equal(t, deployed, old.Inventory())
	assert.Contains(t, next.Inventory(), idsOf(project.State(), keyType)["key-key"])
	requireSettled(t, project)
}
