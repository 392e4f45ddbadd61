// Package render writes a plan for a terminal, a program, a pull request or a picture.
package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/secopslog/blueprint/internal/cost"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Formats are the writers, by the names that --format takes.
var Formats = map[string]func(io.Writer, *plan.Plan) error{
	"text": Text, "json": JSON, "markdown": Markdown, "mermaid": Mermaid,
}

// tally sums up changes: "3 to create, 1 to delete".
func tally(stacks ...*plan.Stack) string {
	const uncertain resource.Op = "may change"
	counts := map[resource.Op]int{}
	for _, stack := range stacks {
		retained := retainedIn(stack)
		for _, change := range stack.Changes {
			if change.Op = shownOp(change, retained); change.Uncertain && change.Op == resource.Update {
				change.Op = uncertain
			}
			counts[change.Op]++
		}
	}
	var parts []string
	for _, op := range []resource.Op{resource.Create, resource.Update, resource.Replace, resource.Delete, resource.Retain} {
		if counts[op] > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", counts[op], op))
		}
	}
	if counts[uncertain] > 0 {
		parts = append(parts, fmt.Sprint(counts[uncertain], " that ", uncertain))
	}
	return strings.Join(parts, ", ")
}

func retainedIn(stack *plan.Stack) map[string]bool {
	retained := map[string]bool{}
	for _, step := range stack.Steps {
		if step.Op == resource.Delete && step.Retains() {
			retained[step.URN] = true
		}
	}
	return retained
}

// shownOp does not call a resource deleted that only leaves the state.
func shownOp(change plan.Change, retained map[string]bool) resource.Op {
	if change.Op == resource.Delete && retained[change.URN] {
		return resource.Retain
	}
	return change.Op
}

// outcome is tally, and says "no changes" only of stacks that were really compared.
func outcome(stacks ...*plan.Stack) string {
	counts, impossible := map[plan.Status]int{}, 0
	for _, stack := range stacks {
		impossible += stack.Impossible
		counts[stack.Status]++
	}
	parts := []string{tally(stacks...)}
	if impossible > 0 {
		parts = append(parts, report.Plural(impossible, "change")+" that cannot be made")
	}
	if count := counts[plan.Failed]; count > 0 {
		parts = append(parts, report.Plural(count, "stack")+" not planned")
	}
	if count := counts[plan.Incomparable]; count > 0 {
		parts = append(parts, report.Plural(count, "stack")+" not compared")
	}
	switch text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; "); {
	case text != "":
		return text
	case counts[plan.Unchanged] == len(stacks):
		return "no changes"
	}
	return "no resource changes"
}

func title(stack *plan.Stack) string { return stack.Project + "/" + stack.Stack }

// monthly gives "$36.50 a month", with the difference where every stack was compared.
func monthly(p *plan.Plan, stacks ...*plan.Stack) string {
	has := func(status plan.Status) bool {
		return slices.ContainsFunc(stacks, func(stack *plan.Stack) bool { return stack.Status == status })
	}
	usd, difference := plan.TotalCost(stacks)
	text := cost.Dollars(usd) + " a month"
	switch {
	case has(plan.Failed):
		return text + " (excluding stacks that could not be planned)"
	case p.Against == "" || has(plan.Incomparable):
		return text
	}
	return cost.Compared(usd, difference)
}

func causes(list []plan.Cause) string {
	words := make([]string, len(list))
	for i, c := range list {
		words[i] = c.Words().Say(code)
	}
	return strings.Join(words, "; ")
}

var subnetHeadings = []string{"zone", "tier", "range", "usable IPs", "default route"}

func subnetRow(subnet plan.Subnet) []string {
	usable, route := "?", "none"
	if subnet.Usable > 0 {
		usable = strconv.Itoa(subnet.Usable)
	}
	if subnet.Route != nil {
		route = gatewayName(*subnet.Route)
	}
	if v6 := subnet.RouteIPv6; v6 != nil && v6.Kind == plan.EgressOnlyGateway {
		route += "; IPv6 out"
	} else if v6 != nil {
		route += "; IPv6"
	}
	return []string{subnet.Zone, subnet.Tier, subnet.Range, usable, route}
}

func gatewayName(gateway plan.Gateway) string {
	if gateway.Zone != "" {
		return "NAT in " + gateway.Zone
	}
	return gateway.Kind
}
