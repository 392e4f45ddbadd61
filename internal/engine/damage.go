package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"gocloud.dev/blob"

	"github.com/secopslog/blueprint/internal/export"
)

// damagedError is a file that cannot be used, with the way back.
type damagedError struct {
	subject string
	damage  error // worded to follow the subject
	advice  string
}

func (e damagedError) Error() string {
	if errors.Is(e.damage, export.ErrTooNew) {
		return fmt.Sprintf("%s %v\nUpgrade blueprint.", e.subject, e.damage)
	}
	return fmt.Sprintf("%s %v\n%s", e.subject, e.damage, e.advice)
}

// damageExplainer is a store, which knows where its state is and how to get it back.
type damageExplainer interface {
	explainDamage(ctx context.Context, damage error) error
}

const repairAdvice = "Repair it with `pulumi state repair`, or restore an earlier copy with `pulumi stack import`."

// decode returns an empty snapshot for a stack that does not exist.
func decode(ctx context.Context, state *apitype.UntypedDeployment, keys secrets.Provider) (*deploy.Snapshot, error) {
	if state == nil {
		return &deploy.Snapshot{}, nil
	}
	snapshot, err := deserialize(ctx, state, keys)
	if err == nil {
		return snapshot, nil
	}
	damage := findDamage(ctx, state)
	if damage == nil { // so it is the key that is wrong
		return nil, fmt.Errorf("cannot read the stack's state: %w", err)
	}
	if store, ok := keys.(damageExplainer); ok {
		return nil, store.explainDamage(ctx, damage)
	}
	return nil, damagedError{"the stack's state", damage, repairAdvice}
}

func deserialize(ctx context.Context, state *apitype.UntypedDeployment, keys secrets.Provider) (snapshot *deploy.Snapshot, err error) {
	defer recoverAssertion(&err)
	if snapshot, err = stack.DeserializeUntypedDeployment(ctx, state, keys); err != nil {
		return nil, err
	}
	return snapshot, snapshot.VerifyIntegrity()
}

// recoverAssertion is for Pulumi's readers, which assert much of what they expect of a state.
func recoverAssertion(err *error) {
	if crash := recover(); crash != nil {
		*err = fmt.Errorf("%v", crash)
	}
}

// findDamage says what is wrong with a state, whatever its key.
func findDamage(ctx context.Context, state *apitype.UntypedDeployment) error {
	_, err := deserialize(ctx, state, backendsecrets.BlindingProvider)
	return asDamage(err)
}

func asDamage(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, stack.ErrDeploymentSchemaVersionTooNew), errors.As(err, new(*stack.ErrDeploymentUnsupportedFeatures)):
		return fmt.Errorf("%w: %w", export.ErrTooNew, err)
	}
	return fmt.Errorf("is damaged: %w", err)
}

// checkOutline is the quick check of a checkpoint file, for what Pulumi would accept or crash on.
func checkOutline(content []byte) error {
	plain, err := decompress(content)
	if err != nil {
		return asDamage(err)
	}
	return export.CheckCheckpoint(plain)
}

// checkCheckpoint is the full check of a checkpoint file.
func checkCheckpoint(ctx context.Context, content []byte) error {
	if damage := checkOutline(content); damage != nil {
		return damage
	}
	format := encoding.Compress(encoding.JSON, encoding.DetectCompression(content))
	checkpoint, _, _, err := stack.UnmarshalVersionedCheckpointToLatestCheckpoint(format, content)
	if err != nil {
		return asDamage(err)
	}
	latest, err := json.Marshal(checkpoint.Latest)
	if err != nil {
		return asDamage(err)
	}
	return findDamage(ctx, &apitype.UntypedDeployment{Version: apitype.DeploymentSchemaVersionCurrent, Deployment: latest})
}

// diagnose looks for a damaged state file under a prefix, and returns the error that was met if there is none.
func (b *stateBucket) diagnose(ctx context.Context, prefix string, met error) error {
	if damaged, ok := errors.AsType[damagedError](met); ok {
		return damaged
	}
	if b == nil || met == nil {
		return met
	}
	for _, object := range b.list(ctx, prefix) {
		if !isStateKey(object.Key) {
			continue
		}
		if _, err := b.Exists(ctx, object.Key); err != nil {
			return err
		}
		if content, err := b.Bucket.ReadAll(ctx, object.Key); err == nil {
			if damage := checkCheckpoint(ctx, content); damage != nil {
				return b.damaged(ctx, object.Key, damage)
			}
		}
	}
	return met
}

func (b *stateBucket) damaged(ctx context.Context, key string, damage error) error {
	advice := "The backend holds no intact copy of it. Restore the file from a backup."
	if intact := b.newestIntactCopy(ctx, key); intact != nil {
		how := "copy " + b.pathOf(intact.Key) + " over it"
		if b.files != nil {
			how = shellquote.Join("cp", b.pathOf(intact.Key), b.pathOf(key))
		}
		advice = fmt.Sprintf("Restore the newest intact copy, from %s:\n  %s\n"+
			"Then run `blueprint refresh` on that stack. Resources created after that time are not in the copy.",
			intact.ModTime.UTC().Format("2006-01-02 15:04:05 UTC"), how)
	}
	return damagedError{b.pathOf(key), damage, advice}
}

// newestIntactCopy chooses among the copy made before each write and those made after each run.
func (b *stateBucket) newestIntactCopy(ctx context.Context, key string) *blob.ListObject {
	projectAndStack := strings.TrimPrefix(strings.TrimSuffix(uncompressedName(key), ".json"), ".pulumi/stacks/")
	history := slices.DeleteFunc(b.list(ctx, path.Join(".pulumi/history", projectAndStack)+"/"), func(object *blob.ListObject) bool {
		return !strings.HasSuffix(uncompressedName(object.Key), checkpointSuffix)
	})
	copies := slices.Concat(b.list(ctx, key+".bak"), history)
	// Of copies with the same time, the one that is listed last is the newest.
	slices.SortStableFunc(copies, func(a, b *blob.ListObject) int { return a.ModTime.Compare(b.ModTime) })
	for _, candidate := range slices.Backward(copies) {
		if content, err := b.Bucket.ReadAll(ctx, candidate.Key); err == nil && checkCheckpoint(ctx, content) == nil {
			return candidate
		}
	}
	return nil
}
