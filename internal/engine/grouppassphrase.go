package engine

import (
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
)

// AskForPassphrase asks for a stack's passphrase, unless the environment gives one or an earlier answer
// unlocks it. Pulumi keeps the key, and so asks nothing later. Call it for one stack at a time.
func (g *Group) AskForPassphrase(s *Stack) error {
	store := s.promptingStore()
	if store == nil || s.definition.settings.EncryptionSalt == "" {
		return nil
	}
	var err error
	settles := func(phrase string) bool {
		_, err = passphrase.GetPassphraseSecretsManager(phrase, s.definition.settings.EncryptionSalt)
		return !errors.Is(err, passphrase.ErrIncorrectPassphrase)
	}
	if slices.ContainsFunc(g.passphrases, settles) {
		return err
	}
	for prompt := "Passphrase of " + s.ID().String(); ; prompt = "Incorrect passphrase. Try again" {
		phrase, readErr := cmdutil.ReadConsoleNoEcho(prompt)
		if readErr != nil {
			return store.explain(readErr)
		}
		if settles(phrase) {
			g.passphrases = append(g.passphrases, phrase)
			return err
		}
	}
}

// AskForNewPassphrase gives a key to a stack that has none and would ask for a passphrase. It asks
// once for all such stacks. Call it for one stack at a time.
func (g *Group) AskForNewPassphrase(s *Stack) (err error) {
	store, settings := s.promptingStore(), s.definition.settings
	if store == nil || settings.EncryptionSalt != "" || store.bucket == nil && settings.SecretsProvider != passphrase.Type {
		return nil
	}
	for prompt := "New passphrase for the stacks that have no key yet"; g.newPassphrase == nil; prompt = "The passphrases do not match. New passphrase" {
		var first, second string
		if first, err = cmdutil.ReadConsoleNoEcho(prompt); err == nil {
			second, err = cmdutil.ReadConsoleNoEcho("Enter it again")
		}
		if err != nil {
			return store.explain(err)
		}
		if first == second {
			g.newPassphrase = &first
		}
	}
	if settings.EncryptionSalt, _, err = passphrase.NewPassphraseSecretsManager(*g.newPassphrase); err != nil {
		return err
	}
	if _, err := passphrase.GetPassphraseSecretsManager(*g.newPassphrase, settings.EncryptionSalt); err != nil { // only this call keeps the key
		return err
	}
	store.open = sync.OnceValues(store.openNamed)
	return s.definition.saveStackFile()
}

// promptingStore is nil unless Pulumi would have to prompt for the stack's passphrase.
func (s *Stack) promptingStore() *backendStore {
	store, real := s.store.(*backendStore)
	_, given := os.LookupEnv("PULUMI_CONFIG_PASSPHRASE")
	if !real || given || os.Getenv("PULUMI_CONFIG_PASSPHRASE_FILE") != "" || store.usesKeyService() || !cmdutil.Interactive() {
		return nil
	}
	return store
}
