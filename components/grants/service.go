package grants

import "github.com/secopslog/blueprint/components/kit"

// Service is an ECS service that listens on a port.
var Service = &kit.GrantType{
	Name: "service", ARN: "arn:aws:ecs:REGION:ACCOUNT:service/NAME", Network: true, Values: []string{"URL"},
	Levels: []kit.Level{{Name: "call", Description: "Allows connecting to the service's port."}},
}
