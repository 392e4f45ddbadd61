package policy

import "strings"

// kind is a thing in AWS, whichever provider's token it is made under.
type kind string

const (
	kindBucket       kind = "aws:s3/bucket:Bucket"
	kindVersioning   kind = "aws:s3/bucketVersioning:BucketVersioning"
	kindEncryption   kind = "aws:s3/bucketServerSideEncryptionConfiguration:BucketServerSideEncryptionConfiguration"
	kindAccessBlock  kind = "aws:s3/bucketPublicAccessBlock:BucketPublicAccessBlock"
	kindOwnership    kind = "aws:s3/bucketOwnershipControls:BucketOwnershipControls"
	kindBucketPolicy kind = "aws:s3/bucketPolicy:BucketPolicy"

	kindVpc          kind = "aws:ec2/vpc:Vpc"
	kindFlowLog      kind = "aws:ec2/flowLog:FlowLog"
	kindGroup        kind = "aws:ec2/securityGroup:SecurityGroup"
	kindDefaultGroup kind = "aws:ec2/defaultSecurityGroup:DefaultSecurityGroup"
	kindIngress      kind = "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule"
	kindEgress       kind = "aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule"
	// kindGroupRule is the older type for a rule in either direction.
	kindGroupRule kind = "aws:ec2/securityGroupRule:SecurityGroupRule"
)

func kindOf(token string) kind {
	switch token {
	case "aws-native:s3:BucketPolicy":
		return kindBucketPolicy
	case "aws-native:ec2:SecurityGroup":
		return kindGroup
	case "aws-native:ec2:SecurityGroupIngress":
		return kindIngress
	case "aws-native:ec2:SecurityGroupEgress":
		return kindEgress
	}
	if strings.HasPrefix(token, "aws:s3/") { // pulumi-aws v7 dropped the V2 of v6.
		return kind(strings.ReplaceAll(token, "V2", ""))
	}
	return kind(token)
}

// isBucketSetting reports whether the kind configures the bucket that its input names.
func (k kind) isBucketSetting() bool {
	return k != kindBucket && strings.HasPrefix(string(k), "aws:s3/bucket")
}

// isPrincipal reports whether a component that makes the kind makes exactly one.
func (k kind) isPrincipal() bool { return k == kindBucket || k == kindVpc }

func (k kind) isGroupRule() bool { return k == kindIngress || k == kindEgress || k == kindGroupRule }
