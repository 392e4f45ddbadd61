package service

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

var (
	domainForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]$`)
	})
	zoneForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z0-9]{1,32}$`) })
)

// consumer counts the tasks' own group, and those of securityGroupIds.
func consumer(furtherGroups int) grants.Consumer {
	return grants.Consumer{InjectsSecrets: true, OwnGroups: 1 + furtherGroups}
}

func check(in kit.Value, target kit.Target) {
	checkNames(in, target)
	kit.CheckTags(in.Field("tags"), target, kit.NameTag)
	kit.CheckDistinct(in.Field("securityGroupIds"))
	checkSize(in.Field("cpu"), in.Field("memory"))
	checkImage(in.Field("image"))
	checkVariableNames(in.Field("environment"))
	checkCredentials(in)
	checkCommands(in)
	checkLogs(in, target)
	uses := consumer(len(in.Field("securityGroupIds").Items())).Check(in, target)
	checkNetwork(in, target, uses)
	checkSecretsAreFilled(uses)
	checkAddressesAreGranted(in)
	if in.Field("schedule").Given() {
		checkSchedule(in)
		return
	}
	checkPublic(in, target)
	checkHealthPath(in)
	checkScaling(in.Field("scaling"))
}

func checkNames(in kit.Value, target kit.Target) {
	if in.Field("public").Given() && !awstypes.LoadBalancer.AutoName.Check(in, target, loadBalancerSuffix) {
		return
	}
	_ = awstypes.ECSCluster.AutoName.Check(in, target, clusterSuffix) && awstypes.Role.AutoName.Check(in, target, executionRoleSuffix) &&
		awstypes.SecurityGroup.AutoName.Check(in, target, tasksSuffix)
}

func checkVariableNames(environment kit.Value) {
	for name, value := range environment.Entries() {
		if name == "" || strings.ContainsAny(name, "= \t\n") {
			value.FailKey(kit.RuleInputValue, "is not a valid environment variable name", "write NAME: value, with no space or = in the name")
		}
	}
}

func checkSecretsAreFilled(uses []grants.Use) {
	for _, use := range uses {
		source, found := use.Value.Source()
		if found && use.Type == grants.Secret && source.Entry.Inputs().Field("value") != nil && !source.Input("value").Given() {
			use.Value.Warn(ruleStartsEmpty, "refers to "+source.Name+", which has no value when it is first created",
				"set its value, put it in a separate stack, or deploy it and store a value in it before you add it here")
		}
	}
}

func checkLogs(in kit.Value, target kit.Target) {
	periods := []int{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}
	retention := in.Field("logRetentionDays")
	if days, known := retention.Int(); known && !slices.Contains(periods, days) {
		next, _ := slices.BinarySearch(periods, days)
		next = min(max(next, 1), len(periods)-1)
		retention.Fail(kit.RuleInputValue, "is not a retention period that CloudWatch offers", fmt.Sprintf("use %d or %d", periods[next-1], periods[next]))
	}
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "service")
}

func checkPublic(in kit.Value, target kit.Target) {
	public := in.Field("public")
	if !public.Given() {
		return
	}
	if !in.Field("port").Given() {
		in.Field("port").Fail(kit.RuleMissingInput, "is required with public", "add the port on which the container serves HTTP")
	}
	if domain, known := public.Field("domain").Text(); known && !domainForm().MatchString(domain) {
		public.Field("domain").Fail(kit.RuleInputValue, "is not a domain name", "write it like api.example.com: in lowercase, with no https://, * or trailing dot")
	}
	if zone, known := public.Field("zoneId").Text(); known && !zoneForm().MatchString(zone) {
		public.Field("zoneId").Fail(kit.RuleInputValue, "is not a Route 53 hosted zone id", "write it like Z0123456789ABCDEFGHIJ; aws route53 list-hosted-zones shows yours")
	}
	checkLoadBalancerSubnets(in.Field("network"), target)
}

func checkHealthPath(in kit.Value) {
	path := in.Field("healthCheck").Field("path")
	switch text, known := path.Text(); {
	case !known:
	case !in.Field("public").Given():
		path.Fail(kit.RuleConflictingInputs, "is used only by a load balancer, and only a public service has one", "use healthCheck.command instead")
	case !strings.HasPrefix(text, "/") || strings.ContainsAny(text, " \t\n"):
		path.Fail(kit.RuleInputValue, "is not a URL path", "write it like /health")
	}
}

func checkScaling(scaling kit.Value) {
	least, hasMin := scaling.Field("min").Int()
	most, hasMax := scaling.Field("max").Int()
	switch {
	case hasMin && hasMax && most < least:
		scaling.Field("max").Fail(kit.RuleConflictingInputs, fmt.Sprintf("is less than min, which is %d", least), "raise max, or lower min")
	case hasMin && least == 0 && most > 0:
		scaling.Field("min").Fail(kit.RuleConflictingInputs, "would never scale up, because scaling needs the CPU use of a running task", "use at least 1, or remove max to stop the service")
	case !scaling.Unknown() && scaling.Field("cpuPercent").Given() && !scaling.Field("max").Given():
		scaling.Field("cpuPercent").Fail(kit.RuleConflictingInputs, "has no effect on a fixed number of tasks", "add max")
	}
}

// foresee lets validate refuse a grant on a service that nobody can call.
func foresee(in kit.Value, _ kit.Target) map[string]property.Value {
	if in.Field("port").Given() {
		return nil
	}
	return map[string]property.Value{kit.GrantsOutput: property.New(property.Map{})}
}
