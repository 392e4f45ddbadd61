package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const (
	bucketType = "aws:s3/bucketV2:BucketV2"
	vpcType    = "aws:ec2/vpc:Vpc"
	subnetType = "aws:ec2/subnet:Subnet"
	keyType    = "aws:kms/key:Key"
)

// deploy brings a blueprint up in a new account.
func deploy(t *testing.T, blueprint string) (*rig.Account, *rig.Project) {
	t.Helper()
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, blueprint)
	project.Blueprint("up", "--yes").OK()
	return account, project
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	return string(rig.Must(os.ReadFile(filepath.Join("testdata", name)))(t))
}

// requireSettled requires that AWS, the state and the blueprint all agree.
func requireSettled(t *testing.T, project *rig.Project) {
	t.Helper()
	project.Blueprint("preview", "--refresh", "--diff", "--expect-no-changes").OK()
}

func assertDestroyLeavesNothing(t *testing.T, account *rig.Account, project *rig.Project) {
	t.Helper()
	project.Blueprint("destroy", "--yes", "--stack", "dev").OK()
	assert.Empty(t, account.Inventory())
	assert.Empty(t, project.State().Resources)
}

// idsOf gives the id of each resource of a type, by its name.
func idsOf(state apitype.DeploymentV3, token string) map[string]string {
	ids := map[string]string{}
	for _, resource := range state.Resources {
		if string(resource.Type) == token {
			ids[resource.URN.Name()] = string(resource.ID)
		}
	}
	return ids
}

// writesDuring lists the actions that could change AWS which the tools call while run runs.
func writesDuring(account *rig.Account, run func()) (actions []string) {
	before := len(account.Calls())
	run()
	for _, call := range account.Calls()[before:] {
		if call.Writes() {
			actions = append(actions, call.Action)
		}
	}
	return actions
}
