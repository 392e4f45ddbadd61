package resource

// Step reports on one call to a provider. A replacement has two: a Create and a Delete.
type Step struct {
	Change
	Action Op
	Status Status
}

// Status is how far a Step has come.
type Status int

// The values of Status.
const (
	Started Status = iota
	Finished
	Failed
)

// Diagnostic is a message from the engine, a provider or the program.
type Diagnostic struct {
	URN     string // empty if it is about no one resource
	Error   bool
	Message string
}

// Subject names the resource that a diagnostic is about, or is empty.
func (d Diagnostic) Subject() string { return NameOf(d.URN) }
