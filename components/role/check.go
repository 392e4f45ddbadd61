package role

import (
	"regexp"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

var ruleTrust = kit.Rule{
	Name: "trust",
	Why:  "A role trusts exactly one identity, whose name must match exactly. IAM accepts names that can never match, and every attempt to assume the role then fails.",
	Fix:  "Name one repository and branch or environment, one service account, one service or one principal, with no wildcard.",
}

// lambdaPolicyLength is at least that of any lambdaPolicy.
const lambdaPolicyLength = 530

func check(in kit.Value, target kit.Target) {
	if name := in.Field("roleName"); name.Given() {
		kit.CheckCharacters(name, "_+=,.@-")
		if service, _ := in.Field("service").Text(); service == ec2 {
			awstypes.InstanceProfile.AutoName.Check(in, target, "profile")
		}
	} else {
		awstypes.Role.AutoName.Check(in, target, roleSuffix)
	}
	kit.CheckTags(in.Field("tags"), target)

	var consumer grants.Consumer
	if service, _ := in.Field("service").Text(); service == lambda {
		consumer.OwnPolicyLength = lambdaPolicyLength
	}
	consumer.Check(in, target)

	checkOneIdentity(in)
	checkGitHub(in.Field("github"))
	eks, account := in.Field("eks"), in.Field("account")
	checkForm(eks.Field("clusterArn"), `arn:aws[a-z-]*:eks:[a-z0-9-]+:\d{12}:cluster/[\w-]+`, "the ARN of an EKS cluster", "arn:aws:eks:<region>:<account>:cluster/<name>")
	checkForm(eks.Field("namespace"), `[a-z0-9]([a-z0-9-]*[a-z0-9])?`, "the name of one namespace", "shop")
	checkForm(eks.Field("serviceAccount"), `[a-z0-9]([a-z0-9.-]*[a-z0-9])?`, "the name of one service account", "shop-api")
	awstypes.CheckPrincipal(account.Field("principalArn"), target)
	kit.CheckCharacters(account.Field("externalId"), "_+=,.@:/-")
}

func checkOneIdentity(in kit.Value) {
	first := ""
	for _, name := range []string{"github", "eks", "service", "account"} {
		switch {
		case !in.Field(name).Given():
		case first == "":
			first = name
		default:
			in.Field(name).FailKey(kit.RuleConflictingInputs, "cannot be combined with "+first, "create a separate Role for each")
		}
	}
	if first == "" {
		in.Field("github").Fail(kit.RuleMissingInput, "or eks, service or account is required", "add one of them to say who can assume the role")
	}
}

func checkGitHub(github kit.Value) {
	if !github.Given() {
		return
	}
	checkForm(github.Field("repository"), `[\w-]+/[\w.-]+`, "the name of one repository", "acme/shop")
	if repository, _ := github.Field("repository").Text(); strings.HasSuffix(repository, ".git") && strings.Count(repository, "/") == 1 {
		github.Field("repository").Fail(ruleTrust, "ends with .git, which is not part of the name", "leave it out")
	}
	checkForm(github.Field("providerArn"), `arn:aws[a-z-]*:iam::\d{12}:oidc-provider/`+regexp.QuoteMeta(gitHubIssuer),
		"the ARN of GitHub's OIDC provider", "arn:aws:iam::<account>:oidc-provider/"+gitHubIssuer)

	branch, environment := github.Field("branch"), github.Field("environment")
	if name, _ := branch.Text(); strings.HasPrefix(name, "refs/") {
		branch.Fail(ruleTrust, "is a git ref, not a branch name", "write it like main")
	} else if !branch.Given() && !environment.Given() {
		branch.Fail(kit.RuleMissingInput, "or github.environment is required", "add the branch or environment whose jobs can assume the role")
	}
	// IAM would read ${ as a variable of its own.
	checkForm(branch, `[^\s*?:~^\[\\{}]+`, "the name of one branch", "main")
	checkForm(environment, `[^*?{}]+`, "the name of one environment", "production")
}

func checkForm(v kit.Value, pattern, noun, example string) {
	if text, known := v.Text(); known && !regexp.MustCompile("^"+pattern+"$").MatchString(text) {
		v.Fail(ruleTrust, "is not "+noun, "write it like "+example)
	}
}

func quotas(in kit.Value, _ kit.Target) map[kit.Quota]int {
	if github := in.Field("github"); !github.Given() || github.Field("providerArn").Given() {
		return nil
	}
	return map[kit.Quota]int{{Of: "OIDC providers for GitHub", Limit: 1, Fix: "set github.providerArn to the first Role's output githubProviderArn"}: 1}
}
