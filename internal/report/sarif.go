package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/secopslog/blueprint/internal/finding"
)

func writeSARIF(w io.Writer, r Report) error {
	run := sarif.NewRunWithInformationURI("blueprint", "https://github.com/secopslog/blueprint").
		WithColumnKind("unicodeCodePoints")
	ruleIndex := map[string]int{}
	for _, f := range r.Findings {
		index, listed := ruleIndex[f.Rule]
		if !listed {
			index = len(ruleIndex)
			ruleIndex[f.Rule] = index
			run.Tool.Driver.AddRule(sarifRule(f.Rule, r.Rules))
		}
		result := sarif.NewRuleResult(f.Rule).WithRuleIndex(index).
			WithLevel(string(f.Severity)).WithMessage(sarifMessage(Details(f)))
		place := sarifLocation(f.Place)
		if f.URN != "" {
			place.AddLogicalLocation(sarif.NewLogicalLocation().WithFullyQualifiedName(f.URN))
		}
		result.AddLocation(place)
		for i, related := range f.Related {
			result.AddRelatedLocation(sarifLocation(related.Place).WithID(i).WithMessage(sarifMessage(Escape(related.Note))))
		}
		run.Results = append(run.Results, result)
	}
	return WriteJSON(w, sarif.NewReport().AddRun(run))
}

func sarifRule(name string, rules []Rule) *sarif.ReportingDescriptor {
	text := func(text string) *sarif.MultiformatMessageString {
		return sarif.NewMultiformatMessageString().WithText(sarifText.Replace(text))
	}
	descriptor := sarif.NewRule(name).WithShortDescription(text(name))
	if i := slices.IndexFunc(rules, func(rule Rule) bool { return rule.Name == name }); i >= 0 {
		descriptor.WithFullDescription(text(rules[i].Why)).WithHelp(text(rules[i].Fix))
	}
	return descriptor
}

// sarifText escapes what SARIF would read as a link, "[text](target)", or as a placeholder, "{0}".
var sarifText = strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}")

func sarifMessage(text string) *sarif.Message { return sarif.NewTextMessage(sarifText.Replace(text)) }

func sarifLocation(place finding.Place) *sarif.Location {
	if place.File == "" {
		return sarif.NewLocation()
	}
	uri := url.URL{Path: filepath.ToSlash(place.File)}
	if filepath.IsAbs(place.File) {
		uri.Scheme = "file"
	}
	physical := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String()))
	if place.Line > 0 {
		physical.WithRegion(sarif.NewRegion().WithStartLine(place.Line).
			WithStartColumn(place.Column).WithEndColumn(max(place.Column, place.EndColumn)))
	}
	return sarif.NewLocationWithPhysicalLocation(physical)
}
