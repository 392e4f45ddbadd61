package model

import (
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// This file is the user, who runs commands and does what they advise.

// manner is how a change is deployed.
type manner struct {
	// destroy is the command that removes what the blueprint lacks, in place of up.
	destroy []string
	target  bool
	refresh bool
	// drifted says that the account was changed by hand, which no plan can know.
	drifted bool
	// unprotecting says that this follows the advice on protect, which must not come again.
	unprotecting bool
	// fault is "", failure or interrupt. After it, or after AWS refuses, the user runs again or undoes the edit.
	fault string
	undo  bool
}

func (m manner) command() []string {
	switch {
	case m.destroy != nil:
		return m.destroy
	case m.refresh:
		return []string{"up", "--yes", "--refresh"}
	}
	return []string{"up", "--yes"}
}

// deployment is one attempt to reach a blueprint.
type deployment struct {
	*world
	manner
	want  blueprint
	flags consent
	plan  *forecast // nil once it no longer applies
	// victim is the call at which the fault strikes.
	victim             call
	rerunning, undoing bool
	// originals is the data that an undo must keep.
	originals []object
}

// deploy takes the stack to a blueprint, whatever it must follow on the way, or back to where it was.
func (w *world) deploy(want blueprint, m manner) {
	d := &deployment{world: w, manner: m, want: want}
	for _, e := range want.entries {
		if e.alias != "" && w.identity(e.alias) != w.identity(e.name) {
			w.formerNames[e.name] = e.alias
		}
	}
	w.tried, w.advised = append(w.tried, want), nil
	// To follow the advice on protect, the user goes back to the deployed blueprint, so nothing may be half done.
	if want.protects() || w.deployed.protects() {
		d.target, d.undo = false, false
	}
	if d.destroy == nil {
		d.foretell()
	}
	if d.target {
		d.deployTarget()
	}
	d.chooseVictim()
	for range 12 {
		if d.attempt() {
			return
		}
	}
	w.failf("following the advice does not converge")
}

func (d *deployment) foretell() {
	args, kind := []string{"plan", "--state", "-"}, planState
	if d.draw.oneIn(3) && len(d.deployed.entries) > 0 && len(differences(d.start.objects, d.now.objects)) == 0 {
		args, kind = []string{"plan", "--base", "HEAD"}, planBase
		shown, history := d.written, d.history
		d.write(d.deployed)
		d.written, d.history = shown, history
		d.git("add", "Pulumi.yaml", "Pulumi.dev.yaml")
		d.git("commit", "--quiet", "--allow-empty", "--message", "Deployed")
	}
	if d.write(d.want); d.drifted || d.now.export == "" {
		return
	}
	stdout := new(transcript)
	d.output, d.plan = new(transcript), new(forecast)
	d.plan.status = blueprintCommand(d.now.export, stdout, d.output, append(args, "--format", "json")...)
	d.note("$ blueprint %s  # exit %d", strings.Join(args, " "), d.plan.status)
	if err := json.Unmarshal([]byte(stdout.String()), d.plan); d.plan.status > 1 || err != nil && d.plan.status == 0 {
		d.failf("the plan could not run")
	}
	d.exercised[kind]++
}

// deployTarget deploys one resource first. That may be refused or fail, since it may need the others.
func (d *deployment) deployTarget() {
	var names []string
	for _, e := range slices.Concat(d.want.entries, d.deployed.entries) {
		if was, is := d.entryOf(d.deployed, e.name), d.entryOf(d.want, e.name); is == nil || is == e {
			names = append(names, e.name)
			if was == nil || is == nil || !slices.Equal(was.properties(), is.properties()) {
				names = append(names, e.name, e.name, e.name)
			}
		}
	}
	name, before := pick(d.draw, names...), d.now.objects
	command := append(d.command(), "--target", name)
	result := d.run(nil, command...)
	if advice := d.advice(); advice != nil {
		result = d.run(advice, command...)
		if d.advice() != nil {
			d.failf("the consent that was advised is not enough")
		}
	}
	for _, c := range differences(before, d.now.objects) {
		if d.ownerOf(c.name) != d.ownerOf(name) {
			d.failf("--target %s did this to another resource: %v", name, c)
		}
	}
	if e := d.want.named(name); e != nil && result.status == 0 && e.uses == "" && d.want.region == d.deployed.region {
		d.checkEntry(d.want, e)
	}
	if result.status == 0 && result.changed {
		d.exercised[targeted]++
	}
	d.plan = nil
}

// chooseVictim goes by name, since the order of calls differs from run to run.
func (d *deployment) chooseVictim() {
	var calls []call
	if d.plan != nil {
		calls = d.plan.calls()
	}
	for _, r := range d.now.state.Resources {
		if d.destroy != nil && strings.HasPrefix(string(r.Type), "aws:") && d.entryOf(d.want, r.URN.Name()) == nil {
			calls = append(calls, call{"delete", r.URN.Name()})
		}
	}
	calls = slices.DeleteFunc(calls, func(c call) bool { // These never reach the provider.
		o, _ := d.now.managed.first(func(o object) bool { return d.identity(o.name) == d.identity(c.name) })
		return !strings.Contains(c.name, "-") || c.verb == "delete" && o.isBucketSetting()
	})
	slices.SortFunc(calls, func(a, b call) int { return strings.Compare(a.name+" "+a.verb, b.name+" "+b.verb) })
	if position := d.draw.IntN(1 << 30); d.fault != "" && len(calls) > 0 {
		d.victim = calls[position%len(calls)]
	}
}

// runWithFault runs the command, and reports whether the fault struck.
func (d *deployment) runWithFault() (outcome, bool) {
	var struck atomic.Bool
	victim, caught := d.victim, make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt) // A command that does not catch it must not end the test.
	defer signal.Stop(caught)
	trap := func(c call) error {
		switch {
		case c.verb != victim.verb || d.identity(c.name) != d.identity(victim.name):
			return nil
		case d.fault == failure:
			struck.Store(true)
			return errors.New("api error AccessDenied")
		case struck.Swap(true):
			return nil
		}
		return d.interrupt()
	}
	if victim.name != "" {
		d.provider.trap.Store(&trap)
		defer d.provider.trap.Store(nil)
	}
	result := d.run(d.flags, d.command()...)
	if struck.Load() {
		d.note("# %s at: %s %s", d.fault, victim.verb, victim.name)
		d.victim = call{}
	}
	return result, struck.Load()
}

