package table

import (
	"fmt"
	"slices"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var ruleTableKeys = kit.Rule{
	Name: "table-keys",
	Why: "DynamoDB rejects keys and indexes that are inconsistent. " +
		"A misspelled name under keyTypes would leave the real key a string, and a key's type cannot be changed later.",
	Fix: "Give each index its own name and two different keys, and list only keys under keyTypes.",
}

const (
	namePunctuation = "_.-"
	mostProjected   = 100
)

func check(in kit.Value, target kit.Target) {
	if name := in.Field("tableName"); name.Given() {
		kit.CheckCharacters(name, namePunctuation)
	} else {
		awstypes.Table.AutoName.Check(in, target, tableSuffix)
	}
	kit.CheckTags(in.Field("tags"), target)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "table")

	c := keyCheck{complete: !in.Field("globalIndexes").Unknown() && !in.Field("localIndexes").Unknown()}
	c.pair(in.Field("partitionKey"), in.Field("sortKey"))
	for name, index := range in.Field("globalIndexes").Entries() {
		c.index(name, index, index.Field("partitionKey"))
	}
	for name, index := range in.Field("localIndexes").Entries() {
		c.index(name, index, in.Field("partitionKey"))
		if !in.Field("sortKey").Given() {
			index.FailKey(ruleTableKeys, "needs a table with a sortKey", "move it to globalIndexes, with the table's partitionKey")
		} else if in.Field("globalIndexes").Field(name).Given() && !in.Field("globalIndexes").Unknown() {
			index.FailKey(ruleTableKeys, "has the same name as a global index", "rename one of them")
		}
	}
	if c.complete {
		c.types(in.Field("keyTypes"), in.Field("ttl").Field("attribute"))
	}
}

type keyCheck struct {
	// keys are the attributes that the table and its indexes have as keys: all of them, if complete.
	keys      []string
	complete  bool
	projected int
}

func (c *keyCheck) pair(partition, sort kit.Value) {
	first, _ := partition.Text()
	if second, known := sort.Text(); known && first == second {
		sort.Fail(ruleTableKeys, "is also the partition key", "use another attribute")
	}
	for _, key := range []kit.Value{partition, sort} {
		if name, known := key.Text(); known && !slices.Contains(c.keys, name) {
			c.keys = append(c.keys, name)
		}
		c.complete = c.complete && !key.Unknown()
	}
}

func (c *keyCheck) index(name string, index, partition kit.Value) {
	if _, stray := kit.Stray(name, namePunctuation); stray || len(name) < 3 || len(name) > 255 {
		index.FailKey(kit.RuleInputValue, "has a name that DynamoDB does not allow", "use 3 to 255 letters, digits and "+kit.Quote(namePunctuation))
	}
	c.pair(partition, index.Field("sortKey"))
	attributes := index.Field("attributes")
	kit.CheckDistinct(attributes)
	before := c.projected
	if c.projected += len(attributes.Items()); before <= mostProjected && c.projected > mostProjected {
		attributes.Fail(ruleTableKeys, fmt.Sprintf("brings the total of projected attributes to %d, and DynamoDB allows %d", c.projected, mostProjected),
			"list fewer, or omit attributes to project all of them")
	}
}

func (c *keyCheck) types(types, ttl kit.Value) {
	for name, keyType := range types.Entries() {
		if !slices.Contains(c.keys, name) {
			keyType.FailKey(ruleTableKeys, "is not a key of the table or of an index", kit.Suggest(name, c.keys))
		}
	}
	if name, _ := ttl.Text(); slices.Contains(c.keys, name) && !types.Field(name).Unknown() {
		if keyType, _ := types.Field(name).Text(); keyType != "number" {
			ttl.Fail(ruleTableKeys, "is a key whose type is not number, so no item would expire", "use a number attribute")
		}
	}
}
