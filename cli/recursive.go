package cli

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/workspace"
)

func addRecursiveFlag(cmd *cobra.Command, recursive *bool) {
	cmd.Flags().BoolVar(recursive, "recursive", false, "run for every blueprint in and below DIR")
}

func folderIn(args []string) string { return append(slices.Clone(args), ".")[0] }

// chooseAll picks the named stack of every blueprint in and below the folder that args name, if they do.
// A blueprint without that stack's file is left out, unless the command can do without one.
func (f stackFlags) chooseAll(cmd *cobra.Command, args []string, needsFile bool) (stacks []*chosenStack, err error) {
	if f.stack == "" || strings.Count(f.stack, "/") > 1 {
		return nil, errors.New("--recursive needs a stack's name without a project, such as --stack dev")
	}
	dir, name := folderIn(args), path.Base(f.stack)
	projects, err := workspace.Search(dir)
	if err != nil {
		return nil, err
	}
	var others, leftOut []string
	for _, project := range projects {
		folder := filepath.Join(dir, project.Folder)
		if hasStack := !needsFile || project.Stack(name) != nil || f.sandbox && len(project.Stacks) == 0; !hasStack || project.Foreign() {
			others, leftOut = append(others, project.StackNames()...), append(leftOut, folder)
			continue
		}
		chosen, err := f.choose(cmd, []string{folder})
		if err != nil {
			return nil, err
		}
		stacks = append(stacks, chosen)
	}
	if stacks == nil {
		advice := "Create the stack in each with `blueprint stack init " + name + "`."
		if nearest := kit.Nearest(name, others); nearest != "" && nearest != name {
			advice = "Did you mean " + nearest + "?"
		}
		return nil, refuse("no blueprint in or below %s has a %s\n%s", dir, load.StackFileName(name), advice)
	}
	if leftOut != nil {
		report.Printf(cmd.OutOrStdout(), "Skipped (not a blueprint, or no %s): %s\n\n",
			report.Escape(load.StackFileName(name)), report.Escape(report.Clip(strings.Join(leftOut, ", "))))
	}
	return stacks, nil
}

// gather sets up the environment of a command with --recursive.
func (f *runFlags) gather(cmd *cobra.Command, args []string) error {
	for _, flag := range []string{"target", "adopt", "clear-pending"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s works on only one stack\nName that blueprint's folder, and leave out --recursive", flag)
		}
	}
	if f.environment.Parallel < 1 {
		return errors.New("--parallel must be at least 1")
	}
	stacks, err := f.chooseAll(cmd, args, cmd.Name() != "destroy")
	if err != nil {
		return err
	}
	if err := f.startPlan(cmd, stacks[0]); err != nil {
		return err
	}
	f.Open = stacks[0].options
	f.environment.Command, f.environment.Dir = &f.Run, folderIn(args)
	for _, chosen := range stacks {
		f.environment.Add(chosen.blueprint, chosen.program)
	}
	return nil
}

// unlockAll releases the lock of each stack that --recursive takes.
func (f stackFlags) unlockAll(cmd *cobra.Command, args []string) error {
	stacks, err := f.chooseAll(cmd, args, false) // as destroy does
	if err != nil {
		return err
	}
	unlocked := 0
	for _, chosen := range stacks {
		stack, err := engine.Open(cmd.Context(), chosen.program, chosen.options)
		exists := chosen.program.StackFile != nil
		if err == nil && !exists {
			exists, err = stack.Exists(cmd.Context())
		}
		if err == nil && exists {
			unlocked++
			err = stack.ForceUnlock(cmd.Context())
		}
		if err != nil {
			return asRefusal(fmt.Errorf("%s: %w", chosen.program.Dir, err))
		}
	}
	if unlocked == 0 {
		return refuse("no blueprint in or below %s has a stack %s", folderIn(args), f.stack)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Unlocked %s.\n", report.Plural(unlocked, "stack"))
	return err
}
