//go:build linux

package main

import (
	"embed"
	"os"
	"path/filepath"
)

//go:embed cdk
var cdkFiles embed.FS

func planBesideCDK(b *bench, measure func(ours, peer command)) {
	ours, peer := b.newProject("plan", generate(0, 1)), b.newCDK("buckets.js")
	ours.proposeChange()
	peer.replace("app.js", "days = 30", "days = 60")
	measure(ours.planChange(), peer.cdkDiff().saying("LifecycleConfiguration"))
}

// planShopBesideCDK gives the worker a grant, so that both tools have access to report.
func planShopBesideCDK(b *bench, measure func(ours, peer command)) {
	ours, peer := b.newProject("shop", ""), b.newCDK("shop.js")
	check(os.CopyFS(ours.dir, os.DirFS("blueprints/shop")))
	ours.commitAll()
	ours.replace("Pulumi.yaml", "${jobs.grants.receive}", "${jobs.grants.receive}\n        uploads: ${uploads.grants.read}")
	peer.replace("app.js", "jobs.grantConsumeMessages", "uploads.grantRead(work.taskRole);\njobs.grantConsumeMessages")
	measure(ours.planChange().saying("Access"), peer.cdkDiff().saying("IAM Statement Changes"))
}

// newCDK makes a CDK app, and saves its template as the base to compare with.
func (b *bench) newCDK(app string) *project {
	p := b.newProject("cdk", "")
	p.write("app.js", string(must(cdkFiles.ReadFile("cdk/"+app))))
	check(os.Symlink(filepath.Join(b.tools, "cdk", "node_modules"), filepath.Join(p.dir, "node_modules")))
	p.write("base.json", p.cdk("synth", "--json").output())
	return p
}

func (p *project) cdkDiff() command { return p.cdk("diff", "--template", "base.json", "--ci") }

func (p *project) cdk(args ...string) command {
	node := p.bench.node()
	return command{project: p, program: node,
		args: append([]string{"node_modules/aws-cdk/bin/cdk", "--app", node + " app.js", "--no-notices", "--no-lookups"}, args...)}
}
