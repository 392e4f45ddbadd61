package tests

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Every command pays for the initialisation of every package that is linked.
func TestHeavyPackagesStayOut(t *testing.T) {
	for program, heavy := range map[string][]string{
		"blueprint": {
			"zxcvbn", "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/config", "github.com/pulumi/pulumi/pkg/v3/codegen/nodejs", "github.com/pulumi/pulumi-yaml/pkg/server",
			"github.com/alecthomas/chroma", "github.com/aws/aws-sdk-go-v2/service/ec2", "github.com/stretchr/testify",
		},
		"pulumi-resource-secopslog": {"github.com/pulumi/pulumi/pkg/v3/engine", "github.com/pulumi/pulumi/pkg/v3/backend"},
		"pulumi-analyzer-secopslog": {"github.com/pulumi/pulumi/pkg/v3/engine", "github.com/pulumi/pulumi/pkg/v3/backend"},
	} {
		linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../cmd/"+program).Output()
		require.NoError(t, err)
		for _, name := range heavy {
			if strings.Contains(string(linked), name) {
				t.Errorf("%s links %s, which slows its start; `GODEBUG=inittrace=1` shows by how much", program, name)
			}
		}
	}
}
