package deploy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/cost"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/summary"
)

// showPreview prints what workOut returned.
func (r *Run) showPreview(preview *engine.Preview, err error) error {
	if problemErr := r.showProblems(preview.Result); problemErr != nil {
		return problemErr
	}
	if err != nil {
		return r.explainFailure("the preview", preview.Result, err, "Nothing was changed.")
	}
	if preview.Empty && r.operation == engine.Up && !r.Open.Sandbox {
		r.printf("This stack has no resources in that backend yet.\n\n")
	}
	verdict := r.guard(preview).Review(preview.Changes)
	summary.Write(r.Out, summary.Run{
		Catalog: r.Program.Catalog, Changes: preview.Changes, Verdict: verdict, Blueprint: r.checked.Evaluation,
		Targeted: len(r.Options.Targets) > 0, Verbose: r.Verbose,
	}.Entries())
	if before, after := preview.Outputs(); r.operation == engine.Up && before.Len() > 0 && !before.Equals(after) {
		r.printf("Outputs:\n")
		display.New(r.Out).Difference("  ", before, after)
		r.printf("\n")
	}
	if fixed := cost.OfChanges(r.Program.Catalog, preview.Changes); r.operation == engine.Up && fixed.DifferenceUSD != 0 {
		r.printf("Fixed cost: %s\n  A %s.\n\n", cost.Compared(fixed.MonthlyUSD, fixed.DifferenceUSD), cost.Basis)
	}
	summary.WriteAccess(r.Out, summary.AccessOf(r.access(preview), r.Verbose))
	heading := "No changes"
	if changesAnything(preview.Result) || verdict.Refused() {
		heading = "Preview"
	}
	r.printf("%s: %s\n", heading, display.Planned(preview.Changes))
	if len(r.drift) > 0 && r.operation == engine.Up {
		return refuse("%s", r.drift)
	}
	return nil
}

// writtenIn gives the inputs that an update records, for the next preview to compare with.
func writtenIn(e *eval.Evaluation) map[engine.Named]property.Map {
	written := map[engine.Named]property.Map{}
	for _, r := range e.Resources {
		if r.Type != nil && r.Type.InCatalog() && r.Type.IsComponent() {
			written[engine.Named{Type: r.Type.Token, Name: r.Name}], _ = r.Written()
		}
	}
	return written
}
