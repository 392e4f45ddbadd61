package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// printf escapes its arguments, most of which come from AWS.
func (r *Run) printf(format string, args ...string) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = report.Escape(r.hideSecrets(arg))
	}
	report.Printf(r.Out, format, escaped...)
}

// hideSecrets masks the secret inputs of a resource that was written already, since AWS may have the same values.
func (r *Run) hideSecrets(text string) string {
	var hide func(v property.Value, secret bool)
	hide = func(v property.Value, secret bool) {
		if secret = secret || v.Secret(); secret && v.IsString() && v.AsString() != "" {
			text = strings.ReplaceAll(text, v.AsString(), "[secret]")
		}
		kit.MapElements(v, func(_ any, element property.Value) property.Value {
			hide(element, secret)
			return element
		})
	}
	if r.draft != nil {
		hide(property.New(r.draft.Inputs), false)
	}
	return text
}

func (r *Run) showAdditions() {
	for _, f := range r.files.both() {
		if f.added != "" {
			r.printf("Adding to %s:\n", f.path)
			for line := range strings.Lines(f.added) {
				fmt.Fprintln(r.Out, "  "+report.EscapeLine(strings.TrimSuffix(line, "\n")))
			}
			r.printf("\n")
		}
	}
}

func (r *Run) showDifferences() {
	var real, written property.Map
	for _, name := range r.differing() {
		given := r.draft.Inputs.Get(name)
		real, written = real.Set(name, asWritten(r.realInputs().Get(name), given)), written.Set(name, given)
	}
	if real.Len() > 0 {
		r.printf("The blueprint differs from what is in AWS:\n")
		display.New(r.Out).Difference("  ", real, written)
		r.printf("\n")
	}
}

// asWritten takes the written form of each part that is equal, so that being a secret is no difference.
func asWritten(real, written property.Value) property.Value {
	if kit.Equal(real, written) {
		return written
	}
	return kit.MapElements(real, func(step any, element property.Value) property.Value {
		return asWritten(element, kit.Inspect(written, step))
	})
}

func (r *Run) showOutcome(next []resource.Change, verdict guard.Verdict) {
	if r.written != nil {
		r.printf("%s is already in the blueprint, and is imported with the inputs written there.\n\n", r.Name)
		r.showDifferences()
	}
	differing := r.differing()
	kept := slices.DeleteFunc(slices.Clone(r.found.Kept), func(line string) bool { return slices.Contains(differing, r.found.KeptBy[line]) })
	showList(r, "Settings that are kept:", kept, func(line string) { r.printf("  - %s\n", line) })
	showList(r, "Settings that the next deployment makes stricter:", r.found.Tightened, func(t kit.Tightening) {
		if r.printf("  - %s\n", t.What); t.Whom != "" {
			r.printf("    This could block access for %s.\n", t.Whom)
		}
	})
	showList(r, "Settings that "+r.Entry.Name()+" has no input for:", r.found.Unexpressed, func(lost kit.Unexpressed) {
		if loss := lossOf(verdict, lost.Child); loss != nil {
			r.printf("  - %s\n    The next deployment needs your consent to remove it: %s\n", lost.What, verdict.Flag(*loss))
		} else {
			r.printf("  - %s\n    It stays as it is in AWS.\n", lost.What)
		}
	})
	if len(r.released) > 0 {
		r.printf("These are removed from the state, but not deleted from AWS:\n")
		for _, raw := range r.released {
			r.printf("  - %s (%s)\n", raw.Name, display.ShortType(raw.Type))
		}
		r.printf("\n")
	}
	r.printf("Preview of the next deployment: %s\n", display.Planned(next))
	display.New(r.Out).TreeWith(next, func(change resource.Change) []string {
		if note := display.Note(change); note != "" {
			return []string{report.Escape(note)}
		}
		return nil
	})
	if r.printf("\n"); len(verdict.Losses) > 0 {
		r.printf("It will need your consent, with %s:\n", strings.Join(verdict.Flags(), " "))
		guard.WriteLosses(r.Out, verdict.Losses)
		r.printf("\n")
	}
	if others := r.otherStacks(); r.written == nil && len(others) > 0 {
		r.printf("The other stacks (%s) share this blueprint. The next deployment of each creates a new %s, unless you import one there first.\n\n",
			strings.Join(others, ", "), r.Entry.Name())
	}
}

func showList[T any](r *Run, heading string, items []T, show func(T)) {
	r.printf("%s\n", heading)
	for _, item := range items {
		show(item)
	}
	if len(items) == 0 {
		r.printf("  none\n")
	}
	r.printf("\n")
}
