package components_test

import (
	"testing"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/conformance"
	"github.com/secopslog/blueprint/policy"
)

func TestConformance(t *testing.T) {
	conformance.Run(t, components.Catalog(), kit.PackageName, policy.Default())
}
