package lsp

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/resource"
)

func (e *editor) rename(name, marked, to string) error {
	at := e.at(name, marked)
	if _, err := e.PrepareRename(e.t.Context(), &protocol.PrepareRenameParams{TextDocumentPositionParams: at}); err != nil {
		return err
	}
	edit, err := e.Rename(e.t.Context(), &protocol.RenameParams{TextDocumentPositionParams: at, NewName: to})
	if err == nil {
		e.apply(edit)
	}
	return err
}

// requireNothingLost plans the buffers of a folder against its files.
func (e *editor) requireNothingLost(folder string) {
	before, err := load.Dir(filepath.Join(e.root, folder))
	require.NoError(e.t, err)
	e.settle()
	after, err := e.server.view().load(before.Dir)
	require.NoError(e.t, err)
	planned, err := plan.Compare(e.t.Context(), e.server.Catalog, before, after)
	require.NoError(e.t, err)
	require.False(e.t, planned.Failed(), planned.Findings)
	require.NotEmpty(e.t, planned.Stacks)
	for _, stack := range planned.Stacks {
		require.Equal(e.t, plan.Changed, stack.Status)
		for _, change := range stack.Changes {
			assert.Equal(e.t, resource.Update, change.Op, change.URN)
		}
	}
}

// Each resource is renamed in turn, and the result is also planned against the blueprint as it first was.
func TestRenamingEveryResourceOfTheExamplesLosesNothing(t *testing.T) {
	folders, err := filepath.Glob("../../blueprints/*")
	require.NoError(t, err)
	examples := map[string][2]string{}
	for _, folder := range folders {
		b, err := load.Dir(folder)
		require.NoError(t, err)
		examples[b.Name()] = [2]string{string(b.Project.Text), string(b.Stack("dev").Text)}
	}
	for _, entry := range components.Catalog().Entries() {
		resources := strings.ReplaceAll("\n"+entry.Example, "\n", "\n  ")
		examples[entry.Name()] = [2]string{"name: example\nruntime: yaml\nresources:" + resources, "config: {aws:region: eu-west-1}"}
	}
	for name, files := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := newEditor(t, "")
			e.write(load.ProjectFile, files[0])
			e.write("Pulumi.dev.yaml", files[1])
			for key := range load.Pairs(load.Get(load.Parse("", []byte(files[0])).Root, "resources")) {
				_, resources, _ := strings.Cut(e.text(load.ProjectFile), "\nresources:")
				before, _, _ := strings.Cut(resources, "\n  "+key.Value+":")
				require.NoError(t, e.rename(load.ProjectFile, "\nresources:"+before+"\n  ‸"+key.Value+":", "my-"+key.Value))
			}
			e.requireNothingLost(".")
		})
	}
}

func TestRenameEdits(t *testing.T) {
	const head = "name: app\nruntime: yaml\n"
	// «a|b» is a before the rename and b after it. The new name is next.
	for name, text := range map[string]string{
		"every form of reference, with comments and quotes": `variables:
  a: "🚀\t${«files|next».bucketName} $${files} \
    $$${«files|next»[\"arn\"]}"
  b: 'it''s ${«files|next».bucketName}'
  c: &anchor >- # ${files}
    one
    ${«files|next».bucketName}
  d: ${["«files|next»"].bucketName}
  files2: {"${«files|next».bucketName}": files}
resources:
  "«fi‸les|next»": # files
    type: B«|
    options:
      aliases:
        - name: files»

  # The child.
  files-copy: {type: B, options: {parent: "${«files|next»}", dependsOn: ["${«files|next»}"]}}
`,
		"flow style":           "resources:\n  «a‸|next»: {type: B«|, options: {aliases: [{name: a}]}»}\n",
		"a name of its own":    "resources:\n  «a‸|next»: {type: B, name: kept}\noutputs: {o: \"${«a|next».bucketName}\"}\n",
		"that name":            "resources:\n  a: {type: B, name: «b‸|next»«|, options: {aliases: [{name: b}]}»}\noutputs: {o: \"${a.bucketName}\"}\n",
		"an empty list":        "resources:\n  «a‸|next»: {type: B, options: {aliases: [«|{name: a}»]}}\n",
		"earlier aliases":      "resources:\n  «a‸|next»:\n    type: B\n    options:\n      aliases:\n      # first\n      - name: z # why\n      - noParent: true«|\n        name: a\n      - name: a»\n      # last\n      protect: true\n",
		"back":                 "resources:\n  «a‸|next»: {type: B, options: {aliases: [{name: z}, {name: «next|a»}]}}\n",
		"a provider":           "resources:\n  «p|next»: {type: pulumi:providers:aws, properties: {region: us-east-1}, options: {version: 6.83.4«|, aliases: [{name: p}]»}}\n  a: {type: B, options: {providers: [\"${«p‸|next»}\"]}}\n",
		"a random value":       "resources:\n  «r‸|next»: {type: secopslog:index:Random, properties: {length: 8}«|, options: {aliases: [{name: r}]}»}\n",
		"a stack named by key": "resources:\n  «prod‸|next»:\n    type: pulumi:pulumi:StackReference«|\n    name: prod\n    properties:\n      name: prod»\n  a: {type: B, properties: {bucketName: \"${«prod|next».outputs.x}\"}}\n",
		"a variable":           "variables: {«v|next»: 1, w: \"${«‸v|next»}${«v|next»}\"}\n",
		"an output":            "outputs: {«o‸|next»: 1}\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := "\ufeff" + strings.NewReplacer("type: B", "type: secopslog:index:SecureBucket", "\n", "\r\n").Replace(head+text)
			either := regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)
			before := either.ReplaceAllString(text, "$1")
			e := newEditor(t, "-- Pulumi.dev.yaml --\nconfig: {aws:region: eu-west-1}\n")
			e.write(load.ProjectFile, strings.Replace(before, "‸", "", 1))
			require.NoError(t, e.rename(load.ProjectFile, before, "next"))
			assert.Equal(t, either.ReplaceAllString(text, "$2"), e.text(load.ProjectFile))
		})
	}
}

