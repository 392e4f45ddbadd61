package kit

import (
	"reflect"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// argsChecker runs an entry's checks on Go args: at once on what is known, and again as each
// output resolves. Whatever uses an output fails if the value that it brings is wrong.
type argsChecker struct {
	entry *Entry
	read  func() property.Value
	// hosted says that each output resolves by itself, so that it is safe to wait for. One in a Go program may not.
	hosted bool
	// maybeSecret is set by watch if an output is secret, or may turn out to be.
	maybeSecret bool

	mu     sync.Mutex
	target Target
}

// watch replaces *args with a copy whose outputs are checked when they resolve.
func (c *argsChecker) watch(args reflect.Value) {
	// Nothing can be checked until the whole tree is read.
	c.mu.Lock()
	defer c.mu.Unlock()
	c.read = c.reader(args)
}

// check records something newly known, and runs the checks again.
func (c *argsChecker) check(learn func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	learn()
	return c.entry.Failure(c.target.Name, c.entry.Check(c.target, c.read().AsMap()))
}

// reader returns a function that gives what is known of v when it is called. It sets v to a copy,
// so that the caller's maps, slices and structs are left alone.
func (c *argsChecker) reader(v reflect.Value) func() property.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		if output, ok := v.Interface().(pulumi.Output); ok {
			return c.outputReader(v, output)
		}
	}
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			break
		}
		clone := reflect.New(v.Elem().Type())
		clone.Elem().Set(v.Elem())
		read := c.reader(clone.Elem())
		if v.Kind() == reflect.Interface {
			clone = clone.Elem()
		}
		v.Set(clone)
		return read
	case reflect.Slice:
		if !v.IsNil() {
			return c.listReader(v)
		}
	case reflect.Map:
		if !v.IsNil() {
			return c.mapReader(v)
		}
	case reflect.Struct:
		return c.structReader(v)
	case reflect.String:
		return constant(property.New(v.String()))
	case reflect.Int:
		return constant(property.New(float64(v.Int())))
	case reflect.Float64:
		return constant(property.New(v.Float()))
	case reflect.Bool:
		return constant(property.New(v.Bool()))
	default:
	}
	return constant(property.Value{})
}

func constant(v property.Value) func() property.Value { return func() property.Value { return v } }

func (c *argsChecker) outputReader(v reflect.Value, output pulumi.Output) func() property.Value {
	c.maybeSecret = c.maybeSecret || !c.hosted || pulumi.IsSecret(output)
	known := unknown
	element := output.ElementType()
	signature := reflect.FuncOf([]reflect.Type{element}, []reflect.Type{element, reflect.TypeFor[error]()}, false)
	checked := Apply(output, reflect.MakeFunc(signature, func(in []reflect.Value) []reflect.Value {
		resolved := reflect.New(element).Elem()
		resolved.Set(in[0])
		value := c.reader(resolved)().WithSecret(pulumi.IsSecret(output))
		err := c.check(func() { known = value })
		return []reflect.Value{in[0], reflect.ValueOf(&err).Elem()}
	}).Interface())
	v.Set(reflect.ValueOf(checked))
	return func() property.Value { return known }
}

func (c *argsChecker) listReader(v reflect.Value) func() property.Value {
	v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
	readers := make([]func() property.Value, v.Len())
	for i := range readers {
		readers[i] = c.reader(v.Index(i))
	}
	return func() property.Value {
		items := make([]property.Value, len(readers))
		for i, read := range readers {
			items[i] = read()
		}
		return property.New(property.NewArray(items))
	}
}

func (c *argsChecker) mapReader(v reflect.Value) func() property.Value {
	clone := reflect.MakeMap(v.Type())
	readers := map[string]func() property.Value{}
	for key, original := range v.Seq2() {
		element := reflect.New(original.Type()).Elem()
		element.Set(original)
		readers[key.String()] = c.reader(element)
		clone.SetMapIndex(key, element)
	}
	v.Set(clone)
	return objectReader(readers)
}

func (c *argsChecker) structReader(v reflect.Value) func() property.Value {
	readers := map[string]func() property.Value{}
	for name, field := range taggedFields(v) {
		if !field.IsZero() { // Go cannot tell a zero value from an absent one.
			readers[name] = c.reader(field)
		}
	}
	return objectReader(readers)
}

func objectReader(readers map[string]func() property.Value) func() property.Value {
	return func() property.Value {
		fields := make(map[string]property.Value, len(readers))
		for name, read := range readers {
			fields[name] = read()
		}
		return property.New(fields)
	}
}
