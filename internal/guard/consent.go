package guard

import (
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/secopslog/blueprint/internal/resource"
)

// The flags that give consent.
const (
	DestroyFlag = "allow-destroy"
	HarmFlag    = "allow-harm"
)

// Consent is what the person allowed, by the name or URN of a blueprint's resource or of a child.
// The name of a resource that the preview leaves alone is accepted, since a loss may show only once
// values are known.
type Consent struct {
	// Destroy allows any loss, and Harm only what is lost in place.
	Destroy, Harm []string
}

// Each calls visit with every name and the flag that gave it.
func (c Consent) Each(visit func(flag, name string)) {
	for _, name := range c.Destroy {
		visit(DestroyFlag, name)
	}
	for _, name := range c.Harm {
		visit(HarmFlag, name)
	}
}

// Add gives consent for one more name.
func (c *Consent) Add(flag, name string) {
	if flag == HarmFlag {
		c.Harm = append(c.Harm, name)
	} else {
		c.Destroy = append(c.Destroy, name)
	}
}

func resolve(t tree, names []string) map[string]bool {
	urns := map[string]bool{}
	for _, name := range names {
		for _, urn := range t.Resolve(name) {
			urns[urn] = true
		}
	}
	return urns
}

// covers reports consent for a change itself, or for a component that it is a part of.
func (t tree) covers(allowed map[string]bool, change *resource.Change) bool {
	owner := t.Owner(change)
	for part := range resource.Lineage(t.Find(change.URN), t.Parent) {
		if allowed[part.URN] || part.URN == owner.URN {
			return allowed[part.URN]
		}
	}
	return false
}

// CheckName explains an allowed name that no resource has, or returns nil.
func (v Verdict) CheckName(flag, name string) error {
	if v.tree.Resolve(name) != nil || flag == DestroyFlag && namesOutputs(name) {
		return nil
	}
	hint := "name a resource of the blueprint, or one of its child resources"
	if nearest := v.tree.Nearest(name); nearest != "" {
		hint = fmt.Sprintf("did you mean %q?", v.Qualifier+nearest)
	}
	return fmt.Errorf("--%s %q matches no resource: %s", flag, v.Qualifier+name, hint)
}

func (l Loss) inPlace() bool {
	return l.Rule == RuleChangesAccount.Name && l.Op == resource.Update || l.Rule == RuleHarmsData.Name || l.Rule == RuleOverwritesSetting.Name
}

// Flag is the narrowest consent for a loss, quoted for a shell where it must be.
func (v Verdict) Flag(loss Loss) string {
	flag := DestroyFlag
	if loss.inPlace() {
		flag = HarmFlag
	}
	return shellquote.Join("--"+flag, v.Qualifier+loss.Subject)
}

// Flags are the consent for exactly the refused losses.
func (v Verdict) Flags() []string { return v.forRefused(v.Flag) }

// Needed lists the names with which --allow-destroy would allow every refused loss.
func (v Verdict) Needed() []string {
	return v.forRefused(func(loss Loss) string { return v.Qualifier + loss.Subject })
}

func (v Verdict) forRefused(word func(Loss) string) []string {
	words := []string{}
	for _, loss := range v.Split(false) {
		words = append(words, word(loss))
	}
	return slices.Compact(words)
}
