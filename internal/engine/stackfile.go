package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/secopslog/blueprint/components/kit"
)

// StackFile is one Pulumi.STACK.yaml and the key to its secrets.
type StackFile struct {
	definition *definition
	options    OpenOptions
}

// OpenStackFile reads a stack file. The backend is opened only if a secret needs that.
func OpenStackFile(p Program, options OpenOptions) (*StackFile, error) {
	d, err := loadDefinition(p)
	return &StackFile{d, options}, err
}

// Stack is the stack's name.
func (s *StackFile) Stack() string { return s.definition.Stack }

// Project is the blueprint, as Pulumi reads it.
func (s *StackFile) Project() *workspace.Project { return s.definition.project }

// Source is the text of the blueprint.
func (s *StackFile) Source() []byte { return s.definition.Project }

// Catalog is the program's.
func (s *StackFile) Catalog() *kit.Catalog { return s.definition.Catalog }

// Config is what the file sets. Save writes changes to it.
func (s *StackFile) Config() config.Map { return s.definition.settings.Config }

// Save writes the file, keeping its comments.
func (s *StackFile) Save() error { return s.definition.saveStackFile() }

// Encrypt gives the stack a key first, if it has none.
func (s *StackFile) Encrypt(ctx context.Context, plaintext string) (string, error) {
	manager, err := s.manager(ctx)
	if err != nil {
		return "", err
	}
	return manager.Encrypter().EncryptValue(ctx, plaintext)
}

// WithDefaults returns the config with the project's defaults, and a decrypter that hides its
// secrets unless they are revealed.
func (s *StackFile) WithDefaults(ctx context.Context, reveal bool) (config.Map, config.Decrypter, error) {
	keys := config.BlindingCrypter
	if reveal && s.definition.settings.Config.HasSecureValue() {
		manager, err := s.manager(ctx)
		if err != nil {
			return nil, nil, err
		}
		keys = crypter{manager.Encrypter(), manager.Decrypter()}
	}
	all, err := s.definition.config(ctx, keys)
	return all, keys, err
}

func (s *StackFile) manager(ctx context.Context) (secrets.Manager, error) {
	if manager, err := newKeyring(s.definition).open(); err != nil || manager != nil {
		return manager, err
	}
	store, err := openBackend(ctx, s.definition, s.options)
	if err != nil {
		return nil, err
	}
	return store.key(ctx)
}

// InitOptions adjust a new stack.
type InitOptions struct {
	// SecretsProvider is, if empty, the file's, or else the key service of ConfigFrom, or else the backend's default.
	SecretsProvider string
	// ConfigFrom gives the values that the file does not set itself. It may be nil.
	ConfigFrom *StackFile
	Ask        AskPassphrase
}

// Init creates the stack in its backend, and its stack file with a secrets provider. With ConfigFrom,
// a stack that exists but has no file gets one, as a fresh checkout needs for a pull request's stack.
func (s *StackFile) Init(ctx context.Context, options InitOptions) (location string, existed bool, err error) {
	d := s.definition
	hasKey := func() bool { return d.settings.EncryptionSalt != "" || d.settings.EncryptedKey != "" }
	if options.SecretsProvider != "" && hasKey() {
		return "", false, RefusedError{d.stackPath() + " already has a secrets provider\nLeave out --secrets-provider to keep it."}
	}
	store, err := openBackend(ctx, d, s.options)
	if err != nil {
		return "", false, err
	}
	existing, err := store.load(ctx)
	if err != nil {
		return "", false, err
	}
	if existed = existing != nil; existed && (options.ConfigFrom == nil || d.StackFile != nil) {
		return "", true, RefusedError{fmt.Sprintf("stack %s already exists in %s", d.Stack, store.location())}
	} else if existed {
		if err := copyKey(d.settings, existing); err != nil {
			return "", true, err
		}
	}
	if !hasKey() {
		d.settings.SecretsProvider = cmp.Or(options.SecretsProvider, d.settings.SecretsProvider, options.ConfigFrom.keyService())
	}
	// The keys come first, so that a failure leaves no half-made stack.
	if options.ConfigFrom != nil {
		if err := store.copyConfig(ctx, options.ConfigFrom, options.Ask); err != nil {
			return "", existed, err
		}
	}
	if err := store.setUpSecrets(ctx); err != nil {
		return "", existed, err
	}
	if err := s.Save(); err != nil {
		return "", existed, err
	}
	_, err = store.ensureStack(ctx)
	return store.location(), existed, err
}

// keyService is the URL of the key that protects the file's secrets, or "".
func (s *StackFile) keyService() string {
	if s == nil || !newKeyring(s.definition).usesKeyService() {
		return ""
	}
	return s.definition.settings.SecretsProvider
}

// copyConfig encrypts each secret anew, under this stack's key.
func (b *backendStore) copyConfig(ctx context.Context, from *StackFile, ask AskPassphrase) error {
	values := from.Config()
	if values.HasSecureValue() {
		if err := ask.unlock(*from.definition.settings, "stack "+from.Stack()); err != nil {
			return err
		}
		theirs, err := from.manager(ctx)
		if err != nil {
			return err
		}
		// Before this stack gets a key and a file.
		if _, err := values.Decrypt(theirs.Decrypter()); err != nil {
			return fmt.Errorf("cannot decrypt %s: %w", from.definition.stackPath(), err)
		}
		own, err := b.key(ctx)
		if err != nil {
			return err
		}
		if values, err = values.Copy(theirs.Decrypter(), own.Encrypter()); err != nil {
			return err
		}
	}
	for key, value := range values {
		if _, set := b.definition.settings.Config[key]; !set {
			b.definition.settings.Config[key] = value
		}
	}
	return nil
}

// saveStackFile replaces the file whole or not at all: it holds the salt that the secrets need.
func (d *definition) saveStackFile() error {
	content, err := encoding.YAML.Marshal(d.settings)
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(d.stackPath())
	isNew := err != nil
	if isNew {
		path = d.stackPath()
	}
	if err := atomic.WriteFile(path, bytes.NewReader(content)); err != nil {
		return fmt.Errorf("cannot write %s, so it is unchanged: %w", d.stackPath(), err)
	}
	if isNew {
		return os.Chmod(path, 0o644) //nolint:gosec // it is made to be committed
	}
	return nil
}
