package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/schema"
)

// StackReference is what a blueprint reads of another stack.
type StackReference struct {
	*Resource
	// Project and Stack name the other stack. Each is "" if only a deployment can tell.
	Project, Stack string
	// Outputs holds the outputs that are read by name.
	Outputs map[string]*Form
	// AllOutputs says that the outputs are also used as a whole, so that any of them may be read.
	AllOutputs bool
}

// Form is what a blueprint's expressions need a value from another stack to be. The zero Form is anything.
type Form struct {
	// Fields holds the keys that are read of a mapping.
	Fields map[string]*Form
	// Item is the form of a list's items, and Length the fewest that it must have.
	Item   *Form
	Length int
	// AnyIndex says that an item is picked by an index that is unknown.
	AnyIndex bool
	// Delimiter says that the value is a string, which is split into the list that Item and Length describe.
	Delimiter string

	// whole says that a reference ends here.
	whole bool
}

// Read is one reference to an output of another stack.
type Read struct {
	Reference *Resource
	Output    string
	At        Origin
	// Resource and Input hold the reference, if any does.
	Resource, Input string
}

// StackReferences lists what each StackReference reads.
func (e *Evaluation) StackReferences() (references []StackReference) {
	for _, r := range e.Resources {
		if r.Type != nil && r.Type.Class == schema.Reference {
			project, stack := e.ReferencedStack(r)
			references = append(references, StackReference{r, project, stack, r.outputsRead.Fields, r.outputsRead.whole})
		}
	}
	return references
}

// MayRead reports whether the reference may lead to a stack.
func (r StackReference) MayRead(project, stack string) bool {
	return (r.Project == "" || r.Project == project) && (r.Stack == "" || r.Stack == stack)
}

// StackName returns the name that a StackReference is given: STACK, ORGANIZATION/STACK or ORGANIZATION/PROJECT/STACK.
func (e *Evaluation) StackName(r *Resource) *Value {
	if name := r.Inputs.Field("name"); name != nil {
		return name
	}
	return NewValue(r.Key.Value, e.At(r.Key))
}

// ReferencedStack returns the project and the stack that a StackReference names. Each is "" if it is unknown.
func (e *Evaluation) ReferencedStack(r *Resource) (project, stack string) {
	parts, known := []string{""}, []bool{true}
	for _, piece := range partialString(nil).appendValue(e.StackName(r)) {
		if piece.unknown {
			known[len(known)-1] = false
			continue
		}
		for i, text := range strings.Split(piece.text, "/") {
			if i > 0 {
				parts, known = append(parts, ""), append(known, true)
			}
			parts[len(parts)-1] += text
		}
	}
	part := func(i int) string {
		if !known[i] {
			return ""
		}
		return parts[i]
	}
	switch {
	case len(parts) == 3:
		project = part(1)
	case !slices.Contains(known, false): // an unknown piece could hold a slash and a project
		project = e.Program.Project
	}
	return project, part(len(parts) - 1)
}

// formOf returns the form of a value from another stack, and nil for any other. Form's methods allow nil.
func formOf(v *Value) *Form {
	unknown, _ := v.Data.(Unknown)
	return unknown.form
}

// part records that a key (a string) or a position (an int) is read, and returns the form of what is there.
func (f *Form) part(key any) *Form {
	name, isName := key.(string)
	switch {
	case f == nil:
		return nil
	case !isName:
		return f.item(key.(int))
	case f.Fields == nil:
		f.Fields = map[string]*Form{}
	}
	if f.Fields[name] == nil {
		f.Fields[name] = &Form{}
	}
	return f.Fields[name]
}

func (f *Form) item(index int) *Form {
	if f == nil {
		return nil
	}
	f.Item, f.Length = cmp.Or(f.Item, &Form{}), max(f.Length, index+1)
	return f.Item
}
