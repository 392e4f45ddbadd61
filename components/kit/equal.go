package kit

import "github.com/pulumi/pulumi/sdk/v3/go/property"

// Equal compares values alone: secrecy and dependencies do not count, an empty list or map
// equals an absent one, and an unknown value equals nothing.
func Equal(a, b property.Value) bool { return same(a, b) }
