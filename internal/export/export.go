// Package export reads a stack's state as people save it: the output of
// `pulumi stack export`, or a backend's checkpoint file. It needs no key.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"

	advice     = "Save the state again: pulumi stack export --file state.json"
	bufferSize = 256 << 10
)

// Name is what messages call the file at a path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// Load reads the resources of a saved state. Their properties are decoded on demand.
func Load(path string, stdin io.Reader) (*State, error) {
	saved, err := load[State](path, stdin)
	if err != nil {
		return nil, err
	}
	state := saved.deployment()
	if err := state.check(); err != nil {
		return nil, fmt.Errorf("%s %w\n%s", Name(path), err, advice)
	}
	return state, nil
}

// LoadDeployment reads a saved state in the form that Pulumi's engine takes.
func LoadDeployment(path string, stdin io.Reader) (*apitype.UntypedDeployment, error) {
	saved, err := load[jsontext.Value](path, stdin)
	if err != nil {
		return nil, err
	}
	text := *saved.deployment()
	if len(text) == 0 {
		text = jsontext.Value("{}")
	}
	var state State
	if err = explain(json.Unmarshal(text, &state, lenient)); err == nil {
		err = state.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w\n%s", Name(path), err, advice)
	}
	return &apitype.UntypedDeployment{Version: saved.Version, Features: saved.Features, Deployment: []byte(text)}, nil
}

// envelope is an export or a checkpoint, around a deployment of type D.
type envelope[D any] struct {
	Version    int      `json:"version"`
	Features   []string `json:"features"`
	Deployment *D       `json:"deployment"`
	Checkpoint *struct {
		Stack  string `json:"stack"`
		Latest *D     `json:"latest"`
	} `json:"checkpoint"`
	Others jsontext.Value `json:",embed"` //nolint:staticcheck // embed is an option of this JSON package
}

// deployment is empty for a stack that was never deployed.
func (e *envelope[D]) deployment() *D {
	switch {
	case e.Deployment != nil:
		return e.Deployment
	case e.Checkpoint != nil && e.Checkpoint.Latest != nil:
		return e.Checkpoint.Latest
	default:
		return new(D)
	}
}

var errForeign = errors.New("is not a Pulumi stack export or checkpoint")

func (e *envelope[D]) check() error {
	switch {
	case e.Version < 1, e.Deployment == nil && e.Checkpoint == nil && len(e.Others) > 0,
		e.Checkpoint != nil && e.Checkpoint.Stack == "" && e.Checkpoint.Latest == nil:
		return errForeign
	case e.Version > apitype.DeploymentSchemaVersionLatest:
		return fmt.Errorf("has format version %d, and this blueprint reads up to %d", e.Version, apitype.DeploymentSchemaVersionLatest)
	default:
		return nil
	}
}

// lenient accepts what Pulumi's own decoder does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func load[D any](path string, source io.Reader) (*envelope[D], error) {
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("reading the state: %w", err)
		}
		defer file.Close()
		source = file
	}
	text := transform.NewReader(bufio.NewReaderSize(source, bufferSize), unicode.BOMOverride(transform.Nop))
	saved := new(envelope[D])
	err := explain(json.UnmarshalRead(text, saved, lenient))
	if err == nil {
		err = saved.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w\n%s", Name(path), err, advice)
	}
	return saved, nil
}

// explain words a decoding error anew, since the decoder's may quote a secret.
func explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return nil
	case isSyntax && syntax.ByteOffset == 0 && errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is cut off")
	case isSyntax:
		return fmt.Errorf("%w: it is not valid JSON at byte %d", errForeign, syntax.ByteOffset)
	case errors.As(err, new(*json.SemanticError)):
		return errForeign
	default:
		return fmt.Errorf("cannot be read: %w", err)
	}
}
