package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/savedplan"
)

const planAgain = "Save a new plan with `blueprint preview --save-plan`, and review it."

// again says how to go on after a run that stopped. A saved plan is of the state before that run.
func (r *Run) again(otherwise string) string {
	if r.Plan != nil {
		return "The plan was for the state before this run. " + planAgain + " It shows what is left to do."
	}
	return otherwise
}

func (r *Run) forPlan(ctx context.Context, preview *engine.Preview) (p savedplan.Preview, err error) {
	settings, err := json.Marshal(r.policies.Options.Settings)
	if err != nil {
		return p, err
	}
	p = savedplan.Preview{
		Folder: cmp.Or(r.folder, "."), Project: r.Blueprint.Name(), Catalog: r.Program.Catalog, Changes: preview.Changes, Reads: r.Options.Reads,
		Sources: map[string][]byte{
			load.ProjectFile: r.Program.Project, load.StackFileName(r.Program.Stack): r.Program.StackFile,
			repoconfig.FileName: settings, "the stack's state": preview.State(),
		},
		Secret: r.Blueprint.Project.HoldsSecret(),
		InSameRun: func(reference string) bool {
			return slices.ContainsFunc(r.Options.Previewed, func(other engine.Previewed) bool { return other.Stack.IsNamed(reference, r.Blueprint.Name()) })
		},
	}
	if !r.Open.Sandbox {
		p.Sources["the backend"] = []byte(strings.TrimRight(r.stack.Location(), "/"))
	}
	p.Crypter, err = r.stack.Crypter(ctx)
	return p, err
}

// addToPlan follows a preview that has passed.
func (r *Run) addToPlan(ctx context.Context, preview *engine.Preview) error {
	p, err := r.forPlan(ctx, preview)
	if err == nil {
		err = r.SavePlan.Add(ctx, p)
	}
	if errors.Is(err, savedplan.ErrNoKey) {
		return refuse("stack %s uses a secret, and has no secrets provider yet to protect the saved plan\nSet one up, and commit the stack config file:\n  blueprint stack init %s %s",
			r.stack.ID(), r.Program.Qualifier+r.Program.Stack, shellquote.Join(r.Program.Dir))
	}
	return err
}

func (r *Run) writePlan() error {
	if err := r.SavePlan.Write(); err != nil {
		return err
	}
	r.printf("\nThe plan is saved in %s. To deploy exactly these changes, pass that file to `blueprint up --plan`.\n", report.Escape(r.SavePlan.Name))
	return nil
}

// holdToPlan refuses a preview that is not the saved one.
func (r *Run) holdToPlan(ctx context.Context, preview *engine.Preview) error {
	if r.Plan == nil {
		return nil
	}
	p, err := r.forPlan(ctx, preview)
	if err != nil {
		return err
	}
	if differences := r.Plan.Compare(ctx, p); differences != nil {
		return r.notAsPlanned("this run does not match the plan saved in %s, so nothing was changed", differences)
	}
	return nil
}

// notAsPlanned takes a format for the plan's name.
func (r *Run) notAsPlanned(format string, differences []string) error {
	const most = 20
	if more := len(differences) - most; more > 0 {
		differences = append(differences[:most:most], fmt.Sprintf("and %d more", more))
	}
	return refuse(format+":\n  %s\n%s", r.Plan.Name, strings.Join(differences, "\n  "), planAgain)
}

// beyondPlan is the error of a step that the saved plan does not allow.
type beyondPlan struct{ difference string }

func (e beyondPlan) Error() string { return e.difference }

// approve is engine.Options.Approve under a saved plan.
func (r *Run) approve(change resource.Change) error {
	if difference := r.Plan.Find(cmp.Or(r.folder, ".")).Exceeds(change); difference != "" {
		return beyondPlan{difference}
	}
	return nil
}

// checkPlanned refuses a plan with a stack that the run lacks.
func (e *Environment) checkPlanned() error {
	if e.Command.Plan == nil {
		return nil
	}
	var missing []string
	for _, saved := range e.Command.Plan.Stacks {
		if !slices.ContainsFunc(e.members, func(m *member) bool { return m.folder == saved.Folder }) {
			missing = append(missing, "the plan has a stack in the folder "+saved.Folder+", which is not found")
		}
	}
	if missing == nil {
		return nil
	}
	return e.Command.notAsPlanned("this run does not match the plan saved in %s, so nothing was changed", missing)
}

// exceedsPlan judges a stack's second preview, which has the real outputs of those that it reads.
func (m *member) exceedsPlan() error {
	if m.Plan == nil {
		return nil
	}
	var differences []string
	for _, change := range m.preview.Changes {
		if err := m.approve(change); err != nil {
			differences = append(differences, err.Error())
		}
	}
	if differences == nil {
		return nil
	}
	return m.notAsPlanned("now that the stacks it reads are deployed, it would make changes that are not in %s, so it was not deployed", differences)
}
