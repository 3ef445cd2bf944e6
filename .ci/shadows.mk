.PHONY: test-monitor

# How changes are followed on macOS, with a git that has the same file monitor on Linux.
test-monitor:
	@.ci/tool --own git 'git>=2.55'
	TENON_TEST_MONITOR=1 go test -count 1 ./internal/watch
	TENON_WATCH=git go test -count 1 ./internal/shadow/...
