package host_test

import (
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/host"
)

// This is the whole main function of the plugin pulumi-resource-secopslog.
func ExampleMain() {
	host.Main(components.Catalog(), "secopslog")
}
