package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"

	"github.com/secopslog/blueprint/internal/resource"
)

// Remove deletes the state and the history of a stack that has no resources, if confirm returns nil.
// It needs no key.
func (s *Stack) Remove(ctx context.Context, confirm func() error) error {
	defer s.Unlock(ctx)
	if err := s.Lock(ctx); err != nil {
		return err
	}
	state, err := s.store.load(ctx)
	if err != nil {
		return err
	} else if state == nil {
		return fmt.Errorf("stack %s has no state in %s, so nothing was removed", s.definition.Stack, s.Location())
	}
	snapshot, err := decode(ctx, state, backendsecrets.BlindingProvider)
	if err != nil {
		return err
	}
	for _, held := range resourcesIn(snapshot) {
		if !resource.IsBuiltIn(held.Type) {
			return RefusedError{fmt.Sprintf("stack %s still has resources, such as %s\nDestroy it first:\n  blueprint destroy %s",
				s.definition.Stack, held.Name, s.Arguments())}
		}
	}
	if pending := pendingIn(snapshot); len(pending) > 0 {
		return RefusedError{fmt.Sprintf("a run was interrupted while it worked on %s, which may exist in AWS\nResolve the pending operation first:\n  blueprint refresh %s",
			pending[0].Name, s.Arguments())}
	}
	if len(snapshot.Resources) > 0 { // It is deployed, and may be nothing but outputs.
		if err := s.checkUnread(ctx); err != nil {
			return err
		}
	}
	if err := confirm(); err != nil {
		return err
	}
	if err := s.checkUnchanged(ctx, state); err != nil {
		return err
	}
	return s.store.remove(context.WithoutCancel(ctx))
}

func (s *Stack) checkUnread(ctx context.Context) error {
	readers, _, err := s.Readers(ctx, &Survey{})
	if err != nil || len(readers) == 0 {
		return err
	}
	names := make([]string, len(readers))
	for i, reader := range readers {
		names[i] = reader.String()
	}
	return RefusedError{fmt.Sprintf("stack %s is still read by %s\nDestroy those stacks or deploy them without the reference, or else destroy this stack first:\n  blueprint destroy %s",
		s.ID(), strings.Join(names, ", "), s.Arguments())}
}

func (b *backendStore) remove(ctx context.Context) error {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored == nil {
		return err
	}
	// Pulumi would count a provider or a StackReference as a resource.
	_, err = b.backend.RemoveStack(ctx, stored, true, false)
	return b.explainLock(err)
}

func (s sandboxStore) remove(context.Context) error {
	return errors.Join(os.RemoveAll(strings.TrimSuffix(s.path(), ".json")+historyFolder), os.Remove(s.path()))
}
