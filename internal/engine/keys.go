package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/pkg/v3/secrets/cloud"
	"github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// AskPassphrase gets a passphrase other than the environment's, for a command that works with two
// keys. The subject is a noun, such as "the passphrase of stack prod".
type AskPassphrase func(subject string) (string, error)

// unlock opens a passphrase's key if the settings name one. Pulumi remembers it from then on.
func (ask AskPassphrase) unlock(settings workspace.ProjectStack, whose string) error {
	if settings.EncryptionSalt == "" {
		return nil
	}
	_, err := passphrase.NewPromptingPassphraseSecretsManager(&settings, false)
	if errors.Is(err, passphrase.ErrIncorrectPassphrase) && ask != nil {
		var phrase string
		if phrase, err = ask("the passphrase of " + whose); err == nil {
			_, err = passphrase.GetPassphraseSecretsManager(phrase, settings.EncryptionSalt)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot unlock the secrets of %s: %w", whose, err)
	}
	return nil
}

// decrypt reads a state that may be under any key, and needs none if it holds no secret.
// The snapshot must be given a secrets manager before it is saved.
func (s *Stack) decrypt(ctx context.Context, state *apitype.UntypedDeployment, whose string, ask AskPassphrase) (*deploy.Snapshot, error) {
	if state == nil || !bytes.Contains(state.Deployment, []byte(`"ciphertext"`)) {
		return decode(ctx, state, backendsecrets.BlindingProvider)
	}
	var named workspace.ProjectStack
	if err := copyKey(&named, state); err != nil {
		return nil, err
	}
	if err := ask.unlock(named, whose); err != nil {
		return nil, err
	}
	return decode(ctx, state, s.store)
}

// key returns the manager that the stack's state is to be saved with, which a new stack is given now.
func (s *Stack) key(ctx context.Context, ask AskPassphrase) (secrets.Manager, error) {
	if !s.sandbox {
		if err := ask.unlock(*s.definition.settings, "stack "+s.ID().String()); err != nil {
			return nil, err
		}
	}
	return s.store.key(ctx)
}

func (b *backendStore) key(ctx context.Context) (secrets.Manager, error) {
	if manager, err := b.managerFor(ctx, b.backend); err != nil || manager != nil {
		return manager, err
	}
	stored, err := b.ensureStack(ctx) // Pulumi Cloud has a key only for a stack that exists
	if err != nil {
		return nil, err
	}
	return b.managerFor(ctx, stored)
}

// UseStoredKey lets a stack whose file is gone go on with the key that its state names, where it
// would be given a new key and a new file. It reports whether there is a state.
func (s *Stack) UseStoredKey(ctx context.Context) (exists bool, err error) {
	state, err := s.store.load(ctx)
	if err != nil || state == nil {
		return false, err
	}
	return true, copyKey(s.definition.settings, state)
}

// copyKey gives a stack file the secrets provider that a state names, if a file can name it.
func copyKey(settings *workspace.ProjectStack, state *apitype.UntypedDeployment) error {
	switch provider := providerOf(state); provider.Type {
	case passphrase.Type:
		return passphrase.EditProjectStack(settings, provider.State)
	case cloud.Type:
		return cloud.EditProjectStack(settings, provider.State)
	}
	return nil
}

func providerOf(state *apitype.UntypedDeployment) apitype.SecretsProvidersV1 {
	var named struct {
		Provider apitype.SecretsProvidersV1 `json:"secrets_providers"`
	}
	_ = json.Unmarshal(state.Deployment, &named) // decode reports a damaged state
	return named.Provider
}

// ChangeSecretsProvider encrypts the state and the stack file under a new key, even if the provider
// stays the same. The state is written first: it names its own key, so that if the file is not
// written, nothing is unreadable and the call can be repeated.
func (s *Stack) ChangeSecretsProvider(ctx context.Context, provider string, ask AskPassphrase) error {
	b, d := s.store.(*backendStore), s.definition
	if provider != passphrase.Type && provider != "default" && !strings.Contains(provider, "://") {
		return fmt.Errorf("%q is not a secrets provider\nUse passphrase, default (the backend's own provider), or a key's URL such as awskms://alias/pulumi?region=eu-west-1", provider)
	}
	defer s.Unlock(ctx)
	if err := s.Lock(ctx); err != nil {
		return err
	}
	state, err := s.existingState(ctx)
	if err != nil {
		return err
	}
	// A wrong passphrase is refused even where it protects nothing yet.
	if d.settings.EncryptionSalt != "" || d.settings.Config.HasSecureValue() {
		if err := b.verify(); err != nil {
			return err
		}
	}
	snapshot, err := s.decrypt(ctx, state, "the state of stack "+d.Stack, ask)
	if err != nil {
		return err
	}
	next := *d.settings
	next.SecretsProvider, next.EncryptedKey, next.EncryptionSalt = "", "", ""
	if snapshot.SecretsManager, err = b.newKey(ctx, provider, &next, ask); err != nil {
		return fmt.Errorf("cannot set up %s, so nothing was changed: %w", provider, err)
	}
	if d.settings.Config.HasSecureValue() {
		old, err := b.key(ctx)
		if err != nil {
			return err
		}
		if next.Config, err = d.settings.Config.Copy(old.Decrypter(), snapshot.SecretsManager.Encrypter()); err != nil {
			return fmt.Errorf("cannot decrypt %s, so nothing was changed: %w", d.stackPath(), err)
		}
	}
	if err := s.checkUnchanged(ctx, state); err != nil {
		return err
	}
	if err := s.saveSnapshot(ctx, snapshot); err != nil {
		return err
	}
	*d.settings = next
	if err := d.saveStackFile(); err != nil {
		return fmt.Errorf("%w\nThe state has the new key already. Once the file can be written, repeat the command", err)
	}
	return nil
}

// newKey makes a key, and records it in the settings.
func (b *backendStore) newKey(ctx context.Context, provider string, settings *workspace.ProjectStack, ask AskPassphrase) (manager secrets.Manager, err error) {
	switch {
	case strings.Contains(provider, "://"):
		return cloud.NewCloudSecretsManager(settings, provider, false)
	case provider == "default" && b.bucket == nil:
		stored, err := b.ensureStack(ctx)
		if err != nil {
			return nil, err
		}
		return stored.DefaultSecretManager(ctx, settings)
	case b.definition.settings.EncryptionSalt == "": // so the environment's passphrase is free to be the new one
		return passphrase.NewPromptingPassphraseSecretsManager(settings, false)
	}
	phrase, err := ask(NewPassphrase)
	if err != nil {
		return nil, err
	}
	settings.EncryptionSalt, manager, err = passphrase.NewPassphraseSecretsManager(phrase)
	return manager, err
}

// NewPassphrase is the subject of an AskPassphrase for one that nothing can be checked against.
const NewPassphrase = "the new passphrase"
