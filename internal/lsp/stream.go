package lsp

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// stream reads on after a malformed message, where the library's own would end the connection.
type stream struct {
	jsonrpc2.Stream // only writes
	in              *bufio.Reader
	ended           atomic.Bool
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReader(in), Stream: jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out})}
}

func (s *stream) end() { s.ended.Store(true) }

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for !s.ended.Load() {
		body, err := s.next()
		if err != nil {
			return nil, 0, err
		}
		if message, err := jsonrpc2.DecodeMessage(body); err == nil {
			return message, int64(len(body)), nil
		}
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, jsonrpc2.ErrParse)); err != nil {
			return nil, 0, err
		}
	}
	return nil, 0, io.EOF
}

// next skips whatever comes before a Content-Length header, such as the rest of a message whose length was wrong.
func (s *stream) next() ([]byte, error) {
	const header = "content-length:"
	for length := int64(0); ; {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		line = strings.ToLower(strings.TrimSpace(line))
		if at := strings.LastIndex(line, header); at >= 0 {
			length, _ = strconv.ParseInt(strings.TrimSpace(line[at+len(header):]), 10, 64)
		} else if line == "" && length > 0 {
			return io.ReadAll(io.LimitReader(s.in, length))
		}
	}
}

// codec knows the protocol's union types.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
