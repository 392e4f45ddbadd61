package plan_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/policy"
)

// BenchmarkBase compares one Vpc and some buckets with a commit.
func BenchmarkBase(b *testing.B) {
	for _, buckets := range []int{3, 30, 300} {
		b.Run(fmt.Sprint(buckets, " buckets"), func(b *testing.B) {
			blueprint := "name: bench\nruntime: yaml\nresources:\n  net: {type: secopslog:index:Vpc, properties: {cidrBlock: 10.0.0.0/16}}\n"
			for i := range buckets {
				blueprint += fmt.Sprintf("  data%d: {type: secopslog:index:SecureBucket}\n", i)
			}
			dir := b.TempDir()
			require.NoError(b, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte(blueprint), 0o600))
			for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "base"}} {
				require.NoError(b, exec.CommandContext(b.Context(), "git", append([]string{"-C", dir}, args...)...).Run())
			}
			for b.Loop() {
				made, err := plan.Run(b.Context(), plan.Request{Catalog: components.Catalog(), Policies: policy.Default(), Dir: dir, Base: "HEAD"})
				require.NoError(b, err)
				require.Equal(b, plan.Unchanged, made.Stacks[0].Status)
			}
		})
	}
}
