// Package e2e deploys blueprints with the real AWS provider code, against moto. See docs/testing.md.
package e2e

import (
	"os"
	"testing"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func TestMain(m *testing.M) {
	os.Exit(rig.Main(m))
}
