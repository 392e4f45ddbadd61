package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	generated, err := files()
	require.NoError(t, err)
	for name, want := range generated {
		committed, err := os.ReadFile(filepath.Join("../..", name))
		require.NoError(t, err)
		assert.True(t, string(want) == string(committed), "%s is stale: run go generate ./...", name)
	}
}
