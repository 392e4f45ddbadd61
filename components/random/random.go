// Package random is a random string that is drawn once and then kept in state.
package random

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"math/big"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Random's inputs.
type Args struct {
	Length   int               `pulumi:"length" input:"min=1,max=4096" doc:"The number of characters."`
	Alphabet string            `pulumi:"alphabet,optional" default:"alphanumeric" input:"enum=alphanumeric|lowercase|hex" doc:"The characters to use: alphanumeric is A-Z, a-z and 0-9; lowercase is a-z and 0-9; hex is 0-9 and a-f. Bucket names cannot contain capital letters."`
	Keepers  map[string]string `pulumi:"keepers,optional" doc:"Arbitrary values. Changing any of them generates a new result."`
	Secret   bool              `pulumi:"secret,optional" default:"true" doc:"Whether the result is a secret. Set it to false to use the result in a name."`
}

// State is a Random that has been drawn.
type State struct {
	Result string `pulumi:"result" kind:"random string" doc:"The random string. It stays the same until an input changes."`
}

// Each alphabet ends in a character of the kind that names are likeliest to refuse.
var alphabets = map[string]string{
	"alphanumeric": "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
	"lowercase":    "0123456789abcdefghijklmnopqrstuvwxyz",
	"hex":          "0123456789abcdef",
}

const token = "secopslog:index:Random"

// Entry is the catalog's entry.
var Entry = kit.NewResource[Args, State](kit.Definition{
	Token:   token,
	Summary: "A random string, such as a password or a name suffix. It is generated once and stored in the stack's state.",
	Example: `suffix:
  type: secopslog:index:Random
  properties: {length: 8, alphabet: lowercase, secret: false}
uploads:
  type: secopslog:index:SecureBucket
  properties:
    bucketName: acme-uploads-${suffix.result}
`,
	Types: []kit.ResourceType{{
		Token:      token,
		ReplacedBy: []string{"length", "alphabet", "keepers", "secret"},
		Holds:      "its secret value",
		HoldsWhen: func(inputs property.Map) bool {
			secret := inputs.Get("secret")
			return !secret.IsBool() || secret.AsBool()
		},
		Shown: []string{"length", "alphabet"},
	}},
	ForeseeOutputs: foresee,
}, controller{})

// foresee gives an example of the result, so that validate refuses a name that a draw could make invalid.
func foresee(in kit.Value, _ kit.Target) map[string]property.Value {
	result := kit.Unknown()
	alphabet, _ := in.Field("alphabet").Text()
	if length, known := in.Field("length").Int(); known && !in.Field("alphabet").Unknown() {
		characters := alphabets[cmp.Or(alphabet, "alphanumeric")]
		result = property.New(strings.Repeat(characters[len(characters)-1:], length))
	}
	secret := in.Field("secret")
	return map[string]property.Value{"result": result.WithSecret(!secret.Given() || secret.True())}
}

type controller struct{}

func (controller) Annotate(a infer.Annotator) { a.SetToken("index", "Random") }

func (controller) WireDependencies(f infer.FieldSelector, args *Args, state *State) {
	if args.Secret {
		f.OutputField(&state.Result).AlwaysSecret()
	}
}

func (controller) Create(_ context.Context, req infer.CreateRequest[Args]) (infer.CreateResponse[State], error) {
	if req.DryRun {
		return infer.CreateResponse[State]{}, nil
	}
	result, err := draw(rand.Reader, alphabets[req.Inputs.Alphabet], req.Inputs.Length)
	// Pulumi stores and prints ids in the clear, so the id is drawn apart from the result.
	return infer.CreateResponse[State]{ID: rand.Text(), Output: State{Result: result}}, err
}

func (controller) Read(_ context.Context, req infer.ReadRequest[Args, State]) (infer.ReadResponse[Args, State], error) {
	if req.State.Result == "" {
		return infer.ReadResponse[Args, State]{}, errors.New("a Random exists only in its stack's state, so it cannot be imported or read by id")
	}
	return infer.ReadResponse[Args, State](req), nil
}

func draw(source io.Reader, alphabet string, length int) (string, error) {
	size, text := big.NewInt(int64(len(alphabet))), make([]byte, length)
	for i := range text {
		position, err := rand.Int(source, size)
		if err != nil {
			return "", err
		}
		text[i] = alphabet[position.Int64()]
	}
	return string(text), nil
}
