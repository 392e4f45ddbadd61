package policy

const unjudgedName = "unjudged"

func unjudged() *Rule {
	return &Rule{
		Name:         unjudgedName,
		Why:          "A rule could not be checked, because a value that it needs is encrypted or is not in the state. The resource has neither passed nor failed.",
		Fix:          "Pipe the output of `pulumi stack export --show-secrets` to `blueprint audit --state -`, and set a region on every AWS provider.",
		Warning:      true,
		perComponent: true,
	}
}
