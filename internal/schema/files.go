package schema

import (
	"regexp"
	"strings"
	"sync"
)

// NamePattern matches what Pulumi takes as the name of a project or a stack.
const NamePattern = `^[A-Za-z0-9_.-]{1,100}$`

func (c *Catalog) blueprintSchema() *Schema {
	root := object("A Pulumi YAML project that uses only the catalog's components.", keys{
		"name": matching(NamePattern, "use at most 100 letters, digits, hyphens, underscores and periods",
			"The project's name, which is part of every resource's URN."),
		"runtime":     runtimeSchema(),
		"description": str("What the blueprint is for."),
		"author":      str("Who maintains the blueprint."),
		"website":     str("A URL with more information."),
		"license":     str("The blueprint's license."),
		"backend":     object("The backend that stores the state.", keys{"url": str("A file://, s3:// or https:// address.")}, "url").advise("write backend: {url: ADDRESS}"),
		"template":    templateSchema(),
		"config":      mapOf(configDeclaration(), "Values that differ by stack. Refer to one as ${name}."),
		"variables":   mapOf(anything(""), "Values to use in several places. Refer to one as ${name}."),
		"resources":   mapOf(c.resourceSchema(), "What to deploy, by name. Refer to an output as ${name.output}."),
		"outputs":     mapOf(anything(""), "Values that the stack exports."),
	}, "name", "runtime")
	root.Title, root.Definitions = "Blueprint (Pulumi.yaml)", expressionDefinitions()
	return root
}

func runtimeSchema() *Schema {
	runtime := object("The language runtime, which must be yaml.", keys{"name": str("The language runtime, which must be yaml.")}, "name").or("string")
	runtime.AnyOf = []*Schema{oneOf("", "yaml"), {Type: jsonType{"object"}, Properties: keys{"name": oneOf("", "yaml")}}}
	return runtime
}

// templateSchema follows Pulumi's own, in which any part may be empty.
func templateSchema() *Schema {
	prompt := object("A config value that pulumi new prompts for.", keys{
		"description": str("The prompt.").or("null"), "default": str("The default answer.").or("number", "boolean", "null"),
		"secret": boolean("Whether to encrypt the answer.").or("null"),
	}).or("null")
	prompt.Others = nil
	return object("How pulumi new offers the blueprint as a template. Deployment ignores it.", keys{
		"displayName": str("The template's name.").or("null"),
		"description": str("What the template is for.").or("null"),
		"quickstart":  str("The message to show after the project is created.").or("null"),
		"important":   boolean("Whether to list the template by default.").or("null"),
		"metadata":    mapOf(str(""), "Labels.").or("null"),
		"config":      mapOf(prompt, "Config values to prompt for, by key.").or("null"),
	}).or("null")
}

// ConfigTypes lists the types that Pulumi lets a config key declare.
func ConfigTypes() []string { return []string{"string", "integer", "boolean", "array", "object"} }

func configDeclaration() *Schema {
	const deepestList = 3
	var items *Schema
	for range deepestList {
		properties := keys{"type": oneOf("The type of each item.", ConfigTypes()...)}
		if items != nil {
			properties["items"] = items
		}
		items = object("The type of an array's items.", properties, "type")
	}
	return object("A declaration, or just the default value.", keys{
		"type":        oneOf("The type of the value.", ConfigTypes()...).advise("use string, integer, boolean, object, or array with items: {type: string}"),
		"items":       items,
		"description": str("What the value is for."),
		"secret":      boolean("Whether the value must be encrypted in stack config files."),
		"default":     anything("The value for stacks that do not set one."),
		"value":       anything("The value of a provider's setting, such as aws:region, for stacks that do not set one."),
	}).or("string", "integer", "boolean", "array").advise("write {type: string} or {default: VALUE}")
}