// interrupt presses Ctrl-C, and holds the call under way until the command has noticed.
func (d *deployment) interrupt() error {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Signal(os.Interrupt)
	}
	for deadline := time.Now().Add(time.Minute); err == nil && !d.says("Stopping"); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Error("the command does not say that it is stopping")
			break
		}
	}
	return err
}

var (
	consentAdvice = regexp.MustCompile(`To go ahead anyway, add: (.*)`)
	aliasAdvice   = regexp.MustCompile(`If (\S+) was renamed, keep it by adding this to (\S+):`)
)

func (d *deployment) advice() (advice consent) {
	if found := consentAdvice.FindStringSubmatch(d.output.String()); found != nil {
		for words := range slices.Chunk(strings.Fields(found[1]), 2) {
			advice = append(advice, permission{words[0], strings.Trim(words[len(words)-1], "'")})
		}
	}
	return advice
}

// attempt runs the command once and reacts to it. It reports whether the deployment is over.
func (d *deployment) attempt() (over bool) {
	first := d.flags == nil && !d.rerunning && !d.undoing
	clash := d.clash()
	result, struck := d.runWithFault()
	advice := d.advice()
	if first && d.plan != nil {
		d.checkVerdict(d.plan, result.status == 1, advice)
	}
	if first && d.destroy == nil && !d.target && d.optionsChange() && d.says("No changes") {
		d.failf("a change of protect or retainOnDelete is not shown")
	}
	if clash != nil && result.changed {
		d.failf("the name %s is still taken, but the run started", clash.bucketName)
	}
	switch {
	case result.status == 0 && (!struck || d.fault == interrupt) && result.refusals == nil:
		d.finish()
		return true
	case result.status == 0:
		d.failf("a call failed, but the command succeeded")
	case struck || result.refusals != nil:
		d.recover(result, struck)
	case d.says("(set|with) protect: false") && !result.changed && d.deployed.protects() && !d.unprotecting:
		d.exercised[protectAdvice]++
		d.tried = nil
		d.deploy(d.deployed.unprotected(), manner{refresh: d.refresh, drifted: d.drifted, unprotecting: true})
		d.deploy(d.want.unprotected(), d.manner)
		return true
	case d.followAlias():
		return true
	case d.undoing && result.status == 2 && d.dropUnmatched(): // The flag was for the edit that is undone.
	case advice != nil && d.rerunning:
		d.failf("running the same command again needs new consent")
	case advice != nil && result.status == 1:
		for _, p := range advice {
			if slices.Contains(d.flags, p) {
				d.failf("%s %s is advised, though it was given", p.flag, p.name)
			}
			d.exercised[p.flag]++
		}
		d.flags, d.advised = append(d.flags, advice...), append(d.advised, advice...)
	case clash != nil && result.status == 1 && d.says(clash.bucketName):
		d.avoid(clash)
		return true
	case result.status == 1 && !result.changed && d.freeRetainedName():
	case d.ruleByHand && result.status == 1:
		d.removeRuleByHand()
	default:
		d.failf("the command exits %d with no cause, or with no advice that can be followed", result.status)
	}
	return false
}

