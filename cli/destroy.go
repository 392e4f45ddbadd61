package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
)

func newDestroyCommand() *cobra.Command {
	var d deployment
	cmd := &cobra.Command{
		Use:   "destroy [DIR]",
		Short: "Delete every resource of a stack",
		Example: `  blueprint destroy --stack dev
  blueprint destroy --stack dev --yes`,
		RunE: d.runE(d.runDestroy),
	}
	d.register(cmd)
	d.registerYes(cmd)
	return cmd
}

func (d *deployment) runDestroy() error {
	name := d.chosen.program.Stack
	if d.yes && d.stack == "" {
		return refuse("destroy --yes needs the stack to be named\nAdd --stack %s if that is the one.", name)
	}
	if err := d.startChanging(); err != nil {
		return err
	}
	preview, err := d.preview(engine.Destroy)
	if err != nil {
		return err
	}
	d.warnOfPending(preview.Pending)
	if holdings := guard.Holdings(preview.Changes); len(holdings) > 0 {
		d.printf("\nThese hold data or an address, which will be lost:\n")
		guard.WriteLosses(d.cmd.OutOrStdout(), holdings)
	}
	if !d.yes && changesAnything(preview.Result) && ask(d.cmd, "\nType the stack's name, "+name+", to destroy it: ") != name {
		return errDeclined
	}
	return d.apply(preview, "Destroying")
}
