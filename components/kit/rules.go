package kit

// Rule documents one kind of finding.
type Rule struct {
	// Name is stable: waivers and CI filters refer to it.
	Name string
	Why  string
	Fix  string
}

// Rules that hold for every entry.
var (
	RuleUnknownInput = Rule{
		Name: "unknown-input",
		Why:  "An input that the type does not have would be ignored, and the setting lost.",
		Fix:  "Correct its spelling or remove it.",
	}
	RuleMissingInput = Rule{
		Name: "missing-input",
		Why:  "The type cannot be deployed without this input.",
		Fix:  "Add it under properties.",
	}
	RuleInputType = Rule{
		Name: "input-type",
		Why:  "A value of another type fails at deployment, or is changed on the way.",
		Fix:  "Give the type that the input takes.",
	}
	RuleInputValue = Rule{
		Name: "input-value",
		Why:  "The value is outside what the input allows.",
		Fix:  "Choose one of the allowed values, or one within the bounds.",
	}
	RuleConflictingInputs = Rule{
		Name: "conflicting-inputs",
		Why:  "Two inputs ask for things that cannot both hold.",
		Fix:  "Remove or change one of them.",
	}
	RuleKnownInput = Rule{
		Name: "known-input",
		Why:  "The input decides which resources exist, so it must be known before deployment.",
		Fix:  "Write the value out or take it from config, not from an output or a secret.",
	}
	RuleSecretInName = Rule{
		Name: "secret-in-name",
		Why:  "Pulumi stores names and ids in the clear, so a secret in one is exposed.",
		Fix:  "Build the name from values that are not secret.",
	}
	RuleGeneratedName = Rule{
		Name: "generated-name",
		Why:  "AWS names are made from the resource's name in the blueprint, and AWS would refuse this one.",
		Fix:  "Rename the resource with letters, digits and hyphens, and keep it short.",
	}
	RuleTags = Rule{
		Name: "tags",
		Why:  "AWS limits the number, length and characters of tags; S3's limits, the strictest, apply to all.",
		Fix:  "Use at most 50 tags, made of letters, digits, spaces and _ . : / = + - @.",
	}
	RuleAddressRange = Rule{
		Name: "address-range",
		Why:  "AWS takes only well-formed ranges without host bits, and only some sizes and blocks for a VPC.",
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
