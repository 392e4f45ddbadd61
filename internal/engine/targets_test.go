package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		"with dependsOn in a variable": {
			[]string{"user" + reads, "files"},
			[]string{"user, options: {dependsOn: '${none}'}", "files, options: {dependsOn: '${none}'}" + tagged}, "files", "files-bucket",
		},
		"through a removed resource": {
			[]string{"user, options: {dependsOn: ['${gone}']}", "gone" + reads, "files", "other"},
			[]string{"user", "files", "other" + tagged}, "other", "other-bucket",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, edited := newRig(t), buckets(c.after...)+"variables: {none: []}\n"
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

// mixed is like buckets, but an entry may have a type of its own.
func mixed(entries ...string) string {
	return strings.ReplaceAll(buckets(entries...), "type: 'secopslog:index:SecureBucket',  type:", "type:")
}

func TestWaitingForALostDependencyIsNotStoredAndMakesNoCycle(t *testing.T) {
	const (
		provider = "p, type: 'pulumi:providers:secopslog'"
		queue    = "queue, type: 'secopslog:index:Queue', name: user"
		waits    = ", options: {dependsOn: ['${files}']}"
	)
	cases := map[string]struct {
		before, after []string
		target, free  string // free is the type that must have no stored dependencies
	}{
		"a target of the same name": {
			[]string{"user" + waits, queue, "files"}, []string{"user" + waits, queue, "files"},
			"urn:pulumi:dev::shop::secopslog:index:Queue::user", "secopslog:index:Queue",
		},
		"a provider":         {[]string{provider + waits, "files"}, []string{provider, "files"}, "files", "pulumi:providers:secopslog"},
		"a default provider": {[]string{provider + waits, "files"}, []string{provider + ", defaultProvider: true", "files"}, "files", "pulumi:providers:secopslog"},
		"what a default provider waits for": {
			[]string{"own, type: 'pulumi:providers:secopslog'", "user, options: {provider: '${own}', dependsOn: ['${files}']}", "files"},
			[]string{
				"own, type: 'pulumi:providers:secopslog'", "user, options: {provider: '${own}'}",
				provider + ", defaultProvider: true, options: {dependsOn: ['${user}']}", "files",
			}, "files", "",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, edited := newRig(t), mixed(c.after...)
			r.run(mixed(c.before...), Up, Options{})
			if c.free == "" { // The order is reversed, so the run may be refused.
				preview, err := r.open(edited).Preview(r.Context(), Up, Options{Targets: []string{c.target}})
				assert.NotContains(t, fmt.Sprint(err, preview.Diagnostics), "circular")
				return
			}
			r.run(edited, Up, Options{Targets: []string{c.target}})

			for _, stored := range r.preview(r.open(edited), Up, Options{}).before {
				if stored.Type == c.free {
					assert.Empty(t, stored.Dependencies, stored.URN)
				}
			}
		})
	}
}

func TestATargetThatCannotChangeAloneAsksForItsDependents(t *testing.T) {
	const (
		renamed = "docs, options: {aliases: [{name: files}]}"
		desk    = "desk, type: 'secopslog:index:Workstation', options: {deleteBeforeReplace: true}, properties: {employeeName: Sam, department: %s}"
		user    = "user, type: 'secopslog:index:Workstation', properties: {employeeName: Al, department: '%s'}"
		reads   = "user, properties: {tags: {source: '${%s.bucketName}'}}"
	)
	f := fmt.Sprintf
	cases := map[string]struct {
		before, after []string
		target        string
	}{
		"renamed":                    {[]string{f(reads, "files"), "files"}, []string{f(reads, "docs"), renamed}, "docs"},
		"renamed and no longer used": {[]string{f(reads, "files"), "files"}, []string{"user", renamed}, "docs"},
		"renamed and waited for": {
			[]string{"user, options: {dependsOn: ['${files}']}", "files"},
			[]string{"user, options: {dependsOn: ['${docs}']}", renamed}, "docs",
		},
		"removed":                          {[]string{f(reads, "files"), "files"}, []string{"user"}, "files"},
		"removed, and not a component":     {[]string{f(user, "${desk.id}"), f(desk, "a")}, []string{f(user, "a")}, "desk"},
		"deleted first":                    {[]string{f(user, "${desk.id}"), f(desk, "a")}, []string{f(user, "${desk.id}"), f(desk, "b")}, "desk"},
		"deleted first and no longer used": {[]string{f(user, "${desk.id}"), f(desk, "a")}, []string{f(user, "a"), f(desk, "b")}, "desk"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, edited := newRig(t), mixed(c.after...)
			r.sandbox = true
			r.run(mixed(c.before...), Up, Options{})

			_, err := r.open(edited).Preview(r.Context(), Up, Options{Targets: []string{c.target}})
			require.ErrorAs(t, err, new(RefusedError))
			assert.ErrorContains(t, err, "add: --target user")

			r.run(edited, Up, Options{Targets: []string{c.target, "user"}})
			r.requireSettled(edited)
		})
	}
}

