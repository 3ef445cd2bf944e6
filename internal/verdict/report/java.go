package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
)

var (
	mavenPrograms  = []string{"mvn", "mvnw"}
	gradlePrograms = []string{"gradle", "gradlew"}

	mavenLevel  = lazy.Regexp(`^\[(INFO|WARNING|WARN|ERROR)\] ?`)
	mavenCounts = lazy.Regexp(`^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(, Flakes: ` +
		`\d+)?(, Time elapsed.*?(?: -+ in (.+))?)?$`)
	mavenRunning = lazy.Regexp(`^Running (\S+)$`)
	mavenFailure = lazy.Regexp(`^(.*?) +(?:-- )?Time elapsed: [\d.,]+ s(?:ec)? +<<< (?:FAILURE|ERROR)!$`)
	// mavenOldName is how a test is named before Surefire 3.
	mavenOldName = lazy.Regexp(`^(.+)\(((?:[\w$]+\.)*[A-Z][\w$]*)\)$`)
	mavenNewName = lazy.Regexp(`^((?:[\w$]+\.)*[A-Z][\w$]*)\.([\w$]+(?:[(\[ ].*)?)$`)
	mavenNone    = lazy.Regexp(`^(No tests to run|Tests are skipped)\.$`)
	mavenStopped = lazy.Regexp(`^(.* \.+ ?SKIPPED$|The forked VM terminated|.*There was (a timeout|` +
		`an error) in the fork|COMPILATION ERROR)`)
	javaFrame = lazy.Regexp(`^\s+at (?:[\w.@]*/+)?([\w.$]+)\.[\w$<> ]+\((\w+\.\w+):(\d+)\)`)

	gradleTask   = lazy.Regexp(`^> Task (\S*):(\w+)(?: (.+))?$`)
	gradleListed = lazy.Regexp(`^(\S.*?) > (.+) (PASSED|FAILED|SKIPPED)$`)
	gradleCounts = lazy.Regexp(`^(\d+) tests? completed(.*)`)
	gradlePlace  = lazy.Regexp(`^ +\S+ at (\w+\.\w+):(\d+)$`)
	gradleTests  = lazy.Regexp(`^(test|[a-z]\w*Test)$`)
)

// maven reads Surefire's and Failsafe's output, with all modules as one session. They name only the failures.
func maven(r *reading) sessions {
	s := &session{}
	var failure *result
	class, complained := "", false
	for _, raw := range r.lines {
		line := strings.TrimPrefix(raw, mavenLevel().FindString(raw))
		if match := mavenCounts().FindStringSubmatch(line); match != nil {
			if failure, class = nil, cmp.Or(match[7], class); match[6] != "" {
				s.finished = append(s.finished, class)
				continue
			}
			failed, errors, skipped := number(match[2]), number(match[3]), number(match[4])
			s.failed, s.errors, s.skipped, s.ended = s.failed+failed, s.errors+errors, s.skipped+skipped, true
			s.passed += max(0, number(match[1])-failed-errors-skipped)
		} else if match := mavenFailure().FindStringSubmatch(line); match != nil {
			failure = addJavaFailure(s, class, match[1])
		} else if match := mavenRunning().FindStringSubmatch(line); match != nil {
			class, failure = match[1], nil
		} else if mavenNone().MatchString(line) {
			s.ended = true
		} else if mavenStopped().MatchString(line) {
			s.stopped = true
		} else if strings.HasPrefix(line, "Please refer to ") && strings.Contains(line, "-reports") {
			complained = true // as it does after any failure, even one that it was told to ignore
		} else if line != raw || line == "Results :" {
			failure = nil
		} else if failure != nil {
			readJavaFailure(r, failure, line)
		}
	}
	if s.ended && s.failed+s.errors == 0 {
		s.results = nil // they passed when they were tried again
		if complained {
			s.errors++
		}
	}
	// A failure in the test phase ends the build before the later ones.
	s.stopped = s.stopped || r.run.ExitCode != 0 && r.hasArgument(mavenPrograms, "package", "verify", "install")
	if s.ended && !s.hasFailure() && r.run.ExitCode != 0 && s.passed == 0 {
		return nil // a module with no tests, before one that didn't build
	}
	return sessions{s}
}