// dropUnmatched reports whether the command named flags that match no resource.
func (d *deployment) dropUnmatched() bool {
	given := len(d.flags)
	d.flags = slices.DeleteFunc(d.flags, func(p permission) bool { return d.says(p.flag + ` "` + p.name + `" (matches|names) no`) })
	return len(d.flags) < given
}

func (d *deployment) optionsChange() bool {
	return slices.ContainsFunc(d.want.entries, func(is *entry) bool {
		was := d.entryOf(d.deployed, is.name)
		return was != nil && (was.protect != is.protect || was.retain != is.retain)
	})
}

// followAlias may take the advice to add an alias, if the resource was indeed renamed.
func (d *deployment) followAlias() bool {
	for _, found := range aliasAdvice.FindAllStringSubmatch(d.output.String(), -1) {
		if from, to := found[1], found[2]; d.draw.renames[to] == from && d.flags == nil && !d.target && !d.undoing && d.draw.oneIn(3) {
			d.exercised[aliasAdvised]++
			want := d.want.clone()
			want.named(to).alias, d.tried = from, nil
			d.deploy(want, d.manner)
			return true
		}
	}
	return false
}

// clash returns a bucket that must be created under a name that another bucket of the stack still has.
func (d *deployment) clash() *entry {
	for _, e := range d.want.ofKind(bucket) {
		if _, taken := d.now.managed.first(func(o object) bool {
			return o.kind == "BucketV2" && o.id == e.bucketName && (o.region != d.want.region || d.ownerOf(o.name) != d.ownerOf(e.name))
		}); taken && !d.undoing {
			return e
		}
	}
	return nil
}

// avoid follows the advice on a taken name: another name, or two deployments.
func (d *deployment) avoid(clash *entry) {
	d.exercised[nameClash]++
	want, m := d.want.clone(), d.manner
	m.target = false
	if d.target { // Part of the change may be done, so no blueprint is left to go back to.
		m.undo, m.drifted = false, true
	} else {
		d.tried = nil
	}
	if d.draw.oneIn(2) || len(want.entries) == 1 || d.target {
		want.named(clash.name).bucketName = d.draw.fresh("acme-")
	} else {
		d.deploy(want.without(clash.name), manner{refresh: m.refresh, drifted: m.drifted})
		for _, e := range want.entries {
			e.alias = ""
		}
		if d.deployed.protects() != want.protects() {
			want = want.unprotected()
		}
	}
	d.deploy(want, m)
}

// recover removes the cause of a failed run, or undoes the edit.
func (d *deployment) recover(result outcome, struck bool) {
	cause := d.fault
	for _, r := range result.refusals {
		switch {
		case r.code == notEmpty && !d.undoing:
			text := strings.ToLower(d.output.String())
			advice := text[strings.LastIndex(text, "\nerror:")+1:] // AWS's own message comes before it.
			if !struck && (!strings.Contains(advice, r.subject.id) || !strings.Contains(advice, "empty")) {
				d.failf("the advice does not say to empty %s", r.subject.id)
			}
			d.exercised[notEmpty]++
			if !d.undo {
				d.setFilled(r.subject, false)
			}
		case r.blocker.key == "" || d.now.managed.has(r.blocker):
			d.failf("AWS refused a call, for a cause of the stack's own: %v", r)
		case d.now.objects.has(r.blocker):
			d.release(r.blocker)
			d.deleteByHand(r.blocker)
		}
		if !struck {
			cause = failure
		}
	}
	d.rerunning = true
	if !d.undo || d.undoing {
		d.exercised[cause+" and rerun"]++
		return
	}
	d.exercised[cause+" and undo"]++
	d.startUndo()
}

