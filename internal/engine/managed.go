package engine

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/export"
)

// Managed is a resource that a stack's state holds.
type Managed struct {
	Stack         StackID
	URN, Type, ID string
	Name, ARN     string
}

// FindManaged lists the resources of the backend's stacks, this one included, whose id or ARN is one of those given.
// It needs no key. Skipped explains each state that could not be looked into.
func (s *Stack) FindManaged(ctx context.Context, ids []string) (found []Managed, skipped []error, err error) {
	all := &surveyed{}
	all.inspect = func(name string, content []byte) {
		if !slices.ContainsFunc(ids, func(id string) bool { return bytes.Contains(content, []byte(id)) }) {
			return
		}
		state, err := export.Load(export.Stdin, bytes.NewReader(content))
		if err != nil {
			all.skip(name, errors.New("its state is damaged or from a newer version"))
			return
		}
		all.mutex.Lock()
		defer all.mutex.Unlock()
		for _, r := range state.Resources {
			urn, arn := resource.URN(r.URN), kit.Text(r.Outputs.Decode(), "arn")
			if r.Custom && !r.External && !r.PendingReplacement && (slices.Contains(ids, r.ID) || slices.Contains(ids, arn)) {
				found = append(found, Managed{StackID{string(urn.Project()), string(urn.Stack())}, r.URN, r.Type, r.ID, urn.Name(), arn})
			}
		}
	}
	err = s.store.survey(ctx, all)
	slices.SortFunc(found, func(a, b Managed) int { return strings.Compare(a.URN, b.URN) })
	return found, all.skipped, err
}
