package kit

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Apply is output.ApplyT(applier), except that a panic in the applier fails what uses the result. ApplyT runs it
// on a goroutine that nothing else can recover, in the process that also holds the engine and the stack's lock.
func Apply(output pulumi.Output, applier any) pulumi.Output {
	function := reflect.ValueOf(applier)
	result := function.Type().Out(0)
	signature := reflect.FuncOf(slices.Collect(function.Type().Ins()), []reflect.Type{result, reflect.TypeFor[error]()}, false)
	return output.ApplyT(reflect.MakeFunc(signature, func(in []reflect.Value) (out []reflect.Value) {
		var err error
		out = []reflect.Value{reflect.Zero(result), reflect.ValueOf(&err).Elem()}
		defer recoverAsError(&err)
		copy(out, function.Call(in))
		return out
	}).Interface())
}

// childError ends a build from within Child or Nested.
type childError struct{ error }

func recoverAsError(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case childError:
		*err = recovered.error
	default:
		*err = fmt.Errorf("a component panicked, which is a bug in its catalog: %v\n%s", recovered, debug.Stack())
	}
}
