package guard

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Write prints what would be lost and why, and how to go on. With nothing to say it prints nothing.
// Its advice covers the verdicts of other stacks that read the same.
func (v Verdict) Write(w io.Writer, alike ...Verdict) {
	style, refused := report.StyleFor(w), v.Split(false)
	if len(v.Outages) > 0 {
		fmt.Fprintln(w, style.Paint(report.Yellow, "Outage:"), "these changes interrupt service.")
		for _, outage := range v.Outages {
			report.Printf(w, "  %s: %s\n", report.Escape(outage.Name), report.Escape(outage.Why))
		}
		fmt.Fprintln(w)
	}
	if allowed := v.Split(true); len(allowed) > 0 {
		fmt.Fprintln(w, style.Paint(report.Yellow, "Allowed by your consent:"))
		WriteLosses(w, allowed)
		fmt.Fprintln(w)
	}
	if len(refused) > 0 {
		fmt.Fprintln(w, style.Paint(report.Red, "Refused:"), "these changes need your consent.")
		WriteLosses(w, refused)
		fmt.Fprintln(w)
	}
	if slices.ContainsFunc(refused, func(loss Loss) bool { return loss.Op == resource.Forget }) {
		report.Printf(w, "Check first that the credentials and the region are those of this stack.\n\n")
	}
	for _, conflict := range v.Conflicts {
		report.Printf(w, "%s %s.\n  fix: %s\n\n", style.Paint(report.Red, "Refused:"), report.Escape(conflict.Message), report.Escape(conflict.Fix))
	}
	for _, rename := range v.Renames {
		report.Printf(w, "If %s was renamed, keep it by adding this to %s:\n\n", report.Escape(rename.From), report.Escape(rename.To))
		for line := range strings.SplitSeq(rename.Aliases, "\n") {
			fmt.Fprintln(w, "    "+report.Escape(line))
		}
		fmt.Fprintln(w)
	}
	if len(refused) > 0 && len(v.Conflicts) == 0 && !v.Impossible {
		flags := v.Flags()
		for _, other := range alike {
			flags = append(flags, other.Flags()...)
		}
		report.Printf(w, "To go ahead anyway, add: %s\n\n", report.Escape(strings.Join(flags, " ")))
	}
}

// WriteLosses prints a sorted list of losses under their owners.
func WriteLosses(w io.Writer, losses []Loss) {
	losses = Grouped(losses)
	for i, loss := range losses {
		switch {
		case loss.OfOutputs() && (i == 0 || !losses[i-1].OfOutputs()):
			fmt.Fprintln(w, "  outputs that other stacks read")
		case i == 0 || losses[i-1].Owner != loss.Owner:
			fmt.Fprintln(w, "  resource", report.Escape(loss.Owner))
		}
		report.Printf(w, "    %s\n      %s\n", report.Escape(loss.Action()), report.Escape(loss.Why))
	}
}

// Grouped makes one loss, with all the names, of those that read the same but for a child's name.
func Grouped(losses []Loss) (grouped []Loss) {
	for _, loss := range losses {
		if i := slices.IndexFunc(grouped, func(other Loss) bool {
			return !loss.OfOutputs() && other.Owner == loss.Owner && other.Type == loss.Type && other.Op == loss.Op &&
				other.Why == loss.Why && other.Allowed == loss.Allowed && slices.Equal(other.Reasons, loss.Reasons)
		}); i >= 0 {
			grouped[i].Name += ", " + loss.Name
		} else {
			grouped = append(grouped, loss)
		}
	}
	return grouped
}

// Action says what happens and for which inputs, such as "replace assets-bucket (bucket changes)".
func (l Loss) Action() string {
	action := string(l.Op) + " " + l.Name
	switch len(l.Reasons) {
	case 0:
		return action
	case 1:
		return action + " (" + l.Reasons[0] + " changes)"
	default:
		return action + " (" + strings.Join(l.Reasons, ", ") + " change)"
	}
}
