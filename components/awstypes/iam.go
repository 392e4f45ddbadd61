package awstypes

import "github.com/secopslog/blueprint/components/kit"

var iamName = &kit.AutoName{Property: "name", MaxLength: 64, Fault: kit.Allowing("_+=,.@-")}

// An IAM role and its inline policy.
var (
	Role = kit.ResourceType{
		Token: "aws:iam/role:Role", ImportID: idFrom("", "name"),
		ReplacedBy: []string{"name", "namePrefix", "path"}, AutoName: iamName, Taggable: true,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			s.Region = ""
			return name, map[string]string{"arn": s.ARN("iam", "role/"+name)}
		},
	}
	RolePolicy = kit.ResourceType{
		Token: "aws:iam/rolePolicy:RolePolicy", ImportID: idFrom(":", "role", "name"),
		ReplacedBy: []string{"name", "namePrefix", "role"}, AutoName: iamName,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return kit.Text(s.Inputs, "role") + ":" + kit.Text(s.Inputs, "name"), nil
		},
	}
)
