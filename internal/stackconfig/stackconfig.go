// Package stackconfig reads and writes the config in a stack file, for `blueprint config`.
package stackconfig

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"

	"github.com/secopslog/blueprint/internal/engine"
)

// Key is a config key as a user wrote it.
type Key struct {
	Name string
	// Path reads the name as a path into a list or object, such as tags.team.
	Path bool
}

// StackConfig is the config of one stack.
type StackConfig struct{ File *engine.StackFile }

// Set writes a value to the stack file, keeping its comments. The warning may be "".
func (c StackConfig) Set(ctx context.Context, written Key, text string, secret bool) (warning string, err error) {
	key, top, err := c.parse(&written)
	if err != nil {
		return "", err
	}
	values := c.File.Config()
	if current, _, _ := values.Get(key, written.Path); !secret && (current.Secure() || c.isDeclaredSecret(top)) {
		return "", engine.RefusedError{Reason: written.Name + " is a secret, and this would store it in plain text\nAdd --secret."}
	}
	value, err := c.form(written, key, top, text)
	if err != nil {
		return "", err
	}
	if secret {
		plaintext, _ := value.Value(config.NopDecrypter) // which cannot fail
		ciphertext, err := c.File.Encrypt(ctx, plaintext)
		if err != nil {
			return "", err
		}
		value = config.NewSecureValue(ciphertext)
	}
	if err := values.Set(key, value, written.Path); err != nil {
		return "", err
	}
	return c.undeclared(top), c.File.Save()
}

// Remove takes a value out of the stack file.
func (c StackConfig) Remove(written Key) error {
	key, _, err := c.parse(&written)
	if err != nil {
		return err
	}
	values := c.File.Config()
	if _, found, err := values.Get(key, written.Path); err != nil || !found {
		return cmp.Or(err, c.notSet(written))
	}
	if err := values.Remove(key, written.Path); err != nil {
		return err
	}
	return c.File.Save()
}

func (c StackConfig) notSet(written Key) error {
	return fmt.Errorf("%s is not set in stack %s", written.Name, c.File.Stack())
}

// text gives a value as it was typed, without the quotes that Set may have added.
func (c StackConfig) text(key config.Key, value config.Value, decrypter config.Decrypter) (string, error) {
	text, err := value.Value(decrypter)
	if c.isGuessed(key) {
		text = unquote(text)
	}
	return text, err
}

// isDeclaredSecret asks the blueprint, and the catalog's package if the key configures its provider.
func (c StackConfig) isDeclaredSecret(key config.Key) bool {
	project := c.File.Project()
	if project.Config[key.String()].Secret || key.Namespace() == string(project.Name) && project.Config[key.Name()].Secret {
		return true
	}
	if owner := c.File.Catalog().PackageOf(key.Namespace()); owner != nil {
		for _, field := range owner.Settings().Fields {
			if field.Name == key.Name() {
				return field.Secret
			}
		}
	}
	return false
}

// Get returns one value, or the project's default for it. Lists and objects come as JSON.
func (c StackConfig) Get(ctx context.Context, written Key, reveal bool) (string, error) {
	key, top, err := c.parse(&written)
	if err != nil {
		return "", err
	}
	all, decrypter, err := c.File.WithDefaults(ctx, reveal)
	if err != nil {
		return "", err
	}
	value, found, err := all.Get(key, written.Path)
	if err != nil {
		return "", err
	}
	if !found {
		return "", c.notSet(written)
	}
	if key != top {
		return value.Value(decrypter)
	}
	return c.text(key, value, decrypter)
}

// List returns every value by its full key.
func (c StackConfig) List(ctx context.Context, reveal bool) (map[string]string, error) {
	all, decrypter, err := c.File.WithDefaults(ctx, reveal)
	if err != nil {
		return nil, err
	}
	listed := make(map[string]string, len(all))
	for key, value := range all {
		if listed[key.String()], err = c.text(key, value, decrypter); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

// parse puts a key that names no namespace in the project's. Top is the key that a path starts from.
func (c StackConfig) parse(written *Key) (key, top config.Key, err error) {
	if strings.Contains(written.start(written.Name), ":") {
		if key, err = config.ParseKey(written.Name); err != nil {
			return key, top, err
		}
		if strings.HasPrefix(key.Namespace(), "[") {
			return key, top, fmt.Errorf("%s has a colon in its first part\nWrite the namespace first, as in aws:defaultTags.tags", written.Name)
		}
	} else {
		key = config.MustMakeKey(string(c.File.Project().Name), written.Name)
	}
	// A blueprint that declares db.host reads ${db.host} from a map, and only ${["db.host"]} from a key of that name.
	if _, declared := c.declaration(key); declared && strings.Contains(key.Name(), ".") && bytes.Contains(c.File.Source(), []byte("${"+key.Name()+"}")) {
		_, flat := c.File.Config()[key]
		written.Path = written.Path || !flat
	}
	return key, config.MustMakeKey(key.Namespace(), written.start(key.Name())), nil
}

func (k Key) start(name string) string {
	if path, err := resource.ParsePropertyPath(name); k.Path && err == nil && len(path) > 0 {
		return fmt.Sprint(path[0])
	}
	return name
}