func TestARemovedTargetGoesWithoutItsDependentsOnlyIfRetained(t *testing.T) {
	const (
		reads  = "user, properties: {tags: {source: '${files.bucketName}'}}"
		broken = "broken, type: 'secopslog:index:Workstation'" // fails only if it is a target
	)
	for _, edited := range []string{mixed("user"), mixed("user", broken)} {
		for _, retained := range []bool{false, true} {
			r := newRig(t)
			r.run(buckets(reads, fmt.Sprintf("files, options: {retainOnDelete: %t}", retained)), Up, Options{})

			_, err := r.open(edited).Preview(r.Context(), Up, Options{Targets: []string{"files"}})
			if retained && !strings.Contains(edited, "broken") { // Only a preview of everything shows that it is retained.
				assert.NoError(t, err, edited)
			} else {
				assert.ErrorContains(t, err, "add: --target user", edited)
			}
		}
	}
}

// After the program, Pulumi asks what the deletion of each target would replace.
func TestTheGuardSeesNoReplacementInATargetThatIsRenamedOrRemoved(t *testing.T) {
	const vpc = ", type: 'secopslog:index:Vpc', properties: {cidrBlock: 10.0.0.0/16}"
	for name, edited := range map[string]string{
		"renamed": mixed("files", "core"+vpc+", options: {aliases: [{name: net}]}"),
		"removed": mixed("files"),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.sandbox = true
			r.run(mixed("files", "net"+vpc), Up, Options{})

			r.run(edited, Up, Options{Targets: []string{"net"}, Approve: func(change Change) error {
				assert.NotEqual(t, Replace, change.Op, change.Name)
				return nil
			}})

			r.requireSettled(edited)
		})
	}
}

func TestATargetNeverGetsAnOutputThatStaysUnknown(t *testing.T) {
	const (
		renamed = "docs, options: {aliases: [{name: files}]}"
		key     = "key, type: 'secopslog:index:EncryptionKey'"
		net     = "net, type: 'secopslog:index:Vpc', properties: {cidrBlock: 10.0.0.0/16, azCount: %d}"
		reads   = "user, properties: {tags: {source: '${%s}'}}"
		policy  = `user, properties: {tags: {source: {'fn::select': [1, {'fn::split': ['"', '${files.readPolicy}']}]}}}`
		subnet  = "net.network.privateSubnetIds[0]"
	)
	f := fmt.Sprintf
	cases := map[string]struct {
		before, after []string
		add           []string // in the order that they are asked for
	}{
		"of a renamed component":   {[]string{f(reads, "files.arn"), "files"}, []string{f(reads, "docs.arn"), renamed}, []string{"docs"}},
		"when the target is new":   {[]string{"files"}, []string{f(reads, "docs.arn"), renamed}, []string{"docs"}},
		"that needs a new child":   {[]string{f(reads, subnet), f(net, 2)}, []string{f(reads, subnet), f(net, 3)}, []string{"net"}},
		"that needs no new child":  {[]string{"user", f(net, 2)}, []string{f(reads, "net.vpcId"), f(net, 3)}, nil},
		"of an unedited component": {[]string{"files"}, []string{f(reads, "files.arn"), "files"}, nil},
		"of what it only waits for": {
			[]string{"files"}, []string{"user, options: {dependsOn: ['${docs}']}", renamed}, nil,
		},
		"through another component": {
			[]string{"user", "files"},
			[]string{policy, "files, properties: {kmsKeyArn: '${key.arn}'}", key}, []string{"files", "key"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, edited, targets := newRig(t), mixed(c.after...), []string{"user"}
			r.sandbox = true
			r.run(mixed(c.before...), Up, Options{})

			for _, next := range c.add {
				_, err := r.open(edited).Preview(r.Context(), Up, Options{Targets: targets})
				require.ErrorContains(t, err, "add: --target "+next)
				targets = append(targets, next)
			}
			r.run(edited, Up, Options{Targets: targets})

			assert.NotContains(t, readFile(t, r.checkpointPath()), plugin.UnknownStringValue)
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
