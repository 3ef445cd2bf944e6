.PHONY: bench-changesets
bench: bench-changesets
bench-changesets:
	go test -run '^$$' -bench '$(or $(BENCH),FileSize)' -benchtime 100x ./workspace
