//go:build linux

package main

import (
	"strings"
	"sync"
	"time"
)

// brief suits rows that have no target.
var brief = effort{enough: 300 * time.Millisecond, most: time.Second}

// printSizedCommands times the commands whose work grows with the blueprint, in the sandbox.
func (b *bench) printSizedCommands() (rows int) {
	// A stage is a project with a change to plan, and ways to put it in a known state.
	type stage struct {
		*project
		empty, deployed func()
	}
	var stages []func() stage
	for _, networks := range []int{small, large, 10 * large} {
		stages = append(stages, sync.OnceValue(func() stage {
			p := b.newProject("sized", generate(0, networks))
			p.proposeChange()
			empty := p.snapshot()
			deploy := sync.OnceValue(func() func() {
				p.blueprint("up", "--sandbox", "--yes").after(empty).output()
				return p.snapshot()
			})
			return stage{p, empty, func() { deploy()() }}
		}))
	}

	results := table{columns: []string{"command", "about 50 resources", "about 500", "about 5000"}}
	for _, line := range []string{
		"validate", "validate --fix", "plan", "plan --base HEAD", "access", "preview --sandbox", "preview --sandbox --format json",
		"preview --sandbox --save-plan saved.plan", "up --sandbox --yes", "refresh --sandbox --yes",
		"output --sandbox", "stack export --sandbox", "stack history --sandbox", "audit --sandbox", "destroy --sandbox --yes --stack dev",
	} {
		cells := []string{"blueprint " + line}
		if !b.wanted.MatchString(cells[0]) {
			continue
		}
		for _, prepare := range stages {
			s, args := prepare(), strings.Fields(line)
			before := s.empty
			if args[0] != "up" && strings.Contains(line, "--sandbox") {
				before = s.deployed
			}
			if line == "validate --fix" {
				// Every bucket gets a misspelt input, and the command fails unless it fixes them all.
				before = func() {
					s.empty()
					s.replace("Pulumi.yaml", "tags: {", "Tags: {")
				}
			}
			before() // Deploying it the first time is not part of the effort.
			cells = append(cells, b.measure(brief, s.blueprint(args...).after(before))[0].String())
		}
		results.add(cells...)
	}
	return results.rows
}

// printOtherCommands times the rest, on a small stack in a file backend.
func (b *bench) printOtherCommands() (rows int) {
	prepare := sync.OnceValues(func() (*project, func()) {
		p := b.newProject("other", generate(0, 1)).withStack(b.find("standin"))
		return p, p.snapshot()
	})
	results := table{columns: []string{"command", "figures"}}
	for _, line := range []string{
		"version", "schema", "completion bash", "explain Vpc", "explain --format json", "new shop",
		"config set days 7", "config set --secret password example", "config get days", "config list",
		"stack init prod", "stack ls", "stack unlock --stack dev",
	} {
		if name := "blueprint " + line; b.wanted.MatchString(name) {
			p, restore := prepare()
			results.add(name, b.measure(brief, p.blueprint(strings.Fields(line)...).after(restore))[0].String())
		}
	}
	return results.rows
}
