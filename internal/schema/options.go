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
		{"aliases", managed, listOf(alias(), "Previous names or URNs of the resource, so that renaming it does not replace it.")},
		{"dependsOn", all, anything("Explicit dependencies, as a list of ${name}.")},
		{"parent", all, anything("The parent resource, as ${name}.")},
		{"protect", managed, anything("Whether Pulumi refuses to delete the resource and its children.")},
		{"version", managed, str("The version of the provider's plugin. It must be the version that the catalog uses.")},
		{"provider", catalog, anything("The explicit provider to use, as ${name}.")},
		{"providers", catalog, anything("Explicit providers to use, as a list of ${name}.")},
		{"retainOnDelete", catalog, boolean("Whether deleting the resource only removes it and its children from the state, and leaves them in the cloud.")},
		{"additionalSecretOutputs", custom, listOf(str(""), "Outputs to encrypt in the state.")},
		{"customTimeouts", custom, object("Timeouts for creating, updating and deleting the resource.", keys{
			"create": duration("creation"), "update": duration("an update"), "delete": duration("deletion"),
		})},
		{"deleteBeforeReplace", custom, boolean("Whether a replacement deletes the old resource first.")},
		{"ignoreChanges", custom, listOf(str(""), "Inputs whose changes are ignored.")},
		{"import", custom, str("The id of an existing resource to import.")},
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
	return object("The parts of the resource's identity that changed, or its full previous URN.", keys{
		"name":     anything("The previous name."),
		"type":     anything("The previous type."),
		"parent":   anything("The previous parent, as ${name} or a URN."),
		"noParent": anything("true if the resource had no parent."),
		"urn":      anything("The previous URN."),
		"stack":    anything("The previous stack name."),
		"project":  anything("The previous project name."),
	}).or("string")
}
