package lsp

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/workspace"
	"github.com/secopslog/blueprint/policy"
)

const twoTeams = `
-- .blueprint.yaml --
allowedRegions: [eu-west-1]
addressPools: [10.0.0.0/8]
waivers:
  - {rule: address-pool, resource: net/prod/vpc, reason: old, expires: 2999-01-01}
-- net/Pulumi.yaml --
name: net
runtime: yaml
config:
  range: {type: string}
resources:
  vpc: {type: secopslog:index:Vpc, properties: {cidrBlock: "${range}"}}
  flows: {type: secopslog:index:SecureBucket, properties: {bucketName: "one-${pulumi.stack}"}}
outputs:
  vpcId: ${vpc.vpcId}
-- net/Pulumi.dev.yaml --
config:
  aws:region: eu-west-1
  range: 10.1.0.0/16
-- net/Pulumi.prod.yaml --
config:
  aws:region: eu-west-1
  range: 172.16.0.0/16
-- team/app/Pulumi.yaml --
name: app
runtime: yaml
resources:
  net:
    type: pulumi:pulumi:StackReference
    properties: {name: "organization/net/${pulumi.stack}"}
  web:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.outputs["vpcId"]}
  logs: {type: secopslog:index:SecureBucket, properties: {bucketName: "two-${pulumi.stack}"}}
-- team/app/Pulumi.prod.yaml --
config:
  aws:region: eu-west-1
`

// shown lists what the editor shows, as "file:line:column severity rule: message" and the related places.
func (e *editor) shown() (lines []string) {
	e.settle()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	at := func(l protocol.Location) string {
		return fmt.Sprintf("%s:%d:%d", e.name(l.URI), l.Range.Start.Line+1, l.Range.Start.Character+1)
	}
	for file, last := range e.published {
		for _, d := range last.Diagnostics {
			severity := []string{"", "error", "warning", "notice"}[d.Severity]
			line := fmt.Sprintf("%s %s %v: %v", at(protocol.Location{URI: file, Range: d.Range}), severity, d.Code, d.Message)
			for _, related := range d.RelatedInformation {
				line += "\nSee " + at(related.Location)
			}
			lines = append(lines, strings.ReplaceAll(line, e.root, ""))
		}
	}
	slices.Sort(lines)
	return lines
}

// expect wants one diagnostic for each regular expression, in the order of shown.
func (e *editor) expect(patterns ...string) {
	e.t.Helper()
	shown := e.shown()
	require.Len(e.t, shown, len(patterns), strings.Join(shown, "\n"))
	for i, pattern := range patterns {
		require.Regexp(e.t, "(?s)^"+pattern, shown[i])
	}
}

// validated runs validate on a copy of the files, and lists its findings as shown does.
func validated(t *testing.T, files map[string]string) (lines []string) {
	copied := newFolder(t, "-- .git/keep --\n")
	for name, text := range files {
		copied.write(name, text)
	}
	selection, err := workspace.Select([]string{copied.root}, nil, "")
	require.NoError(t, err)
	summary, err := validate.Run{Catalog: components.Catalog(), Selection: selection, OtherRules: policy.Rules(policy.Default())}.Check()
	require.NoError(t, err)
	at := func(p finding.Place) string {
		// An editor has no place beyond the end of a line or a file.
		d := &document{text: files[strings.TrimPrefix(p.File, copied.root+"/")]}
		clamped := d.yamlPosition(d.yamlOffset(finding.Position{Line: p.Line, Column: p.Column}))
		return fmt.Sprintf("%s:%d:%d", strings.TrimPrefix(p.File, copied.root+"/"), clamped.Line, clamped.Column)
	}
	for _, f := range summary.Findings {
		line := fmt.Sprintf("%s %s %s: %s", at(f.Place), f.Severity, f.Rule, report.Details(finding.Finding{Message: f.Message, Hint: f.Hint, Stacks: f.Stacks}))
		for _, related := range f.Related {
			line += "\nSee " + at(related.Place)
		}
		lines = append(lines, strings.ReplaceAll(line, copied.root, ""))
	}
	slices.Sort(lines)
	return lines
}

