package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
)

func newRefreshCommand() *cobra.Command {
	var d deployment
	var adopt []string
	cmd := &cobra.Command{
		Use:   "refresh [DIR]",
		Short: "Read the real resources back into a stack's state",
		Example: `  blueprint refresh --stack prod
  blueprint refresh --adopt network-vpc=vpc-0a1b2c3d --clear-pending`,
		RunE: d.runE(func() error { return d.runRefresh(adopt) }),
	}
	d.register(cmd)
	d.registerYes(cmd)
	addAllowDestroyFlag(cmd, &d.allowDestroy)
	cmd.Flags().StringArrayVar(&adopt, "adopt", nil, "settle a create that was cut off, as `NAME=ID`")
	cmd.Flags().BoolVar(&d.options.ClearPending, "clear-pending", false, "drop the other creates that were cut off")
	return cmd
}

func (d *deployment) runRefresh(adopt []string) error {
	d.options.Gate, d.options.Adopt = guard.Gate(d.allowDestroy), map[string]string{}
	for _, pair := range adopt {
		name, id, _ := strings.Cut(pair, "=")
		if name == "" || id == "" {
			return fmt.Errorf("--adopt takes NAME=ID, not %q", pair)
		}
		d.options.Adopt[name] = id
	}
	if err := d.startChanging(); err != nil {
		return err
	}
	preview, err := d.preview(engine.Refresh)
	if err != nil {
		return err
	}
	for _, settled := range preview.Settled {
		if settled.ID == "" {
			d.printf("Clearing the pending create of %s\n", report.Escape(settled.Name))
		} else {
			d.printf("Adopting %s as %s\n", report.Escape(settled.ID), report.Escape(settled.Name))
		}
	}
	if err := d.review(preview); err != nil {
		return err
	}
	if err := d.agree(preview, "Record this in the state? No resource will be changed."); err != nil {
		return err
	}
	if err := d.apply(preview, "Refreshing"); err != nil {
		return err
	}
	d.warnOfPending(slices.DeleteFunc(preview.Pending, func(step engine.Pending) bool { return !step.Create }))
	return nil
}
