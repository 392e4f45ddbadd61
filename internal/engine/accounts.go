package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	pulumiresource "github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// The AWS provider takes another account for a change in place: the state would go on listing resources that
// the new credentials cannot find. Here it replaces the provider, as another region does. The old resources
// are retained, since the run may have no credentials for their account.

const awsProviderType = "pulumi:providers:aws"

// destination is what a provider's settings say of its account.
type destination struct {
	// accounts are sorted. One that is not known is a placeholder or "?".
	accounts     []string
	role, secret bool
}

func destinationOf(inputs property.Map) (d destination) {
	settings := sandbox.Settings(inputs)
	role, allowed := settings.Get("assumeRole"), settings.Get("allowedAccountIds")
	if d.secret = role.Secret(); role.IsMap() {
		role = role.AsMap().Get("roleArn")
	}
	named := []property.Value{role}
	if d.role = !role.IsNull(); !d.role {
		if named, d.secret = []property.Value{allowed}, allowed.Secret(); allowed.IsArray() {
			named = allowed.AsArray().AsSlice()
		}
	}
	for _, value := range named {
		switch d.secret = d.secret || value.Secret(); {
		case value.IsNull():
		case !value.IsString():
			d.accounts = append(d.accounts, "?")
		case access.AccountOf(value.AsString()) != "":
			d.accounts = append(d.accounts, access.AccountOf(value.AsString()))
		default:
			d.accounts = append(d.accounts, value.AsString())
		}
	}
	slices.Sort(d.accounts)
	d.accounts = slices.Compact(d.accounts)
	return d
}

func (d destination) key() string { return strings.Join(d.accounts, " ") }

func (d destination) known() bool {
	return len(d.accounts) > 0 && !slices.ContainsFunc(d.accounts, func(id string) bool { return access.AccountOf(id) == "" })
}

func (d destination) String() string {
	switch {
	case len(d.accounts) == 0:
		return "the account of the current credentials"
	case d.secret:
		return "an account that is secret"
	case !d.known():
		return "an account that is not known yet"
	}
	return "account " + strings.Join(d.accounts, " or ")
}

// accounts is what a state says of where its resources are.
type accounts struct {
	// providers are by ID.
	providers map[string]destination
	// inARNs lists, by the key of a destination, the accounts that its resources are really in.
	inARNs map[string][]string
}

func accountsIn(snapshot *deploy.Snapshot) accounts {
	a := accounts{map[string]destination{}, map[string][]string{}}
	if snapshot == nil {
		return a
	}
	for _, state := range snapshot.Resources { // a provider comes before its resources
		if state.Type == awsProviderType {
			a.providers[string(state.ID)] = destinationOf(pulumiresource.FromResourcePropertyMap(state.Inputs))
		}
		provider, found := a.destinationFor(state)
		if arn := state.Outputs["arn"]; found && arn.IsString() {
			id, key := access.AccountOf(arn.StringValue()), provider.key()
			if id != "" && id != sandbox.DefaultAccount && !slices.Contains(a.inARNs[key], id) {
				a.inARNs[key] = append(a.inARNs[key], id)
				slices.Sort(a.inARNs[key])
			}
		}
	}
	return a
}

func (a accounts) destinationFor(state *pkgresource.State) (d destination, found bool) {
	d, found = a.providers[state.Provider[strings.LastIndex(state.Provider, ":")+1:]]
	return d, found
}

// compare returns nil where the account stays the same, or where the edit only narrows down an account that was left to the credentials.
func (a accounts) compare(from, to destination) *resource.AccountChange {
	if from.key() == to.key() {
		return nil
	}
	if actual := a.inARNs[from.key()]; actual != nil {
		from.accounts = actual
	}
	if from.key() == to.key() || len(from.accounts) == 0 && !to.role {
		return nil
	}
	shared := slices.ContainsFunc(from.accounts, func(id string) bool { return slices.Contains(to.accounts, id) })
	return &resource.AccountChange{From: from.String(), To: to.String(), Moves: from.known() && to.known() && !shared}
}

// accountTracker follows the providers that an update registers. The zero value finds no change.
type accountTracker struct {
	accounts
	// providerOf gives the URN of each registered resource's provider, and registered the providers' destinations by old and new URN.
	providerOf map[string]string
	registered map[string]destination
}

