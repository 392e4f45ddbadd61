package starter

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACatalogDependsOnWhatTheBinaryWasBuiltFrom(t *testing.T) {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	const commit = "v0.2.1-0.20270102030405-0123456789ab"
	for name, c := range map[string]struct {
		module debug.Module
		source string
		want   Dependency
	}{
		"release":          {debug.Module{Version: "v0.2.0"}, ownModule, Dependency{Version: "v0.2.0"}},
		"installed commit": {debug.Module{Version: commit, Sum: "h1:x"}, checkout, Dependency{Version: commit}},
		"local commit":     {debug.Module{Version: commit}, checkout, Dependency{Checkout: checkout}},
		"edited release":   {debug.Module{Version: "v0.2.0+dirty"}, checkout, Dependency{Checkout: checkout}},
		"replaced":         {debug.Module{Version: "v0.0.0", Replace: &debug.Module{}}, checkout, Dependency{Checkout: checkout}},
		"checkout is gone": {debug.Module{Version: "(devel)"}, t.TempDir(), Dependency{}},
	} {
		c.module.Path = ownModule
		assert.Equal(t, c.want, dependencyOf(&debug.BuildInfo{Main: c.module}, c.source), name)
		assert.Equal(t, c.want, dependencyOf(&debug.BuildInfo{Deps: []*debug.Module{&c.module}}, c.source), "%s, in a team's binary", name)
	}
}

func TestTheGoModOfARelease(t *testing.T) {
	files, err := CatalogModule{Module: "example.com/acme", Dependency: Dependency{Version: "v0.2.0"}}.moduleFiles()
	require.NoError(t, err)
	assert.Equal(t, "module example.com/acme\n\ngo "+goVersion+"\n\nrequire github.com/secopslog/blueprint v0.2.0\n", string(files["go.mod"]))
	own, err := os.ReadFile("../../go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(own), "\ngo "+goVersion+"\n")
}
