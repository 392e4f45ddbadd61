package validate

import (
	"net/url"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

// checkBackend checks the form of the address where state is kept.
func (p *programCheck) checkBackend() {
	node := load.Get(p.Section("backend"), "url")
	address, isString := load.Scalar(node).(string)
	if !isString {
		return
	}
	if !hasScheme(address, "file", "s3", "gs", "azblob", "postgres", "https", "http") {
		p.Fail(node, schema.RuleBadValue, "start it with file://, s3:// or https://", "the backend's url is not the address of a state backend")
	} else if parsed, err := url.Parse(address); err == nil {
		if _, written := parsed.User.Password(); written {
			p.Fail(node, eval.RulePlaintextSecret, "set the URL in PULUMI_BACKEND_URL; then revoke the password", "the backend's password is in plain text")
		}
	}
}

func (e *stackCheck) checkSecretsProvider() {
	node := load.Get(e.StackFile.Root, "secretsprovider")
	name, _ := load.Scalar(node).(string)
	if !slices.Contains([]string{"", "default", "passphrase"}, name) && !hasScheme(name, "awskms", "azurekeyvault", "gcpkms", "hashivault") {
		e.Fail(eval.Origin{File: e.StackFile, Node: node}, schema.RuleBadValue, "write passphrase, or a key's address such as awskms://alias/NAME",
			"secretsprovider is not a known secrets provider")
	}
}

func hasScheme(address string, schemes ...string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && slices.Contains(schemes, scheme)
}
