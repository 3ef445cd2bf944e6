package pathstest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
)

// roleVariable tells a copy of the test binary what to be: "test", or "serve:BACKING:MOUNT".
const roleVariable = "TENON_PATHSTEST"

// IgnoringCase runs test on an empty folder of a FUSE file system. It is the whole body of a top-level test, which
// it runs again in a process with a mount namespace of its own, so that nothing else sees the mount.
func IgnoringCase(t *testing.T, test func(t *testing.T, dir string)) {
	switch role := strings.Split(os.Getenv(roleVariable), ":"); role[0] {
	case "serve":
		serve(t, role[1], role[2])
	case "test":
		test(t, mount(t))
	default:
		runInNamespace(t)
	}
}

func again(t *testing.T, role string) *exec.Cmd {
	args := []string{"-test.run=^" + regexp.QuoteMeta(t.Name()) + "$"}
	for _, arg := range os.Args[1:] {
		if !strings.HasPrefix(arg, "-test.") { // the test's own flags, such as a seed
			args = append(args, arg)
		}
	}
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), roleVariable+"="+role)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

func runInNamespace(t *testing.T) {
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("FUSE can't be used: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	_ = device.Close()
	command := again(t, "test")
	command.SysProcAttr.Cloneflags, command.SysProcAttr.Unshareflags = syscall.CLONE_NEWUSER, syscall.CLONE_NEWNS
	command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
	command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// mount starts the server as another process. One that forks into a file system which it serves can deadlock.
func mount(t *testing.T) string {
	backing, dir := t.TempDir(), t.TempDir()
	if err := syscall.Mount("tmpfs", backing, "tmpfs", 0, ""); err != nil { // syncing a disk would take most of the time
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(backing, syscall.MNT_DETACH) })
	server := again(t, "serve:"+backing+":"+dir)
	stop, _ := server.StdinPipe() // these fail only if the process has started
	output, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Unmount(dir, syscall.MNT_DETACH)
		_ = stop.Close()
		_ = server.Wait()
	})
	said := bufio.NewReader(output)
	if line, _ := said.ReadString('\n'); line != "mounted\n" {
		rest, _ := io.ReadAll(said)
		t.Fatalf("the file system didn't mount: %s%s", line, rest)
	}
	return dir
}

func serve(t *testing.T, backing, dir string) {
	files := pathfs.NewPathNodeFs(lenient{pathfs.NewLoopbackFileSystem(backing), backing}, nil)
	// With no time-outs the kernel keeps no name, so one spelling is never stale after a change through another.
	server, _, err := nodefs.Mount(dir, files.Root(), &fuse.MountOptions{DirectMountStrict: true}, &nodefs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	go server.Serve()
	fmt.Fprintln(os.Stdout, "mounted")
	_, _ = io.Copy(io.Discard, os.Stdin)
}
