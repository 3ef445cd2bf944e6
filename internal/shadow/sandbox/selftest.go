package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/runner"
)

// trialScript tries each wall in turn, and says which it got past.
const trialScript = `echo works > "$1/inside/file" && cat "$1/inside/file"
echo x > "$1/outside" && echo wrote
cat "$1/private/key"
(exec 3<>"/dev/tcp/127.0.0.1/$2") && echo connected
exit 0`

// SelfTest says why the sandbox can't be trusted, if it can't. It works in the folder dir, on files and a port of its
// own. Each attempt is also made where it is allowed, so that a failure for another reason isn't taken for a wall.
func (s Seatbelt) SelfTest(ctx context.Context, dir string) error {
	dir = filepath.Join(dir, "self-test")
	inside, private, secret := filepath.Join(dir, "inside"), filepath.Join(dir, "private"), rand.Text()
	err := errors.Join(os.MkdirAll(inside, 0o700), os.MkdirAll(private, 0o700),
		os.WriteFile(private+"/key", []byte(secret), 0o600))
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	listening, err := ListeningPorts(ctx)
	if err != nil {
		return err
	}
	args := append(runner.Shell(trialScript), "trial", dir, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	walled, err := trial(ctx, inside, s.Wrap(Rules{Writable: []string{inside}, Hidden: []string{private}},
		Network{Closed: listening}, args))
	if err != nil {
		return err
	}
	_, absent := os.Lstat(filepath.Join(dir, "outside"))
	switch {
	case absent == nil:
		return errors.New("a command could write outside its folder")
	case strings.Contains(walled, secret):
		return errors.New("a command could read a private file")
	case strings.Contains(walled, "connected"):
		return errors.New("a command could connect to another program")
	}
	allowed, err := trial(ctx, inside, s.Wrap(Rules{Writable: []string{dir}}, Network{}, args))
	if err != nil {
		return err
	}
	if !strings.Contains(allowed, "wrote\n"+secret+"connected") {
		return errors.New("a command was refused a file or a port that its profile allows")
	}
	return nil
}

func trial(ctx context.Context, dir string, args []string) (printed string, err error) {
	var stdout, stderr strings.Builder
	exit, err := runner.Run(ctx, runner.Command{Args: args, Dir: dir, Stdout: &stdout, Stderr: &stderr,
		Timeout: time.Minute})
	if err != nil {
		return "", err
	}
	if exit.Code != 0 || !strings.HasPrefix(stdout.String(), "works\n") {
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("a plain command didn't work (status %d: %s)", exit.Code, reason)
	}
	return stdout.String(), nil
}
