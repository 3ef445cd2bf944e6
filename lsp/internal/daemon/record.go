// Package daemon is the one process that a project's clients share, and the way to it.
//
// A server publishes a record in the state folder, which no confined command can read. A connection goes:
//
//	client  the record's client secret, on a line
//	server  the record's server secret, on a line, so that keys never go to a program that took over a dead address
//	client  a hello, as a line of JSON
//	server  an empty line, once the clients that have gone are cleaned up. If it is closing, it exits instead
//	both    LSP, until the client stops writing or sends exit
//	server  a NUL, which LSP never holds, and a farewell as a line of JSON
//
// Both ends are always the same build, so none of this needs to stay compatible.
package daemon

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tenon/internal/settings"
	"tenon/internal/statefile"
	"tenon/internal/system"
)

// abandonedAfter is the age at which what a crashed server left is removed. A live one publishes its record again.
const abandonedAfter = 7 * 24 * time.Hour

// record says how to reach a server.
type record struct {
	Version      int    `json:"version"`
	Address      string `json:"address"`
	ClientSecret string `json:"clientSecret"`
	ServerSecret string `json:"serverSecret"`
}

// hello is what belongs to a client and is not in LSP.
type hello struct {
	// Environ is bytes, since a value need not be UTF-8.
	Environ [][]byte
	Verbose bool
}

// farewell ends a connection. One that ends without it means that the server died.
type farewell struct {
	Problem string
	// Last says that the server exits now.
	Last bool
}

// place is the path of one server's files, without their extension.
type place string

func (p place) dir() string        { return filepath.Dir(string(p)) }
func (p place) recordFile() string { return string(p) + ".json" }
func (p place) logFile() string    { return string(p) + ".log" }

// processWide are the variables that a server can't take from each client.
var processWide = []string{"HOME", "TENON_WATCH", "TENON_LANDLOCK", "TENON_SEATBELT"}

// placeOf names the server for a root, which has no symlinks in it. Clients share one only if it would act as
// their own would: so not from another build or container, nor once the folder has been replaced.
func placeOf(root string) (place, error) {
	build, err := buildID()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(root)
	if err != nil {
		return "", err
	}
	folder := system.DetailsOf(info)
	state := settings.StateHome()
	if state == "" {
		return "", errors.New("there is no state folder")
	}
	identity := []any{build, root, folder.Device, folder.Inode, os.Geteuid(), system.Umask}
	for _, name := range processWide {
		identity = append(identity, os.Getenv(name))
	}
	for _, kind := range []string{"mnt", "net", "pid", "user"} {
		namespace, _ := os.Readlink("/proc/self/ns/" + kind) // only Linux has them
		identity = append(identity, namespace)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", identity))
	return place(filepath.Join(state, "servers", fmt.Sprintf("%x", sum[:12]))), nil
}

// buildID is equal for copies of one binary. The linker puts a digest of the whole file near its start.
var buildID = sync.OnceValues(func() (string, error) {
	file, err := openExecutable()
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	head := sha256.New()
	_, err = io.Copy(head, io.LimitReader(file, 64<<10))
	return fmt.Sprintf("%x %d", head.Sum(nil), info.Size()), err
})

func (p place) read() (r record, err error) {
	data, err := os.ReadFile(p.recordFile())
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(data, &r)
}

func (p place) publish(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return statefile.Write(p.recordFile(), statefile.Unsynced, data)
}

// withdraw removes a server's files, unless another has taken its place.
func (p place) withdraw(own record) {
	if published, _ := p.read(); published == own {
		// What is left is replaced by the next server.
		_, _ = os.Remove(p.logFile()), os.Remove(p.recordFile())
	}
}

// prune removes what crashed servers left, such as those of an older build.
func (p place) prune() {
	entries, _ := os.ReadDir(p.dir()) // tried again by the next server
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != startLock &&
			time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(p.dir(), entry.Name()))
		}
	}
}
