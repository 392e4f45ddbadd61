package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	cmdbackend "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/backend"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/pkg/v3/secrets/cloud"
	"github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// keyring opens the secrets provider that a stack file names, once.
type keyring struct {
	definition    *definition
	pauseProgress func() (resume func()) // may be nil
	// open returns nil if the stack file names no provider.
	open func() (secrets.Manager, error)
}

func newKeyring(d *definition) *keyring {
	k := &keyring{definition: d}
	k.open = sync.OnceValues(k.openNamed)
	return k
}

func (k *keyring) usesKeyService() bool {
	provider := k.definition.settings.SecretsProvider
	return provider != "" && provider != passphrase.Type && provider != "default"
}

func (k *keyring) openNamed() (manager secrets.Manager, err error) {
	settings := *k.definition.settings // Pulumi's constructors edit it
	switch {
	case k.usesKeyService() && settings.EncryptedKey != "":
		manager, err = cloud.NewCloudSecretsManager(&settings, settings.SecretsProvider, false)
	case !k.usesKeyService() && settings.EncryptionSalt != "":
		manager, err = passphrase.NewPromptingPassphraseSecretsManager(&settings, false)
	default:
		return nil, nil //nolint:nilnil // see open
	}
	if err != nil {
		return nil, k.explain(err)
	}
	return stack.NewBatchingCachingSecretsManager(manager), nil
}

func (k *keyring) explain(err error) error {
	advice := "Set PULUMI_CONFIG_PASSPHRASE, or PULUMI_CONFIG_PASSPHRASE_FILE, to its passphrase"
	if k.usesKeyService() {
		advice = "Check the credentials, and that they may use the key in " + k.definition.stackPath()
	}
	return fmt.Errorf("cannot unlock the secrets of stack %s: %w\n%s", k.definition.Stack, err, advice)
}

// verify reports a wrong passphrase or an unusable key, needed so far or not.
func (k *keyring) verify() error {
	_, err := k.open()
	return err
}

// warmUp starts on the key in the background, since deriving it from a
// passphrase takes longer than a small preview. A prompt cannot wait there.
func (k *keyring) warmUp() error {
	_, given := os.LookupEnv("PULUMI_CONFIG_PASSPHRASE")
	if !given && os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE") == "" {
		return k.verify()
	}
	go k.verify() //nolint:errcheck // whoever needs the key gets the error
	return nil
}

// configCrypter waits for the key only when there is a secret to work on.
func (k *keyring) configCrypter() config.Crypter { return waitingCrypter{k} }

// OfType returns the manager for a stored state's secrets.
func (k *keyring) OfType(ctx context.Context, kind string, state json.RawMessage) (secrets.Manager, error) {
	var recorded struct{ Salt string }
	if kind == passphrase.Type && json.Unmarshal(state, &recorded) == nil && !k.usesKeyService() &&
		recorded.Salt != "" && recorded.Salt == k.definition.settings.EncryptionSalt {
		return stack.NewBatchingCachingSecretsManager(waitingManager{waitingCrypter{k}, state}), nil
	}
	if kind == passphrase.Type && k.pauseProgress != nil { // such as that of a referenced stack
		defer k.pauseProgress()()
	}
	return cmdbackend.SecretsProvider(cmdbackend.DefaultLoginManager).OfType(ctx, kind, state)
}

// defaultSecrets is a backend or one of its stacks.
type defaultSecrets interface {
	DefaultSecretManager(ctx context.Context, settings *workspace.ProjectStack) (secrets.Manager, error)
}

// managerFor returns the manager that encrypts a stack's secrets. If the stack
// file names none, it sets one up and records it there, as Pulumi does.
func (k *keyring) managerFor(ctx context.Context, fallback defaultSecrets) (secrets.Manager, error) {
	manager, err := k.open()
	if err != nil || manager != nil {
		return manager, err
	}
	settings := k.definition.settings
	switch {
	case k.usesKeyService():
		manager, err = cloud.NewCloudSecretsManager(settings, settings.SecretsProvider, false)
	case settings.SecretsProvider == passphrase.Type:
		manager, err = passphrase.NewPromptingPassphraseSecretsManager(settings, false)
	default:
		manager, err = fallback.DefaultSecretManager(ctx, settings)
	}
	if err != nil {
		return nil, k.explain(err)
	}
	if manager == nil {
		return nil, nil //nolint:nilnil // Pulumi Cloud has a key only for a stack that exists
	}
	manager = stack.NewBatchingCachingSecretsManager(manager)
	k.open = func() (secrets.Manager, error) { return manager, nil }
	if settings.EncryptionSalt == "" && settings.EncryptedKey == "" {
		return manager, nil // Pulumi Cloud holds the key
	}
	return manager, k.definition.saveStackFile()
}

type waitingManager struct {
	crypter waitingCrypter
	state   json.RawMessage
}

func (waitingManager) Type() string                  { return passphrase.Type }
func (m waitingManager) State() json.RawMessage      { return m.state }
func (m waitingManager) Encrypter() config.Encrypter { return m.crypter }
func (m waitingManager) Decrypter() config.Decrypter { return m.crypter }

type waitingCrypter struct{ keyring *keyring }

func (c waitingCrypter) wait() (secrets.Manager, error) {
	manager, err := c.keyring.open()
	if err == nil && manager == nil {
		err = errors.New(c.keyring.definition.stackPath() + " has no encryptionsalt or encryptedkey for its secrets\n" +
			"Restore that line, or set each secret again with `blueprint config set --secret`")
	}
	return manager, err
}

func (c waitingCrypter) EncryptValue(ctx context.Context, plaintext string) (string, error) {
	manager, err := c.wait()
	if err != nil {
		return "", err
	}
	return manager.Encrypter().EncryptValue(ctx, plaintext)
}

func (c waitingCrypter) DecryptValue(ctx context.Context, ciphertext string) (string, error) {
	manager, err := c.wait()
	if err != nil {
		return "", err
	}
	return manager.Decrypter().DecryptValue(ctx, ciphertext)
}

func (c waitingCrypter) BatchEncrypt(ctx context.Context, plaintexts []string) ([]string, error) {
	return config.DefaultBatchEncrypt(ctx, c, plaintexts)
}

func (c waitingCrypter) BatchDecrypt(ctx context.Context, ciphertexts []string) ([]string, error) {
	return config.DefaultBatchDecrypt(ctx, c, ciphertexts)
}
