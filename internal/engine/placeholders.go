package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// offlineConfig is the stack's config, under config.Base64Crypter, with a placeholder for each secret.
// It adds to what is known of the stack's secrets.
func (d *definition) offlineConfig(ctx context.Context, known secretKeys) (config.Map, error) {
	offline, project := *d, *d.project
	project.Config = maps.Clone(project.Config)
	offline.project, offline.settings = &project, &workspace.ProjectStack{Config: make(config.Map, len(d.settings.Config))}
	keys := map[string]bool{}
	for key := range d.settings.Config {
		keys[key.Name()] = true
	}
	for key, value := range d.settings.Config {
		replaced, err := value.Copy(placeholderDecrypter{key.Name(), keys, known}, config.Base64Crypter)
		if err != nil {
			return nil, err
		}
		offline.settings.Config[key] = replaced
	}
	for name := range project.Config {
		if d.settings.Config[d.configKey(name)].Secure() {
			delete(project.Config, name) // a placeholder is a string, whatever type is declared
		}
	}
	return offline.config(ctx, config.Base64Crypter)
}

// configKey gives the full key of a name under config in Pulumi.yaml.
func (d *definition) configKey(name string) config.Key {
	if key, err := config.ParseKey(name); err == nil && strings.Contains(name, ":") {
		return key
	}
	return config.MustMakeKey(string(d.project.Name), name)
}

// secretKeys lists, by the digest of a ciphertext, the config keys that a stack has had it under.
type secretKeys map[string][]string

func (known secretKeys) add(digest, key string) {
	if !slices.Contains(known[digest], key) {
		known[digest] = append(known[digest], key)
	}
}

// secretKeysIn reads them from the placeholders in a state, which may be nil.
func secretKeysIn(snapshot *deploy.Snapshot) secretKeys {
	known := secretKeys{}
	if snapshot == nil {
		return known
	}
	placeholder := regexp.MustCompile(`^secret (.+?) ([0-9a-f]{6})`)
	var read func(_ any, v property.Value) property.Value
	read = func(_ any, v property.Value) property.Value {
		if v.IsString() {
			for _, name := range kit.StandInsOf(v.AsString()) {
				if match := placeholder.FindStringSubmatch(name); match != nil {
					known.add(match[2], match[1])
				}
			}
		}
		return kit.MapElements(v, read)
	}
	for _, state := range snapshot.Resources {
		read(nil, property.New(resource.FromResourcePropertyMap(state.Inputs)))
		read(nil, property.New(resource.FromResourcePropertyMap(state.Outputs)))
	}
	return known
}

// placeholderDecrypter "decrypts" a key's secrets to placeholders that change when their ciphertexts do, and only then:
// after the key is renamed, they keep its old name.
type placeholderDecrypter struct {
	key string
	// keys are all that the stack has now.
	keys  map[string]bool
	known secretKeys
}

func (p placeholderDecrypter) DecryptValue(_ context.Context, ciphertext string) (string, error) {
	sum := sha256.Sum256([]byte(ciphertext))
	key, digest := p.key, fmt.Sprintf("%x", sum[:3])
	gone := func(former string) bool { return !p.keys[former] }
	if i := slices.IndexFunc(p.known[digest], gone); i >= 0 && !slices.Contains(p.known[digest], key) {
		key = p.known[digest][i]
	}
	p.known.add(digest, key)
	return kit.StandIn("secret " + key + " " + digest), nil
}

func (p placeholderDecrypter) BatchDecrypt(ctx context.Context, ciphertexts []string) ([]string, error) {
	return config.DefaultBatchDecrypt(ctx, p, ciphertexts)
}

// placeholderKeeper keeps the placeholders in a custom resource's recorded inputs, so that the engine sees
// one change. The provider cannot decode one for a number or the like, and works with an arbitrary value.
type placeholderKeeper struct {
	plugin.Provider
	catalog *kit.Catalog
}

func (k placeholderKeeper) Check(ctx context.Context, req plugin.CheckRequest) (plugin.CheckResponse, error) {
	req.OldInputs = k.fit(req.URN, req.OldInputs)
	response, err := k.Provider.Check(ctx, req)
	for name, value := range k.fit(req.URN, req.NewInputs).All {
		if given := req.NewInputs.Get(name); !given.Equals(value) {
			response.Properties = response.Properties.Set(name, given)
		}
	}
	return response, err
}

func (k placeholderKeeper) Create(ctx context.Context, req plugin.CreateRequest) (plugin.CreateResponse, error) {
	given := req.Properties
	req.Properties = k.fit(req.URN, given)
	response, err := k.Provider.Create(ctx, req)
	if req.Properties.Equals(given) {
		return response, err
	}
	// What was made from an arbitrary value is not known either.
	digest := sha256.Sum256(fmt.Appendf(nil, "%s %#v", response.ID, given))
	for name, value := range response.Properties.All {
		if value.IsString() && given.Get(name).IsNull() {
			placeholder := kit.StandIn(fmt.Sprintf("%s.%s %x", req.URN.Name(), name, digest[:3]))
			response.Properties = response.Properties.Set(name, property.WithGoValue(value, placeholder))
		}
	}
	return response, err
}

func (k placeholderKeeper) Update(ctx context.Context, req plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	req.OldInputs, req.NewInputs = k.fit(req.URN, req.OldInputs), k.fit(req.URN, req.NewInputs)
	return k.Provider.Update(ctx, req)
}

func (k placeholderKeeper) Read(ctx context.Context, req plugin.ReadRequest) (plugin.ReadResponse, error) {
	if k.fit(req.URN, req.Inputs).Equals(req.Inputs) {
		return k.Provider.Read(ctx, req)
	}
	return plugin.ReadResponse{ReadResult: plugin.ReadResult{ID: req.ID, Inputs: &req.Inputs, Outputs: &req.State}}, nil
}

func (k placeholderKeeper) fit(urn resource.URN, inputs property.Map) property.Map {
	entry := k.catalog.Lookup(string(urn.Type()))
	if entry == nil {
		return inputs
	}
	for _, field := range entry.Inputs().Fields {
		if field.Enum != nil && kit.HasStandIn(kit.Text(inputs, field.Name)) {
			inputs = inputs.Set(field.Name, property.WithGoValue(inputs.Get(field.Name), field.Enum[0]))
		}
	}
	return entry.Inputs().FitStandIns(property.New(inputs)).AsMap()
}
