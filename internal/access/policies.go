package access

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

const servicePrefix = "the service "

// holders are the inputs that say whose identity policy a resource is.
var holders = []string{"role", "roles", "user", "users", "group", "groups"}

// policyInputs are how the names of inputs end that may hold policies.
var policyInputs = []string{"policy", "policies", "policydocument", "policytext", "policyarn", "policyarns", "permissionsboundary"}

// readPolicies finds a resource's policies by their content, in any input, and the managed policies that it attaches.
func (s *side) readPolicies(p part) {
	var walk func(key string, v property.Value)
	walk = func(key string, v property.Value) {
		named := slices.ContainsFunc(policyInputs, func(end string) bool { return strings.HasSuffix(strings.ToLower(key), end) })
		switch {
		case key == "tags" || key == "tagsAll" || key == "description":
		case v.IsComputed() && named:
			s.notKnownYet(p, "its "+key)
		case v.IsString() && (key == "policyArn" || key == "managedPolicyArns"):
			s.readManaged(p, Permission, "everything that its managed policy allows", v)
		case v.IsString() && key == "permissionsBoundary" && v.AsString() != "":
			s.readManaged(p, Denial, "everything outside its permissions boundary", v)
		case v.IsString():
			s.readDocument(p, key, named, v)
		default:
			kit.MapElements(v, func(step any, element property.Value) property.Value {
				name, _ := step.(string)
				walk(cmp.Or(name, key), element.WithSecret(element.Secret() || v.Secret()))
				return element
			})
		}
	}
	walk("", property.New(p.Inputs))
}

// readManaged lists a policy that is known only by its ARN.
func (s *side) readManaged(p part, kind Kind, what string, arn property.Value) {
	for _, f := range s.holdersOf(p) {
		if f.Kind, f.What, f.action = kind, what, s.name(arn.AsString()); arn.Secret() {
			f.action, f.detail = "[secret]", f.action
		}
		s.add(p, f)
	}
}

// holdersOf gives a fact for each of those whose identity policy a resource is.
func (s *side) holdersOf(p part) (who []fact) {
	for _, key := range holders {
		for _, holder := range kit.InspectList(p.Inputs.Get(key)) {
			if holder.IsString() {
				who = append(who, fact{subject: subject{Who: s.name(holder.AsString())}, origin: origin{Secret: holder.Secret()}})
			}
		}
	}
	if who == nil {
		return []fact{{subject: subject{Who: s.of(p.change)}}}
	}
	return who
}

func (s *side) readDocument(p part, key string, named bool, v property.Value) {
	text := strings.TrimSpace(v.AsString())
	var document struct{ Statement list[json.RawMessage] }
	switch {
	case strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &document) == nil:
		for _, raw := range document.Statement {
			s.readStatement(p, raw, v.Secret())
		}
	case named && (kit.HasStandIn(text) || strings.Contains(text, "Statement")):
		s.pending[p.change.URN] = true
		s.notUnderstood(p, "its "+key+" cannot be read offline", text)
	}
}

// list is a JSON list, which IAM lets one value stand for.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return json.Unmarshal(text, (*[]T)(l))
	}
	*l = make(list[T], 1)
	return json.Unmarshal(text, &(*l)[0])
}

type statement struct {
	Sid, Effect      string
	Principal        principals
	Action, Resource list[string]
	Condition        map[string]map[string]list[any]
}

type principals map[string]list[string]

func (p *principals) UnmarshalJSON(text []byte) error {
	if string(text) == `"*"` {
		text = []byte(`{"AWS": "*"}`)
	}
	return json.Unmarshal(text, (*map[string]list[string])(p))
}

func (s *side) readStatement(p part, raw json.RawMessage, secret bool) {
	var st statement
	decoder := json.NewDecoder(strings.NewReader(string(raw)))
	decoder.DisallowUnknownFields() // NotAction, NotPrincipal and NotResource
	if decoder.Decode(&st) != nil || st.Effect != "Allow" && st.Effect != "Deny" {
		s.readOddStatement(p, raw, secret)
		return
	}
	if len(st.Resource) == 0 {
		st.Resource = list[string]{"*"}
	}
	for _, when := range s.conditions(st.Condition) {
		for _, f := range s.parties(p, st.Principal, when) {
			if f.When, f.Secret = when.text, secret || f.Secret; f.Outsider == OtherIdentity { // Each of a token's claims starts with its issuer.
				f.When = strings.ReplaceAll(f.When, f.Who+":", "")
			}
			for _, target := range st.Resource {
				f.What, f.detail = s.target(p, target, st.Principal != nil)
				for _, f.action = range st.Action {
					if f.Kind = kindOf(st, f.action); f.Kind == Denial || !opensNothing(f.action) {
						s.add(p, f)
					}
				}
			}
		}
	}
}

// readOddStatement lists a statement that may allow anything. As a denial it counts too, since removing it may.
func (s *side) readOddStatement(p part, raw json.RawMessage, secret bool) {
	var content any
	_ = json.Unmarshal(raw, &content) // it is a part of valid JSON
	canonical, _ := json.Marshal(content)
	shown := string(canonical)
	if secret {
		shown = "[secret]"
	}
	s.notUnderstood(p, "a statement is not understood: "+shown, string(canonical))
	if fields, _ := content.(map[string]any); fields["Effect"] == "Allow" && (fields["Principal"] != nil || fields["NotPrincipal"] != nil) {
		s.facts[len(s.facts)-1].Account = "*"
	} else if fields["Effect"] != "Allow" {
		what, _ := s.target(p, "*", true)
		s.add(p, fact{subject: subject{Kind: Denial, Who: "someone", What: what}, action: shown, detail: string(canonical), origin: origin{Outsider: NotKnown}})
	}
}

