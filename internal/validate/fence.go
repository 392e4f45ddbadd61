package validate

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// The fence is an allow-list: the outlines, types and functions in grammar. The
// tables here only explain why a key that Pulumi knows is not among them.

type excuse struct{ why, hint string }

const removeIt = "remove it"

// fencedKeys is keyed by where a key stands and its name in lower case.
var fencedKeys = map[string]excuse{
	"/main":                     {"points Pulumi at another program", "remove it, and keep the resources in this file"},
	"/plugins":                  {"runs plugins from outside the catalog", removeIt},
	"/packages":                 {"brings in plugins from outside the catalog", removeIt},
	"/sdks":                     {"brings in plugins from outside the catalog", removeIt},
	"/components":               {"defines components outside the catalog", "ask the platform team to add the component to the catalog"},
	"/namespace":                {"is for component plugins", removeIt},
	"/stackconfigdir":           {"moves the stack files to where they are not checked", "keep the stack files beside Pulumi.yaml"},
	"/configuration":            {"is the retired form of config", "rename it to config"},
	"/options":                  {"changes how stock Pulumi alone deploys", "remove it, and pass --refresh where you want a refresh"},
	"/pulumi":                   {"sets a Pulumi version, which blueprint embeds", "set requiredVersion in .blueprint.yaml instead"},
	"/requiredpulumiversion":    {"sets a Pulumi version, which blueprint embeds", "set requiredVersion in .blueprint.yaml instead"},
	"runtime/options":           {"can run a command in place of this file", "write runtime: yaml"},
	"resource/get":              {"reads a resource that the blueprint does not manage", "pass its id through config, or use a StackReference"},
	"options/plugindownloadurl": {"downloads a plugin from elsewhere", removeIt},
	"options/envvarmappings":    {"changes a provider's environment", removeIt},
	"options/deletedwith":       {"makes Pulumi forget the resource without deleting it", "remove it, or use retainOnDelete"},
	"options/replacewith":       {"is not among the options that a blueprint may use", "on a custom resource, use replacementTrigger"},
	"options/hidediffs":         {"hides changes from whoever reviews them", removeIt},
	"stack/environment":         {"brings in values that cannot be checked offline", "write the values under config"},
}

// fenceKey turns the finding for an unknown key into one of the fence, if Pulumi knows the key.
func fenceKey(place, rule string, key *yaml.Node, unknown *finding.Finding) bool {
	excuse, fenced := fencedKeys[place+"/"+strings.ToLower(key.Value)]
	if fenced {
		unknown.Rule, unknown.Message, unknown.Hint = rule, key.Value+" is not allowed: it "+excuse.why, excuse.hint
	}
	return fenced
}

// explainKey words an unknown key of Pulumi.yaml as the mistake that it most likely is.
func (s *source) explainKey(keys []string, key, value *yaml.Node, unknown *finding.Finding) {
	s.refused[key] = true
	switch {
	case len(keys) == 0:
		s.explainTopKey(key, value, unknown)
	case keys[0] == "runtime":
		fenceKey("runtime", ruleFenceProject, key, unknown)
	case keys[0] == "resources" && len(keys) == 2:
		s.explainResourceKey(keys[1], key, value, unknown)
	case keys[0] == "resources" && len(keys) == 3:
		if !fenceKey("options", ruleFenceOption, key, unknown) && key.Value == "properties" {
			unknown.Hint = "unindent it to stand beside options"
		}
	case keys[0] == "config" && len(keys) == 2:
		if strings.Contains(keys[1], ":") {
			s.file.Hide(value)
			unknown.Hint = "put the mapping under value:"
		} else if !isSuggestion(unknown.Hint) {
			unknown.Hint = "put a mapping under default:, or " + unknown.Hint
		}
	}
}

func isSuggestion(hint string) bool { return strings.HasPrefix(hint, "did you mean") }

func (s *source) explainTopKey(key, value *yaml.Node, unknown *finding.Finding) {
	s.misplaced[key.Value] = true
	for name := range load.Pairs(value) {
		s.misplaced[name.Value] = true
	}
	token := load.Text(load.Get(value, "type"))
	switch {
	case strings.Contains(token, ":"):
		unknown.Message, unknown.Hint = "the resource "+kit.Quote(key.Value)+" stands at the top level, where Pulumi ignores it", "indent it under resources"
	case slices.Contains(grammar.ConfigTypes(), token):
		unknown.Hint = "indent it under config"
	default:
		fenceKey("", ruleFenceProject, key, unknown)
	}
}

func (s *source) explainResourceKey(resource string, key, value *yaml.Node, unknown *finding.Finding) {
	t := grammar.Lookup(load.Text(load.Get(s.child(s.section("resources"), resource), "type")))
	switch {
	case fenceKey("resource", ruleFenceOption, key, unknown):
	case t != nil && t.Inputs().Field(key.Value) != nil:
		unknown.Message, unknown.Hint = "the input "+key.Value+" stands beside type", "indent it under properties"
	case grammar.FindOption(key.Value) != nil:
		unknown.Message, unknown.Hint = "the option "+key.Value+" stands beside type", "indent it under options"
	case strings.Contains(load.Text(load.Get(value, "type")), ":"):
		s.misplaced[key.Value] = true
		unknown.Hint = "unindent it to stand directly under resources"
	}
}

