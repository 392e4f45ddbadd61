package kit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

type part struct {
	Size pulumi.IntInput    `pulumi:"size" input:"min=1,max=9" doc:"How big."`
	Kind pulumi.StringInput `pulumi:"kind,optional" default:"round" input:"enum=round|square"`
}

type args struct {
	Name  pulumi.StringInput    `pulumi:"name,optional" input:"identifier"`
	Range pulumi.StringInput    `pulumi:"range,optional"`
	Count *int                  `pulumi:"count,optional" default:"2" input:"excludes=list"`
	List  []string              `pulumi:"list,optional" input:"max=2"`
	Part  *part                 `pulumi:"part,optional"`
	Parts map[string]part       `pulumi:"parts,optional" input:"plain"`
	Tags  pulumi.StringMapInput `pulumi:"tags,optional"`
	Share pulumi.Float64Input   `pulumi:"share,optional" default:"0.25" input:"min=0,max=1"`
}

type thing struct {
	pulumi.ResourceState
	kit.Stamp
	Summary pulumi.StringOutput `pulumi:"summary"`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Thing",
	CheckInputs: func(in kit.Value, target kit.Target) {
		kit.CheckRange(in.Field("range"))
		kit.CheckTags(in.Field("tags"), target, kit.NameTag)
	},
}, func(b *kit.Builder, a args, self *thing) error {
	self.Summary = pulumi.Sprintf("%d %v %v", *a.Count, a.Parts["x"].Kind, a.Share)
	return b.Context.RegisterResource("test:index:Child", b.ChildName("child"),
		pulumi.Map{"range": a.Range, "tags": b.NamedTags("child", a.Tags)}, &pulumi.CustomResourceState{}, b.Parent(), b.Renamed("old"))
})

func TestShapeChecks(t *testing.T) {
	var many []string
	for i := range 49 {
		many = append(many, fmt.Sprintf("k%d: v", i))
	}
	tags49 := "{tags: {" + strings.Join(many, ",") + "}}"
	kittest.CheckCases(t, component.Entry, []kittest.Case{
		{Inputs: `{name: null, part: <unknown>, parts: {x: {size: <unknown>}}, tags: {a: <secret>b}}`},
		{Inputs: `{cuont: 1}`, Want: "unknown-input: cuont is not an input; did you mean count?"},
		{Inputs: `{part: {}}`, Want: "missing-input: part.size is required; add size: How big."},
		{Inputs: `{part: {size: 1.5}}`, Want: "input-type: part.size 1.5 is not an integer"},
		{Inputs: `{part: {size: 10}}`, Want: "input-value: part.size 10 is out of range; use 1 to 9"},
		{Inputs: `{share: 0.5}`},
		{Inputs: `{share: 1.5}`, Want: "share 1.5 is out of range; use 0 to 1"},
		{Inputs: `{share: .nan}`, Want: "is not a number"},
		{Inputs: `{part: [1]}`, Want: "write a map with size, kind"},
		{Inputs: `{parts: {x: {size: 1, kind: oval}}}`, Want: "use one of round, square"},
		{Inputs: `{list: [a, b, c]}`, Want: "has 3 entries"},
		{Inputs: `{list: [a, null]}`, Want: "list[1] is not a string"},
		{Inputs: `{list: [a], count: 1}`, Want: "conflicting-inputs"},
		{Inputs: `{list: [<unknown>]}`, Want: "known-input: list[0]"},
		{Inputs: `{list: [<secret>x]}`, Want: "known-input: list[0] determines which resources are created, so it cannot be a secret"},
		{Inputs: `{parts: <unknown>}`, Want: "known-input"},
		{Inputs: `{range: 10.0.0.5/16}`, Want: "write 10.0.0.0/16"},
		{Inputs: `{range: 10.0.0.5}`, Want: "10.0.0.5/32"},
		{Inputs: `{range: "⟦other stack⟧"}`, Want: "is not a CIDR range"},
		{Inputs: `{range: "⟦other stack⟧/32"}`, Target: &kit.Target{Offline: true}},
		{Inputs: `{tags: {"Zürich team": "a+b@c"}}`},
		{Inputs: `{tags: {"AWS:x": a}}`, Want: "reserves"},
		{Inputs: `{tags: {a: "x,y"}}`, Want: "contains ','"},
		{Inputs: `{tags: {a: ` + strings.Repeat("é", 257) + `}}`, Want: "has 257 characters"},
		{Inputs: `{tags: {team: a}}`, Target: &kit.Target{DefaultTags: map[string]string{"Team": "b"}}, Want: "differs only in case"},
		{Inputs: tags49},
		{Inputs: tags49, Target: &kit.Target{DefaultTags: map[string]string{"k0": "same key"}}},
		{Inputs: tags49, Target: &kit.Target{DefaultTags: map[string]string{"extra": ""}}, Want: "results in 51 tags"},
	})
}

