package awstypes

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// Fargate's list prices in USD per hour; see kit.PricesDate.
const (
	x86CPUHourly, x86GBHourly = 0.04048, 0.004445
	armCPUHourly, armGBHourly = 0.03238, 0.00356
)

const (
	taskDefinitionToken = "aws:ecs/taskDefinition:TaskDefinition"
	scalingTargetToken  = "aws:appautoscaling/target:Target"
)

var (
	ecsName     = &kit.AutoName{Property: "name", MaxLength: 255, Fault: kit.Allowing("_-")}
	scaledThing = []string{"resourceId", "scalableDimension", "serviceNamespace"}
)

// Containers on ECS, and what scales or schedules them.
var (
	ECSCluster = kit.ResourceType{
		Token: "aws:ecs/cluster:Cluster", ImportID: idFrom("", "name"),
		ReplacedBy: []string{"name"}, AutoName: ecsName, Taggable: true,
		Drawing: &kit.Drawing{As: kit.SymbolService},
		Simulate: simulateARN("ecs", func(s kit.Simulation) string {
			return "cluster/" + kit.Text(s.Inputs, "name")
		}),
	}
	TaskDefinition = kit.ResourceType{
		Token: taskDefinitionToken,
		ReplacedBy: []string{
			"containerDefinitions", "cpu", "enableFaultInjection", "ephemeralStorage", "executionRoleArn", "family", "inferenceAccelerators",
			"ipcMode", "memory", "networkMode", "pidMode", "placementConstraints", "proxyConfiguration", "requiresCompatibilities",
			"runtimePlatform", "taskRoleArn", "volumes",
		},
		Revised: true, Taggable: true, Shown: []string{"cpu", "memory"}, Outage: containerPortOutage,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			family, revision := kit.Text(s.Inputs, "family"), binary.BigEndian.Uint16(s.Bytes())
			return family, map[string]string{"arn": s.ARN("ecs", fmt.Sprintf("task-definition/%s:%d", family, int(revision)+1))}
		},
	}
	ECSService = kit.ResourceType{
		Token: "aws:ecs/service:Service",
		ImportID: func(inputs property.Map) string {
			if cluster := kit.Text(inputs, "cluster"); cluster != "" {
				return joinID("/", path.Base(cluster), kit.Text(inputs, "name"))
			}
			return ""
		},
		ReplacedBy:   []string{"cluster", "iamRole", "launchType", "name", "schedulingStrategy"},
		ReplacedWhen: onceKnown("capacityProviderStrategies", "deploymentController"),
		Sets:         []string{"loadBalancers", "networkConfiguration"},
		Occupies:     listAt("networkConfiguration", "subnets"),
		RollsBack:    []string{"networkConfiguration", "taskDefinition"},
		AutoName:     ecsName, Taggable: true,
		Outage: portOutage, MonthlyUSDWith: tasksPrice,
		Simulate: simulateARN("ecs", func(s kit.Simulation) string {
			return "service/" + path.Base(kit.Text(s.Inputs, "cluster")) + "/" + kit.Text(s.Inputs, "name")
		}),
	}
	ScalingTarget = kit.ResourceType{
		Token: scalingTargetToken, ImportID: idFrom("/", "serviceNamespace", "resourceId", "scalableDimension"),
		ReplacedBy: scaledThing, Taggable: true, Shown: []string{"minCapacity", "maxCapacity"}, Outage: stopOutage,
		Simulate: func(s kit.Simulation) (string, map[string]string) { return kit.Text(s.Inputs, "resourceId"), nil },
	}
	ScalingPolicy = kit.ResourceType{
		Token: "aws:appautoscaling/policy:Policy", ImportID: idFrom("/", "serviceNamespace", "resourceId", "scalableDimension", "name"),
		ReplacedBy: append([]string{"name"}, scaledThing...), AutoName: ecsName,
		Simulate: func(s kit.Simulation) (string, map[string]string) { return kit.Text(s.Inputs, "name"), nil },
	}
	Schedule = kit.ResourceType{
		Token:      "aws:scheduler/schedule:Schedule",
		ReplacedBy: []string{"groupName", "name", "namePrefix"}, Sets: []string{"target"},
		AutoName: &kit.AutoName{Property: "name", MaxLength: 64, Fault: kit.Allowing("_.-")},
		Shown:    []string{"scheduleExpression"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return "default/" + kit.Text(s.Inputs, "name"), nil
		},
	}
)

// onceKnown is the ReplacedWhen of inputs whose change the provider judges only when it knows the value.
func onceKnown(keys ...string) func(old, next property.Map) []string {
	return func(_, next property.Map) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return next.Get(key).IsComputed() })
	}
}

// simulateARN is the Simulate of a type whose id is its ARN.
func simulateARN(service string, resource func(kit.Simulation) string) func(kit.Simulation) (string, map[string]string) {
	return func(s kit.Simulation) (string, map[string]string) {
		arn := s.ARN(service, resource(s))
		return arn, map[string]string{"arn": arn}
	}
}

// tasksPrice is the price of the fewest tasks that the service runs.
func tasksPrice(inputs property.Map, sibling func(token string) property.Map) float64 {
	task, count := sibling(taskDefinitionToken), kit.Number(inputs, "desiredCount")
	if target := sibling(scalingTargetToken); target.Len() > 0 {
		count = kit.Number(target, "minCapacity")
	}
	perCPU, perGB := x86CPUHourly, x86GBHourly
	if kit.Text(task, "runtimePlatform", "cpuArchitecture") == "ARM64" {
		perCPU, perGB = armCPUHourly, armGBHourly
	}
	const unitsPerCPU, mibPerGB = 1024, 1024
	units, _ := strconv.ParseFloat(kit.Text(task, "cpu"), 64)
	mib, _ := strconv.ParseFloat(kit.Text(task, "memory"), 64)
	return count * (units/unitsPerCPU*perCPU + mib/mibPerGB*perGB) * kit.HoursPerMonth
}

func portOutage(old, next property.Map) string {
	port := []any{"loadBalancers", 0, "containerPort"}
	if was, now := kit.Number(old, port...), kit.Number(next, port...); was != 0 && now != 0 && was != now {
		return "requests fail until the tasks on the new port are healthy"
	}
	return ""
}

// containerPortOutage is for callers that reach the tasks with no load balancer in between.
func containerPortOutage(old, next property.Map) string {
	port := func(inputs property.Map) int {
		var containers []struct{ PortMappings []struct{ ContainerPort int } }
		if json.Unmarshal([]byte(kit.Text(inputs, "containerDefinitions")), &containers) != nil || len(containers) == 0 || len(containers[0].PortMappings) == 0 {
			return 0
		}
		return containers[0].PortMappings[0].ContainerPort
	}
	if was, now := port(old), port(next); was != 0 && now != 0 && was != now {
		return "calls to its private address fail until both it and its callers run with the new port"
	}
	return ""
}

func stopOutage(old, next property.Map) string {
	if now := next.Get("maxCapacity"); kit.Number(old, "maxCapacity") > 0 && now.IsNumber() && now.AsNumber() == 0 {
		return "all its tasks are stopped"
	}
	return ""
}
