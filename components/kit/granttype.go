package kit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// GrantsOutput is the name of the output that holds a component's grants.
const GrantsOutput = "grants"

// GrantType says what the grants on one type of resource allow. The package grants has those of the default catalog.
type GrantType struct {
	// Name is stored in grants, and so in state and in stack outputs. It is letters and digits.
	Name string
	// ARN is the form of the resource's ARN, such as arn:aws:sqs:REGION:ACCOUNT:NAME. Any partition fits.
	ARN    string
	Levels []Level
	// Values and Secrets list the keys that each grant has under those names. A consumer's variable is its own key
	// for the grant, an underscore and this one. For the key Bare it is the consumer's key alone.
	Values, Secrets []string
	// Network says that each grant has a security group to join.
	Network bool
	// Endpoints are the VPC endpoints that a consumer needs if it has no NAT, such as sqs.
	Endpoints []string
}

// Bare is the key of a value or secret whose variable has no ending.
const Bare = "VALUE"

// Level is one way to use a resource.
type Level struct {
	Name, Description string
	// Actions are allowed on the resource, and on its ARN with each of Within appended, such as /index/*.
	Actions, Within []string
	// GlobalActions are those that AWS cannot limit to a resource.
	GlobalActions []string
	// KeyActions are allowed on the grant's KMS key, and only through the resource's service.
	KeyActions []string
}

// Level returns the level with this name, or nil.
func (t *GrantType) Level(name string) *Level {
	if i := slices.IndexFunc(t.Levels, func(l Level) bool { return l.Name == name }); i >= 0 {
		return &t.Levels[i]
	}
	return nil
}

// LevelNames lists the levels in declared order.
func (t *GrantType) LevelNames() []string {
	names := make([]string, len(t.Levels))
	for i, level := range t.Levels {
		names[i] = level.Name
	}
	return names
}

// Grants makes a component's grants output: the given grant at each level. Its Type and Level are filled in.
func (t *GrantType) Grants(grant GrantArgs) GrantMapOutput {
	return Apply(grant.ToGrantOutput(), func(grant Grant) map[string]Grant {
		grants := map[string]Grant{}
		for _, level := range t.Levels {
			grant.Type, grant.Level = t.Name, level.Name
			grants[level.Name] = grant
		}
		return grants
	}).(GrantMapOutput)
}

// NoGrants is the grants output of a component whose inputs leave nothing to grant.
// Its ForeseeOutputs should then give an empty map for that output.
func NoGrants() GrantMapOutput { return GrantMap{}.ToGrantMapOutput() }

// ExampleARN is an ARN that the resource with this name might have.
func (t *GrantType) ExampleARN(name, region string) string {
	name = strings.Map(func(r rune) rune {
		if _, stray := Stray(string(r), "-_"); stray {
			return '-'
		}
		return r
	}, cmp.Or(name, "name"))
	return strings.NewReplacer("REGION", cmp.Or(region, "us-east-1"), "ACCOUNT", "123456789012", "NAME", name).Replace(t.ARN)
}

// foresee gives the grants of a component, taking their key and VPC from its inputs kmsKeyArn and network.
func (t *GrantType) foresee(in Value, target Target) property.Value {
	unknowns := func(keys []string) property.Value {
		values := map[string]property.Value{}
		for _, key := range keys {
			values[key] = unknown
		}
		return property.New(values)
	}
	key, _ := in.Field("kmsKeyArn").Text()
	vpc, _ := in.Field("network").Field("vpcId").Text()
	grant := property.NewMap(map[string]property.Value{
		"type": property.New(t.Name), "resource": property.New(t.ExampleARN(target.Name, target.Region)),
		"kmsKeyArn": unknown, "securityGroupId": unknown, "vpcId": orUnknown(vpc),
		"values": unknowns(t.Values), "secrets": unknowns(t.Secrets),
	})
	if !in.Field("kmsKeyArn").secret {
		grant = grant.Set("kmsKeyArn", orUnknown(key))
	}
	grants := map[string]property.Value{}
	for _, level := range t.Levels {
		grants[level.Name] = property.New(grant.Set("level", property.New(level.Name)))
	}
	return property.New(grants)
}

// withGrants completes the entry of a component that gives grants: its output gets a field for each level, and is foreseen.
func (e *Entry) withGrants() {
	t, outputs, foresee := e.Grants, e.Outputs, e.ForeseeOutputs
	if t == nil {
		return
	}
	e.Outputs = sync.OnceValue(func() *Shape {
		field := outputs().Field(GrantsOutput)
		if field == nil || field.Elem == nil || field.Elem.Shared == nil {
			panic(fmt.Sprintf("kit: %s has Grants, so it needs a kit.GrantMapOutput named %s", e.Token, GrantsOutput))
		}
		levels := &Shape{Kind: KindObject, TypeName: "Grants"}
		for _, level := range t.Levels {
			levels.Fields = append(levels.Fields, Field{Shape: field.Elem, Name: level.Name, Description: level.Description, Required: true})
		}
		field.Shape = levels
		return outputs()
	})
	e.ForeseeOutputs = func(in Value, target Target) map[string]property.Value {
		foreseen := map[string]property.Value{GrantsOutput: t.foresee(in, target)}
		if foresee != nil {
			maps.Copy(foreseen, foresee(in, target))
		}
		return foreseen
	}
}

// GrantTypes lists the types of grant that the catalog's components give. A nil catalog has none.
func (c *Catalog) GrantTypes() (types []*GrantType) {
	if c == nil {
		return nil
	}
	for _, entry := range c.entries {
		if entry.Grants != nil && !slices.Contains(types, entry.Grants) {
			types = append(types, entry.Grants)
		}
	}
	return types
}

// checkGrants says why the catalog cannot take an entry's type of grant.
func (c *Catalog) checkGrants(entry *Entry) error {
	t := entry.Grants
	if t == nil {
		return nil
	}
	for _, other := range c.entries {
		if other.Grants != nil && other.Grants != t && other.Grants.Name == t.Name {
			return fmt.Errorf("%s and %s each declare a grant type named %s; share one, or rename one", other.Token, entry.Token, t.Name)
		}
	}
	for _, name := range append(t.LevelNames(), t.Name) {
		if _, stray := Stray(name, ""); stray || name == "" {
			return fmt.Errorf("the Grants of %s have the name %q; use letters and digits", entry.Token, name)
		}
	}
	if !strings.HasPrefix(t.ARN, "arn:aws:") || strings.Count(t.ARN, ":") < 5 || !strings.Contains(t.ARN, "NAME") || len(t.Levels) == 0 {
		return fmt.Errorf("the Grants of %s need Levels, and an ARN like arn:aws:sns:REGION:ACCOUNT:NAME", entry.Token)
	}
	return nil
}
