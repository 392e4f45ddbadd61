package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/workstation/workstationtest"
	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const workstationBlueprint = `name: desks
runtime: yaml
resources:
  desk:
    type: secopslog:index:Workstation
    properties: {employeeName: Sam, department: research}
outputs:
  address: ${desk.ipAddress}
`

// workstationTool is one of the two command lines, with its way of consenting to the loss of a resource.
type workstationTool struct {
	run     func(args ...string) rig.Result
	consent func(name string) []string
}

func (w workstationTool) up(more ...string) rig.Result {
	return w.run(append([]string{"up", "--yes"}, more...)...)
}

// workstationUnderBothTools gives a test a new stack under each tool.
func workstationUnderBothTools(t *testing.T, blueprint string, test func(*testing.T, *rig.Account, *rig.Project, workstationTool)) {
	for _, name := range []string{"blueprint", "pulumi"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			account := rig.NewAccount(t)
			project := rig.NewStack(t, account, blueprint)
			project.Env["PULUMI_STACK"] = "dev"
			tool := workstationTool{project.Pulumi, func(string) []string { return nil }}
			if name == "blueprint" {
				tool = workstationTool{project.Blueprint, func(name string) []string { return []string{"--allow-destroy", name} }}
			}
			test(t, account, project, tool)
		})
	}
}

// workstationAPI starts an API, and gives its address and token to the project's environment.
func workstationAPI(t *testing.T, project *rig.Project) *workstationtest.Server {
	api := workstationtest.NewServer(t)
	api.RequireToken(rig.Secret)
	project.Env["SECOPSLOG_WORKSTATION_API_URL"], project.Env["SECOPSLOG_WORKSTATION_API_TOKEN"] = api.URL, rig.Secret
	return api
}

func workstationSettledUnderBoth(project *rig.Project) {
	project.Blueprint("preview", "--expect-no-changes").OK()
	project.Pulumi("preview", "--expect-no-changes", "--stack", "dev").OK()
}

func TestWorkstationLifeCycle(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, workstationBlueprint, func(t *testing.T, _ *rig.Account, project *rig.Project, tool workstationTool) {
		tool.run("preview").Fails().Says("secopslog:workstationApiUrl")
		api := workstationtest.NewServer(t)
		api.RequireToken(rig.Secret + "-first")
		tool.run("config", "set", "secopslog:workstationApiUrl", api.URL).OK()
		tool.run("config", "set", "secopslog:workstationApiToken", rig.Secret+"-first", "--secret").OK()
		api.NextID("eu/1")
		tool.up().OK()
		workstationSettledUnderBoth(project)
		assert.Equal(t, []string{"POST /workstations"}, api.TakeRequests(), "no preview makes a call")

		api.RequireToken(rig.Secret + "-second")
		tool.run("config", "set", "secopslog:workstationApiToken", rig.Secret+"-second", "--secret").OK()
		project.Edit("Sam", "Alex")
		tool.up().OK()
		assert.Equal(t, []string{"PATCH /workstations/eu%2F1"}, api.TakeRequests(), "a new name and token replace nothing")

		desk := workstationtest.Workstation{ID: "eu/1", Name: "Alex", Department: "research", Address: "10.20.0.1"}
		api.Put(workstationtest.Workstation{ID: desk.ID, Name: "Kim", Department: desk.Department, Address: desk.Address})
		tool.run("refresh", "--yes").OK()
		tool.up().OK()
		assert.Equal(t, []workstationtest.Workstation{desk}, api.Workstations(), "drift is undone")

		project.Edit("research", "sales")
		project.Blueprint("up", "--yes").Exits(1).Says("its files and its address", "--allow-destroy desk")
		tool.up(tool.consent("desk")...).OK()
		assert.Equal(t, []workstationtest.Workstation{{ID: "ws-2", Name: "Alex", Department: "sales", Address: "10.20.0.2"}}, api.Workstations())

		api.Remove("ws-2")
		tool.run(append([]string{"refresh", "--yes"}, tool.consent("desk")...)...).OK()
		assert.Empty(t, idsOf(project.State(), "secopslog:index:Workstation"))
		tool.up().OK()
		require.Len(t, api.Workstations(), 1, "a deleted workstation is made again")

		api.Remove("ws-3")
		tool.run("destroy", "--yes", "--stack", "dev").OK()
		assert.Empty(t, project.State().Resources)
	})
}

func TestWorkstationImport(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, workstationBlueprint, func(t *testing.T, _ *rig.Account, project *rig.Project, tool workstationTool) {
		api := workstationAPI(t, project)
		desk := workstationtest.Workstation{ID: json.Number("42"), Name: "Sam", Department: "research", Address: "10.9.9.9"}
		api.Put(desk)
		project.Edit("research}\n", "research}\n    options: {import: \"41\"}\n")
		tool.up().Fails().Says(`no workstation with the id "41"`)

		project.Edit(`"41"`, `"42"`)
		tool.up().OK()
		workstationSettledUnderBoth(project)
		var outputs struct{ Address string }
		project.Outputs(&outputs)
		assert.Equal(t, desk.Address, outputs.Address)
		assert.Equal(t, []workstationtest.Workstation{desk}, api.Workstations())
	})
}

func TestWorkstationWithoutAnAddressIsNotMadeTwice(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, workstationBlueprint, func(t *testing.T, _ *rig.Account, project *rig.Project, tool workstationTool) {
		api := workstationAPI(t, project)
		api.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			api.Put(workstationtest.Workstation{ID: "slow", Name: "Sam", Department: "research", Address: "10.9.9.9"})
			_, _ = io.WriteString(w, `{"id": "slow"}`)
		})
		tool.up().Fails().Says("no IP address")
		tool.up().OK().Says("10.9.9.9")
		assert.Len(t, api.Workstations(), 1)
	})
}

