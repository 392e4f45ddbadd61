package editor

import (
	"os/exec"
	"testing"
)

func TestTheVSCodeExtensionTypeChecksAndIsPackaged(t *testing.T) {
	t.Parallel()
	if output, err := exec.CommandContext(t.Context(), "make", "-C", root, "vscode").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
