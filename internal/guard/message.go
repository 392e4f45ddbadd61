package guard

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// Write prints what would be lost and why, and how to go on. With no losses it prints nothing.
func (v Verdict) Write(w io.Writer) {
	style := report.StyleFor(w)
	var allowed, refused []Loss
	for _, loss := range v.Losses {
		if loss.Allowed {
			allowed = append(allowed, loss)
		} else {
			refused = append(refused, loss)
		}
	}
	if allowed != nil {
		fmt.Fprintln(w, style.Paint(report.Yellow, "Allowed by --allow-destroy:"))
		WriteLosses(w, allowed)
		fmt.Fprintln(w)
	}
	if refused == nil {
		return
	}
	fmt.Fprintln(w, style.Paint(report.Red, "Refused:"), "these changes need your consent.")
	WriteLosses(w, refused)
	if slices.ContainsFunc(refused, func(loss Loss) bool { return loss.Op == engine.Forget }) {
		fmt.Fprintln(w, "\nCheck first that the credentials and the region are those of this stack.")
	}
	for _, rename := range v.Renames {
		fmt.Fprintf(w, "\nIf %s was renamed, keep it by adding this to %s:\n\n", report.Escape(rename.From), report.Escape(rename.To))
		for line := range strings.SplitSeq(rename.Aliases, "\n") {
			fmt.Fprintln(w, "    "+report.Escape(line))
		}
	}
	fmt.Fprintf(w, "\nTo go ahead anyway, add: %s\n\n", report.Escape(v.Flags()))
}

// WriteLosses prints a sorted list of losses under their owners.
func WriteLosses(w io.Writer, losses []Loss) {
	for i, loss := range losses {
		if i == 0 || losses[i-1].Owner != loss.Owner {
			fmt.Fprintln(w, "  resource", report.Escape(loss.Owner))
		}
		fmt.Fprintf(w, "    %s\n      %s\n", report.Escape(loss.Action()), report.Escape(loss.Why))
	}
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

// Needed lists the qualified names that would allow every refused loss.
func (v Verdict) Needed() []string {
	var names []string
	for _, loss := range v.Losses {
		if !loss.Allowed {
			names = append(names, v.Qualifier+loss.Owner)
		}
	}
	return slices.Compact(names)
}

// Flags is Needed as a command line.
func (v Verdict) Flags() string {
	flags := v.Needed()
	for i, name := range flags {
		flags[i] = Flag(name)
	}
	return strings.Join(flags, " ")
}

// Flag gives the consent for one name, quoted for a shell where it must be.
func Flag(name string) string {
	if _, odd := kit.Stray(name, "-_./"); odd {
		name = "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
	}
	return "--allow-destroy " + name
}
