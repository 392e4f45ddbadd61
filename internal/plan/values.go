package plan

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
)

// mapTexts rebuilds a value with each text replaced. What was secret stays so, and an empty list becomes absent.
func mapTexts(v property.Value, replace func(string) property.Value) property.Value {
	if v.IsString() {
		return replace(v.AsString()).WithSecret(v.Secret())
	}
	if v.IsArray() && v.AsArray().Len() == 0 {
		return property.WithGoValue(v, property.Null)
	}
	return kit.MapElements(v, func(_ any, element property.Value) property.Value { return mapTexts(element, replace) })
}

// textsOf lists the texts in a value, secret or not, in order.
func textsOf(v property.Value) (texts []string) {
	mapTexts(v, func(text string) property.Value {
		texts = append(texts, text)
		return property.Value{}
	})
	slices.Sort(texts)
	return texts
}

var standInPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(kit.StandIn("(.*?)")) })

// standInsOf says what the stand-ins in a value stand for.
func standInsOf(v property.Value) (names []string) {
	for _, text := range textsOf(v) {
		if kit.HasStandIn(text) {
			for _, match := range standInPattern().FindAllStringSubmatch(text, -1) {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func parseDocument(text string) (property.Value, bool) {
	var document map[string]any
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &document) != nil {
		return property.Value{}, false
	}
	return resource.FromResourcePropertyValue(resource.NewPropertyValue(document)), true
}

// equal compares what the values are, wherever they came from.
func equal(a, b property.Value) bool {
	return reflect.DeepEqual(display.Plain(a, true), display.Plain(b, true))
}

// changedKeys lists the keys whose values differ, in order.
func changedKeys(before, after property.Map) []string {
	keys := slices.AppendSeq(slices.Collect(before.Keys()), after.Keys())
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return equal(before.Get(key), after.Get(key)) })
}
