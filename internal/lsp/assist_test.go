package lsp

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
)

const appFile = "app/Pulumi.yaml"

// appHead is the start of a blueprint. What is added to it is in resources, unless it starts a section.
const appHead = `name: app
runtime: yaml
config:
  image: {type: string, description: "The *image*, <b>in</b> ` + "```" + ` [x](http://y)"}
  debug: {type: boolean, default: false}
  key: {type: string, secret: true}
variables:
  tags: {team: "🚀 ${pulumi.stack}"}
resources:
  base:
    type: pulumi:pulumi:StackReference
    properties: {name: "organization/base/${pulumi.stack}"}
  east: {type: pulumi:providers:aws, properties: {region: us-east-1}, options: {version: 6.83.4}}
  kms: {type: secopslog:index:EncryptionKey}
  db:
    type: secopslog:index:Database
    properties: {network: '${base.outputs["network"]}', engine: postgres, version: "17"}
`

const twoBlueprints = `
-- base/Pulumi.yaml --
name: base
runtime: yaml
resources:
  net: {type: secopslog:index:Vpc, properties: {cidrBlock: 10.0.0.0/16, enableNat: true}}
outputs:
  range: ${net.cidrBlock}
  network: ${net.network}
  id: ${net.vpcId}
-- base/Pulumi.dev.yaml --
config: {aws:region: eu-west-1}
-- base/Pulumi.prod.yaml --
config: {aws:region: eu-west-1}
-- app/Pulumi.dev.yaml --
config:
  aws:region: eu-west-1
  app:image: shop:1
  app:key: {secure: "v1:CIPHERTEXT"}
-- app/Pulumi.prod.yaml --
config:
  aws:region: eu-west-1
  image: shop:2
  app:key: {secure: "v1:CIPHERTEXT"}
-- .blueprint.yaml --
waivers:
  - {rule: required-tags, resource: app/kms, reason: x, expires: 2999-01-01}
-- ` + appFile + ` --
` + appHead

// at puts the cursor at the ‸ in the first match of a text in a file.
func (e *editor) at(name, marked string) protocol.TextDocumentPositionParams {
	plain := strings.Replace(marked, "‸", "", 1)
	require.Contains(e.t, e.text(name), plain)
	return e.cursor(name, strings.Replace(e.text(name), plain, marked, 1))
}

func (e *editor) completions(at protocol.TextDocumentPositionParams) (labels []string, items []protocol.CompletionItem) {
	result, err := e.Completion(e.t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})
	require.NoError(e.t, err)
	items = result.(*protocol.CompletionList).Items
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels, items
}

