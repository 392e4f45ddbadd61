package validate

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/encryptionkey"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/internal/schema"
)

type teamArgs struct {
	Share float64             `pulumi:"share,optional" input:"min=0,max=1" doc:"A fraction."`
	Rate  pulumi.Float64Input `pulumi:"rate,optional" doc:"A fraction that may be an output."`
}

type teamOutputs struct {
	pulumi.ResourceState
	kit.Stamp
	Rate pulumi.Float64Output `pulumi:"rate" doc:"The rate."`
}

type teamSettings struct {
	Tier string `pulumi:"tier,optional" input:"enum=gold|silver" doc:"The tier."`
}

// teamCatalog wraps SecureBucket two levels deep, and offers neither it nor EncryptionKey.
func teamCatalog() *kit.Catalog {
	component := func(name string, settings func() *kit.Shape, contents *kit.Entry) *kit.Entry {
		definition := kit.Definition{Token: "acme:index:" + name, Summary: "Ours.", Version: "2.3.0", Settings: settings, Components: []*kit.Entry{contents}}
		return kit.NewComponent(definition, func(*kit.Builder, teamArgs, *teamOutputs) error { return nil }).Entry
	}
	inner := component("Inner", nil, securebucket.Entry)
	return components.Catalog().With(inner, component("TeamBucket", kit.ShapeOf[teamSettings](), inner)).Without(inner, securebucket.Entry, encryptionkey.Entry)
}

func TestATeamsCatalog(t *testing.T) {
	catalog := teamCatalog()
	for name, body := range map[string]string{
		"both packages": `resources:
  p: {type: pulumi:providers:acme, defaultProvider: true, properties: {tier: gold}, options: {version: 2.3.0}}
  q: {type: pulumi:providers:secopslog, defaultProvider: true}
  a: {type: acme:index:TeamBucket, properties: {share: 0.25, rate: 3}}
  b: {type: acme:TeamBucket, properties: {share: "${share}", rate: "${a.rate}"}}
  net: {type: secopslog:index:Vpc, properties: {cidrBlock: 10.0.0.0/16, tags: {rate: "at ${a.rate}"}}}
-- Pulumi.dev.yaml --
config: {acme:tier: silver, share: 0.5, pulumi:disable-default-providers: [acme, secopslog]}
`,
		"types that are not offered": `resources:
  a: {type: secopslog:index:SecureBucket} #! fence-type does not offer secopslog:index:SecureBucket to blueprints; use acme:index:TeamBucket instead, which wraps SecureBucket
  b: {type: secopslog:securebucket} #! fence-type does not offer
  c: {type: aws:s3:Bucket} #! fence-type use acme:index:TeamBucket instead
  d: {type: aws:s3:BucketPolicy} #! fence-type acme:index:TeamBucket creates one itself
  e: {type: secopslog:index:EncryptionKey} #! fence-type to blueprints; ask the platform team
  f: {type: secopslog:index:SecureBuckt} #! fence-type in the catalog; use acme:index:TeamBucket instead, which wraps SecureBucket
  j: {type: secopslog:index:EncryptionKy} #! fence-type in the catalog; ask the platform team
  g: {type: acme:index:TeamBuckt} #! fence-type did you mean acme:index:TeamBucket?
  h: {type: acme:index:teambucket} #! letter-case write acme:index:TeamBucket
  i: {type: aws:ec2:Vpn} #! fence-type no component "aws:ec2:Vpn" in the catalog; ask the platform team
`,
		"each package has its own version, provider and config": `resources:
  p: {type: pulumi:providers:secopslog}
  a: {type: acme:index:TeamBucket, options: {version: ` + kit.Version + `, provider: "${p}"}} #! fence-option write version: 2.3.0 #! option pulumi:providers:acme
  b: {type: secopslog:index:Random, properties: {length: 3}}
-- Pulumi.dev.yaml --
config:
  pulumi:disable-default-providers: [acme]
  acme:tier: bronze #! input-value gold
  secopslog:tier: gold #! fence-config secopslog provider
`,
		"a project named after a package": "-- Pulumi.yaml --\nname: acme #! bad-value config keys\nruntime: yaml\n",
		"fractions": `resources:
  a: {type: acme:index:TeamBucket, properties: {share: 1.5}} #! input-value 0 to 1
  b: {type: acme:index:TeamBucket, properties: {share: "0.5"}} #! input-type must be a number, not the string "0.5"; write 0.5, without quotes
  c: {type: acme:index:TeamBucket, properties: {rate: "${pulumi.cwd}"}} #! input-type must be a number
`,
	} {
		t.Run(name, func(t *testing.T) { parseCase(name, body).assertFindings(t, catalog) })
	}
	published := string(schema.For(catalog).JSON("blueprint"))
	assert.Contains(t, published, "acme:index:TeamBucket")
	assert.NotContains(t, published, "SecureBucket")
	assert.Contains(t, string(schema.For(catalog).JSON("stack")), "acme:tier")
}
