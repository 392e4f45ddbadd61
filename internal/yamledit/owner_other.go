//go:build !unix

package yamledit

import "io/fs"

func keepOwner(string, fs.FileInfo) {}
