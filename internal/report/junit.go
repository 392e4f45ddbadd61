package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/secopslog/blueprint/internal/finding"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Details string `xml:",chardata"`
}

// writeJUnit prints a case for each finding and a passing one for each clean file.
func writeJUnit(w io.Writer, r Report) error {
	suite := junitSuite{Name: "blueprint"}
	reported := map[string]bool{}
	for _, f := range r.Findings {
		reported[f.File] = true
		name := fmt.Sprintf("%s at %s", f.Rule, location(f.Place))
		if f.Resource != "" {
			name += " (" + f.Resource + ")"
		}
		testCase := junitCase{Name: Escape(name), Class: Escape(f.File), File: Escape(f.File), Line: f.Line}
		if f.Severity == finding.Error || r.Strict {
			testCase.Failure = &junitFailure{Message: Escape(f.Message), Type: f.Rule, Details: Details(f)}
			suite.Failures++
		} else {
			testCase.Output = Details(f)
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	for _, file := range r.Checked {
		if !reported[file] {
			suite.Cases = append(suite.Cases, junitCase{Name: "valid", Class: Escape(file), File: Escape(file)})
		}
	}
	suite.Tests = len(suite.Cases)
	document, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}
