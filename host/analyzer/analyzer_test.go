package analyzer_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/host/analyzer"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

const (
	componentType  = "secopslog:index:SecureBucket"
	bucketType     = "aws:s3/bucketV2:BucketV2"
	versioningType = "aws:s3/bucketVersioningV2:BucketVersioningV2"
	roleType       = "aws:iam/role:Role"
)

type values = map[string]any

// run calls a pack as the engine does.
type run struct {
	t     *testing.T
	pack  pulumirpc.AnalyzerServer
	stack []*pulumirpc.AnalyzerResource

	lastMessage string
}

func start(t *testing.T, rules repoconfig.Settings, preview bool) *run {
	r := &run{t: t, pack: analyzer.New(policy.Options{Catalog: components.Catalog(), Rules: policy.Default(), Settings: rules}, func(policy.Finding) {})}
	_, err := r.pack.ConfigureStack(t.Context(), &pulumirpc.AnalyzerStackConfigureRequest{DryRun: preview})
	require.NoError(t, err)
	return r
}

func (r *run) encode(plain values) *structpb.Struct {
	encoded, err := structpb.NewStruct(plain)
	require.NoError(r.t, err)
	return encoded
}

func (r *run) configure(name string, level pulumirpc.EnforcementLevel, plain values) error {
	_, err := r.pack.Configure(r.t.Context(), &pulumirpc.ConfigureAnalyzerRequest{
		PolicyConfig: map[string]*pulumirpc.PolicyConfig{name: {EnforcementLevel: level, Properties: r.encode(plain)}},
	})
	return err
}

// keep puts a resource in the stack without showing it to the pack first.
func (r *run) keep(typ, name, parent string, outputs values) *pulumirpc.AnalyzerResource {
	kept := &pulumirpc.AnalyzerResource{Urn: "urn:pulumi:dev::shop::" + typ + "::" + name, Type: typ, Properties: r.encode(outputs)}
	for _, other := range r.stack {
		if strings.HasSuffix(other.Urn, "::"+parent) {
			kept.Parent = other.Urn
		}
	}
	r.stack = append(r.stack, kept)
	return kept
}

func (r *run) register(typ, name, parent string, inputs values) []string {
	kept := r.keep(typ, name, parent, inputs)
	return r.brief(r.pack.Analyze(r.t.Context(), &pulumirpc.AnalyzeRequest{
		Urn: kept.Urn, Type: typ, Properties: kept.Properties, Options: &pulumirpc.AnalyzerResourceOptions{Parent: kept.Parent},
		Provider: &pulumirpc.AnalyzerProviderResource{},
	}))
}

func (r *run) finish(ctx context.Context) []string {
	return r.brief(r.pack.AnalyzeStack(ctx, &pulumirpc.AnalyzeStackRequest{Resources: r.stack}))
}

func (r *run) brief(response *pulumirpc.AnalyzeResponse, err error) (lines []string) {
	require.NoError(r.t, err)
	for _, d := range response.Diagnostics {
		lines = append(lines, d.EnforcementLevel.String()+" "+d.PolicyName)
		r.lastMessage = d.Message
	}
	return lines
}

func TestAFindingIsReportedOnceAndEarly(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	assert.Equal(t, []string{"MANDATORY raw-resource"}, r.register(bucketType, "raw", "", nil))
	assert.Equal(t, []string{"ADVISORY stack-root"}, r.register(roleType, "role", "", nil))
	assert.Empty(t, r.finish(t.Context()))
}

func TestAnUnknownValueIsJudgedInTheUpdate(t *testing.T) {
	for status, want := range map[string][]string{sig.UnknownStringValue: nil, "Suspended": {"MANDATORY bucket-protection"}} {
		r := start(t, repoconfig.Settings{}, want == nil)
		r.register(componentType, "data", "", nil)
		assert.Equal(t, want, r.register(versioningType, "v", "data", values{"versioningConfiguration": values{"status": status}}))
	}
}

func TestAComponentWithASettingsTypeIsNoSetting(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	r.register(componentType, "data", "", nil)
	spoofed := r.keep(versioningType, "spoofed", "data", nil)
	assert.Equal(t, []string{"MANDATORY component-contents"}, r.brief(r.pack.Analyze(t.Context(), &pulumirpc.AnalyzeRequest{
		Urn: spoofed.Urn, Type: spoofed.Type, Options: &pulumirpc.AnalyzerResourceOptions{Parent: spoofed.Parent},
	})))
}

