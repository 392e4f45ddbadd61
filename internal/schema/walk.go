package schema

// Root returns the schema of the whole file.
func (d Document) Root() *Schema { return d.root }

// Part returns the schema of what is under a key (a string) or in a list (an int), or nil.
func (s *Schema) Part(key any) *Schema {
	switch name, isName := key.(string); {
	case s == nil:
		return nil
	case isName:
		return s.child(name)
	}
	return s.Items
}
