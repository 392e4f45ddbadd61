package e2e

import (
	"os"
	"path/filepath"
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/tests/e2e/rig"
)

const teamBlueprint = `name: app
runtime: yaml
resources:
  ohio: {type: "pulumi:providers:aws", properties: {region: us-east-2}, options: {version: 6.83.4}}
  alerts:
    type: acme:index:Topic
    properties: {topicName: first, displayName: Alerts, tags: {data: public}}
    options: {providers: ["${ohio}"]}
outputs:
  topic: ${alerts.arn}
`

// inheritingVpc gets its provider from a component that another plugin serves. The Role uses that component's grant.
const inheritingVpc = `  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, azCount: 1, flowLogs: "off"}
    options: {parent: "${alerts}"}
  publisher:
    type: secopslog:index:Role
    properties: {service: lambda, uses: {alerts: "${alerts.grants.publish}"}}
outputs:
  role: ${publisher.arn}
  zone: ${net.availabilityZones[0]}
`

const teamProgram = `import * as acme from "./sdk";

export const arn = new acme.Topic("alerts", { displayName: "Alerts" }).arn;
`

func TestATeamsCatalogUnderStockPulumi(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	project, module := rig.NewStack(t, account, "name: app\nruntime: yaml\n"), filepath.Join(t.TempDir(), "acme")
	project.Blueprint("new", module, "--catalog").OK()
	sdkBuild(t, module, "go", "build", "-ldflags=-w", "-o", "bin/", "./cmd/...")
	binary := func(name string) string { return filepath.Join(module, "bin", name) }
	theirs := func(args ...string) rig.Result { return project.Start(binary("blueprint"), args...).Wait() }
	stock := func(args ...string) rig.Result {
		return project.Pulumi(append(args, "--stack", "dev", "--policy-pack", binary("pulumi-analyzer-acme"))...)
	}
	project.Pulumi("plugin", "install", "resource", "acme", "0.1.0", "--file", binary("pulumi-resource-acme")).OK()

	project.Write("Pulumi.yaml", teamBlueprint)
	stock("up", "--yes").OK()
	var outputs struct{ Topic, Zone, Role string }
	theirs("output", "--format", "json").OK().JSON(&outputs)
	assert.Regexp(t, `^arn:aws:sns:us-east-2:\d+:first$`, outputs.Topic)
	theirs("preview", "--refresh", "--expect-no-changes").OK()

	project.Edit("public", "confidential")
	stock("preview").Fails().Says("confidential-topic")
	project.Edit("confidential", "public")
	project.Edit("first", "second")
	theirs("up", "--yes").Exits(1).Says("its subscriptions")
	theirs("up", "--yes", "--allow-destroy", "alerts").OK()
	stock("preview", "--expect-no-changes").OK()

	project.Edit("outputs:\n", inheritingVpc)
	stock("preview").Fails().Says("is not a grant type in this catalog")
	project.Env["PATH"] = rig.Tool("") + ":" + os.Getenv("PATH")
	project.Pulumi("plugin", "install", "resource", kit.PackageName, kit.Version, "--file", binary("pulumi-resource-acme")).OK()
	stock("up", "--yes").OK()
	theirs("preview", "--expect-no-changes").OK()
	theirs("output", "--format", "json").OK().JSON(&outputs)
	assert.Equal(t, "us-east-2a", outputs.Zone, "an inherited provider answers the invokes")
	account.Allows(account.Role(outputs.Role), "sns:Publish", rig.Resource{ARN: outputs.Topic})
	account.Denies(account.Role(outputs.Role), "sns:Subscribe", rig.Resource{ARN: outputs.Topic})
	project.Pulumi("destroy", "--yes", "--stack", "dev").OK()

	var spec schema.PackageSpec
	project.Pulumi("package", "get-schema", binary("pulumi-resource-acme")).OK().JSON(&spec)
	assert.Len(t, spec.Resources, 1)
	pkg, diagnostics, err := schema.BindSpec(spec, schema.NewNullLoader(), schema.ValidationOptions{})
	require.NoError(t, err)
	require.Empty(t, diagnostics)
	pkg.SupportPack = true
	assert.Contains(t, rig.Must(gogen.GeneratePackage("test", pkg, nil))(t), "acme/topic.go")
	dir := sdkWorkspace(t, "typescript", rig.Must(nodejs.GeneratePackage("test", pkg, nil, nil, true, nil))(t))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.ts"), []byte(teamProgram), 0o600))
	require.NoError(t, os.Symlink(rig.Tool("../node/node_modules"), filepath.Join(dir, "node_modules")))
	sdkBuild(t, dir, rig.Tool("../node/runtime/bin/node"), "node_modules/typescript/bin/tsc")
}
