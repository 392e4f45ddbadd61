package engine

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumihost "github.com/pulumi/pulumi/pkg/v3/host"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	pkgworkspace "github.com/pulumi/pulumi/pkg/v3/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/host"
	"github.com/secopslog/blueprint/internal/sandbox"
	"github.com/secopslog/blueprint/internal/watchdog"
)

// builtInPolicy starts the path by which the engine asks for one of Options.Analyzers.
const builtInPolicy = "built-in-policy-"

// pluginHost is Pulumi's host with the catalog, the YAML interpreter and the
// policies in this process. Only the real AWS provider is a child process.
type pluginHost struct {
	plugin.Host
	run      *run
	runtime  *yamlRuntime
	watchdog watchdog.Watchdog
	// hasOrganizationPolicies is set on Pulumi Cloud, whose policy packs are Node.js or Python programs.
	hasOrganizationPolicies bool

	mutex  sync.Mutex
	client *provider.HostClient
	shared []*sharedProcess
	// sessions are those of the components that were constructed.
	sessions []*pulumi.Context
}

func newPluginHost(ctx context.Context, r *run, sink, statusSink diag.Sink) (*pluginHost, error) {
	stock, err := pulumihost.New(ctx, sink, statusSink, nil, nil, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	return &pluginHost{Host: stock, run: r, runtime: newYAMLRuntime(r, stock.ServerAddr())}, nil
}

func (h *pluginHost) LanguageRuntime(ctx *plugin.Context, name string) (plugin.LanguageRuntime, error) {
	switch {
	case name == "yaml":
		return h.runtime, nil
	case h.hasOrganizationPolicies && h.run.definition.project.Runtime.Name() == "yaml":
		return h.Host.LanguageRuntime(ctx, name)
	}
	return nil, fmt.Errorf("the runtime is %q, but a blueprint needs runtime: yaml", name)
}

func (h *pluginHost) Provider(ctx *plugin.Context, wanted workspace.PluginDescriptor, e env.Env) (plugin.Provider, error) {
	loaded, err := h.loadProvider(ctx, wanted, e)
	if err == nil && wanted.Name == "aws" {
		if loaded = (accountBound{loaded, &h.run.record}); h.run.options.Seed != "" {
			loaded = seeded{loaded, h.run.options.Seed}
		}
	}
	if lookout := h.run.record.lookout; err == nil && lookout != nil {
		loaded = lookingProvider{loaded, lookout, h.run.guard}
	}
	if err != nil || h.run.guard == nil {
		return loaded, err
	}
	return gatedProvider{loaded, h.run.guard}, nil
}

func (h *pluginHost) loadProvider(ctx *plugin.Context, wanted workspace.PluginDescriptor, e env.Env) (plugin.Provider, error) {
	switch {
	case h.run.definition.Catalog.PackageOf(wanted.Name) != nil:
		return h.servePackage(ctx, wanted.Name)
	case h.run.offline && wanted.Name == "aws":
		account := h.run.account
		account.SeededNames = h.run.options.Seed != ""
		return sandbox.New(h.run.definition.Catalog, account), nil
	case h.run.offline:
		return nil, fmt.Errorf("the sandbox cannot simulate the %s provider", wanted.Name)
	case wanted.Name == "aws" && wanted.Version == nil:
		// The pin stays out of the state, where stock Pulumi would see a change.
		wanted.Version = new(semver.MustParse(kit.AWSVersion))
	}
	if group := h.run.options.Group; group != nil && h.run.dryRun && wanted.Name == "aws" {
		return group.shareProvider(h, ctx, wanted, e)
	}
	defer h.watchPlugins()
	return h.launch(ctx, wanted, e)
}

func (h *pluginHost) watchPlugins() {
	if err := h.watchdog.WatchPlugins(); err != nil {
		h.Log(diag.Warning, "", "if this process is killed, its plugins will keep running: "+err.Error(), 0)
	}
}

func (h *pluginHost) servePackage(ctx *plugin.Context, name string) (plugin.Provider, error) {
	client, err := h.engineClient()
	if err != nil {
		return nil, err
	}
	server, err := host.NewServer(client, h.run.definition.Catalog, name, host.Options{Offline: h.run.offline, Exported: h.run.exported})
	if err != nil {
		return nil, err
	}
	connection := inProcess{&pulumirpc.ResourceProvider_ServiceDesc, h.withBackground(sessionKeeper{server, h})}
	catalog := plugin.NewProviderWithClient(ctx, pulumirpc.NewResourceProviderClient(connection), false)
	if h.run.offline {
		catalog = placeholderKeeper{catalog, h.run.definition.Catalog}
	}
	if h.run.wrapCatalog != nil {
		return h.run.wrapCatalog(catalog), nil
	}
	return catalog, nil
}

func (h *pluginHost) engineClient() (client *provider.HostClient, err error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.client == nil {
		h.client, err = provider.NewHostClient(h.ServerAddr())
	}
	return h.client, err
}

// launch starts a provider's plugin, and installs it first if it is missing. Left
// to the engine, that would install the latest version in place of a pinned one.
func (h *pluginHost) launch(ctx *plugin.Context, wanted workspace.PluginDescriptor, e env.Env) (plugin.Provider, error) {
	loaded, err := h.Host.Provider(ctx, wanted, e)
	if !errors.As(err, new(*workspace.MissingError)) || env.DisableAutomaticPluginAcquisition.Value() {
		return loaded, err
	}
	if notify := h.run.options.Notify; notify != nil {
		notify(fmt.Sprintf("Downloading the plugin %s, which is needed only once.", wanted))
	}
	quiet := func(diag.Severity, string) {}
	_, err = pkgworkspace.InstallPlugin(ctx.Request(), wanted, quiet, schema.NewLoaderServerFromContext, ctx.CloudCredentialEnv)
	if err != nil {
		return nil, err
	}
	return h.Host.Provider(ctx, wanted, e)
}

func (h *pluginHost) PolicyAnalyzer(
	ctx *plugin.Context, name tokens.QName, path string, options *plugin.PolicyAnalyzerOptions,
) (plugin.Analyzer, error) {
	number, builtIn := strings.CutPrefix(path, builtInPolicy)
	if !builtIn {
		return h.Host.PolicyAnalyzer(ctx, name, path, options)
	}
	index, err := strconv.Atoi(number)
	if err != nil {
		return nil, err
	}
	client := pulumirpc.NewAnalyzerClient(inProcess{&pulumirpc.Analyzer_ServiceDesc, h.run.options.Analyzers[index]()})
	return judgeOnly{plugin.NewAnalyzerWithClient(name, client)}, introduceStack(ctx.Request(), client, options)
}

// SignalCancellation spares the providers during a real run: a create that is
// cut short may leave a resource whose id nobody learns.
func (h *pluginHost) SignalCancellation() error {
	if h.run.dryRun {
		return h.Host.SignalCancellation()
	}
	return nil
}

func (h *pluginHost) Close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.client != nil {
		_ = h.client.Close() // nothing is in flight, and a second Close only complains
	}
	for _, process := range h.shared {
		process.release(h.run)
	}
	for _, session := range h.sessions {
		closeMonitor(session)
	}
	h.shared, h.sessions = nil, nil
	defer h.watchdog.Stop()
	return h.Host.Close()
}

// introduceStack does for an analyzer what Pulumi does when it launches one.
func introduceStack(ctx context.Context, client pulumirpc.AnalyzerClient, options *plugin.PolicyAnalyzerOptions) error {
	settings := make(map[string]string, len(options.Config))
	for key, value := range options.Config {
		settings[key.String()] = value
	}
	_, err := client.ConfigureStack(ctx, &pulumirpc.AnalyzerStackConfigureRequest{
		Organization: options.Organization,
		Project:      options.Project,
		Stack:        options.Stack,
		DryRun:       options.DryRun,
		Config:       settings,
	})
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	return err
}

// judgeOnly keeps a policy from editing resources: what was validated is what runs.
type judgeOnly struct{ plugin.Analyzer }

func (judgeOnly) Remediate(context.Context, plugin.AnalyzerResource) (plugin.RemediateResponse, error) {
	return plugin.RemediateResponse{}, nil
}