func TestProblemsNeverShowASecret(t *testing.T) {
	for _, inputs := range []string{
		`{range: <secret>10.77.0.5/16}`, `{name: <secret>10.77}`, `{count: <secret>10.77}`, `{tags: {a: "<secret>10.77,"}}`,
		`{part: {size: 1, kind: <secret>10.77}}`, `{other: <secret>10.77}`,
	} {
		problems := component.Check(kit.Target{}, kittest.YAML(inputs))
		require.Len(t, problems, 1, inputs)
		assert.NotContains(t, problems[0].String(), "77")
	}
}

func TestASecretThatCannotBeReadIsStillCalledASecret(t *testing.T) {
	problems := component.Check(kit.Target{}, property.Map{}.Set("count", kit.Unknown().WithSecret(true)))
	require.Len(t, problems, 1)
	assert.Equal(t, "count determines which resources are created, so it cannot be a secret", problems[0].Message)
}

func TestAnOutputWithoutAValueIsNotTakenAsAbsent(t *testing.T) {
	missing := property.Value{}.WithDependencies([]resource.URN{"urn:pulumi:s::p::pulumi:pulumi:StackReference::other"})
	problems := component.Check(kit.Target{}, property.Map{}.Set("name", missing))
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Message, "output that has no value")
}

func TestLeavesCarryWhatTheWholeHad(t *testing.T) {
	from := []resource.URN{"urn:pulumi:s::p::t:i:T::from"}
	given := kittest.YAML(`{count: 3, part: {size: 1}}`)
	given = given.Set("count", given.Get("count").WithDependencies(from)).Set("part", given.Get("part").WithDependencies(from).WithSecret(true))

	got := component.Inputs().Leaves(property.New(given), "").AsMap()
	assert.Empty(t, got.Get("count").Dependencies())
	assert.False(t, got.Get("part").Secret())
	assert.True(t, kit.At(got, "part", "size").Secret())
	assert.Equal(t, from, kit.At(got, "part", "size").Dependencies())

	got = component.Inputs().Leaves(property.New(kittest.YAML(`{part: <unknown>}`)), from[0]).AsMap()
	assert.True(t, got.Get("part").AsMap().Get("size").IsComputed())
}

func TestScalarsBecomeTextOnlyWhereTextIsTaken(t *testing.T) {
	got := component.Inputs().Scalars(property.New(kittest.YAML(`{name: 14, count: 14, tags: {on: true, id: 123456789012}}`)))
	assert.Equal(t, kittest.YAML(`{name: "14", count: 14, tags: {on: "true", id: "123456789012"}}`), got.AsMap())
}

func TestBadArgsRegisterNothing(t *testing.T) {
	engine := kittest.Start(t, component.Entry)
	err := engine.Run(func(ctx *pulumi.Context) error {
		_, err := component.New(ctx, "it", args{Range: pulumi.String("10.0.0.5/16"), Part: &part{Size: pulumi.Int(0)}})
		return err
	})
	require.ErrorContains(t, err, `Thing "it": range "10.0.0.5/16" has host bits set; write 10.0.0.0/16`)
	require.ErrorContains(t, err, "part.size 0 is out of range")
	assert.Empty(t, engine.Resources())
}

func TestALateValueIsCheckedWhenItResolves(t *testing.T) {
	for value, want := range map[string]string{"10.0.0.0/16": "", "10.0.0.5/16": "has host bits set"} {
		engine := kittest.Start(t, component.Entry)
		err := engine.Run(func(ctx *pulumi.Context) error {
			late, resolve, _ := ctx.NewOutput()
			defer resolve(value) // Only after New has returned.
			_, err := component.New(ctx, "it", args{Range: late.ApplyT(func(v any) string { return v.(string) }).(pulumi.StringOutput)})
			return err
		})
		if want == "" {
			require.NoError(t, err)
			assert.Equal(t, value, kit.Text(engine.Named("it-child").Inputs, "range"))
		} else {
			require.ErrorContains(t, err, want)
			assert.Nil(t, engine.Named("it-child"))
		}
	}
}

func TestARenamedChildCarriesItsOldName(t *testing.T) {
	engine := kittest.Start(t, component.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		_, err := component.New(ctx, "it", args{})
		return err
	}))
	assert.Equal(t, "it-old", engine.Named("it-child").FirstName)
}

func TestDefaultsAreAppliedToACopyAndOutputsRegistered(t *testing.T) {
	given := args{Parts: map[string]part{"x": {Size: pulumi.Int(1)}}, Tags: pulumi.ToStringMap(map[string]string{"a": "b"}).ToStringMapOutput()}
	engine := kittest.Start(t, component.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		_, err := component.New(ctx, "it", given)
		return err
	}))
	assert.Equal(t, kittest.YAML(`{summary: 2 round 0.25, catalogVersion: `+kit.Version+`}`), engine.Named("it").Outputs)
	assert.Equal(t, kittest.YAML(`{Name: it-child, a: b}`), engine.Named("it-child").Inputs.Get("tags").AsMap())
	assert.Nil(t, given.Parts["x"].Kind)
}
