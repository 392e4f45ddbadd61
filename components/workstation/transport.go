package workstation

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const largestReply = 1 << 20

// patience bounds one call: at most retries+1 attempts, and a wait between each two.
type patience struct {
	attempt     time.Duration
	retries     int
	firstWait   time.Duration
	longestWait time.Duration
	// grace is how long a creation goes on after a cancellation, so that its id can be recorded.
	grace time.Duration
}

var usualPatience = patience{
	attempt: time.Minute, retries: 4, firstWait: 500 * time.Millisecond, longestWait: 2 * time.Minute, grace: 5 * time.Second,
}

// newClient has no logger: the library's own would print to the terminal.
func newClient(limits patience, transport http.RoundTripper) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient:   &http.Client{Timeout: limits.attempt, Transport: transport, CheckRedirect: checkRedirect},
		RetryMax:     limits.retries,
		RetryWaitMin: limits.firstWait,
		RetryWaitMax: limits.longestWait,
		Backoff:      retryablehttp.DefaultBackoff,
		CheckRetry:   limits.checkRetry,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

// checkRetry adds a bound on Retry-After, which the library obeys however long it is.
func (p patience) checkRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	retry, err := retryablehttp.DefaultRetryPolicy(ctx, response, err)
	wait := retryablehttp.DefaultBackoff(0, 0, 0, response)
	if retry && (wait > p.longestWait || wait < 0) {
		return false, fmt.Errorf("it answered %d and asked for a wait of over %s; try again later", response.StatusCode, p.longestWait)
	}
	return retry, err
}

// checkRedirect keeps the token with its host, where Go would also hand it to subdomains and other ports.
// A redirect that turns DELETE into GET would seem to have worked.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 5
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(earlier) > mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// wholeReplies reads each body at once, up to one byte past largestReply, so that a reply
// that breaks off is retried like any other lost connection.
type wholeReplies struct{ mayHaveActed bool }

func (w *wholeReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	// A conflict may be with an earlier attempt.
	refused := err == nil && response.StatusCode >= 300 && response.StatusCode < 500 && response.StatusCode != http.StatusConflict
	w.mayHaveActed = w.mayHaveActed || connected.Load() && !refused
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestReply+1))
	if err != nil {
		return nil, err
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(body))
	return &whole, nil
}

// withGrace returns a context that ends some time after ctx does.
func withGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(ctx.Err()) }) })
	return longer, func() { stop(); cancel(nil) }
}
