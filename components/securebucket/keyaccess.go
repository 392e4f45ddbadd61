package securebucket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/kms"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

var ruleKeyAccess = kit.Rule{
	Name: "key-access",
	Why: "Readers, writers and services also need access to the bucket's KMS key. " +
		"The bucket grants it to readers and writers only if kmsKeyArn is another resource's output and the key is in the same account. It never grants it to services.",
	Fix: "Set kmsKeyArn to the arn output of an EncryptionKey that lists the services. Otherwise, grant the access in the key policy and waive this rule.",
}

const keyAccessHint = "in the key policy, allow kms:Decrypt for readers and writers and kms:GenerateDataKey for writers (on an EncryptionKey, list them under users)"

func checkKeyAccess(in kit.Value) {
	key := in.Field("kmsKeyArn")
	if !key.Given() {
		return
	}
	for _, item := range in.Field("services").Items() {
		checkServiceKey(item.Field("service"), key)
	}
	if encryptedConfig := key.Secret() && key.Sources() == nil; !key.Literal() && !encryptedConfig {
		return
	}
	for _, holder := range append([]kit.Value{in}, in.Field("prefixAccess").Items()...) {
		for _, list := range []kit.Value{holder.Field("readers"), holder.Field("writers")} {
			if list.Unknown() || len(list.Items()) > 0 {
				list.Warn(ruleKeyAccess, "do not get access to the KMS key, because kmsKeyArn is not the output of an EncryptionKey",
					"write kmsKeyArn: ${key.arn}; or "+keyAccessHint+", and waive this rule")
			}
		}
	}
}

// checkServiceKey wants the key's own policy to admit a service, since a KMS grant cannot name one.
func checkServiceKey(service, key kit.Value) {
	name, known := service.Text()
	if !known || name == bucketpolicy.LoadBalancerLogs {
		return
	}
	source, found := key.Source()
	if !found || source.Entry.Inputs().Field("services") == nil {
		service.Warn(ruleKeyAccess, "also needs access to the KMS key, whose policy cannot be checked offline",
			"allow "+bucketpolicy.Services[name].Principal+" in the key policy (on an EncryptionKey, set services: ["+name+"]), and waive this rule")
		return
	}
	admitted := source.Input("services")
	mayBeIt := func(v kit.Value) bool { text, _ := v.Text(); return text == name || !v.Literal() }
	if !admitted.Unknown() && !slices.ContainsFunc(admitted.Items(), mayBeIt) {
		service.Fail(ruleKeyAccess, "also needs access to the KMS key "+source.Name+", which does not allow it", "add "+name+" to the services input of "+source.Name)
	}
}

// shareKey lets readers and writers use the key, for this bucket alone. It makes KMS grants, since the
// key's one policy belongs to the key, and was written before the bucket existed.
func (s *settings) shareKey(args Args) (made []pulumi.Resource, err error) {
	users := slices.DeleteFunc(audiences(args), func(a audience) bool { return len(a.access.KeyOperations()) == 0 })
	if args.KmsKeyArn == nil || len(users) == 0 {
		return nil, nil
	}
	if ours, err := s.mayShare(args.KmsKeyArn); !ours || err != nil {
		return nil, err
	}
	for _, role := range users {
		principals, err := s.elements(role.principals)
		if err != nil {
			return nil, err
		}
		// A principal may be unknown or secret, so its grant is named after its place in the list.
		for i, principal := range principals {
			suffix := fmt.Sprintf("key-%s-%d", role.name, i)
			grant := &kms.GrantArgs{
				KeyId: args.KmsKeyArn, GranteePrincipal: principal, Operations: pulumi.ToStringArray(role.access.KeyOperations()),
				// With a bucket key, S3 names the bucket in the encryption context, and not the object.
				Constraints: kms.GrantConstraintArray{kms.GrantConstraintArgs{EncryptionContextSubset: pulumi.StringMap{"aws:s3:arn": s.bucket.Arn}}},
			}
			// A generated name is better: under it, a new grant is made before the old one is revoked.
			auto := awstypes.KMSGrant.AutoName
			if name := auto.Name(s.ChildName(suffix), "1a2b3c4"); auto.Fault(name) != "" || len(name) > auto.MaxLength {
				grant.Name = pulumi.String(suffix)
			}
			made = append(made, kit.Child(s.Builder, suffix, kms.NewGrant, grant))
		}
	}
	return made, nil
}

// warnOfForeignSources covers what validate cannot know: whether a service acts for the key's own account.
func (s *settings) warnOfForeignSources(args Args) error {
	for i := 0; args.KmsKeyArn != nil && i < len(args.Services); i++ {
		both, err := internals.UnsafeAwaitOutput(s.Context.Context(), pulumi.StringArray{args.KmsKeyArn, args.Services[i].SourceArn}.ToStringArrayOutput())
		if err != nil {
			return err
		}
		arns, _ := both.Value.([]string)
		if !both.Known || kit.IsOffline(s.Context.Context()) || arnPart(arns[0], accountPart) == arnPart(arns[1], accountPart) {
			continue
		}
		if err := s.Context.Log.Warn(fmt.Sprintf("services[%d] of %s has a source in a different account from the KMS key, "+
			"and an EncryptionKey allows services only for its own account: use a key whose policy allows that source, or remove kmsKeyArn", i, s.Name), nil); err != nil {
			return err
		}
	}
	return nil
}

// The positions of the parts of an ARN.
const partitionPart, regionPart, accountPart = 1, 3, 4

func arnPart(arn string, position int) string {
	if parts := strings.Split(arn, ":"); position < len(parts) {
		return parts[position]
	}
	return ""
}

// mayShare reports a key that is a resource's output, and is in the bucket's account. Who may use any
// other key is for its owner to say, and KMS might refuse a grant on it.
func (s *settings) mayShare(keyArn pulumi.StringInput) (bool, error) {
	key, err := internals.UnsafeAwaitOutput(s.Context.Context(), keyArn.ToStringOutput())
	if err != nil || len(key.Dependencies) == 0 {
		return false, err
	}
	arn, _ := key.Value.(string)
	if !key.Known || kit.HasStandIn(arn) {
		return true, nil
	}
	caller, err := aws.GetCallerIdentity(s.Context, nil, s.Parent())
	if err != nil {
		return false, err
	}
	if caller.AccountId == "" || strings.Contains(arn, ":"+caller.AccountId+":") { // A provider that is not yet known has no account.
		return true, nil
	}
	return false, s.Context.Log.Warn("the KMS key of "+s.Name+" is in another account, so its readers and writers do not get access to it: "+keyAccessHint, nil)
}

// elements splits a list. One that is as a whole unknown has none yet.
func (s *settings) elements(list pulumi.StringArrayInput) (pulumi.StringArray, error) {
	if written, isWritten := list.(pulumi.StringArray); isWritten {
		return written, nil
	}
	output := list.ToStringArrayOutput()
	result, err := internals.UnsafeAwaitOutput(s.Context.Context(), output)
	values, _ := result.Value.([]string)
	elements := make(pulumi.StringArray, len(values))
	for i := range values {
		elements[i] = output.Index(pulumi.Int(i))
	}
	return elements, err
}
