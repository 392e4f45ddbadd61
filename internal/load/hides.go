package load

import "gopkg.in/yaml.v3"

// Hides reports whether anything on the line where a node starts has been hidden so far.
func (f *File) Hides(node *yaml.Node) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.index()
	_, hidden := f.hidden[node.Line]
	return hidden
}

// LooksSecret reports whether a finding would hide any of a value that is written under a key.
func LooksSecret(key, value string) bool {
	return (&File{Text: []byte(key + ": " + value)}).HoldsSecret()
}
