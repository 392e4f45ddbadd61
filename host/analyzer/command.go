package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/settings"
	"github.com/secopslog/blueprint/policy"
)

const usage = `This is a Pulumi policy pack. Give Pulumi its path:

  pulumi-analyzer-secopslog config [FILE] > policy.json
  pulumi up --policy-pack PATH --policy-pack-config policy.json

config prints FILE, or the git root's .blueprint.yaml, as policy config.`

// Run is the executable. Pulumi starts it with its own address as the last argument.
func Run(args []string, stdout io.Writer) error {
	switch {
	case len(args) == 0 || slices.Contains([]string{"help", "-h", "--help"}, args[0]):
		_, err := fmt.Fprintln(stdout, usage)
		return err
	case args[0] == "version" || args[0] == "--version":
		_, err := fmt.Fprintln(stdout, kit.Version)
		return err
	case args[0] == "config" && len(args) == 1:
		return printConfig("", stdout)
	case args[0] == "config" && len(args) == 2:
		return printConfig(args[1], stdout)
	}
	engine := args[len(args)-1]
	if _, _, err := net.SplitHostPort(engine); err != nil {
		return errors.New("unknown arguments; see pulumi-analyzer-secopslog --help")
	}
	return serve(engine, stdout)
}

func printConfig(file string, stdout io.Writer) error {
	rules, err := settings.For(".", file)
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
func serve(engine string, stdout io.Writer) error {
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
			pulumirpc.RegisterAnalyzerServer(server, New(components.Catalog(), policy.Default(), settings.Settings{}))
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
