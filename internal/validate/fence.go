package validate

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// The fence is an allow-list: the keys, types and functions in package schema. The
// tables here only explain why a key that Pulumi knows is not among them.

type denialReason struct{ why, hint string }

const removeIt = "remove it"

// fencedKeys is keyed by where a key stands and its name in lower case.
var fencedKeys = map[string]denialReason{
	"/main":                     {"points Pulumi at another program", "remove it, and keep the resources in this file"},
	"/plugins":                  {"runs plugins from outside the catalog", removeIt},
	"/packages":                 {"loads plugins from outside the catalog", removeIt},
	"/sdks":                     {"loads plugins from outside the catalog", removeIt},
	"/components":               {"defines components outside the catalog", "ask the platform team to add the component to the catalog"},
	"/namespace":                {"is for component plugins", removeIt},
	"/stackconfigdir":           {"moves the stack config files to a folder that is not checked", "keep the stack config files next to Pulumi.yaml"},
	"/configuration":            {"is the deprecated form of config", "rename it to config"},
	"/options":                  {"affects only the Pulumi CLI, which would then deploy differently from blueprint", "remove it, and pass --refresh where you want a refresh"},
	"/pulumi":                   {"sets a Pulumi version, but blueprint has its own built in", "set requiredVersion in .blueprint.yaml instead"},
	"/requiredpulumiversion":    {"sets a Pulumi version, but blueprint has its own built in", "set requiredVersion in .blueprint.yaml instead"},
	"runtime/options":           {"can run a command instead of this file", "write runtime: yaml"},
	"resource/get":              {"reads a resource that the blueprint does not manage", "pass its id through config, or use a StackReference"},
	"options/plugindownloadurl": {"downloads a plugin from elsewhere", removeIt},
	"options/envvarmappings":    {"changes a provider's environment", removeIt},
	"options/deletedwith":       {"removes the resource from the state without deleting it", "remove it, or use retainOnDelete"},
	"options/replacewith":       {"is not among the options that a blueprint may use", "on a custom resource, use replacementTrigger"},
	"options/hidediffs":         {"hides changes from reviewers", removeIt},
	"stack/environment":         {"imports values that cannot be checked offline", "write the values under config"},
}

// fenceKey turns the finding for an unknown key into one of the fence, if Pulumi knows the key.
func fenceKey(place, rule string, unknown schema.UnknownKey) bool {
	reason, fenced := fencedKeys[place+"/"+strings.ToLower(unknown.Key.Value)]
	if fenced {
		unknown.Rule, unknown.Message, unknown.Hint = rule, unknown.Key.Value+" is not allowed: it "+reason.why, reason.hint
	}
	return fenced
}

// explainKey words an unknown key of Pulumi.yaml as the mistake that it most likely is.
func (p *programCheck) explainKey(unknown schema.UnknownKey) {
	keys, key, value := unknown.Path, unknown.Key, unknown.Value
	p.Refused[key] = true
	switch {
	case len(keys) == 0:
		p.explainTopKey(unknown)
	case keys[0] == "runtime":
		fenceKey("runtime", ruleFenceProject, unknown)
	case keys[0] == "resources" && len(keys) == 2:
		p.explainResourceKey(unknown)
	case keys[0] == "resources" && len(keys) == 3:
		if !fenceKey("options", ruleFenceOption, unknown) && key.Value == "properties" {
			unknown.Hint = "unindent it to the same level as options"
			p.Editor.Move(unknown.Finding, p.File, key, keys[:2]...)
		}
	case keys[0] == "config" && len(keys) == 2:
		if strings.Contains(keys[1], ":") {
			p.File.Hide(value)
			unknown.Hint = "put the map under value:"
		} else if unknown.Suggestion == "" {
			unknown.Hint = "put a map under default:, or " + unknown.Hint
		}
	}
}

