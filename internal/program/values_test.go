package program_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/program"
)

// world is what a blueprint finds: another stack, a secret, and Things that repeat their labels.
type world struct {
	pulumi.MockResourceMonitor
	outputs resource.PropertyMap
	token   string
	offline bool

	mutex  sync.Mutex
	inputs map[string]resource.PropertyMap
}

func (w *world) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	if args.TypeToken == "pulumi:pulumi:StackReference" {
		return args.ID, resource.PropertyMap{"name": args.Inputs["name"], "outputs": resource.NewProperty(w.outputs)}, nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.inputs[args.Name] = args.Inputs
	return args.Name, args.Inputs, nil
}

// run puts the rest of a blueprint between a Thing that reads nothing and the reference.
func (w *world) run(t *testing.T, resources, rest string) error {
	t.Helper()
	source := "name: shop\nresources:\n  first: {type: 'acme:Thing'}\n" + resources +
		"  ref: {type: 'pulumi:pulumi:StackReference', properties: {name: acme/net/prod}}\n" + rest
	template, problems, err := pulumiyaml.LoadYAMLBytes("Pulumi.yaml", []byte(source))
	require.NoError(t, err, source)
	require.Empty(t, problems, source)
	w.inputs = map[string]resource.PropertyMap{}
	session, err := pulumi.NewContext(t.Context(), pulumi.RunInfo{Project: "shop", Stack: "dev", Mocks: w})
	require.NoError(t, err)
	return program.Run(session, template, program.Options{
		Catalog: catalog, Offline: w.offline, Undecryptable: func(stack string) bool { return stack == "acme/net/prod" },
		Config: program.Config(map[string]string{"shop:token": w.token, "shop:one": "1"}, []string{"shop:token"}),
	})
}

func labelled(expression string) string {
	return "  it: {type: 'acme:Thing', properties: {label: " + expression + "}}\n"
}

func deployed() *world {
	secret := func(v any) *resource.Secret { return &resource.Secret{Element: resource.NewPropertyValue(v)} }
	return &world{token: `{"user":"hush"}`, outputs: resource.NewPropertyMapFromMap(map[string]any{
		"text": "a:b", "count": 3, "account": 123456789012, "on": true, "list": []any{"a", "b"}, "empty": []any{},
		"map": map[string]any{"key": "a", "inner": map[string]any{}}, "password": secret("hush"), "locked": secret(map[string]any{}),
		"db": map[string]any{"host": "h", "password": secret("hush")}, "vault": map[string]any{"locked": secret(map[string]any{})},
	})}
}

const variables = `variables:
  all: ${ref.outputs}
  alias: ${ref}
  picks: {at: [1, 0]}
  unused: ${ref.outputs.gone}
  mixed: {good: "${ref.outputs.text}", bad: "${ref.outputs.gone}", list: ["${ref.outputs.text}", "${ref.outputs.gone}"]}
`

