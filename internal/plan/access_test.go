package plan_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/plan"
)

type properties = map[string]any

// A widening sets an input, after which who can reach what.
type widening struct {
	resource, input string
	key             string // of a map; an input without one is a list, or is set as a whole
	value           any
	who, what       string
}

func widenings(g *rand.Rand) []widening {
	pick := func(choices ...string) string { return choices[g.IntN(len(choices))] }
	account, port := fmt.Sprint(222200000000+g.IntN(1e6)), 1000+g.IntN(9000)
	principal, origin := "arn:aws:iam::"+account+pick(":root", ":role/a", ":user/b"), fmt.Sprintf("https://a%d.example.com", port)
	addresses := pick(fmt.Sprintf("10.%d.0.0/16", port%256), fmt.Sprintf("203.0.%d.0/24", port%256), fmt.Sprintf("2001:db8:%d::/48", port))
	list := []widening{
		{"data", pick("readers", "writers", "deleters"), "", []any{principal}, account, "data"},
		{"data", "cors", "", []any{properties{"allowedOrigins": []any{origin}, "allowedMethods": []any{pick("GET", "PUT")}}}, origin, "data"},
		{"data", "receivesAccessLogs", "", true, "logging.s3", "data"},
		{"sealed", pick("readers", "writers"), "", []any{principal}, account, "vault"},
		{"data", "prefixAccess", "", []any{properties{"prefix": fmt.Sprint(port, "/"), pick("readers", "writers", "deleters"): []any{principal}}}, account, fmt.Sprint("data/", port)},
		{"web", "ingress", "range", properties{"port": port, "cidr": addresses}, addresses, "web"},
		{"web", "ingress", "peer", properties{"port": port, "securityGroupId": "${other.securityGroupId}"}, "other", "web"},
		{"web", "egress", "range", properties{"port": port, "cidr": addresses}, "web", addresses},
		{"ci", "account", "", properties{"principalArn": principal}, account, "ci"},
		{"net", "enableNat", "", true, "private subnets", "internet"},
		{"net", "ipv6", "", true, "subnets", "internet"},
		{"net", "mapPublicIpOnLaunch", "", true, "internet", "net-public"},
		{"key", "users", "", []any{principal}, account, "key"},
		{"key", "services", "", []any{"sns"}, "sns.amazonaws.com", "key"},
		{"deploy", "github", "", properties{"repository": "acme/shop", "ownerId": 1, "repositoryId": port, "branch": "main"}, "githubusercontent", "deploy"},
		{"api", "public", "", properties{"domain": "api.example.com", "zoneId": "Z0123456789ABCDEFGHIJ"}, "internet", "api"},
		{"api", "uses", "token", "${token.grants.read}", "api", "token"},
		{"api", "uses", "db", "${db.grants.connect}", "api", "db"},
	}
	for target, levels := range map[string][]string{"data": {"read", "write"}, "jobs": {"send", "receive"}, "items": {"readWrite"}, "images": {"push"}} {
		list = append(list, widening{"ci", "uses", target, "${" + target + ".grants." + levels[port%len(levels)] + "}", "ci", target})
	}
	slices.SortStableFunc(list, func(a, b widening) int { return strings.Compare(a.input+a.key, b.input+b.key) })
	return list
}

func TestNoWideningOfABlueprintGoesUnlisted(t *testing.T) {
	for seed := range uint64(4) {
		g, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		types := map[string]string{
			"data": "SecureBucket", "web": "SecurityGroup", "other": "SecurityGroup", "ci": "Role", "net": "Vpc", "jobs": "Queue", "items": "Table", "images": "Registry",
			"key": "EncryptionKey", "token": "Secret", "deploy": "Role", "api": "Service", "db": "Database", "apps": "Vpc",
			"sealed": "SecureBucket", "vault": "EncryptionKey",
		}
		inputs := map[string]properties{
			"data": {}, "web": {"vpcId": "${net.vpcId}"}, "other": {"vpcId": "${net.vpcId}"}, "net": {"cidrBlock": "172.16.0.0/16", "azCount": 1},
			"ci":     {"account": properties{"principalArn": "arn:aws:iam::111122223333:root"}, "uses": properties{"items": "${items.grants.read}"}},
			"sealed": {"kmsKeyArn": "${vault.arn}"},
			"items":  {"partitionKey": "id"}, "key": {}, "apps": {"cidrBlock": "172.17.0.0/16", "enableNat": true},
			"deploy": {"github": properties{"repository": "acme/shop", "ownerId": 1, "repositoryId": 1, "branch": "main"}},
			"api":    {"network": "${apps.network}", "image": "ghcr.io/acme/shop:1", "port": 8080},
			"db":     {"network": "${apps.network}", "engine": "postgres", "version": "17"},
		}
		write := func(edits []widening) {
			for _, w := range edits {
				switch earlier := inputs[w.resource][w.input].(type) {
				case []any:
					w.value = slices.Concat(earlier, w.value.([]any))
				default:
					if entries, _ := earlier.(properties); w.key != "" {
						merged := properties{}
						maps.Copy(merged, entries)
						merged[w.key], w.value = w.value, merged
					}
				}
				inputs[w.resource][w.input] = w.value
			}
			resources := properties{}
			for name, kind := range types {
				resources[name] = properties{"type": "secopslog:index:" + kind, "properties": inputs[name]}
			}
			text, err := yaml.Marshal(properties{"name": "shop", "runtime": "yaml", "resources": resources})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), text, 0o600))
		}
		// The base has a third of the widenings, each seed another, and other values for those that can differ.
		var base, change []widening
		for i, w := range widenings(g) {
			if uint64(i)%3 == seed%3 {
				base = append(base, w)
			} else {
				change = append(change, w)
			}
		}
		write(slices.DeleteFunc(widenings(g), func(w widening) bool {
			return w.value == true || slices.Contains([]string{"uses", "public", "services"}, w.input) || g.IntN(2) == 0
		}))
		write(base)
		for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "base"}} {
			require.NoError(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).Run())
		}
		write(change)

		made, err := plan.Run(t.Context(), plan.Request{Catalog: components.Catalog(), Dir: dir, Base: "HEAD"})
		require.NoError(t, err)
		require.Equal(t, plan.Changed, made.Stacks[0].Status, "%v", made.Findings)
		anew, err := plan.Run(t.Context(), plan.Request{Catalog: components.Catalog(), Dir: dir})
		require.NoError(t, err)
		// Readers see the condensed list, which is shorter where the components are new.
		for _, p := range []*plan.Plan{made, anew} {
			gained := access.Condense(p.Stacks[0].Access.Gained)
			for _, w := range change {
				require.True(t, slices.ContainsFunc(gained, func(e access.Entry) bool { return strings.Contains(e.Who, w.who) && strings.Contains(e.What, w.what) }),
					"seed %d: %v is not among %v", seed, w, gained)
			}
		}
	}
}
