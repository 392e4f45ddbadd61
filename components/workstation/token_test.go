package workstation_test

import (
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/workstation/workstationtest"
)

func TestATokenFromTheEnvironmentGoesOnlyToItsAddress(t *testing.T) {
	c, other := newClient(t), workstationtest.NewServer(t)
	t.Setenv(urlVariable, c.URL+"/")
	t.Setenv(tokenVariable, token)

	for _, configured := range []string{"", c.URL, other.URL} {
		c.configure(configured, "")
		_, err := c.create()
		require.NoError(t, err, "the other server refuses any token")
	}
	assert.Len(t, c.Workstations(), 2)
	assert.Len(t, other.Workstations(), 1)

	t.Setenv(urlVariable, "")
	c.configure(c.URL, "")
	_, err := c.create()
	require.ErrorContains(t, err, tokenVariable+" is sent only to the address in "+urlVariable)
}

func TestAConfiguredTokenComesFirst(t *testing.T) {
	c := newClient(t)
	t.Setenv(urlVariable, c.URL)
	t.Setenv(tokenVariable, "stale")
	c.configure("", token)
	_, err := c.create()
	require.NoError(t, err)
}

// A preview checks the address and sends nothing, so none of these is contacted.
func TestAddresses(t *testing.T) {
	c := newClient(t)
	preview := func(address, token string) error {
		c.configure(address, token)
		_, err := c.resource.Create(c.ctx, p.CreateRequest{Urn: urn, Properties: inputs("Sam", "research"), DryRun: true})
		return err
	}
	for address, want := range map[string]string{
		"":                             "has no address",
		"api.invalid":                  "is not an HTTP or HTTPS URL",
		"ftp://api.invalid":            "is not an HTTP or HTTPS URL",
		"https://me:pw@api.invalid":    "contains a user",
		"https://api.invalid/?key=pw":  "a query",
		"http://api.invalid":           "is plain HTTP",
		"http://127.0.0.1.api.invalid": "is plain HTTP",
		"http://localhost.invalid":     "is plain HTTP",
	} {
		err := preview(address, token)
		require.ErrorContains(t, err, want, address)
		assert.NotContains(t, err.Error(), "pw")
	}
	for _, address := range []string{"https://api.invalid/v2/", "http://localhost:1", "http://[::1]:1"} {
		require.NoError(t, preview(address, token), address)
	}
	require.NoError(t, preview("http://api.invalid", ""), "without a token there is nothing to expose")

	c.ctx = kit.WithOffline(c.ctx)
	require.NoError(t, preview("", ""), "the sandbox needs no address")
}

func TestRedirects(t *testing.T) {
	c, other := newClient(t), workstationtest.NewServer(t)

	c.configure(c.URL+"/v1", token)
	c.Inject(answer(308, "", "Location", "/workstations"))
	made, err := c.create()
	require.NoError(t, err)
	assert.Equal(t, []string{"POST /v1/workstations", "POST /workstations"}, c.TakeRequests())

	c.Inject(answer(307, "", "Location", other.URL+"/workstations"))
	_, err = c.create()
	require.ErrorContains(t, err, "redirects are not followed")
	assert.Empty(t, other.TakeRequests())

	c.Inject(answer(302, "", "Location", "/workstations/"+made.ID))
	require.ErrorContains(t, c.delete(made.ID), "redirects are not followed", "it would arrive as a GET")
}