func addJavaFailure(s *session, class, name string) *result {
	if match := mavenNewName().FindStringSubmatch(name); match != nil && name != class {
		return s.add(match[1], match[2], Failed)
	}
	if match := mavenOldName().FindStringSubmatch(name); match != nil {
		return s.add(match[2], match[1], Failed)
	}
	if name == class || name == "" {
		return s.addUnloaded(class)
	}
	return s.add(class, name, Failed)
}

func readJavaFailure(r *reading, failure *result, line string) {
	if frame := javaFrame().FindStringSubmatch(line); frame == nil {
		failure.say(line)
	} else if !failure.at.found() {
		failure.blame(r.javaSpot(frame[1], frame[2], frame[3]))
	}
	failure.note(line)
}

// javaSpot finds a class's source in the usual folders of the project and of its modules.
func (l *locator) javaSpot(class, file, line string) spot {
	if l.modules == nil && l.files != nil {
		l.modules = []string{l.folders[0]}
		for _, name := range l.files.Names(".") {
			if strings.HasSuffix(name, "/") && len(l.modules) < maxFolders && l.files.Exists(name+"src") {
				l.modules = append(l.modules, path.Join(l.root, name))
			}
		}
	}
	packageDir := path.Dir(strings.ReplaceAll(class, ".", "/"))
	if strings.HasPrefix(packageDir, "org/junit") || strings.HasPrefix(packageDir, "java/") {
		return spot{}
	}
	for _, module := range l.modules {
		for _, sources := range []string{"src/test/java", "src/main/java", "src/test/kotlin", "src/main/kotlin"} {
			if at := l.at([]string{path.Join(module, sources, packageDir, file), line}); at.found() {
				return at
			}
		}
	}
	return spot{}
}

// gradle reads all tasks as one session. Unless it is asked, it names no passes and counts only when something fails.
func gradle(r *reading) sessions {
	s := &session{}
	var failure *result
	ran := map[string]string{} // the outcome of each test task
	for _, line := range r.lines {
		if match := gradleTask().FindStringSubmatch(line); match != nil {
			if failure = nil; gradleTests().MatchString(match[2]) && !strings.HasPrefix(match[2], "compile") {
				ran[match[1]+":"+match[2]] = match[3]
			} else if match[3] == "FAILED" {
				s.stopped = true
			}
		} else if match := gradleListed().FindStringSubmatch(line); match != nil {
			if failure = s.add(match[1], match[2], Status(strings.ToLower(match[3]))); failure.Status != Failed {
				failure = nil
			}
		} else if match := gradleCounts().FindStringSubmatch(line); match != nil {
			var own tally
			own.addCounts(match[2])
			s.failed, s.skipped = s.failed+own.failed, s.skipped+own.skipped
			s.passed += max(0, number(match[1])-own.failed-own.skipped)
		} else if strings.HasPrefix(line, "BUILD SUCCESSFUL") || strings.HasPrefix(line, "BUILD FAILED") {
			s.ended = len(ran) > 0 || s.failed > 0
		} else if failure != nil && strings.HasPrefix(line, "    ") {
			if place := gradlePlace().FindStringSubmatch(line); place != nil {
				failure.blameFirst(r.javaSpot(failure.File, place[1], place[2]))
			}
			readJavaFailure(r, failure, line)
		}
	}
	if !s.ended && len(ran) == 0 {
		return nil
	}
	countGradle(r, s, ran)
	return sessions{s}
}

func countGradle(r *reading, s *session, ran map[string]string) {
	asked := strings.Contains(r.run.Command, gradleScript)
	s.passed, s.skipped = max(s.passed, s.count(Passed, false)), max(s.skipped, s.count(Skipped, false))
	for _, outcome := range ran {
		if outcome == "UP-TO-DATE" || outcome == "FROM-CACHE" || outcome == "" && !asked {
			s.uncountedPasses = true
		}
		if outcome == "FAILED" && !s.hasFailure() {
			s.errors++
		}
	}
	if !s.hasFailure() || r.hasArgument(gradlePrograms, "--continue") {
		return
	}
	// The first task to fail ends the build, which is only the whole of it for the tests of a single project.
	settings := []string{"settings.gradle", "settings.gradle.kts"}
	hasSubprojects := r.files == nil || slices.ContainsFunc(settings, func(name string) bool {
		text, _ := r.files.Text(path.Join(r.run.Cwd, name))
		return strings.Contains(text, "include")
	})
	s.stopped = s.stopped || hasSubprojects || r.hasArgument(gradlePrograms, "check", "build")
}
