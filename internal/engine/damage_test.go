package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readEveryWay returns the error of each way in which a command reads a state.
func (r *rig) readEveryWay(stack *Stack) map[string]error {
	ctx, errs := r.Context(), map[string]error{}
	_, errs["output"] = stack.Outputs(ctx, false)
	_, errs["output --show-secrets"] = stack.Outputs(ctx, true)
	_, errs["stack ls"] = stack.List(ctx)
	_, errs["stack export"] = stack.Export(ctx)
	_, errs["preview"] = stack.Preview(ctx, Up, Options{LookOnly: true})
	for _, operation := range []Operation{Up, Refresh, Destroy} {
		_, errs[string(operation)] = stack.Preview(ctx, operation, Options{})
	}
	return errs
}

func damagedVersions(intact string) map[string]string {
	replace := func(pattern, with string) string { return regexp.MustCompile(pattern).ReplaceAllString(intact, with) }
	return map[string]string{
		"empty":            "",
		"cut off":          intact[:len(intact)/2],
		"zeroed":           strings.Repeat("\x00", len(intact)),
		"an empty object":  "{}",
		"null":             "null",
		"cut-off gzip":     "\x1f\x8b\x08",
		"no version":       replace(`^\{"version":\d+,`, "{"),
		"a bad URN":        replace(`"urn":"[^"]*::files"`, `"urn":"x"`),
		"a null resource":  replace(`"resources":\[`, `"resources":[null,`),
		"a null operation": replace(`"resources":\[`, `"pending_operations":[null],"resources":[`),
		"a mistyped field": replace(`"custom":true`, `"custom":true,"protect":"x"`),
	}
}

func TestADamagedStateNamesACopyThatRestoresIt(t *testing.T) {
	r, source := newRig(t), buckets("files")
	r.run(source, Up, Options{})
	intact, stack := readFile(t, r.checkpointPath()), r.open(source)
	require.NoError(t, os.WriteFile(r.checkpointPath()+".bak", []byte("{"), 0o600)) // newer, but of no use

	for name, content := range damagedVersions(intact) {
		require.NotEqual(t, intact, content, name)
		r.writeState(content)
		for command, err := range r.readEveryWay(stack) {
			require.Error(t, err, "%s: %s", name, command)
			paths := regexp.MustCompile(`\n  cp (\S+) (\S+)\n`).FindStringSubmatch(err.Error())
			require.NotNil(t, paths, "%s: %s: %v", name, command, err)
			assert.Equal(t, intact, readFile(t, paths[1]))
			assert.Equal(t, r.checkpointPath(), paths[2])
		}
	}

	r.writeState(strings.Replace(intact, `"version":3`, `"version":99`, 1))
	for command, err := range r.readEveryWay(stack) {
		require.ErrorContains(t, err, "Upgrade blueprint", command)
	}

	r.writeState(intact)
	require.NoError(t, os.WriteFile(r.checkpointPath()+".attrs", nil, 0o600))
	for command, err := range r.readEveryWay(stack) {
		require.ErrorContains(t, err, "dev.json.attrs is damaged\nDelete", command)
	}
	require.NoError(t, os.Remove(r.checkpointPath()+".attrs"))
	r.requireSettled(source)
}

func TestADamagedSandboxNamesItsFile(t *testing.T) {
	r := newRig(t)
	stack := r.open(buckets("files"))
	stack.store, stack.sandbox = sandboxStore{stack.definition}, true
	_, err := stack.Apply(t.Context(), r.preview(stack, Up, Options{}), nil)
	require.NoError(t, err)
	path := filepath.Join(r.dir, ".blueprint", "shop", "dev.json")

	for name, content := range damagedVersions(readFile(t, path)) {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		for command, err := range r.readEveryWay(stack) {
			if name != "a mistyped field" || command != "stack export" { // it copies the file
				assert.Regexp(t, regexp.QuoteMeta(path)+` .*\nDelete it`, fmt.Sprint(err), "%s: %s", name, command)
			}
		}
	}
}

// setters lists a way to overwrite each value in a JSON document, by a path that leaves out list indexes.
func setters(node any, path string, found map[string][]func(any)) {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			found[path+"."+key] = append(found[path+"."+key], func(value any) { node[key] = value })
			setters(node[key], path+"."+key, found)
		}
	case []any:
		for i := range node {
			found[path+"[]"] = append(found[path+"[]"], func(value any) { node[i] = value })
			setters(node[i], path+"[]", found)
		}
	}
}

// A panic in the engine's goroutines ends the test.
func TestNoDamagedValuePanics(t *testing.T) {
	r := newRig(t)
	source := buckets("files") + "  pw: {type: 'secopslog:index:Random', properties: {length: 8}}\noutputs: {pw: '${pw.result}'}\n"
	r.run(source, Up, Options{})
	stack := r.open(source)
	r.editState(`"resources":[`, `"pending_operations":[{"type":"creating","resource":{"custom":true,"type":"a:b:C",`+
		`"urn":"urn:pulumi:dev::shop::a:b:C::c","parent":"","provider":"","deletedWith":""}}],"resources":[`)
	r.editState(`"custom":`, `"aliases":["urn:pulumi:dev::shop::a:b:C::old"],"replaceWith":[],"viewOf":"","extensionRef":"","custom":`)
	intact := readFile(t, r.checkpointPath())
	parse := func() (document any, found map[string][]func(any)) {
		require.NoError(t, json.Unmarshal([]byte(intact), &document))
		found = map[string][]func(any){}
		setters(document, "", found)
		return document, found
	}

	for command, err := range r.readEveryWay(stack) {
		require.NoError(t, err, command)
	}

	_, all := parse()
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if strings.Contains(path, "puts.") && !strings.Contains(path, "puts.pw") {
			continue // a property may hold anything
		}
		for _, value := range []any{"x", []any{nil, []any{"x"}}[random.IntN(2)]} {
			document, found := parse()
			found[path][random.IntN(len(found[path]))](value)
			damaged, err := json.Marshal(document)
			require.NoError(t, err)
			r.writeState(string(damaged))
			t.Log(path, value)
			_, _ = stack.Outputs(t.Context(), true)
			_, _ = stack.Preview(t.Context(), []Operation{Up, Refresh, Destroy}[random.IntN(3)], Options{})
		}
	}
}
