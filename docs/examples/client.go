//go:build ignore

// A whole Tenon client, with only the standard library. It stages one
// replacement, prints the diff and applies it.
//
//	go run client.go TENON DIR PATH OLD NEW
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

type object = map[string]any

type result struct {
	OK        bool
	Text      string
	Changeset struct {
		ID, Diff string
		Revision int
	}
}

func main() {
	if len(os.Args) != 6 {
		check(errors.New("usage: client TENON DIR PATH OLD NEW"))
	}
	root, err := filepath.Abs(os.Args[2])
	check(err)
	server := exec.Command(os.Args[1], "serve")
	server.Stderr = os.Stderr
	in, err := server.StdinPipe()
	check(err)
	out, err := server.StdoutPipe()
	check(err)
	check(server.Start())
	c := &client{in: in, out: bufio.NewReader(out)}

	c.call("initialize", object{
		"rootUri":      (&url.URL{Scheme: "file", Path: root}).String(),
		"capabilities": object{"experimental": object{"tenon": object{"approve": true, "review": true}}},
	})
	c.send(object{"method": "initialized", "params": object{}})

	staged := c.act("tenon/tool/call", object{
		"name": "str_replace", "arguments": object{"path": os.Args[3], "old_str": os.Args[4], "new_str": os.Args[5]},
	}).Changeset
	fmt.Print(staged.Diff)
	fmt.Println(c.act("tenon/changeset/apply", object{"changesetId": staged.ID, "revision": staged.Revision}).Text)

	c.call("shutdown", nil)
	c.send(object{"method": "exit"})
	check(server.Wait())
}

type client struct {
	in     io.Writer
	out    *bufio.Reader
	lastID int
}

// act calls a method that answers with the result envelope.
func (c *client) act(method string, params object) (r result) {
	check(json.Unmarshal(c.call(method, params), &r))
	if !r.OK {
		check(errors.New(r.Text))
	}
	return r
}

// call sends a request and reads messages until its answer comes.
func (c *client) call(method string, params object) json.RawMessage {
	c.lastID++
	c.send(object{"id": c.lastID, "method": method, "params": params})
	for {
		var message struct {
			ID, Result json.RawMessage
			Method     string
			Error      *struct{ Message string }
		}
		check(json.Unmarshal(c.receive(), &message))
		switch {
		case message.Method == "tenon/approve": // a real client asks the person
			c.send(object{"id": message.ID, "result": object{"decision": "deny"}})
		case message.Method != "": // a notification
		case message.Error != nil:
			check(errors.New(message.Error.Message))
		default:
			return message.Result
		}
	}
}

func (c *client) send(message object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	check(err)
	_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	check(err)
}

func (c *client) receive() []byte {
	header, err := textproto.NewReader(c.out).ReadMIMEHeader()
	check(err)
	length, err := strconv.Atoi(header.Get("Content-Length"))
	check(err)
	body := make([]byte, length)
	_, err = io.ReadFull(c.out, body)
	check(err)
	return body
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
