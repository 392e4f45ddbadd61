package service

import "github.com/secopslog/blueprint/components/kit"

var (
	ruleSize = kit.Rule{
		Name: "task-size",
		Why:  "Fargate offers only certain combinations of CPU and memory.",
		Fix:  "Choose a supported combination, or set only one of cpu and memory.",
	}
	ruleUnreachable = kit.Rule{
		Name: "unreachable",
		Why:  "A task in a private subnet needs a NAT gateway or VPC endpoints to pull its image, write logs, read secrets and call AWS.",
		Fix:  "On the Vpc, set enableNat: true, or add the endpoints that the finding lists.",
	}
	ruleLoadBalancerSubnets = kit.Rule{
		Name: "load-balancer-subnets",
		Why:  "A load balancer needs public subnets in two availability zones, each a /27 or larger.",
		Fix:  "Give the Vpc a second zone, or use a Vpc with a larger cidrBlock.",
	}
	ruleCredential = kit.Rule{
		Name: "plain-credential",
		Why:  "Anyone with read access to ECS can see a task definition's image, commands and environment in plain text, in every revision.",
		Fix:  "Put the value in a Secret, and add that Secret's grant under uses.",

		Secret: true,
	}
	ruleStartsEmpty = kit.Rule{
		Name: "starts-empty",
		Why:  "A new Registry has no images, and a new Secret without a value is empty. A service that needs either cannot start in the deployment that creates it.",
		Fix:  "Put the Registry or Secret in a separate stack, or deploy it and push the image or store the value before you add the service.",
	}
	ruleMissingGrant = kit.Rule{
		Name: "missing-grant",
		Why:  "An environment variable only tells the tasks where a resource is. They need a grant for the IAM permissions and network access.",
		Fix:  "Add the resource's grant under uses.",
	}
	ruleCommand = kit.Rule{
		Name: "command",
		Why:  "Commands do not run in a shell. The first list item is the program, and each other item is one argument.",
		Fix:  `Write each argument as a separate list item, or use ["sh", "-c", "..."].`,
	}
	ruleMovingImage = kit.Rule{
		Name: "moving-image",
		Why:  "With latest or no tag, pushing a new image does not change the blueprint, so nothing is deployed and there is no version to roll back to.",
		Fix:  "Use a version tag or a digest.",
	}
)
