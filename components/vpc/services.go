package vpc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

var ruleEndpoints = kit.Rule{
	Name: "endpoints",
	Why: "An interface endpoint must be for a single service in the VPC's region. " +
		"An unrecognized service name is only a warning, because AWS adds services; a preview checks it with AWS.",
	Fix: "List each service once, as in ssm or ecr.api.",
}

// service is an item of interfaceEndpoints.
type service struct {
	given string
	// short is what follows the region in a name of the usual form, and otherwise the whole name.
	short string
	// region is the one that a full name holds, if any.
	region string
	full   bool
}

func parseService(name string) service {
	s := service{given: name, short: name}
	for label := range strings.SplitSeq(name, ".") {
		if _, isRegion := regionOf(label + "a"); isRegion {
			s.region = label
			break // An id such as vpce-svc-0123 has the same form.
		}
	}
	rest, isAmazon := strings.CutPrefix(strings.TrimPrefix(name, "cn."), "com.amazonaws.")
	if short, usual := strings.CutPrefix(rest, s.region+"."); isAmazon && usual {
		s.short = short
	}
	s.full = isAmazon || s.region != "" || strings.HasPrefix(name, "aws.")
	return s
}

// fullNames lists what AWS may call the service. China has both forms, by service.
func (s service) fullNames(region string) []string {
	usual := "com.amazonaws." + region + "." + s.short
	switch {
	case s.full:
		return []string{s.given}
	case strings.HasPrefix(region, "cn-"):
		return []string{usual, "cn." + usual}
	}
	return []string{usual}
}

// family leaves out the mark of a service's FIPS variant.
func (s service) family() string { return strings.TrimSuffix(s.short, "-fips") }

// hasPrivateDNS is false for the services that have no private name, or may have none.
func (s service) hasPrivateDNS() bool {
	return s.family() != "dynamodb" && !strings.Contains(s.given, ".vpce.")
}

func checkServices(in kit.Value, target kit.Target) {
	const quota = 50
	if list := in.Field("interfaceEndpoints"); len(list.Items()) > quota {
		list.Warn(kit.RuleQuota, fmt.Sprintf("has %d services, and AWS allows %d by default", len(list.Items()), quota), "use fewer, or request a quota increase")
	}
	seen := map[string]kit.Value{}
	for _, item := range in.Field("interfaceEndpoints").Items() {
		name, known := item.Text()
		if !known {
			continue
		}
		s := parseService(name)
		first, repeated := seen[s.short]
		switch _, stray := kit.Stray(name, ".-"); {
		case stray || name == "" || len(name) > 128 || name != strings.ToLower(name):
			item.Fail(kit.RuleInputValue, "is not a valid service name", "write it in lowercase, like ssm or ecr.api")
		case s.region != "" && target.Region != "" && s.region != target.Region:
			item.Fail(ruleEndpoints, "is a service of "+s.region+", but the VPC is in "+target.Region,
				"write "+strings.Replace(s.short, s.region, target.Region, 1))
		case repeated:
			item.Fail(kit.RuleInputValue, "repeats "+first.String(), "remove one of them")
		case s.short == "s3" && strings.Count(target.Region, "-") > 2 && !slices.Contains(listed(in, "gatewayEndpoints"), "s3"):
			// The provider knows S3 by a pattern that misses such regions, and then leaves AWS's default in force.
			item.Warn(ruleEndpoints, "also needs an S3 gateway endpoint in "+target.Region, "add s3 to gatewayEndpoints")
		case !s.full || s.short != s.given:
			checkServiceIsKnown(item, s)
		default:
			checkNameIsWhole(item, s)
		}
		seen[s.short] = item
	}
}

func checkServiceIsKnown(item kit.Value, s service) {
	known := strings.Fields(knownServices)
	if slices.Contains(known, s.family()) {
		return
	}
	hint := "to list the valid names, run: aws ec2 describe-vpc-endpoint-services --query ServiceNames"
	if meant := meantService(s.short, known); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	item.Warn(ruleEndpoints, "is not a service that this version of blueprint knows", hint)
}

// checkNameIsWhole finds a full name that lacks its start or its region.
func checkNameIsWhole(item kit.Value, s service) {
	short := strings.TrimPrefix(strings.TrimPrefix(s.given, "com.amazonaws."), s.region+".")
	if slices.Contains(strings.Fields(knownServices), short) {
		item.Warn(ruleEndpoints, "is neither the short nor the full name of a service", "did you mean "+short+"?")
	}
}

