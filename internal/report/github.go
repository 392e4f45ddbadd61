package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// writeGitHub prints one workflow command per finding.
func writeGitHub(w io.Writer, r Report) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		fmt.Fprintf(out, "::%s ", f.Severity)
		if f.File != "" {
			fmt.Fprintf(out, "file=%s,", property.Replace(Escape(f.File)))
		}
		if f.Line > 0 {
			fmt.Fprintf(out, "line=%d,col=%d,endColumn=%d,", f.Line, f.Column, max(f.Column, f.EndColumn))
		}
		fmt.Fprintf(out, "title=%s::%s\n", property.Replace(Escape(f.Rule)), data.Replace(Details(f)))
	}
	if r.Summary != "" {
		fmt.Fprintln(out, Escape(r.Summary))
	}
	return out.Flush()
}
