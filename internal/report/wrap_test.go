package report

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
)

func TestWrappingKeepsWhatIsCopiedWholeAtEveryWidth(t *testing.T) {
	const words = "some plain words, 日本語 and well-known ones "
	for _, whole := range []string{
		"arn:aws:logs:eu-west-1:123456789012:log-group:a-b-c", "urn:pulumi:dev::my-shop::secopslog:index:Vpc::my-net", "`blueprint stack init my-stack`",
		"--allow-destroy old-logs", "blueprint up apps/my-shop --stack dev", "aws ec2 revoke-security-group-ingress --group-id sg-1",
		"add: --allow-destroy a --allow-harm b", "x ::error::y", "cp /state/backups/dev.1.json /state/stacks/dev.json", "git fetch --depth=1 origin main",
	} {
		for width := 20; width < 100; width++ {
			style := Style{Coloured: true, Width: width}
			line := "  " + words + words + style.Paint(Cyan, "run:") + " " + whole
			wrapped := style.Wrap(line, 4)
			assert.Equal(t, line, strings.ReplaceAll(wrapped, "\n    ", " "))
			assert.Contains(t, wrapped, strings.TrimPrefix(whole, "add: "))
			for part := range strings.SplitSeq(wrapped, "\n") {
				if ansi.StringWidth(part) > width {
					assert.True(t, strings.HasSuffix(whole, strings.TrimSpace(part)), "%d: %q", width, part)
				}
			}
			assert.Equal(t, line, Style{}.Wrap(line, 4))
		}
	}
}
