package registry_test

import (
	"testing"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/registry"
)

func TestChecks(t *testing.T) {
	capitals := &kit.Target{Name: "apiImages"}
	kittest.CheckCases(t, registry.Entry, []kittest.Case{
		{Inputs: `{}`, Target: capitals, Want: "set repositoryName"},
		{Inputs: `{repositoryName: shop/api-v2}`, Target: capitals},
		{Inputs: `{repositoryName: "shop:latest"}`, Want: "write it like shop/api"},
		{Inputs: `{repositoryName: shop//api}`, Want: "write it like shop/api"},
		{Inputs: `{keepTagged: 0}`, Want: "out of range"},
		{Inputs: `{kmsKeyArn: "arn:aws:kms:eu-west-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"}`, Want: "the repository is in us-east-1"},
	})
}
