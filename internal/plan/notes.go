package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// note says what changes without changing any resource's inputs.
func (r *stackRun) note() {
	add := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	repeat := func(format string, args ...any) { // as the resource's entry says
		add(format, args...)
		r.Routine[r.Notes[len(r.Notes)-1]] = true
	}
	if r.move != "" {
		add("This blueprint %s.", r.move)
	}
	switch {
	case r.head == nil:
		add("The stack's files were removed. Its resources stay in AWS until you run `blueprint destroy` with the old files.")
	case r.abandonedBy == "name":
		add("The project's name changes, so the stack's state is no longer found: `blueprint up` would create everything again.")
	case r.abandonedBy == "backend":
		add("The backend changes, so the stack's state is no longer found, unless you move it to the new backend first.")
	case r.base != nil:
		r.noteDestination(add)
	}
	for _, step := range r.Steps {
		if _, declared := r.update.ComponentInputs[step.URN]; !declared || step.Old == nil || step.New == nil {
			continue
		}
		if step.Old.URN != step.URN {
			repeat("%s is renamed from %s with an alias, so it is not replaced.", step.Name, resource.NameOf(step.Old.URN))
		}
		if step.Old.Protect != step.New.Protect {
			repeat("%s gets protect: %t.", step.Name, step.New.Protect)
		}
		if step.Old.RetainOnDelete != step.New.RetainOnDelete {
			repeat("%s gets retainOnDelete: %t.", step.Name, step.New.RetainOnDelete)
		}
	}
	var changed, hidden []string
	for _, name := range r.changedOutputs() {
		if before, _ := r.update.Outputs(); r.memory != nil && before.Get(name).HasSecrets() {
			hidden = append(hidden, name)
		} else {
			changed = append(changed, name)
		}
	}
	if changed != nil {
		add("These outputs change, which may affect the stacks that read them: %s.", strings.Join(changed, ", "))
	}
	if hidden != nil {
		add("These outputs may change, since the secrets in the exported state are not decrypted: %s.", strings.Join(hidden, ", "))
	}
}

func (r *stackRun) changedOutputs() []string {
	if len(r.before) == 0 || r.head == nil || r.abandonedBy != "" || r.Status == Failed {
		return nil
	}
	return changedKeys(r.update.Outputs())
}

// assume says what had to be taken for granted about this stack, and whether that bears on its changes.
func (r *stackRun) assume(others plannedOutputs) {
	add := func(bears bool, format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		r.Assumptions, r.Routine[text] = append(r.Assumptions, text), !bears
	}
	if r.head == nil {
		return
	}
	builds, placesInZones, placeholders := r.footing()
	uncertain := slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Uncertain })
	shows := func(prefix string) bool {
		return slices.ContainsFunc(placeholders, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	if len(r.headChecked.NeedsRegion) > 0 {
		r.Region = cmp.Or(r.Region, sandbox.DefaultRegion)
		add(builds, "No region is set, so the plan uses %s.", r.Region)
	}
	if zones := r.lookedUpZones(); zones != nil {
		add(placesInZones, "The availability zones are %s; your account's may differ.", strings.Join(zones, ", "))
	}
	for _, network := range r.UsedNetworks(r.catalog) {
		add(builds, "The VPC of %s is as the blueprint describes it; `blueprint preview` checks this in AWS.", network.Name)
	}
	if keys := r.headChecked.Evaluation.EncryptedKeys(); keys != nil {
		add(uncertain || shows("secret "), "Secrets are not decrypted, so these count as changed whenever their ciphertext changes: %s.", strings.Join(keys, ", "))
	}
	if unset := slices.Sorted(slices.Values(r.update.Unset)); unset != nil {
		add(len(r.Changes) > 0, "The stack has no config file, so these values are not known: %s.", strings.Join(unset, ", "))
	}
	if r.memory != nil && slices.ContainsFunc(r.before, func(old *resource.Resource) bool { return old.Inputs.HasSecrets() || old.Outputs.HasSecrets() }) {
		add(uncertain, "Secrets in the exported state are not decrypted, so any resource that uses one may change.")
	}
	for _, step := range r.Steps {
		if inputs := r.madeUpInputs(&step); inputs != nil {
			add(slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Owner == step.Name }),
				"These inputs of %s are not known offline, so numbers and booleans that depend on them are placeholders: %s.",
				step.Name, strings.Join(inputs, ", "))
		}
		reads, planned, bears := step.Type == engine.StackReferenceType && step.New != nil, false, false
		if reads {
			name := kit.Text(step.New.Inputs, "name")
			_, planned = others.after[engine.ParseReference(name, r.Project)]
			bears = uncertain || shows(name+" ")
		}
		switch {
		case planned:
			add(true, "The stack %s is deployed first, so its outputs are those in this plan.", shown(step.New, "name"))
		case reads && step.Old != nil && r.memory != nil:
			add(builds || bears, "The outputs of %s are still those recorded in the exported state.", shown(step.New, "name"))
		case reads:
			add(bears, "The outputs of %s are not read. The plan assumes that they are valid, and change only where it says so.", shown(step.New, "name"))
		case step.Op == resource.Import:
			add(true, "%s is imported, and the existing resource matches the blueprint.", step.Name)
		}
	}
}

