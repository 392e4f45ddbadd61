package policy

const unjudgedName = "unjudged"

func unjudged() *Rule {
	return &Rule{
		Name:         unjudgedName,
		Why:          "A rule needs a value that is encrypted or was never recorded. The resource has neither passed nor failed.",
		Fix:          "Audit `pulumi stack export --show-secrets` through a pipe, and give every AWS provider a region.",
		Warning:      true,
		perComponent: true,
	}
}
