package policy_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

func TestWaivers(t *testing.T) {
	for name, c := range map[string]struct{ resource, expires, want string }{
		"by name":              {"versioning", "2999-01-01", ""},
		"by component":         {"shop/dev/data", "2999-01-01", ""},
		"for another stack":    {"shop/prod/data", "2999-01-01", "bucket-protection versioning"},
		"expired":              {"data", "2001-01-01", "bucket-protection versioning, waiver "},
		"expired elsewhere":    {"other", "2001-01-01", "bucket-protection versioning"},
		"unused in this stack": {"shop/dev/net", "2999-01-01", "bucket-protection versioning, waiver "},
	} {
		waiver := repoconfig.Waiver{Rule: "bucket-protection", Resource: c.resource, Expires: c.expires}
		cases{name: {paved().edit("versioning", "Enabled", "Suspended"), c.want}}.
			run(t, policy.Options{Recorded: true, Settings: repoconfig.Settings{Waivers: []repoconfig.Waiver{waiver}}})
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	resources := paved().without("sse", "log").add("role", roleType, "bucket", "").add("mine", policyType, "root", "{bucket: b}").resources()
	want := brief(check(resources, recorded))
	require.Len(t, want, 5)
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a repeatable shuffle
	for range 50 {
		random.Shuffle(len(resources), func(i, j int) { resources[i], resources[j] = resources[j], resources[i] })
		assert.ElementsMatch(t, want, brief(check(resources, recorded)))
	}
}

func TestEveryRuleIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/policy.md")
	require.NoError(t, err)
	for _, rule := range policy.Default() {
		row := regexp.MustCompile("(?m)^\\| `" + rule.Name + "` .*").Find(manual)
		assert.Contains(t, string(row), map[bool]string{false: "| error", true: "| warning"}[rule.Warning], rule.Name)
		assert.Contains(t, string(row), "| "+strings.Join(rule.Controls, ", "), rule.Name)
		assert.True(t, slices.ContainsFunc(slices.Concat(policy.Rules(policy.Default()), repoconfig.SharedRules()), func(documented kit.Rule) bool {
			return documented.Name == rule.Name && documented.Why != "" && documented.Fix != ""
		}), rule.Name)
	}
}
