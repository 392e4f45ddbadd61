package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
)

func newPreviewCommand() *cobra.Command {
	var d deployment
	var expectNoChanges bool
	cmd := &cobra.Command{
		Use:   "preview [DIR]",
		Short: "Show what up would change in a deployed stack",
		Example: `  blueprint preview --stack prod --diff
  blueprint preview --stack prod --refresh --expect-no-changes`,
		RunE: d.runE(func() error { return d.runPreview(expectNoChanges) }),
	}
	d.registerUpdate(cmd)
	cmd.Flags().BoolVar(&expectNoChanges, "expect-no-changes", false, "exit 1 if up would change a resource")
	return cmd
}

func (d *deployment) runPreview(expectNoChanges bool) error {
	if err := d.validate(); err != nil {
		return err
	}
	if err := d.start(); err != nil {
		return err
	}
	d.options.LookOnly = true
	preview, err := d.preview(engine.Up)
	if err != nil {
		return err
	}
	if d.sandbox {
		d.printf("This is the sandbox: it says nothing of what is in AWS.\n")
	}
	d.warnOfPending(preview.Pending)
	if err := d.review(preview); err != nil {
		return err
	}
	if expectNoChanges && slices.ContainsFunc(preview.Changes, needsWork) {
		return refuse("no changes were expected, but there are some")
	}
	return nil
}

// needsWork leaves out drift, which counts only where up would undo it.
func needsWork(change engine.Change) bool {
	return change.Op != engine.Same && change.Op != engine.Drift
}
