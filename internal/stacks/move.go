package stacks

import (
	"context"
	"errors"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Side is one of the two stacks of a move, with its blueprint as it is now.
type Side struct {
	*engine.Stack
	Blueprint *load.Blueprint
	// FileIsGone says that the stack can no longer be deployed.
	FileIsGone bool
}

// MoveRequest says what to move.
type MoveRequest struct {
	Catalog *kit.Catalog
	// Name is a resource's name or URN.
	Name     string
	From, To Side
	// Command repeats the move.
	Command string
}

// Move hands a resource and its children from one stack's state to another's.
func (s Session) Move(ctx context.Context, request MoveRequest) error {
	from, to := request.From, request.To
	if from.SameAs(to.Stack) {
		return errors.New("that is the same stack\nName another blueprint with --to, or another stack with --to-stack")
	}
	for _, side := range []Side{from, to} {
		defer side.Unlock(ctx)
		if err := side.Lock(ctx); err != nil {
			return err
		}
	}
	move, err := from.PrepareMove(ctx, request.Name, to.Stack, s.Passphrase)
	if errors.Is(err, engine.ErrMoved) {
		s.printf("%s is in stack %s and not in %s, so there is nothing to move.\n", report.Escape(request.Name), to.ID(), from.ID())
		return nil
	} else if err != nil {
		return err
	}
	if !move.Resumed { // otherwise nothing is safer than to finish
		if err := request.checkBlueprints(move); err != nil {
			return err
		}
	}
	s.showMove(request, move)
	if err := s.Confirm("Move these in the state? Nothing in AWS will change."); err != nil {
		return err
	}
	if err := move.Apply(ctx, request.Command); err != nil {
		return err
	}
	next := []Side{to, from}
	if slices.ContainsFunc(move.Cut, func(cut engine.Dependency) bool { return cut.UserMoves }) {
		slices.Reverse(next) // the destination reads an output that the source must first have
	}
	s.printf("Moved. To bring the outputs and dependencies up to date, deploy in this order:\n")
	for _, side := range next {
		if !side.FileIsGone {
			s.printf("  blueprint up %s\n", report.Escape(side.Arguments()))
		}
	}
	return nil
}

// checkBlueprints refuses a move that the next up of either stack would work against.
func (r MoveRequest) checkBlueprints(move *engine.Move) error {
	file := func(side Side) string { return side.Blueprint.Project.Name }
	wanted := eval.Evaluate(r.Catalog, r.To.Blueprint, r.To.ID().Stack)
	for _, moved := range slices.Concat(move.Declared, move.Providers) {
		if !declares(wanted, moved) {
			return refuse("%s does not declare %s (%s), so the next deployment of stack %s would delete or replace what is moved\n"+
				"Edit both blueprints first, then move, and do not deploy either stack in between.", file(r.To), moved.Name, moved.Type, r.To.ID())
		}
	}
	if r.From.ID().Project == r.To.ID().Project {
		return nil
	}
	left := eval.Evaluate(r.Catalog, r.From.Blueprint, r.From.ID().Stack)
	for _, moved := range move.Declared {
		if declares(left, moved) {
			return refuse("%s still declares %s, so the next deployment of stack %s would create another\n"+
				"Edit both blueprints first, then move, and do not deploy either stack in between.", file(r.From), moved.Name, r.From.ID())
		}
	}
	return nil
}

// declares reports whether a blueprint has the resource, under its name or with that name as an alias.
func declares(blueprint *eval.Evaluation, moved *resource.Resource) bool {
	return slices.ContainsFunc(blueprint.Resources, func(r *eval.Resource) bool {
		named := r.Name == moved.Name
		if aliases := load.Get(r.Node, "options", "aliases"); aliases != nil {
			for _, alias := range aliases.Content {
				named = named || slices.Contains([]string{
					load.Text(load.Get(alias, "name")), resource.NameOf(load.Text(alias)), resource.NameOf(load.Text(load.Get(alias, "urn"))),
				}, moved.Name)
			}
		}
		return named && r.Type != nil && r.Type.Token == moved.Type
	})
}

func (s Session) showMove(request MoveRequest, move *engine.Move) {
	from, to := request.From.ID(), request.To.ID()
	s.printf("Moving from stack %s, in %s\n         to stack %s, in %s\n\n", from, report.Escape(request.From.Location()), to, report.Escape(request.To.Location()))
	for _, moved := range move.Resources {
		s.printf("  %s (%s)\n", report.Escape(moved.Name), display.ShortType(moved.Type))
	}
	s.printf("\n")
	var notes []string
	if move.Resumed {
		notes = append(notes, "Stack "+to.String()+" already has these resources, so they are only removed from "+from.String()+".")
	}
	for _, cut := range move.Cut {
		notes = append(notes, cut.User+" uses "+cut.Used+", which will be in another stack: read it through a StackReference.")
	}
	if from.Project == to.Project {
		notes = append(notes, "Both stacks use the same blueprint, so the next deployment of "+from.String()+" creates another "+move.Resources[0].Name+".")
	}
	for _, note := range notes {
		s.printf("%s\n", report.Escape(note))
	}
	if notes != nil {
		s.printf("\n")
	}
}
