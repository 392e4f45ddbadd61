package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// neighbours answers a StackReference from the sandbox of this blueprint or of
// one beside it, or else with placeholders.
type neighbours struct {
	otherStacks
	store sandboxStore
	run   *run
}

func (n neighbours) GetStackOutputs(ctx context.Context, reference string, _ func(error) error) (property.Map, error) {
	d := n.store.definition
	id := ParseReference(reference, string(d.project.Name))
	if path, found := findSandbox(d.root, id.Project, id.Stack); found {
		snapshot, err := n.store.snapshotAt(ctx, path)
		if err != nil {
			return property.Map{}, err
		}
		return outputsIn(snapshot), nil
	}
	n.run.record.sink.Warningf(diag.RawMessage("", fmt.Sprintf("the outputs of %s are placeholders\n"+
		"To use its own, deploy it in the sandbox of a folder beside this one.", reference)))
	return otherStacks{Memory: &Memory{}}.GetStackOutputs(ctx, reference, nil)
}

func findSandbox(root, project, name string) (path string, found bool) {
	if !tokens.IsName(project) || !tokens.IsName(name) || project == ".." {
		return "", false
	}
	parent := filepath.Dir(root)
	dirs := []string{root, parent}
	beside, _ := os.ReadDir(parent) // an unreadable folder just has none
	for _, entry := range beside {
		dirs = append(dirs, filepath.Join(parent, entry.Name()))
	}
	for _, dir := range dirs {
		if _, err := os.Stat(sandboxPath(dir, project, name)); err == nil {
			return sandboxPath(dir, project, name), true
		}
	}
	return "", false
}
