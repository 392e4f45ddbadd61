package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/schema"
)

// StackReferenceType is the type of the resource that reads another stack.
const StackReferenceType = schema.StackReference

// StackID is what a backend finds a stack by.
type StackID struct{ Project, Stack string }

// ParseReference reads STACK, ORGANIZATION/STACK or ORGANIZATION/PROJECT/STACK.
func ParseReference(reference, ownProject string) StackID {
	parts := strings.Split(reference, "/")
	if len(parts) == 3 {
		return StackID{parts[1], parts[2]}
	}
	return StackID{ownProject, parts[len(parts)-1]}
}

// otherStacks answers a StackReference from Memory.OtherStacks, or else with what an export recorded and with placeholders.
type otherStacks struct {
	*Memory
	project string
}

func (o otherStacks) GetStackOutputs(_ context.Context, reference string, _ func(error) error) (property.Map, error) {
	if outputs, known := o.OtherStacks[ParseReference(reference, o.project)]; known {
		return outputs, nil
	}
	return program.WithUnknownKeys(o.recorded[reference], reference+" output"), nil
}

func (otherStacks) GetStackResourceOutputs(context.Context, string) (property.Map, error) {
	return property.Map{}, errors.ErrUnsupported
}