func TestAWrongValueIsRefusedBeforeAnyResource(t *testing.T) {
	const gone, of = "the output gone of the stack acme/net/prod does not exist", " of the stack acme/net/prod "
	for expression, want := range map[string]string{
		`"${ref.outputs.gone}"`:                                    gone,
		`'x-${ref.outputs["gone"]}'`:                               gone,
		`"${ref.outputs.text}-${ref.outputs.gone}"`:                gone,
		`"x-${all.gone}"`:                                          gone,
		`"x-${alias.outputs.gone}"`:                                gone,
		`"x-${mixed.bad}"`:                                         gone,
		`"${ref.outputs.gone.key}"`:                                gone,
		`{"fn::secret": "x-${ref.outputs.gone}"}`:                  gone,
		`{"fn::toJSON": "${mixed}"}`:                               gone,
		`{"fn::toJSON": {"${ref.outputs.gone}-key": a}}`:           gone,
		`{"fn::join": ["${ref.outputs.gone}", [a, b]]}`:            gone,
		`{"fn::join": ["-", "${mixed.list}"]}`:                     gone,
		`{"fn::select": ["${one}", "${mixed.list}"]}`:              gone,
		`{"fn::sha1": "${ref.outputs.gone}"}`:                      gone,
		`"x-${ref.outputs.map.gone}"`:                              "map.gone" + of + "does not exist",
		`"${ref.outputs.list[2]}"`:                                 "list[2]" + of + "does not exist",
		`{"fn::select": [2, "${ref.outputs.list}"]}`:               "list[2]" + of + "does not exist",
		`{"fn::select": [2, {"fn::split": [":", "${all.text}"]}]}`: `text (split at ":")[2]` + of + "does not exist",
		`{"fn::join": ["-", "${ref.outputs.text}"]}`:               "text" + of + "is a string, not a list",
		`{"fn::join": ["-", ["${ref.outputs.count}"]]}`:            "count" + of + "is a number, not a string",
		`"x-${ref.outputs.list}"`:                                  "list" + of + "is a list, which cannot be part of a string",
		`"x-${all.map.inner}"`:                                     "map.inner" + of + "is a map, which cannot be part of a string",
		`"x-${ref.outputs.account}"`:                               "account" + of + "is a number that Pulumi would write in scientific notation inside a string",
		`"x-${ref.outputs.locked}"`:                                "locked" + of + "is or contains a secret that cannot be decrypted",
		`"${ref.outputs.locked.key}"`:                              "locked" + of + "is or contains a secret that cannot be decrypted",
		`{"fn::toJSON": "${ref.outputs.vault}"}`:                   "vault" + of + "is or contains a secret that cannot be decrypted",
		`"x-${all.password}"`:                                      "outputs" + of + "contains a secret, which Pulumi would corrupt",
		`{"fn::toJSON": "${ref.outputs.db}"}`:                      "db" + of + "contains a secret, which Pulumi would corrupt",
		`"x-${token}"`:                                             "the config value token is a map, which cannot be part of a string",
		`"x-${token.gone}"`:                                        "the config value token.gone has no value",
	} {
		w := deployed()
		err := w.run(t, labelled(expression), variables)
		require.ErrorContains(t, err, want, expression)
		assert.NotContains(t, err.Error(), "hush")
		assert.Empty(t, w.inputs, expression)
	}
}

func TestEveryPlaceIsChecked(t *testing.T) {
	for _, place := range [][2]string{
		{"", "outputs: {a: '${ref.outputs.gone}'}"},
		{"", "outputs: {a: [{b: 'x-${ref.outputs.gone}'}]}"},
		{"  west: {type: 'pulumi:providers:aws', properties: {assumeRole: {roleArn: 'x-${ref.outputs.gone}'}}}\n", ""},
		{"  it: {type: 'acme:Thing', options: {aliases: [{name: 'x-${ref.outputs.gone}'}]}}\n", ""},
		{"  it: {type: 'acme:Thing', options: {dependsOn: ['${ref}'], replacementTrigger: '${ref.outputs.gone}'}}\n", ""},
	} {
		w := deployed()
		require.ErrorContains(t, w.run(t, place[0], place[1]), "the output gone of the stack acme/net/prod does not exist", place)
		assert.Empty(t, w.inputs, place)
	}
}

func TestWhatIsNotReadIsNotRefused(t *testing.T) {
	for expression, want := range map[string]string{
		`"${mixed.good}"`:                                                              "a:b",
		`"${all.count}-${all.on}-${all.db.host}"`:                                      "3-true-h",
		`"x-${ref.outputs.db.password}"`:                                               "x-hush",
		`{"fn::select": [0, "${mixed.list}"]}`:                                         "a:b",
		`{"fn::toJSON": "${ref.outputs.account}"}`:                                     "123456789012",
		`{"fn::toJSON": {"fn::singleOrNone": "${all.empty}"}}`:                         "null",
		`{"fn::select": [{"fn::secret": 0}, "${mixed.list}"]}`:                         "a:b",
		`{"fn::select": ["${picks.at[1]}", "${mixed.list}"]}`:                          "a:b",
		`{"fn::select": [{"fn::length": []}, "${mixed.list}"]}`:                        "a:b",
		`{"fn::select": [{"fn::select": ["${one}", "${picks.at}"]}, "${mixed.list}"]}`: "a:b",
		`"x-${token.user}"`:                                                            "x-hush",
	} {
		w := deployed()
		require.NoError(t, w.run(t, labelled(expression), variables), expression)
		assert.Equal(t, want, kit.Text(resource.FromResourcePropertyMap(w.inputs["it"]), "label"), expression)
		assert.Len(t, w.inputs["it"], 1)
	}
}

