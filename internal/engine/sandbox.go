package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/pkg/v3/secrets/b64"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"

	"github.com/secopslog/blueprint/internal/export"
)

const sandboxFolder = ".blueprint"

// sandboxStore keeps each stack as one export in the blueprint's .blueprint
// folder. Nothing in it is real, so it is written once, when a run ends.
type sandboxStore struct{ definition *definition }

func (s sandboxStore) location() string { return filepath.Join(s.definition.Dir, sandboxFolder) }

func (s sandboxStore) path() string {
	return sandboxPath(s.definition.root, string(s.definition.project.Name), s.definition.Stack)
}

func sandboxPath(dir, project, name string) string {
	return filepath.Join(dir, sandboxFolder, project, name+".json")
}

func (sandboxStore) warmUp() error                      { return nil }
func (sandboxStore) setUpSecrets(context.Context) error { return nil }
func (sandboxStore) lock(context.Context) error         { return nil }
func (sandboxStore) unlock(context.Context)             {}
func (sandboxStore) breakLock(context.Context) error    { return nil }

// OfType only encodes: no real secret ever enters the sandbox.
func (sandboxStore) OfType(_ context.Context, kind string, _ json.RawMessage) (secrets.Manager, error) {
	if kind != b64.Type {
		return nil, fmt.Errorf("it holds real secrets (%s), which the sandbox never decrypts", kind)
	}
	return b64.NewBase64SecretsManager(), nil
}

func (s sandboxStore) load(context.Context) (*apitype.UntypedDeployment, error) {
	return readSandboxState(s.path())
}

func readSandboxState(path string) (*apitype.UntypedDeployment, error) {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // see store.load
	} else if err != nil {
		return nil, err
	}
	state, damage := export.Parse(saved)
	if damage != nil {
		return nil, damagedSandbox(path, damage)
	}
	return state, nil
}

func damagedSandbox(path string, damage error) error {
	return damagedError{path, damage, "Delete it to start again with an empty sandbox."}
}

func (s sandboxStore) explainDamage(_ context.Context, damage error) error {
	return damagedSandbox(s.path(), damage)
}

// sandboxFile is the state of any stack in a sandbox.
type sandboxFile struct {
	secrets.Provider
	path string
}

func (f sandboxFile) explainDamage(_ context.Context, damage error) error {
	return damagedSandbox(f.path, damage)
}

func (s sandboxStore) save(_ context.Context, state *apitype.UntypedDeployment) error {
	encoded, err := json.Marshal(state)
	if err == nil {
		err = s.write(encoded)
	}
	if err != nil {
		return s.definition.unsaved(err)
	}
	return nil
}

func (s sandboxStore) write(state []byte) error {
	if err := os.MkdirAll(filepath.Dir(s.path()), 0o750); err != nil {
		return err
	}
	ignore := filepath.Join(s.definition.root, sandboxFolder, ".gitignore")
	if _, err := os.Stat(ignore); err != nil {
		if err := atomic.WriteFile(ignore, strings.NewReader("*\n")); err != nil {
			return err
		}
	}
	return atomic.WriteFile(s.path(), bytes.NewReader(state))
}

func (s sandboxStore) list(ctx context.Context) ([]Summary, error) {
	folder := filepath.Dir(s.path())
	names, _ := fs.Glob(os.DirFS(folder), "*.json") // only a bad pattern fails
	summaries := make([]Summary, len(names))
	for i, name := range names {
		snapshot, err := s.snapshotAt(ctx, filepath.Join(folder, name))
		if err != nil {
			return nil, err
		}
		summaries[i] = Summary{strings.TrimSuffix(name, ".json"), len(snapshot.Resources), snapshot.Manifest.Time}
	}
	return summaries, nil
}

func (s sandboxStore) snapshot(ctx context.Context) (*deploy.Snapshot, error) {
	return s.snapshotAt(ctx, s.path())
}

func (s sandboxStore) snapshotAt(ctx context.Context, path string) (*deploy.Snapshot, error) {
	state, err := readSandboxState(path)
	if err != nil {
		return nil, err
	}
	return decode(ctx, state, sandboxFile{s, path})
}

func (s sandboxStore) preview(ctx context.Context, r *run, snapshot *deploy.Snapshot) error {
	_, err := s.runFrom(ctx, r, snapshot)
	return err
}

func (s sandboxStore) apply(ctx context.Context, r *run) error {
	before, err := s.snapshot(ctx)
	if err != nil {
		return err
	}
	after, runErr := s.runFrom(ctx, r, before)
	if after == nil || r.host == nil { // it never started
		return runErr
	}
	after.SecretsManager, after.Manifest.Time = b64.NewBase64SecretsManager(), time.Now()
	state, err := stack.SerializeUntypedDeployment(context.WithoutCancel(ctx), after, nil)
	if err != nil {
		return s.definition.unsaved(err)
	}
	if err := s.save(ctx, state); err != nil {
		return err
	}
	return cmp.Or(runErr, s.remember(ctx, r, runErr))
}

func (s sandboxStore) runFrom(ctx context.Context, r *run, snapshot *deploy.Snapshot) (*deploy.Snapshot, error) {
	settings, err := s.definition.offlineConfig(ctx, secretKeysIn(snapshot))
	if err != nil {
		return nil, err
	}
	return r.inMemory(ctx, &deploy.Target{
		Name: s.definition.name, Organization: diyOrganization,
		Config: settings, Decrypter: config.Base64Crypter, Snapshot: snapshot,
	}, neighbours{store: s, run: r})
}
