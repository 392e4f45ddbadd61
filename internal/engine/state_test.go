package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
)

func (r *rig) writeState(checkpoint string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.checkpointPath()), 0o700))
	require.NoError(r, os.WriteFile(r.checkpointPath(), []byte(checkpoint), 0o600))
}

func (r *rig) editState(from, to string) {
	var compact bytes.Buffer
	require.NoError(r, json.Compact(&compact, []byte(readFile(r.T, r.checkpointPath()))))
	require.Contains(r, compact.String(), from)
	r.writeState(strings.ReplaceAll(compact.String(), from, to))
}

func TestStateFromANewerCatalogIsRefused(t *testing.T) {
	r, source := newRig(t), buckets("files")
	r.run(source, Up, Options{})
	r.editState(`"catalogVersion":"`+kit.Version+`"`, `"catalogVersion":"99.0.0"`)

	for _, operation := range []Operation{Up, Refresh, Destroy} {
		_, err := r.open(source).Preview(t.Context(), operation, Options{})
		require.ErrorAs(t, err, new(RefusedError))
		assert.ErrorContains(t, err, "Upgrade blueprint to 99.0.0")
	}
}

func TestEachPackageIsComparedWithItsOwnVersion(t *testing.T) {
	team := *components.Catalog().Lookup("secopslog:index:SecureBucket")
	team.Definition = kit.Definition{Token: "acme:index:Team", Version: "5.0.0"}
	catalog := components.Catalog().With(&team)
	check := func(outer, inner string) error {
		versioned := func(token tokens.Type, parent tokens.Type, version string) *pkgresource.State {
			return &pkgresource.State{
				Type: token, URN: resource.NewURN("dev", "shop", parent, token, token.Name().String()),
				Outputs: resource.PropertyMap{kit.VersionOutput: resource.NewProperty(version)},
			}
		}
		return checkCatalogVersion(catalog, &deploy.Snapshot{Resources: []*pkgresource.State{
			versioned("other:index:Thing", "", "99.0.0"),
			versioned("acme:index:Team", "", outer),
			versioned("secopslog:index:SecureBucket", "acme:index:Team", inner),
		}})
	}
	require.NoError(t, check("5.0.0", kit.Version))
	require.NoError(t, check("4.0.0", "0.0.1"))
	require.ErrorContains(t, check("5.0.1", kit.Version), "Team was deployed by acme 5.0.1")
	require.ErrorContains(t, check("5.0.0", "4.0.0"), "SecureBucket was deployed by secopslog 4.0.0")
}

// Run with -race: see program.Untangle.
func TestStringsWithSeveralReferencesDoNotRace(t *testing.T) {
	// A secret resolves at once, so what follows it is looked up while the interpreter still runs.
	source := buckets("first", "second") + "variables:\n  hush: {'fn::secret': x}\n  word: y\n"
	for i := range 200 {
		source += fmt.Sprintf("  v%d: ${hush}/${word}/${first.arn}/${second.bucketName}\n", i)
	}
	source += "outputs: {last: '${v199}'}\n"
	stack, err := Open(t.Context(), Program{Catalog: components.Catalog(), Dir: t.TempDir(), Project: []byte(source), Stack: "dev"}, OpenOptions{Sandbox: true})
	require.NoError(t, err)

	for range 2 { // on an empty stack, and on a deployed one
		preview, err := stack.Preview(t.Context(), Up, guarded())
		require.NoError(t, err, "%v", preview.Diagnostics)
		result, err := stack.Apply(t.Context(), preview, nil)
		require.NoError(t, err, "%v", result.Diagnostics)
		_, outputs := result.Outputs()
		assert.Regexp(t, `^x/y/arn:aws:s3:::first-.*/second-`, outputs.Get("last").AsString())
	}
}

func TestStateHoldsNoSourcePathsOfThisProgram(t *testing.T) {
	r := newRig(t)
	r.run(buckets("files"), Up, Options{})
	assert.NotContains(t, readFile(t, r.checkpointPath()), ".go#")
}
