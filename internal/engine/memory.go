package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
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
	// ChangedOutputs lists, by PROJECT/STACK, the outputs that get other stand-ins than before.
	ChangedOutputs map[string][]string

	account  sandbox.Account
	snapshot *deploy.Snapshot
	recorded map[string]property.Map // the outputs of other stacks, as an export last read them
}

// Rehearsal is an update of a Memory.
type Rehearsal struct {
	*Result
	// Orders are the inputs that the blueprint gave its catalog resources, by URN.
	// The state does not hold those of components.
	Orders map[string]property.Map
	// Unset are the config keys that got a stand-in because the stack has no file.
	Unset []string
}

// Up deploys a program over what the stack holds. It is a real update, so that every value is known
// and steps show that a preview could not foresee. Protection is ignored, for the caller to report.
func (m *Memory) Up(ctx context.Context, p Program) (*Rehearsal, error) {
	rehearsal := &Rehearsal{Result: &Result{}, Orders: map[string]property.Map{}}
	d, err := loadDefinition(p)
	if err != nil {
		return rehearsal, err
	}
	template, err := d.parseTemplate()
	if err != nil {
		return rehearsal, err
	}
	settings, err := d.offlineConfig(ctx)
	if err != nil {
		return rehearsal, err
	}
	rehearsal.Unset = d.fillUnset(settings)
	if key := config.MustMakeKey("aws", "region"); m.Region != "" && settings[key] == (config.Value{}) {
		settings[key] = config.NewValue(m.Region)
	}

	var mutex sync.Mutex
	order := func(urn resource.URN, inputs property.Map) {
		mutex.Lock()
		defer mutex.Unlock()
		rehearsal.Orders[string(urn)] = inputs
	}
	r := &run{
		kind: apitype.UpdateUpdate, offline: true, ignoreProtect: true, account: m.account, definition: d,
		wrapCatalog: func(catalog plugin.Provider) plugin.Provider { return orderTaker{catalog, order} },
	}
	m.snapshot, err = r.inMemory(ctx, &deploy.Target{
		Name: d.name, Organization: diyOrganization, Config: settings, Decrypter: config.Base64Crypter, Snapshot: m.snapshot,
	}, otherStacks{m, string(d.project.Name), outputsRead(template)})
	rehearsal.Result = r.result()
	return rehearsal, err
}

// Resources lists what the stack holds, without default providers.
func (m *Memory) Resources() []*Resource {
	if m.snapshot == nil {
		return nil
	}
	return resourcesIn(m.snapshot)
}

// fillUnset gives stand-ins to the keys that a stack without a file leaves open, and lists them.
func (d *definition) fillUnset(settings config.Map) (unset []string) {
	if d.StackFile != nil {
		return nil
	}
	for name, declared := range d.project.Config {
		key := config.MustMakeKey(string(d.project.Name), strings.TrimPrefix(name, string(d.project.Name)+":"))
		if _, set := settings[key]; set || strings.Contains(key.Name(), ":") {
			continue
		}
		text := cmp.Or(d.standInFor(key).fixed, kit.StandIn("config "+key.Name()))
		if declared.Type != nil && *declared.Type == "array" {
			list, _ := json.Marshal([]string{text}) // text always encodes
			text = string(list)
		}
		settings[key], unset = config.NewValue(text), append(unset, key.Name())
	}
	return unset
}

// orderTaker notes the inputs of each catalog resource on their way to the provider.
type orderTaker struct {
	plugin.Provider
	note func(resource.URN, property.Map)
}

func (o orderTaker) Construct(ctx context.Context, req plugin.ConstructRequest) (plugin.ConstructResponse, error) {
	response, err := o.Provider.Construct(ctx, req)
	o.note(response.URN, req.Inputs)
	return response, err
}

func (o orderTaker) Check(ctx context.Context, req plugin.CheckRequest) (plugin.CheckResponse, error) {
	o.note(req.URN, req.NewInputs)
	return o.Provider.Check(ctx, req)
}
