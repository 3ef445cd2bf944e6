.PHONY: bench-changesets
bench: bench-changesets
bench-changesets:
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 100x ./workspace
