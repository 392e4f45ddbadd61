package schema

// NamePattern matches what Pulumi takes as the name of a project or a stack.
const NamePattern = `^[A-Za-z0-9_.-]{1,100}$`

func blueprintOutline() *Schema {
	return object("A Pulumi YAML project that uses only the catalog's components.", keys{
		"name": matching(NamePattern, "use at most 100 letters, digits, hyphens, underscores and periods",
			"The project's name, which is part of every resource's identity."),
		"runtime":     object("Always yaml.", keys{"name": text("Always yaml.")}, "name").or("string"),
		"description": text("What the blueprint is for."),
		"author":      text("Who maintains the blueprint."),
		"website":     text("Where to read more."),
		"license":     text("The blueprint's license."),
		"backend":     object("Where state is kept.", keys{"url": text("A file://, s3:// or https:// address.")}, "url").advise("write backend: {url: ADDRESS}"),
		"template":    templateOutline(),
		"config":      mapOf(configDeclaration(), "Values that differ by stack. Refer to one as ${name}."),
		"variables":   mapOf(anything(""), "Values to use in several places. Refer to one as ${name}."),
		"resources":   mapOf(resourceOutline(), "What to deploy, by name. Refer to an output as ${name.output}."),
		"outputs":     mapOf(anything(""), "Values that the stack exports."),
	}, "name", "runtime").document("Blueprint (Pulumi.yaml)")
}

func templateOutline() *Schema {
	prompt := object("A value to ask for.", keys{
		"description": text("The question."), "default": text("The offered answer.").or("integer", "boolean"), "secret": boolean("Whether to encrypt the answer."),
	})
	return object("How pulumi new offers the blueprint as a template. Deployment ignores it.", keys{
		"displayName": text("The template's name."),
		"description": text("What the template is for."),
		"quickstart":  text("What to show once the project is made."),
		"important":   boolean("Whether to list the template by default."),
		"metadata":    mapOf(text(""), "Labels."),
		"config":      mapOf(prompt, "Values to ask for, by key."),
	})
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
		items = object("What an array holds.", properties, "type")
	}
	return object("A declaration, or just the default value.", keys{
		"type":        oneOf("The type of the value.", ConfigTypes()...).advise("use string, integer, boolean, object, or array with items: {type: string}"),
		"items":       items,
		"description": text("What the value is for."),
		"secret":      boolean("Whether stack files must hold the value encrypted."),
		"default":     anything("The value for stacks that do not set one."),
		"value":       anything("The value of a provider's setting, such as aws:region, for stacks that do not set one."),
	}).or("string", "integer", "boolean", "array").advise("write {type: string} or {default: VALUE}")
}

func resourceOutline() *Schema {
	options := keys{}
	for _, option := range Options() {
		options[option.Name] = option.schema
	}
	return object("A resource.", keys{
		"type":            text("A type from the catalog."),
		"name":            text("The name in Pulumi's state, if it should differ from the key."),
		"defaultProvider": boolean("Makes a catalog package's provider serve each of the package's resources that names no other."),
		"properties":      {Type: jsonType{"object", "string"}, Description: "The inputs."},
		"options":         object("How Pulumi treats the resource.", options),
	}, "type")
}

func stackOutline() *Schema {
	return object("One stack's values.", keys{
		"config":          mapOf(anything(""), "Values by key: project:name, aws:region and so on.").or("null"),
		"secretsprovider": text("What encrypts the stack's secrets."),
		"encryptionsalt":  text("Written by the passphrase secrets provider."),
		"encryptedkey":    text("Written by a KMS secrets provider."),
	}).document("Stack file (Pulumi.<stack>.yaml)")
}

func settingsOutline() *Schema {
	const filled = `\S`
	waiver := object("Lifts one rule for one resource.", keys{
		"rule":     matching(filled, "name the rule as findings show it", "The rule's name, as findings show it."),
		"resource": matching(filled, "write NAME, PROJECT/NAME or PROJECT/STACK/NAME", "NAME, PROJECT/NAME or PROJECT/STACK/NAME."),
		"reason":   matching(filled, "say why the rule does not apply", "Why the rule does not apply."),
		"expires":  matching(`^\d{4}-\d\d-\d\d$`, "write a date such as 2030-06-30", "The last day, in UTC, such as 2030-06-30."),
	}, "rule", "resource", "reason", "expires")
	return object("The platform team's rules for every blueprint in a repository.", keys{
		"requiredVersion": text(`The versions of blueprint that may be used, such as ">=0.1.0 <2.0.0".`),
		"requiredTags":    listOf(text(""), "Tag keys that every taggable resource must have."),
		"allowedRegions":  listOf(text(""), "The only AWS regions that may be used."),
		"addressPools":    listOf(text(""), "IPv4 ranges. Each network must lie in one, and overlap no other network."),
		"waivers":         listOf(waiver, "Exceptions to rules, each with a reason and a last day."),
	}).document("Settings (.blueprint.yaml)")
}
