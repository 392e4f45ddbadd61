package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/policy"
)

func run(args ...string) (status int, output string) {
	var text strings.Builder
	status = Run(components.Catalog(), policy.Default(), args, strings.NewReader(""), &text, &text)
	return status, text.String()
}

func TestEveryCommandsHelpHasAnExampleAndFitsATerminal(t *testing.T) {
	paths := []string{"completion"}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		paths = append(paths, strings.TrimPrefix(cmd.CommandPath(), "blueprint"))
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
	for _, path := range paths {
		_, help := run(append(strings.Fields(path), "--help")...)
		assert.Contains(t, help, "Examples:", path)
		for line := range strings.SplitSeq(help, "\n") {
			assert.LessOrEqual(t, len(line), 80, line)
		}
	}
}

func TestAMistypedCommandGetsASuggestion(t *testing.T) {
	status, output := run("valdate")
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "Did you mean this?\n  validate\n")
}

func TestAWrongNumberOfArgumentsShowsTheUsage(t *testing.T) {
	for line, usage := range map[string]string{
		"import SecureBucket": "import TYPE NAME ID [DIR]", "up a b": "up [DIR]", "stack move": "stack move NAME [DIR]", "config get": "config get KEY [DIR]",
	} {
		status, output := run(strings.Fields(line)...)
		assert.Equal(t, 2, status)
		assert.Contains(t, output, "Usage: blueprint "+usage)
	}
}

func TestAnErrorStaysText(t *testing.T) {
	var output strings.Builder
	exitStatus(errors.New("bad \x1b[2J\n ::error::x"), &output)
	assert.Equal(t, "error: bad \\x1b[2J\n| ::error::x\n", output.String())
}
