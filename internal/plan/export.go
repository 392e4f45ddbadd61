package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/workspace"
)

// pairWithExport finds the one stack that an export is of.
func (p *Plan) pairWithExport(ctx context.Context, request Request, heads workingTree) ([]pair, error) {
	memory, export, err := engine.MemoryOf(ctx, request.Catalog, request.State)
	if err != nil {
		return nil, err
	}
	if request.Stack != "" && export.Stack != "" && request.Stack != export.Stack {
		return nil, fmt.Errorf("%s is an export of the stack %q, not of %q", request.StateName, export.Stack, request.Stack)
	}
	request.Stack = cmp.Or(request.Stack, export.Stack)
	blueprints := heads.blueprints
	if len(blueprints) == 0 {
		return nil, errNoBlueprint(request)
	} else if len(blueprints) > 1 {
		blueprints = slices.DeleteFunc(blueprints, func(b *workspace.Project) bool { return b.Name() != export.Project })
	}
	stacks := stacksOf(blueprints, request.Stack)
	if len(blueprints) == 1 && len(stacks) == 0 {
		return nil, errNoStack(request)
	} else if len(stacks) != 1 {
		return nil, fmt.Errorf("%s matches %s in %s; give the blueprint's folder and --stack",
			request.StateName, report.Plural(len(stacks), "stack"), request.Dir)
	}

	p.Against = request.StateName
	p.assumeRoutinely("The deployed resources match the exported state, and have not drifted since.")
	if export.Pending > 0 {
		p.Assumptions = append(p.Assumptions, "The export has "+report.Plural(export.Pending, "pending operation")+", which changed nothing.")
	}
	return []pair{{head: stacks[0], memory: memory, export: export, compared: true}}, nil
}
