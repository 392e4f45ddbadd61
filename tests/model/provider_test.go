package model

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// provider serves an account as pulumi-aws. The sandbox supplies checks, diffs and made-up outputs.
type provider struct {
	plugin.Provider
	account *account
	// Every instance of an attached provider reaches the one server, each on its own connection.
	instances sync.Map
	// trap is called before each create, update and delete, and may fail it.
	trap  atomic.Pointer[func(call) error]
	draws atomic.Int64
}

type instance struct {
	plugin.Provider
	region string
}

// call is a request to change the resource of a certain name in the stack.
type call struct{ verb, name string }

func newSandbox() plugin.Provider { return sandbox.New(components.Catalog(), sandbox.Account{}) }

func attachProvider(t *testing.T, a *account) *provider {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p, server := &provider{Provider: newSandbox(), account: a}, grpc.NewServer()
	pulumirpc.RegisterResourceProviderServer(server, plugin.NewProviderServer(p))
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	t.Setenv("PULUMI_DEBUG_PROVIDERS", fmt.Sprint("aws:", listener.Addr().(*net.TCPAddr).Port))
	return p
}

func (*provider) Attach(string) error { return nil }

func connection(ctx context.Context) string {
	client, _ := peer.FromContext(ctx)
	return client.Addr.String()
}

func (p *provider) Configure(ctx context.Context, req plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	configured := instance{newSandbox(), object{inputs: req.Inputs}.input("region")}
	p.instances.Store(connection(ctx), configured)
	return configured.Configure(ctx, req)
}

func (p *provider) instance(ctx context.Context) instance {
	configured, _ := p.instances.Load(connection(ctx))
	return configured.(instance)
}

// unique makes the sandbox draw a name or id that it has not drawn before, as AWS and Pulumi do.
func (p *provider) unique(urn resource.URN) resource.URN {
	return resource.URN(strings.Replace(string(urn), "urn:pulumi:", fmt.Sprint("urn:pulumi:", p.draws.Add(1)), 1))
}

func kindOf(token string) string { return token[strings.LastIndex(token, ":")+1:] }

// change runs one call that changes the account.
func (p *provider) change(verb string, urn resource.URN, apply func(kind string) error) error {
	if trap := p.trap.Load(); trap != nil {
		if err := (*trap)(call{verb, urn.Name()}); err != nil {
			return err
		}
	}
	p.account.Lock()
	defer p.account.Unlock()
	return apply(kindOf(string(urn.Type())))
}

func (p *provider) Invoke(ctx context.Context, req plugin.InvokeRequest) (plugin.InvokeResponse, error) {
	return p.instance(ctx).Invoke(ctx, req)
}

func (p *provider) Check(ctx context.Context, req plugin.CheckRequest) (plugin.CheckResponse, error) {
	req.URN = p.unique(req.URN)
	return p.instance(ctx).Check(ctx, req)
}

func (p *provider) Create(ctx context.Context, req plugin.CreateRequest) (plugin.CreateResponse, error) {
	req.URN = p.unique(req.URN)
	in := p.instance(ctx)
	made, err := in.Create(ctx, req)
	if err != nil || req.Preview {
		return made, err
	}
	return made, p.change("create", req.URN, func(kind string) error {
		return p.account.create(object{
			kind: kind, id: string(made.ID), region: in.region, name: req.URN.Name(), inputs: req.Properties, outputs: made.Properties,
		})
	})
}

func (p *provider) Update(ctx context.Context, req plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	in := p.instance(ctx)
	made, err := in.Update(ctx, req)
	if err != nil || req.Preview {
		return made, err
	}
	return made, p.change("update", req.URN, func(kind string) error {
		return p.account.update(object{kind: kind, id: string(req.ID), region: in.region, inputs: req.NewInputs, outputs: made.Properties})
	})
}

func (p *provider) Delete(ctx context.Context, req plugin.DeleteRequest) (plugin.DeleteResponse, error) {
	return plugin.DeleteResponse{}, p.change("delete", req.URN, func(kind string) error {
		return p.account.delete(kind, p.instance(ctx).region, string(req.ID))
	})
}

func (p *provider) Read(ctx context.Context, req plugin.ReadRequest) (plugin.ReadResponse, error) {
	p.account.Lock()
	defer p.account.Unlock()
	o, exists := p.account.objects.find(kindOf(string(req.URN.Type())), p.instance(ctx).region, string(req.ID))
	if !exists {
		return plugin.ReadResponse{}, nil
	}
	if o.kind == "SecurityGroup" {
		o.outputs = o.outputs.Set("ingress", p.rulesOf(o, "SecurityGroupIngressRule")).Set("egress", p.rulesOf(o, "SecurityGroupEgressRule"))
	}
	return plugin.ReadResponse{ReadResult: plugin.ReadResult{ID: req.ID, Inputs: &o.inputs, Outputs: &o.outputs}}, nil
}

// rulesOf lists a group's rules as reading the group returns them, whoever made them.
func (p *provider) rulesOf(group object, kind string) property.Value {
	rules := []property.Value{}
	for _, rule := range p.account.objects.sorted() {
		if rule.kind != kind || rule.input("securityGroupId") != group.id {
			continue
		}
		list := func(input string) property.Value {
			if rule.input(input) == "" {
				return property.New([]property.Value{})
			}
			return property.New([]property.Value{rule.inputs.Get(input)})
		}
		rules = append(rules, property.New(map[string]property.Value{
			"protocol": rule.inputs.Get("ipProtocol"), "fromPort": rule.inputs.Get("fromPort"), "toPort": rule.inputs.Get("toPort"),
			"cidrBlocks": list("cidrIpv4"), "ipv6CidrBlocks": list("cidrIpv6"), "securityGroups": list("referencedSecurityGroupId"),
			"prefixListIds": list("prefixListId"), "self": property.New(false), "description": property.New(rule.input("description")),
		}))
	}
	return property.New(rules)
}
