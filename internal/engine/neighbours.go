package engine

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/workspace"
)

// neighbours answers a StackReference from the sandbox of a blueprint
// in the same repository or beside this one, or else with placeholders.
type neighbours struct {
	otherStacks
	store sandboxStore
	run   *run
}

func (n neighbours) GetStackOutputs(ctx context.Context, reference string, _ func(error) error) (property.Map, error) {
	if path, found := n.find(ParseReference(reference, string(n.store.definition.project.Name))); found {
		snapshot, err := n.store.snapshotAt(ctx, path)
		if err != nil {
			return property.Map{}, err
		}
		return outputsIn(snapshot), nil
	}
	n.run.record.sink.Warningf(diag.RawMessage("", fmt.Sprintf("the outputs of %s are placeholders\n"+
		"To get its outputs, deploy that stack with --sandbox first. Its blueprint must be in this git repository or next to this folder.", reference)))
	return otherStacks{Memory: &Memory{}}.GetStackOutputs(ctx, reference, nil)
}

func (n neighbours) find(id StackID) (path string, found bool) {
	if !tokens.IsName(id.Project) || !tokens.IsName(id.Stack) || id.Project == ".." {
		return "", false
	}
	dirs := workspace.Nearby(n.store.definition.root)
	if dir, found := n.run.options.Group.folderOf(id); found {
		dirs = slices.Values([]string{dir})
	}
	for dir := range dirs {
		if _, err := os.Stat(sandboxPath(dir, id.Project, id.Stack)); err == nil {
			return sandboxPath(dir, id.Project, id.Stack), true
		}
	}
	return "", false
}
