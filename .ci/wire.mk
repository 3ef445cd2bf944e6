.PHONY: wire lint-wire

lint: lint-wire

# The editors' copies of the wire types come from internal/api.
wire:
	go run ./internal/api/generate

lint-wire:
	go run ./internal/api/generate -check
