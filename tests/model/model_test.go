// Package model drives the command line through seeded sequences of edits, failures, interrupts and undos,
// against a fake AWS that keeps its own resources and refuses what AWS would. It checks that nothing is lost
// unnamed, that a successful run leaves AWS equal to the blueprint, that plan foretold it, and that the
// advice converges when it is followed.
//
// MODEL_SEEDS picks other seeds, as in MODEL_SEEDS=7 or MODEL_SEEDS=100-199. With -v every seed prints its steps.
package model

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	seedsVariable = "MODEL_SEEDS"
	defaultSeeds  = "2,3,6,10,13,56,67"
	stepsPerSeed  = 6
)

// What a run can exercise, beside the edits.
const (
	failure             = "failure"
	interrupt           = "interrupt"
	planBase            = "plan --base"
	planState           = "plan --state"
	targeted            = "up --target"
	drifted             = "up --refresh after a deletion by hand"
	openedByHand        = "up --refresh after a rule was added by hand"
	destroyed           = "destroy"
	destroyedTarget     = "destroy --target"
	protectAdvice       = "advice on protect"
	aliasAdvised        = "advice to add an alias"
	nameClash           = "advice on a taken name"
	retainedOnLeaving   = "retained on leaving the blueprint"
	retainedOnReplacing = "retained on replacement"
)

func everyKindOfStep() []string {
	kinds := []string{
		planBase, planState, targeted, drifted, openedByHand, destroyed, destroyedTarget, allowDestroy, allowHarm,
		protectAdvice, aliasAdvised, nameClash, notEmpty, retainedOnLeaving, retainedOnReplacing,
		failure + " and rerun", failure + " and undo", interrupt + " and rerun", interrupt + " and undo",
	}
	for _, e := range edits {
		kinds = append(kinds, e.name)
	}
	return kinds
}

var manners = []manner{
	{}, {undo: true}, {target: true}, {target: true}, {drifted: true},
	{fault: failure}, {fault: failure, undo: true}, {fault: interrupt}, {fault: interrupt, undo: true},
}

func TestModel(t *testing.T) {
	seeds, exercised := parseSeeds(t, cmp.Or(os.Getenv(seedsVariable), defaultSeeds)), map[string]int{}
	ran := 0
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			ran++
			w := newWorld(t, seed, &generator{Rand: rand.New(rand.NewPCG(seed, 0))})
			w.play()
			maps.Copy(exercised, w.exercised)
			t.Logf("%s\n\nexercised: %s", strings.Join(w.history, "\n"), strings.Join(slices.Sorted(maps.Keys(w.exercised)), "; "))
		})
	}
	if os.Getenv(seedsVariable) == "" && ran == len(seeds) && !t.Failed() {
		missed := slices.DeleteFunc(everyKindOfStep(), func(kind string) bool { return exercised[kind] > 0 })
		assert.Empty(t, missed, "the default seeds must exercise every kind of step")
	}
}

func parseSeeds(t *testing.T, list string) (seeds []uint64) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, _ := strings.Cut(item, "-")
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(cmp.Or(to, from), 10, 32)
		require.True(t, firstErr == nil && lastErr == nil && first <= last, "%s must list seeds and ranges, such as 7,100-199", seedsVariable)
		for seed := first; seed <= last; seed++ {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

func (w *world) play() {
	w.note("\n## the first deployment")
	w.deploy(w.draw.first(), manner{})
	for _, m := range shuffled(w.draw, manners)[:stepsPerSeed] {
		w.step(m)
	}
	destroy := manner{destroy: []string{"destroy", "--yes", "--stack", "dev"}}
	if unused := w.deployed.where(func(e *entry) bool { return !w.deployed.isUsed(e.name) }); len(w.deployed.entries) > 1 && w.draw.oneIn(2) {
		name := pick(w.draw, unused...).name
		w.note("\n## destroy %s", name)
		w.deploy(w.deployed.without(name), manner{destroy: append(slices.Clip(destroy.destroy), "--target", name)})
		w.exercised[destroyedTarget]++
		w.write(w.deployed)
	}
	w.note("\n## destroy")
	destroy.fault = pick(w.draw, "", failure, interrupt)
	w.deploy(blueprint{region: w.deployed.region}, destroy)
	w.exercised[destroyed]++
}

func (w *world) step(m manner) {
	for _, o := range w.now.managed.sorted() {
		if o.kind == "BucketV2" && w.draw.oneIn(3) && !o.filled {
			w.setFilled(o, true)
		}
	}
	w.begin()
	if m.drifted && w.draw.oneIn(2) && w.addRuleByHand() {
		w.note("\n## refresh")
		w.deploy(w.deployed, manner{refresh: true, drifted: true})
		w.exercised[openedByHand]++
		return
	}
	if m.drifted = m.drifted && w.drift(); m.drifted {
		w.exercised[drifted]++
	}
	m.refresh = w.draw.oneIn(4) || m.drifted
	want, applied := w.draw.edit(w.deployed, 1+w.draw.IntN(3))
	w.note("\n## %s", strings.Join(applied, ", "))
	w.deploy(want, m)
	for _, name := range applied {
		w.exercised[name]++
	}
}
