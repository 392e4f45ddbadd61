package lsp

import (
	"path"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/workspace"
)

// project is a Pulumi project of a repository, in any language. view.load reads its folder.
type project struct {
	folder, name string
	// readsStacks says that it may have a StackReference.
	readsStacks bool
}

// projects lists the projects in the repository of a file, its own included, by folder.
func (s *server) projects(d *document) (projects []project) {
	root, _ := s.view().root(d.folder())
	folders, _ := workspace.Find(load.Folder(root))
	for _, folder := range folders {
		if b, err := s.view().load(path.Join(root, folder)); err == nil {
			projects = append(projects, project{b.Dir, b.Name(), true})
		}
	}
	return projects
}

func (s *server) settle() {}
