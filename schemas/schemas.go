// Package schemas holds the schemas that are generated from the default catalog, for editors and SDK generators.
// The programs make their own from the catalog that they are given.
package schemas

//go:generate go run ../internal/generate ..
