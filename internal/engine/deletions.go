package engine

import (
	"sync"

	"github.com/secopslog/blueprint/internal/resource"
)

// deletions reports deletions when they have happened. Pulumi finishes the step of a retained
// resource without deleting it, and that of a deletedWith resource before it tries the one that
// is to take it along.
type deletions struct {
	report func(Step)
	// leaders gives, for each deletedWith resource, the one that it goes with.
	leaders map[instance]instance

	mutex     sync.Mutex
	attempted map[[2]string]bool // by URN and id: the provider was asked
	outcomes  map[instance]Op
	waiting   map[instance][]Step // by leader
}

func newDeletions(before []*Resource, report func(Step)) *deletions {
	d := &deletions{
		report: report, leaders: map[instance]instance{},
		attempted: map[[2]string]bool{}, outcomes: map[instance]Op{}, waiting: map[instance][]Step{},
	}
	copies := map[string][]*Resource{}
	for _, r := range before {
		copies[r.URN] = append(copies[r.URN], r)
	}
	for _, r := range before {
		for i, leader := range copies[r.DeletedWith] {
			if i == 0 || r.RefersTo(leader) || leader.OldCopy == r.OldCopy && !r.RefersTo(copies[r.DeletedWith][0]) {
				d.leaders[r.Instance()] = leader.Instance()
			}
		}
	}
	return d
}

func (d *deletions) attempt(urn, id string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.attempted[[2]string{urn, id}] = true
}

func (d *deletions) wasAttempted(step Step) bool {
	return d.attempted[[2]string{step.Old.URN, step.Old.ID}]
}

func (d *deletions) step(step Step) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if step.Action != Delete {
		d.emit(step)
		return
	}
	leader, follows := d.leaders[step.Old.Instance()]
	plain := !follows && !step.Old.RetainOnDelete
	switch {
	case step.Status == Started && plain, step.Status == Failed:
		d.emit(step)
	case step.Status == Started:
	case follows && !d.wasAttempted(step) && d.outcomes[leader] == "":
		d.waiting[leader] = append(d.waiting[leader], step)
	default:
		d.finish(step, d.outcomes[leader])
	}
}

func (d *deletions) finish(step Step, leaderOutcome Op) {
	own := step.Old.Instance()
	if !d.wasAttempted(step) && (leaderOutcome == resource.Retain || leaderOutcome == "" && step.Old.RetainOnDelete) {
		step.Action = resource.Retain
	}
	d.outcomes[own] = step.Action
	d.emit(step)
	followers := d.waiting[own]
	delete(d.waiting, own)
	for _, follower := range followers {
		d.finish(follower, step.Action)
	}
}

func (d *deletions) emit(step Step) {
	if d.report != nil && step.IsCloudResource() {
		d.report(step)
	}
}

// stranded gives the resources that Pulumi dropped from the state although they still exist, each
// with the one that was to take it along.
func (d *deletions) stranded() map[instance]instance {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	stranded := map[instance]instance{}
	for leader, followers := range d.waiting {
		for _, follower := range followers {
			stranded[follower.Old.Instance()] = leader
		}
	}
	return stranded
}
