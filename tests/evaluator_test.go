package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/schema"
)

// Random expressions become a stack's outputs. Those that validate accepts must come to
// the same values, and be as secret, when pulumi-yaml runs them.
func TestTheEvaluatorAgreesWithPulumi(t *testing.T) {
	const expressions = 150
	for seed := range *seeds / 3 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			start := func() (blueprint, stack tree) {
				return parse(t, `{name: app, runtime: yaml, config: {}, variables: {}, outputs: {},
					resources: {draw: {type: "secopslog:index:Random", properties: {length: 4}}}}`), parse(t, "config: {}")
			}
			random := rand.New(rand.NewPCG(seed, 1))
			blueprint, stack := start()
			for i := range expressions {
				a := author{Rand: random, t: t, id: i}
				a.blueprint, a.stack = start()
				a.section("outputs")[a.newName("out")] = a.expression(pick(&a, "string", "string", "number", "list", "map"), 3)
				if accepted(t, render(t, a.blueprint), render(t, a.stack)) {
					for _, name := range []string{"config", "variables", "outputs"} {
						maps.Copy(blueprint[name].(tree), a.section(name))
					}
					maps.Copy(stack["config"].(tree), a.stack["config"].(tree))
				}
			}
			outcome := validated(t, render(t, blueprint), render(t, stack))
			require.False(t, finding.HasErrors(outcome.Findings), "%v", outcome.Findings)
			require.Greater(t, len(outcome.Evaluation.Outputs.Entries), expressions/4)

			p := newProject(t)
			p.write("Pulumi.yaml", render(t, blueprint))
			p.write("Pulumi.dev.yaml", render(t, stack))
			p.up()
			var revealed, hidden tree
			require.NoError(t, json.Unmarshal([]byte(p.run("output", "--sandbox", "--format", "json", "--show-secrets")), &revealed))
			require.NoError(t, json.Unmarshal([]byte(p.run("output", "--sandbox", "--format", "json")), &hidden))
			for _, output := range outcome.Evaluation.Outputs.Entries {
				about := withDefinitions(t, blueprint["outputs"].(tree)[output.Name], blueprint, stack)
				assert.Equal(t, expected(output.Value, revealed[output.Name]), revealed[output.Name], about)
				if output.Value.Data != nil { // state holds no secret null
					assert.Equal(t, output.Value.Has(eval.HoldsSecret), strings.Contains(fmt.Sprint(hidden[output.Name]), "[secret]"), "secrecy of %s", about)
				}
			}
		})
	}
}

// expected converts a value to decoded JSON. Where it is unknown, it gives the actual value if that has the right form.
func expected(v *eval.Value, actual any) any {
	switch data := v.Data.(type) {
	case []*eval.Value:
		actualItems, _ := actual.([]any)
		items := make([]any, len(data))
		copy(items, actualItems)
		for i, item := range data {
			items[i] = expected(item, items[i])
		}
		return items
	case *eval.Object:
		actualFields, _ := actual.(tree)
		fields := tree{}
		for _, entry := range data.Entries {
			if _, stored := actualFields[entry.Name]; stored || entry.Value.Data != nil { // state leaves out most nulls
				fields[entry.Name] = expected(entry.Value, actualFields[entry.Name])
			}
		}
		return fields
	case eval.Unknown:
		const gap = "UNKNOWN"
		filled, _ := v.Fill(gap)
		if data.Shape != nil && data.Shape.Kind == schema.String.Kind {
			if text, isString := actual.(string); !isString || !regexp.MustCompile("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(filled), gap, ".*")+"$").MatchString(text) {
				return filled
			}
		}
		return actual
	}
	return v.Data
}

// withDefinitions shows an expression with the variables and config that were made for it.
func withDefinitions(t *testing.T, expression any, blueprint, stack tree) string {
	shown := render(t, expression)
	if prefix := regexp.MustCompile(`v\d+-`).FindString(shown); prefix != "" {
		for label, section := range map[string]any{"variables": blueprint["variables"], "config": blueprint["config"], "stack": stack["config"]} {
			for _, name := range slices.Sorted(maps.Keys(section.(tree))) {
				if strings.Contains(name, prefix) {
					shown += label + " " + render(t, tree{name: section.(tree)[name]})
				}
			}
		}
	}
	return shown
}

// expression writes one that is meant to be a string, a number, a list of strings or a map.
func (a *author) expression(kind string, depth int) any {
	if depth == 0 || a.IntN(5) == 0 {
		return a.disguise(a.constant(kind))
	}
	of := func(kinds ...string) any { return a.expression(pick(a, kinds...), depth-1) }
	reference := func(value any) string {
		name := a.newName("v")
		a.section("variables")[name] = value
		return name
	}
	choices := []func() any{
		func() any { return tree{"fn::select": []any{a.disguise(a.IntN(2)), []any{of(kind), of(kind)}}} },
		func() any { return tree{"fn::singleOrNone": []any{of(kind)}[:min(a.IntN(8), 1)]} },
		func() any {
			return "${" + reference(tree{"a": []any{of(kind)}, "b": of("string")}) + pick(a, ".a[0]", `["a"][0]`) + "}"
		},
	}
	switch kind {
	case "string":
		choices = append(choices,
			func() any {
				return pick(a, "", "x-", "$${") + "${" + reference(of("string", "number")) + "}" + pick(a, "", "/", "$$") + "${" + reference(of("string")) + "}"
			},
			func() any { return tree{"fn::join": []any{pick(a, of("string"), nil, "-"), of("list")}} },
			func() any { return tree{"fn::toJSON": of("string", "number", "list", "map")} },
			func() any { return tree{pick(a, "fn::toBase64", "fn::sha1", "fn::secret"): of("string")} },
			func() any { return tree{"fn::fromBase64": tree{"fn::toBase64": of("string")}} },
			func() any { return tree{pick(a, "fn::pulumiResourceName", "fn::pulumiResourceType"): "${draw}"} })
	case "number":
		choices = append(choices, func() any { return tree{"fn::length": of("string", "list", "map")} })
	case "list":
		choices = append(choices,
			func() any { return []any{of("string"), of("string")} },
			func() any { return tree{"fn::split": []any{pick(a, of("string"), "", ".", "-"), of("string")}} })
	default:
		choices = append(choices, func() any {
			return tree{pick(a, "k", "${pulumi.stack}", "k$$", "${"+reference(of("string"))+"}"): of("string", "number", "list", "map"), "z": of("string")}
		})
	}
	return a.disguise(pick(a, choices...)())
}

func (a *author) constant(kind string) any {
	switch kind {
	case "string":
		return pick(a, a.text(), a.text(), pick(a, "${pulumi.stack}", "${pulumi.project}", "${pulumi.organization}", "${draw.urn}"),
			pick(a, "<a&b>", "👍🏽é", "a\nb", " x ", `"14"`, `{"a":1}`, "T", "0x1f", "1e3", "-0", "0.50", "+1", "1_000", "a-b.c", "a$$b"))
	case "number":
		return pick[any](a, 0, 1, -3, 1.5, 999_999, 1_048_576, 1e21, 1e-7, 9_007_199_254_740_993, true, false)
	case "list":
		return []any{a.constant("string"), a.constant("string"), a.constant("string")}[:a.IntN(4)]
	default:
		return pick(a, tree{}, tree{"a": nil}, tree{"b": a.constant("number"), "a": a.constant("string")}, tree{"a": tree{"b": a.constant("list")}})
	}
}
