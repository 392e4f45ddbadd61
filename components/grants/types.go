// Package grants declares the default catalog's types of grant, and turns a component's uses input into
// permissions, security groups and environment variables.
package grants

import (
	"slices"

	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

// Types lists the types of grant that a catalog knows, which always include this package's. The catalog may be nil.
func Types(catalog *kit.Catalog) []*kit.GrantType {
	types := catalog.GrantTypes()
	for _, t := range []*kit.GrantType{Bucket, Queue, Table, Secret, Database, Registry, Service} {
		if find(types, t.Name) == nil {
			types = append(types, t)
		}
	}
	return types
}

func find(types []*kit.GrantType, name string) *kit.GrantType {
	if i := slices.IndexFunc(types, func(t *kit.GrantType) bool { return t.Name == name }); i >= 0 {
		return types[i]
	}
	return nil
}

const decrypt = "kms:Decrypt"

// Bucket is an S3 bucket. BUCKET is its name.
var Bucket = &kit.GrantType{
	Name: "bucket", ARN: "arn:aws:s3:::NAME", Values: []string{"BUCKET"}, Endpoints: []string{"s3"},
	Levels: []kit.Level{
		bucketpolicy.Level("read", "Allows listing and reading objects.", bucketpolicy.Read),
		bucketpolicy.Level("write", "Allows uploading objects, but not listing, reading or deleting them.", bucketpolicy.Write),
		bucketpolicy.Level("readWrite", "Allows listing, reading, uploading and deleting objects, but not deleting old versions.",
			bucketpolicy.Read, bucketpolicy.Write, bucketpolicy.Delete),
	},
}

// Queue is an SQS queue.
var Queue = &kit.GrantType{
	Name: "queue", ARN: "arn:aws:sqs:REGION:ACCOUNT:NAME", Values: []string{"URL"}, Endpoints: []string{"sqs"},
	Levels: []kit.Level{
		{
			Name: "send", Description: "Allows sending messages.",
			Actions:    []string{"sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:SendMessage"},
			KeyActions: []string{decrypt, "kms:GenerateDataKey"},
		},
		{
			Name: "receive", Description: "Allows receiving messages and deleting those received, but not purging the queue.",
			Actions:    []string{"sqs:ChangeMessageVisibility", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:ReceiveMessage"},
			KeyActions: []string{decrypt},
		},
	},
}

// Table is a DynamoDB table. TABLE is its name.
var Table = &kit.GrantType{
	Name: "table", ARN: "arn:aws:dynamodb:REGION:ACCOUNT:table/NAME", Values: []string{"TABLE"}, Endpoints: []string{"dynamodb"},
	Levels: []kit.Level{
		{
			Name: "read", Description: "Allows getting, querying and scanning items, including through indexes.",
			Actions: tableRead, Within: []string{"/index/*"}, KeyActions: []string{decrypt},
		},
		{
			Name: "readWrite", Description: "Allows everything in read, plus putting, updating and deleting items.",
			Actions: slices.Concat(tableRead, []string{"dynamodb:BatchWriteItem", "dynamodb:DeleteItem", "dynamodb:PutItem", "dynamodb:UpdateItem"}),
			Within:  []string{"/index/*"}, KeyActions: []string{decrypt},
		},
	},
}

var tableRead = []string{
	"dynamodb:BatchGetItem", "dynamodb:ConditionCheckItem", "dynamodb:DescribeTable", "dynamodb:GetItem", "dynamodb:Query", "dynamodb:Scan",
}

// Registry is an ECR repository. URL is an image's name without its tag. ECR itself uses the KMS key.
var Registry = &kit.GrantType{
	Name: "registry", ARN: "arn:aws:ecr:REGION:ACCOUNT:repository/NAME", Values: []string{"URL"}, Endpoints: []string{"ecr.api", "ecr.dkr", "s3"},
	Levels: []kit.Level{
		{Name: "pull", Description: "Allows logging in and pulling images.", Actions: registryPull, GlobalActions: []string{"ecr:GetAuthorizationToken"}},
		{
			Name: "push", Description: "Allows everything in pull, plus pushing images, but not deleting them.",
			Actions:       slices.Concat(registryPull, []string{"ecr:CompleteLayerUpload", "ecr:InitiateLayerUpload", "ecr:PutImage", "ecr:UploadLayerPart"}),
			GlobalActions: []string{"ecr:GetAuthorizationToken"},
		},
	},
}

var registryPull = []string{"ecr:BatchCheckLayerAvailability", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"}
