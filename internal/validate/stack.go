package validate

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

// stackCheck applies the rules to one stack's values while they are evaluated.
type stackCheck struct {
	*eval.Evaluation
	program  *programCheck
	settings repoconfig.Settings

	defaultAWS awsScope
	// noDefault lists the packages whose default provider the stack disables.
	noDefault   []string
	registered  map[*eval.Resource]*resource
	urns        map[urnKey]*resource
	needsRegion []string
	facts       facts
	provenances kit.Provenances
}

func (p *programCheck) checkStack(stack string, rules repoconfig.Settings) *stackCheck {
	e := &stackCheck{
		Evaluation: p.NewEvaluation(stack), program: p, settings: rules,
		registered: make(map[*eval.Resource]*resource, len(p.Resources)), urns: make(map[urnKey]*resource, len(p.Resources)),
	}
	if p.Abandoned {
		return e
	}
	if e.StackFile != nil {
		e.checkStackFile()
	}
	e.ReadConfig()
	e.configureProviders()
	e.Run(e.register)
	e.checkAliases()
	e.checkChildren()
	e.checkOrder()
	e.checkTrust()
	e.collectReads()
	return e
}

func (e *stackCheck) checkStackFile() {
	if _, err := tokens.ParseStackName(e.Stack); err != nil {
		e.Fail(eval.Origin{File: e.StackFile}, schema.RuleBadValue, "name the stack with letters, digits, hyphens, underscores and periods",
			"%s cannot be a stack's name", kit.Quote(e.Stack))
	}
	e.checkSecretsProvider()
	findings, mismatches := e.Program.Catalog.Stack().Check(e.StackFile, e.explainStackKey)
	e.program.mismatches = append(e.program.mismatches, mismatches...)
	for _, f := range slices.Concat(e.StackFile.Findings, findings) {
		e.Add(f)
	}
}

func (e *stackCheck) explainStackKey(unknown schema.UnknownKey) {
	name, _ := e.Program.ConfigName(unknown.Key.Value)
	e.Misplaced[name] = true
	for key := range load.Pairs(unknown.Value) {
		inner, _ := e.Program.ConfigName(key.Value)
		e.Misplaced[inner] = true
	}
	if !fenceKey("stack", ruleFenceConfig, unknown) && (strings.Contains(unknown.Key.Value, ":") || e.Program.Declares(name)) {
		unknown.Hint = "indent it under config"
		e.Program.Editor.Move(unknown.Finding, e.StackFile, unknown.Key, "config")
	}
}
