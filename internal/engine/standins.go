package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/secopslog/blueprint/components/kit"
)

// offlineConfig is the stack's config, under config.Base64Crypter, with a
// stand-in for each secret.
func (d *definition) offlineConfig(ctx context.Context) (config.Map, error) {
	offline := *d
	offline.settings = &workspace.ProjectStack{Config: make(config.Map, len(d.settings.Config))}
	for key, value := range d.settings.Config {
		replaced, err := value.Copy(d.standInFor(key), config.Base64Crypter)
		if err != nil {
			return nil, err
		}
		offline.settings.Config[key] = replaced
	}
	return offline.config(ctx, config.Base64Crypter)
}

func (d *definition) standInFor(key config.Key) standIn {
	switch declared := d.project.Config[key.Name()]; {
	case declared.Type != nil && *declared.Type == "integer":
		return standIn{fixed: "1"}
	case declared.Type != nil && *declared.Type == "boolean":
		return standIn{fixed: "false"}
	}
	return standIn{key: key.Name()}
}

// standIn "decrypts" a secret to a text that changes when its ciphertext does,
// or to a fixed value where the type allows no text.
type standIn struct{ key, fixed string }

func (s standIn) DecryptValue(_ context.Context, ciphertext string) (string, error) {
	digest := sha256.Sum256([]byte(ciphertext))
	return cmp.Or(s.fixed, kit.StandIn(fmt.Sprintf("secret %s %x", s.key, digest[:3]))), nil
}

func (s standIn) BatchDecrypt(ctx context.Context, ciphertexts []string) ([]string, error) {
	return config.DefaultBatchDecrypt(ctx, s, ciphertexts)
}
