package lsp

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// view is the disk with the editor's open files laid over it. It never changes, so any goroutine may read one.
type view struct {
	// documents are the open files, the last edited first.
	documents []*document
	folders   []workspaceFolder
	// serial counts the views, and surveys the times that the editor gave reason to look at the disk.
	serial, surveys int
}

type workspaceFolder struct {
	// name is like a document's. The editor may know the folder by a link, as uri.
	name string
	uri  uri.URI
}

// nameOf gives the one name of a folder or file, however the editor spells it.
func nameOf(filePath string) string { return filepath.ToSlash(load.Canonical(filePath)) }

// within reports whether name is the folder, or below it.
func within(name, folder string) bool {
	return name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

func (v *view) withFolders(added, removed []protocol.WorkspaceFolder) *view {
	folders := slices.DeleteFunc(slices.Clone(v.folders), func(f workspaceFolder) bool {
		return slices.ContainsFunc(removed, func(gone protocol.WorkspaceFolder) bool { return gone.URI == f.uri })
	})
	for _, f := range added {
		if f.URI.IsFile() {
			folders = append(folders, workspaceFolder{nameOf(f.URI.FsPath()), f.URI})
		}
	}
	return &view{documents: v.documents, folders: folders}
}

// with returns the view in which d is open, in place of any earlier text.
func (v *view) with(d *document) *view {
	return &view{documents: append([]*document{d}, v.without(d.uri).documents...), folders: v.folders}
}

func (v *view) without(closed uri.URI) *view {
	return &view{documents: slices.DeleteFunc(slices.Clone(v.documents), func(d *document) bool { return d.uri == closed }), folders: v.folders}
}

// document returns an open file, or nil.
func (v *view) document(of uri.URI) *document {
	return v.find(func(d *document) bool { return d.uri == of })
}

func (v *view) find(is func(*document) bool) *document {
	if i := slices.IndexFunc(v.documents, is); i >= 0 {
		return v.documents[i]
	}
	return nil
}

// file returns the file with a load.File.Name, open or not.
func (v *view) file(name string) *document {
	target := nameOf(name)
	if d := v.find(func(d *document) bool { return d.target == target }); d != nil {
		return d
	}
	d := &document{name: name, target: target, uri: uri.File(name)}
	if i := slices.IndexFunc(v.folders, func(f workspaceFolder) bool { return within(name, f.name) }); i >= 0 {
		d.uri = uri.File(filepath.Join(v.folders[i].uri.FsPath(), strings.TrimPrefix(name, v.folders[i].name)))
	}
	return d.withText(readText(name))
}

// readText reads a file from disk, as far as a check would. One that cannot be read is empty.
func readText(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() { // a pipe would block
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	saved, _ := io.ReadAll(io.LimitReader(file, load.MaxFileBytes+1))
	text, _ := load.Decode(saved)
	return string(text)
}

// workspaceEdit is a list of edits as the editor takes them.
func (v *view) workspaceEdit(edits []finding.Edit) *protocol.WorkspaceEdit {
	changes, files := map[uri.URI][]protocol.TextEdit{}, map[string]*document{}
	for _, edit := range edits {
		if files[edit.File] == nil {
			files[edit.File] = v.file(edit.File)
		}
		d := files[edit.File]
		change := protocol.TextEdit{Range: d.between(d.yamlOffset(edit.Start), d.yamlOffset(edit.End)), NewText: edit.Text}
		if !slices.Contains(changes[d.uri], change) { // two names may lead to one file
			changes[d.uri] = append(changes[d.uri], change)
		}
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}

// load reads the Pulumi project in a folder, but for its PackageLocks.
func (v *view) load(folder string) (*load.Blueprint, error) {
	tree := v.tree(folder)
	tree.SkipPackageLocks = true
	return tree.Load(".")
}

func (v *view) tree(folder string) load.Tree {
	tree := load.Folder(folder)
	tree.Unsaved = map[string]string{}
	for _, d := range slices.Backward(v.documents) {
		tree.Unsaved[d.name], tree.Unsaved[d.target] = d.text, d.text
	}
	return tree
}

func isPulumiFile(name string) bool {
	_, isStack := load.StackOf(path.Base(name))
	return isStack || load.IsProjectFile(path.Base(name))
}

func isSettingsFile(name string) bool { return path.Base(name) == repoconfig.FileName }

// scope is what one run of validate would check.
type scope struct {
	root string
	// git says that root is that of a git repository, and alone that the folders below it are left out.
	git, alone bool
}

// scope gives a folder's git repository, or else the outermost workspace folder that holds it, or else itself alone.
func (v *view) scope(folder string) scope {
	if root := repoconfig.GitRoot(folder); root != "" {
		return scope{root: filepath.ToSlash(root), git: true}
	}
	s := scope{root: folder, alone: true}
	for _, f := range v.folders {
		if within(s.root, f.name) {
			s = scope{root: f.name}
		}
	}
	return s
}

// scopes lists those of the workspace folders and of the open files, some more than once.
func (v *view) scopes() (scopes []scope) {
	for _, d := range v.documents {
		if isPulumiFile(d.name) || isSettingsFile(d.name) {
			scopes = append(scopes, v.scope(d.folder()))
		}
	}
	for _, f := range v.folders {
		scopes = append(scopes, v.scope(f.name))
	}
	return scopes
}

func (s scope) holds(folder string) bool {
	return folder == s.root || !s.alone && within(folder, s.root) && !load.InToolFolder(folder[len(s.root):])
}

func (s scope) settingsFile() string { return path.Join(s.root, repoconfig.FileName) }
