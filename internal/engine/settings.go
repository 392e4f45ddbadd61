package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
)

// Setting names a config key as a user wrote it.
type Setting struct {
	Key string
	// Path reads the key as a path into a list or object, such as tags.team.
	Path bool
}

// Settings are the config of one stack file.
type Settings struct {
	definition *definition
	connect    func(context.Context) (*backendStore, error)
}

// OpenSettings reads a stack file. It opens the backend only if a secret needs that.
func OpenSettings(p Program, options OpenOptions) (*Settings, error) {
	d, err := loadDefinition(p)
	return &Settings{d, func(ctx context.Context) (*backendStore, error) {
		return openBackend(ctx, d, options)
	}}, err
}

// Set writes a value to the stack file, keeping its comments.
func (s *Settings) Set(ctx context.Context, setting Setting, text string, secret bool) error {
	key, err := s.parseKey(setting)
	if err != nil {
		return err
	}
	value := config.NewValue(text)
	if secret {
		manager, err := s.manager(ctx)
		if err != nil {
			return err
		}
		ciphertext, err := manager.Encrypter().EncryptValue(ctx, text)
		if err != nil {
			return err
		}
		value = config.NewSecureValue(ciphertext)
	} else if s.isSecret(key, setting.Path) {
		return RefusedError{setting.Key + " is a secret, and this would store it in the clear\nAdd --secret."}
	}
	if err := s.definition.settings.Config.Set(key, value, setting.Path); err != nil {
		return err
	}
	return s.definition.saveSettings()
}

func (s *Settings) isSecret(key config.Key, path bool) bool {
	current, found, _ := s.definition.settings.Config.Get(key, path)
	declared := s.definition.project.Config[strings.TrimPrefix(key.String(), string(s.definition.project.Name)+":")]
	return found && current.Secure() || declared.Secret
}

// Get returns one value, or the project's default for it. Lists and objects come as JSON.
func (s *Settings) Get(ctx context.Context, setting Setting, reveal bool) (string, error) {
	key, err := s.parseKey(setting)
	if err != nil {
		return "", err
	}
	all, keys, err := s.effective(ctx, reveal)
	if err != nil {
		return "", err
	}
	value, found, err := all.Get(key, setting.Path)
	if err != nil {
		return "", err
	}
	if !found {
		return "", fmt.Errorf("%s is not set in stack %s", setting.Key, s.definition.Stack)
	}
	return value.Value(keys)
}

// List returns every value by its full key.
func (s *Settings) List(ctx context.Context, reveal bool) (map[string]string, error) {
	all, keys, err := s.effective(ctx, reveal)
	if err != nil {
		return nil, err
	}
	listed := make(map[string]string, len(all))
	for key, value := range all {
		if listed[key.String()], err = value.Value(keys); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

func (s *Settings) effective(ctx context.Context, reveal bool) (config.Map, config.Decrypter, error) {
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

func (s *Settings) manager(ctx context.Context) (secrets.Manager, error) {
	if manager, err := newKeyring(s.definition).open(); err != nil || manager != nil {
		return manager, err
	}
	store, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := store.ensureStack(ctx)
	if err != nil {
		return nil, err
	}
	return store.managerFor(ctx, stored)
}

// parseKey puts a key that names no namespace in the project's.
func (s *Settings) parseKey(setting Setting) (config.Key, error) {
	top := setting.Key
	if path, err := resource.ParsePropertyPath(setting.Key); setting.Path && err == nil && len(path) > 0 {
		top = fmt.Sprint(path[0])
	}
	if !strings.Contains(top, ":") {
		return config.MustMakeKey(string(s.definition.project.Name), setting.Key), nil
	}
	return config.ParseKey(setting.Key)
}

// Init creates the stack in its backend, and its stack file with a secrets
// provider. An empty provider keeps the file's, or else takes the backend's default.
func (s *Settings) Init(ctx context.Context, secretsProvider string) (location string, err error) {
	settings := s.definition.settings
	if secretsProvider != "" && (settings.EncryptionSalt != "" || settings.EncryptedKey != "") {
		return "", RefusedError{s.definition.stackPath() + " already has a secrets provider\nLeave out --secrets-provider to keep it."}
	}
	if secretsProvider != "" {
		settings.SecretsProvider = secretsProvider
	}
	store, err := s.connect(ctx)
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
	return store.location(), s.definition.saveSettings()
}

func (d *definition) saveSettings() error { return d.settings.Save(d.stackPath()) }
