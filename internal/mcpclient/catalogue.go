package mcpclient

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// offerBudget is the most bytes of names, descriptions and schemas that go into every request to a model.
const offerBudget = 24 << 10

// Tools lists the tools of the servers that have started. As many whole servers as fit the budget are offered,
// the smallest first. A model has to look the rest up.
func (p *Pool) Tools() (offered, rest []*Tool) {
	started := slices.DeleteFunc(p.list(), func(s *server) bool { return !isClosed(s.ready) || s.failure != nil })
	slices.SortStableFunc(started, func(a, b *server) int { return cmp.Compare(a.size, b.size) })
	used, named := 0, map[string]bool{}
	for _, s := range started {
		used += s.size
		for _, t := range s.tools {
			switch {
			case named[t.Name]: // providers refuse a request with two tools of one name
			case used <= offerBudget:
				offered = append(offered, t)
			default:
				rest = append(rest, t)
			}
			named[t.Name] = true
		}
	}
	return offered, rest
}

// Names lists as many names as make a short hint.
func Names(tools []*Tool) string {
	var names strings.Builder
	for i, t := range tools {
		if names.Len() > 1500 {
			return fmt.Sprintf("%sand %d more", names.String(), len(tools)-i)
		}
		names.WriteString(t.Name + ", ")
	}
	return strings.TrimSuffix(names.String(), ", ")
}

// Search describes the few tools that have the most of the query's words.
func Search(tools []*Tool, query string) string {
	const most, mostWords = 5, 50
	words, scores := strings.Fields(strings.ToLower(query)), map[*Tool]int{}
	for _, t := range tools {
		name, description := strings.ToLower(t.Name), strings.ToLower(t.Description)
		for _, word := range words[:min(len(words), mostWords)] {
			scores[t] += 3*strings.Count(name, word) + min(1, strings.Count(description, word))
		}
	}
	found := slices.DeleteFunc(slices.Clone(tools), func(t *Tool) bool { return scores[t] == 0 })
	slices.SortStableFunc(found, func(a, b *Tool) int { return cmp.Compare(scores[b], scores[a]) })
	if len(found) == 0 {
		return "No tool has those words. There are: " + Names(tools)
	}
	var described []string
	for _, t := range found[:min(len(found), most)] {
		described = append(described, fmt.Sprintf("%s: %s\n%s", t.Name, t.Description, t.Schema().JSON))
	}
	return strings.Join(described, "\n\n")
}
