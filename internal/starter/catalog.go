package starter

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/secopslog/blueprint/components/kit"
)

// ownModule is the module that a catalog builds on.
const ownModule = "github.com/secopslog/blueprint"

// Dependency says where a new catalog gets this module from. Both fields are empty if that is not known.
type Dependency struct {
	// Version is one that Go can download.
	Version string
	// Checkout is the directory that an unreleased binary was built from.
	Checkout string
}

// OwnDependency is the source of the running binary.
func OwnDependency() Dependency {
	build, _ := debug.ReadBuildInfo()
	_, source, _, _ := runtime.Caller(0)
	return dependencyOf(build, filepath.Join(source, "..", "..", ".."))
}

func dependencyOf(build *debug.BuildInfo, sourceDir string) Dependency {
	if build != nil {
		for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
			// A build from a checkout is stamped with its commit, which may never have been pushed.
			tagged := module.Check(m.Path, m.Version) == nil && !module.IsPseudoVersion(m.Version) && !strings.HasSuffix(m.Version, "+dirty")
			if m.Path == ownModule && m.Replace == nil && (tagged || m.Sum != "") {
				return Dependency{Version: m.Version}
			}
		}
	}
	if text, err := os.ReadFile(filepath.Join(sourceDir, "go.mod")); err == nil && filepath.IsAbs(sourceDir) && strings.HasPrefix(string(text), "module "+ownModule) {
		return Dependency{Checkout: sourceDir}
	}
	return Dependency{}
}

// CatalogModule is a platform team's Go module to write. Name is that of its Pulumi package.
type CatalogModule struct {
	Starter
	// Module is its import path, and may be empty.
	Module     string
	Dependency Dependency
}

// Write makes the files, and returns their names. It overwrites nothing.
func (c CatalogModule) Write() (names []string, err error) {
	if err := c.fillDefaults(); err != nil {
		return nil, err
	}
	c.Module = cmp.Or(c.Module, "example.com/"+c.Name)
	if err := cmp.Or(checkVacant(c.Dir), c.checkName(), c.checkModule(), c.checkRegion()); err != nil {
		return nil, err
	}
	files, err := c.moduleFiles()
	if err != nil {
		return nil, err
	}
	values := map[string]any{"Name": c.Name, "Module": c.Module, "Region": c.Region, "Tags": c.requiredTags()}
	err = fs.WalkDir(templates, "catalog", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			name := strings.TrimSuffix(strings.TrimPrefix(path, "catalog/"), ".tmpl")
			files[strings.Replace(name, "NAME", c.Name, 1)], err = render(path, values)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return writeAll(c.Dir, files)
}

func (c CatalogModule) checkName() error {
	first, _, _ := strings.Cut(c.Name, "-")
	fault := "use lowercase letters, digits and single hyphens, and start with a letter"
	switch {
	case slices.Contains([]string{"aws", "pulumi"}, first) || c.Name == kit.PackageName:
		fault = "that name belongs to another package"
	case regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`).MatchString(c.Name) && len(c.Name) <= 64:
		return nil
	case len(c.Name) > 64:
		fault = "use at most 64 characters"
	}
	return fmt.Errorf("the package cannot be named %s; give another with --name\n%s", kit.Quote(c.Name), fault)
}

func (c CatalogModule) checkModule() error {
	if c.Module == ownModule {
		return fmt.Errorf("the module %s is blueprint's own; give another with --module", ownModule)
	}
	if err := module.CheckPath(c.Module); err != nil {
		return fmt.Errorf("%w\ngive --module a path like github.com/example/%s", err, c.Name)
	}
	return nil
}

// moduleFiles gives go.mod. From a checkout it takes the requirements and go.sum too, so that nothing needs resolving.
func (c CatalogModule) moduleFiles() (map[string][]byte, error) {
	files := map[string][]byte{}
	requirements, replacement := "\ngo "+goVersion+"\n", ""
	if checkout := c.Dependency.Checkout; checkout != "" {
		text, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
		if err != nil {
			return nil, err
		}
		if files["go.sum"], err = os.ReadFile(filepath.Join(checkout, "go.sum")); err != nil {
			return nil, err
		}
		_, requirements, _ = strings.Cut(string(text), "\n")
		replacement = fmt.Sprintf("\nreplace %s => %q\n", ownModule, checkout)
	}
	files["go.mod"] = fmt.Appendf(nil, "module %s\n%s\nrequire %s %s\n%s", c.Module, requirements, ownModule, cmp.Or(c.Dependency.Version, "v0.0.0"), replacement)
	return files, nil
}

// goVersion is that of this module's go.mod.
const goVersion = "1.26.8"

// Prepare is the commands that must run before the module builds.
func (d Dependency) Prepare() []string {
	switch {
	case d.Checkout != "":
		return nil
	case d.Version != "":
		return []string{"go mod tidy"}
	default:
		return []string{"go mod edit -replace " + ownModule + "=PATH_TO_A_CHECKOUT", "go mod tidy"}
	}
}
