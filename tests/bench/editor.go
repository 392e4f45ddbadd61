//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/secopslog/blueprint/tests/lspclient"
)

// editor has one blueprint open in a language server.
type editor struct {
	*lspclient.Client
	server     command
	process    *exec.Cmd
	path, text string
	edits      int
	started    time.Time
	// startUp is how long the server took to find a mistake in the blueprint.
	startUp time.Duration
}

// edit starts a server and opens a blueprint that has the input enableNat.
func edit(server command, file string) *editor {
	path := filepath.Join(server.project.dir, file)
	e := &editor{server: server, process: server.process(), path: path, text: string(must(os.ReadFile(path)))}
	e.started = time.Now()
	e.Client = lspclient.Start(e.process, check)
	e.Open(e.path, misspell(e.text))
	e.Await(e.path, mentioning(misspelling))
	e.startUp = time.Since(e.started)
	e.fixMistake()
	return e
}

// lastFile has a mistake and is never opened, so its finding shows that a server has read the whole repository.
const lastFile = "zone/Pulumi.yaml"

// editRepository is edit, and waits until `blueprint lsp` has checked every blueprint.
func editRepository(server command, file string) *editor {
	e := edit(server, file)
	e.Await(filepath.Join(server.project.dir, lastFile), mentioning(misspelling))
	e.startUp = time.Since(e.started)
	return e
}

// misspelling is a mistake that a JSON Schema finds too.
const misspelling = "enableNatt"

func misspell(text string) string { return strings.Replace(text, "enableNat", misspelling, 1) }

func mentioning(text string) func([]lspclient.Diagnostic) bool {
	return func(all []lspclient.Diagnostic) bool {
		return slices.ContainsFunc(all, func(d lspclient.Diagnostic) bool { return strings.Contains(d.Message, text) })
	}
}

func without(text string) func([]lspclient.Diagnostic) bool {
	return func(all []lspclient.Diagnostic) bool { return !mentioning(text)(all) }
}

// unique adds a comment to a text, so that a server cannot answer from a cache of texts that it has seen.
func (e *editor) unique(text string) string {
	e.edits++
	return fmt.Sprintf("%s# %d\n", text, e.edits)
}

func (e *editor) keystroke(text string, wanted func([]lspclient.Diagnostic) bool) time.Duration {
	started := time.Now()
	e.Change(e.path, e.unique(text))
	e.Await(e.path, wanted)
	return time.Since(started)
}

func (e *editor) makeMistake() time.Duration {
	return e.keystroke(misspell(e.text), mentioning(misspelling))
}

func (e *editor) fixMistake() time.Duration { return e.keystroke(e.text, without(misspelling)) }

// ask edits the file, and times a request about the position after a piece of it. The answer must contain says.
func (e *editor) ask(method, after string, extra lspclient.Object, says string) time.Duration {
	e.makeMistake()
	e.fixMistake()
	params := lspclient.At(e.path, e.text[:strings.Index(e.text, after)+len(after)])
	maps.Copy(params, extra)
	var answer json.RawMessage
	started := time.Now()
	e.Call("textDocument/"+method, params, &answer)
	taken := time.Since(started)
	if !strings.Contains(string(answer), says) {
		check(fmt.Errorf("%s after %q in %s did not say %q: %.2000s", method, after, e.path, says, answer))
	}
	return taken
}

// save gives a bucket a name that it has not had before, and times the save until the loss is marked.
func (e *editor) save() time.Duration {
	e.edits++
	text := strings.Replace(e.text, "bucketName: ", fmt.Sprintf("bucketName: new%d-", e.edits), 1)
	e.Change(e.path, text)
	e.Await(e.path, without("replace"))
	check(os.WriteFile(e.path, []byte(text), 0o600))
	started := time.Now()
	e.Save(e.path)
	e.Await(e.path, mentioning("replace"))
	return time.Since(started)
}

// megabytes is the server's resident memory.
func (e *editor) megabytes() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", e.process.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))) * 1024 / 1e6
}
