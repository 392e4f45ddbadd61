package validate

import "github.com/secopslog/blueprint/components/kit"

// Fit is how well a value suits an input, the best first.
type Fit int

// Meant is of just the kind that the input asks for. Allowed is merely not refused.
const (
	Meant Fit = iota
	Allowed
	Refused
)

// FitOf judges a value of one shape for an input of another. Either is nil if it is not known.
func FitOf(have, want *kit.Shape) Fit {
	switch _, wrong, _ := wrongKind(have, want); {
	case !fits(have, want) || wrong != nil:
		return Refused
	case want != nil && isMeant(have, want):
		return Meant
	}
	return Allowed
}
