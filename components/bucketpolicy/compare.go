package bucketpolicy

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// Closest returns the policy that the catalog would write for the principals that a document names.
// A wildcard is left out, since the catalog never grants to one.
func Closest(document, bucketArn string) string {
	g := Grants{LogAccount: LogAccount(document)}
	seen := map[string]bool{}
	for _, s := range parse(document) {
		sid := s.sid()
		if seen[sid] {
			continue
		}
		seen[sid] = true
		principals := slices.DeleteFunc(s.values("Principal", "AWS"), func(arn string) bool { return strings.ContainsAny(arn, "*?") })
		prefix, _ := prefixOf(s.first("Resource"), bucketArn)
		for _, a := range Accesses {
			if sid == a.sid {
				g.Allow(a, "", principals...)
			} else if strings.HasPrefix(sid, "Prefix") && strings.HasSuffix(sid, a.sid) && prefix != "" {
				g.Allow(a, prefix, principals...)
			}
		}
		service := ServiceGrant{serviceNamed(s.first("Principal", "Service")), s.first("Condition", "ArnLike", "aws:SourceArn"), strings.TrimSuffix(prefix, LogFolder)}
		switch {
		case strings.HasPrefix(sid, "Service") && !strings.HasSuffix(sid, "CheckOwner") && IsSource(service.Service, service.SourceArn):
			g.Services = append(g.Services, service)
		case sid == "DenyPlainHttp":
			g.bindsServices = s.values("Condition", "BoolIfExists", isService) == nil
		}
	}
	closest, _ := kit.Policy(g.Statements(bucketArn)...) // They hold only strings.
	return closest
}

// WithLogAccount returns a policy of the catalog as it would be written for a bucket in the given account.
func WithLogAccount(document, account string) string {
	former := LogAccount(document)
	if former == "" {
		return document
	}
	// The statement for access logs is the only one with this condition key.
	condition := regexp.MustCompile(`("aws:SourceAccount"\s*:\s*")` + regexp.QuoteMeta(former) + `"`)
	return condition.ReplaceAllString(document, "${1}"+account+`"`)
}

// LogAccount returns the account whose access logs a policy of the catalog accepts, or "".
func LogAccount(document string) string {
	for _, s := range parse(document) {
		if s.sid() == "ReceiveAccessLogs" {
			return s.first("Condition", "StringEquals", "aws:SourceAccount")
		}
	}
	return ""
}

// Compare returns the Sids of the statements that were added to the written policy or changed in it,
// and of those that were removed. It ignores what S3 rewrites: order, and brackets around one value.
func Compare(written, actual string) (foreign, removed []string) {
	if written == actual {
		return nil, nil
	}
	expected := parse(written)
	for _, s := range parse(actual) {
		if i := slices.IndexFunc(expected, s.equals); i >= 0 {
			expected = slices.Delete(expected, i, i+1)
		} else {
			foreign = append(foreign, s.sid())
		}
	}
	for _, s := range expected {
		if !slices.Contains(foreign, s.sid()) {
			removed = append(removed, s.sid())
		}
	}
	return foreign, removed
}

// statement maps each path of keys to its sorted values.
type statement map[string][]string

func parse(document string) (statements []statement) {
	var policy struct{ Statement any }
	_ = json.Unmarshal([]byte(document), &policy) // What is not a policy has no statements.
	list, isList := policy.Statement.([]any)
	if !isList && policy.Statement != nil {
		list = []any{policy.Statement}
	}
	for _, raw := range list {
		s := statement{}
		s.add(raw)
		statements = append(statements, s)
	}
	return statements
}

func (s statement) add(raw any, path ...string) {
	switch raw := raw.(type) {
	case map[string]any:
		for key, part := range raw {
			s.add(part, append(path, key)...)
		}
	case []any:
		for _, item := range raw {
			s.add(item, path...)
		}
	default:
		key := pathKey(path)
		s[key] = append(s[key], fmt.Sprint(raw))
		slices.Sort(s[key])
	}
}

func pathKey(path []string) string { return strings.Join(path, "\n") }

func (s statement) values(path ...string) []string { return slices.Clone(s[pathKey(path)]) }

func (s statement) first(path ...string) string { return append(s.values(path...), "")[0] }

// under gives the values at any depth below a key.
func (s statement) under(key string) (values []string) {
	for path, found := range s {
		if path == key || strings.HasPrefix(path, pathKey([]string{key, ""})) {
			values = append(values, found...)
		}
	}
	return sortedSet(values)
}

func (s statement) actions() []string {
	if s["Action"] == nil {
		return []string{"all but " + strings.Join(s["NotAction"], ", ")}
	}
	return s.values("Action")
}

func (s statement) sid() string { return s.first("Sid") }

func (s statement) equals(other statement) bool { return maps.EqualFunc(s, other, slices.Equal) }
