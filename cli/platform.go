package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/policy"
)

// platform is what a main passes to Run.
type platform struct {
	catalog  *kit.Catalog
	policies []*policy.Rule
}

type platformKey struct{}

func platformOf(cmd *cobra.Command) platform { return cmd.Context().Value(platformKey{}).(platform) }
