package tests

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/validate"
)

var seeds = flag.Uint64("seeds", 24, "how many random blueprints to deploy")

// Each blueprint grows by random edits, many of them wrong. Only validate decides which stay.
func TestWhatValidateAcceptsDeploys(t *testing.T) {
	const edits = 80
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			blueprint := "{name: app, runtime: yaml, config: {}, variables: {}, resources: {}, outputs: {}}"
			stack := "config: {aws:region: eu-west-1}"
			kept := 0
			for i := range edits {
				a := author{Rand: random, t: t, id: i, blueprint: parse(t, blueprint), stack: parse(t, stack)}
				a.edit()
				if nextBlueprint, nextStack := render(t, a.blueprint), render(t, a.stack); accepted(t, nextBlueprint, nextStack) {
					blueprint, stack, kept = nextBlueprint, nextStack, kept+1
				}
			}
			require.True(t, kept > edits/10 && kept < edits, "validate kept %d of %d edits", kept, edits)
			p := newProject(t)
			p.write("Pulumi.yaml", blueprint)
			p.write("Pulumi.dev.yaml", stack)
			p.up()
		})
	}
}

// The cases that validate must not refuse are shown here to be really valid.
func TestValidCasesDeploy(t *testing.T) {
	cases, err := os.ReadFile("../internal/validate/testdata/valid.txt")
	require.NoError(t, err)
	for _, section := range strings.Split(string(cases), "\n=== ")[1:] {
		name, body, _ := strings.Cut(section, "\n")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, archive := newProject(t), txtar.Parse([]byte(body))
			p.write("Pulumi.yaml", "name: app\nruntime: yaml\n"+string(archive.Comment))
			for _, file := range archive.Files {
				p.write(file.Name, string(file.Data))
			}
			p.up()
		})
	}
}

func validated(t *testing.T, blueprint, stack string) validate.Outcome {
	b, err := load.Tree{FS: fstest.MapFS{"Pulumi.yaml": {Data: []byte(blueprint)}, "Pulumi.dev.yaml": {Data: []byte(stack)}}}.Load(".")
	require.NoError(t, err)
	return validate.Stack(components.Catalog(), b, "dev", repoconfig.Settings{})
}

func accepted(t *testing.T, blueprint, stack string) bool {
	outcome := validated(t, blueprint, stack)
	for _, f := range outcome.Findings {
		require.NotContains(t, f.Message, "does not match the JSON Schema", "%s\n%s", blueprint, stack)
	}
	return !finding.HasErrors(outcome.Findings) && outcome.NeedsRegion == nil
}

// author makes one edit to a blueprint and its stack file.
type author struct {
	*rand.Rand
	t                *testing.T
	id               int
	blueprint, stack tree
}

func pick[T any](a *author, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a *author) section(name string) tree { return a.blueprint[name].(tree) }

func (a *author) newName(prefix string) string {
	return fmt.Sprintf("%s%d-%d", prefix, a.id, a.IntN(1000))
}

func (a *author) someResource() (name string, body tree, typ *schema.Type) {
	name = pick(a, slices.Sorted(maps.Keys(a.section("resources")))...)
	body = a.section("resources")[name].(tree)
	return name, body, schema.For(components.Catalog()).Lookup(body["type"].(string))
}

func (a *author) edit() {
	if count := len(a.section("resources")); count < 2 || count < 6 && a.IntN(5) == 0 {
		a.addResource()
		return
	}
	_, body, typ := a.someResource()
	switch a.IntN(6) {
	case 0:
		option := pick(a, schema.Options()...).Name
		if option != "import" { // only the real service knows what exists
			body["options"].(tree)[option] = a.disguise(a.optionValue(option))
		}
	case 1:
		a.section("outputs")[a.newName("out")] = a.disguise(a.output())
	default:
		field := pick(a, typ.Inputs().Fields...)
		body["properties"].(tree)[field.Name] = a.input(field.Name, field.Shape)
	}
}

// addResource starts from a catalog example, or adds a provider.
func (a *author) addResource() {
	typ := pick(a, schema.For(components.Catalog()).Types()...)
	added := parse(a.t, typ.Example)
	if typ.Class == schema.Provider {
		added[a.newName("provider")] = tree{"type": typ.Token}
	}
	if typ.Token == schema.AWSProvider {
		added[a.newName("provider")] = tree{"type": typ.Token, "properties": tree{"region": pick(a, "eu-west-1", "us-east-2")}}
	}
	for name, body := range added {
		a.section("resources")[name] = tree{"properties": tree{}, "options": tree{}}
		maps.Copy(a.section("resources")[name].(tree), body.(tree))
	}
}

