package conversation

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"tenon/cmd/tenon/internal/session"
	"tenon/internal/api"
	"tenon/internal/linediff"
	"tenon/internal/picture"
	"tenon/internal/words"
)

// A paste with more lines or bytes than this is shown as a label.
const (
	maxPasteLines = 6
	maxPasteBytes = 1000
)

// message is a prompt that is ready to send.
type message struct {
	typed   string // as it stood in the box
	text    string
	context []api.Location
}

// prompt is the box that the person types in.
type prompt struct {
	area textarea.Model
	// pastes and images are what each label in the box stands for. They last, so that a recalled prompt works too.
	pastes map[string]string
	images map[string]api.Location

	history []string
	back    int    // how far up the history the box is
	draft   string // what the box held before that
}

func newPrompt() *prompt {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.DynamicHeight = "", false, true
	area.MaxContentHeight, area.MaxWidth = 10000, 0
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}})
	area.SetVirtualCursor(false)
	keys := &area.KeyMap
	keys.InsertNewline = key.NewBinding(key.WithKeys("shift+enter", "alt+enter", "ctrl+j"))
	// The terminal's own selection and paste are the ones in use.
	for _, binding := range []*key.Binding{
		&keys.Paste, &keys.SelectAll, &keys.CopySelection, &keys.SelectLineUp, &keys.SelectLineDown,
		&keys.SelectWordForward, &keys.SelectWordBackward, &keys.SelectCharacterForward, &keys.SelectCharacterBackward,
	} {
		binding.Unbind()
	}
	area.Focus()
	area.SetHeight(1)
	return &prompt{area: area, pastes: map[string]string{}, images: map[string]api.Location{}}
}

func (p *prompt) isEmpty() bool { return p.area.Length() == 0 && p.area.LineCount() <= 1 }

func (p *prompt) update(msg tea.Msg) {
	paste, isPaste := msg.(tea.PasteMsg)
	if !isPaste {
		p.area, _ = p.area.Update(msg)
		return
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content)
	if image, ok := droppedImage(text); ok {
		p.attach(image)
		return
	}
	p.insert(p.labelled(text))
}

func (p *prompt) insert(text string) { p.area, _ = p.area.Update(tea.PasteMsg{Content: text}) }

func (p *prompt) set(text string) {
	p.area.Reset()
	p.insert(text)
}

// labelled is text as the box is to hold it. The box would turn tabs into spaces, so text with any gets a label too.
func (p *prompt) labelled(text string) string {
	lines := linediff.CountLines(text)
	if lines <= maxPasteLines && len(text) <= maxPasteBytes && !strings.Contains(text, "\t") {
		return text
	}
	label := fmt.Sprintf("[Paste %d: %s]", len(p.pastes)+1, words.Count(lines, "line"))
	p.pastes[label] = text
	return label
}

func (p *prompt) attach(image api.Location) {
	label := fmt.Sprintf("[Image %d]", len(p.images)+1)
	p.images[label] = image
	p.insert(label + " ")
}

var escaped = regexp.MustCompile(`\\(.)`)

// droppedImage takes a paste that is only the path of an image, quoted as terminals do for a dropped file.
func droppedImage(text string) (api.Location, bool) {
	path := strings.TrimSpace(text)
	if unquoted := strings.Trim(path, `'"`); unquoted != path {
		path = unquoted
	} else {
		path = escaped.ReplaceAllString(path, "$1")
	}
	if !filepath.IsAbs(path) || !isFile(path) {
		return api.Location{}, false
	}
	file, err := os.Open(path)
	if err != nil {
		return api.Location{}, false
	}
	defer file.Close()
	if start, _ := io.ReadAll(io.LimitReader(file, 512)); !picture.Is(start) {
		return api.Location{}, false
	}
	image, err := session.AttachFile(path)
	return image, err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var mention = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"]+)"|(\S+))`)

// message is what the box holds, with the images and the files under root that it names.
func (p *prompt) message(root string) (message, error) {
	typed := strings.TrimSpace(p.area.Value())
	m := message{typed: typed, text: p.expand(typed)}
	for _, label := range regexp.MustCompile(`\[Image \d+\]`).FindAllString(typed, -1) {
		if image, ok := p.images[label]; ok {
			m.context = append(m.context, image)
		}
	}
	for _, match := range mention.FindAllStringSubmatch(typed, -1) {
		if path := mentioned(root, match[1]+match[2]); path != "" {
			file, err := session.AttachFile(path)
			if err != nil {
				return message{}, err
			}
			m.context = append(m.context, file)
		}
	}
	return m, nil
}

// mentioned is the file that a word after @ names, or "". The word may end in the punctuation of its sentence.
func mentioned(root, word string) string {
	if rest, inHome := strings.CutPrefix(word, "~/"); inHome {
		word = filepath.Join(os.Getenv("HOME"), rest)
	}
	if !filepath.IsAbs(word) {
		word = filepath.Join(root, word)
	}
	for _, path := range []string{word, strings.TrimRight(word, `.,;:!?)'"`)} {
		if isFile(path) {
			return path
		}
	}
	return ""
}

func (p *prompt) expand(typed string) string {
	var pairs []string
	for label, text := range p.pastes {
		pairs = append(pairs, label, text)
	}
	return strings.NewReplacer(pairs...).Replace(typed)
}

// asTyped is the box's form of text that has been sent.
func (p *prompt) asTyped(text string) string {
	for _, typed := range slices.Backward(p.history) {
		if p.expand(typed) == text {
			return typed
		}
	}
	return p.labelled(text)
}

// clear empties the box. What it held can be had back from the history.
func (p *prompt) clear() {
	if typed := strings.TrimSpace(p.area.Value()); typed != "" {
		p.history = slices.Compact(append(p.history, typed))
	}
	p.area.Reset()
	p.back = 0
}

// putBack returns a prompt that was not taken to the box, above whatever has been typed since.
func (p *prompt) putBack(typed string) {
	p.set(strings.TrimSuffix(typed+"\n"+p.area.Value(), "\n"))
}

func (p *prompt) rememberEarlier(prompts []string) {
	p.history = slices.Compact(append(prompts, p.history...))
}

// recall moves up the history for 1 and down it for -1. It reports false if the cursor has rows to move through first.
func (p *prompt) recall(by int) bool {
	row := p.area.LineInfo()
	atTop := p.area.Line() == 0 && row.RowOffset == 0
	atBottom := p.area.Line() == p.area.LineCount()-1 && row.RowOffset >= row.Height-1
	unchanged := p.back > 0 && p.area.Value() == p.history[len(p.history)-p.back]
	back := p.back + by
	if !unchanged && (by > 0 && !atTop || by < 0 && !atBottom) || back < 0 || back > len(p.history) {
		return false
	}
	if p.back == 0 {
		p.draft = p.area.Value()
	}
	if p.back = back; back == 0 {
		p.set(p.draft)
	} else {
		p.set(p.history[len(p.history)-back])
	}
	return true
}

// beforeCursor is the text of the cursor's line up to it.
func (p *prompt) beforeCursor() string {
	line := []rune(strings.Split(p.area.Value(), "\n")[p.area.Line()])
	return string(line[:min(len(line), p.area.Column())])
}

// replaceEnd puts text in place of old, which the text before the cursor ends with.
func (p *prompt) replaceEnd(old, text string) {
	for range []rune(old) {
		p.update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	p.insert(text)
}
