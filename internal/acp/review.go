package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"tenon/internal/api"
	"tenon/internal/words"
)

// maxShownBytes bounds the files of one question, since editors drop a connection on a huge message.
const maxShownBytes = 4 << 20

const howToGoOn = "Type /pending, or run `tenon review`."

// shownFile is a pending file as the person sees it.
type shownFile struct {
	api.ChangedFile
	content []acp.ToolCallContent
	size    int
}

func (s *session) pending(ctx context.Context) (changeset api.Changeset, _ error) {
	if s.task() == "" {
		return changeset, nil
	}
	err := s.tenon.Call(ctx, "tenon/changeset/get", api.ChangesetQuery{ChangesetID: s.task()}, &changeset)
	return changeset, err
}

func (s *session) sides(ctx context.Context, path string) (sides api.Sides, err error) {
	err = s.tenon.Call(ctx, "tenon/changeset/file", api.FileParams{ChangesetID: s.task(), Path: path}, &sides)
	return sides, err
}

func (s *session) offerPending(ctx context.Context) error {
	changeset, err := s.pending(ctx)
	if err == nil && changeset.HunkCount() == 0 {
		s.say("Nothing is pending.")
		return nil
	} else if err != nil {
		return err
	}
	return s.offer(ctx, changeset)
}

// offer shows a change with its evidence, and applies what the person chooses. The rest stays pending.
func (s *session) offer(ctx context.Context, changeset api.Changeset) error {
	evidence := strings.TrimSpace(changeset.Evidence.Markdown() + "\n\n" + changeset.Caution)
	all := request{
		title:   fmt.Sprintf("Apply %s? %s", words.Count(len(changeset.Files), "file"), changeset.Evidence.Headline),
		kind:    acp.ToolKindEdit,
		content: []acp.ToolCallContent{textContent(evidence)},
		options: []acp.PermissionOption{
			allow("all", "Apply"), allow("each", "Choose by file"), decline("keep", "Keep pending"),
		},
	}
	files, size := make([]shownFile, len(changeset.Files)), 0
	for i, file := range changeset.Files {
		files[i] = s.showFile(ctx, file)
		all.content, size = append(all.content, files[i].content...), size+files[i].size
	}
	if size > maxShownBytes {
		s.say("The change is too large to show here. Run `tenon review " + changeset.ID + "`.")
		return nil
	}
	if len(files) == 1 {
		all.options = slices.Delete(all.options, 1, 2)
	}
	switch s.ask(ctx, all) {
	case "all":
	case "each":
		files = slices.DeleteFunc(files, func(file shownFile) bool {
			options := []acp.PermissionOption{allow("file", "Apply"), decline("keep", "Keep pending")}
			return s.ask(ctx, request{"Apply " + file.Path + "?", acp.ToolKindEdit, file.content, options}) != "file"
		})
	default:
		files = nil
	}
	return s.apply(ctx, changeset, files)
}

// showFile adds words for what a diff can't say: a deletion, a move, or a file that is no text.
func (s *session) showFile(ctx context.Context, file api.ChangedFile) shownFile {
	shown := shownFile{ChangedFile: file}
	for _, hunk := range file.Hunks {
		if note := hunk.Note; note != "" || file.Change == "delete" {
			shown.content = append(shown.content, textContent("`"+file.Path+"`: "+cmp.Or(note, "deleted")))
		}
	}
	if len(shown.content) == 0 { // Zed doesn't say which file a diff is of
		shown.content = append(shown.content, textContent("`"+file.Path+"`"))
	}
	sides, err := s.sides(ctx, file.Path)
	if err != nil {
		return shown
	}
	old := []string{sides.Current}
	if file.Change == "create" {
		old = nil
	}
	shown.content = append(shown.content, acp.ToolDiffContent(s.absolute(file.Path), sides.Proposed, old...))
	shown.size = len(sides.Current) + len(sides.Proposed)
	return shown
}

func (s *session) apply(ctx context.Context, changeset api.Changeset, files []shownFile) error {
	choice := api.Choice{ChangesetID: changeset.ID, Revision: &changeset.Revision}
	for _, file := range files {
		switch {
		case slices.ContainsFunc(file.Hunks, api.Hunk.Conflicts):
			s.say(fmt.Sprintf("`%s` was not applied, because you have changed the same lines.", file.Path))
		case s.isUnsaved(ctx, file.Path), file.From != "" && s.isUnsaved(ctx, file.From):
			s.say(fmt.Sprintf("`%s` was not applied, because it has unsaved text. Save it first.", file.Path))
		default:
			for _, hunk := range file.Hunks {
				choice.HunkIDs = append(choice.HunkIDs, hunk.ID)
			}
		}
	}
	isLeft := len(choice.HunkIDs) < changeset.HunkCount()
	if choice.HunkIDs != nil {
		var result api.Result
		if err := s.tenon.Call(ctx, "tenon/changeset/apply", choice, &result); err != nil {
			return err
		}
		s.say(result.Text)
		isLeft = isLeft || !result.OK
	}
	if isLeft {
		s.say("What was not applied stays pending. " + howToGoOn)
	}
	return nil
}

// isUnsaved reports whether the editor holds other text for a file than Tenon does. Writing under it would make the
// person choose between their text and the change.
func (s *session) isUnsaved(ctx context.Context, path string) bool {
	if !s.canRead {
		return false
	}
	held, err := s.editor.ReadTextFile(ctx, acp.ReadTextFileRequest{SessionId: s.id, Path: s.absolute(path)})
	if err != nil {
		return false // it is missing, or no text
	}
	sides, err := s.sides(ctx, path)
	if err != nil {
		return false
	}
	plain := strings.NewReplacer("\r\n", "\n", "\uFEFF", "")
	return plain.Replace(held.Content) != plain.Replace(sides.Current)
}

func (s *session) undo(ctx context.Context) error {
	if s.task() == "" {
		return errors.New("this conversation has applied nothing")
	}
	var accepted api.FileList
	err := s.tenon.Call(ctx, "tenon/changeset/accepted", api.ChangesetQuery{ChangesetID: s.task()}, &accepted)
	if err != nil {
		return err
	}
	for _, file := range accepted.Files {
		if s.isUnsaved(ctx, file.Path) {
			s.say(fmt.Sprintf("Nothing was undone, because `%s` has unsaved text. Save it first.", file.Path))
			return nil
		}
	}
	var result api.Result
	err = s.tenon.Call(ctx, "tenon/changeset/takeBack", api.TakeBackParams{ChangesetID: s.task()}, &result)
	if err != nil {
		return err
	}
	s.say(result.Text)
	return nil
}
