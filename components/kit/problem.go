package kit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Path leads to a value through keys (string) and list positions (int).
type Path []any

func (p Path) String() string { return resource.PropertyPath(p).String() }

// Problem is one thing wrong with an entry's inputs. It never holds a secret.
type Problem struct {
	Rule    string
	Warning bool
	// Path is empty when the resource's name is at fault. It may lead to an input that is missing.
	Path Path
	// AtKey says that the last key of Path is at fault, not its value.
	AtKey bool
	// Secret is the rule's.
	Secret bool
	// Message names the input and its value; Hint gives the fix.
	Message string
	Hint    string
	// Suggestion is the name or value that was probably meant, if the hint offers one.
	Suggestion string
}

func (p Problem) String() string { return p.Message + "; " + p.Hint }

// Failure joins the errors among problems into one, or returns nil.
func (e *Entry) Failure(name string, problems []Problem) error {
	var lines []string
	for _, problem := range problems {
		if !problem.Warning {
			lines = append(lines, fmt.Sprintf("%s %q: %s", e.Name(), name, problem))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}
