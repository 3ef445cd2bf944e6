package workspace

import "testing"

func TestBuffersThatDifferOnlyByAnApplyDoNotDisagree(t *testing.T) {
	project := newFixture(t, tree{"a": "one\n\ntwo\n"})
	first, second := project.attach(), project.attach()
	first.show("a", "one\n\ntyped\n")
	project.must(errOf(first.proposes("1\n\ntyped\n").Apply(background, nil, nil)))
	second.show("a", "one\n\ntyped\n")
	project.must(errOf(second.proposes("I\n\ntyped\n").Apply(background, nil, nil)))
	project.same("the first", first.texts, tree{"a": "1\n\ntyped\n"})
	project.same("the second", second.texts, tree{"a": "I\n\ntyped\n"})

	first.show("a", "1\n\ntyped on\n")
	project.fails(errOf(second.proposes("i\n\ntyped\n").Apply(background, nil, nil)), Stale, "two editors")
}
