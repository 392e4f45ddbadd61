package access

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
)

// otherLevels name what roles commonly need beside the catalog's levels.
var otherLevels = []kit.Level{
	{Name: "decrypt", Actions: []string{"kms:Decrypt"}},
	{Name: "encrypt", Actions: []string{"kms:GenerateDataKey"}},
	{Name: "read", Actions: []string{"secretsmanager:GetSecretValue"}},
	// Under a prefix, a bucket's objects and the listing of them have statements of their own.
	{Name: "read", Actions: []string{"s3:GetObject", "s3:GetObjectVersion"}},
	{Name: "write", Actions: []string{"s3:AbortMultipartUpload", "s3:ListMultipartUploadParts", "s3:PutObject"}},
	{Name: "delete", Actions: []string{"s3:DeleteObject"}},
	{Name: "list", Actions: []string{"s3:ListBucket"}},
	{Name: "write logs", Actions: []string{"logs:CreateLogStream", "logs:PutLogEvents"}},
}

// levels names the changed actions after the widest levels that all the actions add up to.
func (n *names) levels(changed, all []string) (words []string) {
	levels := slices.Clone(otherLevels)
	for _, t := range grants.Types(n.Catalog) {
		levels = append(levels, t.Levels...)
	}
	slices.SortStableFunc(levels, func(a, b kit.Level) int { return cmp.Compare(len(b.Actions), len(a.Actions)) })
	left := slices.Clone(changed)
	for _, level := range levels {
		covers := func(action string) bool { return slices.Contains(level.Actions, action) }
		if slices.ContainsFunc(left, covers) && !slices.ContainsFunc(level.Actions, func(action string) bool { return !slices.Contains(all, action) }) {
			words, left = append(words, level.Name), slices.DeleteFunc(left, covers)
		}
	}
	for _, action := range left {
		if action == "*" || strings.HasSuffix(action, ":*") {
			action = "full access (" + action + ")"
		}
		words = append(words, action)
	}
	return words
}

// Sentence says an entry that is gained, or else lost. Quote marks the parts that come from a blueprint.
func (e Entry) Sentence(gained bool, quote func(string) string) string {
	can, denied := " can ", " is no longer denied on "
	if !gained {
		can, denied = " can no longer ", " is now denied on "
	}
	who, what, how := quote(e.Who), quote(e.What), ": "+quote(strings.Join(e.Access, ", "))
	if slices.Equal(e.Access, []string{e.What}) { // one placeholder stands for a whole grant
		how = ""
	}
	var text string
	switch e.Kind {
	case counted:
		text = e.Who + " internal access rules of " + what + " (--verbose lists them)"
	case NotUnderstood:
		text = "in " + what + ", " + quote(strings.Join(e.Access, "; "))
	case Permission:
		text = who + can + "use " + what + how
	case AssumeRole:
		text = who + can + "assume the role " + what
	case Denial:
		text = who + denied + what + how
	case CORS:
		text = "web pages from " + who + can + "call " + what + how
	case Traffic, Endpoint, Route:
		text = who + can + "reach " + what + how
	}
	if e.When != "" {
		text += ", if " + quote(e.When)
	}
	return text
}

// Write prints an entry as an item of a list, with the mark of an outsider in front.
// It leaves a prefix off the names, and adds a suffix.
func (e Entry) Write(w io.Writer, style report.Style, gained bool, prefix, suffix string) {
	symbol, mark := style.Paint(report.Green, "+"), ""
	if !gained {
		symbol = style.Paint(report.Red, "-")
	}
	if e.Outsider != "" {
		mark = style.Paint(report.Yellow, "["+strings.ToUpper(string(e.Outsider))+"]") + " "
	}
	short := func(text string) string { return report.Escape(strings.ReplaceAll(" "+text, " "+prefix, " ")[1:]) }
	report.Printf(w, "  %s %s%s%s\n", symbol, mark, e.Sentence(gained, short), report.Escape(suffix))
}
