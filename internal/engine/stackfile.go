package engine

import (
	"bytes"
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
	stored, err := store.ensureStack(ctx)
	if err != nil {
		return nil, err
	}
	return store.managerFor(ctx, stored)
}

// Init creates the stack in its backend, and its stack file with a secrets
// provider. An empty provider keeps the file's, or else takes the backend's default.
func (s *StackFile) Init(ctx context.Context, secretsProvider string) (location string, err error) {
	settings := s.definition.settings
	if secretsProvider != "" && (settings.EncryptionSalt != "" || settings.EncryptedKey != "") {
		return "", RefusedError{s.definition.stackPath() + " already has a secrets provider\nLeave out --secrets-provider to keep it."}
	}
	if secretsProvider != "" {
		settings.SecretsProvider = secretsProvider
	}
	store, err := openBackend(ctx, s.definition, s.options)
	if err != nil {
		return "", err
	}
	if existing, err := store.load(ctx); err != nil {
		return "", err
	} else if existing != nil {
		return "", RefusedError{fmt.Sprintf("stack %s already exists in %s", s.definition.Stack, store.location())}
	}
	// The key comes first, so that a failure leaves no half-made stack.
	if err := store.setUpSecrets(ctx); err != nil {
		return "", err
	}
	if _, err := store.ensureStack(ctx); err != nil {
		return "", err
	}
	return store.location(), s.Save()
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
		return fmt.Errorf("cannot write %s, which is left as it was: %w", d.stackPath(), err)
	}
	if isNew {
		return os.Chmod(path, 0o644) //nolint:gosec // it is made to be committed
	}
	return nil
}
