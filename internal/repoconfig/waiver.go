package repoconfig

import (
	"fmt"
	"slices"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
)

// Waiver lifts one rule for one resource until a date.
type Waiver struct {
	Rule string `json:"rule"`
	// Resource is NAME, PROJECT/NAME or PROJECT/STACK/NAME.
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
	// Expires is the last day, in UTC, as 2027-06-30.
	Expires string        `json:"expires"`
	Place   finding.Place `json:"-"`

	// file and node are nil for a waiver that comes from policy config.
	file *load.File
	node *yaml.Node
}

const removeWaiver = "Remove the waiver"

// Expired reports whether the waiver's last day is over. One without a
// readable date never applies.
func (w Waiver) Expired(now time.Time) bool {
	lastDay, err := time.Parse(time.DateOnly, w.Expires)
	return err != nil || !now.Before(lastDay.AddDate(0, 0, 1))
}

func (w Waiver) names(f finding.Finding) bool {
	if w.Rule != f.Rule {
		return false
	}
	for _, name := range []string{f.Resource, f.Owner} {
		if name != "" && (w.Resource == name || w.Resource == f.Project+"/"+name ||
			len(f.Stacks) == 1 && w.Resource == f.Project+"/"+f.Stacks[0]+"/"+name) {
			return true
		}
	}
	return false
}

// Waive drops the findings that a waiver lifts. Call it before finding.Tidy,
// while each finding has one stack.
func (s Settings) Waive(findings []finding.Finding, now time.Time) []finding.Finding {
	kept := make([]finding.Finding, 0, len(findings))
	for _, f := range findings {
		named := slices.IndexFunc(s.Waivers, func(w Waiver) bool { return w.names(f) })
		switch {
		case f.Unwaivable || named < 0:
		case slices.ContainsFunc(s.Waivers, func(w Waiver) bool { return w.names(f) && !w.Expired(now) }):
			continue
		default:
			f.Related = append(slices.Clip(f.Related), finding.Related{Place: s.Waivers[named].Place, Note: "its waiver expired on " + s.Waivers[named].Expires})
		}
		kept = append(kept, f)
	}
	return kept
}

// CheckWaivers reports the waivers that lift none of the findings given to
// Waive: expired, unused, or aimed at what cannot be waived. A waiver counts as
// unused only if judged says that this run would have met its finding.
func (s Settings) CheckWaivers(findings []finding.Finding, now time.Time, judged func(Waiver) bool) []finding.Finding {
	var stale []finding.Finding
	var editor quickfix.Editor
	for _, w := range s.Waivers {
		report := finding.Finding{Rule: RuleWaiver, Severity: finding.Warning, Place: w.Place, Unwaivable: true}
		subject := fmt.Sprintf("the waiver of %s for %s", w.Rule, w.Resource)
		switch named := slices.IndexFunc(findings, w.names); {
		case w.Expired(now):
			report.Message, report.Hint = subject+" expired on "+w.Expires, "fix the resource and remove the waiver, or set a later date"
		case named >= 0 && findings[named].Unwaivable:
			report.Message, report.Hint = subject+" has no effect, because the resource cannot be deployed with this error", "fix the resource and remove the waiver"
		case named < 0 && judged(w):
			report.Message, report.Hint = subject+" is unused", "remove it"
		default:
			continue
		}
		if w.file != nil {
			editor.Remove(&report, removeWaiver, w.file, w.node)
		}
		stale = append(stale, report)
	}
	return stale
}
