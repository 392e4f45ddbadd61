// Package analyzer serves policies to Pulumi's engine, embedded or stock. A policy pack's main calls [Run].
package analyzer

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

type server struct {
	pulumirpc.UnimplementedAnalyzerServer

	name, version string
	observe       func(policy.Finding)

	mutex    sync.Mutex
	options  policy.Options
	levels   map[string]pulumirpc.EnforcementLevel
	preview  bool
	stack    *policy.Stack
	reported map[string]bool
}

// New returns the policy pack for one run of an embedded engine. Observe is given each finding that
// the engine is told of, as a warning if it is advisory.
func New(options policy.Options, observe func(policy.Finding)) pulumirpc.AnalyzerServer {
	return newServer(kit.PackageName, kit.Version, options, observe)
}

func newServer(name, version string, options policy.Options, observe func(policy.Finding)) *server {
	return &server{
		name: name, version: version, observe: observe, options: options,
		levels: defaultLevels(options.Rules), stack: policy.NewStack(nil, options), reported: map[string]bool{},
	}
}

func (s *server) ConfigureStack(_ context.Context, req *pulumirpc.AnalyzerStackConfigureRequest) (*pulumirpc.AnalyzerStackConfigureResponse, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.preview = req.GetDryRun()
	return &pulumirpc.AnalyzerStackConfigureResponse{}, nil
}

// Remediate changes nothing. The engine asks for every resource.
func (*server) Remediate(context.Context, *pulumirpc.AnalyzeRequest) (*pulumirpc.RemediateResponse, error) {
	return &pulumirpc.RemediateResponse{}, nil
}

// Analyze checks a resource's inputs before it is made, and remembers them.
func (s *server) Analyze(_ context.Context, req *pulumirpc.AnalyzeRequest) (*pulumirpc.AnalyzeResponse, error) {
	inputs, err := propertyrpc.Unmarshal(req.GetProperties())
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	findings := s.stack.Register(policy.Resource{
		URN: req.GetUrn(), Type: req.GetType(), Parent: req.GetOptions().GetParent(), NoProvider: req.GetProvider() == nil,
		Inputs: policy.Known(inputs), Provider: onDemand(req.GetProvider().GetProperties()),
	})
	// Outside a preview it is the repeated finding that stops the next resource.
	return s.respond(findings, !s.preview), nil
}

// AnalyzeStack checks what only the whole stack shows. The outputs tell which resource an id belongs to.
func (s *server) AnalyzeStack(ctx context.Context, req *pulumirpc.AnalyzeStackRequest) (*pulumirpc.AnalyzeResponse, error) {
	if ctx.Err() != nil { // An interrupted run has registered only a part of its stack.
		return &pulumirpc.AnalyzeResponse{}, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// The engine's list is in no order, and which of two came first decides a finding.
	var resources []policy.Resource
	positions := map[string]int{}
	for _, node := range s.stack.Nodes {
		if i, again := positions[node.URN]; again {
			resources[i] = node.Resource
			continue
		}
		positions[node.URN], resources = len(resources), append(resources, node.Resource)
	}
	for _, r := range req.GetResources() {
		if i, registered := positions[r.GetUrn()]; registered {
			resources[i].Outputs = onDemand(r.GetProperties())
			continue
		}
		// The engine lists what a targeted run keeps. After a refresh it also lists what the run
		// deleted, and each renamed resource under its old URN, and nothing tells these apart.
		resources = append(resources, policy.Resource{
			URN: r.GetUrn(), Type: r.GetType(), Parent: r.GetParent(), Outputs: onDemand(r.GetProperties()), ContextOnly: true,
		})
	}
	s.stack = policy.NewStack(resources, s.options)
	return s.respond(s.stack.Check(), false), nil
}

// onDemand gives no values for what it cannot decode, and the rules take no values as unknown.
func onDemand(values *structpb.Struct) func() property.Map {
	return sync.OnceValue(func() property.Map {
		decoded, _ := propertyrpc.Unmarshal(values)
		return decoded
	})
}

func (s *server) respond(findings []policy.Finding, repeatMandatory bool) *pulumirpc.AnalyzeResponse {
	response := &pulumirpc.AnalyzeResponse{}
	for _, f := range findings {
		level, cause := s.levels[f.Rule], s.stack.Cause(f)
		repeat := repeatMandatory && level != pulumirpc.EnforcementLevel_ADVISORY
		if level == pulumirpc.EnforcementLevel_DISABLED || s.reported[cause] && !repeat {
			continue
		}
		s.reported[cause] = true
		if level == pulumirpc.EnforcementLevel_ADVISORY {
			f.Severity = finding.Warning
		}
		s.observe(f)
		response.Diagnostics = append(response.Diagnostics, &pulumirpc.AnalyzeDiagnostic{
			PolicyName: f.Rule, PolicyPackName: s.name, PolicyPackVersion: s.version,
			EnforcementLevel: level, Urn: f.URN,
			Message: report.Escape(f.Message) + "\n" + report.Escape(f.Hint),
		})
	}
	return response
}
