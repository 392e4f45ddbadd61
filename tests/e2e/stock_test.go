package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// commandLine runs blueprint or stock pulumi, whose commands below have the same words.
type commandLine func(*rig.Project, ...string) rig.Result

func TestEitherToolTakesOverFromTheOther(t *testing.T) {
	t.Parallel()
	ours, stock := (*rig.Project).Blueprint, (*rig.Project).Pulumi
	for name, tools := range map[string][2]commandLine{"from blueprint": {ours, stock}, "from pulumi": {stock, ours}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			takeOver(t, tools[0], tools[1])
		})
	}
}

func takeOver(t *testing.T, first, second commandLine) {
	account := rig.NewAccount(t)
	project := rig.NewProject(t, account)
	run := func(tool commandLine, args ...string) rig.Result {
		t.Helper()
		return tool(project, append(args, "--stack", "dev")...).OK()
	}
	project.Write("Pulumi.yaml", testdata(t, "portable.yaml"))
	run(first, "stack", "init")
	for key, value := range map[string]string{"aws:region": rig.Region, "build": "14", "costCentre": "4200", "zones": "1"} {
		run(first, "config", "set", key, value)
	}
	run(first, "config", "set", "--secret", "note", rig.Secret)
	run(first, "up", "--yes")

	bucket := liveBucket{t, account.In("eu-west-1").S3, idsOf(project.State(), bucketType)["data-bucket"]}
	bucket.assertProtected()
	bucket.putObject()
	assert.Equal(t, map[string]string{"build": "14", "cost-centre": "cc-4200", "managed-by": "blueprint"}, bucket.tags())

	var ours, stock map[string]any
	project.Outputs(&ours, "--show-secrets")
	project.Pulumi("stack", "output", "--stack", "dev", "--json", "--show-secrets").OK().JSON(&stock)
	assert.Equal(t, stock, ours)
	assert.Equal(t, rig.Secret, ours["note"])

	assert.Empty(t, writesDuring(account, func() {
		run(second, "preview", "--diff", "--expect-no-changes")
		run(second, "up", "--yes", "--refresh")
		run(first, "preview", "--diff", "--expect-no-changes")

		project.Edit("  data:\n", "  records:\n")
		project.Edit("${data.bucketName}", "${records.bucketName}")
		project.Edit("${costCentre}\n    options:\n", "${costCentre}\n    options:\n      aliases: [{name: data}]\n")
		run(second, "up", "--yes")
		run(first, "preview", "--diff", "--expect-no-changes")
	}))
	assert.Equal(t, map[string]string{"records-bucket": bucket.name}, idsOf(project.State(), bucketType))
	bucket.assertObjectIsThere()

	bucket.deleteEveryVersion()
	run(second, "destroy", "--yes")
	assert.Empty(t, account.Inventory("eu-west-1"))
}

// Only a built program records the versions of its modules.
func TestVersionNamesThePulumiThatItIsTestedBeside(t *testing.T) {
	t.Parallel()
	project := rig.NewProject(t, rig.NewAccount(t))
	stock := strings.TrimPrefix(strings.TrimSpace(project.Start(rig.Tool("pulumi"), "version").Wait().OK().Stdout), "v")
	project.Blueprint("version").OK().Says("pulumi " + stock)
}
