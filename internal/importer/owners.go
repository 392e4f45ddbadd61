package importer

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// checkOwners refuses what a stack of the backend manages already, but for this stack's raw resources.
func (r *Run) checkOwners(ctx context.Context, stack *engine.Stack) error {
	var ids []string
	for _, child := range r.found.Children {
		ids = append(ids, child.ID, kit.Text(child.Outputs, "arn"))
	}
	managed, skipped, err := stack.FindManaged(ctx, slices.DeleteFunc(ids, func(id string) bool { return id == "" }))
	if err != nil {
		return err
	}
	for _, why := range skipped {
		report.Printf(r.Err, "warning: cannot check whether another stack manages it: %s\n", report.Escape(why.Error()))
	}
	for _, m := range managed {
		part, setting := r.isPart(m), r.isSetting(m)
		switch own := m.Stack == stack.ID(); {
		case own && (part || setting) && !r.isInComponent(m):
			r.released = append(r.released, m)
		case !part: // Another stack may go on managing a setting that the component has nothing to do with.
		case own:
			return refuse("%s is in stack %s already, as %s", report.Escape(m.ID), m.Stack, report.Escape(m.Name))
		default:
			return refuse("stack %s manages %s, as %s, so nothing was imported\nTwo stacks would undo each other's changes, and either could delete it. "+
				"Move it with `blueprint stack move`, or first remove it from that stack with retainOnDelete.", m.Stack, report.Escape(m.ID), report.Escape(m.Name))
		}
	}
	return nil
}

// isPart reports one of the resources that were read, or a setting of theirs that the catalog may write.
func (r *Run) isPart(m engine.Managed) bool {
	facts := r.factsOf(m.Type)
	return slices.ContainsFunc(r.found.Children, func(child kit.ImportedChild) bool {
		if facts != nil && facts.SettingOf != nil && facts.SettingOf.Type == child.Type {
			return m.ID == child.ID || m.ID == kit.Text(child.Outputs, "arn")
		}
		if m.Type != child.Type && (facts == nil || facts.Token != child.Type) {
			return false
		}
		if arn := kit.Text(child.Outputs, "arn"); arn != "" && m.ARN != "" { // An id may be in use in each account and region.
			return arn == m.ARN
		}
		return m.ID == child.ID
	})
}

// isSetting knows a setting of any type by its service, and by having the id of what it configures.
func (r *Run) isSetting(m engine.Managed) bool {
	main := r.found.Children[0]
	service, _, _ := strings.Cut(main.Type, "/")
	return m.ID == main.ID && m.ARN == "" && strings.HasPrefix(m.Type, service+"/")
}

// factsOf also finds a type by an equivalent token.
func (r *Run) factsOf(token string) *kit.ResourceType {
	for _, entry := range r.Program.Catalog.Entries() {
		for i, facts := range entry.Types {
			if facts.Token == token || slices.Contains(facts.Equivalents, token) {
				return &entry.Types[i]
			}
		}
	}
	return nil
}

func (r *Run) isInComponent(m engine.Managed) bool {
	return slices.ContainsFunc(strings.Split(string(urn.URN(m.URN).QualifiedType()), urn.TypeDelimiter), func(token string) bool {
		return r.Program.Catalog.PackageOf(token) != nil
	})
}
