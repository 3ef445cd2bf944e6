package syntax

/*
#include <assert.h>
#include <stdint.h>
#include <string.h>

// Grammar is tree-sitter's TSLanguage, as laid out in version 14 of its ABI.
typedef struct {
	uint32_t version, counts[8];
	uint16_t max_alias_sequence_length;
	const void *tables[15];
	uint16_t keyword_capture_token;
	const void *scanner[5];
	unsigned (*serialize)(void *scanner, char *state);
	const void *rest[2];
} Grammar;

// BOUND defines bound_NAME, which returns a copy of a grammar whose scanner saves no state longer than limit.
#define BOUND(name, limit) \
	static unsigned (*name##_serialize)(void *, char *); \
	static unsigned name##_bounded(void *scanner, char *state) { \
		char roomy[4096]; \
		unsigned size = name##_serialize(scanner, roomy); \
		if (size > limit) return 0; \
		memcpy(state, roomy, size); \
		return size; \
	} \
	static void *bound_##name(void *grammar) { \
		static Grammar copy; \
		assert(((Grammar *)grammar)->version == 14); \
		copy = *(Grammar *)grammar; \
		name##_serialize = copy.serialize; \
		copy.serialize = name##_bounded; \
		return &copy; \
	}

BOUND(bash, 1000)
BOUND(kotlin, 1000)
BOUND(ruby, 255) // it keeps the length of a heredoc's delimiter in one byte
*/
import "C"

import (
	"context"
	"sync"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/kotlin"
	"github.com/smacker/go-tree-sitter/ruby"
)

// A grammar's scanner saves its open strings in 1 KiB between tokens, and these three end the process when that
// fills. Syntax errors leave strings open, so no look at the text can foretell it. Bounded, they forget the
// strings instead, which costs a syntax error.
var (
	boundedBash   = sync.OnceValue(func() *sitter.Language { return sitter.NewLanguage(C.bound_bash(inC(bash.GetLanguage()))) })
	boundedKotlin = sync.OnceValue(func() *sitter.Language { return sitter.NewLanguage(C.bound_kotlin(inC(kotlin.GetLanguage()))) })
	boundedRuby   = sync.OnceValue(func() *sitter.Language { return sitter.NewLanguage(C.bound_ruby(inC(ruby.GetLanguage()))) })
)

// inC returns the one field of a sitter.Language.
func inC(grammar *sitter.Language) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(grammar)) }

// luaScanner guards the C globals in which Lua's scanner keeps its open string.
var luaScanner sync.Mutex

// claimLuaScanner gives a parser the scanner to itself, with no string left open by an earlier text.
func claimLuaScanner(parser *sitter.Parser) (release func()) {
	luaScanner.Lock()
	if tree, err := parser.ParseCtx(context.Background(), nil, []byte(`x = ""`)); err == nil {
		tree.Close()
	}
	return luaScanner.Unlock
}
