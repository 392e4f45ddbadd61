package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	hasTypes    = regexp.MustCompile(`(?m)^resources:`)
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
	commitHash  = regexp.MustCompile(`\([0-9a-f]{7}\)`)
)

func manual(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

func runScript(t *testing.T, script *txtar.Archive) {
	testscript.Run(t, scriptOf(t, script))
}

func scriptOf(t *testing.T, script *txtar.Archive) testscript.Params {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "page.txtar"), txtar.Format(script), 0o600))
	return scriptParams(dir)
}

// TestManual runs each page that quotes the program's output, in a committed copy of blueprints/shop.
//
//   - A console block is a command and its output. UPDATE=1 rewrites the output.
//   - A diff block edits the committed Pulumi.yaml.
//   - In the README and the tutorial, each line of an sh block is run too, and a yaml block becomes Pulumi.yaml.
//
// A command that is meant to fail ends in "# exits N".
func TestManual(t *testing.T) {
	shop, err := os.ReadFile("../blueprints/shop/Pulumi.yaml")
	require.NoError(t, err)
	for path, text := range manual(t) {
		walkthrough := path == "../README.md" || path == "../docs/tutorial.md"
		if !walkthrough && !strings.Contains(text, "```console\n") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			blocks := codeBlock.FindAllStringSubmatch(text, -1)
			params := scriptOf(t, pageScript(t, string(shop), blocks, walkthrough))
			params.Cmds["quoted"] = func(ts *testscript.TestScript, _ bool, args []string) {
				i, err := strconv.Atoi(args[0])
				ts.Check(err)
				command, quoted, _ := strings.Cut(blocks[i][2], "\n")
				printed := commitHash.ReplaceAllString(ts.ReadFile("stdout")+ts.ReadFile("stderr"), "(af6a7e3)")
				if params.UpdateScripts {
					text = strings.Replace(text, blocks[i][0], "```console\n"+command+"\n"+printed+"```", 1)
					ts.Check(os.WriteFile(path, []byte(text), 0o600))
				} else if printed != quoted {
					ts.Fatalf("%s quotes other output (UPDATE=1 rewrites it):\n%s", path, quoted)
				}
			}
			testscript.Run(t, params)
		})
	}
}

func pageScript(t *testing.T, shop string, blocks [][]string, walkthrough bool) *txtar.Archive {
	script := &txtar.Archive{Comment: []byte(`cp $REPO/blueprints/shop/Pulumi.yaml $REPO/blueprints/shop/Pulumi.dev.yaml .
exec git init
exec git add Pulumi.yaml Pulumi.dev.yaml
exec git commit -m shop
`)}
	run := func(line string) { script.Comment = fmt.Appendln(script.Comment, line) }
	for i, block := range blocks {
		write := func(blueprint string) {
			name := fmt.Sprintf("block%d", i)
			script.Files = append(script.Files, txtar.File{Name: name, Data: []byte(blueprint)})
			run("cp $WORK/" + name + " Pulumi.yaml")
		}
		switch language, body := block[1], block[2]; {
		case language == "console":
			command, _, _ := strings.Cut(strings.TrimPrefix(body, "$ "), "\n")
			run(scriptLine(command))
			run(fmt.Sprint("quoted ", i))
		case language == "diff":
			write(patched(t, shop, body))
		case language == "yaml" && walkthrough:
			write(body)
		case language == "sh" && walkthrough:
			for line := range strings.Lines(body) {
				run(scriptLine(strings.TrimSpace(line)))
			}
		}
	}
	return script
}

// patched applies one hunk that has no header.
func patched(t *testing.T, text, hunk string) string {
	var before, after string
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	require.Equal(t, 1, strings.Count(text, before), "the diff must match one place:\n%s", hunk)
	return strings.Replace(text, before, after, 1)
}

func scriptLine(shell string) string {
	shell = strings.NewReplacer("go run ./cmd/blueprint", "blueprint", " blueprints/shop", "", `"`, "'").Replace(shell)
	switch command, status, fails := strings.Cut(shell, "# exits "); {
	case fails:
		return "exits " + status + " " + command
	case strings.HasPrefix(shell, "go "): // It would install the program, or run this test again.
		return ""
	case strings.HasPrefix(shell, "cd "):
		return shell
	}
	return "exec " + shell
}

// These outputs need more setup than TestManual has, so the pages quote lines that a script checks.
func TestExcerptsAreCheckedByAScript(t *testing.T) {
	for page, script := range map[string]string{"audit": "audit/foreign", "environments": "environments/lifecycle"} {
		checked, err := os.ReadFile("scripts/" + script + ".txtar")
		require.NoError(t, err)
		_, rest, found := strings.Cut(manual(t)["../docs/"+page+".md"], "```text\n")
		require.True(t, found, page)
		excerpt, _, _ := strings.Cut(rest, "```")
		for line := range strings.SplitSeq(excerpt, "\n") {
			assert.Contains(t, string(checked), strings.TrimPrefix(line, "..."), page)
		}
	}
}

func TestTheReadmeShowsTheExample(t *testing.T) {
	example, err := os.ReadFile("../blueprints/shop/Pulumi.yaml")
	require.NoError(t, err)
	_, withoutSchemaLine, _ := strings.Cut(string(example), "\n")
	assert.Contains(t, manual(t)["../README.md"], "```yaml\n"+withoutSchemaLine+"```")
}

func TestEveryBlueprintInTheManualIsValid(t *testing.T) {
	script := &txtar.Archive{}
	pages := manual(t)
	delete(pages, "../docs/tutorial.md") // It has a mistake on purpose, and TestManual follows it.
	for page, text := range pages {
		for i, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			if blueprint := block[2]; block[1] == "yaml" && hasTypes.MatchString(blueprint) {
				if !strings.Contains(blueprint, "runtime:") {
					blueprint = "name: example\nruntime: yaml\n" + blueprint
				}
				dir := fmt.Sprintf("%s-%d", filepath.Base(page), i)
				script.Files = append(script.Files, txtar.File{Name: dir + "/Pulumi.yaml", Data: []byte(blueprint)})
				script.Comment = fmt.Appendf(script.Comment, "exec blueprint validate --strict %s\n", dir)
			}
		}
	}
	require.Greater(t, len(script.Files), 6)
	runScript(t, script)
}

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	pages := manual(t)
	changelog, err := os.ReadFile("../CHANGELOG.md")
	require.NoError(t, err)
	pages["../CHANGELOG.md"] = string(changelog)
	for page, text := range pages {
		for _, target := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			path := page
			if target[1] != "" {
				path = filepath.Join(filepath.Dir(page), target[1])
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor := target[2]; anchor != "" && !slices.Contains(anchors(pages[filepath.ToSlash(path)]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, path, anchor)
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
