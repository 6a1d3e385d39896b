package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/qlab/qlab/lab"
)

// maxMessageSize leaves room for the envelope around the largest arguments.
const maxMessageSize = lab.MaxRequestSize + 64<<10

// A message is one line of input. One that is too large has no text, but still
// has its id and method, so that its sender gets an answer.
type message struct {
	ID       mcp.RequestId `json:"id"`
	Method   mcp.MCPMethod `json:"method"`
	text     []byte
	tooLarge bool
}

// readMessage may return a message and an error: the last line needs no newline.
func readMessage(in *bufio.Reader) (m message, err error) {
	var outer envelope
	for {
		var part []byte
		part, err = in.ReadSlice('\n')
		outer.scan(part)
		m.tooLarge = m.tooLarge || len(m.text)+len(part) > maxMessageSize
		if m.tooLarge {
			m.text = nil
		} else {
			m.text = append(m.text, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
	}
	m.text = trim(m.text)
	_ = json.Unmarshal(trim(outer.text), &m) // mcp-go answers a line that is not JSON
	return m, err
}

// trim also drops the byte-order mark that PowerShell puts on a pipe.
func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

// An envelope collects a JSON object's top level, with what is nested emptied.
type envelope struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

func (e *envelope) scan(part []byte) {
	const maxLength = 64 << 10
	for _, b := range part {
		before := e.depth
		switch {
		case e.escaped:
			e.escaped = false
		case e.quoted:
			e.quoted, e.escaped = b != '"', b == '\\'
		case b == '"':
			e.quoted = true
		case b == '{' || b == '[':
			e.depth++
		case b == '}' || b == ']':
			e.depth--
		}
		if min(before, e.depth) <= 1 && len(e.text) < maxLength {
			e.text = append(e.text, b)
		}
	}
}