func meantService(name string, known []string) string {
	byProductName := map[string]string{
		"apigateway": "execute-api", "cloudwatch": "monitoring", "cloudwatch-logs": "logs", "ecr": "ecr.api and ecr.dkr",
		"efs": "elasticfilesystem", "elb": "elasticloadbalancing", "emr": "elasticmapreduce", "eventbridge": "events",
		"firehose": "kinesis-firehose", "iam": "com.amazonaws.iam", "kinesis": "kinesis-streams", "sagemaker": "sagemaker.api",
		"ses": "email-smtp", "smtp": "email-smtp", "stepfunctions": "states",
	}
	if meant := byProductName[name]; meant != "" {
		return meant
	}
	return kit.Nearest(name, known)
}

// knownServices are the short names of AWS's services with interface endpoints, without their FIPS variants.
const knownServices = `
access-analyzer account acm-pca airflow.api airflow.env airflow.ops analytics-omics app-integrations appconfig appconfigdata
application-autoscaling application-signals applicationinsights appmesh appmesh-envoy-management apprunner apprunner.requests
appstream.api appstream.streaming appsync-api aps aps-workspaces arsenal-discovery athena auditmanager autoscaling
autoscaling-plans awsconnector b2bi backup backup-gateway batch bedrock bedrock-agent bedrock-agent-runtime
bedrock-data-automation bedrock-data-automation-runtime bedrock-runtime billing billingconductor braket cases cassandra ce
cleanrooms cleanrooms-ml cloudcontrolapi clouddirectory cloudformation cloudhsmv2 cloudtrail codeartifact.api
codeartifact.repositories codebuild codecommit codeconnections.api codedeploy codedeploy-commands-secure codeguru-profiler
codeguru-reviewer codepipeline codestar-connections.api codewhisperer comprehend comprehendmedical compute-optimizer config
connect-campaigns console control-storage-omics controlcatalog cost-optimization-hub data-servicediscovery databrew dataexchange
datasync datazone deadline.management deadline.scheduling deviceadvisor.iot devops-guru discovery dms drs ds ds-data dynamodb ebs
ec2 ec2messages ecr.api ecr.dkr ecs ecs-agent ecs-telemetry eks eks-auth elastic-inference.runtime elasticache elasticbeanstalk
elasticbeanstalk-health elasticfilesystem elasticloadbalancing elasticmapreduce email-smtp emr-containers emr-serverless
emr-serverless-services.livy emrwal.prod entityresolution events evidently evidently-dataplane execute-api finspace finspace-api
fis forecast forecastquery frauddetector fsx git-codecommit glue glue.dashboard grafana grafana-workspace greengrass groundstation
guardduty guardduty-data healthlake identitystore imagebuilder inspector2 iot.credentials iot.data iot.fleethub.api iotfleetwise
iotroborunner iotsitewise.api iotsitewise.data iottwinmaker.api iottwinmaker.data iotwireless.api kendra kinesis-firehose
kinesis-streams kms lakeformation lambda license-manager license-manager-user-subscriptions logs lookoutequipment lookoutmetrics
lookoutvision lorawan.cups lorawan.lns m2 macie2 managedblockchain-query managedblockchain.bitcoin.mainnet
managedblockchain.bitcoin.testnet mediaconnect medical-imaging memory-db mgn migrationhub-orchestrator models-v2-lex monitoring
neptune-graph networkmonitor nimble organizations panorama payment-cryptography.controlplane payment-cryptography.dataplane
pca-connector-ad personalize personalize-events personalize-runtime pinpoint pinpoint-sms-voice-v2 polly private-networks profile
proton rds rds-data redshift redshift-data refactor-spaces rekognition rolesanywhere rum rum-dataplane runtime-medical-imaging
runtime-v2-lex s3 s3-outposts s3express sagemaker.api sagemaker.featurestore-runtime sagemaker.metrics sagemaker.runtime schemas
scn secretsmanager securityhub servicecatalog servicecatalog-appregistry servicediscovery signin simspaceweaver
snow-device-management sns social-messaging sqs ssm ssm-contacts ssm-incidents ssmmessages states storage-omics storagegateway
streaming-rekognition sts swf sync-states synthetics tags-omics tax textract thinclient.api timestream-influxdb tnb transcribe
transcribestreaming transfer transfer.server translate trustedadvisor verifiedpermissions voiceid vpc-lattice wisdom
workflows-omics workspaces xray
`
