package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/fix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/workspace"
)

// checkFixable refuses what cannot be written back, before anything is read from it.
func checkFixable(paths []string) error {
	for _, path := range paths {
		if path == workspace.StandardInput {
			path = "standard input"
		} else if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode().IsRegular() {
			continue
		}
		return fmt.Errorf("--fix cannot edit %s; name a file or a folder", report.Escape(path))
	}
	return nil
}

// fixFiles applies the certain fixes, and returns the validation of the result with the findings that are gone.
func fixFiles(run validate.Run) (left validate.Summary, fixed []finding.Finding, err error) {
	result, err := fix.Certain(run)
	if err == nil {
		err = result.Save()
	}
	return result.Left, append([]finding.Finding{}, result.Fixed...), err
}

// notesOf is where lines for people go, so that they break no format that a program reads.
func notesOf(cmd *cobra.Command, format string) io.Writer {
	switch report.Format(format) {
	case report.Text, report.GitHub:
		return cmd.OutOrStdout()
	case report.JSON:
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

func printFixed(out io.Writer, fixed []finding.Finding) {
	for _, f := range fixed {
		report.Printf(out, "%s\n", report.Escape(fmt.Sprintf("Fixed %s:%d (%s): %s", f.File, f.Line, f.Rule, report.Clip(f.Fixes[0].Title))))
	}
	if len(fixed) > 0 {
		fmt.Fprintln(out)
	}
}

// fixAdvice is the last line of the text format, or "".
func fixAdvice(left []finding.Finding, fixing bool) string {
	switch certain := fix.Count(left); {
	case certain > 0:
		return "Run again with --fix to fix " + report.Plural(certain, "finding") + ".\n"
	case fixing && len(left) > 0:
		return "--fix skips fixes that are ambiguous or could change a resource or its access.\n"
	}
	return ""
}
