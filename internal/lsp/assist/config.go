package assist

import (
	"cmp"

	"github.com/secopslog/blueprint/internal/load"
)

// configName is a key of a stack file as references spell it.
func (b *blueprint) configName(key string) string {
	name, _ := b.program().ConfigName(key)
	return name
}

// declaredKeys lists the project's own config keys as a stack file spells them, those without a default apart.
func (b *blueprint) declaredKeys() (required, optional []string) {
	for key, node := range load.Pairs(load.Get(b.Project.Root, "config")) {
		name := b.configName(key.Value)
		switch _, declaration := b.program().Declaration(name); {
		case b.catalog.IsProviderKey(name):
		case declaration != nil && cmp.Or(load.Get(node, "default"), load.Get(node, "value")) == nil:
			required = append(required, b.Name()+":"+name)
		default:
			optional = append(optional, b.Name()+":"+name)
		}
	}
	return required, optional
}

// isSecretKey also counts a declaration whose secret: true is mistyped.
func (b *blueprint) isSecretKey(name string) bool {
	_, declaration := b.program().Declaration(name)
	secret := load.Get(declaration, "secret")
	return secret != nil && load.Scalar(secret) != false
}