// freeRetainedName deletes a retained bucket whose name the command found taken, and reports whether there was one.
func (d *deployment) freeRetainedName() bool {
	retained, found := d.now.objects.first(func(o object) bool {
		return o.kind == "BucketV2" && !d.now.managed.has(o) && d.says("created as "+o.id+", which already exists")
	})
	if found {
		d.deleteByHand(retained)
	}
	return found
}

// deleteByHand deletes something that was retained and is now in the way.
func (d *deployment) deleteByHand(o object) {
	before := d.now.objects
	d.byHand("delete the retained "+o.String(), func(in inventory) { in.remove(o) })
	for _, gone := range before {
		if !d.now.objects.has(gone) {
			d.losses = append(d.losses, loss{name: gone.name, destroys: holdsData(gone)})
			delete(d.start.objects, gone.key)
		}
	}
	d.plan = nil
}

// startUndo goes back to the deployed blueprint with the same flags. A rename is undone with an alias, as it was made.
// Further consent may be asked only for a real loss: that of something which the failed run had finished.
func (d *deployment) startUndo() {
	back := d.deployed.clone()
	for _, e := range back.entries {
		if renamed := d.entryOf(d.want, e.name); renamed != nil && renamed.name != e.name {
			e.alias = renamed.name
		}
	}
	for _, o := range d.start.managed.sorted() {
		if holdsData(o) && d.now.managed.has(o) {
			d.originals = append(d.originals, o)
		}
	}
	d.want, d.tried = back, append(d.tried, back)
	d.undoing, d.rerunning, d.plan, d.victim, d.advised, d.losses = true, false, nil, call{}, nil, nil
	d.note("# undo the edit")
	d.write(back)
}

func (d *deployment) finish() {
	for _, o := range d.originals {
		if !d.now.managed.has(o) {
			d.failf("undoing the edit lost %s, which the failed run had left", o)
		}
	}
	d.checkConverged(d.want)
	d.checkAdvice()
	if d.plan != nil {
		d.checkForetold(d.plan)
	}
	if d.destroy == nil && (d.rerunning || d.undoing || d.refresh || d.target) {
		d.output = new(transcript)
		if blueprintCommand("", d.output, d.output, "preview", "--expect-no-changes") != 0 {
			d.failf("the run succeeded, but a preview still finds changes")
		}
	}
	d.deployed = d.want
	d.begin()
}

func (w *world) begin() { w.change = change{start: w.now} }

// drift deletes something by hand that the stack needs.
func (w *world) drift() bool {
	candidates := slices.DeleteFunc(w.now.managed.sorted(), func(o object) bool {
		return !o.isRule() && !slices.Contains([]string{"Route", "Alias", "BucketV2", "BucketPolicy", "BucketLifecycleConfigurationV2"}, o.kind)
	})
	if len(candidates) == 0 {
		return false
	}
	o := pick(w.draw, candidates...)
	w.byHand("delete "+o.String(), func(in inventory) { in.remove(o) })
	w.begin()
	w.losses = []loss{{name: o.name, destroys: holdsData(o)}}
	return true
}

const handMade = "rule added by hand"

// addRuleByHand opens port 22 of a group to the internet.
func (w *world) addRuleByHand() bool {
	groups := w.deployed.ofKind(group)
	if len(groups) == 0 {
		return false
	}
	opened := w.rootOf(w.now, pick(w.draw, groups...))
	w.byHand("open port 22 of "+opened.String(), func(in inventory) {
		in[handMade] = object{
			key: handMade, kind: "SecurityGroupIngressRule", id: "sgr-22", region: opened.region, name: handMade,
			inputs: property.NewMap(map[string]property.Value{
				"securityGroupId": property.New(opened.id), "ipProtocol": property.New("tcp"),
				"fromPort": property.New(22.0), "toPort": property.New(22.0), "cidrIpv4": property.New("0.0.0.0/0"),
			}),
		}
	})
	w.begin()
	w.ruleByHand = true
	return true
}

func (w *world) removeRuleByHand() {
	if !w.says(`\b22\b`) {
		w.failf("the refusal does not name the rule that was added by hand")
	}
	w.byHand("close port 22", func(in inventory) { delete(in, handMade) })
	w.ruleByHand = false
}