func TestCompletion(t *testing.T) {
	const service, bucket = "  api:\n    type: secopslog:index:Service\n", "  b:\n    type: secopslog:index:SecureBucket\n"
	e := newEditor(t, twoBlueprints)
	for _, c := range []struct {
		file, text string
		// first starts the list, has is anywhere in it, and lacks is not. Each is separated by spaces.
		first, has, lacks string
		// becomes is the cursor's line once the first is chosen.
		becomes string
	}{
		{file: "new/Pulumi.yaml", text: "‸", first: "name runtime", becomes: "name: "},
		{file: "new/Pulumi.yaml", text: "name: x\nruntime: ‸", first: "yaml"},
		{file: "new/Pulumi.yaml", text: "name: x\nruntime: yaml\nconfig:\n  a: {type: ‸}", has: "string array"},
		{file: "new/Pulumi.yaml", text: "name: x\nruntime: go\n‸", lacks: "resources"},
		{text: "out‸", first: "outputs", becomes: "outputs:"},
		{text: "‸", lacks: "resources name"},
		{text: "# ‸", lacks: "outputs"},
		{text: "  b:\n    ‸", first: "type"},
		{text: "  b:\n    type: secopslog:index:SecureB‸", first: "secopslog:index:SecureBucket", becomes: "    type: secopslog:index:SecureBucket"},
		{text: "  b: {type: que‸", first: "secopslog:index:Queue", becomes: "  b: {type: secopslog:index:Queue"},
		{text: service + "    ‸", first: "properties options name", lacks: "defaultProvider"},
		{text: "  b:\n    type: se‸", first: "secopslog:index:SecureBucket"},
		{text: "  b:\n    type: ta‸", first: "secopslog:index:Table"},
		{text: bucket + "    properties:\n      co‸", first: "cors"},
		{text: bucket + "    properties:\n      cors:\n      - allowedMethods:\n          ‸", first: "GET", becomes: "          - GET"},
		{text: bucket + "    options:\n      dependsOn:\n        k‸", becomes: "        - ${kms}"},
		{text: service + "    properties:\n      environment:\n        H‸", lacks: "fn::length"},
		{text: service + "    properties:\n      ‸", first: "network image", lacks: "fn::join"},
		{text: service + "    properties:\n      image: x\n      ‸\n      port: 1", first: "network", lacks: "image port", becomes: "      network: "},
		{text: service + "    properties:\n      ima‸xx: x", first: "image", becomes: "      image: x"},
		{text: service + "    properties: {image: \"🚀\", ‸}", first: "network", lacks: "image", becomes: "    properties: {image: \"🚀\", network: }"},
		{text: service + "    properties: {\n      image: x,\n      ‸\n      port: 1\n    }", first: "network", lacks: "image port"},
		{text: service + "    properties: {\n      image: x,\n      net‸\n  c: {}", first: "network"},
		{text: service + "    properties:\n      scaling: {min: 1, ‸ # why", has: "max", lacks: "min"},
		{text: service + "    properties:\n      architecture: \"ar‸", first: "arm64", becomes: `      architecture: "arm64"`},
		{text: service + "    properties:\n      image: ‸", first: "${image}", lacks: "${db.host}"},
		{text: service + "    properties:\n      image:\n        fn::j‸", first: "fn::join"},
		{text: service + "    properties:\n      network: ‸", first: "${base.outputs.network}", lacks: "${base.outputs.id}"},
		{text: service + "    properties:\n      uses:\n        db: ${‸\n      port: 1", has: "${kms.arn}", first: "${db.grants.connect}", lacks: "${api.url} ${db.grants.connect.type}"},
		{text: service + "    properties:\n      uses:\n        db: ${db.‸}", first: "${db.grants.connect}", lacks: "${kms.arn}", becomes: "        db: ${db.grants.connect}"},
		{text: service + "    properties: {uses: {db: ${db.‸", becomes: `    properties: {uses: {db: "${db.grants.connect}"`},
		{text: service + "    properties: {uses: {db: ${db.‸}}}", becomes: `    properties: {uses: {db: "${db.grants.connect}"}}`},
		{text: service + "    properties: {uses: {db: ${db.‸}}", becomes: `    properties: {uses: {db: "${db.grants.connect}"}}`},
		{text: service + "    properties: {uses: {db: \"${db.‸, x: y}}", becomes: `    properties: {uses: {db: "${db.grants.connect}", x: y}}`},
		{text: service + "    properties: {command: [a${debug}-${ima‸}-🚀, b]}", becomes: `    properties: {command: ["a${debug}-${image}-🚀", b]}`},
		{text: service + "    properties: {network: ${base.outputs[\"‸\"]}}", becomes: `    properties: {network: '${base.outputs["network"]}'}`},
		{text: service + "    properties:\n      network: \"${base.outputs[\\\"‸", becomes: `      network: "${base.outputs[\"network\"]}"`},
		{text: service + "    properties:\n      image: |\n        a: ${pulumi.st‸\n", becomes: "        a: ${pulumi.stack}"},
		{text: service + "    properties:\n      image: $${‸", lacks: "${image}"},
		{text: bucket + "    properties:\n      kmsKeyArn: ${‸", first: "${kms.arn}"},
		{text: bucket + "    properties:\n      forceDestroy: ‸", first: "true false ${debug}", lacks: "${image}"},
		{text: bucket + "    properties:\n      cors:\n        ‸", becomes: "        - allowedOrigins: "},
		{text: bucket + "    properties:\n      cors:\n      - allowedMethods: [GET, P‸]", has: "PUT POST"},
		{text: bucket + "    options:\n      ‸", has: "aliases protect", lacks: "import ignoreChanges"},
		{text: bucket + "    options:\n      dependsOn: [‸]", has: "${db}", lacks: "${b} ${image} ${db.host}", becomes: `      dependsOn: ["${base}"]`},
		{text: bucket + "    options:\n      providers:\n        - ${‸", first: "${east}", lacks: "${db}"},
		{text: "  a: {type: secopslog:index:Queue, options: {parent: \"${b}\"}}\n" + bucket + "    options: {parent: ‸}", has: "${db}", lacks: "${a}"},
		{text: bucket + "    options: {aliases: [{‸}]}", first: "name", has: "noParent"},
		{text: "  g: {type: secopslog:index:SecurityGroup, properties: {vpcId: ‸}}", first: "${base.outputs.id}"},
		{text: "  r:\n    type: pulumi:pulumi:StackReference\n    properties: {name: ba‸}", becomes: `    properties: {name: "${pulumi.organization}/base/${pulumi.stack}"}`},
		{text: "  r:\n    type: pulumi:pulumi:StackReference\n    properties:\n      name: ${pulumi.organization}/base/pr‸", becomes: "      name: ${pulumi.organization}/base/prod"},
		{text: "  x: {type: \"half\n  y:\n    type: secopslog:index:Queue\n    propert\n    options: {}\noutputs:\n  o: ${‸", has: "${y.url} ${x} ${tags.team} ${db.host}"},
		{file: "app/Pulumi.dev.yaml", text: "config:\n  image: x\n  ‸", first: "app:key app:debug", has: "aws:region", lacks: "app:image"},
		{file: "app/Pulumi.dev.yaml", text: "config:\n  aws:‸", has: "aws:region", lacks: "app:key"},
		{file: "app/Pulumi.dev.yaml", text: "config: {app:debug: ‸", first: "true false"},
		{file: "app/Pulumi.dev.yaml", text: "config:\n  aws:region: eu-w‸", first: "eu-west-1"},
		{file: "app/Pulumi.dev.yaml", text: "config:\n  aws:assumeRole:\n    ‸", first: "roleArn"},
		{file: "app/Pulumi.dev.yaml", text: "config:\n  app:image: ${‸", lacks: "${debug}"},
		{file: ".blueprint.yaml", text: "‸", has: "waivers requiredTags"},
		{file: ".blueprint.yaml", text: "waivers:\n  - ‸", first: "rule resource reason expires"},
		{file: ".blueprint.yaml", text: "waivers:\n  - rule: ‸", has: "required-tags", lacks: "fence-type"},
		{file: ".blueprint.yaml", text: "waivers:\n  - {rule: x, resource: ‸", has: "app/db base/net"},
	} {
		if c.file == "" {
			c.file, c.text = appFile, appHead+c.text
		}
		for _, newline := range []string{"\n", "\r\n"} {
			at := e.cursor(c.file, strings.ReplaceAll(c.text, "\n", newline))
			labels, items := e.completions(at)
			about, first := strings.TrimPrefix(c.text, appHead), strings.Fields(c.first)
			assert.Equal(t, c.first, strings.Join(labels[:min(len(first), len(labels))], " "), about)
			assert.Subset(t, labels, strings.Fields(c.has), about)
			for _, label := range strings.Fields(c.lacks) {
				assert.NotContains(t, labels, label, about)
			}
			if c.becomes != "" && assert.NotEmpty(t, items, about) {
				e.apply(&protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{at.TextDocument.URI: {*items[0].TextEdit.(*protocol.TextEdit)}}})
				assert.Equal(t, c.becomes, strings.Split(e.text(c.file), newline)[at.Position.Line], about)
			}
			e.close(c.file)
		}
	}
}

