package workstation

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/secopslog/blueprint/components/kit"
)

var errGone = errors.New("the workstation no longer exists; refresh the stack, and the next deployment creates a new one")

// api makes the calls of openapi.yaml.
type api struct {
	endpoint
	patience patience
	// idempotencyKey is set for a create.
	idempotencyKey string
}

// record is a workstation as the API describes it.
type record struct {
	ID         recordID `json:"id,omitempty"`
	Name       string   `json:"name,omitempty"`
	Department string   `json:"dept,omitempty"`
	Address    string   `json:"allocatedIp,omitempty"`
}

// recordID is text, or a whole number with all its digits.
type recordID string

func (id *recordID) UnmarshalJSON(text []byte) error {
	if strings.Trim(string(text), "-0123456789") == "" {
		*id = recordID(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(id))
}

// create orders a workstation, or repeats the order with this key. It returns the id whenever
// the API gave one, even with an error.
func (a api) create(ctx context.Context, args Args, key string) (record, reply, error) {
	if ctx.Err() != nil {
		return record{}, reply{}, ctx.Err()
	}
	ctx, done := withGrace(ctx, a.patience.grace)
	defer done()
	a.idempotencyKey = key
	reply, err := a.call(ctx, http.MethodPost, "/workstations", &record{Name: args.EmployeeName, Department: args.Department})
	if err != nil {
		return record{}, reply, err
	}
	made, err := a.decode(reply)
	return made, reply, err
}

func (a api) read(ctx context.Context, id string) (record, error) {
	reply, err := a.callOn(ctx, http.MethodGet, id, nil)
	if err != nil {
		return record{}, err
	}
	found, err := a.decode(reply)
	switch {
	case err != nil:
		return record{}, err
	case string(found.ID) != id:
		return record{}, a.fail(reply.request, "it returned a different workstation, "+a.quote(string(found.ID)))
	case found.Name == "" || found.Department == "":
		return record{}, a.fail(reply.request, "its reply lacks name or dept")
	default:
		return found, nil
	}
}

func (a api) rename(ctx context.Context, id, name string) error {
	_, err := a.callOn(ctx, http.MethodPatch, id, &record{Name: name})
	return err
}

func (a api) delete(ctx context.Context, id string) error {
	if _, err := a.callOn(ctx, http.MethodDelete, id, nil); !errors.Is(err, errGone) {
		return err
	}
	return nil
}

// isSegment is false for the ids that servers resolve to another path, however they are encoded.
func isSegment(id string) bool { return id != "" && id != "." && id != ".." }

func (a api) callOn(ctx context.Context, method, id string, body *record) (reply, error) {
	if !isSegment(id) {
		return reply{}, fmt.Errorf("%q cannot be a workstation's id", id)
	}
	reply, err := a.call(ctx, method, "/workstations/"+url.PathEscape(id), body)
	if (reply.status == http.StatusNotFound || reply.status == http.StatusGone) && !reply.isPage {
		return reply, errGone
	}
	return reply, err
}

type reply struct {
	// request is the method and the address.
	request string
	status  int
	// isPage marks HTML, which comes from a proxy, a sign-in form or a wrong address.
	isPage bool
	body   []byte
	// mayHaveActed says that some attempt reached the server, and was not refused.
	mayHaveActed bool
}

func (a api) call(ctx context.Context, method, path string, body *record) (reply, error) {
	r := reply{request: method + " " + a.address + path}
	request, err := a.newRequest(ctx, method, path, body)
	if err != nil {
		return r, a.fail(r.request, err.Error())
	}
	transport := &wholeReplies{}
	response, err := newClient(a.patience, transport).Do(request)
	r.mayHaveActed = transport.mayHaveActed
	if response != nil {
		defer response.Body.Close()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // The wrapper repeats the request.
	}
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err == nil {
		r.status, r.isPage = response.StatusCode, strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/html")
		r.body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return r, a.fail(r.request, err.Error())
	}
	// Some servers label everything as HTML that is not labelled otherwise.
	r.isPage = r.isPage && len(r.body) > 0 && !json.Valid(r.body)
	if fault := a.faultIn(r, response.Header); fault != "" {
		return r, a.fail(r.request, fault)
	}
	return r, nil
}

func (a api) newRequest(ctx context.Context, method, path string, body *record) (*retryablehttp.Request, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, method, a.address+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", kit.PackageName+"/"+kit.Version)
	if a.token != "" {
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", a.idempotencyKey)
	}
	if body == nil {
		return request, nil
	}
	request.Header.Set("Content-Type", "application/json")
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	return request, request.SetBody(encoded)
}

// faultIn says why a reply is not a success, or returns "".
func (a api) faultIn(r reply, header http.Header) string {
	answered := strings.TrimSpace(fmt.Sprintf("it answered %d %s", r.status, http.StatusText(r.status)))
	switch {
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return answered + a.excerpt(r) + "; " + a.tokenHint()
	case r.status/100 == 3:
		return answered + " to " + a.quote(header.Get("Location")) + ", and redirects are not followed; configure the API's final address"
	case r.isPage:
		return answered + " with a web page, not JSON; check the API's address, and any proxy in front of it"
	case r.status/100 != 2:
		return answered + a.excerpt(r)
	case len(r.body) > largestReply:
		return "its reply is larger than 1 MiB"
	default:
		return ""
	}
}

// decode returns a usable id even when the rest of the reply is wrong.
func (a api) decode(r reply) (record, error) {
	var found record
	err := json.Unmarshal(r.body, &found)
	if !isSegment(string(found.ID)) {
		return record{}, a.fail(r.request, "its reply is not JSON with a usable id"+a.excerpt(r))
	}
	if address, notAddress := netip.ParseAddr(found.Address); notAddress != nil || address.Zone() != "" {
		return record{ID: found.ID}, a.fail(r.request, "its reply has no IP address in allocatedIp"+a.excerpt(r))
	}
	if err != nil {
		return found, a.fail(r.request, "its reply has a field of the wrong type"+a.excerpt(r))
	}
	return found, nil
}

func (a api) excerpt(r reply) string {
	text := strings.TrimSpace(string(r.body))
	if r.isPage || text == "" {
		return ""
	}
	return ": " + a.quote(text)
}

// quote redacts first: a token that was cut short would no longer be found.
func (a api) quote(text string) string { return kit.Quote(a.redact(text)) }

func (a api) fail(request, fault string) error {
	return errors.New(a.redact("the workstation API failed on " + request + ": " + fault))
}
