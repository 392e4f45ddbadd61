package program_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/program"
)

func TestConfigIsTypedAsStockPulumiDoes(t *testing.T) {
	for text, want := range map[string]any{
		"14": 14.0, "1": 1.0, "0": 0.0, "1.10": 1.1, "0.5": 0.5, "1e3": 1000.0,
		"true": true, "T": true, "False": false,
		"007": "007", "0x10": "0x10", "yes": "yes", "": "", "10.0.0.0/16": "10.0.0.0/16",
		`"quoted"`: "quoted", `["a",2]`: []any{"a", 2.0}, `{"a":"1"}`: map[string]any{"a": "1"},
	} {
		assert.Equal(t, want, program.ConfigValue(text).Mappable(), "%q", text)
	}
}

type thingInputs struct {
	Label string `pulumi:"label,optional"`
}

type thingOutputs struct {
	Label string  `pulumi:"label"`
	Size  float64 `pulumi:"size"`
}

var catalog = kit.NewCatalog(&kit.Entry{
	Definition: kit.Definition{Token: "acme:index:Thing", Version: "1.0.0", Types: []kit.ResourceType{{Token: "acme:index:Thing"}}},
	Inputs:     kit.ShapeOf[thingInputs](), Outputs: kit.ShapeOf[thingOutputs](),
})

// things records the inputs that each resource is made with.
type things struct {
	pulumi.MockResourceMonitor
	inputs sync.Map
}

func (m *things) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	m.inputs.Store(args.Name, args.Inputs)
	return args.Name, resource.NewPropertyMapFromMap(map[string]any{"label": args.Name, "size": 2.5}), nil
}

func run(t *testing.T, source string) func(name string) resource.PropertyMap {
	t.Helper()
	template, problems, err := pulumiyaml.LoadYAMLBytes("Pulumi.yaml", []byte(source))
	require.NoError(t, err)
	require.Empty(t, problems)
	config := program.Config(map[string]string{"shop:token": "hush"}, []string{"shop:token"})
	mocks := &things{}
	session, err := pulumi.NewContext(t.Context(), pulumi.RunInfo{Project: "shop", Stack: "dev", Mocks: mocks})
	require.NoError(t, err)
	require.NoError(t, program.Run(session, template, program.Options{Catalog: catalog, Config: config}))
	return func(name string) resource.PropertyMap {
		inputs, found := mocks.inputs.Load(name)
		require.True(t, found, name)
		return inputs.(resource.PropertyMap)
	}
}

// Without Untangle this fails under -race, and usually crashes without it.
func TestUntangledTemplateHasNoRace(t *testing.T) {
	forms := []string{
		`"${a.label}/${b.label}"`,
		`"${token}/${b.label}"`,
		`{"fn::join": ["", ["${a.label}/${b.label}"]]}`,
		`{"fn::select": [0, ["${a.label}/${b.label}"]]}`,
	}
	var source strings.Builder
	source.WriteString("name: shop\nresources:\n  a: {type: 'acme:Thing'}\n  b: {type: 'acme:Thing'}\n")
	for i := range 400 {
		fmt.Fprintf(&source, "  r%d: {type: 'acme:Thing', properties: {label: %s}}\n", i, forms[i%len(forms)])
	}
	inputsOf := run(t, source.String())
	assert.Equal(t, "a/b", inputsOf("r399")["label"].StringValue())
	assert.Equal(t, "hush/b", inputsOf("r397")["label"].SecretValue().Element.StringValue())
}

func TestUntangleKeepsTheMeaning(t *testing.T) {
	for label, want := range map[string]string{
		"${a.size}:${list[1]}!":        "2.5:7!",
		"$${a} ${list[0]}${a.label}$$": "${a} xa$",
		"${a.id} ${list[0]}":           "a x",
	} {
		source := "name: shop\nvariables: {list: [x, 7]}\nresources:\n  a: {type: 'acme:Thing'}\n" +
			"  b: {type: 'acme:Thing', properties: {label: '" + label + "'}}\n"
		assert.Equal(t, want, run(t, source)("b")["label"].StringValue())
	}
}

func TestUntangleLeavesOptionsUsable(t *testing.T) {
	run(t, "name: shop\nresources:\n  a: {type: 'acme:Thing'}\n  b:\n    type: acme:Thing\n    options:\n"+
		"      replacementTrigger: ['${a.label}-${pulumi.stack}', {'fn::secret': '${a.id}${a.id}'}]\n"+
		"      aliases: [{name: '${pulumi.project}-${pulumi.stack}'}]\n")("b")
}

func TestAWSCredentialsAreSecretWithoutThePlugin(t *testing.T) {
	inputs := run(t, "name: shop\nresources:\n  west:\n    type: pulumi:providers:aws\n"+
		"    properties: {region: us-west-2, secretKey: s, defaultTags: {tags: {a: b}}}\noutputs: {region: '${west.region}'}\n")("west")
	assert.True(t, inputs["secretKey"].IsSecret())
	assert.Equal(t, "us-west-2", inputs["region"].StringValue())
}
