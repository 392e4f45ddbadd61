package kit

// Rule documents one kind of finding.
type Rule struct {
	// Name is stable: waivers and CI filters refer to it.
	Name string
	Why  string
	Fix  string
	// Secret says that a value that breaks the rule is a secret in plain text, so quoted lines and editors hide it.
	Secret bool
}

// Rules that hold for every entry.
var (
	RuleUnknownInput = Rule{
		Name: "unknown-input",
		Why:  "The type has no input with this name, so the setting would be ignored.",
		Fix:  "Correct its spelling or remove it.",
	}
	RuleMissingInput = Rule{
		Name: "missing-input",
		Why:  "The type cannot be deployed without this input.",
		Fix:  "Add it under properties.",
	}
	RuleInputType = Rule{
		Name: "input-type",
		Why:  "A value of the wrong type either fails at deployment or is silently converted.",
		Fix:  "Use the type that the input expects.",
	}
	RuleInputValue = Rule{
		Name: "input-value",
		Why:  "The value is outside what the input allows.",
		Fix:  "Choose one of the allowed values, or a value in the allowed range.",
	}
	RuleConflictingInputs = Rule{
		Name: "conflicting-inputs",
		Why:  "Two inputs contradict each other.",
		Fix:  "Remove or change one of them.",
	}
	RuleKnownInput = Rule{
		Name: "known-input",
		Why:  "The input determines which resources are created, so its value must be known before deployment.",
		Fix:  "Use a literal value or a config value, not an output or a secret.",
	}
	RuleSecretInName = Rule{
		Name: "secret-in-name",
		Why:  "Pulumi stores names and ids in plain text, so a secret that is part of one would be exposed.",
		Fix:  "Build the name from values that are not secret.",
	}
	RuleGeneratedName = Rule{
		Name: "generated-name",
		Why:  "AWS resource names are generated from the resource's name in the blueprint, and AWS would reject this one.",
		Fix:  "Rename the resource with letters, digits and hyphens, and keep it short.",
	}
	RuleTags = Rule{
		Name: "tags",
		Why:  "AWS limits the number, length and characters of tags. S3's limits are the strictest, and are applied to every resource.",
		Fix:  "Use at most 50 tags, made of letters, digits, spaces and _ . : / = + - @.",
	}
	RuleAddressRange = Rule{
		Name: "address-range",
		Why:  "AWS accepts only valid CIDR ranges with no host bits set. A VPC's range must also have an allowed size and avoid reserved ranges.",
		Fix:  "Write the range's first address and its prefix length, such as 10.0.0.0/16.",
	}
)

// CommonRules lists the rules that hold for every entry.
func CommonRules() []Rule {
	return []Rule{
		RuleUnknownInput, RuleMissingInput, RuleInputType, RuleInputValue, RuleConflictingInputs,
		RuleKnownInput, RuleSecretInName, RuleGeneratedName, RuleTags, RuleAddressRange,
	}
}
