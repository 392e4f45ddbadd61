//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"time"
)

// target is a row with a peer, and what our command must achieve beside it.
type target struct {
	name, peer string
	goal       goal
	// contest sets up our command and the peer's, and hands them to measure.
	contest func(b *bench, measure func(ours, peer command))
}

type goal struct {
	text string
	met  func(ours, peer sample) bool
}

func faster(times float64) goal {
	text := fmt.Sprintf("%gx faster", times)
	if times == 1 {
		text = "no slower"
	}
	return goal{text, func(ours, peer sample) bool { return speedUp(ours, peer) >= times }}
}

func speedUp(ours, peer sample) float64 { return peer.wall.Seconds() / ours.wall.Seconds() }

func ratio(ours, peer sample) string {
	if ours.wall > peer.wall {
		return fmt.Sprintf("%.1fx the time", speedUp(peer, ours))
	}
	return fmt.Sprintf("%.1fx faster", speedUp(ours, peer))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func targets() []target {
	const checker, tenth, preview, up = "check-jsonschema", "a tenth of the size", "pulumi preview", "pulumi up"
	linear := goal{"at most 12x the time", faster(1.0 / 12).met}
	bulk := goal{"6x faster, under 250 MB, cores over half busy", func(ours, peer sample) bool {
		return faster(6).met(ours, peer) && ours.megabytes < 250 && ours.cpu > ours.wall*time.Duration(runtime.NumCPU())/2
	}}
	return []target{
		{"validate, 1 blueprint", checker, faster(4), validateBeside(1)},
		{"validate, 1000 blueprints", checker, bulk, validateBeside(1000)},
		{"validate, 10000 blueprints", tenth, linear, validateManyBlueprints},
		{"validate, 5000 resources", tenth, linear, validateManyResources},
		{"preview, about 50, empty stack", preview, faster(2), previewBeside(small, false)},
		{"preview, about 50, deployed", preview, faster(2), previewBeside(small, true)},
		{"preview, about 500, empty stack", preview, faster(2), previewBeside(large, false)},
		{"preview, about 500, deployed", preview, faster(2), previewBeside(large, true)},
		{"up, about 500", up, faster(1), upBeside()},
		{"up --sandbox, about 500", up, faster(4), upBeside("--sandbox")},
		{"up, 3 chained buckets", "one bucket, real provider and moto", goal{"at most 1.3x the time", faster(1 / 1.3).met}, chainBeside},
		{"plan --base, a Vpc and 3 buckets", preview + ", real provider and moto", faster(10), planBeside},
		{"plan --base, the same", "cdk diff --template", faster(35), planBesideCDK},
		{"plan --base, blueprints/shop", "cdk diff --template", faster(35), planShopBesideCDK},
		{"audit, 50000 resources", "jq, one rule", faster(1), auditBeside},
	}
}

func (b *bench) printTargets() (rows int) {
	results := table{columns: []string{"work", "blueprint", "peer", "peer's figures", "runs", "ratio", "target", "result"}}
	for _, t := range append(targets(), environmentTargets()...) {
		if !b.wanted.MatchString(t.name) {
			continue
		}
		t.contest(b, func(ourCommand, peerCommand command) {
			samples := b.measure(effort{enough: 3 * time.Second, most: 12 * time.Second}, ourCommand, peerCommand)
			ours, peer := samples[0], samples[1]
			results.add(t.name, ours.String(), t.peer, peer.String(), strconv.Itoa(ours.runs), ratio(ours, peer), t.goal.text, verdict(t.goal.met(ours, peer)))
		})
	}
	return results.rows
}

func validateBeside(blueprints int) func(*bench, func(ours, peer command)) {
	return func(b *bench, measure func(ours, peer command)) {
		p, files := b.repository(blueprints)
		p.write("schema.json", p.blueprint("schema").output())
		measure(p.validate(blueprints), p.command("check-jsonschema", append([]string{"--schemafile", "schema.json"}, files...)...).saying("ok"))
	}
}

func (p *project) validate(blueprints int) command {
	return p.blueprint("validate").saying("Checked %d blueprint", blueprints)
}

func validateManyBlueprints(b *bench, measure func(ours, peer command)) {
	large, _ := b.repository(10_000)
	small, _ := b.repository(1000)
	measure(large.validate(10_000), small.validate(1000))
}

func validateManyResources(b *bench, measure func(ours, peer command)) {
	declaring := func(resources int) command {
		return b.newProject("validate", generate(0, resources/(1+bucketsPerNetwork))).validate(1)
	}
	measure(declaring(5000), declaring(500))
}

func previewBeside(networks int, deployed bool) func(*bench, func(ours, peer command)) {
	return func(b *bench, measure func(ours, peer command)) {
		p := b.newProject("preview", generate(0, networks)).withStack(b.find("standin"))
		if !deployed {
			measure(p.blueprint("preview").saying("to create"), p.pulumi("preview").saying("to create"))
			return
		}
		p.blueprint("up", "--yes").output()
		measure(p.blueprint("preview", "--expect-no-changes"), p.pulumi("preview", "--expect-no-changes"))
	}
}

func upBeside(flags ...string) func(*bench, func(ours, peer command)) {
	return func(b *bench, measure func(ours, peer command)) {
		p := b.newProject("up", generate(0, large)).withStack(b.find("standin"))
		empty := p.snapshot()
		measure(p.blueprint(append([]string{"up", "--yes"}, flags...)...).saying("created").after(empty),
			p.pulumi("up", "--yes").saying("created").after(empty))
	}
}

func planBeside(b *bench, measure func(ours, peer command)) {
	p := b.newProject("plan", generate(0, 1)).withStack(filepath.Join(b.tools, "aws", "pulumi-resource-aws"))
	defer p.startMoto()()
	p.proposeChange()
	measure(p.planChange(), p.pulumi("preview").saying("to create"))
}

func (p *project) planChange() command {
	return p.blueprint("plan", "--base", "HEAD").saying("to update")
}

func auditBeside(b *bench, measure func(ours, peer command)) {
	const rawBuckets = `[.deployment.resources[] | select(.type == "aws:s3/bucketV2:BucketV2" and (.parent | contains("SecureBucket") | not)) | .urn]`
	p := b.newProject("audit", generate(0, large))
	p.writeExport(50_000)
	measure(p.blueprint("audit", "--state", "export.json").saying("no findings"), p.command("jq", rawBuckets, "export.json").saying("[]"))
}
