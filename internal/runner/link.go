//go:build unix

package runner

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// maxFiles is the most open files that one message carries.
const maxFiles = 3

// Link carries values and open files between the server and a helper. Each message is a 4-byte length, which
// the files ride on, and then gob. Any goroutine may send, and one at a time may receive.
type Link struct {
	conn *net.UnixConn

	sending  sync.Mutex // guards outgoing and encoder
	outgoing bytes.Buffer
	encoder  *gob.Encoder

	incoming bytes.Buffer
	decoder  *gob.Decoder
}

// newLink returns a link and the socket at its far end.
func newLink() (*Link, *os.File, error) {
	syscall.ForkLock.RLock() // macOS can't make a socket that is close-on-exec from the start
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	far := os.NewFile(uintptr(pair[1]), "link")
	link, err := linkOver(os.NewFile(uintptr(pair[0]), "link"))
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	return link, far, nil
}

func linkOver(socket *os.File) (*Link, error) {
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	return newLinkOn(conn.(*net.UnixConn)), nil
}

func newLinkOn(conn *net.UnixConn) *Link {
	link := &Link{conn: conn}
	link.encoder, link.decoder = gob.NewEncoder(&link.outgoing), gob.NewDecoder(&link.incoming)
	return link
}

// Send sends a value and copies of the files.
func (l *Link) Send(value any, files ...*os.File) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	l.outgoing.Reset()
	l.outgoing.Write(make([]byte, 4))
	if err := l.encoder.Encode(value); err != nil {
		return err
	}
	message := l.outgoing.Bytes()
	binary.BigEndian.PutUint32(message, uint32(len(message)-4))
	var rights []byte
	if len(files) > 0 {
		descriptors := make([]int, len(files))
		for i, file := range files {
			descriptors[i] = int(file.Fd())
		}
		rights = syscall.UnixRights(descriptors...)
	}
	sent, _, err := l.conn.WriteMsgUnix(message, rights, nil)
	if err == nil && sent < len(message) {
		_, err = l.conn.Write(message[sent:])
	}
	return err
}

// Receive fills value from the next message and returns the files that came with it.
func (l *Link) Receive(value any) ([]*os.File, error) {
	header, rights := make([]byte, 4), make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, rightsSize, _, _, err := l.conn.ReadMsgUnix(header, rights)
	if err != nil {
		return nil, err
	}
	files := filesIn(rights[:rightsSize])
	if _, err = io.ReadFull(l.conn, header[n:]); err == nil {
		_, err = io.CopyN(&l.incoming, l.conn, int64(binary.BigEndian.Uint32(header)))
	}
	if err == nil {
		err = l.decoder.Decode(value)
	}
	if err != nil {
		closeAll(files)
		return nil, err
	}
	return files, nil
}

// Close hangs up, which tells a helper to end.
func (l *Link) Close() error {
	return l.conn.Close()
}

func filesIn(rights []byte) []*os.File {
	var files []*os.File
	messages, _ := syscall.ParseSocketControlMessage(rights)
	for _, message := range messages {
		descriptors, _ := syscall.ParseUnixRights(&message)
		for _, descriptor := range descriptors {
			files = append(files, os.NewFile(uintptr(descriptor), "received"))
		}
	}
	return files
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
