package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/backend"
	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/workspace"
)

const (
	// statesAtOnce bounds the memory of a survey.
	statesAtOnce = 16
	// recentUpdates is how far back Reader.Outputs looks for an update that succeeded.
	recentUpdates = 20
)

// surveyor is a store that can read the states of all its stacks, whatever their project.
type surveyor interface {
	// surveyScope is equal for stores that see the same stacks.
	surveyScope() string
	survey(ctx context.Context, into *surveyed) error
}

type surveyed struct {
	mutex   sync.Mutex
	readers map[StackID][]Reader // by the stack that they read
	skipped []error
	// inspect, if it is set, is given each state in place of the search for readers.
	inspect func(name string, content []byte)
}

func (s *surveyed) skip(name string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.skipped = append(s.skipped, fmt.Errorf("%s: %w", name, err))
}

// add notes the references in one export or checkpoint. One that has none is not even parsed.
func (s *surveyed) add(name string, content []byte, updates func(context.Context, StackID) ([]backend.UpdateInfo, error)) {
	if s.inspect != nil {
		s.inspect(name, content)
		return
	}
	if !bytes.Contains(content, []byte(StackReferenceType)) {
		return
	}
	state, err := export.Load(export.Stdin, bytes.NewReader(content))
	if err != nil {
		s.skip(name, errors.New("its state is damaged or from a newer version"))
		return
	}
	var own StackID
	references := map[StackID][]string{}
	for _, r := range state.Resources {
		if urn := resource.URN(r.URN); r.Type == StackReferenceType {
			own = StackID{string(urn.Project()), string(urn.Stack())}
			read := ParseReference(cmp.Or(kit.Text(r.Inputs.Decode(), "name"), r.ID), own.Project)
			references[read] = append(references[read], urn.Name())
		}
	}
	delete(references, own)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for read, names := range references {
		s.readers[read] = append(s.readers[read], Reader{own, names, func(ctx context.Context) ([]backend.UpdateInfo, error) { return updates(ctx, own) }})
	}
}

func (b *backendStore) surveyScope() string { return b.backend.URL() + " " + b.organization() }

func (b *backendStore) survey(ctx context.Context, into *surveyed) error {
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(statesAtOnce)
	list := b.surveyBucket
	if b.bucket == nil {
		list = b.surveyCloud
	}
	err := list(reading, group, into)
	if err = cmp.Or(group.Wait(), err); err != nil {
		return fmt.Errorf("cannot tell what the other stacks in %s read or manage: %w", b.location(), err)
	}
	return nil
}

// surveyBucket reads the files itself: the backend would make four requests for each, and parse it.
func (b *backendStore) surveyBucket(ctx context.Context, group *errgroup.Group, into *surveyed) error {
	// Credentials may be limited to a team's own projects.
	unlessDenied := func(key string, err error) error {
		if isDenied(err) {
			into.skip(b.bucket.pathOf(key), errors.New("access is denied"))
		} else if !errors.Is(err, io.EOF) && gcerrors.Code(err) != gcerrors.NotFound {
			return err
		}
		return nil
	}
	const stacks = ".pulumi/stacks/"
	for listing := b.bucket.List(&blob.ListOptions{Prefix: stacks}); ; {
		object, err := listing.Next(ctx)
		if err != nil {
			return unlessDenied(stacks, err)
		}
		if !isStateKey(object.Key) {
			continue
		}
		group.Go(func() error {
			content, err := b.bucket.Bucket.ReadAll(ctx, object.Key)
			if err != nil {
				return unlessDenied(object.Key, err)
			}
			if content, err = decompress(content); err != nil {
				into.skip(b.bucket.pathOf(object.Key), err)
			}
			into.add(b.bucket.pathOf(object.Key), content, b.recentUpdatesOf)
			return nil
		})
	}
}

func isDenied(err error) bool {
	return gcerrors.Code(err) == gcerrors.PermissionDenied || errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "AccessDenied")
}

func (b *backendStore) surveyCloud(ctx context.Context, group *errgroup.Group, into *surveyed) error {
	var page backend.ContinuationToken
	for {
		stacks, next, err := b.backend.ListStacks(ctx, backend.ListStacksFilter{Organization: new(b.organization())}, page)
		if err != nil {
			return err
		}
		for _, listed := range stacks {
			if count := listed.ResourceCount(); count != nil && *count == 0 {
				continue
			}
			group.Go(func() error {
				stored, err := b.backend.GetStack(ctx, listed.Name())
				if err != nil || stored == nil {
					return err
				}
				state, err := b.backend.ExportDeployment(ctx, stored)
				if err != nil {
					return err
				}
				content, err := json.Marshal(state)
				into.add(listed.Name().String(), content, b.recentUpdatesOf)
				return err
			})
		}
		if page = next; page == nil {
			return nil
		}
	}
}

func (b *backendStore) recentUpdatesOf(ctx context.Context, id StackID) ([]backend.UpdateInfo, error) {
	reference, err := b.backend.ParseStackReference(b.organization() + "/" + id.String())
	if err != nil {
		return nil, err
	}
	return b.backend.GetHistory(ctx, reference, recentUpdates, 1)
}

func (s sandboxStore) surveyScope() string {
	return cmp.Or(repoconfig.GitRoot(s.definition.root), s.definition.root)
}

func (s sandboxStore) survey(_ context.Context, into *surveyed) error {
	for _, dir := range slices.Compact(slices.Sorted(workspace.Nearby(s.definition.root))) {
		folder := filepath.Join(dir, sandboxFolder)
		states, _ := fs.Glob(os.DirFS(folder), "*/*.json") // only a bad pattern fails
		for _, name := range states {
			path := filepath.Join(folder, name)
			content, err := os.ReadFile(path)
			if err != nil {
				into.skip(path, err)
			}
			into.add(path, content, func(ctx context.Context, _ StackID) ([]backend.UpdateInfo, error) {
				return sandboxArchive(path).updates(ctx, recentUpdates)
			})
		}
	}
	return nil
}

// decompress reads a backend's file, which may be compressed in any of Pulumi's ways.
func decompress(content []byte) ([]byte, error) {
	var plain verbatim
	err := encoding.Compress(&plain, encoding.DetectCompression(content)).Unmarshal(content, nil)
	return plain.content, err
}

// verbatim is handed the content once it is decompressed.
type verbatim struct {
	encoding.Marshaler
	content []byte
}

func (v *verbatim) Unmarshal(content []byte, _ any) error {
	v.content = content
	return nil
}
