package assist

import (
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/reference"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

// Completion is one thing that may be written at the cursor.
type Completion struct {
	Label string
	Kind  Kind
	// Detail is a line of plain text, and Docs is Markdown.
	Detail, Docs string
	// Edit is on the cursor's line. Filter is what an editor should match the text that it replaces with.
	Edit   finding.Edit
	Filter string
}

// Kind chooses a completion's icon.
type Kind int

// The kinds of completion.
const (
	Key Kind = iota
	Value
	Type
	Function
	Reference
)

// mostCompletions keeps the answer small in a large blueprint. Typing more narrows it.
const mostCompletions = 300

// Complete lists what may be written at a position and matches what is typed there, the likeliest first.
func (a *Assistant) Complete(file string, at finding.Position) []Completion {
	c := a.cursorAt(file, at)
	if c == nil {
		return nil
	}
	var all []Completion
	head, tail, oneLine := c.around()
	switch whole := oneLine && head == "" && tail == ""; {
	case c.inReference && c.isKey:
		if s := a.slotOf(c.place, len(c.path)-1); s.expression && !matches(s.path, "resources", anyStep, "properties") {
			all = a.completeReference(c, slot{path: s.path, shape: schema.String})
		}
	case c.inReference:
		if s := a.slotOf(c.place, len(c.path)); s.expression {
			all = a.completeReference(c, s)
		}
	case c.isKey && whole:
		all = a.completeKey(c, a.slotOf(c.place, len(c.path)-1), c.parent())
	case !c.isKey && oneLine && tail == "":
		s := a.slotOf(c.place, len(c.path))
		// A word that starts a line or a list's item may become the first key of a mapping.
		if whole && c.mayBecomeKey() {
			all = a.completeKey(c, s, nil)
		}
		dash, item := "", s
		if whole && c.mayBecomeKey() {
			dash, item = a.firstItem(c, s)
		}
		values := a.completeValue(c, item, head)
		if whole && item.expression {
			values = append(values, a.completeReference(c, item)...)
		}
		for _, value := range values {
			value.Edit.Text = dash + value.Edit.Text
			all = append(all, value)
		}
	}
	// References stay in the order of their fit.
	if !c.inReference && !strings.HasPrefix(c.typed, "$") {
		slices.SortStableFunc(all, func(x, y Completion) int { return distance(x.Label, c.typed) - distance(y.Label, c.typed) })
	}
	return all[:min(len(all), mostCompletions)]
}

func (c *cursor) mayBecomeKey() bool {
	return !isFlow(c.parent()) && !isQuoted(c.node) && strings.Trim(c.before, " -") == ""
}

// firstItem gives the dash and the slot of a list's first item, for a cursor on the line below the list's key.
func (a *Assistant) firstItem(c *cursor, s slot) (dash string, item slot) {
	if s.takes("array") && !strings.Contains(c.before, "-") {
		return "- ", a.slotIn(c.place, s, nil, 0)
	}
	return "", s
}

// resembles reports whether a candidate has the typed characters in their order, as editors match.
func resembles(candidate, typed string) bool {
	rest := []rune(typed)
	for _, r := range candidate {
		if len(rest) > 0 && unicode.ToLower(r) == unicode.ToLower(rest[0]) {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// distance is the smaller the more a candidate is like what is typed. What follows a colon counts as a name of its own.
func distance(candidate, typed string) int {
	candidate, typed = strings.ToLower(candidate), strings.ToLower(typed)
	last := candidate[strings.LastIndex(candidate, ":")+1:]
	return slices.Index([]bool{
		candidate == typed || last == typed, strings.HasPrefix(last, typed), strings.HasPrefix(candidate, typed),
		strings.Contains(candidate, typed), resembles(candidate, typed), true,
	}, true)
}

// completeKey offers the keys that a mapping lacks. The mapping is nil if the key would be its first.
func (a *Assistant) completeKey(c *cursor, s slot, mapping *yaml.Node) (all []Completion) {
	dash := ""
	if mapping == nil {
		dash, s = a.firstItem(c, s)
	}
	present := map[string]bool{}
	for key := range load.Pairs(mapping) {
		present[key.Value] = true
		if c.kind == stackFile && matches(s.path, "config") {
			present[c.blueprint.Name()+":"+key.Value] = true
		}
	}
	required, optional := a.keys(c.place, s)
	// Outside variables, a function is rare, and would be in the way of a value or of a key of the user's choice.
	wanted := c.typed == "f" || c.typed == "fn" || strings.HasPrefix(c.typed, "fn:") || c.typed == "" && matches(s.path, "variables", anyStep)
	if wanted && s.expression && !s.resource && dash == "" && len(present) <= 1 && !matches(s.path, "resources", anyStep, "properties") && !s.isOption("dependsOn", "providers") {
		optional = append(optional, schema.Functions()...)
	}
	for _, name := range slices.Concat(required, optional) {
		if present[name] || !resembles(name, c.typed) {
			continue
		}
		inner := a.slotIn(c.place, s, mapping, name)
		if inner.field != nil && (present[inner.field.Excludes] || s.excludedBy(present, name)) {
			continue
		}
		written := dash + c.spell(name)
		if !isQuoted(c.node) && !strings.HasPrefix(strings.TrimLeft(c.after, " "), ":") {
			written += ": "
			if !isFlow(mapping) && inner.takes("object") && (inner.shape == nil || inner.shape.Shared == nil) {
				written = strings.TrimSuffix(written, " ") // its keys follow on the next line
			}
		}
		completion := Completion{Label: name, Kind: Key, Edit: c.edit("", "", written), Filter: name}
		if completion.Detail, completion.Docs = a.describeKey(c.place, inner); builtins[name].usage != "" {
			completion.Kind = Function
		}
		all = append(all, completion)
	}
	return all
}

// excludedBy reports whether a key that is present cannot be given with another.
func (s slot) excludedBy(present map[string]bool, name string) bool {
	return s.shape != nil && slices.ContainsFunc(s.shape.Fields, func(field kit.Field) bool { return present[field.Name] && field.Excludes == name })
}

// choice is a string that a slot may hold.
type choice struct {
	text, detail, docs string
	kind               Kind
}

// completeValue offers whole values. Head is what the scalar has before the word at the cursor.
func (a *Assistant) completeValue(c *cursor, s slot, head string) (all []Completion) {
	add := func(choice choice, written string) {
		if resembles(choice.text, head+c.typed) {
			all = append(all, Completion{choice.text, choice.kind, choice.detail, choice.docs, c.edit(head, "", written), choice.text})
		}
	}
	if s.takes("boolean") && !isQuoted(c.node) {
		add(choice{text: "true", kind: Value}, "true")
		add(choice{text: "false", kind: Value}, "false")
	}
	for _, choice := range a.choices(c, s, head+c.typed) {
		if len(all) < mostCompletions {
			add(choice, c.spell(choice.text))
		}
	}
	return all
}

func (a *Assistant) choices(c *cursor, s slot, typed string) (choices []choice) {
	var values []string
	switch ofAWS := s.typ != nil && s.typ.Token == schema.AWSProvider && s.field != nil; {
	case c.is(projectFile, "resources", anyStep, "type"):
		for _, t := range a.catalog.Types() {
			choices = append(choices, choice{t.Token, t.Summary, reference.TypeMarkdown(t), Type})
		}
	case c.is(settingsFile, "waivers", anyStep, "rule"):
		for _, rule := range a.manual.Rules() {
			if !strings.HasPrefix(rule.Name, repoconfig.FencePrefix) {
				choices = append(choices, choice{rule.Name, "", reference.RuleMarkdown(rule), Value})
			}
		}
	case c.is(settingsFile, "waivers", anyStep, "resource"):
		values = a.waivableNames(typed)
	case c.is(projectFile, "resources", anyStep, "properties", "name") && s.typ != nil && s.typ.Class == schema.Reference:
		values = a.stackNames(c.blueprint, typed)
	case c.is(settingsFile, "allowedRegions", anyStep), ofAWS && (s.field.Name == "region" || s.field.Name == "stsRegion"):
		values = region.Names()
	case s.typ != nil && s.isOption("version"):
		values = []string{s.typ.Version}
	case s.typ != nil && s.isOption("ignoreChanges", "replaceOnChanges") && s.takes("string"):
		values = s.typ.Inputs().FieldNames()
	case s.typ != nil && s.isOption("additionalSecretOutputs") && s.takes("string"):
		values = s.typ.Outputs().FieldNames()
	case s.shape != nil:
		values = s.shape.Enum
	case s.schema != nil:
		for _, alternative := range append([]*schema.Schema{s.schema}, s.schema.AnyOf...) {
			values = append(values, alternative.Enum...)
		}
	}
	for _, value := range values {
		choices = append(choices, choice{text: value, kind: Value})
	}
	return choices
}

// likeliest opens a few blueprints of the repository, first those whose names are most like what is typed.
func (a *Assistant) likeliest(typed string) []*blueprint {
	const most = 20
	projects := slices.Clone(a.workspace.Projects())
	slices.SortStableFunc(projects, func(x, y Project) int { return distance(x.Name, typed) - distance(y.Name, typed) })
	var found []*blueprint
	for _, p := range projects {
		if len(found) == most {
			break
		}
		if b := a.open(p.Folder, nil); b != nil && b.Name() != "" {
			found = append(found, b)
		}
	}
	return found
}

// stackNames lists what a StackReference may name: first each other blueprint's stack with the reader's own name.
func (a *Assistant) stackNames(reader *blueprint, typed string) []string {
	organization, project := "${pulumi.organization}", typed
	if parts := strings.Split(typed, "/"); len(parts) > 1 {
		organization, project = parts[0], parts[1]
	}
	var same, each []string
	for _, b := range a.likeliest(project) {
		prefix := organization + "/" + b.Name() + "/"
		if b != reader {
			same = append(same, prefix+"${pulumi.stack}")
		}
		for _, stack := range b.StackNames() {
			each = append(each, prefix+stack)
		}
	}
	return append(same, each...)
}

func (a *Assistant) waivableNames(typed string) (names []string) {
	project, _, _ := strings.Cut(typed, "/")
	for _, b := range a.likeliest(project) {
		for key, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
			names = append(names, b.Name()+"/"+eval.LogicalName(key, resource))
		}
	}
	return names
}
