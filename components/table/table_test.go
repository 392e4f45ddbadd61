package table_test

import (
	"strings"
	"testing"

	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/table"
)

func TestChecks(t *testing.T) {
	var indexes []string
	for _, name := range []string{"aaa", "bbb", "ccc", "ddd", "eee", "fff", "ggg"} {
		indexes = append(indexes, name+": {partitionKey: x, attributes: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t]}")
	}
	kittest.CheckCases(t, table.Entry, []kittest.Case{
		{Inputs: `{}`, Want: "partitionKey is required"},
		{Inputs: `{partitionKey: id, sortKey: id}`, Want: "is also the partition key"},
		{Inputs: `{partitionKey: userId, keyTypes: {userID: number}}`, Want: "did you mean userId?"},
		{Inputs: `{partitionKey: id, keyTypes: {id: N}}`, Want: "string, number, binary"},
		{Inputs: `{partitionKey: id, keyTypes: {at: number}, globalIndexes: {byTime: {partitionKey: day, sortKey: at}}, ttl: {attribute: at}}`},
		{Inputs: `{partitionKey: id, keyTypes: {at: number}, globalIndexes: <unknown>}`, Want: "known-input"},
		{Inputs: `{partitionKey: id, sortKey: at, ttl: {attribute: at}}`, Want: "no item would expire"},
		{Inputs: `{partitionKey: id, globalIndexes: {g1: {partitionKey: x}}}`, Want: "has a name that DynamoDB does not allow"},
		{Inputs: `{partitionKey: id, localIndexes: {byDay: {sortKey: day}}}`, Want: "needs a table with a sortKey"},
		{Inputs: `{partitionKey: id, sortKey: at, localIndexes: {byDay: {sortKey: id}}}`, Want: "is also the partition key"},
		{Inputs: `{partitionKey: id, sortKey: at, localIndexes: {byDay: {sortKey: day}}, globalIndexes: {byDay: {partitionKey: day}}}`, Want: "the same name as a global index"},
		{Inputs: `{partitionKey: id, globalIndexes: {byDay: {partitionKey: day, attributes: [a, a]}}}`, Want: "repeats"},
		{Inputs: `{partitionKey: id, globalIndexes: {` + strings.Join(indexes, ", ") + `}}`, Want: "fff.attributes brings the total of projected attributes to 120"},
		{Inputs: `{partitionKey: id, tableName: my orders}`, Want: "which AWS does not allow here"},
	})
}
