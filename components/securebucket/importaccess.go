package securebucket

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

// policy reports whether the bucket's policy allows anyone something.
func (im *importer) policy() (allowsAnyone bool) {
	found, values := im.setting(awstypes.BucketPolicy)
	im.Adopt("policy", found, "readers", "writers", "deleters", "prefixAccess", "services", "receivesAccessLogs")
	e := bucketpolicy.Express(kit.Text(values, "policy"), im.bucket, func(g bucketpolicy.Grants) bool { return im.fault(inputsOf(g)) == "" })
	maps.Copy(im.inputs, inputsOf(e.Grants))

	for _, prefix := range append([]string{""}, e.Prefixes()...) {
		for _, access := range bucketpolicy.Accesses {
			if arns := e.Principals[bucketpolicy.Scope{Access: access, Prefix: prefix}]; arns != nil {
				im.KeepsBy(inputFor(access, prefix), "the %s of %s: %s", principalInputs[access], objectsUnder(prefix), quoted(arns))
			}
		}
	}
	for _, gain := range e.Gains {
		if gain.Lists() { // That shows more than it could see, so it needs consent.
			im.Drops("policy", "the restriction that %s can read %s but not list them: readers can do both", kit.Quote(gain.Principal), objectsUnder(gain.Prefix))
		} else {
			im.KeepsBy(inputFor(gain.Access, gain.Prefix), "with that access, %s also gets %s on %s", kit.Quote(gain.Principal), strings.Join(gain.Actions, " and "), objectsUnder(gain.Prefix))
		}
	}
	for _, service := range e.Services {
		im.KeepsBy("services", "access by %s for %s", service.Service, kit.Quote(service.SourceArn))
	}
	if e.LogAccount != "" {
		im.KeepsBy("receivesAccessLogs", logDelivery)
	}
	for _, rest := range e.Rest {
		im.Drops("policy", "%s", describe(rest))
	}

	switch {
	case !e.DeniesPlainHTTP:
		im.Tightens("requests over plain HTTP, or TLS older than 1.2, will be denied", "clients with http:// URLs, and old SDKs")
	case !e.DeniesOldTLS:
		im.Tightens("requests over TLS older than 1.2 will be denied", "old SDKs")
	}
	return e.AllowsAnyone
}

const logDelivery = "access log delivery to this bucket, now allowed from any bucket in the account and under any prefix"

func inputFor(access *bucketpolicy.Access, prefix string) string {
	if prefix == "" {
		return principalInputs[access]
	}
	return "prefixAccess"
}

func objectsUnder(prefix string) string {
	if prefix == "" {
		return "all objects"
	}
	return "the objects under " + kit.Quote(prefix)
}

func describe(rest bucketpolicy.Remainder) string {
	name, verb, effect := fmt.Sprint(rest.Number), "allows", ""
	if rest.Sid != "" {
		name = kit.Quote(rest.Sid)
	}
	if rest.Denies {
		verb, effect = "denies", ": without it, those requests may be allowed"
	}
	return fmt.Sprintf("the policy's statement %s, where it %s %s to %s%s", name, verb, quoted(rest.Actions), cmp.Or(quoted(rest.Principals), "everyone except some principals"), effect)
}

// inputsOf is the reverse of bucketPolicy.
func inputsOf(g bucketpolicy.Grants) object {
	lists := func(prefix string) object {
		holder := object{}
		for access, input := range principalInputs {
			if arns := g.Principals[bucketpolicy.Scope{Access: access, Prefix: prefix}]; arns != nil {
				holder[input] = arns
			}
		}
		if prefix != "" {
			holder["prefix"] = prefix
		}
		return holder
	}
	var prefixes, services []any
	for _, prefix := range g.Prefixes() {
		prefixes = append(prefixes, lists(prefix))
	}
	for _, grant := range g.Services {
		service := object{"service": grant.Service, "sourceArn": grant.SourceArn}
		if grant.Prefix != "" {
			service["prefix"] = grant.Prefix
		}
		services = append(services, service)
	}
	inputs := lists("")
	inputs["prefixAccess"], inputs["services"] = prefixes, services
	if g.LogAccount != "" {
		inputs["receivesAccessLogs"] = true
	}
	return inputs
}

// acls reports whether the bucket's own ACL makes it public.
func (im *importer) acls() (public bool, err error) {
	found, ownership := im.setting(awstypes.BucketOwnershipControls)
	im.Adopt("ownership", found)
	if kit.Text(ownership, "rule", "objectOwnership") == "BucketOwnerEnforced" {
		if kit.True(im.Written, "resetAcl") {
			return false, errors.New("its ACLs are disabled already, so S3 would reject resetAcl; remove resetAcl from the blueprint")
		}
		im.Keeps("disabled ACLs")
		return false, nil
	}
	im.Tightens("ACLs will be disabled, and the bucket's account will own every object",
		"anyone who reads an object through its ACL or as its uploader, and uploads that set an ACL other than bucket-owner-full-control")

	_, acl := im.setting(awstypes.BucketACL)
	var grantees []string
	for i := range kit.InspectList(kit.At(acl, "accessControlPolicy", "grants")) {
		grantee := func(key string) string { return kit.Text(acl, "accessControlPolicy", "grants", i, "grantee", key) }
		who := cmp.Or(grantee("uri"), grantee("id"), grantee("emailAddress"))
		if who == kit.Text(acl, "accessControlPolicy", "owner", "id") {
			continue
		}
		im.inputs["resetAcl"] = true
		switch group := path.Base(grantee("uri")); {
		case group == "LogDelivery" && (im.inputs["receivesAccessLogs"] != nil || kit.True(im.Written, "receivesAccessLogs")):
		case group == "LogDelivery" && im.Written.Len() == 0 && im.fault(object{"receivesAccessLogs": true}) == "":
			im.inputs["receivesAccessLogs"] = true
			im.KeepsBy("receivesAccessLogs", logDelivery)
		default:
			public, grantees = public || group == "AllUsers" || group == "AuthenticatedUsers", append(grantees, who)
		}
	}
	if slices.Sort(grantees); im.inputs["resetAcl"] != nil {
		im.Tightens("the bucket's ACL will be made private; S3 requires that before ACLs are disabled, so this deployment needs resetAcl: true", quoted(grantees))
		im.Needs("acl", "resetAcl", "S3 refuses to disable ACLs while the bucket's own ACL gives others access")
	}
	return public, nil
}

func (im *importer) publicAccess(public bool) {
	found, values := im.setting(awstypes.BucketPublicAccessBlock)
	im.Adopt("block", found)
	switch {
	case kit.True(values, "blockPublicAcls") && kit.True(values, "blockPublicPolicy") && kit.True(values, "ignorePublicAcls") && kit.True(values, "restrictPublicBuckets"):
		im.Keeps("the four public access blocks")
	case public:
		im.Tightens("all public access will be blocked", "everyone who uses the public access that the bucket's policy or ACL gives today")
	default:
		im.Tightens("all public access will be blocked", "readers of any object that has a public ACL")
	}
}
