package policy

import "github.com/secopslog/blueprint/components/kit"

func bucketOverwrite() *Rule {
	return &Rule{
		Name: "bucket-overwrite",
		Why: "A bucket has only one policy, and one of each setting. " +
			"A second resource for the same setting silently overwrites the component's, and deleting that resource removes the setting altogether.",
		Fix:      "Remove the resource and use the component's inputs, such as readers and writers.",
		Controls: []string{"S3.2", "S3.3", "S3.5", "S3.8", "S3.12", "S3.13", "S3.14"},
		Check:    checkOverwrite,
	}
}

// checkOverwrite serves every type that declares SettingOf.
func checkOverwrite(s *Subject) {
	if s.kind == nil || s.kind.SettingOf == nil || len(s.stack.settings)+len(s.stack.configured) == 0 {
		return
	}
	id := s.get(s.kind.SettingOf.Input)
	if !s.Declared() && s.Unknown(id) {
		return
	}
	if own := s.stack.ownSetting(s.kind, text(id)); own != nil && own != s.Node {
		s.fail("remove it, and use the inputs of "+own.Owner.Name(), "this %s overwrites %s in %s", s.Type, own.Name(), own.Owner.label())
	}
}

// indexSetting remembers a component's resource, if it is a setting or may have some.
func (s *Stack) indexSetting(n *Node) {
	index, key := s.configured, kindAndID{kind: n.kind}
	if of := n.kind.SettingOf; of != nil {
		index, key.id = s.settings, text(n.get(of.Input))
	} else if n.Owner.makesExactlyOne(n.kind) && !n.isSurplus() {
		key.id = n.id()
	}
	if key.id != "" && index[key] == nil {
		index[key] = n
	}
}

// ownSetting returns the setting that a component has for the resource with this id, or nil.
func (s *Stack) ownSetting(kind *kit.ResourceType, id string) *Node {
	// A first preview knows a bucket's name, but not yet that the component's settings have it for an input.
	if configured := s.configured[kindAndID{s.types.kinds[kind.SettingOf.Type], id}]; configured != nil {
		if own := configured.Owner.parts[kind]; len(own) > 0 && !own[0].ContextOnly && own[0].get(kind.SettingOf.Input).IsComputed() {
			return own[0]
		}
	}
	return s.settings[kindAndID{kind, id}]
}