func TestANullOutputHoldsBackOnlyItsReader(t *testing.T) {
	w := deployed()
	require.ErrorContains(t, w.run(t, labelled(`"x-${first.label}"`), ""), "Pulumi.yaml:4: ${first.label} has no value")
	assert.Contains(t, w.inputs, "first")
	assert.NotContains(t, w.inputs, "it")
}

func TestAReferenceMayDependOnAResource(t *testing.T) {
	late := "  late: {type: 'pulumi:pulumi:StackReference', properties: {name: acme/net/dev}, options: {dependsOn: ['${first}']}}\n"
	require.NoError(t, deployed().run(t, labelled(`"x-${late.outputs.text}"`)+late, ""))
}

// generator writes expressions that are right for the values in TestPlaceholdersPassThroughAnyExpression.
type generator struct {
	*rand.Rand
	resources, variables strings.Builder
	names                int
}

func (g *generator) name(expression string) string {
	g.names++
	fmt.Fprintf(&g.variables, "  v%d: %s\n", g.names, expression)
	return fmt.Sprint("v", g.names)
}

func (g *generator) text(depth int) string {
	if depth == 0 {
		return []string{`"${token}"`, `"${ref.outputs.text}"`, `"${all.map.key}"`, `"${ref.outputs.list[1]}"`,
			`{"fn::select": [1, {"fn::split": [":", "${token}"]}]}`, `{"fn::join": ["-", "${all.list}"]}`,
			`{"fn::select": ["${all.index}", [p, q]]}`, `{"fn::singleOrNone": "${all.single}"}`}[g.IntN(8)]
	}
	inner := g.text(depth - 1)
	switch g.IntN(9) {
	case 0:
		return `{"fn::fromBase64": {"fn::toBase64": ` + inner + `}}`
	case 1:
		return `{"fn::sha1": ` + inner + `}`
	case 2:
		return `"n${` + g.name(`{"fn::length": `+inner+`}`) + `}"`
	case 3:
		return `"${` + g.name(`{"fn::split": ["e", "e${`+g.name(inner)+`}"]}`) + `[1]}"`
	case 4:
		return `{"fn::join": ["+", [a, ` + inner + `]]}`
	case 5:
		return `{"fn::toJSON": {key: ` + inner + `}}`
	case 6:
		return `"${` + g.name(`{plain: a, deep: [`+inner+`]}`) + `.deep[0]}"`
	case 7:
		return `{"fn::secret": ` + inner + `}`
	}
	g.names++
	fmt.Fprintf(&g.resources, "  r%d: {type: 'acme:Thing', properties: {label: %s}}\n", g.names, inner)
	return fmt.Sprintf(`"${r%d.label}"`, g.names)
}

func TestPlaceholdersPassThroughAnyExpression(t *testing.T) {
	known := resource.NewPropertyMapFromMap(map[string]any{
		"text": "t", "map": map[string]any{"key": "k"}, "list": []any{"a", "b"}, "index": 1, "single": []any{"s"},
	})
	unknown := func(version string) *world {
		outputs := program.WithUnknownKeys(property.Map{}, version+" output")
		return &world{offline: true, token: kit.StandIn(version), outputs: resource.ToResourcePropertyMap(outputs)}
	}
	for seed := range uint64(150) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		expression := g.text(g.IntN(5))
		resources, variables := g.resources.String()+labelled(expression), "variables:\n  all: ${ref.outputs}\n"+g.variables.String()
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Log("\n" + resources + variables)
			label := func(w *world) property.Value {
				require.NoError(t, w.run(t, resources, variables))
				return resource.FromResourcePropertyValue(w.inputs["it"]["label"])
			}
			deployed := label(&world{token: "user:hush", outputs: known})
			assert.Equal(t, deployed, label(&world{token: "user:hush", outputs: known, offline: true}), "known values stay as they are")

			placeholder := label(unknown("old"))
			assert.True(t, kit.HasStandIn(placeholder.AsString()), placeholder.AsString())
			assert.Equal(t, deployed.Secret(), placeholder.Secret())
			assert.Equal(t, placeholder, label(unknown("old")))
			assert.NotEqual(t, placeholder, label(unknown("new")))
		})
	}
}
