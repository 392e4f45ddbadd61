package repoconfig

import (
	"cmp"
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

// waiverIndex finds waivers by their rule and resource, so that many of them and many findings take little time.
type waiverIndex map[string]map[string][]int

func (s Settings) indexWaivers() waiverIndex {
	index := waiverIndex{}
	for i, w := range s.Waivers {
		if index[w.Rule] == nil {
			index[w.Rule] = map[string][]int{}
		}
		index[w.Rule][w.Resource] = append(index[w.Rule][w.Resource], i)
	}
	return index
}

// naming gives the positions of the waivers that name a finding, in order.
func (index waiverIndex) naming(f *finding.Finding) (positions []int) {
	resources := index[f.Rule]
	for _, name := range []string{f.Resource, f.Owner} {
		if resources == nil || name == "" {
			continue
		}
		positions = append(append(positions, resources[name]...), resources[f.Project+"/"+name]...)
		if len(f.Stacks) == 1 {
			positions = append(positions, resources[f.Project+"/"+f.Stacks[0]+"/"+name]...)
		}
	}
	slices.Sort(positions)
	return positions
}

// Waive drops the findings that a waiver lifts. Call it before finding.Tidy,
// while each finding has one stack.
func (s Settings) Waive(findings []finding.Finding, now time.Time) []finding.Finding {
	kept, index := make([]finding.Finding, 0, len(findings)), s.indexWaivers()
	for _, f := range findings {
		switch named := index.naming(&f); {
		case f.Unwaivable || len(named) == 0:
		case slices.ContainsFunc(named, func(i int) bool { return !s.Waivers[i].Expired(now) }):
			continue
		default:
			f.Related = append(slices.Clip(f.Related), finding.Related{Place: s.Waivers[named[0]].Place, Note: "its waiver expired on " + s.Waivers[named[0]].Expires})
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
	index, first := s.indexWaivers(), make([]*finding.Finding, len(s.Waivers))
	for i := range findings {
		for _, named := range index.naming(&findings[i]) {
			first[named] = cmp.Or(first[named], &findings[i])
		}
	}
	for i, w := range s.Waivers {
		report := finding.Finding{Rule: RuleWaiver, Severity: finding.Warning, Place: w.Place, Unwaivable: true}
		subject := fmt.Sprintf("the waiver of %s for %s", w.Rule, w.Resource)
		switch named := first[i]; {
		case w.Expired(now):
			report.Message, report.Hint = subject+" expired on "+w.Expires, "fix the resource and remove the waiver, or set a later date"
		case named != nil && named.Unwaivable:
			report.Message, report.Hint = subject+" has no effect, because the resource cannot be deployed with this error", "fix the resource and remove the waiver"
		case named == nil && judged(w):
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
