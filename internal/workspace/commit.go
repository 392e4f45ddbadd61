package workspace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/secopslog/blueprint/internal/load"
)

// Commit is one commit of a repository, which is read without checking it out. Its paths start at the repository's root.
type Commit struct {
	// Ref is the name that the user gave, and ID the commit that it stands for.
	Ref, ID string

	root       string
	folders    map[string][]file // only folders with a project file
	submodules []string
}

type file struct{ name, object string }

// OpenCommit finds a commit in the repository at root and lists its blueprints.
func OpenCommit(ctx context.Context, root, ref string) (*Commit, error) {
	c := &Commit{Ref: ref, root: root, folders: map[string][]file{}}
	id, err := c.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 {
		return nil, c.missing(ctx)
	} else if err != nil {
		return nil, err
	}
	c.ID = strings.TrimSpace(string(id))
	listing, err := c.git(ctx, "", "ls-tree", "-r", "-z", "--full-tree", c.ID)
	if err != nil {
		return nil, err
	}
	c.index(string(listing))
	return c, nil
}

// Head returns the ID of the commit that is checked out at root, or "" if there is none, or no git.
func Head(ctx context.Context, root string) string {
	id, _ := (&Commit{root: root}).git(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD")
	return strings.TrimSpace(string(id))
}

func (c *Commit) index(listing string) {
	const symlink, submodule = "120000", "160000"
	for entry := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		header, name, _ := strings.Cut(entry, "\t")
		base := path.Base(name)
		if strings.HasPrefix(header, submodule) {
			c.submodules = append(c.submodules, name)
			continue
		}
		if !load.IsProjectFile(base) && !isStackFile(base) {
			continue
		}
		object := header[strings.LastIndexByte(header, ' ')+1:]
		if strings.HasPrefix(header, symlink) {
			object = c.ID + ":" + name // asked for by path, git follows it
		}
		c.folders[path.Dir(name)] = append(c.folders[path.Dir(name)], file{base, object})
	}
	maps.DeleteFunc(c.folders, func(dir string, files []file) bool {
		return load.InToolFolder(dir) || !slices.ContainsFunc(files, func(f file) bool { return load.IsProjectFile(f.name) })
	})
}

func isStackFile(name string) bool {
	_, ok := load.StackOf(name)
	return ok
}

// Folders lists the folders that hold a Pulumi project, in order.
func (c *Commit) Folders() []string { return slices.Sorted(maps.Keys(c.folders)) }

// InSubmodule reports whether a folder's files belong to another repository.
func (c *Commit) InSubmodule(dir string) bool {
	return slices.ContainsFunc(c.submodules, func(module string) bool { return strings.HasPrefix(dir+"/", module+"/") })
}

// Ignores reports whether git ignores a file of the working tree.
func (c *Commit) Ignores(ctx context.Context, name string) bool {
	_, err := c.git(ctx, "", "check-ignore", "--quiet", "--", "./"+name)
	return err == nil
}

// Load reads the blueprints in some of the Folders. Shown gives the path that findings show for each.
func (c *Commit) Load(ctx context.Context, dirs []string, shown func(dir string) string) ([]*load.Blueprint, error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	var wanted strings.Builder
	for _, dir := range dirs {
		for _, f := range c.folders[dir] {
			wanted.WriteString(f.object + "\n")
		}
	}
	output, err := c.git(ctx, wanted.String(), "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	objects := bufio.NewReader(bytes.NewReader(output))
	blueprints := make([]*load.Blueprint, len(dirs))
	for i, dir := range dirs {
		files := fstest.MapFS{}
		for _, f := range c.folders[dir] {
			content, err := nextBlob(objects)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s at %s: %w", path.Join(dir, f.name), c.Ref, err)
			}
			files[f.name] = &fstest.MapFile{Data: content}
		}
		if blueprints[i], err = (load.Tree{FS: files, Shown: shown(dir)}).Load("."); err != nil {
			return nil, err
		}
	}
	return blueprints, nil
}

func nextBlob(objects *bufio.Reader) ([]byte, error) {
	header, err := objects.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(header), "blob "))
	if err != nil {
		return nil, errors.New("it is a symlink that points outside the commit, or it is missing from a partial clone")
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(objects, content)
	return content[:size], err
}

// missing explains a ref that names no commit here.
func (c *Commit) missing(ctx context.Context) error {
	shallow, _ := c.git(ctx, "", "rev-parse", "--is-shallow-repository")
	if strings.TrimSpace(string(shallow)) != "true" {
		return fmt.Errorf("git cannot find the commit %q: check the name, or run git fetch", c.Ref)
	}
	fetch := "git fetch --depth=1 origin " + c.Ref
	switch branch := strings.TrimPrefix(c.Ref, "origin/"); {
	case strings.ContainsAny(c.Ref, "~^"):
		fetch = "git fetch --unshallow"
	case branch != c.Ref:
		fetch = fmt.Sprintf("git fetch --depth=1 origin %s:refs/remotes/%s", branch, c.Ref)
	case strings.Trim(c.Ref, "0123456789abcdef") != "":
		fetch += ":" + c.Ref
	}
	return fmt.Errorf("this shallow clone lacks %q. Fetch it with:\n  %s\nor, in GitHub Actions, give actions/checkout fetch-depth: 0",
		c.Ref, fetch)
}

func (c *Commit) git(ctx context.Context, input string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-C", c.root}, args...)...)
	command.Stdin = strings.NewReader(input)
	// A partial clone would otherwise download what it lacks.
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	output, err := command.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil, fmt.Errorf("git %s: %s (%w)", args[0], bytes.TrimSpace(exit.Stderr), err)
	} else if err != nil {
		return nil, fmt.Errorf("--base needs git: %w", err)
	}
	return output, nil
}
