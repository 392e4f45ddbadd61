package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

func deployCommands() []*cobra.Command {
	return []*cobra.Command{
		newPreviewCommand(), newUpCommand(), newRefreshCommand(), newDestroyCommand(),
		newImportCommand(), newOutputCommand(), newConfigCommand(), newStackCommand(),
	}
}

// stackFlags choose one stack, real or in the sandbox.
type stackFlags struct {
	stack   string
	sandbox bool
}

func (f *stackFlags) register(cmd *cobra.Command) {
	addStackFlag(cmd, &f.stack)
	addSandboxFlag(cmd, &f.sandbox)
}

func addSandboxFlag(cmd *cobra.Command, sandbox *bool) {
	cmd.Flags().BoolVar(sandbox, "sandbox", false, "use a simulated AWS, with state in .blueprint/")
}

func addStackFlag(cmd *cobra.Command, stack *string) {
	cmd.Flags().StringVarP(stack, "stack", "s", "", "stack name (default: the only stack, or dev)")
	_ = cmd.RegisterFlagCompletionFunc("stack", completeStack) // fails only if the flag is missing
}

// completeStack offers the stacks of the last argument that is a blueprint's folder.
func completeStack(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, dir := range append([]string{"."}, args...) {
		if blueprint, err := load.Dir(dir); err == nil {
			names = blueprint.StackNames()
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// chosenStack is one stack of a blueprint that has been read.
type chosenStack struct {
	blueprint *load.Blueprint
	program   engine.Program
	options   engine.OpenOptions
}

// choose reads the blueprint in the folder that args name, if they do, and picks the stack.
func (f stackFlags) choose(cmd *cobra.Command, args []string) (*chosenStack, error) {
	dir := "."
	if len(args) > 0 {
		dir = args[0]
	}
	blueprint, err := f.load(cmd, dir)
	if err != nil {
		return nil, err
	}
	qualified, err := blueprint.ChooseStack(f.stack)
	if err != nil {
		return nil, err
	}
	nameStart := strings.LastIndex(qualified, "/") + 1
	chosen := &chosenStack{
		blueprint: blueprint,
		program:   engine.Program{Catalog: platformOf(cmd).catalog, Dir: dir, Project: blueprint.Project.Text, Qualifier: qualified[:nameStart], Stack: qualified[nameStart:]},
		options:   engine.OpenOptions{Sandbox: f.sandbox},
	}
	if file := blueprint.Stack(chosen.program.Stack); file != nil {
		chosen.program.StackFile = file.Text
	}
	if isInteractive(cmd) {
		chosen.options.OfferLocalState = func() bool {
			return deploy.Agrees(ask(cmd, "No backend is set. Store state on this machine, in ~/.pulumi? [y/N] "))
		}
	}
	return chosen, nil
}

// withoutBlueprint annotates a command that needs only a stack's state.
const withoutBlueprint = "works without a blueprint"

// load reads a blueprint. Where there is none, a stack's full name says all that some commands need.
func (f stackFlags) load(cmd *cobra.Command, dir string) (*load.Blueprint, error) {
	blueprint, err := load.Dir(dir)
	_, stateIsEnough := cmd.Annotations[withoutBlueprint]
	if !stateIsEnough && cmd.Name() != "destroy" || !errors.Is(err, load.ErrNoBlueprint) && !errors.Is(err, fs.ErrNotExist) {
		return blueprint, err
	}
	parts := strings.Split(f.stack, "/")
	if len(parts) != 3 || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w\nIf the blueprint no longer exists, run this in a folder without a blueprint, with the stack's full name:\n  %s --stack organization/PROJECT/STACK", err, cmd.CommandPath())
	}
	return &load.Blueprint{Dir: dir, Project: load.Parse(load.ProjectFile, fmt.Appendf(nil, "name: %q\nruntime: yaml\n", parts[1]))}, nil
}

func (f stackFlags) open(cmd *cobra.Command, args []string) (*engine.Stack, error) {
	chosen, err := f.choose(cmd, args)
	if err != nil {
		return nil, err
	}
	stack, err := engine.Open(cmd.Context(), chosen.program, chosen.options)
	return stack, asRefusal(err)
}

// exportState returns a stack's state as `pulumi stack export` writes it.
func (f stackFlags) exportState(cmd *cobra.Command, args []string) ([]byte, error) {
	stack, err := f.open(cmd, args)
	if err != nil {
		return nil, err
	}
	return stack.Export(cmd.Context())
}

func (c *chosenStack) requireFile() error {
	return asRefusal(deploy.RequireStackFile(c.blueprint, c.program.Stack))
}

// asRefusal gives the engine's refusals their exit status.
func asRefusal(err error) error {
	if errors.As(err, new(engine.RefusedError)) {
		return refuse("%w", err)
	}
	return err
}

func isInteractive(cmd *cobra.Command) bool {
	return report.IsTerminal(cmd.InOrStdin()) && report.IsTerminal(cmd.ErrOrStderr())
}

// ask reads one line. An interrupt or the end of input gives an empty answer.
func ask(cmd *cobra.Command, prompt string) string {
	fmt.Fprint(cmd.ErrOrStderr(), prompt)
	answer := make(chan string, 1)
	go func() {
		input := bufio.NewScanner(cmd.InOrStdin())
		input.Scan()
		answer <- strings.TrimSpace(input.Text())
	}()
	select {
	case line := <-answer:
		return line
	case <-cmd.Context().Done():
		fmt.Fprintln(cmd.ErrOrStderr())
		return ""
	}
}
