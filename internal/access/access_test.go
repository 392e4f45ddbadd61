package access_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/resource"
)

const (
	own     = "111111111111"
	dataARN = "arn:aws:s3:::data-1"
	roleARN = "arn:aws:iam::" + own + ":role/app-1"
)

var options = access.Options{Catalog: components.Catalog()}

func made(token, name, id, arn string, inputs property.Map) *resource.Resource {
	return &resource.Resource{
		URN: "urn:pulumi:dev::shop::" + token + "::" + name, Type: token, Name: name, ID: id, Custom: true,
		Inputs: inputs, Outputs: kittest.Values(map[string]any{"arn": arn}),
	}
}

// withPolicy is a bucket and a role, and a policy of a type that no catalog declares.
func withPolicy(policy property.Value, more ...string) []*resource.Resource {
	return []*resource.Resource{
		made("aws:s3/bucketV2:BucketV2", "data", "data-1", dataARN, property.Map{}),
		made("aws:iam/role:Role", "app", "app-1", roleARN, property.Map{}),
		made("aws:new/thing:Policy", "rules", "p", "", kittest.YAML("{"+strings.Join(more, "")+"}").Set("policy", policy)),
	}
}

func document(statements ...string) property.Value {
	return property.New(`{"Statement": [` + strings.Join(statements, ",") + `]}`)
}

func compare(before, after []*resource.Resource) access.Change {
	changes := make([]resource.Change, len(after))
	for i := range after {
		changes[i] = resource.NewChange(resource.Update, before[i], after[i])
	}
	return access.Compare(changes, options)
}

func sentences(entries []access.Entry, gained bool) (lines []string) {
	for _, e := range entries {
		lines = append(lines, strings.TrimSuffix(e.Sentence(gained, func(text string) string { return text })+" ["+string(e.Outsider)+"]", " []"))
	}
	return lines
}

func allow(principal, action, rest string) string {
	return fmt.Sprintf(`{"Effect": "Allow", "Principal": %s, "Action": %s, "Resource": "%s/*"%s}`, principal, action, dataARN, rest)
}

func TestSaysWhoCanDoWhat(t *testing.T) {
	const read = `["s3:GetObject", "s3:GetObjectVersion", "s3:ListBucket", "s3:GetBucketLocation", "s3:PutObjectAcl"]`
	entries := access.List(withPolicy(document(
		allow(`{"AWS": "`+roleARN+`"}`, read, ""),
		allow(`{"AWS": ["arn:aws:iam::999988887777:root"]}`, `"s3:*"`, ""),
		allow(`"*"`, `"s3:GetObject"`, ""),
		allow(`{"Service": "logs.amazonaws.com"}`, `"s3:PutObject"`, `, "Condition": {"StringEquals": {"aws:SourceAccount": ["`+own+`", "222222222222"]}}`),
		`{"Effect": "Deny", "Principal": "*", "Action": "s3:*"}`,
		`{"Effect": "Allow", "NotAction": "s3:*"}`,
	)), options)
	assert.Equal(t, []string{
		"anyone can use data: s3:GetObject [public]",
		"the account 999988887777 can use data: full access (s3:*) [other account]",
		"the service logs.amazonaws.com can use data: s3:PutObject, if aws:SourceAccount is 222222222222 [other account]",
		`in rules, a statement is not understood: {"Effect":"Allow","NotAction":"s3:*"} [not known]`,
		"app can use data: read, s3:PutObjectAcl",
		"the service logs.amazonaws.com can use data: s3:PutObject, if aws:SourceAccount is this account",
	}, sentences(entries, true))
}

func TestNamesTheResourceAndNotItsVersionOrPolicy(t *testing.T) {
	const secret, issuer = "arn:aws:secretsmanager:eu-west-1:" + own + ":secret:s-1", "token.example.com"
	entries := access.List(append(withPolicy(document(
		`{"Effect": "Allow", "Action": "secretsmanager:GetSecretValue", "Resource": "`+secret+`", "Condition": {"Null": {"aws:SourceVpc": "false"}}}`,
		`{"Effect": "Allow", "Action": "ecr:GetAuthorizationToken", "Resource": "*"}`,
	), "role: app-1"),
		made("aws:secretsmanager/secret:Secret", "token", secret, secret, property.Map{}),
		made("aws:secretsmanager/secretVersion:SecretVersion", "token-value", secret+"|1", secret, kittest.Values(map[string]any{"secretId": secret})),
		made("aws:kms/key:Key", "key", "k-1", "arn:aws:kms:eu-west-1:"+own+":key/k-1", property.Map{}),
		made("aws:kms/keyPolicy:KeyPolicy", "key-policy", "k-1", "", kittest.Values(map[string]any{"keyId": "k-1"}).Set("policy", document(
			`{"Effect": "Allow", "Principal": {"Federated": "arn:aws:iam::`+own+`:oidc-provider/`+issuer+`"}, "Action": "kms:Decrypt", "Resource": "*",
			"Condition": {"StringEquals": {"`+issuer+`:sub": "main"}}}`))),
	), options)
	assert.Equal(t, []string{
		issuer + " can use key: decrypt, if sub is main [outside AWS]",
		"app can use token: read, if aws:SourceVpc is set",
	}, sentences(entries, true))
}

