package workstation_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/workstation"
	"github.com/secopslog/blueprint/components/workstation/workstationtest"
)

const page = "<!DOCTYPE html><html><body>Please sign in</body></html>"

func answer(status int, body string, headers ...string) workstationtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// after lets the API do its work, and then hands the reply to the fault.
func after(fault workstationtest.Fault) workstationtest.Fault {
	return func(w http.ResponseWriter, r *http.Request, api http.Handler) {
		api.ServeHTTP(httptest.NewRecorder(), r)
		fault(w, r, api)
	}
}

func hangUp(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func endless(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	for chunk := []byte(strings.Repeat(" ", 1<<16)); ; {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func TestARetriedCreateMakesOneWorkstation(t *testing.T) {
	for name, fault := range map[string]workstationtest.Fault{
		"lost connection": hangUp,
		"cut reply":       answer(201, `{"id":`, "Content-Length", "100"),
		"bad gateway":     answer(502, page),
		"time-out":        hang,
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			c.resource = workstation.Hurried(time.Second, 0)
			c.Inject(after(fault))
			made, err := c.create()
			require.NoError(t, err)
			assert.Equal(t, "ws-1", made.ID)
			assert.Len(t, c.Workstations(), 1)

			other, err := c.create()
			require.NoError(t, err)
			assert.Equal(t, "ws-2", other.ID, "a second workstation with the same inputs is not a retry")
		})
	}
}

func TestACreateIsRecordedOnlyIfItMayHaveWorked(t *testing.T) {
	for name, test := range map[string]struct {
		faults   []workstationtest.Fault
		recorded bool
	}{
		"no reply":              {slices.Repeat([]workstationtest.Fault{after(hangUp)}, 5), true},
		"no reply, then denied": {[]workstationtest.Fault{after(answer(502, "")), answer(401, "")}, true},
		"conflict":              {[]workstationtest.Fault{after(answer(409, ""))}, true},
		"never arrived":         {slices.Repeat([]workstationtest.Fault{hangUp}, 5), true},
		"refused":               {[]workstationtest.Fault{answer(429, ""), answer(422, "")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			c.Inject(test.faults...)
			made, err := c.create()
			require.Error(t, err)
			require.Equal(t, test.recorded, made.ID != "" && made.PartialState != nil)
			if !test.recorded {
				return
			}
			finished, err := c.rename(made, "Alex", false)
			require.NoError(t, err)
			assert.Equal(t, []workstationtest.Workstation{{ID: "ws-1", Name: "Alex", Department: "research", Address: "10.20.0.1"}}, c.Workstations())

			c.TakeRequests()
			require.NoError(t, c.resource.Delete(c.ctx, p.DeleteRequest{ID: made.ID, Urn: urn, Properties: finished.Properties}))
			assert.Equal(t, []string{"DELETE /workstations/ws-1"}, c.TakeRequests())
		})
	}
	t.Run("no connection", func(t *testing.T) {
		c, closed := newClient(t), httptest.NewServer(nil)
		closed.Close()
		c.configure(closed.URL, token)
		made, err := c.create()
		require.Error(t, err)
		assert.Empty(t, made.ID)
	})
}

func TestAnUnconfirmedWorkstationIsForgottenOnlyIfItWasNeverMade(t *testing.T) {
	for status, forgotten := range map[int]bool{400: true, 422: true, 401: false, 404: false, 409: false} {
		c := newClient(t)
		c.Inject(answer(200, page), answer(status, ""))
		made, _ := c.create()
		err := c.resource.Delete(c.ctx, p.DeleteRequest{ID: made.ID, Urn: urn, Properties: made.Properties})
		assert.Equal(t, forgotten, err == nil, status)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	c := newClient(t)
	c.Inject(answer(429, "", "Retry-After", "1"))
	started := time.Now()
	_, err := c.create()
	require.NoError(t, err)
	assert.GreaterOrEqual(t, time.Since(started), time.Second)
}

func TestRetriesAreBounded(t *testing.T) {
	c := newClient(t)
	c.Inject(slices.Repeat([]workstationtest.Fault{answer(500, `{"error":"disk full"}`)}, 9)...)
	_, err := c.create()
	require.ErrorContains(t, err, "500 Internal Server Error")
	require.ErrorContains(t, err, "disk full")
	assert.Len(t, c.TakeRequests(), 5)
}

func TestBadRepliesToACreate(t *testing.T) {
	for name, test := range map[string]struct {
		fault workstationtest.Fault
		want  string
	}{
		"refusal":          {answer(422, "no such department\x1b[2J"), `422 Unprocessable Entity: "no such department\x1b[2J"`},
		"wrong path":       {answer(404, ""), "404 Not Found"},
		"web page":         {answer(200, page), "200 OK with a web page"},
		"bad JSON":         {answer(201, `{"id": "a",`), "not JSON with a usable id"},
		"no body":          {answer(204, ""), "not JSON with a usable id"},
		"null id":          {answer(201, `{"id": null, "allocatedIp": "10.0.0.1"}`), "usable id"},
		"fraction":         {answer(201, `{"id": 1.5, "allocatedIp": "10.0.0.1"}`), "usable id"},
		"parent path":      {answer(201, `{"id": "..", "allocatedIp": "10.0.0.1"}`), "usable id"},
		"endless":          {endless, "larger than 1 MiB"},
		"a day's wait":     {answer(503, "", "Retry-After", "86400"), "a wait of over 2m0s"},
		"overflowing wait": {answer(429, "", "Retry-After", "9223372037"), "a wait of over 2m0s"},
		"echoed token":     {answer(401, strings.Repeat("x", 115)+token), "check that the token is current"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClient(t)
			c.Inject(test.fault)
			made, err := c.create()
			require.ErrorContains(t, err, test.want)
			assert.NotContains(t, err.Error(), token[:4])
			assert.Regexp(t, `^(unconfirmed:\w+)?$`, made.ID)
			assert.Len(t, c.TakeRequests(), 1)
		})
	}
}

func TestAWorkstationWithoutAnAddressIsRecordedAndFinishedLater(t *testing.T) {
	for _, address := range []string{`null`, `"0.0.0.0/0"`, `7`} {
		c := newClient(t)
		c.Inject(after(answer(201, `{"id": "ws-1", "allocatedIp": `+address+`}`)))
		made, err := c.create()
		require.ErrorContains(t, err, "no IP address in allocatedIp")
		assert.Equal(t, "ws-1", made.ID)
		assert.NotNil(t, made.PartialState)

		finished, err := c.rename(made, "Sam", false)
		require.NoError(t, err)
		assert.Equal(t, state("Sam", "research", "10.20.0.1"), finished.Properties)
	}
}

func TestNoBadReplyPassesForADeletion(t *testing.T) {
	for want, fault := range map[string]workstationtest.Fault{
		"404 Not Found with a web page": answer(404, page),
		"200 OK with a web page":        answer(200, page),
		"403 Forbidden":                 answer(403, ""),
	} {
		c := newClient(t)
		c.Inject(fault, fault)
		_, err := c.read("ws-1")
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, c.delete("ws-1"), want)
	}
}

