package workstation

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/secopslog/blueprint/components/kit"
)

// controller is a Workstation's life cycle. Its zero value has the usual patience.
type controller struct{ patience patience }

func (controller) Annotate(a infer.Annotator) { a.SetToken("index", "Workstation") }

// WireDependencies keeps the address known in the preview of a rename, so that rules built from it show no change.
func (controller) WireDependencies(f infer.FieldSelector, args *Args, state *State) {
	f.OutputField(&state.IPAddress).DependsOn(f.InputField(&args.Department).Computed())
}

func (c controller) connect(ctx context.Context) (api, error) {
	found, err := findEndpoint(ctx)
	return api{endpoint: found, patience: cmp.Or(c.patience, usualPatience)}, err
}

// checkEndpoint lets a preview fail on settings that would stop the deployment halfway.
func checkEndpoint(ctx context.Context) error {
	if kit.IsOffline(ctx) {
		return nil
	}
	_, err := findEndpoint(ctx)
	return err
}

func (c controller) Create(ctx context.Context, req infer.CreateRequest[Args]) (infer.CreateResponse[State], error) {
	response := infer.CreateResponse[State]{Output: State{Args: req.Inputs}}
	if req.DryRun {
		return response, checkEndpoint(ctx)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return response, err
	}
	key := rand.Text()
	made, reply, err := api.create(ctx, req.Inputs, key)
	response.ID, response.Output.IPAddress = string(made.ID), made.Address
	if made.ID == "" && reply.mayHaveActed {
		response.ID, err = provisional+key, fmt.Errorf("%w\n%w", err, errUnconfirmed)
	}
	if err != nil && response.ID != "" {
		// Pulumi records the workstation as unfinished, and calls Update on the next deployment.
		err = unfinished{err}
	}
	return response, err
}

// provisional starts the id of a workstation whose create got no usable reply; the idempotency key follows.
// The key is kept in state because none that could be derived tells a retry from a deliberate second order.
const provisional = "unconfirmed:"

var errUnconfirmed = errors.New("the workstation may have been created; the next deployment retries the same request, and does not create a second one")

// identify returns the API's id for a recorded workstation, or else the key that it was ordered with.
func identify(recordedID string, state State) (id, key string) {
	if state.ConfirmedID != nil {
		return *state.ConfirmedID, ""
	}
	if key, found := strings.CutPrefix(recordedID, provisional); found && state.Department != "" && state.IPAddress == "" {
		return "", key
	}
	return recordedID, ""
}

// unfinished is infer's error for a resource that exists but is not ready, with a message that says why.
type unfinished struct{ error }

func (u unfinished) Unwrap() error {
	return infer.ResourceInitFailedError{Reasons: []string{u.Error()}}
}

// Read also replaces a provisional id, which Update cannot.
func (c controller) Read(ctx context.Context, req infer.ReadRequest[Args, State]) (response infer.ReadResponse[Args, State], err error) {
	id, key := identify(req.ID, req.State)
	if key != "" { // Only an order can tell, and a refresh must make nothing.
		return infer.ReadResponse[Args, State](req), unfinished{errUnconfirmed}
	}
	api, err := c.connect(ctx)
	if err != nil {
		return response, err
	}
	found, err := api.read(ctx, id)
	switch gone := errors.Is(err, errGone); {
	case gone && req.State.Department == "":
		// Infer always replies with properties, from which Pulumi would import an empty workstation.
		return response, fmt.Errorf("the workstation API has no workstation with the id %s", kit.Quote(id))
	case gone:
		return response, nil // An empty id tells Pulumi that it is gone.
	}
	args := Args{EmployeeName: found.Name, Department: found.Department}
	return infer.ReadResponse[Args, State]{ID: id, Inputs: args, State: State{Args: args, IPAddress: found.Address}}, err
}

func (c controller) Update(ctx context.Context, req infer.UpdateRequest[Args, State]) (infer.UpdateResponse[State], error) {
	response := infer.UpdateResponse[State]{Output: req.State}
	response.Output.Args = req.Inputs
	if req.DryRun {
		return response, checkEndpoint(ctx)
	}
	api, err := c.connect(ctx)
	if err != nil {
		return response, err
	}
	id, key := identify(req.ID, req.State)
	if key != "" {
		made, _, err := api.create(ctx, req.State.Args, key)
		if made.ID == "" {
			return response, err
		}
		id = string(made.ID)
		response.Output.ConfirmedID, response.Output.IPAddress = &id, made.Address
		p.GetLogger(ctx).Warningf("the workstation's id is %s; the stack shows a temporary id until it is refreshed", kit.Quote(id))
	}
	err = api.rename(ctx, id, req.Inputs.EmployeeName)
	if key != "" && errors.Is(err, errGone) {
		// Recording the id lets a refresh see that it is gone.
		return response, unfinished{err}
	}
	if err == nil && response.Output.IPAddress == "" {
		var found record
		found, err = api.read(ctx, id)
		response.Output.IPAddress = found.Address
	}
	return response, err
}

func (c controller) Delete(ctx context.Context, req infer.DeleteRequest[State]) (response infer.DeleteResponse, err error) {
	api, err := c.connect(ctx)
	if err != nil {
		return response, err
	}
	id, key := identify(req.ID, req.State)
	if key != "" {
		made, reply, err := api.create(ctx, req.State.Args, key)
		if reply.status == http.StatusBadRequest || reply.status == http.StatusUnprocessableEntity {
			return response, nil // The API would have answered a key that it had made a workstation for.
		}
		if made.ID == "" {
			return response, err
		}
		id = string(made.ID)
	}
	return response, api.delete(ctx, id)
}
