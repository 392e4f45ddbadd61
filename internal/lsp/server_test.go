package lsp

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
)

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func TestTheOrderOfASession(t *testing.T) {
	call := func(id int, method string) string {
		return frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{"capabilities":{}}}`, id, method))
	}
	exit := frame(`{"jsonrpc":"2.0","method":"exit"}`)
	serve := func(input string) (string, error) {
		var out bytes.Buffer
		err := Serve(t.Context(), Options{Catalog: components.Catalog(), In: strings.NewReader(input), Out: &out, Log: io.Discard})
		return out.String(), err
	}
	out, err := serve(call(1, "shutdown") + call(2, "initialize") + frame("{") + call(3, "initialize") + call(4, "shutdown") + call(5, "shutdown") + exit + call(6, "shutdown"))
	require.NoError(t, err)
	assert.Regexp(t, `(?s)"id":1,"error":{"code":-32002.*"id":2,"result":{.*"id":null,"error":{"code":-32700.*"id":3,"error":{"code":-32600.*"id":4,"result":null.*"id":5,"error":{"code":-32600[^\n]*$`, out)
	for _, end := range []string{exit, "", "Content-Length: 9\r\n\r\n{"} {
		_, err = serve(call(1, "initialize") + end)
		assert.ErrorIs(t, err, ErrNoShutdown)
	}
}

func TestNoInputEndsTheServer(t *testing.T) {
	e := newEditor(t, twoTeams)
	e.open("net/Pulumi.yaml")
	inputs := []string{"\r\n", "noise\x00\xff", "Content-Length: 0\r\n\r\n", "Content-Length: -1\r\n\r\n{}", "Content-Length: x\r\n\r\n{}", "Content-Length: 2\r\n\r\n{\"too\":\"short\"}"}
	for _, body := range []string{"{", "null", "[]", "[1]", "{}", `{"jsonrpc":"2.0","id":{},"method":1}`, `{"jsonrpc":"2.0","id":99999,"result":1}`, strings.Repeat("[", 1<<20),
		`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + "}"} {
		inputs = append(inputs, frame(body))
	}
	position := `{"line":4294967295,"character":4294967295}`
	for _, method := range protocol.Methods {
		for _, params := range []string{
			"null", "[]", "{}", `{"textDocument":{"uri":"file://%zz/\u0000/Pulumi.yaml"},"contentChanges":[null]}`,
			fmt.Sprintf(`{"textDocument":{"uri":%q},"newName":"x","position":%s,"range":{"start":%[2]s,"end":%[2]s}}`, e.uri("net/Pulumi.yaml"), position),
		} {
			if method.Method != protocol.MethodExit && method.Method != protocol.MethodShutdown && method.Method != protocol.MethodTextDocumentDidClose && method.Method != protocol.MethodTextDocumentDidOpen {
				inputs = append(inputs, frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":"x","method":%q,"params":%s}`, method.Method, params)),
					frame(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method.Method, params)))
			}
		}
	}
	for _, input := range inputs {
		_, err := io.WriteString(e.input, input)
		require.NoError(t, err)
	}
	e.expect()

	far := protocol.Position{Line: 1 << 31, Character: 1 << 31}
	e.change("net/Pulumi.yaml", &protocol.TextDocumentContentChangePartial{Range: protocol.Range{Start: far, End: protocol.Position{Line: 99}}, Text: "  out: ${nothing}"})
	e.expect("net/Pulumi.yaml:10:")
	e.set("huge/Pulumi.yaml", strings.Repeat("#", 2*load.MaxFileBytes))
	e.expect("huge/Pulumi.yaml:1:1 error limit", "net/")
	e.set("huge/Pulumi.yaml", "name: huge\nruntime: yaml\noutputs: {out: ["+strings.Repeat("!x a, ", 1500)+"]}\n")
	last := e.diagnostics("huge/Pulumi.yaml")
	require.Len(t, last, 1001)
	assert.Contains(t, last[1000].Message, "500 more findings")
}

type fragileArgs struct {
	Size int `pulumi:"size" doc:"A size."`
}

type fragileOutputs struct {
	pulumi.ResourceState
	kit.Stamp
}

func TestATeamsComponentThatPanics(t *testing.T) {
	check := func(in kit.Value, _ kit.Target) {
		if size, _ := in.Field("size").Int(); size == 0 {
			panic("Marker")
		}
	}
	fragile := kit.NewComponent(kit.Definition{Token: "acme:index:Fragile", Summary: "Ours.", Version: "1.0.0", CheckInputs: check},
		func(*kit.Builder, fragileArgs, *fragileOutputs) error { panic("in the constructor") })
	e := newFolder(t, twoTeams+"-- own/Pulumi.yaml --\nname: own\nruntime: yaml\n")
	e.commit()
	e.start(components.Catalog().With(fragile.Entry).Without(components.Catalog().Entries()[0]), "own")
	e.set("own/Pulumi.yaml", "name: own\nruntime: yaml\nresources:\n  a: {type: acme:index:Fragile, properties: {size: 0}}\n")
	e.expect("own/Pulumi.yaml:1:1 error .*not checked: .* has a bug")
	e.replace("own/Pulumi.yaml", "size: 0", "size: 1")
	e.expect()
	e.save("own/Pulumi.yaml")
	e.expect("own/Pulumi.yaml:.* error cannot-plan")
}

// footprint is what the process holds on to.
func footprint() (heap int64, goroutines int) {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc), runtime.NumGoroutine()
}

func TestMemoryStaysFlat(t *testing.T) {
	const name = "team/app/Pulumi.yaml"
	e := newFolder(t, twoTeams)
	e.commit()
	original := e.start(components.Catalog(), ".").text(name)
	grows := func(steps int, step func(i int)) (heap int64, goroutines int) {
		for i := range steps / 4 {
			step(-i)
		}
		e.settle()
		heapBefore, goroutinesBefore := footprint()
		for i := range steps {
			step(i)
		}
		e.settle()
		heap, goroutines = footprint()
		t.Logf("%d steps: %+d bytes, %+d goroutines", steps, heap-heapBefore, goroutines-goroutinesBefore)
		return heap - heapBefore, goroutines - goroutinesBefore
	}

	heap, goroutines := grows(10_000, func(i int) {
		e.set(name, original+fmt.Sprintf("  b%d: {type: acme:index:T%[1]d, properties: {p%[1]d: \"${r%[1]d}\"}}\n", i))
		if i%10 == 0 { // the rest come in bursts
			e.settle()
		}
	})
	assert.Less(t, heap, int64(200<<10))
	assert.Less(t, goroutines, 5)

	heap, goroutines = grows(20, func(i int) {
		e.set(name, strings.Replace(original, "two-", fmt.Sprintf("two%d", i), 1))
		e.save(name)
		if i%2 == 0 { // the others are cancelled on their way
			e.settle()
		}
	})
	assert.Less(t, heap, int64(1<<20))
	assert.Less(t, goroutines, 5)
}
