package lsp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components"
)

func (e *editor) git(args ...string) {
	command := exec.CommandContext(e.t.Context(), "git", append([]string{"-C", e.root, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := command.CombinedOutput()
	require.NoError(e.t, err, string(output))
}

func (e *editor) commit() {
	e.git("init")
	e.git("add", ".")
	e.git("commit", "-m", "change")
}

// notice stands in for the wait until the next survey.
func (e *editor) notice() {
	require.NoError(e.t, e.DidChangeWatchedFiles(e.t.Context(), &protocol.DidChangeWatchedFilesParams{}))
}

const shop = `
-- shop/Pulumi.yaml --
name: shop
runtime: yaml
config:
  suffix: {type: string}
resources:
  orders:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: orders-${suffix}
      lifecycle:
        oldVersionDays: 30
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: vpc-0123456789abcdef0
      ingress:
        office: {port: 22, cidr: 10.1.0.0/16}
outputs:
  name: ${orders.bucketName}
-- shop/Pulumi.dev.yaml --
config: {aws:region: eu-west-1, suffix: dev}
-- shop/Pulumi.prod.yaml --
config:
  aws:region: eu-west-1
  suffix: prod
`

const reader = `
-- copies/Pulumi.yaml --
name: copies
runtime: yaml
resources:
  shop: {type: pulumi:pulumi:StackReference, properties: {name: organization/shop/prod}}
  copy:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: copy-${shop.outputs["name"]}
-- copies/Pulumi.prod.yaml --
config: {aws:region: eu-west-1}
`

func TestMarksAreOnTheLinesThatCauseThem(t *testing.T) {
	const project, prod = "shop/Pulumi.yaml", "shop/Pulumi.prod.yaml"
	const inUse = project + ":6:3 error name-in-use"
	orders := shop[strings.Index(shop, "  orders:"):strings.Index(shop, "  web:")]
	for name, c := range map[string]struct {
		others, file string
		edits, marks []string
	}{
		"an input":      {"", project, []string{"orders-$", "sales-$"}, []string{project + ":9:19 warning loses-data: .*replace.*stacks dev, prod.*--allow-destroy"}},
		"a stack's own": {"", prod, []string{"suffix: prod", "suffix: live"}, []string{prod + ":3:11 warning loses-data: .*stack prod"}},
		"the region":    {"", prod, []string{"eu-west-1", "eu-west-2"}, []string{prod + ":2:15 warning loses-data", project + ":6:3 error name-in-use"}},
		"a nested one":  {"", project, []string{"Days: 30", "Days: 3"}, []string{project + ":11:25 warning harms-data"}},
		"a removal":     {"", project, []string{orders, "", "${orders.bucketName}", "none"}, []string{project + ":5:1 warning loses-data: .*delete orders"}},
		"a rename":      {"", project, []string{"  orders:", "  sales:", "${orders.", "${sales."}, []string{inUse, inUse, project + ":6:3 warning loses-data: .*add {name: orders} to"}},
		"the project":   {"", project, []string{"name: shop", "name: store"}, []string{project + ":1:1 warning abandons-state", inUse, inUse}},
		"new access": {"", project, []string{"0/16}\n", "0/16}\n        all: {port: 443, cidr: 0.0.0.0/0}\n        lab: {port: 443, cidr: 10.9.0.0/16}\n"},
			[]string{project + ":18:32 warning new-access: .*public", project + ":19:32 notice new-access: .*10.9.0.0/16 can reach web"}},
		"another blueprint's loss": {reader, prod, []string{"suffix: prod", "suffix: live"}, []string{"copies/Pulumi.yaml:8:7 warning loses-data", prod + ":3:11"}},
		"an output that is read":   {reader, project, []string{"  name: ${", "  bucket: ${"}, []string{"copies/.* cannot-plan: .*exist\\. Check", "copies/.* unknown-stack-output", project + ":18:1 warning breaks-readers"}},
		"nothing lost":             {reader, project, []string{"Days: 30", "Days: 60"}, nil},
		"a mistake":                {"", project, []string{"orders-$", "sales-$", "22", "x"}, []string{project + ":17:"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := newFolder(t, shop+c.others)
			e.commit()
			e.start(components.Catalog(), ".").set(c.file, strings.NewReplacer(c.edits...).Replace(e.text(c.file)))
			e.save(c.file)
			e.expect(c.marks...)
		})
	}
}

func TestNewAccessIsMarkedOnItsGrant(t *testing.T) {
	e := newFolder(t, "")
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
		e.write(name, readText("../../blueprints/shop/"+name))
	}
	e.commit()
	e.start(components.Catalog()).set("Pulumi.yaml", strings.Replace(e.text("Pulumi.yaml"), "outputs:", "        files: ${uploads.grants.read}\noutputs:", 1))
	e.save("Pulumi.yaml")
	before, _, _ := strings.Cut(e.text("Pulumi.yaml"), "files:")
	line := strings.Count(before, "\n") + 1
	require.NotEmpty(t, e.shown())
	for _, mark := range e.shown() {
		require.Regexp(t, fmt.Sprintf("^Pulumi.yaml:%d:16 notice new-access: .*worker.* uploads", line), mark)
	}
}

func TestMarksFollowEditsAndCommits(t *testing.T) {
	const project = "shop/Pulumi.yaml"
	e := newFolder(t, shop)
	e.git("init")
	e.start(components.Catalog(), ".").open(project)
	e.expect() // there is no commit
	e.commit()
	e.replace(project, "orders-$", "sales-$")
	e.expect() // nor has it been saved
	e.save(project)
	e.expect(project + ":9:19 warning loses-data")

	e.set(project, "# 😀\r\n"+strings.ReplaceAll(e.text(project), "\n", "\r\n")+"# below\r\n")
	e.expect(project + ":10:19 warning loses-data")
	e.replace(project, "sales-$", "sale-$")
	e.expect()
	e.replace(project, "sale-$", "sales-$")
	e.expect(project + ":10:19 warning loses-data")
	e.close(project)
	e.expect()
	e.open(project)
	e.expect(project + ":9:19 warning loses-data")

	e.commit()
	e.notice()
	e.expect()
	require.NoError(t, os.Remove(filepath.Join(e.root, "shop/Pulumi.dev.yaml")))
	e.notice()
	e.expect(project + ":1:1 warning loses-data: .*restore Pulumi.dev.yaml")
	e.git("checkout", ".")
	e.git("mv", "shop", "moved")
	e.close(project)
	e.open("moved/Pulumi.yaml")
	e.expect()
	e.close("moved/Pulumi.yaml")
	e.git("mv", "moved", "shop")
	e.set("new/Pulumi.yaml", strings.NewReplacer("name: shop", "name: new", "sales-", "new-").Replace(e.text(project)))
	e.expect()
	e.save("new/Pulumi.yaml")
	e.expect("new/Pulumi.yaml:12:3 .* 0.0.0.0/0", "new/Pulumi.yaml:12:3 .* ::/0", "new/Pulumi.yaml:17:34 notice new-access")
}

func TestMarksNameWhatIsNotKnown(t *testing.T) {
	e := newFolder(t, "")
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
		e.write(name, readText("../../blueprints/shop/"+name))
	}
	e.commit()
	e.start(components.Catalog()).replace("Pulumi.yaml", "outputs:", `        files: ${other.outputs.grant}
  other: {type: pulumi:pulumi:StackReference, properties: {name: organization/other/prod}}
outputs:`)
	e.save("Pulumi.yaml")
	e.expect("Pulumi.yaml:.* new-access: .* can use <organization/other/prod output grant>\nIn: stack dev$")
}

func TestAFailureOfGitIsShown(t *testing.T) {
	const project = "shop/Pulumi.yaml"
	for name, fail := range map[string]func(*testing.T, *editor){
		"it is not installed":       func(t *testing.T, _ *editor) { t.Setenv("PATH", t.TempDir()) },
		"it refuses the repository": func(_ *testing.T, e *editor) { e.write(".git/config", "[") },
	} {
		t.Run(name, func(t *testing.T) {
			e := newFolder(t, shop)
			e.commit()
			fail(t, e)
			e.start(components.Catalog(), ".").open(project)
			e.expect(project + ":1:1 notice .*not compared with HEAD: .*git")
		})
	}
}

// As git stash and git stash pop do, or a formatter that empties the file before it writes.
func TestAChangeThatIsUndoneDuringAComparisonDoesNotOutliveIt(t *testing.T) {
	const project = "shop/Pulumi.yaml"
	e := newFolder(t, shop)
	e.commit()
	committed := e.text(project)
	e.start(components.Catalog(), ".").replace(project, "orders-$", "sales-$")
	e.save(project)
	e.settle()
	surveyed, _ := e.server.outcomes.get()

	interrupted, again := surveyed.openGroups()[0], surveyed.openGroups()[0]
	e.write(project, committed)
	require.NoError(t, os.Chtimes(filepath.Join(e.root, project), time.Time{}, time.Unix(1, 0))) // the clock may not have ticked
	e.server.mark(t.Context(), interrupted)
	require.Empty(t, interrupted.Marks)
	require.False(t, again.same(interrupted))

	e.save(project)
	e.expect(project + ":9:19 warning loses-data")
	first, _ := e.server.comparisons.get()
	e.save(project)
	e.settle()
	second, _ := e.server.comparisons.get()
	require.Same(t, first.groups[0], second.groups[0], "saving the same text needs no new plan")
}

func TestMarksSayWhatPlanDoes(t *testing.T) {
	e := newFolder(t, "")
	for _, name := range []string{"Pulumi.yaml", "Pulumi.dev.yaml"} {
		e.write(name, readText("../../blueprints/shop/"+name))
	}
	e.commit()
	e.start(components.Catalog()).replace("Pulumi.yaml", "8080", "9090")
	e.save("Pulumi.yaml")
	require.Regexp(t, "notice new-access: .* can reach api: tcp 9090", strings.Join(e.shown(), "\n"))

	e.replace("Pulumi.yaml", "10.0.0.0/16", "10.1.0.0/16")
	e.save("Pulumi.yaml")
	shown := strings.Join(e.shown(), "\n")
	for _, subnet := range []string{"private-a", "private-b", "public-a", "public-b"} {
		require.Contains(t, shown, "--allow-destroy net-"+subnet)
	}
}
