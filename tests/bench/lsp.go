//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/secopslog/blueprint/tests/lspclient"
)

const shopFile = "blueprints/shop/Pulumi.yaml"

// printLanguageServer times `blueprint lsp`, mostly on blueprints/shop in a repository of 1,000 blueprints.
func (b *bench) printLanguageServer() (rows int) {
	repository := sync.OnceValue(func() *project {
		p := b.editedRepository(1000)
		check(os.CopyFS(filepath.Join(p.dir, filepath.Dir(shopFile)), os.DirFS(filepath.Dir(shopFile))))
		p.write("schemas/blueprint.schema.json", p.blueprint("schema").output()) // The shop's first line names it.
		p.commitAll()
		return p
	})
	return b.printFindingTimes(repository) + b.printRequestTimes() + b.printServerMemory(repository)
}

// editedRepository lacks one of its blueprints: the one to edit.
func (b *bench) editedRepository(blueprints int) *project {
	p, _ := b.repository(blueprints - 2)
	p.write(lastFile, misspell(generate(blueprints, small)))
	return p
}

func (p *project) yamlServer(nodeFlags ...string) command {
	return p.command(p.bench.node(), append(nodeFlags, p.bench.find("yaml-language-server"), "--stdio")...)
}

// undelayedYAMLServer does not wait 200 ms after each edit. No setting turns that off, so a script overrides the field.
func (p *project) undelayedYAMLServer() command {
	script := filepath.Join(p.home, "undelayed.mjs")
	check(os.WriteFile(script, fmt.Appendf(nil, `import { SettingsState } from %q;
Object.defineProperty(SettingsState.prototype, "validationDelayMs", { get: () => 0, set() {} });
`, filepath.Join(p.bench.tools, "yaml-server/node_modules/yaml-language-server/out/src/yamlSettings.js")), 0o600))
	return p.yamlServer("--import", script)
}

// times holds the times of one step, in the order of its runs.
type times []time.Duration

// warm leaves out the first third, during which Node.js is still compiling.
func (t times) warm() times { return slices.Clone(t[len(t)/3:]) }

func (t times) median() time.Duration { return median(t.warm()) }

func (t times) String() string { return milliseconds(t.median()) }

func milliseconds(d time.Duration) string {
	if d < 20*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return seconds(d)
}

func (b *bench) rounds(usual int) int {
	if b.once {
		return 1
	}
	return usual
}

func (b *bench) printFindingTimes(repository func() *project) (rows int) {
	const ours, delayed, undelayed = 0, 1, 2
	measure := sync.OnceValue(func() (taken [3][3]times) {
		p := repository()
		servers := []command{ours: p.blueprint("lsp"), delayed: p.yamlServer(), undelayed: p.undelayedYAMLServer()}
		editors := []*editor{editRepository(servers[ours], shopFile), edit(servers[delayed], shopFile), edit(servers[undelayed], shopFile)}
		for round := range b.rounds(300) {
			for i, e := range editors {
				if i != delayed || round%10 == 0 { // Its rounds are nearly all waiting.
					taken[0][i], taken[1][i] = append(taken[0][i], e.makeMistake()), append(taken[1][i], e.fixMistake())
				}
			}
		}
		for _, e := range editors {
			e.Stop()
		}
		for range b.rounds(6) {
			for i, server := range servers {
				e := edit(server, shopFile)
				e.Stop()
				taken[2][i] = append(taken[2][i], e.startUp)
			}
		}
		return taken
	})

	results := table{columns: []string{"time to findings", "blueprint lsp", "yaml-language-server", "ratio", "without its delay", "ratio", "target", "result"}}
	for row, name := range []string{"lsp, a keystroke that makes a mistake", "lsp, a keystroke that fixes it", "lsp, starting and opening a file"} {
		if !b.wanted.MatchString(name) {
			continue
		}
		taken := measure()[row]
		at := func(server int) sample { return sample{wall: taken[server].median()} }
		target, result := "none", ""
		if row < 2 {
			target, result = "under 20 ms, 3x faster", verdict(at(ours).wall < 20*time.Millisecond && faster(3).met(at(ours), at(delayed)))
		}
		results.add(name, taken[ours].String(), taken[delayed].String(), ratio(at(ours), at(delayed)),
			taken[undelayed].String(), ratio(at(ours), at(undelayed)), target, result)
	}
	return results.rows
}

