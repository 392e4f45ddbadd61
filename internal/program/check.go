package program

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/internal/schema"
)

// checksKey is an extra input and stack output that waits for the checks. It is null, which the SDK does not send.
const checksKey = "(checks)"

// checker holds back each resource until the values that it reads are checked. Nothing at all is
// registered before config and the other stacks' outputs have passed, whichever resource reads them.
type checker struct {
	*scope
	bridge  *bridge
	options Options

	// checks holds, by the name of a resource or config value, the check of all reads of it.
	checks map[string]func() error
	// before holds, by resource, the names that it interpolates.
	before  map[string][]string
	handles map[string]func() pulumi.Input

	mutex  sync.Mutex
	faults []string
}

func newChecker(s *scope, b *bridge, options Options) *checker {
	c := &checker{
		scope: s, bridge: b, options: options,
		checks: map[string]func() error{}, before: map[string][]string{}, handles: map[string]func() pulumi.Input{},
	}
	byRoot := map[string][]read{}
	add := func(reader string, declaration any) {
		for _, r := range s.reads(slots(declaration)...) {
			if r.use == interpolated || s.isStackReference(r.root) {
				byRoot[r.root], c.before[reader] = append(byRoot[r.root], r), append(c.before[reader], r.root)
			}
		}
	}
	add("", s.template.Outputs)
	for _, entry := range s.template.Resources.Entries {
		add(entry.Key.Value, entry.Value)
	}
	for root, reads := range byRoot {
		c.checks[root] = sync.OnceValue(func() error { return c.check(root, reads) })
	}
	for _, entry := range s.template.Resources.Entries {
		if name := entry.Key.Value; byRoot[name] != nil || c.before[name] != nil {
			c.handles[name] = b.watch(reference(entry.Key, accessOf(name)))
		}
	}
	// A resource can wait only for the references before it, which cannot depend on it.
	rank := func(entry ast.ResourcesMapEntry) int {
		if !s.isStackReference(entry.Key.Value) {
			return 2
		}
		return min(len(slots(&entry.Value.Options)), 1)
	}
	slices.SortStableFunc(s.template.Resources.Entries, func(a, b ast.ResourcesMapEntry) int { return cmp.Compare(rank(a), rank(b)) })
	return c
}

// install makes each resource, and the stack's outputs, wait for their checks.
func (c *checker) install(session *pulumi.Context) error {
	if len(c.checks) == 0 {
		return nil
	}
	var all, static []string
	for root := range c.checks {
		if all = append(all, root); c.resources[root] == nil {
			static = append(static, root)
		}
	}
	session.Export(checksKey, c.bridge.promise(func() (any, error) { return nil, c.run(all) }))

	names := sync.OnceValue(func() map[any]string {
		names := map[any]string{}
		for name, handle := range c.handles {
			names[handle()] = name
		}
		return names
	})
	var references []pulumi.Resource
	return session.RegisterStackTransformation(func(args *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		if args.Type == schema.StackReference {
			references = append(references, args.Resource)
			return nil
		}
		earlier := references
		passed := c.bridge.promise(func() (any, error) {
			roots := slices.Concat(static, c.before[cmp.Or(names()[args.Resource], checksKey)])
			for _, reference := range earlier {
				roots = append(roots, names()[reference])
			}
			return nil, c.run(roots)
		})
		reflect.ValueOf(args.Props).SetMapIndex(reflect.ValueOf(checksKey), reflect.ValueOf(passed)) // its type is private
		return nil
	})
}

func (c *checker) run(roots []string) (err error) {
	for _, root := range roots {
		if check := c.checks[root]; check != nil {
			err = cmp.Or(check(), err)
		}
	}
	return err
}

func (c *checker) check(root string, reads []read) error {
	value := resource.FromResourcePropertyValue(c.configValue(root))
	if handle := c.handles[root]; handle != nil {
		var err error
		if value, _, err = c.bridge.await(handle()); err != nil {
			return err
		}
	}
	var faults []string
	for _, r := range reads {
		if fault := c.judge(r, value); fault != "" {
			faults = append(faults, fmt.Sprintf("Pulumi.yaml:%d: %s", r.at.Syntax().Syntax().Range().Start.Line, fault))
		}
	}
	if faults == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.faults = append(c.faults, faults...)
	return errors.New("a value was refused")
}

// refusal lists the faults of a run that has ended, or is nil.
func (c *checker) refusal() error {
	// The interpreter may have failed on another stack's output first, without naming it.
	for name, handle := range c.handles {
		if c.isStackReference(name) && handle() != nil {
			_ = c.run([]string{name}) // it records the faults
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.faults == nil {
		return nil
	}
	slices.Sort(c.faults)
	return Refusal(slices.Compact(c.faults))
}
