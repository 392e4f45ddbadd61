package awstypes

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// What lets an EC2 instance or an outside identity use a role.
var (
	InstanceProfile = kit.ResourceType{
		Token: "aws:iam/instanceProfile:InstanceProfile", ImportID: idFrom("", "name"),
		ReplacedBy: []string{"name", "namePrefix", "path"}, Taggable: true,
		AutoName: &kit.AutoName{Property: "name", MaxLength: 128, Fault: iamName.Fault},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			s.Region = ""
			return name, map[string]string{"arn": s.ARN("iam", "instance-profile/"+name)}
		},
	}
	OIDCProvider = kit.ResourceType{
		Token: "aws:iam/openIdConnectProvider:OpenIdConnectProvider", ReplacedBy: []string{"url"}, Sets: []string{"clientIdLists"},
		Compared: func(inputs property.Map) property.Map { // IAM gives the URL back without its scheme.
			if url := kit.Text(inputs, "url"); url != "" {
				return inputs.Set("url", property.New(strings.TrimPrefix(url, "https://")))
			}
			return inputs
		},
		Taggable: true, Holds: "OIDC sign-in for every role in the account that trusts it", Shown: []string{"url"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			s.Region = ""
			arn := s.ARN("iam", "oidc-provider/"+strings.TrimPrefix(kit.Text(s.Inputs, "url"), "https://"))
			return arn, map[string]string{"arn": arn}
		},
	}
)
