package validate

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

const (
	rulePulumiType         = "pulumi-type"
	ruleProviderVersion    = "provider-version"
	ruleFenceType          = repoconfig.FencePrefix + "type"
	ruleFenceFunction      = repoconfig.FencePrefix + "function"
	ruleFenceProject       = repoconfig.FencePrefix + "project"
	ruleFenceOption        = repoconfig.FencePrefix + "option"
	ruleFenceConfig        = repoconfig.FencePrefix + "config"
	ruleFenceFile          = repoconfig.FencePrefix + "file"
	ruleNameTaken          = "name-taken"
	ruleAddressOverlap     = "address-overlap"
	ruleUnknownStackOutput = "unknown-stack-output"
	ruleUnknownStack       = "unknown-stack"
	ruleOutputKind         = "output-kind"
	ruleMissingDependency  = "missing-dependency"
)

// Rules documents every rule that validation reports, the catalog's included.
func Rules(catalog *kit.Catalog) []kit.Rule {
	rules := slices.Concat(ownRules, repoconfig.SharedRules(), kit.CommonRules())
	for _, t := range schema.For(catalog).AllTypes() {
		for _, entry := range append([]*kit.Entry{t.Entry}, t.Contents()...) {
			for _, rule := range entry.Rules {
				if !slices.Contains(rules, rule) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules
}

var ownRules = []kit.Rule{{
	Name: load.RuleSyntax,
	Why:  "The file is not YAML that Pulumi can read.",
	Fix:  "Indent with spaces, close quotes and brackets, and save the file as UTF-8.",
}, {
	Name: load.RuleAlias,
	Why:  "Pulumi YAML supports neither aliases (*name) nor merging (<<).",
	Fix:  "Put the value under variables and write ${name}.",
}, {
	Name: load.RuleDuplicateKey,
	Why:  "If a key appears twice, Pulumi either ignores one of them or rejects the file.",
	Fix:  "Remove or rename one of them.",
}, {
	Name: load.RuleSecondDocument,
	Why:  "Pulumi reads only the first YAML document of a file, and ignores the rest.",
	Fix:  "Remove the --- and merge the parts.",
}, {
	Name: load.RuleLimit,
	Why:  "Files and values have size limits, far above normal use, so that validation stays fast and uses little memory.",
	Fix:  "Split the blueprint, or remove variables that include other variables many times.",
}, {
	Name: schema.RuleUnknownKey,
	Why:  "Pulumi silently ignores many unknown keys, so the setting would have no effect.",
	Fix:  "Correct the key's spelling or indentation, or remove it.",
}, {
	Name: schema.RuleMissingKey,
	Why:  "Pulumi cannot run the blueprint without this key.",
	Fix:  "Add it.",
}, {
	Name: schema.RuleWrongType,
	Why:  "The key or function expects a different type of value.",
	Fix:  "Use the type that the finding names. The only booleans are true and false.",
}, {
	Name: schema.RuleBadValue,
	Why:  "Pulumi would reject this value.",
	Fix:  "Write one of the allowed values, or the form that the finding shows.",
}, {
	Name: eval.RuleLetterCase,
	Why:  "Pulumi currently accepts types and functions with any capitalization, but editors do not.",
	Fix:  "Write the name as the finding shows it.",
}, {
	Name: eval.RuleExpression,
	Why:  "The reference or function is malformed, or would not evaluate to what you expect.",
	Fix:  "Follow the form in the finding. For a literal ${, write $${.",
}, {
	Name: eval.RuleUnknownReference,
	Why:  "A reference points to a name, key or list index that does not exist.",
	Fix:  "Correct the name, or define it under config, variables or resources.",
}, {
	Name: eval.RuleUnknownOutput,
	Why:  "The resource's type has no such output.",
	Fix:  "Use one that blueprint explain TYPE lists.",
}, {
	Name: eval.RuleDuplicateName,
	Why:  "Config keys, variables and resources share one namespace, and two resources of the same type cannot have the same name.",
	Fix:  "Rename one of the two.",
}, {
	Name: eval.RuleCycle,
	Why:  "Values that depend on each other cannot be evaluated in any order.",
	Fix:  "Remove one of the references that the finding shows.",
}, {
	Name: eval.RuleNumberAsText,
	Why:  "Pulumi stores every number as a float. Converted to a string, it loses leading and trailing zeros, and from one million up it gets an exponent.",
	Fix:  "Put it in quotes.",
}, {
	Name: rulePulumiType,
	Why:  "Pulumi's own type checker rejects the blueprint, so it would not run.",
	Fix:  "Write the expression in the form that the finding asks for.",
}, {
	Name: eval.RuleOption,
	Why:  "The resource option would fail, or have no effect on this type.",
	Fix:  "Correct it or remove it.",
}, {
	Name: ruleProviderVersion,
	Why:  "If an explicit provider has no version, the Pulumi CLI uses the newest plugin, which the components were not built for.",
	Fix:  "Add the version that the finding shows under options.",
}, {
	Name: eval.RuleMissingConfig,
	Why:  "A config key without a default needs a value in every stack.",
	Fix:  "Set it with blueprint config set, or give it a default.",
}, {
	Name: eval.RuleUnknownConfig,
	Why:  "The blueprint does not use this key from the stack config file, so its value has no effect.",
	Fix:  "Correct its spelling, declare it in Pulumi.yaml, or remove it.",
}, {
	Name: eval.RuleConfigText,
	Why:  "Pulumi YAML infers a config value's type from how it is written, regardless of the declared type. This changes strings that look like numbers, such as 1.10.",
	Fix:  "Write it with both kinds of quotes, as '\"1.10\"', or move it into a config value of type object.",
}, {
	Name: eval.RulePlaintextSecret,
	Why:  "An access key or token in a blueprint can be read by everyone who can read the repository.",
	Fix:  "Revoke it. Take the new one from the environment, or store it with blueprint config set --secret.",
}, {
	Name: ruleFenceType,
	Why:  "A resource from outside the catalog has none of the protections that the catalog's components provide.",
	Fix:  "Use the component that the finding names, or ask the platform team for one.",
}, {
	Name: ruleFenceFunction,
	Why:  "A blueprint may use functions that compute values, but not ones that call a provider, read a file or expose a secret.",
	Fix:  "Pass the value through config, or read it with a StackReference.",
}, {
	Name: ruleFenceProject,
	Why:  "This project setting runs code, loads a plugin, or makes the Pulumi CLI run something other than what was validated.",
	Fix:  "Remove it.",
}, {
	Name: ruleFenceOption,
	Why:  "This resource setting loads another plugin, or bypasses the catalog's checks.",
	Fix:  "Remove it.",
}, {
	Name: ruleFenceConfig,
	Why:  "Only safe provider settings are allowed. Settings that redirect requests, read files or skip checks are not.",
	Fix:  "Remove it. Endpoints and credentials come from the environment.",
}, {
	Name: ruleFenceFile,
	Why:  "Pulumi would read this file instead of the blueprint, or load a plugin from it.",
	Fix:  "Delete or rename the file.",
}, {
	Name: ruleNameTaken,
	Why: "Some names must be unique: a bucket name across all of AWS, and a key alias within an account and region. " +
		"The second resource with the same name would fail to deploy.",
	Fix: "Put ${pulumi.stack} in the name, or omit the name to get a generated one.",
}, {
	Name: ruleAddressOverlap,
	Why:  "Networks whose ranges overlap can never be peered, and a range cannot be changed without replacing the network.",
	Fix:  "Use ranges that do not overlap.",
}, {
	Name: ruleUnknownStackOutput,
	Why:  "A StackReference returns null, without an error, for an output that the other stack does not have.",
	Fix:  "Correct the name, or export the output from the other blueprint.",
}, {
	Name: ruleUnknownStack,
	Why:  "A StackReference's name is close to that of a stack in this repository, but does not match it. Unless that stack exists elsewhere, the deployment fails.",
	Fix:  "Write ORGANIZATION/PROJECT/STACK with the names that the finding suggests, or waive this rule for a stack in another repository.",
}, {
	Name: ruleStackCycle,
	Why:  "Stacks that read each other's outputs cannot be created or destroyed in any order.",
	Fix:  "Remove one of the references that the finding shows, or move what both need to a separate stack.",
}, {
	Name: ruleOutputKind,
	Why:  "The output is the wrong kind of value for the input, such as a key id where a key ARN is needed, so the deployment would fail partway through.",
	Fix:  "Use the output that the finding names. blueprint explain TYPE shows the kind of each input and output.",
}, {
	Name: ruleMissingDependency,
	Why:  "Pulumi infers dependencies from references. A resource that is referred to only by its name, as a literal string, may not exist yet when it is needed.",
	Fix:  "Use the other resource's output instead of its name.",
}, {
	Name: repoconfig.RuleAddressPool,
	Why:  "The platform team's .blueprint.yaml lists the address pools that every network's CIDR range must be inside.",
	Fix:  "Use the free range that the finding suggests.",
}, {
	Name: repoconfig.RuleRequiredVersion,
	Why:  "The repository's .blueprint.yaml requires a different version of blueprint, whose catalog may differ from this one.",
	Fix:  "Install a version in the range.",
}, {
	Name: repoconfig.RuleWaiver,
	Why:  "A waiver that is expired, unused or for a rule that cannot be waived has no effect, and misleads readers.",
	Fix:  "Remove it, or correct its rule, resource or date.",
}}