func (b *bench) printRequestTimes() (rows int) {
	const file = "app/Pulumi.yaml"
	var editors []func() *editor
	var started []*editor
	for _, size := range []struct{ networks, blueprints int }{{small, 2}, {10 * large, 1000}} {
		editors = append(editors, sync.OnceValue(func() *editor {
			p := b.editedRepository(size.blueprints)
			p.write(file, generate(2000, size.networks))
			p.write("app/Pulumi.dev.yaml", stackFile)
			p.commitAll()
			started = append(started, editRepository(p.blueprint("lsp"), file))
			return started[len(started)-1]
		}))
	}
	defer func() {
		for _, e := range started {
			e.Stop()
		}
	}()

	asking := func(method, after string, extra lspclient.Object, says string) func(*editor) time.Duration {
		return func(e *editor) time.Duration { return e.ask(method, after, extra, says) }
	}
	const network = "${" + mark + "-net"
	results := table{columns: []string{"request", "about 50 resources, beside 1 blueprint", "about 5000, beside 999"}}
	for _, row := range []struct {
		name string
		time func(*editor) time.Duration
	}{
		{"lsp, start to the findings of every file", func(e *editor) time.Duration {
			another := editRepository(e.server, file)
			another.Stop()
			return another.startUp
		}},
		{"lsp, keystroke to findings", func(e *editor) time.Duration { return max(e.makeMistake(), e.fixMistake()) }},
		{"lsp, completion", asking("completion", network+"0.", nil, "vpcId")},
		{"lsp, hover", asking("hover", "${da", nil, "dev")},
		{"lsp, definition", asking("definition", network, nil, "Pulumi.yaml")},
		{"lsp, references", asking("references", network, lspclient.Object{"context": lspclient.Object{"includeDeclaration": false}}, "Pulumi.yaml")},
		{"lsp, rename", asking("rename", network, lspclient.Object{"newName": "main"}, "aliases")},
		{"lsp, save to marked loss", (*editor).save},
	} {
		if !b.wanted.MatchString(row.name) {
			continue
		}
		cells := []string{row.name}
		for _, open := range editors {
			e := open()
			taken := times{row.time(e)}
			for begun := time.Now(); !b.once && (len(taken) < 3 || time.Since(begun) < time.Second); {
				taken = append(taken, row.time(e))
			}
			cells = append(cells, taken.String())
		}
		results.add(cells...)
	}
	return results.rows
}

func (b *bench) printServerMemory(repository func() *project) (rows int) {
	const name = "lsp, memory"
	if !b.wanted.MatchString(name) {
		return 0
	}
	e := editRepository(repository().blueprint("lsp"), shopFile)
	results, cells := table{columns: []string{"peak during edits"}}, []string{name}
	const stage = 2500
	for first := 1; first < 10_000; first += stage {
		peak := 0
		for range b.rounds(stage / 2) {
			e.makeMistake()
			e.fixMistake()
			peak = max(peak, e.megabytes())
		}
		results.columns = append(results.columns, fmt.Sprintf("%d to %d", first, first+stage-1))
		cells = append(cells, fmt.Sprintf("%d MB", peak))
	}
	e.Stop()
	cpu := e.process.ProcessState.UserTime() + e.process.ProcessState.SystemTime()
	results.columns = append(results.columns, "CPU time per edit")
	results.add(append(cells, milliseconds(cpu/time.Duration(e.edits)))...)
	return results.rows
}
