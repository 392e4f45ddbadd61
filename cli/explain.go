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
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "explain [COMPONENT|RULE]",
		Short: "Describe the catalog, a component or a rule",
		Long: `List the catalog. With a component, show its inputs, defaults, outputs and an
example. With a rule, say why it exists and how to fix its findings.

With --format markdown, print the full reference page of the catalog or rules.`,
		Example: `  blueprint explain
  blueprint explain SecureBucket
  blueprint explain open-ingress
  blueprint explain rules
  blueprint explain SecureBucket --format json
  blueprint explain --format markdown > components.md
  blueprint explain rules --format markdown > rules.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSubjects,
		RunE: func(cmd *cobra.Command, args []string) error {
			if format.name == "json" {
				subject := append(args, "")[0]
				if data, found := manualOf(cmd).Data(subject); found {
					return report.WriteJSON(cmd.OutOrStdout(), data)
				}
				return unknownSubject(manualOf(cmd), subject)
			}
			text, err := explanation(manualOf(cmd), args, format.name == "markdown", report.StyleFor(cmd.OutOrStdout()))
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
			}
			return err
		},
	}
	format.register(cmd, "text", "markdown", "json")
	return cmd
}

func manualOf(cmd *cobra.Command) reference.Manual {
	return reference.Manual{Catalog: platformOf(cmd).catalog, Policies: platformOf(cmd).policies}
}

func explanation(manual reference.Manual, args []string, markdown bool, style report.Style) (string, error) {
	switch {
	case len(args) == 0 && markdown:
		return manual.TypesMarkdown(), nil
	case len(args) == 0:
		return manual.Overview().Text(style), nil
	case markdown && strings.EqualFold(args[0], reference.AllRules):
		return manual.RulesMarkdown(), nil
	}
	var texts []string
	for _, page := range manual.Find(args[0]) {
		if markdown {
			texts = append(texts, page.Markdown(1))
		} else {
			texts = append(texts, page.Text(style))
		}
	}
	if texts == nil {
		return "", unknownSubject(manual, args[0])
	}
	return strings.Join(texts, "\n"), nil
}

func unknownSubject(manual reference.Manual, subject string) error {
	var names []string
	for _, known := range manual.Subjects() {
		names = append(names, known.Name)
	}
	hint := "Run `blueprint explain` to list the components, or `blueprint explain rules` to list the rules."
	if nearest := kit.Nearest(kit.LastPart(subject), names); nearest != "" {
		hint = "did you mean " + nearest + "?"
	}
	return fmt.Errorf("%s is neither a component nor a rule\n%s", kit.Quote(subject), hint)
}

func completeSubjects(cmd *cobra.Command, args []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, subject := range manualOf(cmd).Subjects() {
		if len(args) == 0 && strings.HasPrefix(strings.ToLower(subject.Name), strings.ToLower(typed)) {
			choices = append(choices, cobra.CompletionWithDesc(subject.Name, subject.Summary))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
