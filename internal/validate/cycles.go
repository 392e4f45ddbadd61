package validate

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
)

const ruleStackCycle = "stack-cycle"

// link is a StackReference between two stacks, each written PROJECT/STACK.
type link struct {
	claim
	from, to string
}

// checkCycles reports each reference that closes a cycle of stacks, with the others on it.
func checkCycles(references []referencedStack) (findings []finding.Finding) {
	var stacks []string
	links := map[string][]link{}
	for _, r := range references {
		project, stack := r.project(), r.parts[len(r.parts)-1]
		from := r.at.Project + "/" + r.at.Stacks[0]
		if project != "" && stack != "" {
			stacks, links[from] = append(stacks, from), append(links[from], link{r.claim, from, project + "/" + stack})
		}
	}
	var path []link
	onPath, visited := map[string]int{}, map[string]bool{}
	var visit func(stack string)
	visit = func(stack string) {
		if visited[stack] {
			return
		}
		visited[stack], onPath[stack] = true, len(path)
		for _, next := range links[stack] {
			if start, closes := onPath[next.to]; closes {
				findings = finding.Append(findings, next.closing(path[start:]))
				continue
			}
			path = append(path, next)
			visit(next.to)
			path = path[:len(path)-1]
		}
		delete(onPath, stack)
	}
	for _, stack := range stacks {
		visit(stack)
	}
	return findings
}

func (l link) closing(others []link) finding.Finding {
	f := l.finding(ruleStackCycle, "use the value itself, or refer to another stack", "the stack %s has a StackReference to itself", report.Clip(l.from))
	f.Severity = finding.Error
	if len(others) == 0 {
		return f
	}
	const mostShown = 10
	stacks := []string{report.Clip(l.from)}
	for _, other := range others[:min(len(others), mostShown)] {
		stacks = append(stacks, report.Clip(other.from))
		f.Related = append(f.Related, other.related(report.Clip(other.from+" reads "+other.to))...)
	}
	if len(others) > mostShown {
		stacks = append(stacks, "...")
	}
	f.Message = "these stacks reference each other, so none can be deployed first: " + strings.Join(slices.Concat(stacks, stacks[:1]), " → ")
	f.Hint = "remove one of these references, or move what both need to a separate stack"
	return f
}
