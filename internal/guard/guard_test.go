package guard_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
)

type values = map[string]any

const (
	prefix       = "urn:pulumi:dev::shop::"
	secureBucket = "secopslog:index:SecureBucket"
)

var childTypes = map[string]string{
	"bucket":    "aws:s3/bucketV2:BucketV2",
	"block":     "aws:s3/bucketPublicAccessBlock:BucketPublicAccessBlock",
	"cors":      "aws:s3/bucketCorsConfigurationV2:BucketCorsConfigurationV2",
	"lifecycle": "aws:s3/bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2",
	"lock":      "aws:s3/bucketObjectLockConfigurationV2:BucketObjectLockConfigurationV2",
	"database":  "aws:rds/instance:Instance",
}

type child struct {
	suffix    string
	op        engine.Op
	old, next values
	retained  bool
}

func change(urn, token, name, parent string, c child) engine.Change {
	state := func(inputs values) *engine.Resource {
		return &engine.Resource{
			URN: urn, Type: token, Name: name, Parent: parent, Custom: parent != "", RetainOnDelete: c.retained,
			Inputs: resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(inputs)),
		}
	}
	result := engine.Change{URN: urn, Type: token, Name: name, Parent: parent, Op: c.op}
	if c.op != engine.Create && c.op != engine.Import {
		result.Old = state(c.old)
	}
	if c.op != engine.Delete && c.op != engine.Forget {
		result.New = state(c.next)
	}
	return result
}

func component(name string, op engine.Op, children ...child) []engine.Change {
	parent := prefix + secureBucket + "::" + name
	changes := []engine.Change{change(parent, secureBucket, name, "", child{op: op})}
	for _, c := range children {
		token, childName := childTypes[c.suffix], name+"-"+c.suffix
		changes = append(changes, change(prefix+secureBucket+"$"+token+"::"+childName, token, childName, parent, c))
	}
	return changes
}

func does(op engine.Op, suffix string) child { return child{suffix: suffix, op: op} }

func refused(v guard.Verdict) (names []string) {
	for _, loss := range v.Losses {
		if !loss.Allowed {
			names = append(names, loss.Rule+" "+loss.Name)
		}
	}
	return names
}

func TestRules(t *testing.T) {
	expiry := func(days any) values { return values{"rules": []any{values{"expiration": values{"days": days}}}} }
	compliance := values{"rule": values{"defaultRetention": values{"mode": "COMPLIANCE", "days": 1}}}
	stays, forced := does(engine.Same, "bucket"), values{"bucket": "a", "forceDestroy": true}
	for name, c := range map[string]struct {
		children []child
		want     string
	}{
		"delete":                  {[]child{does(engine.Delete, "bucket"), does(engine.Delete, "block")}, "loses-data a-bucket"},
		"replace":                 {[]child{does(engine.Replace, "bucket"), does(engine.Replace, "block")}, "loses-data a-bucket"},
		"forget":                  {[]child{does(engine.Forget, "bucket"), does(engine.Forget, "block")}, "forgets-data a-bucket"},
		"forget, then create":     {[]child{does(engine.Forget, "bucket"), does(engine.Create, "bucket")}, "forgets-data a-bucket"},
		"drifted protection":      {[]child{stays, does(engine.Forget, "block"), does(engine.Create, "block")}, ""},
		"protection deleted":      {[]child{stays, does(engine.Delete, "block")}, "removes-protection a-block"},
		"protection replaced":     {[]child{stays, does(engine.Replace, "block")}, "removes-protection a-block"},
		"after a drifted bucket":  {[]child{does(engine.Drift, "bucket"), does(engine.Delete, "block")}, "removes-protection a-block"},
		"plain setting deleted":   {[]child{stays, does(engine.Delete, "cors")}, ""},
		"type that is not known":  {[]child{stays, does(engine.Delete, "database")}, "loses-data a-database"},
		"retained delete":         {[]child{{suffix: "bucket", op: engine.Delete, retained: true}}, ""},
		"retained replace":        {[]child{{suffix: "bucket", op: engine.Replace, retained: true}}, "loses-data a-bucket"},
		"retained, unprotected":   {[]child{{suffix: "bucket", op: engine.Delete, retained: true}, does(engine.Delete, "block")}, "removes-protection a-block"},
		"shorter expiry":          {[]child{stays, {"lifecycle", engine.Update, expiry(30), expiry(7), false}}, "harms-data a-lifecycle"},
		"longer expiry":           {[]child{stays, {"lifecycle", engine.Update, expiry(7), expiry(30), false}}, ""},
		"expiry on a new bucket":  {[]child{does(engine.Create, "bucket"), {"lifecycle", engine.Create, nil, expiry(7), false}}, ""},
		"expiry on an import":     {[]child{does(engine.Import, "bucket"), {"lifecycle", engine.Create, nil, expiry(7), false}}, "harms-data a-lifecycle"},
		"compliance lock added":   {[]child{stays, {"lock", engine.Create, nil, compliance, false}}, "harms-data a-lock"},
		"forceDestroy turned on":  {[]child{{"bucket", engine.Update, values{"bucket": "a"}, forced, false}}, "harms-data a-bucket"},
		"forceDestroy from birth": {[]child{{"bucket", engine.Create, nil, forced, false}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			changes := component("a", engine.Same, c.children...)
			assert.Equal(t, c.want, strings.Join(refused(guard.Review(changes, nil)), ", "))
			assert.Equal(t, c.want != "", guard.Gate(nil)(changes) != nil)
			assert.NoError(t, guard.Gate([]string{"a"})(changes))
		})
	}
}

