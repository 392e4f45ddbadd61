package kit

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest returns the candidate that word most likely misspells, or "" when none is close.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", max(2, len(word)/3)+1
	for _, candidate := range candidates {
		if abs(len(candidate)-len(word)) >= bestDistance {
			continue
		}
		distance := levenshtein.Distance(word, strings.ToLower(candidate), nil)
		if distance < bestDistance && distance < len(word) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Suggest is a hint for a word that is none of the candidates.
func Suggest(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return "use one of " + strings.Join(candidates, ", ")
}

func abs(n int) int { return max(n, -n) }