// workstationHang leaves the next request unanswered. The channel is closed when it has arrived.
func workstationHang(api *workstationtest.Server) <-chan struct{} {
	arrived := make(chan struct{})
	api.Inject(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		close(arrived)
		<-r.Context().Done()
	})
	return arrived
}

func TestWorkstationKeepsCustomTimeouts(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, workstationBlueprint, func(t *testing.T, _ *rig.Account, project *rig.Project, tool workstationTool) {
		workstationHang(workstationAPI(t, project))
		project.Edit("research}\n", "research}\n    options: {customTimeouts: {create: 3s}}\n")
		tool.up().Fails().Says("deadline exceeded", "does not create a second one")
	})
}

// Our own command lets a step finish after one interrupt; stock Pulumi cancels it.
func TestWorkstationIsCancelledByStockPulumi(t *testing.T) {
	t.Parallel()
	project := rig.NewStack(t, rig.NewAccount(t), workstationBlueprint)
	arrived, ended := workstationHang(workstationAPI(t, project)), make(chan struct{})
	up := project.Start(rig.Tool("pulumi"), "up", "--yes", "--stack", "dev")
	go func() { up.AwaitExit(); close(ended) }()
	select {
	case <-arrived:
		up.Signal(syscall.SIGINT)
	case <-ended:
	}
	up.Wait().Fails().Says("context canceled", "does not create a second one")
}

func TestWorkstationSurvivesAProviderUpgrade(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, workstationBlueprint, func(t *testing.T, _ *rig.Account, project *rig.Project, tool workstationTool) {
		api := workstationAPI(t, project)
		project.Edit("research}\n", "research}\n    options: {version: 0.0.1}\n")
		project.Pulumi("up", "--yes").OK() // Pulumi runs the plugin on PATH for any version.
		project.Edit("    options: {version: 0.0.1}\n", "")
		tool.up().OK()
		assert.Equal(t, []string{"POST /workstations"}, api.TakeRequests())
	})
}

func TestWorkstationExampleFollowsANewAddress(t *testing.T) {
	t.Parallel()
	example := string(rig.Must(os.ReadFile(rig.Repo("blueprints", "workstation", "Pulumi.yaml")))(t))
	workstationUnderBothTools(t, example, func(t *testing.T, account *rig.Account, project *rig.Project, tool workstationTool) {
		api := workstationAPI(t, project)
		tool.run("config", "set", "employee", "Sam").OK()
		tool.run("config", "set", "department", "research").OK()
		project.Blueprint("up", "--sandbox", "--yes").OK()
		assert.Empty(t, api.TakeRequests(), "the sandbox makes no call")

		tool.up().OK()
		first := workstationIngress(t, account, project)
		assert.Equal(t, "10.20.0.1/32", *first.CidrIpv4)

		tool.run("config", "set", "department", "sales").OK()
		tool.up(tool.consent("desk")...).OK()
		second := workstationIngress(t, account, project)
		assert.Equal(t, "10.20.0.2/32", *second.CidrIpv4)
		assert.Equal(t, *first.SecurityGroupRuleId, *second.SecurityGroupRuleId)
		workstationSettledUnderBoth(project)

		assertDestroyLeavesNothing(t, account, project)
		assert.Empty(t, api.Workstations())
	})
}

func workstationIngress(t *testing.T, account *rig.Account, project *rig.Project) ec2types.SecurityGroupRule {
	t.Helper()
	var outputs struct{ SecurityGroupID string }
	project.Outputs(&outputs)
	var ingress []ec2types.SecurityGroupRule
	for _, rule := range rig.Must(account.EC2.DescribeSecurityGroupRules(t.Context(), &ec2.DescribeSecurityGroupRulesInput{
		Filters: []ec2types.Filter{{Name: new("group-id"), Values: []string{outputs.SecurityGroupID}}},
	}))(t).SecurityGroupRules {
		if !*rule.IsEgress {
			ingress = append(ingress, rule)
		}
	}
	require.Len(t, ingress, 1)
	return ingress[0]
}

const randomBlueprint = `name: draws
runtime: yaml
resources:
  password:
    type: secopslog:index:Random
    properties:
      length: 32
      keepers: {epoch: one}
  suffix:
    type: secopslog:index:Random
    properties: {length: 12, alphabet: lowercase, secret: false}
  uploads:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: uploads-${suffix.result}
outputs:
  password: ${password.result}
  bucket: ${uploads.bucketName}
`

func TestRandomIsKeptUntilAnInputChanges(t *testing.T) {
	t.Parallel()
	workstationUnderBothTools(t, randomBlueprint, func(t *testing.T, account *rig.Account, project *rig.Project, tool workstationTool) {
		var first, second struct{ Password, Bucket string }
		said := tool.up().OK().Output()
		project.Outputs(&first, "--show-secrets")
		assert.Regexp(t, `^[0-9a-zA-Z]{32}$`, first.Password)
		assert.Regexp(t, `^uploads-[0-9a-z]{12}$`, first.Bucket)
		rig.Must(account.S3.HeadBucket(t.Context(), &s3.HeadBucketInput{Bucket: &first.Bucket}))(t)

		said += tool.run("refresh", "--yes").OK().Output()
		workstationSettledUnderBoth(project)
		assert.NotContains(t, said+project.Blueprint("stack", "export").OK().Stdout, first.Password)

		project.Edit("epoch: one", "epoch: two")
		project.Blueprint("up", "--yes").Exits(1).Says("its secret value", "--allow-destroy password")
		tool.up(tool.consent("password")...).OK()
		project.Outputs(&second, "--show-secrets")
		assert.NotEqual(t, first.Password, second.Password)
		assert.Equal(t, first.Bucket, second.Bucket)
	})
}