func TestRenameAcrossFiles(t *testing.T) {
	e := newEditor(t, twoBlueprints+"outputs: {o: \"${image} ${app:image} ${key}\"}\n")
	require.NoError(t, e.rename("app/Pulumi.prod.yaml", "ima‸ge", "release"))
	require.NoError(t, e.rename(appFile, "${k‸ey}", "seal"))
	assert.Contains(t, e.text(appFile), "${release} ${app:release} ${seal}")
	assert.Equal(t, "config:\n  aws:region: eu-west-1\n  app:release: shop:1\n  app:seal: {secure: \"v1:CIPHERTEXT\"}\n", e.text("app/Pulumi.dev.yaml"))
	assert.Contains(t, e.text("app/Pulumi.prod.yaml"), "\n  release: shop:2\n")

	waivers := func(names ...string) (text string) {
		for _, name := range names {
			text += "  - {rule: required-tags, resource: " + name + ", reason: x, expires: 2999-01-01}\n"
		}
		return "waivers:\n" + text
	}
	e.set(".blueprint.yaml", waivers("app/kms", "kms", "app/prod/kms-key", "base/kms", "kmsx"))
	require.NoError(t, e.rename(".blueprint.yaml", "app/k‸ms", "net"))
	assert.Equal(t, waivers("app/net", "app/net", "app/prod/net-key", "base/kms", "kmsx"), e.text(".blueprint.yaml"))
	e.set(".blueprint.yaml", waivers("net"))
	assert.ErrorContains(t, e.rename(appFile, "  n‸et:", "x"), `also applies to the blueprint "base"`)
}

func TestRenamesInARowLoseNothing(t *testing.T) {
	e := newEditor(t, `-- Pulumi.yaml --
name: app
runtime: yaml
resources:
  a: {type: secopslog:index:SecureBucket}
  a-logs: {type: secopslog:index:SecureBucket, options: {parent: "${a}"}}
  z: {type: secopslog:index:SecureBucket}
`)
	rename := func(from, to string) error { return e.rename(load.ProjectFile, "  ‸"+from+":", to) }
	require.NoError(t, rename("a", "b"))
	assert.ErrorContains(t, rename("z", "a"), `"b" has that name in the state or as an alias`, "a swap")
	require.NoError(t, rename("b", "c"))
	require.NoError(t, rename("a-logs", "c-logs"))
	e.requireNothingLost(".")

	e.save(load.ProjectFile)
	require.NoError(t, rename("c", "a"))
	e.requireNothingLost(".")
}