func TestBadRepliesToARead(t *testing.T) {
	for want, body := range map[string]string{
		`a different workstation, "ws-2"`: `{"id": "ws-2", "name": "a", "dept": "b", "allocatedIp": "10.0.0.1"}`,
		"lacks name or dept":              `{"id": "ws-1", "allocatedIp": "10.0.0.1"}`,
		"a field of the wrong type":       `{"id": "ws-1", "name": [], "dept": "b", "allocatedIp": "10.0.0.1"}`,
	} {
		c := newClient(t)
		c.Inject(answer(200, body))
		_, err := c.read("ws-1")
		require.ErrorContains(t, err, want)
	}
}

func TestAnIDCannotLeaveItsPath(t *testing.T) {
	c := newClient(t)
	require.ErrorContains(t, c.delete(".."), "cannot be a workstation's id")
	assert.Empty(t, c.TakeRequests())
}

// cancelOnArrival cancels the client's context when its next request arrives.
func (c *client) cancelOnArrival(then workstationtest.Fault) {
	ctx, cancel := context.WithCancel(c.ctx)
	c.ctx = ctx
	c.Inject(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
		cancel()
		then(w, r, api)
	})
}

func TestCancellation(t *testing.T) {
	t.Run("ends a request", func(t *testing.T) {
		c := newClient(t)
		c.cancelOnArrival(hang)
		require.ErrorContains(t, c.delete("ws-1"), "canceled")
		assert.Len(t, c.TakeRequests(), 1)
	})
	t.Run("lets a creation finish", func(t *testing.T) {
		c := newClient(t)
		c.cancelOnArrival(after(hangUp))
		made, err := c.create()
		require.NoError(t, err)
		assert.Equal(t, "ws-1", made.ID)

		_, err = c.create()
		require.ErrorIs(t, err, context.Canceled, "but starts no other")
	})
	t.Run("but not for ever", func(t *testing.T) {
		c := newClient(t)
		c.resource = workstation.Hurried(time.Minute, time.Millisecond)
		c.cancelOnArrival(hang)
		_, err := c.create()
		require.ErrorContains(t, err, "canceled")
		require.ErrorContains(t, err, "does not create a second one")
	})
}
