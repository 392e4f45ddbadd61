package export

import (
	"bytes"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Properties are inputs or outputs, still as JSON: most are never looked at.
type Properties struct{ jsontext.Value }

// Decode returns the values, without a provider's own bookkeeping under keys that start
// with two underscores. A secret that is still encrypted is secret and unknown.
func (p Properties) Decode() property.Map {
	if decoded := decode(p.Value); decoded.IsMap() {
		return decoded.AsMap()
	}
	return property.Map{}
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// decode goes from tokens straight to values; by way of Go's own maps an audit takes twice as long.
func decode(text []byte) property.Value {
	decoder := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(bytes.NewBuffer(text), lenient)
	value, err := readValue(decoder)
	if err != nil {
		return property.New(property.Computed)
	}
	return value
}

func readValue(decoder *jsontext.Decoder) (property.Value, error) {
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case jsontext.KindTrue, jsontext.KindFalse:
		return property.New(token.Bool()), nil
	case jsontext.KindNumber:
		number, err := token.Float()
		return property.New(number), err
	case jsontext.KindString:
		if text := token.String(); text != sig.UnknownStringValue {
			return property.New(text), nil
		}
		return property.New(property.Computed), nil
	case jsontext.KindBeginArray:
		return readList(decoder)
	case jsontext.KindBeginObject:
		return readMap(decoder)
	default:
		return property.Value{}, err
	}
}

func readList(decoder *jsontext.Decoder) (property.Value, error) {
	items := []property.Value{}
	for decoder.PeekKind() != jsontext.KindEndArray {
		item, err := readValue(decoder)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return property.New(items), err
}

func readMap(decoder *jsontext.Decoder) (property.Value, error) {
	fields := map[string]property.Value{}
	for decoder.PeekKind() != jsontext.KindEndObject {
		name, err := decoder.ReadToken()
		if err != nil {
			return property.Value{}, err
		}
		if key := name.String(); decoder.StackDepth() == 1 && strings.HasPrefix(key, "__") {
			_, err = decoder.ReadValue()
		} else {
			fields[key], err = readValue(decoder)
		}
		if err != nil {
			return property.Value{}, err
		}
	}
	_, err := decoder.ReadToken()
	if signature := fields[sig.Key]; !signature.IsString() || signature.AsString() != sig.Secret {
		return property.New(fields), err
	}
	if plaintext := fields["plaintext"]; plaintext.IsString() {
		return decode([]byte(plaintext.AsString())).WithSecret(true), err
	}
	return property.New(property.Computed).WithSecret(true), err
}