func TestComparesByMeaning(t *testing.T) {
	a, b := allow(`{"AWS": "`+roleARN+`"}`, `"s3:GetObject"`, ""), allow(`{"AWS": "222222222222"}`, `["s3:GetObject"]`, "")
	both := allow(`{"AWS": ["arn:aws:iam::222222222222:root", "`+roleARN+`"]}`, `"s3:GetObject"`, `, "Sid": "Both"`)
	assert.Equal(t, access.Change{Gained: []access.Entry{}, Lost: []access.Entry{}}, compare(withPolicy(document(a, b)), withPolicy(document(both))))

	change := compare(withPolicy(document(a, `{"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject"}`)), withPolicy(document(b)))
	assert.Equal(t, []string{
		"anyone is no longer denied on rules: s3:DeleteObject [public]", "the account 222222222222 can use data: s3:GetObject [other account]",
	}, sentences(change.Gained, true))
	assert.Equal(t, []string{"app can no longer use data: s3:GetObject"}, sentences(change.Lost, false))
}

func TestADenialCountsWhileItsResourceExists(t *testing.T) {
	const deny = `{"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "` + dataARN + `", "Condition": {"Bool": {"aws:SecureTransport": "false"%s}}}`
	stack := withPolicy(document(fmt.Sprintf(deny, "")))
	deleting := func(from int) access.Change {
		var changes []resource.Change
		for i, r := range stack {
			if changes = append(changes, resource.NewChange(resource.Same, r, r)); i >= from {
				changes[i] = resource.NewChange(resource.Delete, r, nil)
			}
		}
		return access.Compare(changes, options)
	}
	const denied = " denied on data: full access (s3:*), if aws:SecureTransport is false"
	assert.Equal(t, []string{"anyone is no longer" + denied + " [public]"}, sentences(deleting(2).Gained, true), "only the policy goes")
	assert.Empty(t, deleting(0).Gained, "the bucket goes too")

	exempting := withPolicy(document(fmt.Sprintf(deny, `}, "BoolIfExists": {"aws:PrincipalIsAWSService": "false"`)))
	there, back := compare(stack, exempting), compare(exempting, stack)
	assert.Equal(t, []string{"an AWS service is no longer" + denied}, sentences(append(there.Gained, there.Lost...), true))
	assert.Equal(t, []string{"an AWS service is now" + denied}, sentences(append(back.Lost, back.Gained...), false))

	stack[2].RetainOnDelete = true
	assert.Empty(t, deleting(2).Gained, "the policy is retained")
}

func TestListsAccessThatIsNoPolicyDocument(t *testing.T) {
	stack := func(role, acl string, more ...*resource.Resource) []*resource.Resource {
		return append([]*resource.Resource{
			made("aws:iam/role:Role", "app", "app-1", roleARN, kittest.YAML(role)),
			made("aws:s3/bucketAclV2:BucketAclV2", "acl", "data-1", "", kittest.YAML("{bucket: data-1, acl: "+acl+"}")),
		}, more...)
	}
	assert.Equal(t, []string{
		"anyone can use data-1: the ACL public-read [public]", "app is no longer denied on everything outside its permissions boundary: limit",
	}, sentences(compare(stack("{permissionsBoundary: limit}", "private"), stack("{}", "public-read")).Gained, true))

	grant := made("aws:kms/grant:Grant", "grant", "g", "", kittest.YAML(`{keyId: k-1, granteePrincipal: "arn:aws:iam::222222222222:root", operations: [Decrypt],
		constraints: [{encryptionContextSubset: {"aws:s3:arn": b}}]}`))
	assert.Equal(t, []string{"the account 222222222222 can use k-1: decrypt, if the encryption context's aws:s3:arn is b [other account]"},
		sentences(access.List(stack("{}", "private", grant), options), true))
}

func TestNoAccountHidesBehindAnother(t *testing.T) {
	to := func(account string) []*resource.Resource {
		return withPolicy(document(allow(`{"AWS": "`+account+`"}`, `"s3:GetObject"`, "")))
	}
	both := access.Options{Catalog: options.Catalog, Accounts: []string{own, "222222222222"}}
	assert.Equal(t, []string{"the account 222222222222 can use data: s3:GetObject"}, sentences(access.List(to("222222222222"), both), true))

	arns := []string{`"arn:aws:iam::999988887777:role/x"`}
	for i := range 70 {
		arns = append(arns, fmt.Sprintf(`"%s%d"`, roleARN, i))
	}
	many := allow(`"*"`, `"s3:GetObject"`, `, "Condition": {"ArnEquals": {"aws:PrincipalArn": [`+strings.Join(arns, ",")+`]}}`)
	assert.Equal(t, "999988887777", access.List(withPolicy(document(many)), options)[0].Account)
}

