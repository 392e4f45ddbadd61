package savedplan

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/schema"
)

// Stack is the plan of one stack.
type Stack struct {
	// Folder is the blueprint's, from the one that the command was given.
	Folder  string   `json:"folder"`
	Project string   `json:"project"`
	Changes []Change `json:"changes"`
	// Sources has a digest of each thing that the preview was worked out from, by a name for people.
	Sources map[string]string `json:"sources"`
	// References has, by the URN of each StackReference, a digest of each output that is read.
	References map[string]map[string]string `json:"references"`
	// Key is that of the digests, so that no guess at a secret can be tried on them. It is encrypted with the stack's own, if there is one.
	Key       string `json:"key"`
	Signature string `json:"signature"`

	key   string
	reads map[string][]string
	byURN map[string][]*Change
}

// Preview is what a plan is made from, and compared with.
type Preview struct {
	Folder, Project string
	Catalog         *kit.Catalog
	Changes         []resource.Change
	// Sources are the contents behind Stack.Sources.
	Sources map[string][]byte
	// Reads lists the outputs that are read through each StackReference, by its name. One that is missing reads all.
	Reads map[string][]string
	// InSameRun reports a referenced stack whose own plan stands for its outputs.
	InSameRun func(reference string) bool
	// Crypter is nil if the stack has no key, and Secret then says that a source holds a secret.
	Crypter config.Crypter
	Secret  bool
}

// ErrNoKey is the error of Add where a digest would give a secret away.
var ErrNoKey = errors.New("the stack has no key")

// Add takes in one stack's preview.
func (f *File) Add(ctx context.Context, p Preview) (err error) {
	s := &Stack{Folder: p.Folder, Project: p.Project, Changes: changesOf(p.Changes), key: rand.Text(), reads: p.Reads}
	s.Key, s.Sources, s.References = s.key, map[string]string{}, map[string]map[string]string{}
	for name, content := range p.Sources {
		s.Sources[name] = s.digest(content)
	}
	for _, change := range p.Changes {
		if outputs, read := s.outputsOf(change); read && !p.InSameRun(kit.Text(change.New.Inputs, "name")) {
			s.References[change.URN], p.Secret = s.digests(outputs), p.Secret || outputs.HasSecrets()
		}
	}
	if p.Crypter != nil {
		s.Key, err = p.Crypter.EncryptValue(ctx, s.key)
	} else if p.Secret && !f.Sandbox {
		err = ErrNoKey
	}
	s.Signature, f.Stacks = s.sign(f.Command), append(f.Stacks, s)
	return err
}

// Compare says how a preview differs from the plan. If it does not, the stack's Exceeds can be used.
func (f *File) Compare(ctx context.Context, p Preview) (differences []string) {
	s := f.Find(p.Folder)
	if s == nil || s.Project != p.Project {
		return []string{"the plan has no blueprint " + p.Project + " in this folder"}
	}
	if s.key, s.reads = s.Key, p.Reads; p.Crypter != nil {
		var err error
		if s.key, err = p.Crypter.DecryptValue(ctx, s.Key); err != nil {
			return []string{"the plan cannot be decrypted with the stack's secrets provider: " + err.Error()}
		}
	}
	if !hmac.Equal([]byte(s.Signature), []byte(s.sign(f.Command))) {
		return []string{"the plan's file was edited, or the stack's secrets provider was removed"}
	}
	versions := versionsOf(p.Catalog)
	for _, name := range differing(f.Catalog, versions) {
		differences = append(differences, fmt.Sprintf("the version of %s was %q and is now %q", name, f.Catalog[name], versions[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Sources)) {
		if s.Sources[name] != s.digest(p.Sources[name]) {
			differences = append(differences, name+" has changed")
		}
	}
	for _, change := range p.Changes {
		if difference := s.compareOutputs(change); difference != "" {
			differences = append(differences, difference)
		}
	}
	if differences != nil { // The changes would only repeat them.
		return differences
	}
	s.index()
	return compareChanges(s.Changes, changesOf(p.Changes))
}

func differing(a, b map[string]string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
	return slices.DeleteFunc(names, func(name string) bool { return a[name] == b[name] })
}

func (s *Stack) digest(content []byte) string {
	mac := hmac.New(sha256.New, []byte(s.key))
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil))
}

func (s *Stack) sign(command Command) string {
	return s.digest(encode([]any{command, s.Folder, s.Project, s.Changes, s.Sources, s.References}))
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil { // NaN and the infinities
		return fmt.Append(nil, value)
	}
	return text
}

// outputsOf gives the outputs that the blueprint reads through a StackReference, once that has been read.
func (s *Stack) outputsOf(change resource.Change) (outputs property.Map, read bool) {
	if change.Type != schema.StackReference || change.New == nil || change.Op == resource.Drift || !change.New.Outputs.Get("outputs").IsMap() {
		return outputs, false
	}
	all := change.New.Outputs.Get("outputs")
	names, listed := s.reads[change.Name]
	for name, value := range all.AsMap().All {
		if !listed || slices.Contains(names, name) {
			outputs = outputs.Set(name, value.WithSecret(value.Secret() || all.Secret()))
		}
	}
	return outputs, true
}

func (s *Stack) digests(outputs property.Map) map[string]string {
	digests := map[string]string{}
	for name, value := range outputs.All {
		digests[name] = s.digest(encode([]any{name, display.Plain(value, true)}))
	}
	return digests
}

func (s *Stack) compareOutputs(change resource.Change) (difference string) {
	outputs, read := s.outputsOf(change)
	if saved, listed := s.References[change.URN]; read && listed {
		if names := differing(saved, s.digests(outputs)); len(names) > 0 {
			return fmt.Sprintf("the output %s of the stack that %s reads has changed", names[0], change.Name)
		}
	}
	return ""
}
