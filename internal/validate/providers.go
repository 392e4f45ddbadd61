package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// awsScope is what one AWS provider means for the resources that use it.
type awsScope struct {
	// region is "" unless it is known and well-formed; hasRegion says that the files set one.
	region    string
	hasRegion bool
	tags      map[string]string
	// moreTags says that there may be default tags beyond those in tags.
	moreTags bool
	// lost says that a reported mistake hides which provider this is.
	lost bool
	// accountID is "" unless the settings fix the account. Within a stack, providers
	// with one identity have the same account and region.
	accountID, identity string
	// regionAt is where the region is written.
	regionAt eval.Origin
}

// configureProviders checks the default providers, whose settings are config keys.
func (e *stackCheck) configureProviders() {
	catalog := e.Program.Catalog
	settings := map[string]*eval.Object{"pulumi": {}}
	for _, t := range catalog.Providers() {
		settings[t.Package] = &eval.Object{}
	}
	for _, name := range slices.Sorted(maps.Keys(e.Config)) {
		if !catalog.IsProviderKey(name) {
			continue
		}
		s := e.Config[name]
		v, shape := s.Written, catalog.ProviderKeyShape(name)
		if text, isString := v.Data.(string); isString && shape != nil && shape.Kind != kit.KindText {
			if guess := program.ConfigValue(text); !guess.IsString() {
				v = eval.FromJSON(guess.Mappable(), v.Origin)
			}
		}
		namespace, field, _ := strings.Cut(name, ":")
		settings[namespace].Entries = append(settings[namespace].Entries, eval.Entry{Name: field, Key: s.Key, Value: v})
	}
	for _, entry := range settings["pulumi"].Entries {
		if shape := catalog.ProviderKeyShape("pulumi:" + entry.Name); shape != nil {
			if tags, isMapping := e.Want(entry.Value, shape, "pulumi:"+entry.Name, entry.Key).Data.(*eval.Object); isMapping {
				for _, tag := range tags.Entries {
					e.Want(tag.Value, schema.String, "the stack tag "+report.Clip(tag.Name), tag.Key)
				}
			}
		} else {
			e.Fail(entry.Key, ruleFenceConfig, "remove it; the only pulumi: keys that a stack may set are pulumi:tags and "+schema.DisableDefaultProviders,
				"%s is not allowed: it changes how Pulumi names or deploys resources", report.Clip("pulumi:"+entry.Name))
			e.Program.Editor.Remove(e.Last(), removeTitle, entry.Key.File, entry.Key.Node)
		}
	}
	disabled, _ := eval.NewValue(settings["pulumi"], eval.Origin{}).Field("disable-default-providers").Items()
	for _, item := range disabled {
		if name, known := item.KnownString(); known {
			e.noDefault = append(e.noDefault, name)
		}
	}
	for _, t := range catalog.Providers() {
		fields := settings[t.Package]
		if len(fields.Entries) == 0 {
			continue
		}
		inputs := e.checkProvider(t, eval.NewValue(fields, fields.Entries[0].Key), inputSite{name: fields.Entries[0].Key})
		if t.Token == schema.AWSProvider {
			e.defaultAWS = e.newScope(inputs)
		}
	}
	if e.StackUnreadable() {
		e.defaultAWS = awsScope{hasRegion: true, moreTags: true}
	}
}

// checkProvider holds a provider's settings to the fence, and returns those inside it.
func (e *stackCheck) checkProvider(t *schema.Type, inputs *eval.Value, at inputSite) *eval.Value {
	fields, known := inputs.Data.(*eval.Object)
	if !known {
		return inputs
	}
	allowed := &eval.Object{}
	for _, entry := range fields.Entries {
		field := t.Inputs().Field(entry.Name)
		switch v := entry.Value; {
		case field == nil:
			v.File.Hide(v.Node)
			nearest := kit.Nearest(report.Clip(entry.Name), t.Inputs().FieldNames())
			hint := schema.DidYouMean(nearest,
				"set it in the environment if it is needed; a blueprint may set "+cmp.Or(strings.Join(t.Inputs().FieldNames(), ", "), "nothing"))
			e.Fail(entry.Key, ruleFenceConfig, hint, "%s is not a setting of the %s provider that a blueprint may use", kit.Quote(entry.Name), t.Package)
			if namespace, isName := strings.CutSuffix(entry.Key.Node.Value, entry.Name); isName && nearest != "" {
				quickfix.Change(e.Last(), entry.Key.Node.Value, namespace+nearest)
			} else {
				e.Program.Editor.Remove(e.Last(), removeTitle, entry.Key.File, entry.Key.Node)
			}
		case field.Secret && v.Data != nil && !v.Has(eval.HoldsInvalid) && (!v.Secret || !v.Unresolved()):
			e.refusePlaintext(t, entry)
		default:
			if text, _ := v.Data.(string); strings.Contains(text, "://") && strings.ContainsAny(text, "@?") {
				v.Hide() // an address with a user or a query may hold a password
			}
			allowed.Entries = append(allowed.Entries, entry)
		}
	}
	inputs = eval.NewValue(allowed, inputs.Origin)
	e.checkInputs(t, kit.Target{}, inputs, at)
	return inputs
}

func (e *stackCheck) refusePlaintext(t *schema.Type, setting eval.Entry) {
	v := setting.Value
	v.Hide()
	hint := "take it from the environment, or from config that is declared with secret: true"
	if !strings.Contains(setting.Key.Node.Value, ":") {
		defer e.Relate(setting.Key, "used here")
	} else {
		hint = "take it from the environment, or " + e.SetHint(setting.Key.Node.Value, true)
	}
	e.Fail(v.Origin, eval.RulePlaintextSecret, hint+"; then revoke the exposed secret", "the %s provider's %s is in plain text", t.Package, setting.Name)
}

func (e *stackCheck) newScope(settings *eval.Value) awsScope {
	scope := awsScope{tags: map[string]string{}}
	if v := settings.Field("region"); v != nil {
		scope.hasRegion, scope.regionAt = true, v.Origin
		if name, _ := v.KnownString(); schema.CouldBeRegion(name) {
			scope.region = name
		}
	}
	role, _ := settings.Field("assumeRole", "roleArn").KnownString()
	if parsed, err := arn.Parse(role); err == nil {
		scope.accountID = parsed.AccountID
	} else if allowed, _ := settings.Field("allowedAccountIds").Items(); len(allowed) == 1 {
		scope.accountID, _ = allowed[0].KnownString()
	}
	for _, name := range []string{"region", "profile", "assumeRole", "accessKey"} {
		if v := settings.Field(name); v != nil {
			scope.identity += name + cmp.Or(v.Identity(), fmt.Sprintf("%p", v))
		}
	}
	if tags := settings.Field("defaultTags", "tags"); tags != nil {
		fields, known := tags.Data.(*eval.Object)
		if scope.moreTags = !known; known {
			for _, tag := range fields.Entries {
				scope.tags[tag.Name], _ = tag.Value.KnownString()
			}
		}
	}
	return scope
}