// opensNothing reports the actions that only say who the caller is, or sign it in to ECR, where each repository needs a permission of its own.
func opensNothing(action string) bool {
	return strings.EqualFold(action, "sts:GetCallerIdentity") || strings.EqualFold(action, "ecr:GetAuthorizationToken")
}

func kindOf(st statement, action string) Kind {
	switch {
	case st.Effect == "Deny":
		return Denial
	case st.Principal != nil && strings.HasPrefix(action, "sts:"):
		return AssumeRole
	}
	return Permission
}

// target names a statement's resource. In a resource's own policy, * is that resource.
func (s *side) target(p part, arn string, ownPolicy bool) (what, detail string) {
	switch what, within := s.resolve(arn); {
	case arn == "*" && ownPolicy && !hasOwnID(p.Resource): // A policy that is a setting has the id of its resource.
		return s.name(p.ID), arn
	case arn == "*" && ownPolicy:
		return s.of(p.change), arn
	case arn == "*":
		return "anything", arn
	case slices.Contains([]string{"/*", ":*", "/index/*", ":log-stream:*"}, within):
		return what, within
	default:
		if owner, inStack := s.ownerOf[what]; inStack {
			s.ownerOf[what+within] = owner
		}
		return what + within, ""
	}
}

// parties gives a fact for each of those that a statement is about.
func (s *side) parties(p part, named principals, when condition) (facts []fact) {
	if named == nil {
		return s.holdersOf(p)
	}
	for _, class := range slices.Sorted(maps.Keys(named)) {
		for _, principal := range named[class] {
			facts = append(facts, s.party(class, principal, when))
		}
	}
	return facts
}

func (s *side) party(class, principal string, when condition) (f fact) {
	f.Who, f.Account = s.name(principal), s.foreign(principal)
	if account := AccountOf(principal); account != "" && (account == principal || strings.HasSuffix(principal, account+":root")) {
		if f.Who = "the account " + account; s.isThisAccount(account) {
			f.Who = "whoever this account's IAM policies allow"
		}
	}
	switch {
	case kit.HasStandIn(principal):
		f.Outsider = NotKnown
	case class == "Federated":
		_, provider, isOIDC := strings.Cut(principal, ":oidc-provider/")
		if f.Outsider = OtherIdentity; isOIDC && f.Account == "" {
			f.Who = provider
		}
	case class == "Service":
		if f.Who, f.Account = servicePrefix+principal, s.foreign(when.account); when.account == "" && kit.HasStandIn(when.text) {
			f.Outsider = NotKnown
		}
	case strings.Contains(principal, "*") && when.account != "":
		f.Who, f.Account = "anyone", s.foreign(when.account)
	case strings.Contains(principal, "*"):
		f.Who, f.Outsider, f.Account = "anyone", Public, "*"
	case class != "AWS":
		f.Outsider = OtherIdentity
	}
	if f.Account != "" && f.Outsider != Public {
		f.Outsider = OtherAccount
	}
	return f
}

// condition is one way to meet a statement's conditions.
type condition struct {
	text string
	// account is the one that the caller must be in, or act for.
	account string
}

var accountKeys = []string{"aws:principalaccount", "aws:principalarn", "aws:sourceaccount", "aws:sourcearn", "aws:sourceowner", "kms:calleraccount"}

// conditions splits the values of which any one will do, so that a further value is a gain and no loss.
func (s *side) conditions(block map[string]map[string]list[any]) []condition {
	const mostWays = 64
	ways := []condition{{}}
	for _, operator := range slices.Sorted(maps.Keys(block)) {
		anyOf := slices.Contains([]string{"StringEquals", "StringLike", "ArnEquals", "ArnLike", "IpAddress", "Bool"}, operator)
		for _, key := range slices.Sorted(maps.Keys(block[operator])) {
			var values []string
			for _, value := range block[operator][key] {
				values = append(values, fmt.Sprint(value))
			}
			split := anyOf && len(values) > 0 && (len(ways) == 1 || len(values) == 1 || len(ways)*len(values) <= mostWays)
			if slices.Sort(values); !split {
				values = []string{strings.Join(values, ", ")}
			}
			shownKey, shownOperator := key, operator
			if strings.EqualFold(key, "aws:SourceArn") { // AWS's guides spell this condition in several ways.
				shownKey, shownOperator = "aws:SourceArn", strings.Replace(operator, "StringEquals", "ArnEquals", 1)
			}
			var next []condition
			for _, way := range ways {
				for _, value := range values {
					more := condition{strings.TrimPrefix(way.text+" and "+shownKey+" "+comparison(shownOperator, s.valueName(value)), " and "), way.account}
					if split && slices.Contains(accountKeys, strings.ToLower(key)) {
						more.account = cmp.Or(s.foreign(way.account), AccountOf(value), way.account)
					}
					next = append(next, more)
				}
			}
			ways = next
		}
	}
	return ways
}

func (s *side) valueName(value string) string {
	if s.isThisAccount(value) {
		return "this account"
	}
	return s.name(value)
}

func comparison(operator, value string) string {
	if set, known := map[string]string{"true": "is not set", "false": "is set"}[value]; known && operator == "Null" {
		return set
	}
	verbs := map[string]string{
		"StringEquals": "is", "Bool": "is", "BoolIfExists": "is not set or", "StringLike": "matches", "ArnEquals": "matches", "ArnLike": "matches",
		"NumericLessThan": "is below",
	}
	return cmp.Or(verbs[operator], operator) + " " + value
}
