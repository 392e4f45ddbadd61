// Package editor tests the JSON Schemas with the tools that people use them in. Start it with ./run.
package editor

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

type object = map[string]any

type message struct {
	ID     *int            `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
}

// client speaks just enough of the Language Server Protocol.
type client struct {
	t      *testing.T
	in     io.Writer
	out    *bufio.Reader
	lastID int
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startServer(t *testing.T) *client {
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	server := exec.CommandContext(ctx, "yaml-language-server", "--stdio")
	in, err := server.StdinPipe()
	must(t, err)
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() {
		stop()
		_ = server.Wait() // it was killed
	})
	c := &client{t: t, in: in, out: bufio.NewReader(out)}
	c.call("initialize", object{"capabilities": object{"workspace": object{"configuration": true}}}, new(any))
	c.send(object{"method": "initialized", "params": object{}})
	return c
}

func (c *client) send(body object) {
	body["jsonrpc"] = "2.0"
	encoded, err := json.Marshal(body)
	must(c.t, err)
	_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(encoded), encoded)
	must(c.t, err)
}

// receive returns the next response or notification, answering the server's own requests meanwhile.
func (c *client) receive() message {
	for {
		header, err := textproto.NewReader(c.out).ReadMIMEHeader()
		must(c.t, err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		must(c.t, err)
		body := make([]byte, length)
		_, err = io.ReadFull(c.out, body)
		must(c.t, err)
		var m message
		must(c.t, json.Unmarshal(body, &m))
		if m.ID == nil || m.Method == "" {
			return m
		}
		// The first section asked for is "yaml". The schema store would be fetched from the internet.
		settings := object{"schemaStore": object{"enable": false}, "validate": true, "hover": true, "completion": true}
		c.send(object{"id": m.ID, "result": []any{settings, object{}, object{}, object{}, object{}}})
	}
}

func (c *client) call(method string, params, result any) {
	c.lastID++
	c.send(object{"id": c.lastID, "method": method, "params": params})
	for {
		if m := c.receive(); m.ID != nil && *m.ID == c.lastID {
			must(c.t, json.Unmarshal(m.Result, result))
			return
		}
	}
}
