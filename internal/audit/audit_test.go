package audit_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/audit"
	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

// recordedStack is a SecureBucket, a Vpc and a SecurityGroup as the AWS provider recorded them on moto.
const recordedStack = "testdata/stack.json"

var (
	allRules = repoconfig.Settings{RequiredTags: []string{"team"}, AllowedRegions: []string{"us-east-1"}}
	keepIn   = flag.String("keep", "", "save the benchmark's exports in this `folder`")
)

func run(t testing.TB, saved []byte) *audit.Audit {
	state, err := export.Load(export.Stdin, bytes.NewReader(saved))
	require.NoError(t, err)
	return audit.Run(state, policy.Options{Catalog: components.Catalog(), Rules: policy.Default(), Settings: allRules}, "state.json")
}

// grow repeats the recorded components, each time under new names and ids, up to a number of resources.
func grow(t testing.TB, count int) []byte {
	saved, err := os.ReadFile(recordedStack)
	require.NoError(t, err)
	var recorded struct {
		Deployment struct{ Resources []json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(saved, &recorded))
	var shared, repeated []string
	for _, resource := range recorded.Deployment.Resources {
		var fields struct{ Type string }
		require.NoError(t, json.Unmarshal(resource, &fields))
		if strings.HasPrefix(fields.Type, "pulumi:") {
			shared = append(shared, string(resource))
		} else {
			repeated = append(repeated, string(resource))
		}
	}
	const mark = "«copy»"
	template := regexp.MustCompile(`::(data|net|web)\b|\b(data-bucket|vpc|sg)-[0-9a-f]{7,}`).
		ReplaceAllString(strings.Join(repeated, ",\n"), "${0}"+mark)
	template = strings.ReplaceAll(template, "::data"+mark+"-bucket-", "::data-bucket-") // An ARN, not a URN.
	template = regexp.MustCompile(`:::data-bucket-[0-9a-f]+`).ReplaceAllString(template, "${0}"+mark)

	var grown bytes.Buffer
	grown.WriteString(`{"version": 3, "deployment": {"resources": [` + strings.Join(shared, ",\n"))
	for i := 0; len(shared)+i*len(repeated) < count; i++ {
		grown.WriteString(",\n" + strings.ReplaceAll(template, mark, fmt.Sprint("x", i)))
	}
	grown.WriteString("]}}")
	return grown.Bytes()
}

func TestWhatTheProviderRecordedPasses(t *testing.T) {
	one, many := run(t, grow(t, 10)), run(t, grow(t, 1000))
	assert.Empty(t, many.Findings)
	assert.Greater(t, many.Share.Total, 20*one.Share.Total)
	assert.Equal(t, many.Share.Total, many.Share.Paved)
}

func TestOneDriftAmongManyIsFound(t *testing.T) {
	saved := grow(t, 1000)
	// Outputs come after inputs, which stay as they were.
	last := bytes.LastIndex(saved, []byte(`"restrictPublicBuckets": true`))
	copy(saved[last:], `"restrictPublicBuckets":false`)
	findings := run(t, saved).Findings
	require.Len(t, findings, 1)
	assert.Equal(t, "public access blocks are off: restrictPublicBuckets", findings[0].Message)
}

func TestALongChainOfParentsStaysNarrow(t *testing.T) {
	var resources []string
	for i := range 2000 {
		resources = append(resources, fmt.Sprintf(`{"type": "a:b:C", "urn": "urn:pulumi:s::p::a:b:C::%d", "parent": "urn:pulumi:s::p::a:b:C::%d"}`, i, i+1))
	}
	var tree strings.Builder
	require.NoError(t, run(t, []byte(`{"version": 3, "deployment": {"resources": [`+strings.Join(resources, ",")+`]}}`)).WriteTree(&tree))
	assert.Equal(t, len(resources), strings.Count(tree.String(), "a:b:C"))
	assert.Less(t, tree.Len(), 80*len(resources))
}

// BenchmarkAudit shows linear growth: ns/resource is the same at every size.
func BenchmarkAudit(b *testing.B) {
	for _, count := range []int{500, 5000, 50000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			saved := grow(b, count)
			if *keepIn != "" {
				require.NoError(b, os.WriteFile(filepath.Join(*keepIn, fmt.Sprint(count, ".json")), saved, 0o600))
			}
			b.SetBytes(int64(len(saved)))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, run(b, saved).WriteTree(io.Discard))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/resource")
		})
	}
}
