package engine

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATargetedRunLeavesOutAResourceThatLostADependency(t *testing.T) {
	const (
		tagged = ", properties: {tags: {team: shop}}"
		reads  = ", properties: {tags: {source: '${files.bucketName}'}}"
	)
	cases := map[string]struct {
		before, after   []string
		target, updated string
	}{
		"on the target":             {[]string{"user" + reads, "files"}, []string{"user", "files" + tagged}, "files", "files-bucket"},
		"on the target's parent":    {[]string{"user" + reads, "files"}, []string{"user", "files" + tagged}, "files-bucket", "files-bucket"},
		"on a resource left out":    {[]string{"user" + reads, "files", "other"}, []string{"user", "files", "other" + tagged}, "other", "other-bucket"},
		"under keys of other names": {[]string{"user" + reads, "files"}, []string{"a, name: user", "b, name: files" + tagged}, "files", "files-bucket"},
		"in dependsOn": {
			[]string{"user, options: {dependsOn: ['${files}']}", "files"},
			[]string{"user, options: {dependsOn: []}", "files" + tagged}, "files", "files-bucket",
		},
		"through a removed resource": {
			[]string{"user, options: {dependsOn: ['${gone}']}", "gone" + reads, "files", "other"},
			[]string{"user", "files", "other" + tagged}, "other", "other-bucket",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, edited := newRig(t), buckets(c.after...)
			r.run(buckets(c.before...), Up, Options{})
			before := r.storedDependencies(edited)

			for _, refresh := range []bool{false, true} {
				preview := r.preview(r.open(edited), Up, Options{Targets: []string{c.target}, Refresh: refresh})
				assert.Equal(t, []string{"update " + c.updated}, differences(preview.Changes))
			}
			r.run(edited, Up, Options{Targets: []string{c.target}})

			assert.Equal(t, before, r.storedDependencies(edited))
		})
	}
}

func (r *rig) storedDependencies(source string) map[string][]string {
	found := map[string][]string{}
	for _, stored := range r.preview(r.open(source), Up, Options{}).before {
		found[stored.Name] = slices.Sorted(slices.Values(stored.Dependencies))
	}
	return found
}
