package analyzer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

const (
	// settingsKey is the entry of a policy config that holds what .blueprint.yaml would.
	settingsKey = "settings"
	// everyPolicy is Pulumi's name for all policies. The engine has applied it already.
	everyPolicy = "all"
)

func defaultLevels(rules []*policy.Rule) map[string]pulumirpc.EnforcementLevel {
	levels := map[string]pulumirpc.EnforcementLevel{}
	for _, rule := range rules {
		switch {
		case rule.AuditOnly:
		case rule.Advisory || rule.Warning:
			levels[rule.Name] = pulumirpc.EnforcementLevel_ADVISORY
		default:
			levels[rule.Name] = pulumirpc.EnforcementLevel_MANDATORY
		}
	}
	return levels
}

func (s *server) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: s.version}, nil
}

func (s *server) GetAnalyzerInfo(context.Context, *emptypb.Empty) (*pulumirpc.AnalyzerInfo, error) {
	info := &pulumirpc.AnalyzerInfo{
		Name: s.name, Version: s.version, SupportsConfig: true,
		Description: "Allows resources only inside the catalog's components, and checks their security settings.",
	}
	taken := map[string]bool{settingsKey: true, everyPolicy: true}
	levels := defaultLevels(s.options.Rules)
	for _, rule := range s.options.Rules {
		if rule.Name == "" || taken[rule.Name] {
			return nil, fmt.Errorf("a policy rule is named %q; each needs a unique name", rule.Name)
		}
		taken[rule.Name] = true
		if !rule.AuditOnly {
			info.Policies = append(info.Policies, &pulumirpc.PolicyInfo{
				Name: rule.Name, Description: rule.Why, RemediationSteps: rule.Fix,
				EnforcementLevel: levels[rule.Name], Tags: rule.Controls,
			})
		}
	}
	// Pulumi takes config only for a policy.
	info.Policies = append(info.Policies, &pulumirpc.PolicyInfo{
		Name: settingsKey, Description: "The requiredTags, allowedRegions, trustedAccounts, trustedRanges and waivers settings, in the same format as in .blueprint.yaml.",
	})
	return info, nil
}

// Configure refuses what it does not know, since a misspelt name would leave a rule unenforced.
func (s *server) Configure(_ context.Context, req *pulumirpc.ConfigureAnalyzerRequest) (*emptypb.Empty, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for name, config := range req.GetPolicyConfig() {
		_, isRule := s.levels[name]
		values := config.GetProperties().AsMap()
		switch {
		case name == settingsKey && len(values) > 0:
			rules, err := parseSettings(values)
			if err != nil {
				return nil, err
			}
			s.options.Settings = rules
			s.stack = policy.NewStack(nil, s.options)
		case !isRule && name != everyPolicy && name != settingsKey:
			names := append(slices.Sorted(maps.Keys(s.levels)), settingsKey)
			return nil, fmt.Errorf("the policy config names %s, which is not a policy: %s", kit.Quote(name), kit.Suggest(name, names))
		case len(values) > 0:
			return nil, fmt.Errorf("the policy %s takes only an enforcementLevel; put the rest under %q", name, settingsKey)
		case isRule:
			s.levels[name] = config.GetEnforcementLevel()
		}
	}
	return &emptypb.Empty{}, nil
}

func parseSettings(values map[string]any) (repoconfig.Settings, error) {
	text, err := json.Marshal(values)
	if err != nil {
		return repoconfig.Settings{}, err
	}
	rules := repoconfig.Parse(load.Parse(settingsKey, text))
	return rules, mistakes("the policy config's "+settingsKey, rules)
}

func mistakes(where string, rules repoconfig.Settings) error {
	if !finding.HasErrors(rules.Findings) {
		return nil
	}
	lines := []string{where + " is not valid:"}
	for _, f := range rules.Findings {
		lines = append(lines, "  "+f.Message+"; "+f.Hint)
	}
	return errors.New(strings.Join(lines, "\n"))
}
