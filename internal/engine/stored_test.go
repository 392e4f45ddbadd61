package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/workstation/workstationtest"
)

// The fixtures are made as the program would make them.
func init() { OmitStackTraces() }

// Each release deployed testdata/deployed/VERSION.yaml, to a backend and to the sandbox.
// A change here would be a change to people's stacks: add the states of a new
// release with NEW_FIXTURE=1, and never rewrite one.
func TestStoredStateShowsNoChanges(t *testing.T) {
	t.Setenv("SECOPSLOG_WORKSTATION_API_URL", workstationtest.NewServer(t).URL)
	blueprints, err := filepath.Glob("testdata/deployed/*.*.*.yaml")
	require.NoError(t, err)
	require.Contains(t, blueprints, filepath.FromSlash("testdata/deployed/"+kit.Version+".yaml"))
	for _, blueprint := range blueprints {
		for suffix, sandbox := range map[string]bool{".json": false, ".sandbox.json": true} {
			source, fixture := readFile(t, blueprint), strings.TrimSuffix(blueprint, ".yaml")+suffix
			t.Run(filepath.Base(fixture), func(t *testing.T) {
				r := newRig(t)
				r.sandbox = sandbox
				if os.Getenv("NEW_FIXTURE") != "" && filepath.Base(fixture) == kit.Version+suffix {
					r.run(source, Up, Options{})
					require.NoError(t, os.WriteFile(fixture, []byte(readFile(t, r.checkpointPath())), 0o600))
				}
				r.writeState(readFile(t, fixture))

				r.requireSettled(source)
				if !sandbox { // which never decrypts
					outputs, err := r.open(source).Outputs(t.Context(), true)
					require.NoError(t, err)
					assert.Equal(t, "not-a-real-token", outputs.Get("token").AsString())
				}
			})
		}
	}
}

func TestStoredStateCoversEveryType(t *testing.T) {
	for _, suffix := range []string{".json", ".sandbox.json"} {
		state := readFile(t, "testdata/deployed/"+kit.Version+suffix)
		covers := func(token string) {
			assert.True(t, strings.Contains(state, `"type":"`+token+`"`), "%s%s has no %s", kit.Version, suffix, token)
		}
		for _, entry := range components.Catalog().Entries() {
			covers(entry.Token)
			for _, child := range entry.Types {
				covers(child.Token)
			}
		}
	}
}