func (e *editor) hover(at protocol.TextDocumentPositionParams) string {
	hover, err := e.Hover(e.t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at})
	require.NoError(e.t, err)
	if hover == nil || hover.Contents == nil {
		return ""
	}
	return hover.Contents.(*protocol.MarkupContent).Value
}

func TestCompletionFindsAnyBlueprintOfALargeRepository(t *testing.T) {
	e := newFolder(t, twoBlueprints+"-- .git/keep --\n")
	for i := range 40 {
		e.write(fmt.Sprintf("p%d/Pulumi.yaml", i), fmt.Sprintf("name: p%d\nruntime: yaml\nresources: {q: {type: secopslog:index:Queue}}\n", i))
	}
	e.start(components.Catalog(), ".")
	labels, _ := e.completions(e.cursor(".blueprint.yaml", "waivers:\n  - resource: p9‸"))
	assert.Contains(t, labels, "p9/q")
	labels, _ = e.completions(e.cursor(appFile, appHead+"  r: {type: pulumi:pulumi:StackReference, properties: {name: acme/p9‸}}"))
	assert.Contains(t, labels, "acme/p9/${pulumi.stack}")
}

func TestHoverShowsOtherStacksOutputs(t *testing.T) {
	e := newEditor(t, twoBlueprints+"outputs: {a: \"${base.outputs.zone}\", b: \"${base.outputs.sealed.a} ${base.outputs.coded}\"}\n")
	e.write("app/Pulumi.test.yaml", "config: {}")
	e.replace("base/Pulumi.yaml", "outputs:", `config: {apiToken: {default: HUSH}}
outputs:
  zone: ${pulumi.stack}.example
  sealed: {fn::secret: {a: HUSH}}
  coded: {fn::toBase64: "${apiToken}"}`)
	assert.Contains(t, e.hover(e.at(appFile, "outputs.zo‸ne")), "dev: \"dev.example\"\nprod: \"prod.example\"\ntest: \"${base.outputs.zone}\"")
	assert.Contains(t, e.hover(e.at(appFile, "sealed.‸a")), "dev: [secret]\nprod: [secret]")
	assert.Contains(t, e.hover(e.at(appFile, "cod‸ed")), "dev: [secret]\nprod: [secret]")
}

