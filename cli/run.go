package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
)

// runFlags are those of a preview, up, refresh or destroy.
type runFlags struct {
	stackFlags
	deploy.Run
	recursive   bool
	environment deploy.Environment
	format      formatFlag
	// planFile is the value of --save-plan or --plan.
	planFile string
}

// bind gives a command the shared flags, and its workflows for one stack and for --recursive.
func (f *runFlags) bind(cmd *cobra.Command, workflow, recursive func(context.Context) error) *cobra.Command {
	f.register(cmd)
	addRecursiveFlag(cmd, &f.recursive)
	cmd.Flags().IntVar(&f.environment.Parallel, "parallel", 8, "with --recursive, run `N` stacks at once")
	addVerboseFlag(cmd, &f.Verbose)
	cmd.Flags().BoolVar(&f.Verbose, "diff", false, "the same as --verbose")
	cmd.Flags().StringArrayVar(&f.Options.Targets, "target", nil, "change only this `NAME` or URN and its children")
	f.format.register(cmd, "text", "json")
	f.reportMisuse(cmd)
	execute := func(args []string) error {
		f.Out, f.Err, f.Policies = cmd.OutOrStdout(), cmd.ErrOrStderr(), platformOf(cmd).policies
		if isInteractive(cmd) {
			f.Ask = func(prompt string) string { return ask(cmd, prompt) }
		}
		if err := f.readPlan(cmd); err != nil {
			return err
		}
		prepare, run := f.chooseOne, workflow
		if f.recursive {
			prepare, run = f.gather, recursive
		}
		if err := prepare(cmd, args); err != nil {
			return err
		}
		return run(cmd.Context())
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		collectLessOften()
		defer f.catchSignals(cmd)()
		if f.format.name == "json" {
			err = f.runWithJSON(cmd, func() error { return execute(args) })
		} else {
			err = execute(args)
		}
		if errors.Is(err, deploy.ErrRefused) {
			return errFindings
		}
		return asRefusal(err)
	}
	return cmd
}

func (f *runFlags) chooseOne(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("parallel") {
		return errors.New("--parallel needs --recursive\nPULUMI_PARALLEL sets how many steps of one stack run at once")
	}
	chosen, err := f.choose(cmd, args)
	if err != nil {
		return err
	}
	f.Blueprint, f.Program, f.Open = chosen.blueprint, chosen.program, chosen.options
	return f.startPlan(cmd, chosen)
}

func (f *runFlags) changeAll(operation engine.Operation) func(context.Context) error {
	return func(ctx context.Context) error { return f.environment.Change(ctx, operation) }
}

// catchSignals makes a first interrupt stop the run cleanly, and a second at once. A hangup
// never does the latter: a terminal that closes sends several.
func (f *runFlags) catchSignals(cmd *cobra.Command) (release func()) {
	ctx, cancel := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	abandon, signals := make(chan struct{}), make(chan os.Signal, 2)
	f.Options.Abandon = abandon
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A reader that went away, such as head, must not end a run midway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		defer cancel()
		for received := range signals {
			if ctx.Err() == nil {
				cancel()
				f.Note("Stopping after the current steps finish. Interrupt again to stop now.")
			} else if received != syscall.SIGHUP {
				signal.Stop(signals)
				close(abandon)
				return
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

func (f *runFlags) addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.Yes, "yes", "y", false, "do not ask for confirmation")
}

// addUpdateFlags adds the flags that preview and up share.
func (f *runFlags) addUpdateFlags(cmd *cobra.Command) {
	addConsentFlags(cmd, &f.Consent)
	cmd.Flags().BoolVar(&f.Options.Refresh, "refresh", false, "refresh the state from AWS first, to find drift")
	addSettingsFlag(cmd, &f.SettingsFile)
}

func newPreviewCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "preview [DIR]",
		Short: "Show what a deployment would change in a stack",
		Example: `  blueprint preview --stack prod --verbose
  blueprint preview --stack prod --refresh --expect-no-changes
  blueprint preview --stack prod --save-plan prod.plan`,
	}
	cmd.Flags().StringVar(&f.planFile, "save-plan", "", "save the preview in `FILE`, for up --plan")
	f.addUpdateFlags(cmd)
	expectNoChanges := cmd.Flags().Bool("expect-no-changes", false, "exit with status 1 if there are changes")
	return f.bind(cmd, func(ctx context.Context) error { return f.Preview(ctx, *expectNoChanges) },
		func(ctx context.Context) error { return f.environment.Preview(ctx, *expectNoChanges) })
}

func newUpCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "up [DIR]",
		Short: "Validate a blueprint, preview it and deploy it",
		Example: `  blueprint up --sandbox --yes
  blueprint up --stack prod --recursive
  blueprint up --stack prod --yes --allow-destroy old-logs
  blueprint up --plan prod.plan --yes`,
	}
	cmd.Flags().StringVar(&f.planFile, "plan", "", "deploy the plan in `FILE`, from preview --save-plan")
	f.addUpdateFlags(cmd)
	f.addYesFlag(cmd)
	return f.bind(cmd, f.Up, f.changeAll(engine.Up))
}

func newRefreshCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "refresh [DIR]",
		Short: "Update a stack's state to match its resources in AWS",
		Long: `Update a stack's state to match its resources in AWS. Nothing in AWS is changed.

An interrupted run can leave pending creates: resources that may exist in AWS
but are not in the state. Use --adopt for those that exist, with their import
ID, and --clear-pending for the rest.`,
		Example: `  blueprint refresh --stack prod
  blueprint refresh --adopt network-vpc=vpc-0a1b2c3d --clear-pending`,
	}
	f.addYesFlag(cmd)
	addAllowDestroyFlag(cmd, &f.Consent)
	cmd.Flags().Lookup(guard.DestroyFlag).Usage = "remove `NAME` from the state if it is not found"
	adopt := cmd.Flags().StringArray("adopt", nil, "add a pending create to the state, as `NAME=ID`")
	cmd.Flags().BoolVar(&f.Options.ClearPending, "clear-pending", false, "discard pending creates that are not adopted")
	return f.bind(cmd, func(ctx context.Context) error {
		f.Options.Adopt = map[string]string{}
		for _, pair := range *adopt {
			name, id, _ := strings.Cut(pair, "=")
			if name == "" || id == "" {
				return fmt.Errorf("--adopt takes NAME=ID, not %q", pair)
			}
			f.Options.Adopt[name] = id
		}
		return f.Refresh(ctx)
	}, f.changeAll(engine.Refresh))
}

func newDestroyCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "destroy [DIR]",
		Short: "Delete every resource of a stack",
		Long: `Delete every resource of a stack. The command lists the resources that hold
data, and asks you to type the stack's name.

You need --allow-destroy only if other stacks read this stack's outputs, or if
--target would remove a setting from a bucket that is not deleted.`,
		Example: `  blueprint destroy --stack dev
  blueprint destroy --stack dev --yes`,
	}
	f.addYesFlag(cmd)
	addAllowDestroyFlag(cmd, &f.Consent)
	cmd.Flags().Lookup(guard.DestroyFlag).Usage = "allow removing the output or bucket setting `NAME`"
	return f.bind(cmd, func(ctx context.Context) error {
		if f.Yes && f.stack == "" {
			return refuse("destroy --yes requires --stack\nAdd --stack %s if that is the stack to destroy.", f.Program.Stack)
		}
		return f.Destroy(ctx)
	}, f.changeAll(engine.Destroy))
}