func TestTheEditorShowsWhatValidateWouldFind(t *testing.T) {
	originals := map[string]string{"net/sdk/lock.yaml": "packageDeclarationVersion: 1\n", "net/Main.yaml": "{}\n"}
	for _, file := range txtar.Parse([]byte(twoTeams)).Files {
		originals[file.Name] = string(file.Data)
	}
	originals["team/app/Pulumi.test.yaml"], originals["team/copy/Pulumi.yaml"] = "config: {}\n", originals["net/Pulumi.yaml"]
	names := slices.Sorted(maps.Keys(originals))
	swaps := [][2]string{
		{"vpcId:", "id:"}, {"vpc.vpcId", "flows.bucketArn"}, {"two-", "one-"}, {"172.16.", "10.1."}, {"10.1.", "11.1."}, {": eu-west-1", ": us-east-1"},
		{"[eu-west-1]", "[us-east-1]"}, {"name: net", "name: nett"}, {"runtime: yaml", "runtime: go"}, {"2999", "2000"}, {"net/prod/", "net/dev/"},
		{"addressPools: [10.0.0.0/8]", "requiredTags: [team]"}, {"organization/net/", "organization/app/"}, {"\n", "\r\n"},
	}
	rules := map[string]bool{}
	for seed := range uint64(2) {
		random, e := rand.New(rand.NewPCG(seed, 0)), newEditor(t, twoTeams)
		disk := map[string]string{}
		for _, file := range txtar.Parse([]byte(twoTeams)).Files {
			disk[file.Name] = string(file.Data)
		}
		edited := func(name string) string {
			text := originals[name]
			for _, swap := range swaps {
				if random.IntN(5) == 0 {
					text = strings.ReplaceAll(text, swap[0], swap[1])
				}
			}
			if random.IntN(8) == 0 {
				return text[:random.IntN(len(text))]
			}
			return text
		}
		for step := range 150 {
			name := names[random.IntN(len(names))]
			_, open := e.buffers[name]
			switch action := random.IntN(8); {
			case action < 3 && (isPulumiFile(name) || isSettingsFile(name)):
				e.set(name, edited(name))
			case action < 4 && open:
				disk[name] = e.buffers[name]
				e.save(name)
			case action < 6 && open:
				e.close(name)
			default:
				if disk[name] = edited(name); action%2 == 0 {
					e.write(name, disk[name])
				} else {
					delete(disk, name)
					require.NoError(t, os.RemoveAll(filepath.Join(e.root, name)))
				}
				require.NoError(t, e.DidChangeWatchedFiles(t.Context(), &protocol.DidChangeWatchedFilesParams{}))
			}
			if random.IntN(3) == 0 { // a burst
				continue
			}
			files := maps.Clone(disk)
			maps.Copy(files, e.buffers)
			shown := e.shown()
			require.Equal(t, validated(t, files), shown, "seed %d, step %d, on disk %q, open %q", seed, step, disk, e.buffers)
			for _, line := range shown {
				rules[strings.TrimSuffix(strings.Fields(line)[2], ":")] = true
			}
		}
	}
	assert.Subset(t, slices.Collect(maps.Keys(rules)),
		[]string{"name-taken", "address-overlap", "unknown-stack-output", "unknown-stack", "waiver", "required-tags", "yaml-syntax", "fence-file", "stack-cycle"})
}

const mistaken = "name: %s\nruntime: yaml\noutputs:\n  out: ${nothing}\n"

func TestEveryEditIsAnsweredWithItsVersion(t *testing.T) {
	e := newEditor(t, twoTeams)
	for _, name := range []string{"net/Pulumi.yaml", "net/Pulumi.dev.yaml", ".blueprint.yaml"} {
		for range 2 {
			e.set(name, e.text(name)+"# more\n")
			e.expect()
			require.Equal(t, protocol.NewOptional(e.version), e.published[e.uri(name)].Version)
		}
	}
}

func TestOtherFilesGetNoAnswer(t *testing.T) {
	e := newEditor(t, "-- node/Pulumi.yaml --\nname: node\nruntime: nodejs\n")
	for _, name := range []string{"node/Pulumi.dev.yaml", "values.yaml", "lost/Pulumi.dev.yaml", "node/.blueprint.yaml", "node_modules/x/Pulumi.yaml"} {
		e.set(name, "a: [")
	}
	e.open("node/Pulumi.yaml")
	require.NoError(t, e.DidOpen(t.Context(), &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: "git:" + e.uri("Pulumi.yaml")[len("file:"):], Text: "a: ["},
	}))
	e.settle()
	assert.Empty(t, e.published)
}

