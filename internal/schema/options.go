package schema

import (
	"slices"
	"sync"
)

// Option is a resource option, and the classes of resource that it works on.
type Option struct {
	Name    string
	classes []Class
	schema  *Schema
}

// WorksOn reports whether the option has an effect on resources of a type.
func (o Option) WorksOn(t *Type) bool {
	if o.Name == "import" && t.Class == Custom {
		// What the sandbox need not simulate exists only in state, so there is nothing to adopt.
		own := t.Type(t.Token)
		return own != nil && own.Simulate != nil
	}
	return slices.Contains(o.classes, t.Class)
}

// Options lists the resource options inside the fence. Pulumi applies most of
// them to a component's own record only, where they would do nothing.
var Options = sync.OnceValue(func() []Option {
	var (
		all     = []Class{Component, Custom, Provider, Reference}
		managed = []Class{Component, Custom, Provider}
		catalog = []Class{Component, Custom}
		custom  = []Class{Custom}
	)
	duration := func(operation string) *Schema {
		return anything("How long to wait for " + operation + ", such as 5m.")
	}
	options := []Option{
		{"aliases", managed, listOf(alias(), "Earlier identities of the resource, so that renaming it replaces nothing.")},
		{"dependsOn", all, anything("Resources to wait for, as a list of ${name}.")},
		{"parent", all, anything("The resource to nest this one under, as ${name}.")},
		{"protect", managed, anything("Whether Pulumi refuses to delete the resource and its children.")},
		{"version", managed, str("The version of the provider's plugin. Only the catalog's own is allowed.")},
		{"provider", catalog, anything("The explicit provider to use, as ${name}.")},
		{"providers", catalog, anything("Explicit providers to use, as a list of ${name}.")},
		{"retainOnDelete", catalog, boolean("Whether deleting only forgets the resource and its children.")},
		{"additionalSecretOutputs", custom, listOf(str(""), "Outputs to encrypt in the state.")},
		{"customTimeouts", custom, object("Time limits.", keys{
			"create": duration("creation"), "update": duration("an update"), "delete": duration("deletion"),
		})},
		{"deleteBeforeReplace", custom, boolean("Whether a replacement deletes the old resource first.")},
		{"ignoreChanges", custom, listOf(str(""), "Inputs whose changes are ignored.")},
		{"import", custom, str("The id of an existing resource to adopt.")},
		{"replaceOnChanges", custom, listOf(str(""), "Inputs whose changes replace the resource.")},
		{"replacementTrigger", custom, anything("A value whose change replaces the resource.")},
	}
	for _, option := range options {
		option.schema.DoNotSuggest = true // each type suggests those that work on it
	}
	return options
})

// FindOption returns the option of that name, or nil.
func FindOption(name string) *Option {
	if i := slices.IndexFunc(Options(), func(o Option) bool { return o.Name == name }); i >= 0 {
		return &Options()[i]
	}
	return nil
}

func alias() *Schema {
	return object("What differed before, or the whole earlier URN.", keys{
		"name":     anything("The earlier name."),
		"type":     anything("The earlier type."),
		"parent":   anything("The earlier parent, as ${name} or a URN."),
		"noParent": anything("true if the resource had no parent."),
		"urn":      anything("The earlier URN."),
		"stack":    anything("The earlier stack name."),
		"project":  anything("The earlier project name."),
	}).or("string")
}