func TestAnImpostorFailsOnlyOnceTheStackIsWhole(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	r.register(componentType, "data", "", nil)
	assert.Empty(t, r.register(bucketType, "bare", "data", values{"bucket": "b"}))

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Empty(t, r.finish(interrupted))
	assert.Equal(t, []string{"MANDATORY bucket-protection"}, r.finish(t.Context()))
}

func TestADestroyIsNotJudged(t *testing.T) {
	r := start(t, repoconfig.Settings{}, false)
	r.keep(componentType, "data", "", nil)
	r.keep(bucketType, "bare", "data", values{"bucket": "b"})
	r.keep(bucketType, "raw", "", values{"bucket": "c"})
	assert.Empty(t, r.finish(t.Context()))
}

func TestAParentThatIsOnlyReadIsNotLost(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	r.keep(roleType, "read", "", nil)
	assert.Equal(t, []string{"ADVISORY stack-root"}, r.register("aws:iam/rolePolicy:RolePolicy", "mine", "read", nil))
	assert.Contains(t, r.lastMessage, "is not part of a catalog component")
}

func TestAnUpdateStopsEachResourceOfAComponent(t *testing.T) {
	refused := []string{"MANDATORY required-tags"}
	for preview, second := range map[bool][]string{true: nil, false: refused} {
		r := start(t, repoconfig.Settings{RequiredTags: []string{"team"}}, preview)
		r.register("secopslog:index:Vpc", "net", "", nil)
		assert.Equal(t, refused, r.register("aws:ec2/subnet:Subnet", "a", "net", values{"vpcId": "v"}))
		assert.Equal(t, second, r.register("aws:ec2/subnet:Subnet", "b", "net", values{"vpcId": "v"}))
	}
}

func TestLevelsAreConfigurable(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	require.NoError(t, r.configure("stack-root", pulumirpc.EnforcementLevel_MANDATORY, nil))
	require.NoError(t, r.configure("raw-resource", pulumirpc.EnforcementLevel_DISABLED, nil))
	assert.Empty(t, r.register(bucketType, "raw", "", nil))
	assert.Equal(t, []string{"MANDATORY stack-root"}, r.register(roleType, "role", "", nil))
}

func TestMistakesInTheConfigAreRefused(t *testing.T) {
	r := start(t, repoconfig.Settings{}, true)
	require.ErrorContains(t, r.configure("stack-rot", 0, nil), "did you mean stack-root?")
	require.ErrorContains(t, r.configure("required-tags", 0, values{"requiredTags": []any{"a"}}), `under "settings"`)
	require.ErrorContains(t, r.configure("settings", 0, values{"requiredTag": []any{"a"}}), "did you mean requiredTags?")
	require.ErrorContains(t, r.configure("settings", 0, values{"waivers": []any{values{"rule": "raw-resource"}}}), "expires")
}

