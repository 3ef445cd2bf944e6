package shadowrun

import "tenon/internal/settings"

// Settings are the person's choices about commands. The zero value is the default.
type Settings struct {
	// Allow, Ask and Deny hold word prefixes, such as "go test". Deny beats Ask beats Allow.
	Allow, Ask, Deny []string
	// PassEnv names variables that commands inherit, beyond the built-in list. Env sets others.
	PassEnv []string
	Env     map[string]string
	// ExposeFiles are private files that commands may read.
	ExposeFiles []string
	// ExposePorts are ports on the machine's loopback that a shadow may reach.
	ExposePorts []int
	// ExposeSockets are Unix sockets that a shadow may reach.
	ExposeSockets []string
	// Writable are cache folders that commands may write, beyond the built-in ones.
	Writable []string
	// Shadow is "overlay", "copy", "container", or "auto" (as is "").
	Shadow string
	// ContainerImage and ContainerEngine are the container shadow's image, and its docker or podman program.
	ContainerImage, ContainerEngine string
	// ShadowMB caps the disk that all shadows together may use. Zero takes the default.
	ShadowMB int
	Limits   Limits
	// Check is the command that tests a task's result: nil to detect it, empty for none.
	Check *string
	// CheckSeconds bounds each run of the check. Zero takes the default.
	CheckSeconds int
	// Format is a command that formats a change before its check, or empty.
	Format string
	// MCPServers are the servers, by name, whose tools Connect adds.
	MCPServers map[string]settings.MCPServer
	// Environ is the environment, as NAME=value pairs, that commands inherit from. Nil means this process's.
	Environ []string
	// Secrets are values, such as the model's key, to keep out of output and logs.
	Secrets []string
}

// Limits bound one command. A zero field takes its default.
type Limits struct {
	MemoryMB, CPUSeconds, Processes, WriteMB int
}
