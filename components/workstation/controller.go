package workstation

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
	return api{found, cmp.Or(c.patience, usualPatience)}, err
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
	made, err := api.create(ctx, req.Inputs)
	response.ID, response.Output.IPAddress = string(made.ID), made.Address
	if err != nil && made.ID != "" {
		// Pulumi records the workstation as unfinished, and calls Update on the next deployment.
		err = unfinished{err}
	}
	return response, err
}

// unfinished is infer's error for a resource that exists but is not ready, with a message that says why.
type unfinished struct{ error }

func (u unfinished) Unwrap() error {
	return infer.ResourceInitFailedError{Reasons: []string{u.Error()}}
}

func (c controller) Read(ctx context.Context, req infer.ReadRequest[Args, State]) (response infer.ReadResponse[Args, State], err error) {
	api, err := c.connect(ctx)
	if err != nil {
		return response, err
	}
	found, err := api.read(ctx, req.ID)
	switch gone := errors.Is(err, errGone); {
	case gone && req.State.Department == "":
		// Infer always replies with properties, from which Pulumi would import an empty workstation.
		return response, fmt.Errorf("the workstation API has no workstation with the id %s", kit.Quote(req.ID))
	case gone:
		return response, nil // An empty id tells Pulumi that it is gone.
	}
	args := Args{EmployeeName: found.Name, Department: found.Department}
	return infer.ReadResponse[Args, State]{ID: req.ID, Inputs: args, State: State{args, found.Address}}, err
}

func (c controller) Update(ctx context.Context, req infer.UpdateRequest[Args, State]) (infer.UpdateResponse[State], error) {
	response := infer.UpdateResponse[State]{Output: State{req.Inputs, req.State.IPAddress}}
	if req.DryRun {
		return response, checkEndpoint(ctx)
	}
	api, err := c.connect(ctx)
	if err == nil {
		err = api.rename(ctx, req.ID, req.Inputs.EmployeeName)
	}
	if err == nil && req.State.IPAddress == "" {
		var found record
		found, err = api.read(ctx, req.ID)
		response.Output.IPAddress = found.Address
	}
	return response, err
}

func (c controller) Delete(ctx context.Context, req infer.DeleteRequest[State]) (infer.DeleteResponse, error) {
	api, err := c.connect(ctx)
	if err == nil {
		err = api.delete(ctx, req.ID)
	}
	return infer.DeleteResponse{}, err
}
