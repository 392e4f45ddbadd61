package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// planned maps a resource's name and type to what a plan does to it.
type planned map[string]string

func (p planned) add(urn resource.URN, op string) {
	if urn.Type().Package() == "aws" && slices.Contains([]string{"create", "update", "replace", "delete"}, op) {
		p[urn.Name()+" "+string(urn.Type().Name())] = op
	}
}

func (p planned) those(op string) (names []string) {
	for name, planned := range p {
		if planned == op {
			names = append(names, name)
		}
	}
	return names
}

// planEdit makes an edit to a deployed blueprint, and returns the real provider's plan for it.
// The sandbox has to give the same plan, both from the stack's export and from the last commit.
// Pulumi previews an update of whatever depends on an unknown value. onlyFeared names those that the sandbox sees through.
func planEdit(t *testing.T, project *rig.Project, edit func(), onlyFeared ...string) planned {
	t.Helper()
	git := rig.Must(exec.LookPath("git"))(t)
	project.Write("export.json", project.Blueprint("stack", "export").OK().Stdout)
	for _, command := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit --allow-empty -m deployed"} {
		project.Start(git, strings.Fields(command)...).Wait().OK()
	}
	edit()

	actual := planned{}
	var preview struct {
		Steps []struct {
			URN resource.URN
			Op  string
		}
	}
	project.Pulumi("preview", "--stack", "dev", "--json").OK().JSON(&preview)
	for _, step := range preview.Steps {
		actual.add(step.URN, step.Op)
	}
	for _, name := range onlyFeared {
		assert.Equal(t, "update", actual[name], name)
		delete(actual, name)
	}
	assert.Equal(t, actual, sandboxPlan(project, "--state", "export.json"), "plan --state")
	assert.Equal(t, actual, sandboxPlan(project, "--base", "HEAD"), "plan --base")
	return actual
}

func sandboxPlan(project *rig.Project, args ...string) planned {
	var plan struct {
		Changes []struct {
			URN resource.URN
			Op  string
		}
	}
	result := project.Blueprint(append([]string{"plan", "--format", "json"}, args...)...)
	if result.Status != 1 { // The guard's refusal comes with a plan.
		result.OK()
	}
	result.JSON(&plan)
	simulated := planned{}
	for _, change := range plan.Changes {
		simulated.add(change.URN, change.Op)
	}
	return simulated
}

// assertExportPlansNoChange gives the sandbox a real state, as deployed and as read back from AWS.
func assertExportPlansNoChange(t *testing.T, project *rig.Project) {
	t.Helper()
	project.Write("deployed.json", project.Blueprint("stack", "export").OK().Stdout)
	project.Blueprint("refresh", "--yes").OK()
	project.Write("refreshed.json", project.Blueprint("stack", "export").OK().Stdout)
	for _, export := range []string{"deployed.json", "refreshed.json"} {
		assert.Empty(t, sandboxPlan(project, "--state", export), export)
	}
}

// changeInPlace edits Pulumi.yaml and deploys it. Nothing may be replaced, and AWS has to end up as written.
func changeInPlace(t *testing.T, project *rig.Project, from, to string, upArgs ...string) planned {
	t.Helper()
	t.Logf("changing %q to %q", from, to)
	plan := planEdit(t, project, func() { project.Edit(from, to) })
	assert.Empty(t, plan.those("replace"))
	project.Blueprint(append([]string{"up", "--yes"}, upArgs...)...).OK()
	requireSettled(t, project)
	return plan
}

func TestSandboxPlansReplacementsAlike(t *testing.T) {
	t.Parallel()
	_, project := deploy(t, `name: replacements
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, azCount: 1, enableNat: true, flowLogs: reject}
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      ingress: {ssh: {port: 22, cidr: 203.0.113.0/24}}
  data:
    type: secopslog:index:SecureBucket
    properties: {bucketName: replacements-before}
`)
	replaces := func(name, file, from, to string, onlyFeared ...string) {
		t.Logf("changing %q to %q", from, to)
		deployed := project.Read(file)
		defer project.Write(file, deployed)
		plan := planEdit(t, project, func() { project.Write(file, strings.Replace(deployed, from, to, 1)) }, onlyFeared...)
		assert.Contains(t, plan.those("replace"), name)
	}
	replaces("net-vpc Vpc", "Pulumi.yaml", "10.0.0.0/16", "10.9.0.0/16", "net-flow-logs-role Role")
	replaces("net-flow-logs FlowLog", "Pulumi.yaml", "flowLogs: reject", "flowLogs: all")
	replaces("web-ingress-ssh SecurityGroupIngressRule", "Pulumi.yaml", "203.0.113.0/24", `"2001:db8::/64"`)
	replaces("data-bucket BucketV2", "Pulumi.yaml", "replacements-before", "replacements-after")
	replaces("data-bucket BucketV2", "Pulumi.dev.yaml", rig.Region, "eu-west-1")
}
