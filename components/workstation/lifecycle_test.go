package workstation_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/workstation"
	"github.com/secopslog/blueprint/components/workstation/workstationtest"
)

const (
	urn           = "urn:pulumi:dev::shop::secopslog:index:Workstation::desk"
	token         = "s3cr3t/t0ken+="
	urlVariable   = "SECOPSLOG_WORKSTATION_API_URL"
	tokenVariable = "SECOPSLOG_WORKSTATION_API_TOKEN"
)

// client is the resource, configured for a server that wants the token.
type client struct {
	*workstationtest.Server
	resource infer.InferredResource
	ctx      context.Context
}

func newClient(t *testing.T) *client {
	t.Setenv(urlVariable, "")
	t.Setenv(tokenVariable, "")
	c := &client{Server: workstationtest.NewServer(t), resource: workstation.Hurried(time.Minute, time.Minute), ctx: t.Context()}
	c.RequireToken(token)
	c.configure(c.URL, token)
	return c
}

func (c *client) configure(url, token string) {
	c.ctx = kit.WithSettings(c.ctx, texts("workstationApiUrl", url, "workstationApiToken", token))
}

func (c *client) create() (p.CreateResponse, error) {
	return c.resource.Create(c.ctx, p.CreateRequest{Urn: urn, Properties: inputs("Sam", "research")})
}

func (c *client) read(id string) (p.ReadResponse, error) {
	return c.resource.Read(c.ctx, p.ReadRequest{ID: id, Urn: urn})
}

func (c *client) rename(made p.CreateResponse, name string, preview bool) (p.UpdateResponse, error) {
	return c.resource.Update(c.ctx, p.UpdateRequest{ID: made.ID, Urn: urn, State: made.Properties, Inputs: inputs(name, "research"), DryRun: preview})
}

func (c *client) delete(id string) error {
	return c.resource.Delete(c.ctx, p.DeleteRequest{ID: id, Urn: urn, Properties: state("Sam", "research", "10.20.0.1")})
}

func texts(pairs ...string) (m property.Map) {
	for i := 0; i < len(pairs); i += 2 {
		m = m.Set(pairs[i], property.New(pairs[i+1]))
	}
	return m
}

func inputs(name, department string) property.Map {
	return texts("employeeName", name, "department", department)
}

func state(name, department, address string) property.Map {
	return inputs(name, department).Set("ipAddress", property.New(address))
}

func TestLifeCycleWithAnyID(t *testing.T) {
	for want, id := range map[string]any{
		"ws-1":                 nil,
		"7":                    json.Number("7"),
		"12345678901234567890": json.Number("12345678901234567890"),
		"eu/floor 2/../7":      "eu/floor 2/../7",
		"a?b#c%2F":             "a?b#c%2F",
	} {
		t.Run(want, func(t *testing.T) {
			c := newClient(t)
			c.NextID(id)
			made, err := c.create()
			require.NoError(t, err)
			assert.Equal(t, p.CreateResponse{ID: want, Properties: state("Sam", "research", "10.20.0.1")}, made)

			const name = `Zoë "Z" O'Neil <z>`
			renamed, err := c.rename(made, name, false)
			require.NoError(t, err)
			assert.Equal(t, state(name, "research", "10.20.0.1"), renamed.Properties)

			found, err := c.read(want)
			require.NoError(t, err)
			assert.Equal(t, p.ReadResponse{ID: want, Inputs: inputs(name, "research"), Properties: renamed.Properties}, found)

			require.NoError(t, c.delete(want))
			assert.Empty(t, c.Workstations())
		})
	}
}

func TestAWorkstationThatIsGone(t *testing.T) {
	c := newClient(t)
	made, err := c.create()
	require.NoError(t, err)
	c.Remove(made.ID)

	found, err := c.resource.Read(c.ctx, p.ReadRequest{ID: made.ID, Urn: urn, Properties: made.Properties})
	require.NoError(t, err)
	assert.Empty(t, found.ID)
	_, err = c.read(made.ID)
	require.ErrorContains(t, err, `no workstation with the id "ws-1"`, "it cannot be imported")
	_, err = c.rename(made, "Alex", false)
	require.ErrorContains(t, err, "no longer exists; refresh")
	require.NoError(t, c.delete(made.ID))
}

func TestRefreshSeesDriftAndKeepsSecrets(t *testing.T) {
	c := newClient(t)
	c.Put(workstationtest.Workstation{ID: "ws-9", Name: "Alex", Department: "sales", Address: "10.9.9.9"})
	hidden := func(m property.Map) property.Map {
		return m.Set("employeeName", m.Get("employeeName").WithSecret(true))
	}

	found, err := c.resource.Read(c.ctx, p.ReadRequest{
		ID: "ws-9", Urn: urn, Inputs: hidden(inputs("Sam", "research")), Properties: hidden(state("Sam", "research", "10.20.0.1")),
	})
	require.NoError(t, err)
	assert.Equal(t, p.ReadResponse{ID: "ws-9", Inputs: hidden(inputs("Alex", "sales")), Properties: hidden(state("Alex", "sales", "10.9.9.9"))}, found)
}

func TestPreviewMakesNoCall(t *testing.T) {
	c := newClient(t)
	planned, err := c.resource.Create(c.ctx, p.CreateRequest{Urn: urn, Properties: inputs("Sam", "research"), DryRun: true})
	require.NoError(t, err)
	assert.True(t, planned.Properties.Get("ipAddress").IsComputed())

	renamed, err := c.rename(p.CreateResponse{ID: "ws-1", Properties: state("Sam", "research", "10.20.0.1")}, "Alex", true)
	require.NoError(t, err)
	assert.Equal(t, state("Alex", "research", "10.20.0.1"), renamed.Properties, "the address stays known")
	assert.Empty(t, c.TakeRequests())
}

func TestOnlyANewDepartmentReplaces(t *testing.T) {
	old := inputs("Sam", "research")
	for name, test := range map[string]struct {
		input string
		value property.Value
		want  p.DiffKind
	}{
		"name":               {"employeeName", property.New("Alex"), p.Update},
		"department":         {"department", property.New("sales"), p.UpdateReplace},
		"unknown department": {"department", kit.Unknown(), p.UpdateReplace},
		"made secret":        {"department", property.New("research").WithSecret(true), ""},
	} {
		diff, err := workstation.Entry.Resource.Diff(t.Context(), p.DiffRequest{Urn: urn, OldInputs: old, Inputs: old.Set(test.input, test.value)})
		require.NoError(t, err)
		assert.Equal(t, test.want, diff.DetailedDiff[test.input].Kind, name)
		assert.Equal(t, test.want != "", diff.HasChanges, name)
	}
}

func TestInputsAreChecked(t *testing.T) {
	for want, given := range map[string]property.Map{
		"has 0 characters":         inputs("", "research"),
		"is blank":                 inputs("Sam", " "),
		"contains a line break":    inputs("Sam\n", "research"),
		"apiUrl is not an input":   inputs("Sam", "research").Set("apiUrl", property.New("x")),
		"employeeName is required": texts("department", "research"),
	} {
		problems := workstation.Entry.Check(kit.Target{}, given)
		require.Len(t, problems, 1, want)
		assert.Contains(t, problems[0].Message, want)
	}
}
