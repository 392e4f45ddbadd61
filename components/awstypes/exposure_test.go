package awstypes_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

func TestTheInternetInPiecesIsStillTheInternet(t *testing.T) {
	for bits := range 11 {
		var pieces []kit.Traffic
		for i := range 1 << bits {
			first := i << (16 - bits)
			source := netip.MustParsePrefix(fmt.Sprintf("%d.%d.0.0/%d", first>>8, first&255, bits))
			// The ranges differ, and share only port 22.
			pieces = append(pieces, kit.Traffic{Protocol: "tcp", FromPort: 22 - i%2*9, ToPort: 22 + (i+1)%2*9, Range: source})
		}
		assert.NotEmpty(t, awstypes.Exposed(pieces), "in /%d pieces", bits)
		assert.NotEmpty(t, awstypes.Exposed(pieces[len(pieces)/2:]), "half of it in /%d pieces", bits)
	}
	assert.Empty(t, awstypes.Exposed([]kit.Traffic{
		{Protocol: "tcp", FromPort: 22, ToPort: 22, Range: netip.MustParsePrefix("17.0.0.0/8")},
		{Protocol: "tcp", FromPort: 23, ToPort: 23, Range: netip.MustParsePrefix("19.0.0.0/8")},
		{Protocol: "all", Range: netip.MustParsePrefix("10.0.0.0/8")},
	}))
}
