package securebucket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

var ruleCorsOrder = kit.Rule{
	Name: "cors-order",
	Why:  "S3 uses the first CORS rule that matches a request, and the AWS provider does not keep the rules in order.",
	Fix:  "Make each origin and method match only one rule, or give overlapping rules the same exposeHeaders and maxAgeSeconds.",
}

// checkCorsOrder reports a rule that matches some request of an earlier one, and answers it differently.
func checkCorsOrder(cors kit.Value) {
	rules := cors.Items()
	for i, rule := range rules {
		earlier := slices.IndexFunc(rules[:i], func(other kit.Value) bool {
			return overlap(rule.Field("allowedMethods"), other.Field("allowedMethods")) &&
				overlap(rule.Field("allowedOrigins"), other.Field("allowedOrigins")) && answerDifferently(rule, other)
		})
		if earlier >= 0 {
			rule.Warn(ruleCorsOrder, fmt.Sprintf("matches some of the same requests as cors[%d], and the order of the rules in S3 is not guaranteed", earlier),
				"make each origin and method match only one rule, or give both the same exposeHeaders and maxAgeSeconds")
		}
	}
}

func answerDifferently(a, b kit.Value) bool {
	answer := func(rule kit.Value) (text string, known bool) {
		exposed, age := rule.Field("exposeHeaders"), rule.Field("maxAgeSeconds")
		headers := knownStrings(exposed)
		for i := range headers {
			headers[i] = strings.ToLower(headers[i])
		}
		slices.Sort(headers)
		seconds, _ := age.Int()
		return fmt.Sprint(headers, seconds), !age.Unknown() && !exposed.Unknown() && len(headers) == len(exposed.Items())
	}
	first, firstKnown := answer(a)
	second, secondKnown := answer(b)
	return firstKnown && secondKnown && first != second
}

// overlap reports whether some string matches a pattern of each list.
func overlap(a, b kit.Value) bool {
	others := knownStrings(b)
	return slices.ContainsFunc(knownStrings(a), func(pattern string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return patternsMeet(pattern, other) })
	})
}

// patternsMeet compares two patterns that have at most one * each.
func patternsMeet(a, b string) bool {
	aStart, aEnd, aIsWild := strings.Cut(a, "*")
	bStart, bEnd, bIsWild := strings.Cut(b, "*")
	switch {
	case aIsWild && bIsWild:
		return (strings.HasPrefix(aStart, bStart) || strings.HasPrefix(bStart, aStart)) && (strings.HasSuffix(aEnd, bEnd) || strings.HasSuffix(bEnd, aEnd))
	case aIsWild:
		rest, starts := strings.CutPrefix(b, aStart)
		return starts && strings.HasSuffix(rest, aEnd)
	case bIsWild:
		return patternsMeet(b, a)
	}
	return a == b
}

func knownStrings(list kit.Value) (known []string) {
	for _, item := range list.Items() {
		if text, isKnown := item.Text(); isKnown {
			known = append(known, text)
		}
	}
	return known
}
