package rig

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// testsKey tells the tests' own requests from those of the tools.
const testsKey = "tests"

// Call is one request to AWS.
type Call struct {
	Service string // "ec2", "s3", "kms"...
	Action  string // "CreateSubnet"; for S3, the method and subresource: "PUT versioning", "DELETE"
	Path    string
	Body    string

	accessKey string
}

// Writes reports whether the call can change something.
func (c Call) Writes() bool { return !readAction.MatchString(c.Action) }

var (
	credentialScope = regexp.MustCompile(`Credential=([^/]*)/[^/]*/[^/]*/([^/]*)/`)
	readAction      = regexp.MustCompile(`^(Describe|Get|List|Decrypt|GET|HEAD)`)
)

func parseCall(request *http.Request, body []byte) Call {
	call := Call{Path: request.URL.Path, Body: string(body)}
	if scope := credentialScope.FindStringSubmatch(request.Header.Get("Authorization")); scope != nil {
		call.accessKey, call.Service = scope[1], scope[2]
	}
	_, target, isJSON := strings.Cut(request.Header.Get("X-Amz-Target"), ".")
	switch {
	case isJSON:
		call.Action = target
	case call.Service == "s3":
		call.Action = request.Method
		for name, values := range request.URL.Query() {
			if values[0] == "" {
				call.Action += " " + name
			}
		}
	default:
		form, _ := url.ParseQuery(call.Body)
		call.Action = form.Get("Action")
	}
	return call
}

// Refusal is an error answer from AWS.
type Refusal struct {
	Status int
	Code   string
}

func (r *Refusal) write(w http.ResponseWriter, call Call) {
	const message = "refused by the test"
	answer := fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", r.Code, message)
	switch call.Service {
	case "ec2":
		answer = "<Response><Errors>" + answer + "</Errors></Response>"
	case "iam", "sts":
		answer = "<ErrorResponse>" + answer + "</ErrorResponse>"
	case "kms", "logs":
		answer = fmt.Sprintf(`{"__type": %q, "message": %q}`, r.Code, message)
	}
	http.Error(w, answer, r.Status)
}
