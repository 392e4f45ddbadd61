// Package conformance tests what must hold for every entry of the catalog.
//
// A component's cases are the files testdata/*.yaml in its package, each a resource with a type and
// properties. The snapshot of a case's children stands beside it. UPDATE=1 rewrites the snapshots.
package conformance
