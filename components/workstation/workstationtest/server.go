// Package workstationtest is a workstation API on loopback, for tests. It keeps ../openapi.yaml,
// and fails the test on a request or a reply of its own that departs from it.
package workstationtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"testing"
)

// Workstation is one machine that the server has made.
type Workstation struct {
	// ID is a string or a json.Number.
	ID         any    `json:"id"`
	Name       string `json:"name"`
	Department string `json:"dept"`
	Address    string `json:"allocatedIp"`
}

// Fault answers a request in the API's place. It may call api as well.
type Fault func(w http.ResponseWriter, r *http.Request, api http.Handler)

// Server holds workstations in memory. It numbers them ws-1, ws-2... at 10.20.0.1, 10.20.0.2...
type Server struct {
	URL string

	mu       sync.Mutex
	token    string
	nextID   any
	faults   []Fault
	requests []string
	byID     map[string]Workstation
	byKey    map[string]Workstation
	address  netip.Addr
}

// NewServer starts a server that lasts as long as the test.
func NewServer(t testing.TB) *Server {
	s := &Server{byID: map[string]Workstation{}, byKey: map[string]Workstation{}, address: netip.MustParseAddr("10.20.0.0")}
	routes := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"POST /workstations": s.create, "GET /workstations/{id}": s.read,
		"PATCH /workstations/{id}": s.rename, "DELETE /workstations/{id}": s.delete,
	} {
		routes.Handle(pattern, keepContract(t, pattern, s.guarded(handle)))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.arrive(r)(w, r, routes)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// RequireToken makes the server refuse any other token. At first it refuses every token.
func (s *Server) RequireToken(token string) { s.locked(func() { s.token = token }) }

// NextID sets the id of the next workstation.
func (s *Server) NextID(id any) { s.locked(func() { s.nextID = id }) }

// Inject hands each of the next requests to one fault.
func (s *Server) Inject(faults ...Fault) { s.locked(func() { s.faults = append(s.faults, faults...) }) }

// Put adds or changes a workstation behind the client's back.
func (s *Server) Put(w Workstation) { s.locked(func() { s.byID[fmt.Sprint(w.ID)] = w }) }

// Remove deletes a workstation behind the client's back.
func (s *Server) Remove(id string) { s.locked(func() { delete(s.byID, id) }) }

// Workstations lists those that exist, by id.
func (s *Server) Workstations() (all []Workstation) {
	s.locked(func() {
		for _, id := range slices.Sorted(maps.Keys(s.byID)) {
			all = append(all, s.byID[id])
		}
	})
	return all
}

// TakeRequests returns the requests since it was last called, such as "GET /workstations/ws-1".
func (s *Server) TakeRequests() (requests []string) {
	s.locked(func() { requests, s.requests = s.requests, nil })
	return requests
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *Server) arrive(r *http.Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r.Method+" "+r.RequestURI)
	if len(s.faults) == 0 {
		return func(w http.ResponseWriter, r *http.Request, api http.Handler) { api.ServeHTTP(w, r) }
	}
	fault := s.faults[0]
	s.faults = s.faults[1:]
	return fault
}

// handler answers a request, whose body is already read, with a status and a JSON body or nil.
type handler func(r *http.Request, body []byte) (status int, reply any)

func failure(status int) (int, any) {
	return status, map[string]string{"error": http.StatusText(status)}
}

func (s *Server) guarded(handle handler) handler {
	return func(r *http.Request, body []byte) (int, any) {
		s.mu.Lock()
		defer s.mu.Unlock()
		expected := ""
		if s.token != "" {
			expected = "Bearer " + s.token
		}
		if r.Header.Get("Authorization") != expected {
			return failure(http.StatusUnauthorized)
		}
		if _, exists := s.byID[r.PathValue("id")]; !exists && r.Method != http.MethodPost {
			return failure(http.StatusNotFound)
		}
		return handle(r, body)
	}
}

func (s *Server) create(r *http.Request, body []byte) (int, any) {
	key := r.Header.Get("Idempotency-Key")
	made, repeated := s.byKey[key]
	if !repeated {
		s.address = s.address.Next()
		made = Workstation{ID: fmt.Sprintf("ws-%d", len(s.byKey)+1), Address: s.address.String()}
		if s.nextID != nil {
			made.ID, s.nextID = s.nextID, nil
		}
		if json.Unmarshal(body, &made) != nil {
			return failure(http.StatusBadRequest)
		}
		s.byKey[key], s.byID[fmt.Sprint(made.ID)] = made, made
	}
	return http.StatusCreated, map[string]any{"id": made.ID, "allocatedIp": made.Address}
}

func (s *Server) read(r *http.Request, _ []byte) (int, any) {
	return http.StatusOK, s.byID[r.PathValue("id")]
}

func (s *Server) rename(r *http.Request, body []byte) (int, any) {
	renamed := s.byID[r.PathValue("id")]
	if json.Unmarshal(body, &renamed) != nil {
		return failure(http.StatusBadRequest)
	}
	s.byID[r.PathValue("id")] = renamed
	return http.StatusNoContent, nil
}

func (s *Server) delete(r *http.Request, _ []byte) (int, any) {
	delete(s.byID, r.PathValue("id"))
	return http.StatusNoContent, nil
}
