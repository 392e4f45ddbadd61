package vpc_test

import (
	"testing"

	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/vpc"
)

func TestExistingChecks(t *testing.T) {
	kittest.CheckCases(t, vpc.ExistingEntry, []kittest.Case{
		{Inputs: `{vpcId: <unknown>, privateSubnetIds: <unknown>}`},
		{Inputs: `{vpcId: vpc-1, isolatedSubnetIds: [subnet-1], availabilityZones: [us-east-1f]}`},
		{Inputs: `{vpcId: vpc-1}`, Want: "no subnets are listed"},
		{Inputs: `{vpcId: subnet-1, privateSubnetIds: [subnet-1]}`, Want: "is not the id of a VPC"},
		{Inputs: `{vpcId: vpc-1, privateSubnetIds: ["subnet-1,subnet-2"]}`, Want: "is not the id of a subnet"},
		{Inputs: `{vpcId: vpc-1, privateSubnetIds: [<ref>a], publicSubnetIds: [<ref>a]}`, Want: "is already in privateSubnetIds"},
		{Inputs: `{vpcId: vpc-1, privateSubnetIds: [subnet-1, subnet-2], availabilityZones: [us-east-1a]}`, Want: "more subnets than"},
		{Inputs: `{vpcId: vpc-1, privateSubnetIds: [subnet-1], availabilityZones: [eu-west-1a]}`, Want: "is not in us-east-1"},
		{Inputs: `{vpcId: vpc-1, privateSubnetIds: [subnet-1], cidrBlock: "2001:db8::/56"}`, Want: "is not an IPv4 range"},
	})
}