func TestATeamsComponentIsCompletedAndItsSecretsAreHidden(t *testing.T) {
	type args struct {
		Pin pulumi.StringInput `pulumi:"pin" provider:"secret" doc:"Opens the door."`
	}
	type outputs struct {
		pulumi.ResourceState
		kit.Stamp
	}
	door := kit.NewComponent(kit.Definition{Token: "acme:index:Door", Summary: "A door.", Version: "1.0.0"}, func(*kit.Builder, args, *outputs) error { return nil })
	e := newFolder(t, twoBlueprints+"-- .git/keep --\n").start(components.Catalog().With(door.Entry), ".")
	labels, _ := e.completions(e.cursor(appFile, appHead+"  d: {type: doo‸"))
	assert.Contains(t, labels, "acme:index:Door")
	labels, _ = e.completions(e.cursor(appFile, appHead+"  d: {type: acme:index:Door, properties: {‸"))
	assert.Equal(t, []string{"pin"}, labels)
	e.set(appFile, appHead+"  d: {type: acme:index:Door, properties: {pin: \"${image}\"}}\n")
	assert.Contains(t, e.hover(e.at(appFile, "p‸in:")), "Opens the door.")
	assert.Contains(t, e.hover(e.at(appFile, "ima‸ge: {")), "dev: [secret]\nprod: [secret]")
}

func TestHover(t *testing.T) {
	e := newEditor(t, twoBlueprints+"    options: {protect: true}\noutputs:\n  o: 🚀-${image}-${db.host}\n  j: {fn::join: [+, [a, \"${pulumi.stack}\"]]}\n")
	for _, c := range [][3]string{
		{appFile, "index:Data‸base", "**Required inputs:** `network`, `engine`"},
		{appFile, "eng‸ine: postgres", "postgres or mysql; required"},
		{appFile, "pro‸tect", "refuses to delete"},
		{appFile, "${db.ho‸st}", "`db.host`: a host name"},
		{appFile, `["net‸work"]`, "It is read from the blueprint `base`."},
		{appFile, "${ima‸ge}", "`image`: a string\n\n````text\nThe *image*, <b>in</b> ``` [x](http://y)\n````\n\n```yaml\ndev: \"shop:1\"\nprod: \"shop:2\"\n```"},
		{appFile, "ta‸gs: {", `prod: {"team":"🚀 prod"}`},
		{appFile, "o: ‸🚀", `dev: "🚀-shop:1-${db.host}"  # known after deployment`},
		{appFile, "fn::j‸oin", `prod: "a+prod"`},
		{appFile, "k‸ey: {", "dev: [secret]"},
		{"app/Pulumi.dev.yaml", "app:ima‸ge", `prod: "shop:2"`},
		{"app/Pulumi.dev.yaml", "aws:reg‸ion", "The AWS region"},
		{".blueprint.yaml", "required-‸tags", "**Fix:**"},
		{".blueprint.yaml", "exp‸ires", "The last day"},
	} {
		assert.Contains(t, e.hover(e.at(c[0], c[1])), c[2], c[1])
	}
}

