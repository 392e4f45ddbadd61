package awstypes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestOverwrites(t *testing.T) {
	type m = map[string]any
	policy := func(statements string) m { return m{"policy": `{"Statement": [` + statements + `]}`} }
	const (
		partner = `{"Sid": "Partner", "Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::111122223333:root"}, "Action": "s3:GetObject"}`
		renamed = `{"Sid": "Read", "Effect": "Allow", "Principal": {"AWS": ["arn:aws:iam::111122223333:root"]}, "Action": ["s3:GetObject"]}`
		account = `{"Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::123456789012:root"}, "Action": "kms:*", "Resource": "*"}`
	)
	expiry := func(id, prefix string) m {
		return m{"id": id, "status": "Enabled", "filter": m{"prefix": prefix}, "expiration": m{"days": 7}}
	}
	encryption := func(algorithm, key string) m {
		return m{"rules": []any{m{"applyServerSideEncryptionByDefault": m{"sseAlgorithm": algorithm, "kmsMasterKeyId": key}}}}
	}
	versioning := func(status, mfa string) m { return m{"versioningConfiguration": m{"status": status, "mfaDelete": mfa}} }
	cors := func(methods ...any) m { return m{"corsRules": []any{m{"allowedMethods": methods, "maxAgeSeconds": 0}}} }
	for name, c := range map[string]struct {
		of          kit.ResourceType
		found, next m
		want        string
	}{
		"statement lost":    {awstypes.BucketPolicy, policy(partner + "," + account), policy(""), `2 policy statements (among them "Partner")`},
		"statement kept":    {awstypes.BucketPolicy, policy(partner), policy(account + "," + renamed), ""},
		"policy not known":  {awstypes.BucketPolicy, policy(partner), m{"policy": "<unknown>"}, `1 policy statement ("Partner")`},
		"default key":       {awstypes.KMSKeyPolicy, policy(account), m{"policy": "<unknown>"}, ""},
		"another account":   {awstypes.KMSKeyPolicy, policy(account), policy(partner), "1 policy statement"},
		"shared key":        {awstypes.KMSKeyPolicy, policy(account + "," + partner), policy(account), `1 policy statement ("Partner")`},
		"rule renamed":      {awstypes.BucketLifecycle, m{"rules": []any{expiry("a", "tmp/")}}, m{"rules": []any{expiry("b", ""), expiry("c", "tmp/")}}, ""},
		"rule widened":      {awstypes.BucketLifecycle, m{"rules": []any{expiry("a", "tmp/")}}, m{"rules": []any{expiry("a", "")}}, `1 lifecycle rule ("a")`},
		"rule narrowed":     {awstypes.BucketLifecycle, m{"rules": []any{expiry("a", "")}}, m{"rules": []any{expiry("a", "tmp/")}}, `1 lifecycle rule ("a")`},
		"cors reordered":    {awstypes.BucketCors, cors("GET", "PUT"), cors("PUT", "GET"), ""},
		"cors changed":      {awstypes.BucketCors, cors("GET", "PUT"), cors("GET"), "1 CORS rule"},
		"default sse":       {awstypes.BucketEncryption, encryption("AES256", ""), encryption("aws:kms", "k"), ""},
		"other key":         {awstypes.BucketEncryption, encryption("aws:kms", "j"), encryption("aws:kms", "k"), "the default encryption with a KMS key"},
		"never versioned":   {awstypes.BucketVersioning, versioning("Disabled", ""), versioning("Enabled", ""), ""},
		"suspended":         {awstypes.BucketVersioning, versioning("Suspended", "Disabled"), versioning("Enabled", ""), "the setting that suspends versioning"},
		"no logging":        {awstypes.BucketLogging, m{"targetBucket": ""}, m{"targetBucket": "b"}, ""},
		"logging elsewhere": {awstypes.BucketLogging, m{"targetBucket": "a"}, m{"targetBucket": "b"}, "the destination of the access logs"},
		"lock only enabled": {awstypes.BucketObjectLock, m{"objectLockEnabled": "Enabled"}, m{"rule": m{"defaultRetention": m{"days": 1}}}, ""},
		"open block":        {awstypes.BucketPublicAccessBlock, m{"blockPublicAcls": false}, m{"blockPublicAcls": true}, "the public access block with blockPublicAcls: false"},
	} {
		assert.Equal(t, c.want, c.of.Overwrites(kittest.Values(c.found), kittest.Values(c.next)), name)
	}
	for _, declared := range awstypes.All() {
		if declared.Overwrites != nil {
			assert.Empty(t, declared.Overwrites(kittest.Values(nil), kittest.Values(nil)), "%s has no comparison of its own", declared.Token)
		}
	}
}
