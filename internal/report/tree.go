package report

// Branch gives what stands before a name in a tree, and what continues it on the lines below.
func Branch(topLevel, last bool) (branch, stem string) {
	switch {
	case topLevel:
		return "", ""
	case last:
		return "└─ ", "   "
	default:
		return "├─ ", "│  "
	}
}
