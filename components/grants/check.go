package grants

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/secopslog/blueprint/components/kit"
)

// The rules that Check reports.
var (
	RuleGrant = kit.Rule{
		Name: "grant",
		Why:  "A grant must name exactly one resource and one of the catalog's access levels. Anything else could give more access than intended.",
		Fix:  "Use a grant from a component's outputs, such as ${uploads.grants.read}.",
	}
	RuleVariableConflict = kit.Rule{
		Name: "variable-conflict",
		Why:  "An environment variable that is set twice would lose one of its values.",
		Fix:  "Rename the key under uses, or remove the variable from environment.",
	}
	RuleTooManyGrants = kit.Rule{
		Name: "too-many-grants",
		Why:  "AWS allows five security groups per task, and 10,240 characters of inline policy per role.",
		Fix:  "Remove a grant, or split the work between two resources.",
	}
)

// Rules lists them for a consumer's Definition.Rules.
func Rules() []kit.Rule { return []kit.Rule{RuleGrant, RuleVariableConflict, RuleTooManyGrants} }

const (
	mostGroups    = 5
	longestPolicy = 10240
)

// Use is a grant whose type and level are known.
type Use struct {
	Key   string
	Value kit.Value
	Type  *kit.GrantType
	Level *kit.Level
}

// Check judges a component's input uses, also against its inputs environment and network if it has them.
// It returns the grants whose type and level are known, sorted by key.
func (c Consumer) Check(in kit.Value, target kit.Target) (uses []Use) {
	types := Types(target.Catalog)
	for key, grant := range in.Field("uses").Entries() {
		if _, stray := kit.Stray(key, "-_"); stray || key == "" || !unicode.IsLetter(rune(key[0])) {
			grant.FailKey(kit.RuleInputValue, "cannot be used as the prefix of an environment variable", "start with a letter, and use letters, digits, - and _")
		} else if t, level := checkGrant(grant, types); level != nil {
			uses = append(uses, Use{key, grant, t, level})
		}
	}
	checkVariables(uses, in.Field("environment"))
	c.checkNetwork(uses, in.Field("network"))
	c.checkLength(uses, types, target)
	return uses
}

func checkGrant(grant kit.Value, types []*kit.GrantType) (*kit.GrantType, *kit.Level) {
	checkARN(grant.Field("kmsKeyArn"), keyForm)
	for _, reference := range grant.Field("secrets").Entries() {
		if text, known := reference.Text(); known && (!hasForm(secretARN(text), Secret.ARN) || strings.ContainsAny(text, "*?")) {
			// It may be the password itself, so the message must not show it.
			reference.FailKey(RuleGrant, "is not a reference to a single secret", "write it like "+Secret.ARN)
		}
	}
	name, known := grant.Field("type").Text()
	t := find(types, name)
	if t == nil {
		if known {
			names := make([]string, len(types))
			for i, t := range types {
				names[i] = t.Name
			}
			grant.Field("type").Fail(RuleGrant, "is not a grant type in this catalog",
				kit.Suggest(name, names)+"; for a platform team's own type, use the team's build of the program or plugin")
		}
		return nil, nil
	}
	if text, known := grant.Field("resource").Text(); known && text == "" {
		grant.Field("resource").Fail(RuleGrant, "is empty", "write it like "+t.ARN)
	}
	checkARN(grant.Field("resource"), t.ARN)
	checkKeys(grant.Field("values"), t, t.Values)
	checkKeys(grant.Field("secrets"), t, t.Secrets)
	group := grant.Field("securityGroupId")
	if id, _ := group.Text(); t.Network && id == "" && !group.Unknown() {
		group.Fail(RuleGrant, "is required in a "+t.Name+" grant", "add the id of the security group whose members can connect to it")
	} else if !t.Network && id != "" {
		group.Fail(RuleGrant, "is not allowed in a "+t.Name+" grant", "remove it")
	}
	level, known := grant.Field("level").Text()
	if known && t.Level(level) == nil {
		grant.Field("level").Fail(RuleGrant, "is not an access level of a "+t.Name, kit.Suggest(level, t.LevelNames()))
	}
	return t, t.Level(level)
}