func (p *programCheck) explainTopKey(unknown schema.UnknownKey) {
	key, value := unknown.Key, unknown.Value
	p.Misplaced[key.Value] = true
	for name := range load.Pairs(value) {
		p.Misplaced[name.Value] = true
	}
	token := load.Text(load.Get(value, "type"))
	switch {
	case strings.Contains(token, ":"):
		unknown.Message, unknown.Hint = "the resource "+kit.Quote(key.Value)+" is at the top level, where Pulumi ignores it", "indent it under resources"
		p.Editor.Move(unknown.Finding, p.File, key, "resources")
	case slices.Contains(schema.ConfigTypes(), token):
		unknown.Hint = "indent it under config"
		p.Editor.Move(unknown.Finding, p.File, key, "config")
	default:
		if key.Value == "configuration" {
			quickfix.Change(unknown.Finding, key.Value, "config")
		}
		fenceKey("", ruleFenceProject, unknown)
	}
}

func (p *programCheck) explainResourceKey(unknown schema.UnknownKey) {
	resource, key, value := unknown.Path[1], unknown.Key, unknown.Value
	t := p.Catalog.Lookup(load.Text(load.Get(p.child(p.Section("resources"), resource), "type")))
	switch {
	case fenceKey("resource", ruleFenceOption, unknown):
	case t != nil && t.Inputs().Field(key.Value) != nil:
		unknown.Message, unknown.Hint = "the input "+key.Value+" is at the same level as type", "indent it under properties"
		p.Editor.Move(unknown.Finding, p.File, key, "resources", resource, "properties")
	case schema.FindOption(key.Value) != nil:
		unknown.Message, unknown.Hint = "the option "+key.Value+" is at the same level as type", "indent it under options"
		p.Editor.Move(unknown.Finding, p.File, key, "resources", resource, "options")
	case strings.Contains(load.Text(load.Get(value, "type")), ":"):
		p.Misplaced[key.Value] = true
		unknown.Hint = "unindent it so that it is directly under resources"
		p.Editor.Move(unknown.Finding, p.File, key, "resources")
	}
}

// fenceFiles refuses files that Pulumi would read besides those that are checked.
func (p *programCheck) fenceFiles() {
	for _, name := range p.Blueprint.Strays {
		stack, isStack := load.StackOf(name)
		switch {
		case isStack:
			p.Fail(nil, ruleFenceFile, "rename it to "+load.StackFileName(stack), "Pulumi may read %s, which is not checked", name)
		case name == path.Base(p.File.Name):
			p.Fail(nil, ruleFenceFile, "rename it to "+load.ProjectFile, "Pulumi's YAML runtime does not read %s", name)
		case load.IsProjectFile(name):
			p.Fail(nil, ruleFenceFile, "delete "+name, "Pulumi may read %s instead of this file", name)
		default:
			p.Fail(nil, ruleFenceFile, "move its resources here and delete "+name, "the Pulumi CLI would run %s instead of this blueprint", name)
		}
	}
	for _, name := range p.Blueprint.PackageLocks {
		p.Fail(nil, ruleFenceFile, "delete it", "%s is a package lock file, from which the Pulumi CLI would load a plugin", name)
	}
}

func (p *programCheck) refuseFunction(key *yaml.Node) {
	name := strings.ToLower(key.Value[len("fn::"):])
	misspelt := denialReason{"is not a function that a blueprint may use", kit.Suggest(key.Value, schema.Functions())}
	refusal := misspelt
	switch {
	case name == "invoke" || strings.Contains(name, ":"):
		refusal = denialReason{"calls a provider's function, which a blueprint may not do", "pass the value through config, or use a StackReference"}
	case name == "unsecret":
		refusal = denialReason{"would write a secret to the state in plain text", "use the secret as it is"}
	case name == "stackreference":
		refusal = denialReason{"is deprecated", "add a resource of type " + schema.StackReference}
	case strings.Contains(name, "file") || strings.HasSuffix(name, "asset") || strings.HasSuffix(name, "archive"):
		refusal = denialReason{"reads a file, which a blueprint may not do", "use a literal value, or pass it through config"}
	}
	p.Fail(key, ruleFenceFunction, refusal.hint, "%s %s", report.Clip(key.Value), refusal.why)
	if refusal == misspelt {
		quickfix.Change(p.Last(), key.Value, kit.Nearest(report.Clip(key.Value), schema.Functions()))
	}
}