func (c *Catalog) resourceSchema() *Schema {
	options := keys{}
	for _, option := range Options() {
		options[option.Name] = option.schema
	}
	token := str("A type from the catalog.")
	resource := object("A resource.", keys{
		"type":            token,
		"name":            str("The name in Pulumi's state, if it should differ from the key."),
		"defaultProvider": boolean("Makes this the default provider for its catalog package's resources."),
		"properties":      {Type: jsonType{"object", "string"}, Description: "The resource's inputs."},
		"options":         object("Pulumi resource options, such as protect, dependsOn and aliases.", options),
	}, "type")
	resource.byType = map[string]func() *Schema{}
	suggested := &Schema{}
	var short []string
	for _, t := range c.offered {
		suggested.Enum, suggested.EnumDescriptions = append(suggested.Enum, t.Token), append(suggested.EnumDescriptions, t.Summary)
		for _, spelling := range t.Spellings()[1:] {
			short = append(short, regexp.QuoteMeta(spelling))
		}
		then := sync.OnceValue(func() *Schema { return resourceOf(t) })
		for _, spelling := range t.Spellings() {
			resource.byType[spelling] = then
		}
	}
	if token.AnyOf = []*Schema{suggested}; short != nil { // a pattern, so that an editor accepts these but does not suggest them
		token.AnyOf = append(token.AnyOf, matching("^("+strings.Join(short, "|")+")$", "Use a type from the catalog.", ""))
	}
	return resource
}

// publishTypes writes out the conditions that byType stands for.
func (c *Catalog) publishTypes(root *Schema) {
	resource := root.Properties["resources"].child("")
	for _, t := range c.offered {
		resource.AllOf = append(resource.AllOf, &Schema{
			If:   &Schema{Required: []string{"type"}, Properties: keys{"type": oneOf("", t.Spellings()...)}},
			Then: resource.byType[t.Token](),
		})
	}
}

func (c *Catalog) stackSchema() *Schema {
	config := mapOf(anything(""), "Config values by key, such as PROJECT:NAME or aws:region.").or("null")
	config.Properties = c.providerSettings()
	root := object("The config of one stack.", keys{
		"config":          config,
		"secretsprovider": str("The secrets provider that encrypts the stack's secrets."),
		"encryptionsalt":  str("Written by the passphrase secrets provider."),
		"encryptedkey":    str("Written by a KMS secrets provider."),
	})
	root.Title = "Stack config file (Pulumi.<stack>.yaml)"
	root.Definitions = keys{"encrypted": object("", keys{"secure": str("Written by config set --secret.")}, "secure"), "empty": empty()}
	return root
}

func settingsSchema() *Schema {
	const filled = `\S`
	waiver := object("Exempts one resource from one rule.", keys{
		"rule":     matching(filled, "name the rule as findings show it", "The rule's name, as findings show it."),
		"resource": matching(filled, "write NAME, PROJECT/NAME or PROJECT/STACK/NAME", "NAME, PROJECT/NAME or PROJECT/STACK/NAME."),
		"reason":   matching(filled, "say why the rule does not apply", "Why the rule does not apply."),
		"expires":  matching(`^\d{4}-\d\d-\d\d$`, "write a date such as 2030-06-30", "The last day on which the waiver applies, in UTC, such as 2030-06-30."),
	}, "rule", "resource", "reason", "expires")
	root := object("The platform team's rules for every blueprint in a repository.", keys{
		"requiredVersion": str(`The versions of blueprint that may be used, such as ">=0.1.0 <2.0.0".`),
		"requiredTags":    listOf(str(""), "Tag keys that every taggable resource must have."),
		"allowedRegions":  listOf(str(""), "The only AWS regions that may be used."),
		"addressPools":    listOf(str(""), "IPv4 CIDR ranges. Each network must be inside one of them, and must not overlap another network."),
		"trustedAccounts": listOf(matching(`^\d{12}$`, "write the account's 12 digits, in quotes", ""), "The only AWS accounts that may be given access. List your own too."),
		"trustedRanges":   listOf(str(""), "The only CIDR ranges that security groups may allow inbound, in addition to addressPools and the stack's own networks."),
		"waivers":         listOf(waiver, "Exceptions to rules, each with a reason and an expiration date."),
	})
	root.Title = "Settings (.blueprint.yaml)"
	return root
}
