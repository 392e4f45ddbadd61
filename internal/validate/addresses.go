package validate

import (
	"net/url"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// checkBackend checks the form of the address where state is kept.
func (s *source) checkBackend() {
	node := load.Get(s.section("backend"), "url")
	address, isText := load.Scalar(node).(string)
	if !isText {
		return
	}
	if !hasScheme(address, "file", "s3", "gs", "azblob", "postgres", "https", "http") {
		s.fail(node, grammar.RuleBadValue, "start it with file://, s3:// or https://", "the backend's url is not the address of a state backend")
	} else if parsed, err := url.Parse(address); err == nil {
		if _, written := parsed.User.Password(); written {
			s.fail(node, rulePlaintextSecret, "give the address in PULUMI_BACKEND_URL; then revoke the password", "the backend's password is in plain text")
		}
	}
}

func (e *evaluation) checkSecretsProvider() {
	node := load.Get(e.stackFile.Root, "secretsprovider")
	name, _ := load.Scalar(node).(string)
	if !slices.Contains([]string{"", "default", "passphrase"}, name) && !hasScheme(name, "awskms", "azurekeyvault", "gcpkms", "hashivault") {
		e.fail(origin{e.stackFile, node}, grammar.RuleBadValue, "write passphrase, or a key's address such as awskms://alias/NAME",
			"secretsprovider names no secrets provider")
	}
}

func hasScheme(address string, schemes ...string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && slices.Contains(schemes, scheme)
}

// encryptsLocally reports whether a passphrase or a KMS key seals the stack's secrets, which then have a known form.
func (e *evaluation) encryptsLocally() bool {
	return load.Get(e.stackFile.Root, "encryptionsalt") != nil || load.Get(e.stackFile.Root, "encryptedkey") != nil
}
