package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"tenon/agent/internal/model"
	"tenon/internal/lazy"
)

// quirk is a way in which a server departs from the format that it speaks.
type quirk struct {
	// complaint matches the error of a server that has the quirk.
	complaint lazy.Pattern
	// loss, if set, is what the person is told goes without.
	loss string
}

func quirkOf(complaint, loss string) *quirk {
	return &quirk{lazy.Regexp("(?i)" + complaint), loss}
}

var (
	needsResponses = quirkOf(`/responses\b|responses api|chatCompletion operation does not work`, "")
	// needsNewLimit and needsOldLimit choose between max_completion_tokens and max_tokens.
	needsNewLimit = quirkOf(`max_completion_tokens`, "")
	needsOldLimit = quirkOf(`max_completion_tokens`, "")
	// needsReplyAfterResults is a server that takes no user message straight after a tool's.
	needsReplyAfterResults = quirkOf(`role .?user.? after role .?tool|roles must alternate`, "")
	needsShortIDs          = quirkOf(`tool call id.*(length of |with length )9`, "")
	needsReasoningField    = quirkOf(`reasoning_content.*(passed back|missing|required)|`+
		`missing .?reasoning_content`, "")

	noReasoningField = quirkOf(`reasoning_content|reasoning_details|messages.{1,20}reasoning`, "")
	noItemIDs        = quirkOf(`item .*not found|not persisted`, "")
	noStreamOptions  = quirkOf(`stream_options|include_usage`, "")
	noCacheControl   = quirkOf(`cache_control`, "")
	noCacheKey       = quirkOf(`prompt_cache_key`, "")
	noEagerInput     = quirkOf(`eager_input_streaming`, "")
	noEncrypted      = quirkOf(`encrypted.content|['"]include| include$`, "")
	noSummary        = quirkOf(`summar(y|ies)|parameter: .?reasoning`, "")
	noThinking       = quirkOf(`thinking|adaptive`, "")
	noEffort         = quirkOf(`effort|output_config|parameter: .?reasoning`, "model.effort is left out")
	noImages         = quirkOf(`(image|vision|multi-?modal).*(support|allowed|expected)|`+
		`(support|unknown variant|not an? |invalid content type).*(image|vision|multi-?modal)|`+
		`content.{0,20}must be a string`, "")
)

// quirks are in the order in which an error is tried against them, the more specific first.
var quirks = []*quirk{
	needsResponses, needsNewLimit, needsOldLimit, needsReplyAfterResults, needsShortIDs, needsReasoningField,
	noReasoningField, noItemIDs, noStreamOptions, noCacheControl, noCacheKey, noEagerInput, noEncrypted, noEffort,
	noSummary, noThinking, noImages,
}

// Dialects remembers what servers' errors have said that they want. The zero value is ready for concurrent use.
type Dialects struct {
	learnt sync.Map // from a server and model to its dialect
}

// dialect is how one request is to be put.
type dialect struct {
	has []*quirk
	// maxOutput is the limit to send, or zero for none.
	maxOutput int
	// asked are the quirks that would have changed the request. Only those can explain a refusal of it.
	asked []*quirk
}

// needs reports whether the server has a quirk. Ask only where the answer changes the request.
func (d *dialect) needs(q *quirk) bool {
	if slices.Contains(d.has, q) {
		return true
	}
	d.asked = append(d.asked, q)
	return false
}

var (
	limitComplaint = lazy.Regexp(`(?i)max_?(completion_|output_)?tokens.*` +
		`(>|<|at most|too large|range|less than|exceed|maximum)`)
	wholeNumber = lazy.Regexp(`\b\d{4,}\b`)
)

// learn changes the dialect to answer a refusal, if that says how.
func (d *dialect) learn(refusal *model.Refusal) (loss string, changed bool) {
	if limitComplaint().MatchString(refusal.Message) {
		limit := 0
		for _, digits := range wholeNumber().FindAllString(refusal.Message, -1) {
			if n, _ := strconv.Atoi(digits); n < d.maxOutput {
				limit = max(limit, n)
			}
		}
		if limit > 0 {
			d.maxOutput = limit
			return fmt.Sprintf("replies are limited to %d tokens", limit), true
		}
	}
	for _, q := range quirks {
		if slices.Contains(d.asked, q) && q.complaint().MatchString(refusal.Message+" "+refusal.Param) {
			d.has = append(slices.Clip(d.has), q)
			return q.loss, true
		}
	}
	return "", false
}

// server is a model.Provider that adapts to what its server's errors ask for.
type server struct {
	endpoint
	speak    func(context.Context, *exchange) (model.Reply, error)
	dialects *Dialects
}

// exchange is one request on its way to a server.
type exchange struct {
	endpoint
	dialect
	request  model.Request
	listener model.Listener
}

func (s *server) Stream(ctx context.Context, request model.Request, listener model.Listener) (model.Reply, error) {
	key := fmt.Sprint(s.baseURL, "\n", s.identity, "\n", s.api, "\n", s.effort, "\n", s.sentLimit)
	current := dialect{has: s.knownQuirks(), maxOutput: s.sentLimit}
	if learnt, ok := s.dialects.learnt.Load(key); ok {
		current = learnt.(dialect)
	}
	// Each round adds a quirk or lowers the limit.
	for round := 0; ; round++ {
		x := &exchange{s.endpoint, dialect{has: current.has, maxOutput: current.maxOutput}, request, listener}
		x.dropImages()
		reply, err := s.speak(ctx, x)
		refusal, refused := errors.AsType[*model.Refusal](err)
		if !refused || !refusal.AboutForm() || round == len(quirks) {
			return reply, err
		}
		loss, changed := x.learn(refusal)
		if !changed {
			return reply, err
		}
		if loss != "" {
			listener.Notice(fmt.Sprintf("For %s, %s. The server said: %s", s.identity, loss, refusal.Message))
		}
		current = x.dialect
		s.dialects.learnt.Store(key, current)
	}
}

var (
	mistral  = lazy.Regexp(`(?i)[sx]tral`)
	deepSeek = lazy.Regexp(`(?i)deepseek`)
)

// knownQuirks are those that need no refusal to show them.
func (e endpoint) knownQuirks() (known []*quirk) {
	if e.hosted || e.isAzure() {
		known = append(known, needsNewLimit)
	}
	if mistral().MatchString(e.model) || mistral().MatchString(e.host) {
		known = append(known, needsReplyAfterResults)
	}
	if deepSeek().MatchString(e.model) || deepSeek().MatchString(e.host) {
		known = append(known, needsReasoningField)
	}
	if e.facts.NoImages {
		known = append(known, noImages)
	}
	return known
}

// dropImages puts words in place of the images, for a model that takes none.
func (x *exchange) dropImages() {
	hasImages := func(message model.Message) bool { return len(message.Images) > 0 }
	if !slices.ContainsFunc(x.request.Messages, hasImages) || !x.needs(noImages) {
		return
	}
	messages, fresh := slices.Clone(x.request.Messages), false
	for i, message := range messages {
		if fresh = fresh && message.Role == model.User; hasImages(message) {
			messages[i].Text += "\n(This model takes no images, so none is shown here. Say so if you needed it.)"
			messages[i].Images, fresh = nil, true
		}
	}
	if x.request.Messages = messages; fresh {
		x.listener.Notice(x.identity + " takes no images, so it goes on without. " +
			"Describe the image, or choose another model.")
	}
}
