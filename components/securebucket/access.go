package securebucket

import (
	"fmt"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

var (
	rulePrefix = kit.Rule{
		Name: "prefix",
		Why:  "A prefix is matched literally against the start of each object key. A wrong prefix matches no objects, or more than you intended.",
		Fix:  "Write a folder as tmp/, with no leading slash and no wildcard.",
	}
	ruleServiceAccess = kit.Rule{
		Name: "service-access",
		Why: "An AWS service acts for all AWS customers, so the bucket allows it only for a specific source in one account. " +
			"With a wrong source ARN, the deployment succeeds but the service is denied access.",
		Fix: "Use the ARN of the distribution, trail or load balancer. A * is allowed only at the end of its name.",
	}
)

// principalInputs names the list of principals that has each kind of access.
var principalInputs = map[*bucketpolicy.Access]string{&bucketpolicy.Read: "readers", &bucketpolicy.Write: "writers", &bucketpolicy.Delete: "deleters"}

const largestPolicy = 20 << 10

// checkAccess checks all that goes into the bucket's policy.
func checkAccess(in kit.Value, target kit.Target) {
	var grants bucketpolicy.Grants
	var last kit.Value
	for _, holder := range append([]kit.Value{in}, in.Field("prefixAccess").Items()...) {
		prefix, _ := holder.Field("prefix").Text()
		for _, access := range bucketpolicy.Accesses {
			list := holder.Field(principalInputs[access])
			for _, principal := range list.Items() {
				awstypes.CheckPrincipal(principal, target)
				last = list
			}
			grants.Allow(access, prefix, knownStrings(list)...)
		}
	}
	for _, item := range in.Field("prefixAccess").Items() {
		checkPrefix(item.Field("prefix"), bucketpolicy.PolicyCharacters)
		if !item.Field("readers").Given() && !item.Field("writers").Given() && !item.Field("deleters").Given() {
			item.Fail(kit.RuleMissingInput, "gives nobody access", "add readers, writers or deleters")
		}
	}
	for _, item := range in.Field("services").Items() {
		grants.Services, last = append(grants.Services, checkService(item, in, target)), in.Field("services")
	}

	if !last.Given() {
		return
	}
	if in.Field("receivesAccessLogs").Given() {
		grants.LogAccount = "123456789012"
	}
	name, known := in.Field("bucketName").Text()
	if !known {
		name = strings.Repeat("x", awstypes.Bucket.AutoName.MaxLength)
	}
	if document, _ := kit.Policy(grants.Statements("arn:" + region.Partition(target.Region) + ":s3:::" + name)...); len(document) > largestPolicy {
		last.Fail(awstypes.RulePrincipal, "makes the bucket policy larger than S3's limit of 20 KB", "attach the output readPolicy or writePolicy to the roles instead")
	}
}

func checkPrefix(v kit.Value, refused string) {
	prefix, known := v.Text()
	switch i := strings.IndexAny(prefix, refused); {
	case !known:
	case i >= 0:
		v.Fail(rulePrefix, fmt.Sprintf("contains %q, but a prefix cannot have wildcards or variables", prefix[i]), "write only the start of the keys, such as tmp/")
	case strings.HasPrefix(prefix, "/"):
		v.Warn(rulePrefix, "starts with a slash, but object keys usually do not", "remove the leading slash")
	case !strings.HasSuffix(prefix, "/"):
		v.Warn(rulePrefix, "also matches keys such as "+kit.Quote(prefix+"-other/a"), "end it with a slash if it is a folder; otherwise waive this rule")
	}
}

func checkService(item, in kit.Value, target kit.Target) (grant bucketpolicy.ServiceGrant) {
	grant.Service, _ = item.Field("service").Text()
	grant.SourceArn, _ = item.Field("sourceArn").Text()
	grant.Prefix, _ = item.Field("prefix").Text()
	service, known := bucketpolicy.Services[grant.Service]
	if known {
		checkSource(item.Field("sourceArn"), grant.Service, target)
	}
	switch prefix := item.Field("prefix"); {
	case service.WritesLogs && strings.Contains(grant.Prefix, "AWSLogs"):
		prefix.Fail(rulePrefix, "contains AWSLogs, which the service adds itself", "keep only the part before AWSLogs, or remove the prefix")
	case service.WritesLogs && grant.Prefix != "" && !strings.HasSuffix(grant.Prefix, "/"):
		prefix.Fail(rulePrefix, "must end with a slash, because the service writes its logs below it", "end it with a slash")
	default:
		checkPrefix(prefix, bucketpolicy.PolicyCharacters)
	}
	if grant.Service == bucketpolicy.LoadBalancerLogs && in.Field("kmsKeyArn").Given() {
		item.Field("service").Fail(ruleServiceAccess, "cannot be combined with kmsKeyArn: a load balancer writes logs only to a bucket encrypted with S3 managed keys",
			"remove kmsKeyArn, or use a separate bucket for logs")
	}
	return grant
}

func checkSource(source kit.Value, service string, target kit.Target) {
	arn, known := source.Text()
	if !known {
		return
	}
	switch partition, there := arnPart(arn, partitionPart), arnPart(arn, regionPart); {
	case !bucketpolicy.IsSource(service, arn):
		source.Fail(ruleServiceAccess, "is not a valid source ARN for "+service, "write "+bucketpolicy.Services[service].Source+"; a * is allowed only as NAME or at its end")
	case target.Region != "" && partition != region.Partition(target.Region):
		source.Fail(ruleServiceAccess, "is not in the same AWS partition as "+target.Region, "start it with arn:"+region.Partition(target.Region))
	case service != bucketpolicy.LoadBalancerLogs:
	case strings.Contains(arn, ":loadbalancer/net/"):
		source.Fail(ruleServiceAccess, "is a Network Load Balancer, whose logs are written by a different service",
			"use the service logDelivery, with the sourceArn "+bucketpolicy.Services["logDelivery"].EverySource(partition, there, arnPart(arn, accountPart)))
	case target.Region != "" && there != target.Region:
		source.Fail(ruleServiceAccess, "is in "+there+", and a load balancer writes logs only in its own region", "use a bucket in "+there)
	}
}
