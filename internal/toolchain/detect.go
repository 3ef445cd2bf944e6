package toolchain

// Detect is the line that runs the project's tests with the programs of env, or "" if there is none.
func Detect(files Files, env []string) string {
	return TestCommand(files)
}
