package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
)

func newUpCommand() *cobra.Command {
	var d deployment
	cmd := &cobra.Command{
		Use:   "up [DIR]",
		Short: "Validate a blueprint, preview it and deploy it",
		Example: `  blueprint up --sandbox --yes
  blueprint up --stack prod
  blueprint up --stack prod --yes --allow-destroy old-logs`,
		RunE: d.runE(d.runUp),
	}
	d.registerUpdate(cmd)
	d.registerYes(cmd)
	return cmd
}

// registerUpdate adds the flags that preview and up share.
func (d *deployment) registerUpdate(cmd *cobra.Command) {
	d.register(cmd)
	addAllowDestroyFlag(cmd, &d.allowDestroy)
	cmd.Flags().BoolVar(&d.options.Refresh, "refresh", false, "read the real resources first, to find drift")
	addSettingsFlag(cmd, &d.settingsFile)
}

func (d *deployment) runUp() error {
	if err := d.validate(); err != nil {
		return err
	}
	if err := d.startChanging(); err != nil {
		return err
	}
	d.options.Gate = guard.Gate(d.allowDestroy)
	preview, err := d.preview(engine.Up)
	if err != nil {
		return err
	}
	// Going on could make a second copy, or fail on a range or name that the first one holds.
	if hasPendingCreate(preview.Pending) {
		return refuse("the state is from a run that was cut off, and %s", d.pendingAdvice(preview.Pending))
	}
	d.warnOfPending(preview.Pending)
	if err := d.review(preview); err != nil {
		return err
	}
	if err := d.agree(preview, "Deploy these changes?"); err != nil {
		return err
	}
	return d.apply(preview, "Deploying")
}