// eachPosition lists every place for a cursor in a file's buffer.
func (e *editor) eachPosition(name string) (all []protocol.TextDocumentPositionParams) {
	d := &document{text: e.text(name)}
	for offset := range d.text + " " {
		all = append(all, protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: d.position(offset)})
	}
	return all
}

func TestNoAnswerShowsASecret(t *testing.T) {
	const blueprint = `name: s
runtime: yaml
config:
  sealed: {type: string, secret: true}
  plain: {type: string, secret: true}
  typo: {type: string, secret: "true"}
  apiToken: {type: string}
  db.password: {default: HUSH}
  map: {type: object}
  open: {type: string}
  stored: {type: string}
resources:
  s: {type: secopslog:index:Secret, properties: {value: "${stored}"}}
variables:
  a: {fn::toBase64: "${plain}"}
  b: {fn::toBase64: "${typo}"}
  c: {fn::toBase64: "${apiToken}"}
  d: {fn::toBase64: "${map.password}"}
  e: {fn::secret: HUSH}
  f: {fn::toBase64: "${db.password}"}
  g: x-${sealed}-${e}
  h: {fn::toBase64: "postgres://me:HUSH@host"}
  i: ["${c}", "${aws:secretKey}", "${extra}"]
  j: |
    a=1
    password=HUSH
  k: {fn::toBase64: "${j}"}
  l: {fn::secret: {HUSH: x}}
  m: ${open}
`
	e := newEditor(t, "-- Pulumi.yaml --\n"+blueprint+`-- Pulumi.dev.yaml --
config:
  sealed: {secure: v1:HUSH}
  plain: HUSH
  typo: HUSH
  apiToken: HUSH
  map:
    password: HUSH
  open: shown
  stored: HUSH
  extra: [{secure: v1:HUSH}]
  aws:secretKey: HUSH
  unknown: HUSH
`)
	var all strings.Builder
	halfTyped := strings.Replace(blueprint, "plain: {type: string, secret: true}", "plain:\n    type: string\n    secret: \"true", 1)
	for _, text := range []string{halfTyped, blueprint} {
		e.set("Pulumi.yaml", text)
		for i, at := range append(e.eachPosition("Pulumi.yaml"), e.eachPosition("Pulumi.dev.yaml")...) {
			if i%2 == 0 {
				all.WriteString(e.hover(at))
			}
		}
	}
	_, items := e.completions(e.cursor("Pulumi.yaml", blueprint+"  z: ${‸"))
	encoded, err := protocol.Marshal(items)
	require.NoError(t, err)
	all.Write(encoded)
	assert.Contains(t, all.String(), `dev: "shown"`)
	assert.Contains(t, all.String(), "${sealed}")
	for _, leak := range []string{"HUSH", "SFVTS", "cG9zdGdy", "YT0x"} { // the others are base64
		assert.Equal(t, -1, strings.Index(all.String(), leak), regexp.MustCompile(".*\n.*\n.*\n.*"+leak+".*").FindString(all.String()))
	}
}

// located gives each location as its file, line and text.
func (e *editor) located(locations []protocol.Location) string {
	var shown []string
	for _, l := range locations {
		d := &document{text: e.text(e.name(l.URI))}
		shown = append(shown, fmt.Sprintf("%s:%d:%s", strings.Replace(strings.TrimSuffix(e.name(l.URI), ".yaml"), "/Pulumi", "", 1), l.Range.Start.Line+1, d.text[d.offset(l.Range.Start):d.offset(l.Range.End)]))
	}
	return strings.Join(shown, " ")
}

