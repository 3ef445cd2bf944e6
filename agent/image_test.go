package agent_test

import (
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"tenon/agent"
	"tenon/workspace"
)

// red is a PNG of one colour.
func red(t *testing.T, width, height int) string {
	t.Helper()
	var data strings.Builder
	must(t, png.Encode(&data, image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.RGBA{R: 255, A: 255}})))
	return data.String()
}

func TestImagesReachTheModelFromAPromptAndFromView(t *testing.T) {
	forEachProvider(t, func(t *testing.T, provider string) {
		shot := red(t, 8, 8)
		s := newServer(t, files{"shot.png": shot, "torn.png": shot[:len(shot)-20], ".env": shot},
			together(view("shot.png"), view("torn.png")), say("Done."))
		s.use(provider)
		s.start(agent.Request{Context: []agent.Selection{
			{Path: "shot.png"}, {Path: "shot.png"}, {Path: ".env"},
			{Path: "pasted", Data: red(t, 4000, 8)}, {Path: "build.log", Data: "undefined: widget\r\n"},
		}})
		s.ends(1, agent.Completed)
		equal(t, strings.Count(s.model.Saw(0), "iVBOR"), 2)
		contains(t, s.model.Saw(0), "iVBORw0KGgoAAAANSUhEUgAABiAAAAAD", "undefined: widget\n") // 1568×3
		equal(t, strings.Count(s.model.Saw(1), "iVBOR"), 3)
		equal(t, s.outcomes(), "ok unsupported")
		contains(t, s.joined(agent.EventNotice), "not shown .env")
	})
}

func TestAnAttachmentThatCannotBeSentIsRefused(t *testing.T) {
	s := newServer(t, nil)
	for phrase, data := range map[string]string{
		"neither text nor": "\x7fELF\x00\x00", "can't be read as an image": red(t, 8, 8)[:40], "larger than": strings.Repeat("x", 9<<20),
	} {
		_, err := s.Start(agent.Request{Prompt: "Look", Context: []agent.Selection{{Path: "it", Data: data}}})
		refused(t, err, phrase)
		equal(t, workspace.KindOf(err), workspace.InvalidArgument)
	}
}