// fenceFiles refuses files that Pulumi would read besides those that are checked.
func (s *source) fenceFiles() {
	for _, name := range s.Strays {
		stack, isStack := load.StackOf(name)
		switch {
		case isStack:
			s.fail(nil, ruleFenceFile, "rename it to "+load.StackFileName(stack), "Pulumi may read %s, which is not checked", name)
		case name == path.Base(s.file.Name):
			s.fail(nil, ruleFenceFile, "rename it to "+load.ProjectFile, "Pulumi's YAML runtime does not read %s", name)
		case load.IsProjectFile(name):
			s.fail(nil, ruleFenceFile, "delete "+name, "Pulumi may read %s in place of this file", name)
		default:
			s.fail(nil, ruleFenceFile, "move its resources here and delete "+name, "stock Pulumi would run %s in place of this blueprint", name)
		}
	}
	for _, name := range s.PackageLocks {
		s.fail(nil, ruleFenceFile, "delete it", "%s is a package lock file, from which stock Pulumi would load a plugin", name)
	}
}

// resolveType returns the type that Pulumi would take a token for, or nil if that is outside the fence.
func (s *source) resolveType(node *yaml.Node) *grammar.Type {
	token, isText := load.Scalar(node).(string)
	if !isText {
		return nil
	}
	if t := grammar.Lookup(token); t != nil {
		return t
	}
	for _, t := range grammar.Types() {
		if strings.HasPrefix(token, kit.PackageName+":") && slices.ContainsFunc(t.Spellings(), func(spelling string) bool { return strings.EqualFold(spelling, token) }) {
			s.warn(node, ruleLetterCase, "write "+t.Token, "%s is in the wrong letter case", token)
			return t
		}
	}
	s.fail(node, ruleFenceType, typeHint(token), "the type %s is not in the catalog", kit.Quote(token))
	return nil
}

func typeHint(token string) string {
	var names []string
	for _, t := range grammar.Types() {
		names = append(names, t.Name())
		if slices.ContainsFunc(t.Instead, func(raw string) bool { return sameType(raw, token) }) {
			return "use " + t.Token + " instead"
		}
	}
	for _, t := range grammar.Types() {
		if slices.ContainsFunc(t.Types, func(child kit.ResourceType) bool { return sameType(child.Token, token) }) && t.IsComponent() {
			return t.Token + " makes its own; otherwise ask the platform team for a component"
		}
	}
	// Whole tokens share so much text that any two look like a misspelling.
	if i := slices.Index(names, kit.Nearest(grammar.Clip(kit.LastPart(token)), names)); i >= 0 {
		return didYouMean(grammar.Types()[i].Token, "")
	}
	return "use one of " + strings.Join(grammar.Tokens(), ", ")
}

// sameType equates aws:s3/bucketV2:BucketV2 with the aws:s3:BucketV2 that people write.
func sameType(a, b string) bool { return strings.EqualFold(shortToken(a), shortToken(b)) }

func shortToken(token string) string {
	module, rest, nested := strings.Cut(token, "/")
	if !nested {
		return token
	}
	return module + ":" + kit.LastPart(rest)
}

func isFunctionName(key string) bool { return len(key) >= 4 && strings.EqualFold(key[:4], "fn::") }

// allowedFunction returns the builtin that a key spells in any letter case, or "".
func allowedFunction(key string) string {
	for _, name := range grammar.Functions() {
		if strings.ToLower(name) == strings.ToLower(key) { //nolint:staticcheck // Pulumi lowers, and folding matches more
			return name
		}
	}
	return ""
}

func (s *source) refuseFunction(key *yaml.Node) {
	name := strings.ToLower(key.Value[len("fn::"):])
	refusal := excuse{"is not a function that a blueprint may use", grammar.Suggest(key.Value, grammar.Functions())}
	switch {
	case name == "invoke" || strings.Contains(name, ":"):
		refusal = excuse{"calls a provider's function, which a blueprint may not do", "pass the value through config, or use a StackReference"}
	case name == "unsecret":
		refusal = excuse{"would write a secret to the state in the clear", "use the secret as it is"}
	case name == "stackreference":
		refusal = excuse{"is retired", "add a resource of type " + grammar.StackReference}
	case strings.Contains(name, "file") || strings.HasSuffix(name, "asset") || strings.HasSuffix(name, "archive"):
		refusal = excuse{"brings in a file, which a blueprint may not do", "write the value out, or pass it through config"}
	}
	s.fail(key, ruleFenceFunction, refusal.hint, "%s %s", grammar.Clip(key.Value), refusal.why)
}

func (s *source) refuseAsProperties(key *yaml.Node) {
	if allowedFunction(key.Value) == "" {
		s.refuseFunction(key)
		return
	}
	s.fail(key, ruleExpression, "put the function under variables and write properties: ${name}", "Pulumi takes %s here for the name of an input", key.Value)
}
