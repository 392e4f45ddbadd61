// Package table is an on-demand DynamoDB table with point-in-time recovery.
package table

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Table's inputs.
type Args struct {
	PartitionKey       string                 `pulumi:"partitionKey" input:"min=1,max=255" doc:"The name of the partition key attribute. Changing it replaces the table."`
	SortKey            string                 `pulumi:"sortKey,optional" input:"min=1,max=255" doc:"The name of the sort key attribute. Changing it replaces the table."`
	KeyTypes           map[string]string      `pulumi:"keyTypes,optional" input:"enum=string|number|binary" doc:"The types of the table's and indexes' key attributes, by attribute name. A key that is not listed is a string. A key's type cannot be changed."`
	GlobalIndexes      map[string]GlobalIndex `pulumi:"globalIndexes,optional" input:"max=20" doc:"Global secondary indexes, by index name. Changing an index deletes and rebuilds it."`
	LocalIndexes       map[string]LocalIndex  `pulumi:"localIndexes,optional" input:"max=5" doc:"Local secondary indexes, by index name. Adding, removing or renaming one replaces the table, and an existing one cannot be changed."`
	TTL                *TTL                   `pulumi:"ttl,optional" input:"plain" doc:"Time to live (TTL), which deletes items when they expire. By default, items do not expire."`
	TableName          pulumi.StringInput     `pulumi:"tableName,optional" input:"identifier,unique=region,min=3,max=255" kind:"table name" doc:"The table's name. The default is the resource name plus a random suffix. Changing it replaces the table."`
	KmsKeyArn          pulumi.StringInput     `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The ARN of a KMS key in the table's region. By default, items are encrypted with an AWS owned key."`
	DeletionProtection pulumi.BoolInput       `pulumi:"deletionProtection,optional" default:"true" doc:"Turns on DynamoDB deletion protection. blueprint turns it off for a deletion that you allow. With the Pulumi CLI, deploy false before deleting."`
	Tags               pulumi.StringMapInput  `pulumi:"tags,optional" doc:"Tags for the table."`
}

// GlobalIndex is a global secondary index.
type GlobalIndex struct {
	PartitionKey string   `pulumi:"partitionKey" input:"min=1,max=255" doc:"The index's partition key."`
	SortKey      string   `pulumi:"sortKey,optional" input:"min=1,max=255" doc:"The index's sort key."`
	Attributes   []string `pulumi:"attributes,optional" input:"max=20" doc:"The non-key attributes to project into the index. The default is all of them. Use [] for keys only."`
}

// LocalIndex is a local secondary index.
type LocalIndex struct {
	SortKey    string   `pulumi:"sortKey" input:"min=1,max=255" doc:"The index's sort key."`
	Attributes []string `pulumi:"attributes,optional" input:"max=20" doc:"The non-key attributes to project into the index. The default is all of them. Use [] for keys only."`
}

// TTL is a table's time to live.
type TTL struct {
	Attribute pulumi.StringInput `pulumi:"attribute" input:"min=1,max=255" doc:"The number attribute that has an item's expiration time, in Unix epoch seconds."`
	Enabled   pulumi.BoolInput   `pulumi:"enabled,optional" default:"true" doc:"Whether TTL is on. Deploy false before you remove ttl or change its attribute."`
}

// Table is a deployed table.
type Table struct {
	pulumi.ResourceState
	kit.Stamp

	TableName pulumi.StringOutput `pulumi:"tableName" kind:"table name" doc:"The table's name."`
	Arn       pulumi.StringOutput `pulumi:"arn" kind:"table ARN" doc:"The table's ARN."`
	Grants    kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in a Service or Role. With the key orders, a grant sets the environment variable ORDERS_TABLE to the table's name."`
}

var component = kit.NewComponent(kit.Definition{
	Token:   "secopslog:index:Table",
	Summary: "An encrypted DynamoDB table with on-demand billing. Point-in-time recovery is always on, and covers the last 35 days.",
	Example: `orders:
  type: secopslog:index:Table
  properties:
    partitionKey: customer
    sortKey: placedAt
    keyTypes: {placedAt: number}
    globalIndexes:
      byStatus: {partitionKey: status, sortKey: placedAt}
    ttl: {attribute: expiresAt}
`,
	Types:       []kit.ResourceType{awstypes.Table},
	Grants:      grants.Table,
	Rules:       []kit.Rule{awstypes.RuleKMSKey, ruleTableKeys},
	CheckInputs: check,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Table in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Table, error) {
	return component.New(ctx, name, args, opts...)
}