func TestDefinitionsAndReferences(t *testing.T) {
	e := newEditor(t, twoBlueprints+"outputs:\n  a: \"🚀\\t${app:image} $${image}\n    ${kms.arn}\"\n  b: ${tags.team}\n  c: {half\n")
	for _, c := range [][4]string{
		{appFile, "${app:im‸age}", "app:4:image", "app:4:image app:19:image app.dev:3:image app.prod:3:image"},
		{appFile, "im‸age: {", "app.dev:3:image app.prod:3:image", "app:4:image app:19:image app.dev:3:image app.prod:3:image"},
		{"app/Pulumi.prod.yaml", "im‸age", "app:4:image", "app:4:image app:19:image app.dev:3:image app.prod:3:image"},
		{appFile, "‸${kms.arn}", "app:14:kms", "app:14:kms app:20:kms .blueprint:2:kms"},
		{".blueprint.yaml", "app/k‸ms", "app:14:kms", "app:14:kms app:20:kms .blueprint:2:kms"},
		{appFile, "${ta‸gs.team}", "app:8:tags", "app:8:tags app:21:tags"},
		{appFile, "${tags.te‸am}", "app:8:team", ""},
		{appFile, `["net‸work"]`, "base:7:network", "base:7:network app:17:network"},
		{"base/Pulumi.yaml", "net‸work: $", "base:7:network", "base:7:network app:17:network"},
		{appFile, "organization/ba‸se", "base:1:base", ""},
		{appFile, "$${im‸age}", "", ""},
	} {
		at := e.at(c[0], c[1])
		definitions, err := e.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: at})
		require.NoError(t, err)
		locations, _ := definitions.(protocol.LocationSlice)
		assert.Equal(t, c[2], e.located(locations), c[1])
		references, err := e.References(t.Context(), &protocol.ReferenceParams{TextDocumentPositionParams: at, Context: protocol.ReferenceContext{IncludeDeclaration: true}})
		require.NoError(t, err)
		assert.Equal(t, c[3], e.located(references), c[1])
	}
}

func TestQuestionsAboutDamagedFilesAreAnswered(t *testing.T) {
	e := newEditor(t, twoBlueprints)
	pieces := []string{"${", "}", "{", "[", "]", `"`, "'", ": ", "\n", "\n  ", "- ", "${}", "${.}", `${[""]}`, "${db[0]}", "${tags[-1]}", "&a ", "*a", "!!str ", "? ", "|\n", "#", "\\", "$", ".", "🚀", "\u2028", "\t", "---\n", "fn::secret: ", "<<: "}
	seeds, _ := strconv.Atoi(cmp.Or(os.Getenv("ASSIST_SEEDS"), "300"))
	for seed := range seeds {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		name := []string{appFile, appFile, appFile, "app/Pulumi.dev.yaml", ".blueprint.yaml"}[seed%5]
		text, at := []rune(e.text(name)), 0
		for range 1 + random.IntN(3) {
			at = random.IntN(len(text) + 1)
			piece := []rune(pieces[random.IntN(len(pieces))])
			text, at = slices.Replace(text, at, min(at+random.IntN(2)*random.IntN(30), len(text)), piece...), at+random.IntN(len(piece)+1)
		}
		position := e.cursor(name, string(text[:at])+"‸"+string(text[at:]))
		_, items := e.completions(position)
		for _, item := range items {
			r := item.TextEdit.(*protocol.TextEdit).Range
			require.True(t, r.Start.Line == position.Position.Line && r.End.Line == r.Start.Line &&
				r.Start.Character <= position.Position.Character && position.Position.Character <= r.End.Character, "seed %d", seed)
		}
		e.hover(position)
		_, err := e.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: position})
		require.NoError(t, err, "seed %d", seed)
		_, err = e.References(t.Context(), &protocol.ReferenceParams{TextDocumentPositionParams: position})
		require.NoError(t, err, "seed %d", seed)
		if _, err = e.PrepareRename(t.Context(), &protocol.PrepareRenameParams{TextDocumentPositionParams: position}); err != nil {
			require.NotContains(t, err.Error(), "has a bug", "seed %d", seed)
		}
		e.close(name)
	}
}
