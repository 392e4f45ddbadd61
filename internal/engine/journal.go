package engine

import pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"

// newJournal only keeps the steps, and is the one snapshot manager of Pulumi's that does. The
// backends' serializes the whole state at every step, even in a preview, unless an environment
// variable of the whole process says otherwise. The journaling one serializes each step, and the
// result must then be parsed again. Pulumi's own tests hold the three to the same result.
func newJournal() *pulumiengine.TestJournal { return pulumiengine.NewTestJournal() }
