package kit

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/blang/semver"
)

// checkDeclaration says why no catalog can hold the entry.
func (e *Entry) checkDeclaration() error {
	if e.Inputs != nil { // These panic on a bad tag, which is clearer now than in the middle of a command.
		e.Inputs()
		e.Outputs()
	}
	pkg, name, _ := strings.Cut(e.Token, ":index:")
	_, strayInPackage := Stray(pkg, "-")
	_, strayInName := Stray(name, "")
	switch {
	case pkg == "" || strayInPackage || pkg != strings.ToLower(pkg) || pkg[0] < 'a' || name == "" || strayInName || name[0] < 'A' || name[0] > 'Z':
		return fmt.Errorf("the token %q must look like acme:index:Topic: a package name of lowercase letters, digits and hyphens, then index, then a capitalized type name", e.Token)
	case pkg == "aws" || pkg == "pulumi":
		return fmt.Errorf("%s is in the package %s, which Pulumi uses; choose another package name", e.Token, pkg)
	case pkg == PackageName && e.version() != Version:
		return fmt.Errorf("%s cannot give the package %s another Version; put it in a package of your own", e.Token, pkg)
	case pkg != PackageName && e.Version == "":
		return fmt.Errorf("%s needs the Version of its package, such as 0.1.0", e.Token)
	case !e.IsComponent() && e.Type(e.Token) == nil:
		return fmt.Errorf("%s is a custom resource, so its Types must describe its own type", e.Token)
	}
	if _, err := semver.Parse(e.version()); err != nil {
		return fmt.Errorf("%s has the Version %q, which is not a semantic version such as 0.1.0: %w", e.Token, e.Version, err)
	}
	return nil
}

// firstDifference names a field in which two declarations of a type differ, or returns "".
func firstDifference(a, b *ResourceType) string {
	for field, own := range reflect.ValueOf(a).Elem().Fields() {
		other := reflect.ValueOf(b).Elem().FieldByIndex(field.Index)
		if own.Kind() == reflect.Func && closure(own) == closure(other) {
			continue
		}
		if !reflect.DeepEqual(own.Interface(), other.Interface()) {
			return field.Name
		}
	}
	return ""
}

// closure identifies a function with what it has captured. Reflect's Pointer is the code alone,
// which Monthly(1) and Monthly(2) share.
func closure(function reflect.Value) unsafe.Pointer {
	return *(*unsafe.Pointer)(function.Addr().UnsafePointer())
}