// footing says what the changes rest on: a region, the zones, and the placeholders that they bring in.
func (r *stackRun) footing() (region, zones bool, placeholders []string) {
	for _, step := range r.Steps {
		if step.Op == resource.Same || step.New == nil {
			continue
		}
		facts := r.catalog.ResourceType(step.Type)
		if step.Op != resource.Update && (facts == nil || !facts.Revised) {
			region, zones = true, zones || step.Op == resource.Create && facts != nil && facts.Drawing != nil && facts.Drawing.Zone != ""
		}
		var known []string
		if step.Old != nil {
			known = placeholdersOf(property.New(step.Old.Inputs))
		}
		placeholders = append(placeholders, slices.DeleteFunc(placeholdersOf(property.New(step.New.Inputs)), func(name string) bool { return slices.Contains(known, name) })...)
	}
	return region, zones, placeholders
}

// noteDestination names the edits that may send the stack elsewhere. As notes, they keep it from counting as unchanged.
func (r *stackRun) noteDestination(add func(string, ...any)) {
	if r.base.backend() != r.head.backend() {
		add("backend.url is added or removed; the plan assumes that the backend is still the same.")
	}
	if i := slices.IndexFunc(r.Steps, func(step resource.Change) bool { return step.Account != nil }); i >= 0 {
		add("The AWS provider changes from %s to %s.", r.Steps[i].Account.From, r.Steps[i].Account.To)
	} else if r.accountMayChange() {
		add("The AWS provider's profile or role changes, or allowedAccountIds is added. No other account is named, so the plan assumes that the account stays the same.")
	}
	if len(r.baseChecked.NeedsRegion) > 0 && len(r.headChecked.NeedsRegion) == 0 {
		add("The base commit sets no region, so the plan assumes that it was deployed in %s.", cmp.Or(r.Region, sandbox.DefaultRegion))
	}
}

// lookedUpZones lists the zones in use that no component's inputs name.
func (r *stackRun) lookedUpZones() []string {
	zones, named := map[string]bool{}, map[string][]string{}
	for _, resource := range r.after { // a parent comes before its children
		if named[resource.URN] = named[resource.Parent]; !resource.Custom {
			named[resource.URN] = slices.Concat(named[resource.Parent], stringsOf(property.New(r.update.ComponentInputs[resource.URN])))
		}
		if facts := r.catalog.ResourceType(resource.Type); facts != nil && facts.Drawing != nil {
			if zone := kit.Text(resource.Inputs, facts.Drawing.Zone); zone != "" && !slices.Contains(named[resource.URN], zone) {
				zones[zone] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(zones))
}

// accountMayChange reports an edit of the settings that choose the account.
func (r *stackRun) accountMayChange() bool {
	for _, key := range []string{"profile", "assumeRole", "assumeRoleWithWebIdentity", "allowedAccountIds"} {
		was, _ := r.baseChecked.Evaluation.Source("aws:" + key)
		if is, _ := r.headChecked.Evaluation.Source("aws:" + key); !load.Equal(was.Node, is.Node) {
			return true
		}
		if slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Type == awsProviderType && slices.Contains(c.Reasons, key) }) {
			return true
		}
	}
	return false
}
