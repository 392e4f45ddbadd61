package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
)

func TestASnapshotChangeIsExplained(t *testing.T) {
	const subnet, policy = "aws:ec2/subnet:Subnet", "aws:s3/bucketPolicy:BucketPolicy"
	before := []recorded{{Name: "it-a", Type: subnet, Inputs: map[string]any{"cidrBlock": "10.0.0.0/24"}}, {Name: "it-policy", Type: policy}}
	for name, c := range map[string]struct {
		now  []recorded
		want effects
	}{
		"in place": {now: []recorded{{Name: "it-a", Type: subnet, Inputs: map[string]any{"cidrBlock": "10.0.0.0/24", "mapPublicIpOnLaunch": true}}, before[1]}},
		"replaced": {
			[]recorded{{Name: "it-a", Type: subnet, Inputs: map[string]any{"cidrBlock": "10.0.1.0/24"}}, before[1]},
			effects{destroyed: []string{"replace it-a (" + subnet + ") because of cidrBlock"}},
		},
		"deleted": {before[:1], effects{destroyed: []string{"delete it-policy (" + policy + ")"}}},
		"renamed": {[]recorded{before[0], {Name: "it-tls", Type: policy}}, effects{renamed: []string{"it-policy (" + policy + ") is now it-tls"}}},
		"moved": {
			[]recorded{before[0], {Name: "it-policy", Type: policy, Parent: "it-inner"}, {Name: "it-inner", Type: "a:index:B"}},
			effects{destroyed: []string{"replace it-policy (" + policy + ") because its parent is now it-inner"}},
		},
		"aliased": {now: []recorded{before[0], {Name: "it-tls", Type: policy, Aliases: []string{"it-policy"}}}},
	} {
		assert.Equal(t, c.want, effectsOnLiveStacks(components.Catalog(), before, c.now), name)
	}
}
