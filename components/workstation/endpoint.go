package workstation

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// Settings is the provider configuration that a Workstation reads.
type Settings struct {
	URL   string `pulumi:"workstationApiUrl,optional" doc:"The URL of the workstation API. The default is the environment variable SECOPSLOG_WORKSTATION_API_URL."`
	Token string `pulumi:"workstationApiToken,optional" provider:"secret" doc:"The API's bearer token. The default is the environment variable SECOPSLOG_WORKSTATION_API_TOKEN, which is sent only to the URL in SECOPSLOG_WORKSTATION_API_URL."`
}

const (
	urlSetting    = "workstationApiUrl"
	tokenSetting  = "workstationApiToken"
	urlVariable   = "SECOPSLOG_WORKSTATION_API_URL"
	tokenVariable = "SECOPSLOG_WORKSTATION_API_TOKEN"
)

// endpoint is where the API is, and the token that may be sent there.
type endpoint struct {
	address string
	token   string
	// tokenWithheld says that the environment has a token, but for another address.
	tokenWithheld bool
}

func findEndpoint(ctx context.Context) (endpoint, error) {
	configured := strings.TrimRight(kit.Setting(ctx, urlSetting), "/")
	inherited := strings.TrimRight(os.Getenv(urlVariable), "/")
	found := endpoint{address: cmp.Or(configured, inherited), token: kit.Setting(ctx, tokenSetting)}
	if found.address == "" {
		return endpoint{}, fmt.Errorf("the workstation API has no address; set %s:%s in the stack's config, or %s",
			kit.PackageName, urlSetting, urlVariable)
	}
	// Whoever edits a stack's config must not be able to send the runner's token elsewhere.
	if found.token == "" && found.address == inherited {
		found.token = os.Getenv(tokenVariable)
	}
	found.tokenWithheld = found.token == "" && os.Getenv(tokenVariable) != ""

	if fault, hint := addressFault(found.address, found.token != ""); fault != "" {
		source := urlVariable
		if configured != "" {
			source = kit.PackageName + ":" + urlSetting
		}
		return endpoint{}, fmt.Errorf("%s %s; %s", source, fault, hint)
	}
	return found, nil
}

// checkSettings judges what a stack's config says, before the environment is known.
func checkSettings(settings kit.Value) {
	address := settings.Field(urlSetting)
	if text, _ := address.Text(); text != "" {
		if fault, hint := addressFault(text, settings.Field(tokenSetting).Given()); fault != "" {
			address.FailKey(kit.RuleInputValue, fault, hint)
		}
	}
}

// addressFault says why an address cannot be used. It does not repeat it, since it may hold a password.
func addressFault(text string, hasToken bool) (fault, hint string) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return "is not an HTTP or HTTPS URL", "write it like https://workstations.example.com"
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return "contains a user name, a query or a fragment", "remove it, and set any token in " + kit.PackageName + ":" + tokenSetting
	case hasToken && address.Scheme == "http" && !isLoopback(address.Hostname()):
		return "is plain HTTP, which would expose the token", "use https"
	default:
		return "", ""
	}
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// tokenHint says what to do when the API refuses the caller.
func (e endpoint) tokenHint() string {
	switch {
	case e.token != "":
		return "check that the token is current"
	case e.tokenWithheld:
		return fmt.Sprintf("%s is sent only to the address in %s; set that, or %s:%s", tokenVariable, urlVariable, kit.PackageName, tokenSetting)
	default:
		return fmt.Sprintf("set the secret %s:%s, or %s with %s", kit.PackageName, tokenSetting, tokenVariable, urlVariable)
	}
}

// redact removes the token from text that the server wrote.
func (e endpoint) redact(text string) string {
	if e.token == "" {
		return text
	}
	const mask = "[secret]"
	return strings.NewReplacer(e.token, mask, url.QueryEscape(e.token), mask, strings.ReplaceAll(e.token, "/", `\/`), mask).Replace(text)
}
