package access

// Internal reports an entry that a component needs for itself, and that lets no outsider in.
func (e Entry) Internal() bool { return e.rank() > 0 && e.Outsider == "" }
