// Package lspclient speaks enough of the Language Server Protocol to test and time a server.
package lspclient

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// Object is a JSON object.
type Object = map[string]any

// Diagnostic is what the callers need of a finding.
type Diagnostic struct{ Message string }

// Client is connected to one server. Its methods take absolute paths.
type Client struct {
	server *exec.Cmd
	check  func(error)
	in     io.Writer
	out    *bufio.Reader
	// serial numbers both requests and versions of files.
	serial int
	// published holds each file's diagnostics, if any have come since it was last sent.
	published map[string][]Diagnostic
}

// patience is how long a silent server is waited for.
const patience = time.Minute

// Start starts a server on the folder server.Dir. The result of each step goes to check, which must not return on an error.
func Start(server *exec.Cmd, check func(error)) *Client {
	in, err := server.StdinPipe()
	check(err)
	out, err := server.StdoutPipe()
	check(err)
	server.Stderr = os.Stderr
	check(server.Start())
	c := &Client{server: server, check: check, in: in, out: bufio.NewReader(out), published: map[string][]Diagnostic{}}
	c.Call("initialize", Object{
		"processId": os.Getpid(), "rootUri": uri(server.Dir),
		"capabilities": Object{"workspace": Object{"configuration": true}},
	}, new(any))
	c.notify("initialized", Object{})
	return c
}

// Stop kills the server.
func (c *Client) Stop() { _, _ = c.server.Process.Kill(), c.server.Wait() }

func uri(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// At gives the parameters of a request about the position in a file that follows the text before.
func At(path, before string) Object {
	line := before[strings.LastIndex(before, "\n")+1:]
	return Object{
		"textDocument": Object{"uri": uri(path)},
		"position":     Object{"line": strings.Count(before, "\n"), "character": len(utf16.Encode([]rune(line)))},
	}
}

// Open opens a file with this text.
func (c *Client) Open(path, text string) {
	document := c.nextVersion(path)
	document["languageId"], document["text"] = "yaml", text
	c.notify("textDocument/didOpen", Object{"textDocument": document})
}

// Change replaces the text of an open file.
func (c *Client) Change(path, text string) {
	c.notify("textDocument/didChange", Object{"textDocument": c.nextVersion(path), "contentChanges": []Object{{"text": text}}})
}

// Save tells the server that the caller has written an open file.
func (c *Client) Save(path string) {
	delete(c.published, uri(path))
	c.notify("textDocument/didSave", Object{"textDocument": Object{"uri": uri(path)}})
}

func (c *Client) nextVersion(path string) Object {
	delete(c.published, uri(path))
	c.serial++
	return Object{"uri": uri(path), "version": c.serial}
}

// Await waits until the server publishes diagnostics for the file that are as wanted.
func (c *Client) Await(path string, wanted func([]Diagnostic) bool) []Diagnostic {
	for {
		if diagnostics, arrived := c.published[uri(path)]; arrived && wanted(diagnostics) {
			return diagnostics
		}
		c.receive()
	}
}

// Call sends a request, and decodes the answer into result.
func (c *Client) Call(method string, params, result any) {
	c.serial++
	c.send(Object{"id": c.serial, "method": method, "params": params})
	for {
		if m := c.receive(); m.Method == "" {
			if m.Error != nil {
				c.check(fmt.Errorf("%s: %s", method, m.Error.Message))
			}
			c.check(json.Unmarshal(m.Result, result))
			return
		}
	}
}

func (c *Client) notify(method string, params Object) {
	c.send(Object{"method": method, "params": params})
}

func (c *Client) send(body Object) {
	body["jsonrpc"] = "2.0"
	encoded, err := json.Marshal(body)
	c.check(err)
	_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(encoded), encoded)
	c.check(err)
}

type message struct {
	ID, Params, Result json.RawMessage
	Method             string
	Error              *struct{ Message string }
}

// receive reads one message, and deals with it unless it is an answer.
func (c *Client) receive() (m message) {
	defer time.AfterFunc(patience, func() { _ = c.server.Process.Kill() }).Stop()
	header, err := textproto.NewReader(c.out).ReadMIMEHeader()
	if err != nil {
		c.check(fmt.Errorf("%s ended, or was silent for %s: %w\nits last diagnostics: %.2000s", c.server, patience, err, fmt.Sprint(c.published)))
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	c.check(err)
	body := make([]byte, length)
	_, err = io.ReadFull(c.out, body)
	c.check(err)
	c.check(json.Unmarshal(body, &m))

	switch {
	case m.Method == "textDocument/publishDiagnostics":
		var params struct {
			URI         string
			Diagnostics []Diagnostic
		}
		c.check(json.Unmarshal(m.Params, &params))
		c.published[params.URI] = params.Diagnostics
	case m.Method == "workspace/configuration":
		// yaml-language-server asks for "yaml" first, and by default fetches schemas from the internet.
		off := Object{"enable": false}
		yaml := Object{"schemaStore": off, "kubernetesCRDStore": off, "validate": true, "hover": true, "completion": true}
		c.send(Object{"id": m.ID, "result": []Object{yaml, {}, {}, {}}})
	case m.Method != "" && m.ID != nil:
		c.send(Object{"id": m.ID, "result": nil})
	}
	return m
}
