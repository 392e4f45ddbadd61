package program

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

// Options describe one run of a blueprint.
type Options struct {
	Catalog *kit.Catalog
	// Config is the stack's config, from the function Config.
	Config resource.PropertyMap
	// Offline says that any value may be a placeholder: see kit.StandIn.
	Offline bool
	// PackOutputs registers many outputs as PackedOutputs.
	PackOutputs bool
	// Undecryptable reports whether the engine could not decrypt a referenced stack's secrets.
	Undecryptable func(stack string) bool
	// Previewed reports whether a referenced stack's outputs come from its preview, and so may be unknown. It may be nil.
	Previewed func(stack string) bool
	// FormerDependencies lists, by resource name, the resources to wait for even if the blueprint no longer says so.
	FormerDependencies map[string][]string
}

// PackedOutputs is the one output that stands for more than ManyOutputs: a list of maps with one of them each.
const (
	PackedOutputs = "(outputs)"
	ManyOutputs   = 100
)

func pack(session *pulumi.Context, declared []ast.PropertyMapEntry) {
	exports, list := session.GetCurrentExportMap(), make(pulumi.Array, len(declared))
	for i, entry := range declared {
		list[i] = pulumi.Map{entry.Key.Value: exports[entry.Key.Value]}
		session.Export(entry.Key.Value, nil)
	}
	session.Export(PackedOutputs, list)
}

// Refusal lists the values that a run refused, each with its line and a fix.
type Refusal []string

func (r Refusal) Error() string { return strings.Join(r, "\n") }

// Run runs a blueprint on pulumi-yaml's interpreter, and refuses the values that it would deploy wrongly.
// It edits the template, so no two runs may share one.
func Run(session *pulumi.Context, template *ast.TemplateDecl, options Options) error {
	config := resource.PropertyMap{}
	for key, value := range options.Config {
		config[resource.PropertyKey(strings.TrimPrefix(string(key), session.Project()+":"))] = value
	}
	keepOrder(template, options.FormerDependencies)
	scope, bridge := newScope(session, template, config), newBridge(session)
	checker := newChecker(scope, bridge, options)
	if options.Offline {
		propagatePlaceholders(scope, bridge)
	}
	declared := template.Outputs.Entries
	bridge.attach(template, config)
	untangle(template)

	err := pulumi.RunWithContext(session, func(session *pulumi.Context) (err error) {
		defer func() { bridge.open(err) }()
		if err := checker.install(session); err != nil {
			return err
		}
		if options.PackOutputs && len(declared) > ManyOutputs {
			defer pack(session, declared)
		}
		return pulumiyaml.RunTemplate(session, template, config, Packages(options.Catalog))
	})
	// What waited for a promise fails too, and says less.
	return cmp.Or(checker.refusal(), bridge.failure, err)
}
