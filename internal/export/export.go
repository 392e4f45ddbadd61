// Package export reads a stack's state as people save it: the output of
// `pulumi stack export`, or a backend's checkpoint file. It needs no key.
package export

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"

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
	return load(path, stdin, func(source io.Reader) (*State, error) {
		saved, err := read[State](source)
		if err != nil {
			return nil, err
		}
		state := saved.deployment()
		return state, state.check()
	})
}

// LoadDeployment reads a saved state in the form that Pulumi's engine takes.
func LoadDeployment(path string, stdin io.Reader) (*apitype.UntypedDeployment, error) {
	return load(path, stdin, readDeployment)
}

// Parse is LoadDeployment for a file that has been read. Its error, like those of
// CheckCheckpoint and CheckDeployment, is worded to follow the file's name.
func Parse(content []byte) (*apitype.UntypedDeployment, error) {
	return readDeployment(bytes.NewBuffer(content))
}

// CheckCheckpoint says what is wrong with the outline of a backend's state file.
func CheckCheckpoint(content []byte) error {
	saved, err := read[State](bytes.NewBuffer(content))
	switch {
	case err != nil:
		return err
	case saved.Checkpoint == nil:
		return errors.New("contains no checkpoint")
	}
	return saved.deployment().check()
}

// CheckDeployment says what is wrong with the outline of a deployment.
func CheckDeployment(deployment []byte) error {
	var state State
	if err := explain(json.Unmarshal(deployment, &state, lenient)); err != nil {
		return err
	}
	return state.check()
}

func readDeployment(source io.Reader) (*apitype.UntypedDeployment, error) {
	saved, err := read[jsontext.Value](source)
	if err != nil {
		return nil, err
	}
	text := *saved.deployment()
	if len(text) == 0 {
		saved.Version, text = apitype.DeploymentSchemaVersionCurrent, jsontext.Value("{}")
	}
	deployment := &apitype.UntypedDeployment{Version: saved.Version, Features: saved.Features, Deployment: []byte(text)}
	return deployment, cmp.Or(CheckDeployment(text), checkStamps(text))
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

// ErrTooNew is a state that is not damaged, but from a later Pulumi.
var ErrTooNew = errors.New("is too new for this version of blueprint")

var errForeign = errors.New("is not a Pulumi stack export or checkpoint")

func (e *envelope[D]) check() error {
	switch {
	case e.Version == 0 && e.Checkpoint != nil && e.Checkpoint.Stack != "" && e.Checkpoint.Latest == nil:
		return nil // a backend writes this for a new stack
	case e.Version < 1 && e.Deployment != nil:
		return errors.New("has no format version: its version must be a positive integer, such as 3")
	case e.Version < 1, e.Deployment == nil && e.Checkpoint == nil && len(e.Others) > 0,
		e.Checkpoint != nil && e.Checkpoint.Stack == "" && e.Checkpoint.Latest == nil:
		return errForeign
	case e.Version > apitype.DeploymentSchemaVersionLatest:
		return fmt.Errorf("%w: it has format version %d, and the latest known is %d", ErrTooNew, e.Version, apitype.DeploymentSchemaVersionLatest)
	default:
		return nil
	}
}

// lenient accepts what Pulumi's own decoder does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func load[T any](path string, source io.Reader, parse func(io.Reader) (*T, error)) (*T, error) {
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("reading the state: %w", err)
		}
		defer file.Close()
		source = file
	}
	parsed, err := parse(transform.NewReader(bufio.NewReaderSize(source, bufferSize), unicode.BOMOverride(transform.Nop)))
	switch {
	case errors.Is(err, ErrTooNew):
		return nil, fmt.Errorf("%s %w\nUpgrade blueprint", Name(path), err)
	case err != nil:
		return nil, fmt.Errorf("%s %w\n%s", Name(path), err, advice)
	}
	return parsed, nil
}

func read[D any](source io.Reader) (*envelope[D], error) {
	saved := new(envelope[D])
	if err := explain(json.UnmarshalRead(source, saved, lenient)); err != nil {
		return nil, err
	}
	return saved, saved.check()
}

// explain words a decoding error anew, since the decoder's may quote a secret.
func explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	semantic, isSemantic := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return nil
	case isSyntax && syntax.ByteOffset == 0 && errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is truncated")
	case isSyntax:
		return fmt.Errorf("%w: it is not valid JSON at byte %d", errForeign, syntax.ByteOffset)
	case isSemantic && semantic.JSONPointer == "/version":
		return fmt.Errorf("%w: its version must be an integer without quotes, such as 3", errForeign)
	case isSemantic && semantic.GoType == reflect.TypeFor[time.Time]():
		return fmt.Errorf("has a timestamp at %s that is not like 2030-01-31T12:00:00Z; a tool may have rewritten it", semantic.JSONPointer)
	case isSemantic && semantic.JSONPointer != "":
		return fmt.Errorf("%w: the value at %s has the wrong type", errForeign, semantic.JSONPointer)
	case isSemantic:
		return errForeign
	default:
		return fmt.Errorf("cannot be read: %w", err)
	}
}
