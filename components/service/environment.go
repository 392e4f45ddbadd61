package service

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

const useSecret = "put it in a Secret, and add that Secret's grant under uses"

var (
	credentialName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(PASSWORD|PASSWD|PASSPHRASE|(DB|MYSQL|USER|ADMIN)_PWD|(^|_)(PASS|SECRET|TOKEN|APIKEY|(API|SECRET|PRIVATE|SECRET_ACCESS|SIGNING|ENCRYPTION)_KEY|SECRET_KEY_BASE))$`)
	})
	credentialValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(AKIA|ASIA)[A-Z0-9]{16}\b|-----BEGIN [A-Z ]*PRIVATE KEY-----|\b(gh[pousr]_|github_pat_|xox[abp]-|sk_live_)[\w-]{20}|` +
			`(?i:\b(password|pwd)=[^\s;&$%{<])`) // The last is for a connection string.
	})
)

// checkCredentials finds what must not stand in a task definition, which keeps every revision in the clear.
func checkCredentials(in kit.Value) {
	for name, value := range in.Field("environment").Entries() {
		text, known := value.Text()
		switch {
		case value.Secret():
			value.FailKey(ruleCredential, "is a secret, but the task definition would show it in plain text", useSecret)
		case known && len(value.Sources()) == 0 && isCredential(name, text):
			value.FailKey(ruleCredential, "looks like a credential, which the task definition would show in plain text", useSecret)
		}
	}
	for _, v := range []kit.Value{in.Field("image"), in.Field("command"), in.Field("migrate"), in.Field("healthCheck").Field("command"), in.Field("environment")} {
		if v.Secret() && !hasEntries(v) {
			v.Fail(ruleCredential, "", "")
			continue
		}
		for _, item := range v.Items() {
			if item.Secret() {
				item.Fail(ruleCredential, "", "")
			}
		}
	}
}

func hasEntries(v kit.Value) bool {
	for range v.Entries() {
		return true
	}
	return false
}

func isCredential(name, value string) bool {
	if address, err := url.Parse(value); err == nil {
		if password, _ := address.User.Password(); password != "" {
			return true
		}
	}
	return credentialValue().MatchString(value) || credentialName().MatchString(name) && !isSetting(value)
}

// isSetting reports a value that switches a credential on or says where it is, as in REQUIRE_TOKEN: "true".
func isSetting(value string) bool {
	_, notBoolean := strconv.ParseBool(value)
	for _, prefix := range []string{"arn:", "alias/", "/", "file:"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	return value == "" || notBoolean == nil || slices.Contains(strings.Fields("yes no on off none required optional"), strings.ToLower(value))
}

// checkAddressesAreGranted finds a variable that says where something is, though the tasks may not use it.
// A bucket can admit the role by itself, and a service can be public, so those are left alone.
func checkAddressesAreGranted(in kit.Value) {
	var granted []string
	for _, grant := range in.Field("uses").Entries() {
		for _, source := range grant.Sources() {
			granted = append(granted, source.Name)
		}
	}
	for _, value := range in.Field("environment").Entries() {
		for _, source := range value.Sources() {
			if source.Entry == nil || slices.Contains(granted, source.Name) || in.Field("uses").Unknown() {
				continue
			}
			t := source.Entry.Grants
			if t == grants.Queue || t == grants.Table || t == grants.Secret || t == grants.Database && !in.Field("securityGroupIds").Given() {
				value.WarnKey(ruleMissingGrant, "comes from "+source.Name+", which the tasks have no permission to use",
					"under uses, add a grant such as ${"+source.Name+".grants."+t.Levels[0].Name+"}; it also sets environment variables")
				break
			}
		}
	}
}
