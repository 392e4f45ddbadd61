package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/internal/program"
)

// yamlRuntime takes the place of the pulumi-language-yaml process.
type yamlRuntime struct {
	plugin.LanguageRuntime // the rest of it serves commands that never run here
	run                    *run
	engineAddress          string
	template               func() (*ast.TemplateDecl, error)
}

func newYAMLRuntime(r *run, engineAddress string) *yamlRuntime {
	// Evaluation edits a template, so no two runs share one.
	return &yamlRuntime{run: r, engineAddress: engineAddress, template: sync.OnceValues(r.definition.parseTemplate)}
}

func (d *definition) parseTemplate() (*ast.TemplateDecl, error) {
	template, problems, err := pulumiyaml.LoadYAMLBytes(projectFile, d.Project)
	switch {
	case err != nil:
		return nil, err
	case problems.HasErrors():
		return nil, problems
	case template == nil:
		return nil, errors.New("there is no program in " + projectFile)
	}
	return template, nil
}

// GetRequiredPackages answers as stock Pulumi's YAML host does, because the
// names of the default providers in the state follow from the answer.
func (y *yamlRuntime) GetRequiredPackages(context.Context, plugin.ProgramInfo) (
	[]workspace.PackageDescriptor, []workspace.PackageSpec, error,
) {
	template, err := y.template()
	if err != nil {
		return nil, nil, err
	}
	referenced, _ := pulumiyaml.GetReferencedPackages(template) // Run reports the same problems
	required := make([]workspace.PackageDescriptor, len(referenced))
	for i, declared := range referenced {
		required[i].PluginDescriptor = workspace.PluginDescriptor{
			Kind: apitype.ResourcePlugin, Name: declared.Name, PluginDownloadURL: declared.DownloadURL,
		}
		if version, err := semver.ParseTolerant(declared.Version); err == nil {
			required[i].Version = &version
		}
	}
	return required, nil, nil
}

// Run returns a message if the program failed, or bail if it has logged why.
func (y *yamlRuntime) Run(ctx context.Context, info plugin.RunInfo) (message string, bail bool, err error) {
	template, err := y.template()
	if err != nil {
		return "", false, err
	}
	y.run.guard.programStarted()

	err = y.evaluate(ctx, template, info)
	if refusal, refused := errors.AsType[program.Refusal](err); refused {
		for _, fault := range refusal {
			y.run.record.sink.Errorf(diag.RawMessage("", fault))
		}
		return "", true, nil
	}
	if problems, located := pulumiyaml.HasDiagnostics(err); located {
		var text strings.Builder
		err = template.NewDiagnosticWriter(&text, 0, false).WriteDiagnostics(problems.Unshown().HCL())
		return text.String(), text.Len() == 0, err
	}
	if err != nil {
		return err.Error(), false, nil //nolint:nilerr // the program failed, not the runtime
	}
	// The engine deletes what the program left out only once it has succeeded.
	return "", y.run.guard.beforeDeletes() != nil, nil
}

func (y *yamlRuntime) evaluate(ctx context.Context, template *ast.TemplateDecl, info plugin.RunInfo) error {
	settings := make(map[string]string, len(info.Config))
	for key, value := range info.Config {
		settings[key.String()] = value
	}
	var secretKeys []string
	for _, key := range info.ConfigSecretKeys {
		secretKeys = append(secretKeys, key.String())
	}
	session, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Project:          info.Project,
		RootDirectory:    info.Info.RootDirectory(),
		Stack:            info.Stack,
		Organization:     info.Organization,
		Config:           settings,
		ConfigSecretKeys: secretKeys,
		Parallel:         info.Parallel,
		DryRun:           info.DryRun,
		MonitorAddr:      info.MonitorAddress,
		EngineAddr:       y.engineAddress,
	})
	if err != nil {
		return err
	}
	defer session.Close()
	session.Log = withoutDebug{session.Log}
	return program.Run(session, template, program.Options{
		Catalog: y.run.definition.Catalog, Config: program.Config(settings, secretKeys), Offline: y.run.offline, Undecryptable: y.undecryptable,
		PackOutputs: y.run.packed, FormerDependencies: y.run.untargeted,
		Previewed: func(stack string) bool { return y.run.previewed(stack) != nil },
	})
}

// withoutDebug saves a call to the engine for each resource and variable, which the interpreter waits for and nobody reads.
type withoutDebug struct{ pulumi.Log }

func (withoutDebug) Debug(string, *pulumi.LogArgs) error { return nil }

// undecryptable goes by the engine's log, since it gives the program an empty map for each such secret.
func (y *yamlRuntime) undecryptable(stack string) bool {
	y.run.record.catchUp()
	return slices.ContainsFunc(y.run.result().Diagnostics, func(d Diagnostic) bool {
		return strings.HasPrefix(d.Message, "eliding undecryptable secrets") && strings.Contains(d.Message, "'"+stack+"'")
	})
}
