package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// Memory is a stack that exists only in this process, on the sandbox. The zero value is empty.
type Memory struct {
	// Region is the default AWS provider's where the stack's config names none.
	Region string
	// OtherStacks holds the outputs of the stacks that are known. Those of any other are placeholders.
	OtherStacks map[StackID]property.Map

	account  sandbox.Account
	snapshot *deploy.Snapshot
	secrets  secretKeys
	recorded map[string]property.Map // the outputs of other stacks, as an export last read them
	exported []property.Map          // the outputs of an export's components
}

// SimulatedUpdate is an update of a Memory.
type SimulatedUpdate struct {
	*Result
	// ComponentInputs are the inputs that the blueprint gave its catalog resources, by URN.
	// The state does not hold those of components.
	ComponentInputs map[string]property.Map
	// Unset are the config keys that were given a value because the stack has no file.
	Unset []string
}

// Up deploys a program over what the stack holds. It is a real update, so that every value is known
// and steps show that a preview could not foresee. Protection is ignored, for the caller to report.
func (m *Memory) Up(ctx context.Context, p Program) (*SimulatedUpdate, error) {
	start := copyOf(m.snapshot)
	update, err := m.up(ctx, p)
	equal := findEqual(p.Catalog, olds(update.Changes), update.Changes)
	if err != nil || len(equal) == 0 {
		return update, err
	}
	m.snapshot = start
	if err := equal.apply(m.snapshot); err != nil {
		return update, err
	}
	return m.up(ctx, p)
}

func (m *Memory) up(ctx context.Context, p Program) (*SimulatedUpdate, error) {
	update := &SimulatedUpdate{Result: &Result{}, ComponentInputs: map[string]property.Map{}}
	d, err := loadDefinition(p)
	if err != nil {
		return update, err
	}
	if m.secrets == nil {
		m.secrets = secretKeys{}
	}
	settings, err := d.offlineConfig(ctx, m.secrets)
	if err != nil {
		return update, err
	}
	update.Unset = d.fillUnset(settings)
	if key := config.MustMakeKey("aws", "region"); m.Region != "" && settings[key] == (config.Value{}) {
		settings[key] = config.NewValue(m.Region)
	}

	var mutex sync.Mutex
	record := func(urn resource.URN, inputs property.Map) {
		mutex.Lock()
		defer mutex.Unlock()
		update.ComponentInputs[string(urn)] = inputs
	}
	r := &run{
		kind: apitype.UpdateUpdate, offline: true, ignoreProtect: true, account: m.account, exported: m.exported, definition: d,
		wrapCatalog: func(catalog plugin.Provider) plugin.Provider { return inputRecorder{catalog, record} },
	}
	r.record.accounts = accountsIn(m.snapshot).track()
	m.snapshot, err = r.inMemory(ctx, &deploy.Target{
		Name: d.name, Organization: diyOrganization, Config: settings, Decrypter: config.Base64Crypter, Snapshot: m.snapshot,
	}, otherStacks{m, string(d.project.Name)})
	update.Result = r.result()
	return update, err
}

// Resources lists what the stack holds, without default providers.
func (m *Memory) Resources() []*Resource {
	if m.snapshot == nil {
		return nil
	}
	return resourcesIn(m.snapshot)
}

// fillUnset fills in the keys that a stack without a file leaves open, and lists them. An integer or a boolean
// may decide which resources exist, or be an option, so it gets an example in place of a placeholder.
func (d *definition) fillUnset(settings config.Map) (unset []string) {
	if d.StackFile != nil {
		return nil
	}
	for name, declared := range d.project.Config {
		key := d.configKey(name)
		if _, set := settings[key]; set || key.Namespace() != string(d.project.Name) {
			continue
		}
		text := kit.StandIn("config " + key.Name())
		switch *cmp.Or(declared.Type, new(string)) {
		case "integer":
			text = "1"
		case "boolean":
			text = "false"
		case "array":
			list, _ := json.Marshal([]string{text}) // a string always encodes
			text = string(list)
		}
		settings[key], unset = config.NewValue(text), append(unset, key.Name())
	}
	return unset
}

// inputRecorder records the inputs of each catalog resource on their way to the provider.
type inputRecorder struct {
	plugin.Provider
	record func(resource.URN, property.Map)
}

func (r inputRecorder) Construct(ctx context.Context, req plugin.ConstructRequest) (plugin.ConstructResponse, error) {
	response, err := r.Provider.Construct(ctx, req)
	r.record(response.URN, req.Inputs)
	return response, err
}

func (r inputRecorder) Check(ctx context.Context, req plugin.CheckRequest) (plugin.CheckResponse, error) {
	r.record(req.URN, req.NewInputs)
	return r.Provider.Check(ctx, req)
}
