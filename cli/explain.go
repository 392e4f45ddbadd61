package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/reference"
	"github.com/secopslog/blueprint/internal/report"
)

func explainCommands() []*cobra.Command {
	return []*cobra.Command{newNewCommand(), newExplainCommand()}
}

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [COMPONENT|RULE]",
		Short: "Describe the catalog, a component or a rule",
		Long: `List the catalog. With a component, show its inputs, defaults, outputs and an
example. With a rule, say why it exists and how to satisfy it.`,
		Example: `  blueprint explain
  blueprint explain SecureBucket
  blueprint explain open-ingress
  blueprint explain rules`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSubjects,
		RunE: func(cmd *cobra.Command, args []string) error {
			pages := []reference.Page{reference.Catalog()}
			if len(args) > 0 {
				pages = reference.Find(args[0])
			}
			if len(pages) == 0 {
				return unknownSubject(args[0])
			}
			var texts []string
			for _, page := range pages {
				texts = append(texts, page.Text(report.StyleFor(cmd.OutOrStdout())))
			}
			_, err := io.WriteString(cmd.OutOrStdout(), strings.Join(texts, "\n"))
			return err
		},
	}
}

func unknownSubject(subject string) error {
	var names []string
	for _, known := range reference.Subjects() {
		names = append(names, known.Name)
	}
	hint := "blueprint explain lists the components, and blueprint explain rules the rules"
	if nearest := kit.Nearest(kit.LastPart(subject), names); nearest != "" {
		hint = "did you mean " + nearest + "?"
	}
	return fmt.Errorf("%s is neither a component nor a rule\n%s", kit.Quote(subject), hint)
}

func completeSubjects(_ *cobra.Command, args []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, subject := range reference.Subjects() {
		if len(args) == 0 && strings.HasPrefix(strings.ToLower(subject.Name), strings.ToLower(typed)) {
			choices = append(choices, cobra.CompletionWithDesc(subject.Name, subject.Summary))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
