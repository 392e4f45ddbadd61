package analyzer

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

const usage = `This is a Pulumi policy pack. Give Pulumi its path:

  pulumi-analyzer-%[1]s config [FILE] > policy.json
  pulumi up --policy-pack PATH --policy-pack-config policy.json

config prints FILE, or the git root's .blueprint.yaml, as policy config.
`

// Pack is a policy pack.
type Pack struct {
	// Name and Version are those that Pulumi shows. The executable is called pulumi-analyzer-NAME.
	Name, Version string
	Catalog       *kit.Catalog
	Rules         []*policy.Rule
}

// Run is the executable. Pulumi starts it with its own address as the last argument.
func Run(pack Pack, args []string, stdout io.Writer) error {
	switch {
	case len(args) == 0 || slices.Contains([]string{"help", "-h", "--help"}, args[0]):
		_, err := fmt.Fprintf(stdout, usage, pack.Name)
		return err
	case args[0] == "version" || args[0] == "--version":
		_, err := fmt.Fprintln(stdout, pack.Version)
		return err
	case args[0] == "config" && len(args) == 1:
		return printConfig("", stdout)
	case args[0] == "config" && len(args) == 2:
		return printConfig(args[1], stdout)
	}
	engine := args[len(args)-1]
	if _, _, err := net.SplitHostPort(engine); err != nil {
		return fmt.Errorf("unknown arguments; see pulumi-analyzer-%s --help", pack.Name)
	}
	return serve(pack, engine, stdout)
}

func printConfig(file string, stdout io.Writer) error {
	rules, err := repoconfig.For(".", file)
	if err != nil {
		return err
	}
	if err := mistakes("the settings file", rules); err != nil {
		return err
	}
	rules.AddressPools = nil // Only validate sees every network.
	return report.WriteJSON(stdout, map[string]any{settingsKey: rules})
}

// serve ends when the engine does, so that a killed Pulumi leaves no process behind.
func serve(pack Pack, engine string, stdout io.Writer) error {
	const patience = 5 * time.Minute
	ctx, engineGone := context.WithCancel(context.Background())
	defer engineGone()
	if err := rpcutil.Healthcheck(ctx, engine, patience, engineGone); err != nil {
		return err
	}
	stop := make(chan bool)
	context.AfterFunc(ctx, func() { close(stop) })
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{
		Cancel: stop,
		Init: func(server *grpc.Server) error {
			options := policy.Options{Catalog: pack.Catalog, Rules: pack.Rules}
			pulumirpc.RegisterAnalyzerServer(server, newServer(pack.Name, pack.Version, options, func(policy.Finding) {}))
			return nil
		},
	})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(stdout, handle.Port); err != nil {
		return err
	}
	return <-handle.Done
}
