package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func TestExamples(t *testing.T) {
	t.Parallel()
	stackFiles := rig.Must(filepath.Glob(rig.Repo("blueprints", "*", "Pulumi.*.yaml")))(t)
	require.NotEmpty(t, stackFiles)
	deployExample := func(name, dir, stack string) {
		t.Run(name+"/"+stack, func(t *testing.T) {
			t.Parallel()
			account := rig.NewAccount(t)
			examples := examples{t: t, account: account, backend: "file://" + t.TempDir(), stack: stack}
			examples.deploy(dir)
			if name == "shop" {
				judgeShop(t, account, examples.deployed[0].State())
			}
			examples.destroyAll()
			assert.Empty(t, account.Inventory(examples.regions...))
		})
	}
	deployExample("quickstart", rig.Repo(), "dev")
	deployedFirst := map[string]bool{} // by the examples that refer to them
	for _, file := range stackFiles {
		text := rig.Must(os.ReadFile(filepath.Join(filepath.Dir(file), "Pulumi.yaml")))(t)
		for _, reference := range stackReference.FindAllSubmatch(text, -1) {
			deployedFirst[rig.Repo("blueprints", string(reference[1]), filepath.Base(file))] = true
		}
	}
	for _, file := range stackFiles {
		if !deployedFirst[file] {
			deployExample(filepath.Base(filepath.Dir(file)), filepath.Dir(file), strings.Split(filepath.Base(file), ".")[1])
		}
	}
}

// examples are the deployed stacks of one example and of those that it refers to.
type examples struct {
	t              *testing.T
	account        *rig.Account
	backend, stack string
	deployed       []*rig.Project
	regions        []string
}

var stackReference = regexp.MustCompile(`name: \$\{pulumi.organization}/([\w-]+)/`)

func (e *examples) deploy(dir string) {
	project := rig.NewProject(e.t, e.account)
	project.Env["PULUMI_BACKEND_URL"] = e.backend
	for _, file := range []string{"Pulumi.yaml", "Pulumi." + e.stack + ".yaml"} {
		project.Write(file, string(rig.Must(os.ReadFile(filepath.Join(dir, file)))(e.t)))
	}
	for _, reference := range stackReference.FindAllStringSubmatch(project.Read("Pulumi.yaml"), -1) {
		project.Blueprint("up", "--yes").Exits(2).Says("has not been deployed")
		e.deploy(rig.Repo("blueprints", reference[1]))
	}
	workstationAPI(e.t, project)
	project.Blueprint("preview", "--save-plan", "plan").OK() // No component may do more than its preview shows.
	project.Blueprint("up", "--yes", "--plan", "plan").OK()
	e.deployed = append(e.deployed, project)
	e.readBack(project.State())
	requireSettled(e.t, project)
	requireNoViolations(e.t, project.Pulumi("preview", "--expect-no-changes", "--stack", e.stack, "--policy-pack", policyPack()))
	project.Blueprint("audit", "--stack", e.stack, "--strict").OK().Says("(100%) come from catalog components: no findings.")
}

// readBack looks for each bucket and VPC in the region of its provider.
func (e *examples) readBack(state apitype.DeploymentV3) {
	regionOf := map[string]string{}
	for _, resource := range state.Resources {
		id, region := string(resource.ID), regionOf[resource.Provider]
		switch resource.Type {
		case "pulumi:providers:aws":
			region = resource.Inputs["region"].(string)
			regionOf[string(resource.URN)+"::"+id], e.regions = region, append(e.regions, region)
		case bucketType:
			bucket := liveBucket{e.t, e.account.In(region).S3, id}
			bucket.assertProtected()
			assert.Equal(e.t, region, resource.Outputs["region"])
		case vpcType:
			vpc := liveVpc{e.t, e.account.In(region), id}
			vpc.assertSound()
			assert.Equal(e.t, "REJECT", vpc.loggedTraffic())
			assert.NotEmpty(e.t, vpc.routes())
		}
	}
}

func (e *examples) destroyAll() {
	for _, project := range slices.Backward(e.deployed) {
		destroy := func() rig.Result { return project.Blueprint("destroy", "--yes", "--stack", e.stack) }
		result := destroy()
		if strings.Contains(result.Output(), "BucketNotEmpty") { // moto has delivered access logs.
			for _, name := range idsOf(project.State(), bucketType) {
				liveBucket{e.t, e.account.S3, name}.deleteEveryVersion()
			}
			result = destroy()
		}
		result.OK()
	}
}