func (a accounts) track() accountTracker {
	return accountTracker{a, map[string]string{}, map[string]destination{}}
}

func (t accountTracker) noteProvider(step pulumiengine.StepEventMetadata) {
	if t.registered == nil || step.Type != awsProviderType || step.New == nil || step.Op == deploy.OpRefresh {
		return
	}
	t.registered[string(step.URN)] = destinationOf(resourceOfEvent(step.New).Inputs)
	if step.Old != nil {
		t.registered[string(step.Old.URN)] = t.registered[string(step.URN)]
	}
}

// mark says of a change whether its account does. What is deleted goes by its successor, or else by its provider's.
func (t accountTracker) mark(change *Change) {
	if t.registered == nil || change.Op == Drift || change.Op == Forget {
		return
	}
	if change.New != nil {
		t.providerOf[change.URN] = change.New.Provider
	}
	if change.Old == nil || change.Op == Create {
		return
	}
	next, found := t.providerOf[change.URN]
	if !found {
		next = formerURN(change.Old.Provider, change.Old.ProviderID)
	}
	from, wasAWS := t.providers[change.Old.ProviderID]
	if to, isAWS := t.registered[next]; wasAWS && isAWS {
		change.Account = t.compare(from, to)
	}
}

// formerURN gives a provider's URN as it was before separateProviders.
func formerURN(urn, id string) string { return strings.TrimSuffix(urn, "-"+id) }

// leaveBehind corrects a simulated run's changes to those of a real one, which starts by retaining these resources in the state.
func leaveBehind(changes []Change) {
	for i, change := range changes {
		if change.LeavesAccount() && change.Removes() {
			old := *change.Old
			old.RetainOnDelete = true
			changes[i].Old = &old
		}
	}
}

// checkLeftBehind stops a move that the preview did not show, and for which nothing was retained.
func checkLeftBehind(change Change) error {
	if !change.LeavesAccount() || !change.Removes() || change.Retains() {
		return nil
	}
	return RefusedError{fmt.Sprintf("%s would move to %s, which the preview did not show\nRun the command again to see a new preview.", change.Name, change.Account.To)}
}

// accountBound is an AWS provider that is replaced when its account changes.
type accountBound struct {
	plugin.Provider
	record *recorder
}

// Configure lets the provider of an account that the stack has left be unusable. The engine loads it
// for resources that are retained, and a call that does need it still gets the error.
func (p accountBound) Configure(ctx context.Context, request plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	response, err := p.Provider.Configure(ctx, request)
	if err == nil || request.URN == nil || request.ID == nil {
		return response, err
	}
	p.record.catchUp()
	p.record.mutex.Lock()
	defer p.record.mutex.Unlock()
	t := p.record.accounts
	successor, found := t.registered[formerURN(string(*request.URN), string(*request.ID))]
	if from, stored := t.providers[string(*request.ID)]; found && stored {
		if change := t.compare(from, successor); change != nil && change.Moves {
			return response, nil
		}
	}
	return response, err
}

// Invoke notes the account that the credentials belong to, since a stack of buckets has no ARN that names it.
func (p accountBound) Invoke(ctx context.Context, request plugin.InvokeRequest) (plugin.InvokeResponse, error) {
	response, err := p.Provider.Invoke(ctx, request)
	if err == nil && request.Tok == "aws:index/getCallerIdentity:getCallerIdentity" {
		p.record.mutex.Lock()
		defer p.record.mutex.Unlock()
		p.record.callers = append(p.record.callers, kit.Text(response.Properties, "accountId"))
	}
	return response, err
}

func (p accountBound) DiffConfig(ctx context.Context, request plugin.DiffConfigRequest) (plugin.DiffConfigResponse, error) {
	diff, err := p.Provider.DiffConfig(ctx, request)
	to := destinationOf(request.NewInputs)
	if change := p.record.accounts.compare(destinationOf(request.OldInputs), to); err != nil || change == nil || !change.Moves {
		return diff, err
	}
	setting := "allowedAccountIds"
	if to.role {
		setting = "assumeRole"
	}
	diff.Changes, diff.ReplaceKeys = plugin.DiffSome, append(diff.ReplaceKeys, pulumiresource.PropertyKey(setting))
	return diff, nil
}