func TestWorkspaces(t *testing.T) {
	var archive string
	for _, name := range []string{"git/a", "git/b", "git/inner/c", "plain/d", "plain/d/e", "plain/f"} {
		archive += "-- " + name + "/Pulumi.yaml --\n" + fmt.Sprintf(mistaken, filepath.Base(name))
	}
	archive += "-- git/.git/keep --\n-- git/inner/.git --\n"
	for name, c := range map[string]struct{ folders, opened, shown string }{
		"all below a folder, once each":       {".", "", "git/a git/b git/inner/c plain/d plain/d/e plain/f"},
		"several folders":                     {"git/inner plain/d plain/d/e", "", "git/inner/c plain/d plain/d/e"},
		"only the part of a repository":       {"git/a", "", "git/a git/inner/c"},
		"and what is opened beside it":        {"git/a", "git/b", "git/a git/b git/inner/c"},
		"no folder: the file's repository":    {"", "git/a", "git/a git/b git/inner/c"},
		"no folder and no git: its blueprint": {"", "plain/d", "plain/d"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newFolder(t, archive).start(components.Catalog(), strings.Fields(c.folders)...)
			if c.opened != "" {
				e.open(c.opened + "/Pulumi.yaml")
			}
			var folders []string
			for _, line := range e.shown() {
				folder, _, _ := strings.Cut(line, "/Pulumi.yaml:4:")
				folders = append(folders, folder)
			}
			assert.ElementsMatch(t, strings.Fields(c.shown), folders)

			var left protocol.DidChangeWorkspaceFoldersParams
			for _, folder := range strings.Fields(c.folders) {
				left.Event.Removed = append(left.Event.Removed, protocol.WorkspaceFolder{URI: e.uri(folder)})
			}
			require.NoError(t, e.DidChangeWorkspaceFolders(t.Context(), &left))
			e.close(c.opened + "/Pulumi.yaml")
			e.expect()
		})
	}
}

func TestLinks(t *testing.T) {
	e := newFolder(t, strings.ReplaceAll(twoTeams, "\n-- ", "\n-- real/")+"-- real/.git/keep --\n")
	require.NoError(t, os.Symlink("real", filepath.Join(e.root, "link")))
	require.NoError(t, os.Rename(filepath.Join(e.root, "real/net/Pulumi.dev.yaml"), filepath.Join(e.root, "real/shared.yaml")))
	require.NoError(t, os.Symlink("../shared.yaml", filepath.Join(e.root, "real/net/Pulumi.dev.yaml")))
	e.start(components.Catalog(), "link").expect()

	e.replace("link/net/Pulumi.yaml", "vpcId:", "id:")
	e.expect("link/team/app/Pulumi.yaml:10:.* unknown-stack-output")
	e.close("link/net/Pulumi.yaml")
	for _, name := range []string{"link/shared.yaml", "real/net/Pulumi.dev.yaml"} {
		e.replace(name, "10.1.", "192.168.")
		e.expect(name + ":3:10 error address-pool")
		e.close(name)
		e.expect()
	}

	require.NoError(t, os.Symlink("../../.git/keep", filepath.Join(e.root, "real/team/app/Pulumi.dev.yaml")))
	e.open("link/team/app/Pulumi.yaml")
	e.expect("link/team/app/Pulumi.yaml:1:1 error .*not checked: .*Pulumi.dev.yaml is a link")
}

func TestTheDiskIsWatchedWithoutTheEditorsHelp(t *testing.T) {
	t.Parallel()
	e := newEditor(t, twoTeams)
	e.expect()
	e.write("new/Pulumi.yaml", fmt.Sprintf(mistaken, "new"))
	e.server.outcomes.await(t.Context(), func(o *outcome) bool { return len(o.findings) > 0 })
	e.expect("new/Pulumi.yaml:4:")
}

func TestNoSecretIsQuoted(t *testing.T) {
	e := newEditor(t, "")
	e.set("Pulumi.yaml", `name: app
runtime: yaml
config:
  days: {type: integer, secret: true}
resources:
  logs:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: {fn::secret: Marker_1}
`)
	e.set("Pulumi.dev.yaml", "config:\n  days: Marker_2\n  aws:secretKey: Marker_3\n")
	shown := e.shown()
	assert.GreaterOrEqual(t, len(shown), 3)
	assert.NotContains(t, strings.Join(shown, "\n"), "Marker")
}
