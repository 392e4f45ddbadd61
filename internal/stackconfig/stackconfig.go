// Package stackconfig reads and writes the config in a stack file, for `blueprint config`.
package stackconfig

import (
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

// Set writes a value to the stack file, keeping its comments.
func (c StackConfig) Set(ctx context.Context, written Key, text string, secret bool) error {
	key, top, err := c.parse(written)
	if err != nil {
		return err
	}
	values, value := c.File.Config(), config.NewValue(text)
	if secret {
		ciphertext, err := c.File.Encrypt(ctx, text)
		if err != nil {
			return err
		}
		value = config.NewSecureValue(ciphertext)
	} else if current, _, _ := values.Get(key, written.Path); current.Secure() || c.isDeclaredSecret(top) {
		return engine.RefusedError{Reason: written.Name + " is a secret, and this would store it in the clear\nAdd --secret."}
	}
	if err := values.Set(key, value, written.Path); err != nil {
		return err
	}
	return c.File.Save()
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
	key, _, err := c.parse(written)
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
		return "", fmt.Errorf("%s is not set in stack %s", written.Name, c.File.Stack())
	}
	return value.Value(decrypter)
}

// List returns every value by its full key.
func (c StackConfig) List(ctx context.Context, reveal bool) (map[string]string, error) {
	all, decrypter, err := c.File.WithDefaults(ctx, reveal)
	if err != nil {
		return nil, err
	}
	listed := make(map[string]string, len(all))
	for key, value := range all {
		if listed[key.String()], err = value.Value(decrypter); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

// parse puts a key that names no namespace in the project's. Top is the key that a path starts from.
func (c StackConfig) parse(written Key) (key, top config.Key, err error) {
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
	return key, config.MustMakeKey(key.Namespace(), written.start(key.Name())), nil
}

func (k Key) start(name string) string {
	if path, err := resource.ParsePropertyPath(name); k.Path && err == nil && len(path) > 0 {
		return fmt.Sprint(path[0])
	}
	return name
}
