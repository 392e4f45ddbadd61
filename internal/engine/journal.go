package engine

import pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"

// newJournal only keeps the steps. The backends' snapshot manager serializes the whole state at
// every step, even in a preview.
func newJournal() *pulumiengine.TestJournal { return pulumiengine.NewTestJournal() }