func TestWhatIsNotKnownTakesNothingAway(t *testing.T) {
	change := compare(withPolicy(document(allow(`"*"`, `"s3:GetObject"`, ""))), withPolicy(property.New(property.Computed)))
	assert.Equal(t, []string{"in rules, its policy is not known before it is deployed [not known]"}, sentences(change.Gained, true))
	assert.Empty(t, change.Lost)
}

func TestShowsNoSecret(t *testing.T) {
	policy := document(allow(`{"AWS": "arn:aws:iam::999988887777:role/hunter2"}`, `"s3:GetObject"`, ""), `{"Effect": "Allow", "NotResource": "hunter2"}`)
	hidden := property.New("hunter2").WithSecret(true)
	entries := access.List(append(withPolicy(policy.WithSecret(true)),
		made("aws:s3/bucketCorsConfigurationV2:BucketCorsConfigurationV2", "cors", "data-1", "", property.Map{}.Set("corsRules",
			kittest.YAML(`{a: [{allowedOrigins: [hunter2], allowedMethods: [GET]}]}`).Get("a").WithSecret(true))),
		made("aws:iam/rolePolicyAttachment:RolePolicyAttachment", "managed", "m", "", property.Map{}.Set("role", hidden).Set("policyArn", hidden)),
		made("aws:kms/grant:Grant", "grant", "g", "", kittest.YAML(`{operations: [Decrypt]}`).Set("granteePrincipal", hidden)),
		made("aws:lambda/permission:Permission", "invoke", "i", "", property.Map{}.Set("principal", hidden)),
	), options)
	require.Len(t, entries, 6)
	encoded, err := json.Marshal(entries)
	require.NoError(t, err)
	assert.NotRegexp(t, "hunter2|9999", string(encoded))
}

func TestJoiningAGroupGivesItsAccess(t *testing.T) {
	const group, rule = "aws:ec2/securityGroup:SecurityGroup", "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule"
	stack := func(groups string) []*resource.Resource {
		return []*resource.Resource{
			made(group, "db", "sg-1", "arn:aws:ec2:r:"+own+":sg-1", property.Map{}),
			made(group, "clients", "sg-2", "arn:aws:ec2:r:"+own+":sg-2", property.Map{}),
			made(rule, "in", "sgr-1", "", kittest.YAML(`{securityGroupId: sg-1, referencedSecurityGroupId: sg-2, ipProtocol: tcp, fromPort: 5432, toPort: 5432}`)),
			made("aws:ecs/service:Service", "api", "api-1", "", kittest.YAML(`{networkConfiguration: {securityGroups: [`+groups+`]}}`)),
		}
	}
	assert.Equal(t, []string{"api can reach db: tcp 5432", "api can reach everything that its security group sg-9 may reach: as a member"},
		sentences(compare(stack(""), stack("sg-2, sg-9")).Gained, true))
}

// The test's own reading of IAM decides each request, and one that becomes allowed must bring a gain.
func TestNoWideningOfAPolicyGoesUnlisted(t *testing.T) {
	type statement struct{ effect, principal, action, resource, source string }
	principals, actions := []string{roleARN, "arn:aws:iam::222222222222:role/x", "*"}, []string{"s3:GetObject", "s3:PutObject", "s3:*"}
	resources, sources := []string{dataARN, dataARN + "/a", dataARN + "/*"}, []string{"", "vpc-1", "vpc-2"}
	matches := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text)
		return matched || pattern == "*"
	}
	allows := func(policy []statement, request statement) bool {
		has := func(effect string) bool {
			return slices.ContainsFunc(policy, func(s statement) bool {
				return s.effect == effect && matches(s.principal, request.principal) && matches(s.action, request.action) &&
					matches(s.resource, request.resource) && (s.source == "" || s.source == request.source)
			})
		}
		return has("Allow") && !has("Deny")
	}
	deployed := func(policy []statement) []*resource.Resource {
		var texts []string
		for _, s := range policy {
			condition := ""
			if s.source != "" {
				condition = `, "Condition": {"StringEquals": {"aws:SourceVpc": "` + s.source + `"}}`
			}
			texts = append(texts, fmt.Sprintf(`{"Effect": %q, "Principal": {"AWS": %q}, "Action": %q, "Resource": %q%s}`, s.effect, s.principal, s.action, s.resource, condition))
		}
		return withPolicy(document(texts...))
	}
	g, widened := rand.New(rand.NewPCG(1, 2)), 0
	random := func() statement {
		return statement{[]string{"Allow", "Allow", "Deny"}[g.IntN(3)], principals[g.IntN(3)], actions[g.IntN(3)], resources[g.IntN(3)], sources[g.IntN(3)]}
	}
	for range 2000 {
		before := []statement{random(), random(), random()}
		after := slices.Clone(before)
		after[g.IntN(3)] = random()
		for range 10 {
			if request := random(); allows(after, request) && !allows(before, request) {
				widened++
				require.NotEmpty(t, compare(deployed(before), deployed(after)).Gained, "%v\n%v", before, after)
			}
		}
	}
	assert.Greater(t, widened, 100)
}