func (a *author) optionValue(option string) any {
	name, _, typ := a.someResource()
	reference := "${" + name + "}"
	switch option {
	case "dependsOn", "providers":
		return []any{reference}
	case "parent", "provider":
		return reference
	case "aliases":
		return []any{pick[any](a, tree{"name": a.text()}, tree{"name": name}, tree{"parent": reference}, tree{"noParent": true}, tree{"type": a.text()}, a.text())}
	case "customTimeouts":
		return tree{"create": a.disguise(pick(a, "5m", "5", "-1s"))}
	case "version":
		return pick(a, kit.Version, kit.AWSVersion)
	case "ignoreChanges", "replaceOnChanges", "additionalSecretOutputs":
		return []any{pick(a, slices.Concat(typ.Inputs().FieldNames(), typ.Outputs().FieldNames())...)}
	}
	return a.IntN(2) == 0
}

func (a *author) output() any {
	name, _, typ := a.someResource()
	return "${" + name + "." + pick(a, append(typ.Outputs().FieldNames(), "id", "urn")...) + pick(a, "", "", "", "[0]", "[2]", `["eu-west-1a"]`, ".x") + "}"
}

func (a *author) text() string {
	return pick(a, "team", "acme-"+a.newName("x"), "Two Words", "", "14", "1.10", "007", "true", "null", "123456789012", "2030-01-01", "é", "a$b", "[1]",
		"10.8.0.0/16", "10.9.0.0/24", "0.0.0.0/0", "eu-west-1", "us-east-2", "eu-west-1a", "eu-west-1c", "us-east-2b", "ssm", "logs/", "https://example.com",
		"arn:aws:iam::123456789012:role/app", "arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab")
}

func (a *author) input(name string, shape *kit.Shape) any {
	// A value from another resource may prove wrong at deployment, unless any text will do.
	if other, _, typ := a.someResource(); name == "tags" && shape.Kind == kit.KindText && a.IntN(3) == 0 {
		if output := pick(a, typ.Outputs().FieldNames()...); strings.HasSuffix(output, "Id") || output == "arn" || output == "result" {
			return a.disguise("${" + other + "." + output + "}")
		}
	}
	if a.IntN(20) == 0 {
		return a.disguise(pick[any](a, nil, 1.5, 7, true, a.text(), []any{}, tree{}, []any{nil}, tree{"key": nil}))
	}
	return a.disguise(a.value(name, shape))
}

func (a *author) value(name string, shape *kit.Shape) any {
	switch shape.Kind {
	case kit.KindText:
		if shape.Enum != nil {
			return pick(a, shape.Enum...)
		}
		return a.text()
	case kit.KindInteger:
		return pick(a, 0, 1, 2, 3, 30, 90, 443, 1_048_576)
	case kit.KindNumber:
		return pick(a, 0, 0.25, 1, 2.5)
	case kit.KindBoolean:
		return a.IntN(2) == 0
	case kit.KindList:
		items := []any{}
		for range pick(a, 0, 1, 1, 2) {
			items = append(items, a.input(name, shape.Elem))
		}
		return items
	case kit.KindMap:
		return tree{pick(a, "web", "team", "${pulumi.stack}", a.text()): a.input(name, shape.Elem)}
	default:
		fields := tree{}
		for _, field := range shape.Fields {
			if field.Required || a.IntN(3) == 0 {
				fields[field.Name] = a.input(field.Name, field.Shape)
			}
		}
		return fields
	}
}

// disguise often sends a value the long way: through a variable, config or a builtin.
func (a *author) disguise(value any) any {
	name := a.newName("v")
	reference := "${" + name + "}"
	switch a.IntN(24) {
	case 0, 1:
		a.section("variables")[name] = value
	case 2, 3:
		a.section("config")[pick(a, "", "", "app:")+name] = a.declaration(value, tree{pick(a, "default", "default", "value"): value})
		reference = pick(a, reference, "${app:"+name+"}")
	case 4, 5:
		a.section("config")[name] = a.declaration(value, tree{})
		a.stack["config"].(tree)["app:"+name] = value
	case 6:
		a.stack["config"].(tree)[name] = tree{"inner": value}
		reference = "${" + name + ".inner}"
	case 7:
		a.section("variables")[name] = value
		reference = pick(a, "x", "a$$b") + reference
	case 8:
		return a.disguise(tree{"fn::select": []any{a.disguise(0), []any{value, a.output()}[:1+a.IntN(2)]}})
	case 9:
		return a.disguise(tree{"fn::secret": value})
	case 10:
		return tree{"fn::join": []any{"", tree{"fn::split": []any{"-", a.disguise(value)}}}}
	case 11:
		function := pick(a, schema.Functions()...)
		if function == "fn::fromBase64" { // only deployment can tell whether an output decodes
			return tree{function: tree{"fn::toBase64": value}}
		}
		return tree{function: pick[any](a, value, []any{value})}
	case 12:
		a.section("variables")[name] = tree{"inner": value, "beside": pick(a, a.output(), any(tree{"fn::secret": "x"}))}
		reference = "${" + name + ".inner}"
	default:
		return value
	}
	return a.disguise(reference)
}

func (a *author) declaration(value any, declaration tree) tree {
	types := map[string]string{"string": "string", "int": "integer", "bool": "boolean", "map[string]interface {}": "object"}
	if typ := types[fmt.Sprintf("%T", value)]; typ != "" && a.IntN(3) > 0 {
		declaration["type"] = typ
	}
	return declaration
}
