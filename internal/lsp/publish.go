package lsp

import (
	"context"
	"reflect"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
)

// publisher sends the editor the diagnostics that differ from those it has.
type publisher struct {
	client protocol.Client
	sent   map[string]sent
}

type sent struct {
	findings []finding.Finding
	// open is nil for a file on disk.
	open *document
	uri  uri.URI
}

func (p *publisher) publish(ctx context.Context, v *view, files map[string][]finding.Finding) {
	open := make(map[string]*document, len(v.documents))
	for _, d := range v.documents {
		if open[d.name] == nil {
			open[d.name] = d
		}
	}
	// A failed write ends the connection, and with it the server.
	send := func(params *protocol.PublishDiagnosticsParams) { _ = p.client.PublishDiagnostics(ctx, params) }
	retract := func(file uri.URI) {
		params := &protocol.PublishDiagnosticsParams{URI: file, Diagnostics: []protocol.Diagnostic{}}
		if d := v.document(file); d != nil {
			params.Version.Set(*d.version)
		}
		send(params)
	}
	for name, last := range p.sent {
		if _, stays := files[name]; !stays && len(last.findings) > 0 {
			retract(last.uri)
		}
	}
	earlier, convert := p.sent, newConverter(v)
	p.sent = make(map[string]sent, len(files))
	update := func(name string) {
		findings, shown := files[name]
		if _, done := p.sent[name]; done || !shown {
			return
		}
		last, known := earlier[name]
		if p.sent[name] = last; known && last.open == open[name] && reflect.DeepEqual(last.findings, findings) {
			return
		}
		d := convert.file(name)
		if len(last.findings) > 0 && last.uri != d.uri {
			retract(last.uri)
		}
		params := &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: convert.diagnostics(findings)}
		if d.version != nil {
			params.Version.Set(*d.version)
		}
		send(params)
		p.sent[name] = sent{findings, open[name], d.uri}
	}
	for _, d := range v.documents { // the one being typed in is first
		update(d.name)
	}
	for name := range files {
		update(name)
	}
}

// converter puts findings in the editor's terms. It reads each file once.
type converter struct {
	view  *view
	files map[string]*document
}

func newConverter(v *view) converter { return converter{v, map[string]*document{}} }

func (c converter) file(name string) *document {
	if c.files[name] == nil {
		c.files[name] = c.view.file(name)
	}
	return c.files[name]
}

// diagnostics stops at a thousand, where editors do, or earlier if they lie far along huge lines.
func (c converter) diagnostics(findings []finding.Finding) []protocol.Diagnostic {
	const most, longLine = 1000, 10_000
	diagnostics, room := []protocol.Diagnostic{}, most
	for i, f := range findings {
		if room <= 0 {
			f = finding.Finding{
				Severity: finding.Error, Place: f.Place, Hint: "run blueprint validate to see them all",
				Message: "this file has " + report.Plural(len(findings)-i, "more finding"),
			}
			return append(diagnostics, c.diagnostic(f))
		}
		diagnostics, room = append(diagnostics, c.diagnostic(f)), room-1-f.Column/longLine
	}
	return diagnostics
}

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error: protocol.DiagnosticSeverityError, finding.Warning: protocol.DiagnosticSeverityWarning, plan.Notice: protocol.DiagnosticSeverityInformation,
}

func (c converter) diagnostic(f finding.Finding) protocol.Diagnostic {
	d := protocol.Diagnostic{Range: c.file(f.File).rangeOf(f.Place), Severity: severities[f.Severity], Source: protocol.NewOptional("blueprint")}
	if f.Rule != "" {
		d.Code = protocol.String(f.Rule)
	}
	for _, related := range f.Related {
		file := c.file(related.File)
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{URI: file.uri, Range: file.rangeOf(related.Place)}, Message: report.Escape(related.Note),
		})
	}
	// The editor shows the place, and so the resource and input.
	d.Message = protocol.String(report.Details(finding.Finding{Message: f.Message, Hint: f.Hint, Stacks: f.Stacks}))
	return d
}
