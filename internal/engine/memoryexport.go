package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// Export describes the stack that a Memory was read from.
type Export struct {
	// Project and Stack are empty if it has no resources.
	Project, Stack string
	// Pending counts the operations that were cut off.
	Pending int
}

// MemoryOf reads an exported stack, with placeholders for its secrets. The sandbox
// takes on the account and the zones that the export shows.
func MemoryOf(ctx context.Context, catalog *kit.Catalog, state *apitype.UntypedDeployment) (*Memory, Export, error) {
	snapshot, err := decode(ctx, state, backendsecrets.BlindingProvider)
	if err == nil {
		err = checkCatalogVersion(catalog, snapshot)
	}
	if err != nil {
		return nil, Export{}, err
	}
	if len(snapshot.Snippets) > 0 {
		return nil, Export{}, errors.New("the exported state contains code snippets, which `blueprint plan` cannot run")
	}
	m := &Memory{snapshot: snapshot, recorded: map[string]property.Map{}, account: sandbox.Account{Zones: map[string][]string{}}}
	export := Export{Pending: len(snapshot.PendingOperations)}
	snapshot.PendingOperations = nil
	if _, err := separateProviders(snapshot); err != nil {
		return nil, Export{}, err
	}
	for _, state := range snapshot.Resources {
		export.Project, export.Stack = string(state.URN.Project()), string(state.URN.Stack())
		m.adopt(state, catalog)
	}
	if m.account.ID == "" {
		moveLogsToSandbox(snapshot)
	}
	m.noteServices()
	return m, export, nil
}

// Memory reads the stack's state as MemoryOf does.
func (s *Stack) Memory(ctx context.Context) (*Memory, error) {
	state, err := s.store.load(ctx)
	if err != nil || state == nil {
		return &Memory{}, err
	}
	m, _, err := MemoryOf(ctx, s.definition.Catalog, state)
	return m, err
}

func (m *Memory) adopt(state *pkgresource.State, catalog *kit.Catalog) {
	state.Inputs = replaceSecrets(resource.NewProperty(state.Inputs)).ObjectValue()
	state.Outputs = replaceSecrets(resource.NewProperty(state.Outputs)).ObjectValue()
	outputs := resource.FromResourcePropertyMap(state.Outputs)
	switch token := string(state.Type); {
	case token == StackReferenceType && outputs.Get("outputs").IsMap():
		m.recorded[kit.Text(outputs, "name")] = outputs.Get("outputs").AsMap()
	case token == "pulumi:providers:aws":
		if m.Region == "" && strings.HasPrefix(state.URN.Name(), "default") {
			m.Region = kit.Text(outputs, "region")
		}
	case !state.Custom && catalog.Lookup(token) != nil:
		m.exported = append(m.exported, outputs)
	case strings.HasPrefix(token, "aws:"):
		// A placeholder is a string, and the SDK would refuse it for an output of another type.
		// The SDK then uses the program's input, which for a password that is drawn once would look like a new one.
		for key, value := range state.Outputs {
			drawnOnce := slices.Contains(state.IgnoreChanges, string(key)) && slices.Contains(state.AdditionalSecretOutputs, key)
			if value.ContainsSecrets() && !drawnOnce {
				delete(state.Outputs, key)
			}
		}
		if parsed, err := arn.Parse(kit.Text(outputs, "arn")); err == nil && m.account.ID == "" {
			m.account.ID = parsed.AccountID
		}
		if facts := catalog.ResourceType(token); facts != nil && facts.Drawing != nil {
			m.noteZone(kit.Text(outputs, facts.Drawing.Zone))
		}
	}
}

// moveLogsToSandbox keeps the policies of log buckets from looking changed in a stack whose ARNs name no account.
// The sandbox must not take on the account in such a policy: after an edit by hand and a refresh, it is somebody else's.
func moveLogsToSandbox(snapshot *deploy.Snapshot) {
	accounts := accountsIn(snapshot)
	for _, state := range snapshot.Resources {
		own, _ := accounts.destinationFor(state)
		for _, values := range []resource.PropertyMap{state.Inputs, state.Outputs} {
			policy := values["policy"]
			if string(state.Type) != awstypes.BucketPolicy.Token || !policy.IsString() {
				continue
			}
			// An account that the provider's settings rule out is a real change.
			if !own.known() || slices.Contains(own.accounts, bucketpolicy.LogAccount(policy.StringValue())) {
				values["policy"] = resource.NewProperty(bucketpolicy.WithLogAccount(policy.StringValue(), sandbox.DefaultAccount))
			}
		}
	}
}

// noteZone adds a zone that only some accounts have. Others that the account may lack stay
// listed, which errs towards showing a change.
func (m *Memory) noteZone(zone string) {
	name := regionOf(zone)
	if zones := m.account.ZonesIn(name); slices.Contains(region.PossibleZones(name), zone) && !slices.Contains(zones, zone) {
		m.account.Zones[name] = slices.Sorted(slices.Values(append(zones, zone)))
	}
}

func regionOf(zone string) string { return strings.TrimRight(zone, "abcdefghijklmnopqrstuvwxyz") }

// replaceSecrets drops even those that were exported in the clear.
func replaceSecrets(value resource.PropertyValue) resource.PropertyValue {
	switch {
	case value.IsSecret():
		return resource.MakeSecret(resource.NewProperty(kit.StandIn("a secret in the state")))
	case value.IsArray():
		for i, item := range value.ArrayValue() {
			value.ArrayValue()[i] = replaceSecrets(item)
		}
	case value.IsObject():
		for key, entry := range value.ObjectValue() {
			value.ObjectValue()[key] = replaceSecrets(entry)
		}
	}
	return value
}
