package role

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestChecks(t *testing.T) {
	github := func(from, to string) string {
		return strings.Replace(`{github: {repository: acme/shop, ownerId: 1, repositoryId: 2, branch: main}}`, from, to, 1)
	}
	eks := func(from, to string) string {
		return strings.Replace(`{eks: {clusterArn: "arn:aws:eks:us-east-1:123456789012:cluster/main", namespace: shop, serviceAccount: api}}`, from, to, 1)
	}
	kittest.CheckCases(t, Entry, []kittest.Case{
		{Inputs: `{}`, Want: "github or eks, service or account is required"},
		{Inputs: github("{", "{service: ec2, "), Want: "service cannot be combined with github"},
		{Inputs: github("main", "release/1.x")},
		{Inputs: github("main", `"release/*"`), Want: "is not the name of one branch"},
		{Inputs: github("main", "refs/heads/main"), Want: "is a git ref"},
		{Inputs: github(", branch: main", ""), Want: "github.branch or github.environment is required"},
		{Inputs: github("main", "main, environment: prod"), Want: "cannot be combined with environment"},
		{Inputs: github("branch: main", `environment: "${aws:username}"`), Want: "is not the name of one environment"},
		{Inputs: github("acme/shop", `"acme/*"`), Want: "is not the name of one repository"},
		{Inputs: github("acme/shop", "https://github.com/acme/shop.git"), Want: "is not the name of one repository"},
		{Inputs: github("acme/shop", "acme/shop.git"), Want: "ends with .git"},
		{Inputs: github("repositoryId: 2, ", ""), Want: "gh api"},
		{Inputs: github("main", `main, providerArn: "arn:aws:iam::123456789012:oidc-provider/gitlab.com"`), Want: "GitHub's OIDC provider"},
		{Inputs: eks("api", `"*"`), Want: "is not the name of one service account"},
		{Inputs: eks("shop", `"*"`), Want: "is not the name of one namespace"},
		{Inputs: eks("arn:aws:eks:us-east-1:123456789012:cluster/", ""), Want: "is not the ARN of an EKS cluster"},
		{Inputs: `{account: {principalArn: "*"}}`, Want: "contains a wildcard"},
		{Inputs: `{account: {principalArn: "arn:aws:iam::123456789012:root", externalId: "<secret>a b"}}`, Want: "externalId (a secret)"},
		{Inputs: `{service: lambda, roleName: my role}`, Want: "which AWS does not allow here"},
	})
}

func TestLambdaJoinsAVpcOnlyForANetworkGrant(t *testing.T) {
	const role = "arn:aws-us-gov:iam::123456789012:role/it"
	outside, err := lambdaPolicy(role, false)
	require.NoError(t, err)
	assert.NotContains(t, outside, "ec2:")
	assert.Contains(t, outside, `"arn:aws-us-gov:logs:*:123456789012:log-group:/aws/lambda/*"`)
	inside, err := lambdaPolicy(role, true)
	require.NoError(t, err)
	assert.InDelta(t, lambdaPolicyLength-10, len(inside), 10)
}
