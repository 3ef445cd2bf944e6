package policy

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/paths"

	"mvdan.cc/sh/v3/syntax"
)

var (
	elevators     = setOf("sudo sudoedit doas su pkexec run0")
	powerPrograms = setOf("shutdown reboot halt poweroff")
	powerActions  = setOf("poweroff reboot halt kexec suspend hibernate 0 6")
	// diskPrograms rewrite whichever device they are given.
	diskPrograms  = setOf("mke2fs mkswap wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk parted shred tee truncate")
	systemFolders = setOf(
		"/bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /usr /var /Applications /Library /System /Users")
	harmlessDevice = lazy.Regexp(`^/dev/(null|zero|full|u?random|std(in|out|err)|tty|(fd|pts|tcp|udp)/.*|shm(/.*)?)$`)
	everyEntry     = lazy.Regexp(`(/(\*+|\.\*|\.\[!\.\]\*|\.\?\?\*))+$`)
	findFilters    = setOf("-name -iname -path -ipath -regex -iregex -newer -mtime -mmin -empty -size -user")
)

// danger says what a command does that no setting or answer can allow, or "".
func (p Place) danger(c *command) string {
	switch {
	case elevators[c.name()]:
		return "runs a command as another user"
	case stopsMachine(c):
		return "shuts the machine down or ends every process"
	case p.writesDevice(c):
		return "formats or overwrites a device"
	case slices.ContainsFunc(wiped(c), func(name string) bool { return p.vital(p.resolve(c.dir, name)) }):
		return "wipes the home folder, the root folder or a system folder"
	}
	return ""
}

func stopsMachine(c *command) bool {
	arguments := c.arguments()
	switch name := c.name(); name {
	case "systemctl", "loginctl", "launchctl", "init", "telinit":
		actions := operands(arguments, nil)
		return len(actions) > 0 && powerActions[actions[0]]
	case "kill":
		return len(arguments) > 1 && arguments[len(arguments)-1] == "-1"
	default:
		return powerPrograms[name]
	}
}

func (p Place) writesDevice(c *command) bool {
	targets := texts(c.writes)
	arguments := c.arguments()
	files := operands(arguments, nil)
	switch name := c.name(); {
	case strings.HasPrefix(name, "mkfs") || strings.HasPrefix(name, "newfs"):
		// Making a filesystem in an image file is ordinary work, if the line shows that it is one.
		if len(files) == 0 || !all(c.words, word.exact) {
			return true
		}
		targets = append(targets, files...)
	case name == "diskutil":
		return len(files) > 0 && diskutilWrites().MatchString(files[0])
	case name == "dd":
		for _, argument := range arguments {
			if target, ok := strings.CutPrefix(argument, "of="); ok {
				targets = append(targets, target)
			}
		}
	case (name == "cp" || name == "mv") && len(files) > 1:
		targets = append(targets, files[len(files)-1])
	case diskPrograms[name] && !slices.Contains(arguments, "-l"):
		targets = append(targets, files...)
	}
	return slices.ContainsFunc(targets, func(target string) bool {
		target = p.resolve(c.dir, target)
		return strings.HasPrefix(target, "/dev/") && !harmlessDevice().MatchString(target) ||
			target == "/proc/sysrq-trigger"
	})
}

var diskutilWrites = lazy.Regexp(`(?i)^(erase|secureErase|zeroDisk|randomDisk|partitionDisk|reformat)`)

// wiped lists the folders whose whole content a command removes or makes unusable.
func wiped(c *command) []string {
	arguments := c.arguments()
	files := slices.DeleteFunc(operands(arguments, nil), func(name string) bool { return name == "" })
	switch name := c.name(); {
	case name == "rm" && hasOption(arguments, "rR", "recursive"),
		(name == "chmod" || name == "chown" || name == "chgrp") && hasOption(arguments, "R", "recursive"):
		return files
	case name == "rm":
		return slices.DeleteFunc(files, func(name string) bool { return !strings.HasSuffix(name, "*") })
	case name == "mv" && len(files) > 1 && !hasOption(arguments, "t", "target-directory"):
		return files[:len(files)-1]
	case name == "rsync" && len(files) > 1 && slices.Contains(arguments, "--delete"):
		return files[len(files)-1:]
	case name == "find" && !hasAny(arguments, findFilters):
		if slices.Contains(arguments, "-delete") ||
			anyCommand(c.runs, func(c *command) bool { return c.name() == "rm" }) {
			return findRoots(arguments)
		}
	}
	return nil
}

func findRoots(arguments []string) []string {
	for len(arguments) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, arguments[0]) {
		arguments = arguments[1:]
	}
	if end := slices.IndexFunc(arguments, isOption); end > 0 {
		return arguments[:end]
	}
	return []string{"."}
}

// vital reports whether a folder, or a pattern for all of its entries, holds the home folder or the system.
func (p Place) vital(name string) bool {
	name = path.Join("/", everyEntry().ReplaceAllString(name, ""))
	return name == "/" || systemFolders[name] || p.Home != "" && paths.Contains(name, path.Clean(p.Home))
}

// forksItself reports whether a function calls itself in a pipeline or in the background.
func forksItself(function *syntax.FuncDecl) bool {
	if function.Name == nil {
		return false
	}
	callsItself := func(statement *syntax.Stmt) bool {
		call, ok := statement.Cmd.(*syntax.CallExpr)
		return ok && len(call.Args) > 0 && call.Args[0].Lit() == function.Name.Value
	}
	found := false
	syntax.Walk(function.Body, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			found = found || node.Background && callsItself(node)
		case *syntax.BinaryCmd:
			found = found || isPipe(node) && callsItself(node.X) && callsItself(node.Y)
		}
		return !found
	})
	return found
}