func checkARN(v kit.Value, form string) {
	switch arn, _ := v.Text(); {
	case strings.ContainsAny(arn, "*?"):
		v.Fail(RuleGrant, "contains a wildcard", "write a separate grant for each resource")
	case arn != "" && !hasForm(arn, form):
		v.Fail(RuleGrant, "is not an ARN of the right type", "write it like "+form)
	}
}

// checkKeys holds a grant to the variables that its type declares.
func checkKeys(given kit.Value, t *kit.GrantType, declared []string) {
	for key, value := range given.Entries() {
		if !slices.Contains(declared, key) {
			hint := "remove it"
			if len(declared) > 0 {
				hint = kit.Suggest(key, declared)
			}
			value.FailKey(RuleGrant, "is not allowed in a "+t.Name+" grant", hint)
			return
		}
	}
	for _, key := range declared {
		if !given.Field(key).Given() {
			given.Field(key).Fail(RuleGrant, "is required in a "+t.Name+" grant", "add it")
		}
	}
}

func checkVariables(uses []Use, environment kit.Value) {
	setBy := map[string]string{}
	for _, use := range uses {
		for _, ending := range slices.Concat(use.Type.Values, use.Type.Secrets) {
			name := Variable(use.Key, ending)
			if other, taken := setBy[name]; taken {
				use.Value.FailKey(RuleVariableConflict, "sets "+name+", which uses."+other+" also sets", "rename one of the two keys")
				break
			}
			setBy[name] = use.Key
		}
	}
	for name, value := range environment.Entries() {
		if key, taken := setBy[name]; taken {
			value.FailKey(RuleVariableConflict, "is also set by uses."+key, "remove it, or rename the key under uses")
		}
	}
}

func (c Consumer) checkNetwork(uses []Use, network kit.Value) {
	own, _ := network.Field("vpcId").Text()
	joined := map[string]bool{}
	for _, use := range uses {
		if !use.Type.Network {
			continue
		}
		if vpc := text(use.Value, "vpcId"); vpc != "" && own != "" && vpc != own {
			use.Value.Fail(kit.RuleConflictingInputs, "is for a "+use.Type.Name+" in another VPC", "put both in the same network")
		}
		joined[groupOf(use.Key, use.Value)] = true
		if room := mostGroups - c.OwnGroups; len(joined) > room {
			use.Value.FailKey(RuleTooManyGrants, fmt.Sprintf("would exceed the AWS limit of %d security groups", mostGroups),
				fmt.Sprintf("use at most %d grants that need network access, such as those of a Database or Service", room))
			return
		}
	}
}

// groupOf tells apart the security groups of grants, also where their ids are unknown.
func groupOf(key string, grant kit.Value) string {
	return cmp.Or(text(grant, "securityGroupId"), text(grant, "resource"), key)
}

// checkLength writes the policies with an example for each unknown ARN.
func (c Consumer) checkLength(uses []Use, types []*kit.GrantType, target kit.Target) {
	grants := map[string]kit.Grant{}
	for _, use := range uses {
		grant := kit.Grant{
			Type: use.Type.Name, Level: use.Level.Name, KmsKeyArn: text(use.Value, "kmsKeyArn"), Secrets: map[string]string{},
			Resource: cmp.Or(text(use.Value, "resource"), use.Type.ExampleARN(use.Key, target.Region)),
		}
		for _, key := range use.Type.Secrets {
			grant.Secrets[key] = cmp.Or(text(use.Value.Field("secrets"), key), Secret.ExampleARN(use.Key, target.Region))
		}
		grants[use.Key] = grant
	}
	own, _ := c.policy(types, grants) // Only an unknown type or level fails.
	secrets, _ := permissions{}.addSecrets(grants).document()
	if length := max(len(own)+c.OwnPolicyLength, len(secrets)); length > longestPolicy {
		uses[len(uses)-1].Value.FailKey(RuleTooManyGrants,
			fmt.Sprintf("and the other grants need %d characters of IAM policy, but the limit for a role is %d", length, longestPolicy),
			"remove a grant, or split the work between two resources")
	}
}

func text(v kit.Value, field string) string {
	text, _ := v.Field(field).Text()
	return text
}
