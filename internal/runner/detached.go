//go:build unix

package runner

import (
	"os"
	"os/exec"
	"syscall"
)

// Detached launches a helper that may outlive this process: it has a session of its own, and none of this
// process's standard streams. Label is what a list of processes shows after its name. Exited is closed when it ends.
func Detached(label, env []string, stderr *os.File, exited chan<- struct{}) Launch {
	return func(socket *os.File) error {
		self, err := executable()
		if err != nil {
			return err
		}
		cmd := &exec.Cmd{
			Path: self, Args: append([]string{helperName}, label...), Dir: "/", Env: env, Stderr: stderr,
			ExtraFiles: []*os.File{socket}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		go func() {
			_ = cmd.Wait() // its clients learn how it ended
			close(exited)
		}()
		return nil
	}
}
