package policy

// componentControls are met by the components' defaults, and so by keeping resources inside them.
var componentControls = []string{"S3.5", "S3.8", "S3.12", "S3.13", "EC2.2", "EC2.6", "EC2.15", "EC2.18"}

func rawResource() *Rule {
	return &Rule{
		Name:     "raw-resource",
		Why:      "A bucket, network or security group that is created outside its component has none of the component's protections.",
		Fix:      "Use the catalog's component instead.",
		Controls: componentControls,
		Check: func(s *Subject) {
			if s.isRaw() {
				entry := s.stack.types.insteadOf(s.Type)
				hint := "use " + entry.Token + " instead"
				if !s.stack.options.Catalog.Offers(entry.Token) {
					hint = s.stack.wrapperHint(entry)
				}
				s.fail(hint, "this %s was not created by the component %s", s.Type, entry.Name())
			}
		},
	}
}

func (n *Node) isRaw() bool { return !n.Declared() && n.stack.types.insteadOf(n.Type) != nil }
