package lsp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components"
)

// actions asks about a line, counted from 1.
func (e *editor) actions(name string, line uint32, only ...protocol.CodeActionKind) (actions []*protocol.CodeAction) {
	at := protocol.Position{Line: line - 1}
	offered, err := e.CodeAction(e.t.Context(), &protocol.CodeActionParams{
		TextDocument: e.id(name), Range: protocol.Range{Start: at, End: at}, Context: protocol.CodeActionContext{Only: only},
	})
	require.NoError(e.t, err)
	for _, action := range offered {
		actions = append(actions, action.(*protocol.CodeAction))
	}
	return actions
}

func TestFixes(t *testing.T) {
	const name = "net/Pulumi.yaml"
	for _, save := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n", "name: net", bom+"name: net", "{bucketName", "{tags: {a: 😀}, bucketName")} {
		e := newEditor(t, twoTeams)
		clean := save.Replace(e.text(name))
		e.set(name, strings.NewReplacer("bucketName", "bucketNme", "properties", "Properties", "outputs", "Outputs").Replace(clean))
		e.settle()
		assert.Empty(t, e.actions(name, 2, protocol.CodeActionKindQuickFix))
		assert.Empty(t, e.actions(name, 7, protocol.CodeActionKindRefactor))

		// A guess is offered, but is no part of fixing all.
		all := e.actions(name, 1, protocol.CodeActionKindSource)
		require.Len(t, all, 1)
		e.apply(all[0].Edit)
		guesses := e.actions(name, 7) // without waiting for the diagnostics
		require.Len(t, guesses, 1)
		assert.False(t, *guesses[0].IsPreferred)
		assert.Equal(t, protocol.String("unknown-input"), guesses[0].Diagnostics[0].Code)
		e.apply(guesses[0].Edit)
		assert.Equal(t, map[string]string{name: clean}, e.buffers)
	}
}

func TestFixingAllKnowsWhichOutputsAreRead(t *testing.T) {
	e := newEditor(t, twoTeams)
	e.replace("net/Pulumi.yaml", "vpc.vpcId", "vpc.VpcId")
	e.set("unread/Pulumi.yaml", "name: unread\nruntime: yaml\nresources: {logs: {type: secopslog:index:SecureBucket}}\noutputs: {logs: '${logs.BucketName}'}\n")
	e.set("other/Pulumi.yaml", "name: other\nruntime: yaml\nresources: {logs: {type: secopslog:index:SecureBucket, options: {Protect: true}}}\n")
	e.settle()
	assert.Empty(t, e.actions("net/Pulumi.yaml", 1, protocol.CodeActionKindSourceFixAll))
	all := e.actions("unread/Pulumi.yaml", 1, protocol.CodeActionKindSourceFixAll)
	require.Len(t, all, 1)
	e.apply(all[0].Edit)
	e.expect("net/", "other/")
}

func TestARenameByHandIsOfferedItsAlias(t *testing.T) {
	const name = "shop/Pulumi.yaml"
	e := newFolder(t, shop)
	e.commit()
	e.start(components.Catalog(), ".").set(name, strings.NewReplacer("  orders:", "  sales:", "${orders.", "${sales.").Replace(e.text(name)))
	e.save(name)
	e.settle()
	e.set(name, "\n"+e.text(name))
	assert.Empty(t, e.actions(name, 7), "its edit is for the saved text")
	e.save(name)
	e.settle()
	offered := e.actions(name, 7)
	require.Len(t, offered, 1)
	e.apply(offered[0].Edit)
	e.save(name)
	e.expect()
}