func TestConsentCoversOnlyWhatItNames(t *testing.T) {
	changes := slices.Concat(
		component("a", engine.Same, does(engine.Same, "bucket"), does(engine.Delete, "block"), does(engine.Delete, "lock")),
		component("a-block", engine.Delete, does(engine.Delete, "bucket")),
	)
	block, lock, bucket := "removes-protection a-block", "removes-protection a-lock", "loses-data a-block-bucket"
	for name, want := range map[string][]string{
		"a":            {bucket},
		"a-lock":       {block, bucket},
		"a-block":      {block, lock}, // the blueprint's resource, and not the child of that name
		changes[2].URN: {lock, bucket},
		"a-bucket":     {block, lock, bucket},
	} {
		verdict := guard.Review(changes, []string{name})
		assert.Equal(t, want, refused(verdict), name)
		assert.NoError(t, verdict.UnmatchedError())
	}
	assert.EqualError(t, guard.Review(changes, []string{"a-lokc"}).UnmatchedError(),
		`--allow-destroy "a-lokc" matches no resource: did you mean "a-lock"?`)
	for _, name := range []string{"", "*", "A"} {
		assert.Error(t, guard.Review(changes, []string{name}).UnmatchedError())
	}
}

func TestConsentStopsAtANestedResource(t *testing.T) {
	outer, inner := component("outer", engine.Same), component("inner", engine.Delete, does(engine.Delete, "bucket"))
	inner[0].Parent = outer[0].URN
	assert.True(t, guard.Review(slices.Concat(outer, inner), []string{"outer"}).Refused())
}

func TestRenamesPairTheMostAlike(t *testing.T) {
	bucket := func(name string, op engine.Op, team string) []engine.Change {
		tags := values{"tags": values{"team": team}}
		return component(name, op, child{"bucket", op, tags, tags, false})
	}
	verdict := guard.Review(slices.Concat(
		bucket("logs", engine.Delete, "ops"), bucket("true", engine.Delete, "web"),
		bucket("logs2", engine.Create, "web"), bucket("archive", engine.Create, "ops"),
	), nil)
	assert.Equal(t, []guard.Rename{
		{From: "logs", To: "archive", Aliases: "options:\n  aliases:\n    - name: logs"},
		{From: "true", To: "logs2", Aliases: "options:\n  aliases:\n    - name: \"true\""},
	}, verdict.Renames)
}

func TestRetainingDoesNotHideARename(t *testing.T) {
	assert.True(t, guard.Review(slices.Concat(
		component("old", engine.Delete, child{suffix: "bucket", op: engine.Delete, retained: true}),
		component("new", engine.Create, does(engine.Create, "bucket")),
	), nil).Refused())
}

func TestMessageKeepsNamesAsText(t *testing.T) {
	var refusal *guard.Refusal
	require.ErrorAs(t, guard.Gate(nil)(component("it's $(x)\x1b[2J", engine.Delete, does(engine.Delete, "bucket"))), &refusal)
	var message strings.Builder
	refusal.Write(&message)
	assert.Contains(t, message.String(), `--allow-destroy 'it'\''s $(x)\x1b[2J'`)
	assert.NotContains(t, message.String()+refusal.Error(), "\x1b")
}

func TestHarmKeepsASecretValueHidden(t *testing.T) {
	days := &resource.Secret{Element: resource.NewProperty(17.0)}
	expiring := child{suffix: "lifecycle", op: engine.Update, next: values{"rules": []any{values{"expiration": values{"days": days}}}}}
	verdict := guard.Review(component("a", engine.Same, does(engine.Same, "bucket"), expiring), nil)
	require.True(t, verdict.Refused())
	assert.NotContains(t, verdict.Losses[0].Why, "17")
}

func TestHoldingsLeaveOutSettingsAndWhatIsRetained(t *testing.T) {
	losses := guard.Holdings(slices.Concat(
		component("a", engine.Delete, does(engine.Delete, "bucket"), does(engine.Delete, "block")),
		component("b", engine.Delete, child{suffix: "bucket", op: engine.Delete, retained: true}),
	))
	require.Len(t, losses, 1)
	assert.Equal(t, "a-bucket", losses[0].Name)
}
