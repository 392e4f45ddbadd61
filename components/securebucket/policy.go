package securebucket

import (
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

// access is a way of using the bucket, granted alike by its own policy and by the exported documents.
type access struct {
	sid                        string
	onBucket, onObjects, onKey []string
}

var (
	reading = access{
		sid:       "Read",
		onBucket:  []string{"s3:GetBucketLocation", "s3:ListBucket"},
		onObjects: []string{"s3:GetObject", "s3:GetObjectVersion"},
		onKey:     []string{"kms:Decrypt"},
	}
	writing = access{
		sid:       "Write",
		onBucket:  []string{"s3:GetBucketLocation"},
		onObjects: []string{"s3:AbortMultipartUpload", "s3:ListMultipartUploadParts", "s3:PutObject"},
		onKey:     []string{"kms:Decrypt", "kms:GenerateDataKey"}, // A multipart upload decrypts its parts.
	}
)

func (a access) statement(bucketArn string) kit.Statement {
	return kit.Statement{Sid: a.sid, Effect: "Allow", Action: slices.Concat(a.onBucket, a.onObjects), Resource: withObjects(bucketArn)}
}

func withObjects(bucketArn string) []string { return []string{bucketArn, bucketArn + "/*"} }

func identityPolicy(a access, bucketArn pulumi.StringOutput, keyArn pulumi.StringInput) pulumi.StringOutput {
	if keyArn == nil {
		keyArn = pulumi.String("")
	}
	return pulumi.All(bucketArn, keyArn).ApplyT(func(known []any) (string, error) {
		bucket, key := known[0].(string), known[1].(string)
		if key == "" {
			return kit.Policy(a.statement(bucket))
		}
		return kit.Policy(a.statement(bucket), kit.Statement{
			Sid: "UseKey", Effect: "Allow", Action: a.onKey, Resource: []string{key},
			Condition: map[string]map[string]any{"StringLike": {"kms:EncryptionContext:aws:s3:arn": withObjects(bucket)}},
		})
	}).(pulumi.StringOutput)
}

// account is the account that may deliver access logs, or "" when the bucket receives none.
func (s *settings) account(args Args) pulumi.StringOutput {
	return args.ReceivesAccessLogs.ToBoolOutput().ApplyT(func(receives bool) (string, error) {
		if !receives {
			return "", nil
		}
		caller, err := aws.GetCallerIdentity(s.Context, nil, s.Parent())
		if err != nil {
			return "", err
		}
		return caller.AccountId, nil
	}).(pulumi.StringOutput)
}

func bucketPolicy(bucketArn, logAccount pulumi.StringOutput, args Args) pulumi.StringOutput {
	return pulumi.All(bucketArn, logAccount, orNone(args.Readers), orNone(args.Writers)).ApplyT(func(known []any) (string, error) {
		bucket, account := known[0].(string), known[1].(string)
		statements := []kit.Statement{
			deny("DenyPlainHttp", bucket, "Bool", "aws:SecureTransport", "false"),
			deny("DenyOldTls", bucket, "NumericLessThan", "s3:TlsVersion", "1.2"),
		}
		if account != "" {
			statements = append(statements, kit.Statement{
				Sid: "ReceiveAccessLogs", Effect: "Allow",
				Principal: map[string]string{"Service": "logging.s3.amazonaws.com"},
				Action:    []string{"s3:PutObject"},
				Resource:  []string{bucket + "/*"},
				Condition: map[string]map[string]any{"StringEquals": {"aws:SourceAccount": account}},
			})
		}
		for i, a := range []access{reading, writing} {
			if principals := known[2+i].([]string); len(principals) > 0 {
				grant := a.statement(bucket)
				grant.Principal = map[string][]string{"AWS": slices.Compact(slices.Sorted(slices.Values(principals)))}
				statements = append(statements, grant)
			}
		}
		return kit.Policy(statements...)
	}).(pulumi.StringOutput)
}

func deny(sid, bucketArn, operator, key, value string) kit.Statement {
	return kit.Statement{
		Sid: sid, Effect: "Deny", Principal: "*", Action: []string{"s3:*"}, Resource: withObjects(bucketArn),
		Condition: map[string]map[string]any{operator: {key: value}},
	}
}

func orNone(list pulumi.StringArrayInput) pulumi.StringArrayInput {
	if list == nil {
		return pulumi.StringArray{}
	}
	return list
}
