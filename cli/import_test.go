package cli

import (
	"os"
	"os/exec"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/encoding"

	"github.com/secopslog/blueprint/internal/startup"
)

// This test's program imports cli, and through it every public package but cli/startup.
func TestImportingChangesNothingInTheProcess(t *testing.T) {
	assert.False(t, startup.Enabled(), "TERM and the collector were touched")

	request := &pulumirpc.RegisterResourceRequest{StackTrace: &pulumirpc.StackTrace{}}
	_, err := encoding.GetCodecV2("proto").Marshal(request)
	require.NoError(t, err)
	assert.NotNil(t, request.StackTrace, "the codec was replaced")

	self := exec.CommandContext(t.Context(), os.Args[0], "-test.list", t.Name())
	self.Env = append(os.Environ(), startup.WatchdogVariable+"=1")
	listed, err := self.Output()
	require.NoError(t, err)
	assert.Contains(t, string(listed), t.Name(), "it exited before main")
}
