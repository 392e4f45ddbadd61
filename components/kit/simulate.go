package kit

import "github.com/pulumi/pulumi/sdk/v3/go/property"

// Simulated joins what Simulate and Outputs make up. The id is empty if the type does not say.
func (t *ResourceType) Simulated(s Simulation) (id string, outputs property.Map) {
	if t.Outputs != nil {
		outputs = t.Outputs(s)
	}
	if t.Simulate == nil {
		return "", outputs
	}
	id, strings := t.Simulate(s)
	for name, value := range strings {
		outputs = outputs.Set(name, property.New(value))
	}
	return id, outputs
}
