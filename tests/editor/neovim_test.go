package editor

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// TestNeovim runs neovim.lua in a Neovim that is set up with the lines in the manual.
func TestNeovim(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(root, "docs", "editors.md"))
	must(t, err)
	lines := regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(page)
	if lines == nil {
		t.Fatal("docs/editors.md has no Lua block")
	}
	home := t.TempDir()
	config := filepath.Join(home, "init.lua")
	must(t, os.WriteFile(config, lines[1], 0o600))

	neovim := exec.CommandContext(t.Context(), "nvim", "--headless", "-u", config, "-l", "neovim.lua", filepath.Join(home, "my repo 🚀"))
	neovim.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	if output, err := neovim.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(home, ".local", "state", "nvim", "lsp.log"))
		t.Fatalf("%v\n%s\n%s", err, output, log)
	}
}
