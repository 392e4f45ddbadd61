package engine

import "github.com/secopslog/blueprint/components/kit"

// ImportID returns the id by which a pending create's resource would be adopted,
// where that follows from inputs that are not secret. It is empty where AWS chooses the id.
func (p Pending) ImportID(catalog *kit.Catalog) string {
	declared := catalog.ResourceType(p.Type)
	if declared == nil || declared.ImportID == nil {
		return ""
	}
	inputs := p.Inputs
	for key, value := range p.Inputs.All {
		if value.HasSecrets() {
			inputs = inputs.Delete(key)
		}
	}
	return declared.ImportID(inputs)
}