func TestRenameConsidersWhatMayBeDeployed(t *testing.T) {
	const old = "  b: {type: secopslog:index:SecureBucket, options: {aliases: [{name: older}]}}\n"
	e := newFolder(t, `-- Pulumi.yaml --
name: app
runtime: yaml
config: {days: {default: 1}}
resources:
  a: {type: secopslog:index:SecureBucket}
`+old+"-- Pulumi.dev.yaml --\nconfig: {days: 2}\n")
	e.commit()
	e.start(components.Catalog(), ".")
	rename := func(from, to string) error { return e.rename(load.ProjectFile, "‸"+from+": {", to) }

	e.replace(load.ProjectFile, old, "")
	e.save(load.ProjectFile)
	assert.ErrorContains(t, rename("a", "b"), "the last commit has another resource")
	assert.ErrorContains(t, rename("a", "older"), "the last commit has another resource")
	e.write(load.ProjectFile, e.text(load.ProjectFile)+"  c: {type: secopslog:index:SecureBucket}\n")
	assert.ErrorContains(t, rename("a", "c"), "the saved file has another resource")
	e.save(load.ProjectFile)
	e.commit()
	require.NoError(t, rename("a", "b"), "the advice works")
	require.NoError(t, rename("b", "a"))

	e.write("Pulumi.mine.yaml", "config: {days: 3}\n")
	assert.ErrorContains(t, rename("days", "keep"), "Pulumi.mine.yaml is not in git")
	e.commit()
	e.git("rm", "Pulumi.dev.yaml")
	assert.ErrorContains(t, rename("days", "keep"), "Pulumi.dev.yaml is missing")
	e.git("rm", "Pulumi.mine.yaml")
	e.commit()
	assert.ErrorContains(t, rename("days", "keep"), "no stack config file")
	e.git("checkout", "HEAD~", ".")
	e.commit()
	assert.NoError(t, rename("days", "keep"))
}

func TestRenameRefusals(t *testing.T) {
	type outputs struct {
		pulumi.ResourceState
		kit.Stamp
	}
	named := kit.NewComponent(kit.Definition{Token: "acme:index:Named", Summary: "Names its bucket.", Version: "1.0.0", Components: []*kit.Entry{securebucket.Entry}},
		func(b *kit.Builder, _ struct{}, _ *outputs) error {
			kit.Nested(b, "data", securebucket.New, securebucket.Args{BucketName: pulumi.String("acme-" + b.Name)})
			return nil
		})
	e := newFolder(t, twoBlueprints+`  team: {type: acme:index:Named}
  self: {type: secopslog:index:SecureBucket, properties: {bucketName: {fn::pulumiResourceName: "${east}"}}}
-- .git/keep --
`).start(components.Catalog().With(named.Entry), ".")
	for _, c := range [][4]string{
		{appFile, "‸kms:", "db", "already has that name"},
		{appFile, "‸tags:", "image", "already has that name"},
		{appFile, "‸kms:", "pulumi", "reserved"},
		{appFile, "‸kms:", "a.b", "use only letters"},
		{appFile, "‸kms:", "", "empty"},
		{appFile, "‸kms:", "null", "as a string"},
		{appFile, "‸db:", strings.Repeat("x", 300), "add name: \"db\""},
		{appFile, "‸team: {type", "crew", `the stack dev would replace the BucketV2 "crew-data-bucket"`},
		{appFile, "‸east:", "west", `would replace the BucketV2 "self-bucket"`},
		{appFile, "‸engine", "x", "only a resource"},
		{"app/Pulumi.dev.yaml", "aws:‸region", "x", "not one of this project's own"},
		{"base/Pulumi.yaml", "‸network:", "x", `the blueprint "app" reads it`},
		{"base/Pulumi.yaml", "‸range:", "id", "another output"},
	} {
		assert.ErrorContains(t, e.rename(c[0], c[1], c[2]), c[3], c[1])
	}
	e.replace("base/Pulumi.yaml", "${net.vpcId}", `{fn::pulumiResourceName: "${net}"}`)
	e.replace(appFile, "variables:", "variables:\n  id: ${base.outputs.id}")
	assert.ErrorContains(t, e.rename("base/Pulumi.yaml", "‸net:", "vpc"), `the output "id" would change`)
	e.replace(appFile, "\n  id: ${base.outputs.id}", "")
	assert.NoError(t, e.rename("base/Pulumi.yaml", "‸net:", "vpc"), "an output that nothing reads may change")

	e.replace(appFile, "acme:index:Named", `acme:index:Named, name: "team"`)
	assert.NoError(t, e.rename(appFile, "‸team: {type", "crew"), "the advice works")

	e.replace(appFile, "postgres", "oracle")
	assert.ErrorContains(t, e.rename(appFile, "‸kms:", "x"), "fix this one first: Pulumi.yaml:17")
	e.set("app/Pulumi.prod.yaml", "config: {image")
	assert.ErrorContains(t, e.rename(appFile, "‸image:", "x"), "fix the YAML at Pulumi.prod.yaml")
}
