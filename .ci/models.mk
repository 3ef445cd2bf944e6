.PHONY: catalogue test-live

CATWALK ?= latest

# Renews the windows, limits and prices of hosted models. Only Catwalk's data is read, so it is not in go.mod.
# Go complains of a module that wants a later Go, but only after it has downloaded it.
catalogue:
	set -e; module=$$(go list -m -f '{{.Path}}@{{.Version}}' charm.land/catwalk@$(CATWALK)); \
	(cd / && go mod download $$module) || true; folder=$$(go env GOMODCACHE)/$$module; \
	go run ./agent/internal/catalogue/extract $$folder > agent/internal/catalogue/models.new; \
	mv agent/internal/catalogue/models.new agent/internal/catalogue/models.json; \
	install -m 644 $$folder/LICENSE* agent/internal/catalogue/LICENSE

# One small real task on each hosted provider whose key is set. It costs a few cents.
test-live:
	go test -count=1 -v -timeout 15m -tags live -run TestLive ./agent