func TestPrintedConfigCarriesTheSettings(t *testing.T) {
	file := filepath.Join(t.TempDir(), "settings.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`requiredTags: [team]
addressPools: [10.0.0.0/8]
waivers: [{rule: raw-resource, resource: shop/raw, reason: "a <web> site", expires: 2999-01-01}]
`), 0o600))
	var printed strings.Builder
	require.NoError(t, analyzer.Run(analyzer.Pack{}, []string{"config", file}, &printed))
	var config map[string]values
	require.NoError(t, json.Unmarshal([]byte(printed.String()), &config))

	r := start(t, repoconfig.Settings{}, true)
	require.NoError(t, r.configure("settings", 0, config["settings"]))
	assert.Equal(t, []string{"MANDATORY required-tags"}, r.register(bucketType, "raw", "", values{"bucket": "b"}))

	require.NoError(t, os.WriteFile(file, []byte("allowedRegions: [europe]\n"), 0o600))
	require.ErrorContains(t, analyzer.Run(analyzer.Pack{}, []string{"config", file}, &printed), "not an AWS region")
	require.ErrorContains(t, analyzer.Run(analyzer.Pack{}, []string{"confg"}, &printed), "unknown arguments")
}

// registerBucket registers a SecureBucket's bucket and what the rules ask of it. The settings refer to its id.
func (r *run) registerBucket(name, input, id string) (findings []string) {
	r.register(componentType, name, "", nil)
	findings = r.register(bucketType, name+"-bucket", name, values{"bucket": input})
	r.stack[len(r.stack)-1].Properties = r.encode(values{"bucket": id})
	for suffix, setting := range bucketSettings(id) {
		findings = append(findings, r.register(setting.typ, name+"-"+suffix, name, setting.inputs)...)
	}
	return findings
}

type setting struct {
	typ    string
	inputs values
}

func bucketSettings(id string) map[string]setting {
	const tlsOnly = `{"Statement": {"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "*", "Condition": {"Bool": {"aws:SecureTransport": "false"}}}}`
	encryption := []any{values{"applyServerSideEncryptionByDefault": values{"sseAlgorithm": "AES256"}}}
	return map[string]setting{
		"versioning": {versioningType, values{"bucket": id, "versioningConfiguration": values{"status": "Enabled"}}},
		"sse":        {awstypes.BucketEncryption.Token, values{"bucket": id, "rules": encryption}},
		"policy":     {awstypes.BucketPolicy.Token, values{"bucket": id, "policy": tlsOnly}},
		"block": {awstypes.BucketPublicAccessBlock.Token, values{
			"bucket": id, "blockPublicAcls": true, "blockPublicPolicy": true, "ignorePublicAcls": true, "restrictPublicBuckets": true,
		}},
	}
}

// The engine shows a pack the inputs of a replacement before the provider has made up its new name.
func TestAReplacementIsKnownByItsNewName(t *testing.T) {
	r := start(t, repoconfig.Settings{}, false)
	assert.Empty(t, r.registerBucket("data", "old", "new"))
	assert.Empty(t, r.finish(t.Context()))
	assert.Contains(t, r.register(awstypes.BucketPolicy.Token, "mine", "", values{"bucket": "new"}), "MANDATORY bucket-overwrite")
}

func TestAnOldCopyThatAwaitsDeletionIsNotTakenForItsReplacement(t *testing.T) {
	r := start(t, repoconfig.Settings{}, false)
	r.registerBucket("data", "new", "new")
	r.keep(bucketType, "data-bucket", "data", values{"bucket": "old"})
	assert.Empty(t, r.finish(t.Context()))
}

// After a refresh the engine also lists what was renamed, deleted or retained, as it was before.
func TestWhatTheProgramDidNotRegisterIsNeverHeldAgainstIt(t *testing.T) {
	const group = "secopslog:index:SecurityGroup"
	ssh := func(cidr string) values {
		return values{"securityGroupId": "sg-1", "ipProtocol": "tcp", "fromPort": 22, "toPort": 22, "cidrIpv4": cidr}
	}
	r := start(t, repoconfig.Settings{}, true)
	r.keep(componentType, "before", "", nil)
	r.keep(bucketType, "before-bucket", "before", values{"bucket": "b"})
	for suffix, setting := range bucketSettings("b") {
		r.keep(setting.typ, "before-"+suffix, "before", setting.inputs)
	}
	r.registerBucket("after", "b", "b")
	r.keep(bucketType, "after-former-suffix", "after", values{"bucket": "b"})
	r.register(group, "web", "", nil)
	r.keep(awstypes.IngressRule.Token, "web-old-office", "web", ssh("3.0.0.0/8"))
	r.register(awstypes.IngressRule.Token, "web-new-office", "web", ssh("4.0.0.0/8"))
	assert.Empty(t, r.finish(t.Context()))
}

func TestATeamsRulesAreServed(t *testing.T) {
	rule := &policy.Rule{Name: "no-roles", Fix: "Remove it.", Advisory: true, Check: func(s *policy.Subject) { s.Fail("a role") }}
	var observed []policy.Finding
	r := &run{t: t, pack: analyzer.New(policy.Options{Rules: []*policy.Rule{rule}}, func(f policy.Finding) { observed = append(observed, f) })}
	assert.Equal(t, []string{"ADVISORY no-roles"}, r.register(roleType, "role", "", nil))
	require.Len(t, observed, 1)
	assert.Equal(t, []string{"warning", "a role", "Remove it."}, []string{string(observed[0].Severity), observed[0].Message, observed[0].Hint})

	info, err := r.pack.GetAnalyzerInfo(t.Context(), nil)
	require.NoError(t, err)
	assert.Equal(t, "no-roles", info.Policies[0].Name)
	_, err = analyzer.New(policy.Options{Rules: []*policy.Rule{rule, rule}}, nil).GetAnalyzerInfo(t.Context(), nil)
	require.ErrorContains(t, err, "a unique name")
}
