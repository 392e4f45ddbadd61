package engine

import (
	"cmp"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// ImportID returns the id by which a pending create's resource would be adopted,
// where that follows from its inputs. It is empty where AWS chooses the id.
func (p Pending) ImportID(catalog *kit.Catalog) string {
	input := func(name string) string {
		if p.Inputs.Get(name).Secret() {
			return ""
		}
		return kit.Text(p.Inputs, name)
	}
	pair := func(first, separator, second string) string {
		if first == "" || second == "" {
			return ""
		}
		return first + separator + second
	}
	switch p.Type {
	case "aws:ec2/routeTableAssociation:RouteTableAssociation":
		return pair(input("subnetId"), "/", input("routeTableId"))
	case "aws:ec2/route:Route":
		return pair(input("routeTableId"), "_", cmp.Or(input("destinationCidrBlock"), input("destinationIpv6CidrBlock")))
	case "aws:iam/rolePolicy:RolePolicy":
		return pair(input("role"), ":", input("name"))
	case "aws:iam/role:Role", "aws:cloudwatch/logGroup:LogGroup", "aws:kms/alias:Alias":
		return input("name")
	}
	if strings.HasPrefix(p.Type, "aws:s3/bucket") {
		return input("bucket")
	}
	return ""
}
